//! Taking entries back, and running all-or-nothing work on the strength of that.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Change;
use super::journal::Recording;
use crate::Error;
use crate::handle::{RawHandle, Slot};
use crate::store::Store;
use crate::templates::{Capture, EditReport};

impl Store {
    /// Runs `work` while recording, and takes back all that it did if it fails or panics. Its entries
    /// stay in the recording, which the caller has started.
    pub(crate) fn all_or_nothing<R>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mark = self.flush();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let result = work(self);
            self.flush();
            result
        }));
        if !matches!(outcome, Ok(Ok(_))) {
            // A CDO that was built meanwhile has seen the earlier changes, and has no entries for them.
            // The later ones go first: they may have stopped halfway, which `replay` could not read.
            let seen = self.history.recording.as_ref().map_or(0, |it| it.seen_by_cdo).max(mark);
            let mut later = self.take_changes(seen);
            self.exchange_all(&mut later);
            let mut earlier = self.take_changes(mark);
            let extra = self.take_back(&mut earlier);
            [extra, later, earlier].into_iter().for_each(|changes| self.release(changes));
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// As `all_or_nothing`, in a recording of its own, whose entries it returns.
    pub(crate) fn recorded_apart<R>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<(R, Vec<Change>), Error> {
        let outside = self.replace_recording(Some(Recording::default()));
        let mut store = scopeguard::guard(self, |store| drop(store.replace_recording(outside)));
        let result = store.all_or_nothing(work)?;
        Ok((result, store.take_changes(0)))
    }

    /// Exchanges the entries from last to first, and leaves them ready for the opposite direction.
    pub(super) fn exchange_all(&mut self, changes: &mut [Change]) {
        // While anything is recorded no name counts as reserved, so each object gets its own back.
        let outside = self.replace_recording(Some(Recording::default()));
        changes.reverse();
        changes.iter_mut().for_each(|change| self.exchange(change));
        self.replace_recording(outside);
    }

    /// As `exchange_all`, and brings along the objects that were made from the templates since.
    /// Returns the report and the entries of that. If it fails or panics, nothing has changed.
    pub(super) fn replay(
        &mut self,
        changes: &mut [Change],
    ) -> Result<(EditReport, Vec<Change>), Error> {
        self.end_replaced(changes);
        let objects = changes.iter().filter_map(Change::object);
        let templates: Vec<_> =
            objects.filter_map(|object| self.enclosing_template(object)).collect();
        let outers = changes.iter().filter_map(|change| match change {
            Change::Presence { position, .. } => self.enclosing_template(position.outer),
            _ => None,
        });
        let mut capture = Capture::new(self, templates.into_iter().chain(outers));
        self.exchange_all(changes);
        capture.note_replay(self, changes);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.check_templates_unused(changes, &capture)?;
            let mut report = capture.report_of_replay();
            let ((), extra) = self.recorded_apart(|it| it.synchronise(capture, &mut report))?;
            Ok((report, extra))
        }));
        if !matches!(outcome, Ok(Ok(_))) {
            self.exchange_all(changes);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// As `replay`, where failing is no option: the newer objects then stay as they are.
    pub(super) fn take_back(&mut self, changes: &mut [Change]) -> Vec<Change> {
        self.replay(changes).map(|(_, extra)| extra).unwrap_or_else(|_| {
            self.exchange_all(changes);
            Vec::new()
        })
    }

    fn enclosing_template(&self, object: RawHandle) -> Option<Slot> {
        self.slots.resolve(object)?;
        self.is_template(object.slot()).then(|| self.top(object.slot()))
    }

    /// A whole template or class cannot go while objects made outside the history depend on it.
    fn check_templates_unused(&self, changes: &[Change], capture: &Capture) -> Result<(), Error> {
        for change in changes {
            if let &Change::Presence { object, present: true, position } = change
                && position.outer.is_null()
                && self.is_parked(object)
                && self.is_template(object.slot())
                && !capture.is_replaced(object)
                && let Some(instance) = self.instances_of(object.slot()).first()
            {
                let reason = format!("`{}` was made from it since", self.path(*instance));
                return Err(self.refusal("take back", object.slot(), &reason));
            }
        }
        Ok(())
    }
}
