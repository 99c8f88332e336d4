//! What a file names and the store lacks: files, classes, templates, objects and terms.
//!
//! An editor opens a file with such *gaps*, and a game does not. A reload accepts only those that the
//! file had, and has to know them to tell what an earlier load made of it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::codec::Lookup;
use crate::{Reference, Severity};

/// Something that was not found, as its file spells it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    File(String),
    Class(String),
    Object(Reference),
    Term(String),
}

/// The gaps of one file in one load.
pub(super) struct Gaps {
    policy: Policy,
    found: RefCell<BTreeSet<Gap>>,
}

#[derive(Clone)]
pub(super) enum Policy {
    /// A missing file, template or object of the file's own is an error.
    Refuse,
    /// It is a warning.
    Accept,
    /// It is a warning if it is one of these.
    AcceptOnly(BTreeSet<Gap>),
    /// These are missing, even if the store has them by now.
    Repeat(BTreeSet<Gap>),
}

impl Policy {
    pub(super) fn severity(&self, gap: &Gap) -> Severity {
        match self {
            Policy::Accept | Policy::Repeat(_) => Severity::Warning,
            Policy::AcceptOnly(known) if known.contains(gap) => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

impl Gaps {
    pub(super) fn new(policy: Policy, found: impl IntoIterator<Item = Gap>) -> Gaps {
        Gaps { policy, found: RefCell::new(found.into_iter().collect()) }
    }

    pub(super) fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Passes on the outcome of looking for something, and notes it if it is missing.
    #[inline]
    pub(super) fn watch<T>(&self, gap: impl Fn() -> Gap, lookup: Lookup<T>) -> Lookup<T> {
        match (&self.policy, &lookup) {
            (Policy::Repeat(known), _) if known.contains(&gap()) => Lookup::SILENTLY_MISSING,
            (_, Lookup::Missing(..)) => {
                self.found.borrow_mut().insert(gap());
                lookup
            }
            _ => lookup,
        }
    }

    pub(super) fn found(&self) -> BTreeSet<Gap> {
        self.found.borrow().clone()
    }
}
