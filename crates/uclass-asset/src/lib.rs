//! Classes, templates and object trees in files: TOML to author and merge, `.ucb` to ship.
//!
//! Most programs depend on the `uclass` crate instead, which adds levels and has the manual.

#![forbid(unsafe_code)]

mod diagnostic;
mod document;
mod limits;
mod text;

pub use diagnostic::{Diagnostic, FileError, Severity};
pub use document::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Reference, Values};
pub use limits::{MAX_FILE_BYTES, MAX_LOADED_OBJECTS, MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH};

/// Support for the sibling crates. Not public API: it changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::diagnostic::{Key, Keys};
    pub use crate::text::{decode, locate, rewrite};
}
