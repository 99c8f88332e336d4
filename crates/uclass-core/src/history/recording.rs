//! The entries of the work in progress.
//!
//! Code that borrows an object mutably writes no entries. So the object is copied before it is lent,
//! and compared with that snapshot before the next entry is written.

use super::Change;
use crate::class::ClassId;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::mutator::Mutator;
use crate::panics::FirstPanic;
use crate::reflect::{OwnedValue, RefMode, for_each_reference, identical};

#[derive(Default)]
pub(crate) struct Recording {
    pub(super) changes: Vec<Change>,
    /// The objects that were borrowed mutably since the last entry, as they were before.
    snapshots: Vec<(RawHandle, ClassId, Vec<OwnedValue>)>,
    borrowed: HashSet<RawHandle>,
    /// How many entries there were when a CDO was last built.
    pub(super) seen_by_cdo: usize,
}

impl Recording {
    pub(crate) fn note_new_cdo(&mut self) {
        self.seen_by_cdo = self.changes.len();
    }

    /// Copies the values of an object that is about to be borrowed mutably.
    pub(super) fn take_snapshot(&mut self, heap: &Heap, slot: Slot) {
        let object = heap.handle(slot);
        if !self.borrowed.contains(&object) && heap.slots.is_live(slot) {
            let class = heap.class_info(slot);
            let values =
                (0..class.properties.len()).map(|at| heap.property(slot, at).to_owned_value());
            self.snapshots.push((object, class.id, values.collect()));
            self.borrowed.insert(object);
        }
    }

    /// Writes an entry for each value that differs from its snapshot, and returns the new mark.
    ///
    /// Keys and adapters can panic in a comparison. What is left then counts as changed, so that a
    /// rollback has every old value.
    pub(super) fn flush(&mut self, mutator: &mut Mutator<'_>) -> usize {
        if self.snapshots.is_empty() {
            return self.changes.len();
        }
        self.borrowed.clear();
        // Dropped only at the end, since a `Drop` can panic too.
        let (mut unneeded, mut panic) = (Vec::new(), FirstPanic::default());
        for (object, class, mut values) in std::mem::take(&mut self.snapshots) {
            if !mutator.heap.contains(object) {
                unneeded.append(&mut values);
            }
            for (property, value) in values.into_iter().enumerate() {
                let is_same =
                    || identical(value.view(), mutator.heap.property(object.slot(), property));
                if !panic.has_caught() && panic.catch(is_same) == Some(true) {
                    unneeded.push(value);
                    continue;
                }
                mutator.note_template_write(object.slot(), property);
                self.changes.push(Change::Value {
                    object,
                    class,
                    property,
                    value,
                    is_inherited: false,
                });
            }
        }
        drop(unneeded);
        panic.resume();
        self.changes.len()
    }

    pub(super) fn for_each_snapshot_reference(&self, visit: &mut impl FnMut(RawHandle, RefMode)) {
        for (object, _, values) in &self.snapshots {
            visit(*object, RefMode::empty());
            values.iter().for_each(|old| for_each_reference(old.view(), RefMode::empty(), visit));
        }
    }
}
