//! What the collector hears about changes between slices.

use super::{Collector, Phase};
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, Slots};

/// With this many dirty objects, the code that changes the next one scans them. So marking keeps up
/// with any rate of change, and little is left for the slice that ends it.
const MOST_DIRTY: usize = 256;

impl Collector {
    /// The write barrier: a reached object that changes will be scanned again.
    #[inline(never)]
    pub(crate) fn note_write(&mut self, slots: &mut Slots, slot: Slot) {
        if self.phase == Phase::Marking && slots.flags(slot).contains(Flags::BARRIER) {
            self.rescan_if_due(slots);
        }
        self.pass_barrier(slots, slot);
    }

    /// As `note_write` for objects that are borrowed together. Noting them one by one could scan the
    /// first before it has changed.
    pub(crate) fn note_joint_write(&mut self, slots: &mut Slots, all: impl Iterator<Item = Slot>) {
        if self.phase == Phase::Marking {
            self.rescan_if_due(slots);
        }
        all.for_each(|slot| self.pass_barrier(slots, slot));
    }

    #[inline]
    fn pass_barrier(&mut self, slots: &mut Slots, slot: Slot) {
        self.clusters.dissolve_around(slots, slot);
        if slots.flags(slot).contains(Flags::BARRIER) {
            // The flag may be left from an earlier cycle.
            if self.phase == Phase::Marking && slots.status(slot) == slots.reached() {
                self.list_dirty(slots, slot);
            }
            slots.flags_mut(slot).remove(Flags::BARRIER);
        }
    }

    fn make_dirty(&mut self, slots: &mut Slots, slot: Slot) {
        self.rescan_if_due(slots);
        self.list_dirty(slots, slot);
    }

    fn rescan_if_due(&mut self, slots: &mut Slots) {
        if self.marking.dirty.len() >= MOST_DIRTY {
            // Whoever borrowed these has finished, since the store is borrowed now.
            self.marking.rescan_dirty(slots);
        }
    }

    fn list_dirty(&mut self, slots: &Slots, slot: Slot) {
        match slots.flags(slot).contains(Flags::HEAVY) {
            true => self.marking.dirty_heavy.push(slot),
            false => self.marking.dirty.push(slot),
        }
    }

    /// New objects count as reached, so during marking their references have to be followed.
    pub(crate) fn note_appearances(&mut self, slots: &mut Slots, objects: &[RawHandle]) {
        if self.phase != Phase::Marking {
            return;
        }
        for slot in objects.iter().map(|object| object.slot()) {
            self.make_dirty(slots, slot);
            if slots.class(slot).reports_references {
                self.marking.new_reporters.push(slot);
            }
        }
    }

    /// For an object whose record or archetype was replaced, which may have had no barrier before.
    pub(crate) fn note_new_edges(&mut self, slots: &mut Slots, slot: Slot) {
        self.clusters.dissolve_around(slots, slot);
        if self.phase == Phase::Marking && slots.status(slot) == slots.reached() {
            self.make_dirty(slots, slot);
        }
    }

    /// The two now keep each other alive, and either may have been scanned already.
    #[inline(never)]
    pub(crate) fn note_attachment(&mut self, slots: &mut Slots, child: Slot, outer: Slot) {
        self.clusters.dissolve_around(slots, outer);
        if self.phase == Phase::Marking {
            self.marking.shade(slots, slots.handle(child));
            self.marking.shade(slots, slots.handle(outer));
        }
    }

    #[inline(never)]
    pub(crate) fn note_detachment(&mut self, slots: &mut Slots, child: Slot) {
        if slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
            self.clusters.dissolve_around(slots, slots.links(child).outer);
        }
        if self.marking.children.contains(&child) {
            let elder = slots.elder_sibling(child);
            for cursor in self.marking.children.iter_mut().filter(|cursor| **cursor == child) {
                *cursor = elder;
            }
        }
    }

    /// Dissolves the cluster of which this is the root, if there is one.
    pub(crate) fn forget_cluster(&mut self, slots: &mut Slots, root: Slot) {
        self.clusters.dissolve(slots, root);
    }

    #[inline]
    pub(crate) fn count_births(&mut self, count: usize) {
        self.pacing.births += count;
    }

    #[inline]
    pub(crate) fn count_deaths(&mut self, count: usize) {
        self.pacing.deaths += count;
    }
}
