//! An object's properties by index, whether its struct or a data-defined class holds them.

use super::Store;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{RefMode, ValueMut, ValueRef};
use crate::slots::{Flags, Slots};

const OCCUPIED: &str = "the slot holds an object with that property";

#[inline]
fn property_in(slots: &mut Slots, slot: Slot, index: usize) -> ValueMut<'_> {
    match index.checked_sub(slots.class(slot).layout.properties().len()) {
        None => slots.object_mut(slot).expect(OCCUPIED).property(index),
        Some(added) => slots.record_mut(slot).expect(OCCUPIED).field_mut(added),
    }
}

impl Store {
    #[inline]
    fn native_count(&self, slot: Slot) -> usize {
        self.slots.class(slot).layout.properties().len()
    }

    #[inline]
    pub(crate) fn property(&self, slot: Slot, index: usize) -> ValueRef<'_> {
        match index.checked_sub(self.native_count(slot)) {
            None => self.slots.object(slot).expect(OCCUPIED).property(index),
            Some(added) => self.slots.record(slot).expect(OCCUPIED).field(added),
        }
    }

    /// As `property`, with the object looked up once for many.
    #[inline]
    pub(crate) fn properties<'a>(&'a self, slot: Slot) -> impl Fn(usize) -> ValueRef<'a> {
        let (object, count) = (self.slots.object(slot).expect(OCCUPIED), self.native_count(slot));
        move |index| if index < count { object.property(index) } else { self.property(slot, index) }
    }

    pub(crate) fn property_mut(&mut self, slot: Slot, index: usize) -> ValueMut<'_> {
        self.before_change(slot);
        self.property_raw(slot, index)
    }

    #[inline]
    pub(crate) fn leaf_mut(&mut self, slot: Slot, leaf: usize) -> ValueMut<'_> {
        self.before_change(slot);
        let leaf = &self.classes[self.slots.links(slot).class].leaves[leaf];
        leaf.of_mut(property_in(&mut self.slots, slot, leaf.property))
    }

    /// As `property_mut`, but tells nobody.
    pub(crate) fn property_raw(&mut self, slot: Slot, index: usize) -> ValueMut<'_> {
        property_in(&mut self.slots, slot, index)
    }

    /// Calls `visit` with each handle in the object's properties, and the property's index.
    pub(crate) fn for_each_reference(
        &self,
        slot: Slot,
        mut visit: impl FnMut(RawHandle, RefMode, usize),
    ) {
        self.slots.object(slot).expect(OCCUPIED).for_each_reference(&mut visit);
        if let Some(record) = self.slots.record(slot) {
            record.for_each_reference(|it, mode, at| visit(it, mode, self.native_count(slot) + at));
        }
    }

    /// Must precede every direct change to a live object's properties or side data.
    #[inline]
    pub(crate) fn before_change(&mut self, slot: Slot) {
        if self.watching {
            self.before_watched_change(slot);
        }
    }

    #[cold]
    #[inline(never)]
    fn before_watched_change(&mut self, slot: Slot) {
        if self.is_recording() {
            self.remember(slot);
        }
        self.note_write(slot);
    }

    /// As `before_change`, for a change that writes its own entry in the journal.
    #[inline]
    pub(crate) fn note_write(&mut self, slot: Slot) {
        if self.slots.flags(slot).intersects(Flags::WATCHED) {
            self.note_change(slot);
        }
        if self.feed.is_some() {
            self.report_change(slot);
        }
    }

    /// Must follow the making of objects, outers first.
    #[inline]
    pub(crate) fn note_births(&mut self, objects: &[RawHandle]) {
        self.gc.count_births(objects.len());
        if self.watching {
            self.note_appearances(objects);
        }
    }

    /// For objects that are new, or back from being parked.
    #[inline(never)]
    pub(crate) fn note_appearances(&mut self, objects: &[RawHandle]) {
        self.note_births_while_marking(objects);
        self.note_birth_in_gesture();
        if self.feed.is_some() {
            objects.iter().for_each(|object| self.report_creation(object.slot()));
        }
    }

    pub(crate) fn update_watching(&mut self) {
        self.watching = self.gc.is_watching()
            || self.is_recording()
            || self.feed.is_some()
            || self.gesture_is_watching();
    }
}
