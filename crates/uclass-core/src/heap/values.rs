//! An object's properties by index, whether its struct or a data-defined class holds them.

use super::Heap;
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{
    Misfit, OwnedValue, RefMode, Resolver, ValueMut, View, apply, holds_references,
    redirect_references,
};

use crate::{Class, Error, Value};

const OCCUPIED: &str = "the slot holds an object with that property";

impl Heap {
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

    /// The same for leaves, by their numbers.
    #[inline(always)]
    pub(crate) fn leaf_values<'a>(&'a self, slot: Slot) -> impl Fn(usize) -> View<'a> {
        let object = self.slots.object(slot).expect(OCCUPIED);
        let in_struct = object.each_at(&self.class_info(slot).leaves.places);
        move |leaf| in_struct(leaf).unwrap_or_else(|| self.added_leaf(slot, leaf))
    }

    #[inline(never)]
    fn added_leaf(&self, slot: Slot, leaf: usize) -> View<'_> {
        let leaf = &self.class_info(slot).leaves[leaf];
        leaf.of(self.property(slot, leaf.property))
    }

    /// Exchanges each of the `chosen` leaves with the value of its number. Nobody hears of the change.
    #[inline]
    pub(crate) fn swap_leaves(
        &mut self,
        slot: Slot,
        chosen: &LeafSet,
        values: &mut [Option<OwnedValue>],
    ) {
        let (leaves, first_added) =
            (&self.classes[self.class_id(slot)].leaves, self.native_count(slot));
        let mut object = self.slots.object_mut(slot).expect(OCCUPIED);
        for leaf in chosen.iter() {
            let value = values[leaf].as_mut().expect("each chosen leaf has a value");
            if let Some(in_struct) = object.reborrow().one_of(&leaves.places, leaf) {
                in_struct.swap(value);
            } else {
                let (leaf, record) = (&leaves[leaf], self.slots.record_mut(slot).expect(OCCUPIED));
                leaf.of_mut(record.field_mut(leaf.property - first_added)).swap(value);
                object = self.slots.object_mut(slot).expect(OCCUPIED);
            }
        }
    }

    /// Nobody hears of the change: that is for the caller to see to.
    #[inline]
    pub(crate) fn property_mut(&mut self, slot: Slot, index: usize) -> ValueMut<'_> {
        match index.checked_sub(self.native_count(slot)) {
            None => self.slots.object_mut(slot).expect(OCCUPIED).property(index),
            Some(added) => self.slots.record_mut(slot).expect(OCCUPIED).field_mut(added),
        }
    }

    /// Calls `visit` with each handle in the object's properties, and the property's index.
    pub(crate) fn for_each_reference(
        &self,
        slot: Slot,
        mut visit: impl FnMut(RawHandle, RefMode, usize),
    ) {
        self.slots.object(slot).expect(OCCUPIED).for_each_reference(&mut visit);
        if let Some(record) = self.slots.record(slot) {
            let first = self.native_count(slot);
            record.for_each_reference(|target, mode, at| visit(target, mode, first + at));
        }
    }

    /// The indices of the properties that hold a reference which passes `test`, in order.
    pub(crate) fn properties_referring(
        &self,
        slot: Slot,
        test: impl Fn(RawHandle) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        self.for_each_reference(slot, |target, _, at| found.extend(test(target).then_some(at)));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Each property of the `holders` in which `redirect` has another target for some reference, with
    /// a copy of its value that leads there.
    pub(crate) fn redirected_properties(
        &self,
        holders: impl Iterator<Item = Slot>,
        redirect: impl Fn(RawHandle) -> Option<RawHandle>,
    ) -> Vec<(Slot, usize, OwnedValue)> {
        let mut found = Vec::new();
        let new_target = |target, _| redirect(target).unwrap_or(target);
        for holder in holders {
            for property in self.properties_referring(holder, |target| redirect(target).is_some()) {
                let mut value = self.property(holder, property).to_owned_value();
                redirect_references(value.as_mut(), RefMode::empty(), &new_target);
                found.push((holder, property, value));
            }
        }
        found
    }

    /// Checks that each reference in `value` leads to an object of a class that it can hold.
    pub(crate) fn check_references(&self, value: &OwnedValue) -> Result<(), Misfit> {
        apply(value.clone().as_mut(), &self.neutral(value.view()), self)
    }

    /// A copy of `value` in which stale references are null.
    pub(crate) fn without_stale(&self, value: View<'_>) -> OwnedValue {
        let mut copy = value.to_owned_value();
        redirect_references(copy.as_mut(), RefMode::empty(), &|target, _| self.or_null(target));
        copy
    }

    /// The neutral form of `value`, which can be set again since stale references become null.
    pub(crate) fn neutral(&self, value: View<'_>) -> Value {
        let cleaned = holds_references(value.ty()).then(|| self.without_stale(value));
        Value::of(cleaned.as_ref().map_or(value, OwnedValue::view))
    }
}

impl Resolver for Heap {
    fn class_named(&self, name: &str, base: Class) -> Result<Class, String> {
        let class = self.classes.find(name).map_err(|error| error.to_string())?;
        if class.is_a(base) {
            Ok(class.class())
        } else {
            Err(format!("class `{}` does not derive from `{}`", class.name(), base.short_name()))
        }
    }

    fn check_reference(&self, handle: RawHandle, class: Class) -> Result<(), String> {
        if handle.is_null() {
            return Ok(());
        }
        let stale = || Error::StaleHandle { class: class.short_name() }.to_string();
        self.slots.resolve(handle).ok_or_else(stale)?;
        let found = self.class_info(handle.slot());
        if found.is_a(class) { Ok(()) } else { Err(found.mismatch(class).to_string()) }
    }
}
