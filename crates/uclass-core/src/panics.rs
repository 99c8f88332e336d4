//! Finishing a piece of work although user code panics in the middle of it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Holds back the first of any number of panics until the caller has put its state in order.
#[derive(Default)]
#[must_use = "a panic that is not resumed is lost"]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    /// Runs `work`, and gives `None` if it panics.
    #[inline]
    pub(crate) fn catch<R>(&mut self, work: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| _ = self.0.get_or_insert(panic)).ok()
    }

    /// Takes over the panic of `later` work, unless this has one.
    pub(crate) fn add(&mut self, later: FirstPanic) {
        self.0 = self.0.take().or(later.0);
    }

    pub(crate) fn has_caught(&self) -> bool {
        self.0.is_some()
    }

    /// Lets the first panic go on, if there was one.
    #[inline]
    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }
}
