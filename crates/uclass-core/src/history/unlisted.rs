//! Work that is all or nothing, and that cannot be undone afterwards.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::journal::Recording;
use crate::Objects;

impl Objects {
    /// As `transaction`, but unless it is inside one, success leaves nothing in the history.
    pub(crate) fn transaction_without_step<R, E>(
        &mut self,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
    ) -> Result<R, E> {
        if self.store.is_recording() {
            return self.transaction("", work);
        }
        self.store.replace_recording(Some(Recording::default()));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.transaction("", work)));
        let changes = self.store.take_changes(0);
        self.store.replace_recording(None);
        self.store.release(changes);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
