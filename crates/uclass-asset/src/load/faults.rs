//! Collecting what is wrong with the files of a load.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use uclass_core::extend::TentativeNames;

use super::files::{Entry, File, Files};
use crate::document::{Keys, keys};
use crate::hash::HashSet;
use crate::{Diagnostic, Severity};

/// Past this many faults, messages go without the nearest name, which takes a search each.
const MOST_HINTS: usize = 200;

pub(super) struct Faults {
    /// Warnings count as errors.
    is_strict: bool,
    /// Errors count as warnings.
    pub(super) is_lenient: bool,
    has_errors: Cell<bool>,
    /// Nobody will read the messages.
    is_ignored: bool,
    /// Each with the index of its file.
    list: RefCell<Vec<(usize, Diagnostic)>>,
    /// The new names among the values that have been read, to take back if there is an error.
    pub(super) names: TentativeNames,
}

impl Faults {
    pub(super) fn new(is_strict: bool) -> Faults {
        let (has_errors, list, names) = Default::default();
        Faults { is_strict, is_lenient: false, has_errors, is_ignored: false, list, names }
    }

    pub(super) fn ignored() -> Faults {
        Faults { is_ignored: true, ..Faults::new(false) }
    }

    pub(super) fn has_errors(&self) -> bool {
        self.has_errors.get()
    }

    pub(super) fn wants_hints(&self) -> bool {
        !self.is_ignored && self.list.borrow().len() < MOST_HINTS
    }

    /// Reports a fault at `inside` the entry, with a message that starts with the entry's name.
    pub(super) fn report(
        &self,
        severity: Severity,
        entry: Entry,
        inside: &[&str],
        fault: impl Display,
    ) {
        let message = format!("{}: {fault}", entry.path());
        let place = [entry.path().keys(), keys(inside)].concat();
        self.report_in(severity, entry.file, place, message);
    }

    pub(super) fn report_in(&self, severity: Severity, file: &File, place: Keys, message: String) {
        self.adopt(file, Diagnostic::new(severity, file.parsed.name(), message).at(place));
    }

    /// Reports a fault of the file, or of a script that it names.
    pub(super) fn adopt(&self, file: &File, mut fault: Diagnostic) {
        let severity = if self.is_lenient { Severity::Warning } else { fault.severity };
        fault.severity = if self.is_strict { Severity::Error } else { severity };
        self.has_errors.set(self.has_errors() || fault.severity == Severity::Error);
        self.list.borrow_mut().push((file.index, fault));
    }

    /// Reports an error in the entry, and returns `None` for the caller to give up with.
    #[cold]
    pub(super) fn fail<T>(&self, entry: Entry, fault: impl Display) -> Option<T> {
        self.report(Severity::Error, entry, &[], fault);
        None
    }

    /// Reports the error, if there is one.
    #[inline]
    pub(super) fn check<T>(&self, entry: Entry, result: Result<T, impl Display>) -> Option<T> {
        result.map_or_else(|error| self.fail(entry, error), Some)
    }

    /// Takes what has been reported so far, sorted by file, and within a text file by line.
    pub(super) fn take(&self, files: &Files) -> Vec<Diagnostic> {
        let mut by_file = vec![Vec::new(); files.all.len()];
        for (file, diagnostic) in self.list.take() {
            by_file[file].push(diagnostic);
        }
        let located = files.all.iter().zip(by_file).flat_map(|(file, faults)| {
            let (own, of_scripts) = faults
                .into_iter()
                .partition(|fault: &Diagnostic| fault.file() == file.parsed.name());
            let mut located = file.parsed.locate(own);
            located.sort_by_key(Diagnostic::position);
            located.extend(of_scripts);
            let mut seen = HashSet::default();
            located.retain(|fault| {
                seen.insert((fault.file().to_owned(), fault.position(), fault.message().to_owned()))
            });
            located
        });
        located.collect()
    }
}
