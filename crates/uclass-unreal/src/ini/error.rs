//! Why a layer was refused.

use std::io;
use std::path::PathBuf;

/// Why INI text could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IniError {
    /// The file could not be opened or read, or is too large.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Unreadable {
        /// The path as it was given.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A line is wrongly encoded or wrongly written.
    #[error("{file}:{line}: {reason}")]
    #[non_exhaustive]
    Malformed {
        /// The layer's path or name.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
}

impl IniError {
    pub(super) fn malformed(file: &str, line: usize, reason: impl Into<String>) -> Self {
        IniError::Malformed { file: file.into(), line, reason: reason.into() }
    }
}
