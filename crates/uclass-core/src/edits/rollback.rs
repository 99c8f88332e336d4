//! Taking entries back, and running all-or-nothing work on the strength of that.
//!
//! Exchanging the entries is not enough where they changed a template: objects made from it since
//! have no entries, and must follow it as in an edit. A *replay* does both.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::synchronise::Capture;
use super::{EditReport, Editor};
use crate::Error;
use crate::history::{Change, Recording};

use crate::store::Store;

/// The work that these run, and the supervisors that a replay asks, get the whole store.
impl Store {
    /// Runs `work` while recording, and takes back all that it did if it fails or panics. Its entries
    /// stay in the recording, which the caller has started.
    pub(crate) fn all_or_nothing<R>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mark = self.journal().flush();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let result = work(self);
            self.journal().flush();
            result
        }));
        if !matches!(outcome, Ok(Ok(_))) {
            self.take_back_since(mark);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    pub(super) fn take_back_since(&mut self, mark: usize) {
        // A CDO that was built meanwhile has seen the earlier changes, and has no entries for them.
        // The later ones go first: they may have stopped halfway, which a replay could not read.
        let mut journal = self.journal();
        let mut later = journal.take_changes(journal.history.seen_by_cdo().max(mark));
        journal.exchange_all(&mut later);
        let mut earlier = journal.take_changes(mark);
        let followers = self.take_back(&mut earlier);
        [followers, later, earlier].into_iter().for_each(|changes| self.journal().release(changes));
    }

    /// As `all_or_nothing`, in a recording of its own, whose entries it returns.
    pub(super) fn recorded_apart<R>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<(R, Vec<Change>), Error> {
        let outside = self.journal().replace_recording(Some(Recording::default()));
        let mut store =
            scopeguard::guard(self, |store| drop(store.journal().replace_recording(outside)));
        let result = store.all_or_nothing(work)?;
        Ok((result, store.journal().take_changes(0)))
    }

    /// Exchanges the entries, and brings along the objects that were made from their templates since.
    /// Returns the report and the entries of those followers. If it fails or panics, nothing has changed.
    pub(super) fn replay(
        &mut self,
        changes: &mut [Change],
    ) -> Result<(EditReport, Vec<Change>), Error> {
        self.journal().kill_replaced(changes);
        let outers = changes.iter().filter_map(|change| match change {
            Change::Presence { position, .. } => Some(position.outer),
            _ => None,
        });
        let (heap, objects) = (&self.heap, changes.iter().filter_map(Change::object).chain(outers));
        let templates =
            objects.filter_map(|object| heap.locate(object)).filter(|&slot| heap.is_template(slot));
        let mut capture = Capture::new(self, templates.map(|part| heap.outermost(part)));
        self.journal().exchange_all(changes);
        let mut report = capture.settle_replay(&self.heap, &self.templates, changes);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.check_templates_unused(changes, &report)?;
            let ((), followers) = self.recorded_apart(|store| {
                Editor { store, report: &mut report }.follow_replay(capture, changes)
            })?;
            Ok((report, followers))
        }));
        if !matches!(outcome, Ok(Ok(_))) {
            self.journal().exchange_all(changes);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// As `replay`, where failing is no option: the newer objects then stay as they are.
    pub(super) fn take_back(&mut self, changes: &mut [Change]) -> Vec<Change> {
        self.replay(changes).map(|(_, followers)| followers).unwrap_or_else(|_| {
            self.journal().exchange_all(changes);
            Vec::new()
        })
    }

    /// A whole template or class cannot go while objects made outside the history depend on it.
    fn check_templates_unused(&self, changes: &[Change], report: &EditReport) -> Result<(), Error> {
        let heap = &self.heap;
        for change in changes {
            if let &Change::Presence { object, present: true, position } = change
                && position.outer.is_null()
                && heap.is_parked(object)
                && heap.is_template(object.slot())
                && report.current(object) == object
                && let Some(&instance) = self.templates.instances.of(heap, object.slot()).first()
            {
                let reason = format!("`{}` was made from it since", heap.path(instance));
                return Err(heap.refusal("take back", object.slot(), &reason));
            }
        }
        Ok(())
    }
}
