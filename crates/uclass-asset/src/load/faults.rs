//! Collecting what is wrong with the files of a load.

use std::fmt::Display;

use super::loader::Loader;
use crate::diagnostic::{Key, Keys};
use crate::{Diagnostic, Severity};

/// Past this many faults, messages go without the nearest name, which takes a search each.
const MOST_HINTS: usize = 200;

/// An entry in one of the load's files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct At {
    pub(super) file: usize,
    pub(super) node: usize,
}

#[derive(Default)]
pub(super) struct Faults {
    pub(super) is_strict: bool,
    pub(super) errors: usize,
    list: Vec<(usize, Diagnostic, Keys)>,
}

impl Faults {
    pub(super) fn wants_hints(&self) -> bool {
        self.list.len() < MOST_HINTS
    }
}

pub(super) fn names<const N: usize>(names: [&str; N]) -> Keys {
    names.map(|name| Key::Name(name.into())).into()
}

impl Loader<'_> {
    /// Reports a fault at `keys` inside the entry.
    pub(super) fn report(&mut self, severity: Severity, at: At, keys: Keys, fault: impl Display) {
        let file = &self.files[at.file];
        let message = format!("{}: {fault}", file.packed.label(at.node));
        self.report_in(severity, at.file, [file.packed.keys(at.node), keys].concat(), message);
    }

    pub(super) fn report_in(
        &mut self,
        severity: Severity,
        file: usize,
        keys: Keys,
        message: String,
    ) {
        let severity = if self.faults.is_strict { Severity::Error } else { severity };
        self.faults.errors += usize::from(severity == Severity::Error);
        self.faults.list.push((
            file,
            Diagnostic::new(severity, self.files[file].file(), message),
            keys,
        ));
    }

    /// Reports the error, if there is one.
    pub(super) fn check<T>(&mut self, at: At, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.report(Severity::Error, at, Keys::new(), error)).ok()
    }

    /// By file, and within a text file by line.
    pub(super) fn diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut by_file = vec![Vec::new(); self.files.len()];
        for (file, diagnostic, keys) in self.faults.list.drain(..) {
            by_file[file].push((diagnostic, keys));
        }
        let located = self.files.iter().zip(by_file).flat_map(|(file, faults)| {
            let mut located = file.locate(faults);
            located.sort_by_key(Diagnostic::position);
            located.dedup();
            located
        });
        located.collect()
    }
}
