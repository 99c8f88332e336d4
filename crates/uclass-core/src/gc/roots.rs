//! What is alive in its own right.

use std::sync::{Arc, Weak};

use super::budget::Meter;
use super::{Collector, Phase, ReferenceCollector};
use crate::Objects;
use crate::handle::RawHandle;
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::slots::{Flags, Slots};

#[derive(Default)]
pub(super) struct Roots {
    /// The targets of `Root` guards. An entry lapses when its guards are gone.
    guards: Vec<(RawHandle, Weak<()>)>,
    /// How many of `guards` this cycle has marked.
    marked: usize,
    /// Objects that an operation in progress needs, innermost last.
    pub(super) in_use: Vec<RawHandle>,
    /// What had no owner at the first frame, and was out of each guard's reach. A program mostly has
    /// these in variables, so a collection that it did not ask for keeps them.
    set_up: Vec<RawHandle>,
    /// How many of `set_up` this cycle has yet to mark.
    to_spare: usize,
}

impl Roots {
    pub(super) fn guarded(&self) -> impl Iterator<Item = RawHandle> {
        self.guards.iter().filter(|(_, token)| token.strong_count() > 0).map(|(object, _)| *object)
    }

    /// Takes all live objects without an owner for the set-up.
    pub(super) fn note_unowned(&mut self, slots: &Slots) {
        let unowned = slots
            .occupied()
            .filter(|&slot| slots.is_live(slot) && !slots.flags(slot).contains(Flags::OWNED));
        self.set_up = unowned.map(|slot| slots.handle(slot)).collect();
    }

    /// Ends the set-up. What the guards keep through references and subobjects needs no sparing, and
    /// so goes when they let go of it.
    pub(super) fn note_set_up(&mut self, heap: &Heap) {
        let slots = &heap.slots;
        self.note_unowned(slots);
        let mut pending = ReferenceCollector { edges: self.guarded().collect() };
        let guarded = HashSet::from_iter(pending.edges.iter().copied());
        self.set_up.retain(|object| !guarded.contains(object) && !heap.is_cdo(object.slot()));
        if self.set_up.is_empty() {
            return;
        }
        let mut is_kept = vec![false; slots.end() as usize];
        while let Some(object) = pending.edges.pop() {
            if let Some(slot) = heap.locate(object)
                && !std::mem::replace(&mut is_kept[slot.0 as usize], true)
            {
                pending.add_contents(slots, slot);
                let owned =
                    slots.children(slot).filter(|&child| slots.flags(child).contains(Flags::OWNED));
                pending.edges.extend(owned.map(|child| slots.handle(child)));
            }
        }
        self.set_up.retain(|object| !is_kept[object.slot().0 as usize]);
    }

    /// Makes the objects of the set-up roots of the cycle that is about to start.
    pub(super) fn spare_set_up(&mut self) {
        self.to_spare = self.set_up.len();
    }

    pub(super) fn restart(&mut self) {
        self.marked = 0;
    }

    pub(super) fn trim(&mut self) {
        self.guards.shrink_to(4 * self.guards.len());
    }
}

impl Collector {
    pub(crate) fn add_root(&mut self, slots: &mut Slots, object: RawHandle) -> Arc<()> {
        let token = Arc::new(());
        let is_marking = self.phase == Phase::Marking;
        let roots = &mut self.roots;
        // A program that never collects still must not pile up lapsed entries.
        if !is_marking && roots.guards.len() == roots.guards.capacity() {
            roots.guards.retain(|(_, token)| token.strong_count() > 0);
            roots.guards.reserve(roots.guards.len());
        }
        roots.guards.push((object, Arc::downgrade(&token)));
        if is_marking {
            // Counting it as marked keeps a stream of new guards from prolonging the cycle.
            let newest = roots.guards.len() - 1;
            roots.guards.swap(roots.marked, newest);
            roots.marked += 1;
            self.marking.shade(slots, object);
        }
        token
    }

    pub(crate) fn is_guarded(&self, object: RawHandle) -> bool {
        self.roots.guarded().any(|guarded| guarded == object)
    }

    /// Lets each guard keep the replacement of its object, too.
    pub(crate) fn extend_roots(&mut self, replacement: impl Fn(RawHandle) -> Option<RawHandle>) {
        let guards = &mut self.roots.guards;
        let more =
            guards.iter().filter_map(|(old, token)| Some((replacement(*old)?, token.clone())));
        let more: Vec<_> = more.collect();
        guards.extend(more);
    }

    /// Marks some objects of the set-up. Tells whether there were any left.
    pub(super) fn mark_some_spared(&mut self, slots: &mut Slots, meter: &mut Meter) -> bool {
        let batch = meter.batch(64).min(self.roots.to_spare);
        self.roots.to_spare -= batch;
        for &object in &self.roots.set_up[self.roots.to_spare..][..batch] {
            self.marking.shade(slots, object);
        }
        meter.spend(batch);
        batch > 0
    }

    /// Marks some guarded objects. Tells whether there were any left.
    pub(super) fn mark_some_guards(&mut self, slots: &mut Slots, meter: &mut Meter) -> bool {
        let batch = meter.batch(64).min(self.roots.guards.len() - self.roots.marked);
        for _ in 0..batch {
            let roots = &mut self.roots;
            let (object, token) = &roots.guards[roots.marked];
            if token.strong_count() > 0 {
                let object = *object;
                roots.marked += 1;
                self.marking.shade(slots, object);
            } else {
                roots.guards.swap_remove(roots.marked);
            }
        }
        meter.spend(batch);
        batch > 0
    }
}

impl Objects {
    /// Keeps `objects` from being collected while `scope` runs.
    pub(crate) fn keeping_alive<R>(
        &mut self,
        objects: &[RawHandle],
        scope: impl FnOnce(&mut Objects) -> R,
    ) -> R {
        let in_use = &mut self.store.gc.roots.in_use;
        let outside = in_use.len();
        in_use.extend_from_slice(objects);
        let restore = |objects: &mut Objects| objects.store.gc.roots.in_use.truncate(outside);
        scope(&mut scopeguard::guard(self, restore))
    }
}
