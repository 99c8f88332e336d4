//! Recording changes so that they can be taken back.
//!
//! One journal serves a failed template edit, a failed transaction, undo and redo. Each entry holds
//! the other state of one thing, so exchanging the two both undoes and redoes it.
//!
//! [`History`] owns the entries, and a [`Journal`] writes them. Neither runs a hook: transactions,
//! undo and redo, which do, are in [`edits`](crate::edits).

mod change;
mod gesture;
mod journal;
mod receipt;
mod recording;
mod steps;
mod writes;

use std::collections::VecDeque;

pub(crate) use change::{Change, ClassState, replacements};
pub use gesture::Gesture;
pub(crate) use journal::Journal;
pub use receipt::Receipt;
pub(crate) use recording::Recording;
pub(crate) use steps::Direction;
pub use steps::Revision;
use steps::Step;

use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::reflect::RefMode;
use crate::slots::{Slots, Watchers};

/// What is being recorded, and the steps that can be undone and redone.
pub(crate) struct History {
    recording: Option<Recording>,
    /// Oldest first.
    done: VecDeque<Step>,
    /// The next to redo last.
    undone: Vec<Step>,
    limit: usize,
    /// The revision before the oldest step.
    base: Revision,
    newest: Revision,
    /// Entries that are in no recording or step while hooks run, innermost last.
    set_aside: Vec<Vec<Change>>,
    /// An undo, a redo or a rollback is running its hooks.
    is_replaying: bool,
}

impl Default for History {
    fn default() -> Self {
        History {
            recording: None,
            done: VecDeque::new(),
            undone: Vec::new(),
            limit: 100,
            base: Revision::FIRST,
            newest: Revision::FIRST,
            set_aside: Vec::new(),
            is_replaying: false,
        }
    }
}

impl History {
    #[inline]
    pub(crate) fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Whether an undo or a redo has to wait.
    pub(crate) fn is_busy(&self) -> bool {
        self.is_recording() || self.is_replaying
    }

    /// Whether no work is underway that has entries outside the steps.
    pub(crate) fn holds_all_entries(&self) -> bool {
        !self.is_busy() && self.set_aside.is_empty()
    }

    pub(crate) fn entries_of_steps(&self) -> impl Iterator<Item = &Change> {
        self.done.iter().chain(&self.undone).flat_map(|step| &step.changes)
    }

    /// Says whether the hooks of a replay are running, and tells whether they were.
    pub(crate) fn set_replaying(&mut self, is_replaying: bool) -> bool {
        std::mem::replace(&mut self.is_replaying, is_replaying)
    }

    /// Keeps what the entries need alive, until `retrieve` gives them back.
    pub(crate) fn set_aside(&mut self, changes: Vec<Change>) {
        self.set_aside.push(changes);
    }

    pub(crate) fn retrieve(&mut self) -> Vec<Change> {
        self.set_aside.pop().unwrap_or_default()
    }

    /// The recorded entries from `mark` on. A *mark* is a number of entries, as `flush` gives it.
    pub(crate) fn since(&self, mark: usize) -> &[Change] {
        self.recording.as_ref().map_or(&[], |recording| &recording.changes[mark..])
    }

    /// How many of the recorded entries a CDO has seen that was built while they were in force.
    pub(crate) fn seen_by_cdo(&self) -> usize {
        self.recording.as_ref().map_or(0, |recording| recording.seen_by_cdo)
    }

    fn update_watching(&self, slots: &mut Slots) {
        slots.set_watching(Watchers::HISTORY, self.is_recording() || self.awaits_newcomer());
    }

    /// Every object that a replay would need. `edges_of` tells what a parked object refers to.
    pub(crate) fn roots(
        &self,
        heap: &Heap,
        edges_of: impl Fn(Slot) -> Vec<RawHandle>,
    ) -> Vec<RawHandle> {
        let mut roots = Vec::new();
        let add = &mut |object, mode: RefMode| {
            roots.extend((!mode.contains(RefMode::WEAK)).then_some(object))
        };
        let steps = self.done.iter().chain(&self.undone).map(|step| &step.changes);
        let recorded = self.recording.iter().map(|recording| &recording.changes);
        for change in steps.chain(recorded).chain(&self.set_aside).flatten() {
            change.for_each_reference(add);
            if let &Change::Presence { object, present: true, .. } = change
                && heap.is_parked(object)
            {
                let edges =
                    heap.parked_tree(object).into_iter().flat_map(|part| edges_of(part.slot()));
                edges.for_each(|target| add(target, RefMode::empty()));
            }
        }
        self.recording.iter().for_each(|recording| recording.for_each_snapshot_reference(add));
        roots
    }
}
