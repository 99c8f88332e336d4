//! An object's properties by index, whether its struct or a data-defined class holds them.

use super::Store;
use crate::ObjectChange;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{RefMode, ValueMut, View};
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
    pub(crate) fn property(&self, slot: Slot, index: usize) -> View<'_> {
        match index.checked_sub(self.native_count(slot)) {
            None => self.slots.object(slot).expect(OCCUPIED).property(index),
            Some(added) => self.slots.record(slot).expect(OCCUPIED).field(added),
        }
    }

    /// As `property`, with the object looked up once for many.
    #[inline]
    pub(crate) fn properties<'a>(&'a self, slot: Slot) -> impl Fn(usize) -> View<'a> {
        let (object, count) = (self.slots.object(slot).expect(OCCUPIED), self.native_count(slot));
        move |index| if index < count { object.property(index) } else { self.property(slot, index) }
    }

    pub(crate) fn property_mut(&mut self, slot: Slot, index: usize) -> ValueMut<'_> {
        self.before_change(slot);
        self.property_raw(slot, index)
    }

    #[inline]
    pub(crate) fn leaf_raw(&mut self, slot: Slot, leaf: usize) -> ValueMut<'_> {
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

    /// Must precede every direct change to a live object's properties.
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
        if self.changes.has_lost_reader() {
            self.update_watching();
        }
        self.note_write(slot);
    }

    /// As `before_change`, for a change that writes its own entry in the journal.
    #[inline]
    pub(crate) fn note_write(&mut self, slot: Slot) {
        if self.slots.flags(slot).intersects(Flags::WATCHED) {
            self.note_change(slot);
        }
        self.changes.report_write(&mut self.slots, slot);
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
        if self.changes.has_lost_reader() {
            self.update_watching();
        }
        for object in objects {
            self.changes.report(&mut self.slots, object.slot(), ObjectChange::Created);
        }
    }

    pub(crate) fn update_watching(&mut self) {
        self.changes.forget_lost_readers(&mut self.slots);
        self.watching = self.gc.is_watching()
            || self.is_recording()
            || self.changes.has_readers()
            || self.gesture_is_watching();
    }
}
