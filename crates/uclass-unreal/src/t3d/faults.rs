//! Gathering what is wrong with a file.

use uclass_asset::{Diagnostic, FileError, Severity};

use super::Line;

pub(super) struct Faults<'a> {
    file: &'a str,
    found: Vec<Diagnostic>,
}

impl<'a> Faults<'a> {
    pub(super) fn new(file: &'a str) -> Self {
        Faults { file, found: Vec::new() }
    }

    pub(super) fn warn(&mut self, line: Line<'_>, message: impl Into<String>) {
        self.add(Severity::Warning, line, message.into());
    }

    /// The import will fail, but goes on to find more.
    pub(super) fn error(&mut self, line: Line<'_>, message: impl Into<String>) {
        self.add(Severity::Error, line, message.into());
    }

    /// The import cannot go on.
    pub(super) fn fatal(&mut self, line: Line<'_>, message: impl Into<String>) -> FileError {
        self.error(line, message);
        FileError::new(self.take())
    }

    /// The warnings, unless there is an error.
    pub(super) fn finish(mut self) -> Result<Vec<Diagnostic>, FileError> {
        let found = self.take();
        match found.iter().any(|fault| fault.severity() == Severity::Error) {
            true => Err(FileError::new(found)),
            false => Ok(found),
        }
    }

    fn add(&mut self, severity: Severity, line: Line<'_>, message: String) {
        self.found.push(line.mark(Diagnostic::new(severity, self.file, message)));
    }

    fn take(&mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(Diagnostic::position);
        std::mem::take(&mut self.found)
    }
}
