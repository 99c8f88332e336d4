//! Changing the heap, and telling the parts of the store that must know.
//!
//! *Mutator* is a collector's word for the code that changes objects. Nothing here runs a hook or
//! can be undone: the [`Journal`](crate::history::Journal) above adds the latter.

mod change_log;
mod originals;
mod parking;

pub(crate) use change_log::{Changes, Subscription};
pub use originals::{Original, Originals};
pub(crate) use parking::Position;

use crate::ObjectChange;
use crate::class::LeafSet;
use crate::gc::Collector;
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::instancing::Plans;
use crate::slots::{Flags, Status, Watchers};
use crate::templates::Templates;

/// The heap, with the four parts whose state depends on what is in it.
pub(crate) struct Mutator<'a> {
    pub(crate) heap: &'a mut Heap,
    pub(crate) gc: &'a mut Collector,
    pub(crate) changes: &'a mut Changes,
    pub(crate) templates: &'a mut Templates,
    pub(crate) plans: &'a mut Plans,
}

// The methods on hot paths are inlined and pass on only the parts, so a mutator there never has to
// be put together in memory.
impl Mutator<'_> {
    /// Must precede a change to the object's values or links.
    #[inline]
    pub(crate) fn note_write(&mut self, slot: Slot) {
        if self.heap.slots.flags(slot).intersects(Flags::WATCHED) {
            self.gc.note_write(&mut self.heap.slots, slot);
        }
        if let Some(originals) = &mut self.changes.originals {
            originals.copy(self.heap, self.templates, slot);
        }
        self.changes.report_write(&mut self.heap.slots, slot);
    }

    /// Must follow a change to the object's name, its outer or its place among its siblings.
    pub(crate) fn note_relocation(&mut self, slot: Slot) {
        self.heap.relocations += 1;
        self.changes.report(&mut self.heap.slots, slot, ObjectChange::Relocated);
    }

    /// Must follow the making of objects, or their return from being parked. Outers come first.
    #[inline(never)]
    pub(crate) fn note_appearances(&mut self, objects: &[RawHandle]) {
        self.gc.note_appearances(&mut self.heap.slots, objects);
        self.changes.report_creations(&mut self.heap.slots, objects);
    }

    /// Keeps plans and PostConstructLink right, if the changed property is a template's.
    pub(crate) fn note_template_write(&mut self, slot: Slot, property: usize) {
        self.plans.forget_around(self.heap, slot);
        if self.heap.is_template(slot) && self.heap.is_cdo(slot) {
            let class = self.heap.class_id(slot);
            let link = &mut self.heap.classes[class].post_construct;
            if !link.contains(&property) {
                link.push(property);
            }
        }
    }

    pub(crate) fn set_archetype(&mut self, slot: Slot, archetype: Slot) {
        self.heap.slots.links_mut(slot).archetype = archetype;
        self.heap.slots.flags_mut(slot).insert(Flags::LINKED);
        self.templates.instances.add(archetype, slot);
        self.gc.note_new_edges(&mut self.heap.slots, slot);
    }

    /// Makes `child`, which is in no list and has a name that is free there, the last one in `outer`.
    #[inline]
    pub(crate) fn attach(&mut self, child: Slot, outer: Slot) {
        self.heap.arrivals += 1;
        self.heap.slots.link(child, outer);
        if outer != Slot::NONE && self.heap.slots.is_watched_by(Watchers::COLLECTOR) {
            self.gc.note_attachment(&mut self.heap.slots, child, outer);
        }
    }

    /// As `attach`, but before the sibling `next` unless that is `NONE`, and with a new number if
    /// the child's name is taken.
    pub(crate) fn insert(&mut self, child: Slot, outer: Slot, next: Slot) {
        let name = self.heap.unique_name(child, outer);
        self.heap.slots.links_mut(child).name = name;
        self.attach(child, outer);
        if next != Slot::NONE {
            self.heap.slots.move_before(child, next);
            self.heap.names.indices.refile(&self.heap.slots, child, name);
        }
    }

    /// Takes `child` out of its outer's list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn detach(&mut self, child: Slot) {
        if self.heap.slots.is_watched_by(Watchers::COLLECTOR) {
            self.gc.note_detachment(&mut self.heap.slots, child);
        }
        self.heap.names.indices.forget_child(&self.heap.slots, child);
        self.heap.slots.unlink(child);
    }

    /// Makes `tree`, which lists `root` and all inside it, stale. The links inside it stay as they
    /// are, and nothing reads them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn kill_tree(&mut self, root: Slot, tree: &[RawHandle]) {
        self.detach(root);
        for &object in tree {
            let entry = self.heap.slots.entry_mut(object.slot());
            if entry.handle == object && entry.status().is_coloured() {
                self.kill(object.slot(), Status::Dead);
            }
        }
    }

    /// Ends a live or parked object, which goes on to that stage of its teardown.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn kill(&mut self, slot: Slot, status: Status) {
        let mut entry = self.heap.slots.entry_mut(slot);
        let (was_parked, flags) = (entry.status() == Status::Parked, *entry.flags);
        entry.set_status(status);
        self.heap.names.indices.forget_outer(slot);
        self.gc.count_deaths(1);
        if self.changes.has_readers() || flags.intersects(Flags::KNOWN_ELSEWHERE) {
            let Mutator { heap, gc, changes, templates, plans } = self;
            Mutator { heap, gc, changes, templates, plans }.note_death(slot, flags, was_parked);
        }
    }

    #[inline(never)]
    fn note_death(self, slot: Slot, flags: Flags, was_parked: bool) {
        let slots = &mut self.heap.slots;
        if !was_parked {
            self.changes.report(slots, slot, ObjectChange::Destroyed);
        }
        if flags.contains(Flags::CLUSTERED) {
            self.gc.forget_cluster(slots, slot);
        }
        if flags.contains(Flags::TEMPLATE) {
            self.plans.forget(slot);
            self.templates.forget(slot);
        }
        if flags.contains(Flags::PINNED) {
            self.templates.replace_pins(slots, slot, LeafSet::default());
        }
    }
}
