//! Changes that reach further than one object: edits of templates, classes defined in data, new
//! config, transactions, undo and redo.
//!
//! An override is what differs from the archetype, so a change has to find out what is overridden
//! *before* it alters an archetype. A change of values does that from the old values in the journal
//! (`propagate`). A change of structure takes a `Capture` first, and then makes everything follow its
//! archetype again (`synchronise`).
//!
//! Each change has two halves. The first is recorded, can fail, and runs no hook. The second
//! (`effects`) runs the hooks, once nothing can take the change back.

mod catch_up;
mod define;
mod edit;
mod effects;
mod overrides;
mod propagate;
mod quiet;
mod reconfigure;
mod report;
mod restructure;
mod rework;
mod rollback;
mod synchronise;
mod transaction;
mod undo;

pub use edit::Edit;
pub use overrides::Override;
pub use quiet::{edit_quietly, reorder_quietly};
pub use report::{EditReport, LostOverride};
pub use rework::Rework;

use crate::Error;
use crate::store::Store;

/// The first half of a change of templates, and the report that it is writing. The history must be
/// recording meanwhile, since most steps can fail halfway.
///
/// It borrows the whole store, and not only a `Journal`, because the user's closure, `construct` and
/// supervisors all run in the middle of it and can read any object.
pub(crate) struct Editor<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) report: &'a mut EditReport,
}

impl Editor<'_> {
    pub(crate) fn reborrow(&mut self) -> Editor<'_> {
        Editor { store: self.store, report: self.report }
    }

    /// Takes back what `work` did to the store if it fails or panics.
    pub(crate) fn all_or_nothing<R>(
        &mut self,
        work: impl FnOnce(&mut Editor<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.store.all_or_nothing(|store| work(&mut Editor { store, report: self.report }))
    }
}
