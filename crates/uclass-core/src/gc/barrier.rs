//! What the collector hears about changes between slices.

use super::{Collector, Phase};
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::Store;

/// With this many dirty objects, the code that changes the next one scans them. So marking keeps up
/// with any rate of change, and little is left for the slice that ends it.
const MOST_DIRTY: usize = 256;

impl Store {
    /// The slow path of `before_change`.
    #[inline(never)]
    pub(crate) fn note_change(&mut self, slot: Slot) {
        self.dissolve_cluster_of(slot);
        let flags = self.slots.flags(slot);
        if flags.contains(Flags::BARRIER) {
            // The flag may be left from an earlier cycle.
            if self.gc.phase == Phase::Marking && self.slots.status(slot) == self.slots.reached() {
                self.make_dirty(slot);
            }
            self.slots.flags_mut(slot).remove(Flags::BARRIER);
        }
    }

    fn make_dirty(&mut self, slot: Slot) {
        if self.slots.flags(slot).contains(Flags::HEAVY) {
            return self.gc.marking.dirty_heavy.push(slot);
        }
        if self.gc.marking.dirty.len() >= MOST_DIRTY {
            // Whoever borrowed these has finished, since the store is borrowed now.
            self.rescan_dirty();
        }
        self.gc.marking.dirty.push(slot);
    }

    /// New objects count as reached, so during marking their references have to be followed.
    pub(crate) fn note_births_while_marking(&mut self, objects: &[RawHandle]) {
        if self.gc.phase != Phase::Marking {
            return;
        }
        for slot in objects.iter().map(|object| object.slot()) {
            self.make_dirty(slot);
            if self.slots.class(slot).reports_references {
                self.gc.marking.new_reporters.push(slot);
            }
        }
    }

    /// For an object whose record or archetype was replaced, which may have had no barrier before.
    pub(crate) fn note_new_edges(&mut self, slot: Slot) {
        self.dissolve_cluster_of(slot);
        if self.gc.phase == Phase::Marking && self.slots.status(slot) == self.slots.reached() {
            self.make_dirty(slot);
        }
    }

    /// The two now keep each other alive, and either may have been scanned already.
    #[inline(never)]
    pub(crate) fn note_attachment(&mut self, child: Slot, outer: Slot) {
        self.dissolve_cluster_of(outer);
        if self.gc.phase == Phase::Marking {
            self.shade(self.slots.handle(child));
            self.shade(self.slots.handle(outer));
        }
    }

    #[inline(never)]
    pub(crate) fn note_detachment(&mut self, child: Slot) {
        if self.slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
            self.dissolve_cluster_of(self.slots.links(child).outer);
        }
        if self.gc.marking.children.contains(&child) {
            let elder = self.elder_sibling(child);
            for cursor in self.gc.marking.children.iter_mut().filter(|cursor| **cursor == child) {
                *cursor = elder;
            }
        }
    }
}

impl Collector {
    pub(crate) fn is_watching(&self) -> bool {
        self.phase == Phase::Marking || !self.clusters.is_empty()
    }

    #[inline]
    pub(crate) fn count_births(&mut self, count: usize) {
        self.pacing.births += count;
    }

    #[inline]
    pub(crate) fn note_death(&mut self) {
        self.pacing.deaths += 1;
    }
}
