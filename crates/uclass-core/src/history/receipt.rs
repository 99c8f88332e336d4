//! Telling whether recorded work is in force, for books that are kept outside the journal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Change, Journal};

/// Follows the entries that it was recorded with through rollback, undo and redo.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Receipt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_undone: AtomicBool,
    is_final: AtomicBool,
}

/// The journal's end of a [`Receipt`].
pub(crate) struct Counterfoil(Arc<State>);

impl Receipt {
    /// Whether the work has been taken back, and not redone.
    pub fn is_undone(&self) -> bool {
        self.0.is_undone.load(Ordering::Relaxed)
    }

    /// Whether the history has dropped the work, so that it stays done or undone.
    pub fn is_final(&self) -> bool {
        self.0.is_final.load(Ordering::Relaxed)
    }
}

impl Counterfoil {
    pub(super) fn exchange(&self) {
        self.0.is_undone.fetch_not(Ordering::Relaxed);
    }
}

impl Drop for Counterfoil {
    fn drop(&mut self) {
        self.0.is_final.store(true, Ordering::Relaxed);
    }
}

impl Journal<'_> {
    /// A receipt for the open recording. An empty one gets no entry, which would make it a step.
    pub(crate) fn receipt(&mut self) -> Receipt {
        let receipt = Receipt::default();
        let counterfoil = Counterfoil(Arc::clone(&receipt.0));
        if self.flush() > 0 {
            self.record(Change::Receipt(counterfoil));
        }
        receipt
    }
}
