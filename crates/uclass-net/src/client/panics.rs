//! Completing a client's update when the game's code panics in it, as a world completes its frame.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

/// The first panic of an update. The lock only makes it `Sync`.
#[derive(Default)]
pub(super) struct FirstPanic(Option<Mutex<Box<dyn Any + Send>>>);

impl FirstPanic {
    /// `None` if `work` panics.
    pub(super) fn catch<R>(&mut self, work: impl FnOnce() -> R) -> Option<R> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        outcome.map_err(|payload| _ = self.0.get_or_insert(Mutex::new(payload))).ok()
    }

    pub(super) fn resume(&mut self) {
        if let Some(payload) = self.0.take() {
            resume_unwind(payload.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
    }
}
