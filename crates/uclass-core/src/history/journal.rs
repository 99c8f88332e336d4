//! Writing entries, exchanging them, and dropping them for good.

use super::{Change, History, Recording};
use crate::Name;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::mutator::{Mutator, Position};
use crate::panics::FirstPanic;

/// Makes changes, and records them while the history is recording. It can run no hook.
pub(crate) struct Journal<'a> {
    pub(crate) history: &'a mut History,
    pub(crate) mutator: Mutator<'a>,
}

impl Journal<'_> {
    #[inline]
    pub(crate) fn heap(&self) -> &Heap {
        self.mutator.heap
    }

    /// Starts, stops or suspends recording, and gives what was being recorded.
    pub(crate) fn replace_recording(&mut self, recording: Option<Recording>) -> Option<Recording> {
        self.mutator.heap.names.ignore_reservations(recording.is_some());
        let old = std::mem::replace(&mut self.history.recording, recording);
        self.history.update_watching(&mut self.mutator.heap.slots);
        old
    }

    /// Must precede every direct change to a live object's properties.
    #[inline]
    pub(crate) fn before_write(&mut self, slot: Slot) {
        if let Some(recording) = &mut self.history.recording {
            recording.take_snapshot(self.mutator.heap, slot);
        }
        self.mutator.note_write(slot);
    }

    /// Must follow the making of objects, outers first.
    #[inline]
    pub(crate) fn note_births(&mut self, objects: &[RawHandle]) {
        self.mutator.gc.count_births(objects.len());
        if self.heap().slots.is_watched() {
            self.mutator.note_appearances(objects);
            self.history.note_newcomer(&mut self.mutator.heap.slots);
        }
    }

    /// Makes a change, and records it if anything is being recorded.
    pub(crate) fn change(&mut self, mut change: Change) {
        self.flush();
        change.exchange(&mut self.mutator);
        self.record(change);
    }

    /// Records a change that has been made.
    pub(crate) fn record(&mut self, change: Change) {
        self.flush();
        match &mut self.history.recording {
            Some(recording) => recording.changes.push(change),
            None => self.release([change]),
        }
    }

    /// Turns the direct writes since the last entry into entries, and returns the mark after them.
    pub(crate) fn flush(&mut self) -> usize {
        self.history.recording.as_mut().map_or(0, |recording| recording.flush(&mut self.mutator))
    }

    /// Takes the entries from `mark` on out of the recording.
    pub(crate) fn take_changes(&mut self, mark: usize) -> Vec<Change> {
        // Only work that has panicked leaves anything to flush, and that first panic goes on.
        FirstPanic::default().catch(|| self.flush());
        self.history.recording.as_mut().map_or_else(Vec::new, |recording| {
            recording.seen_by_cdo = recording.seen_by_cdo.min(mark);
            recording.changes.split_off(mark)
        })
    }

    /// Exchanges the entries from last to first, and leaves them ready for the opposite direction.
    pub(crate) fn exchange_all(&mut self, changes: &mut [Change]) {
        // While anything is recorded no name counts as reserved, so each object gets its own back.
        let outside = self.replace_recording(Some(Recording::default()));
        self.mutator.templates.edits += 1;
        changes.reverse();
        changes.iter_mut().for_each(|change| change.exchange(&mut self.mutator));
        self.replace_recording(outside);
    }

    /// Drops entries for good. What only they could have brought back is now destroyed.
    pub(crate) fn release(&mut self, changes: impl AsRef<[Change]>) {
        for change in changes.as_ref() {
            if let &Change::Presence { object, present: true, position } = change {
                self.mutator.kill_parked(object, position);
            }
        }
    }

    /// Destroys the parked objects whose replacements have been destroyed outside the history, so that
    /// a replay does not bring them back.
    pub(crate) fn kill_replaced(&mut self, changes: &[Change]) {
        let mut doomed = HashSet::default();
        // In a chain of replacements, the entry for the one that was last live comes last.
        for change in changes.iter().rev() {
            if let &Change::Replaced { object, by } = change
                && [object, by].iter().any(|one| self.heap().is_dead(*one) || doomed.contains(one))
            {
                doomed.extend([object, by]);
            }
        }
        for change in changes {
            if change.object().is_some_and(|object| doomed.contains(&object)) {
                self.release(std::slice::from_ref(change));
            }
        }
    }

    /// Brings a parked subobject back without an entry, and returns the name that it had.
    pub(crate) fn unpark_briefly(&mut self, root: RawHandle) -> Option<Name> {
        let links = *self.heap().is_parked(root).then(|| self.heap().slots.links(root.slot()))?;
        let position = Position { outer: self.heap().handle(links.outer), next: RawHandle::NULL };
        self.mutator.unpark(root, position);
        self.heap().locate(root)?;
        self.history.note_newcomer(&mut self.mutator.heap.slots);
        Some(links.name)
    }

    /// Ends `unpark_briefly` for the trees that have not been destroyed meanwhile.
    ///
    /// What was written to them from the entry `mark` on is taken back first. An undo would come to
    /// those entries while the trees are still parked, and pass over them.
    pub(crate) fn park_again(&mut self, roots: &[(RawHandle, Name)], mark: usize) {
        if roots.is_empty() {
            return;
        }
        let heap = self.heap();
        let live = roots.iter().filter_map(|&(root, _)| heap.locate(root));
        let trees = live.flat_map(|root| heap.live_tree(root));
        let inside: HashSet<_> = trees.map(|slot| heap.handle(slot)).collect();
        let is_write = |change: &Change| match change {
            Change::Value { object, .. } | Change::Pin { object, .. } => inside.contains(object),
            _ => false,
        };
        let (mut writes, others): (Vec<_>, _) =
            self.take_changes(mark).into_iter().partition(is_write);
        self.exchange_all(&mut writes);
        others.into_iter().for_each(|change| self.record(change));
        for &(root, name) in roots {
            if let Some(position) = self.mutator.park(root) {
                let Heap { slots, names, .. } = self.mutator.heap;
                let interim = std::mem::replace(&mut slots.links_mut(root.slot()).name, name);
                names.reserve(position.outer, interim, -1);
                names.reserve(position.outer, name, 1);
            }
        }
    }
}
