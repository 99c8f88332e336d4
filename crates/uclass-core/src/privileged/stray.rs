//! Finding and changing the references to objects that are away, in a store of any size.

use std::ops::Range;

use crate::handle::{RawHandle, Slot};
use crate::reflect::{OwnedValue, RefMode, redirect_references};
use crate::{Obj, Objects};

/// A handle that is not null, that no object of any store will ever have, and that differs for each
/// `number`.
pub fn handle_of_nothing(number: u32) -> Obj {
    // No block has the number of the one that holds `Slot::NONE`.
    Obj::from_raw(RawHandle::new(Slot(Slot::NONE.0 - 1), number))
}

/// A number above that of every slot so far.
pub fn slot_count(objects: &Objects) -> u32 {
    objects.store.heap.slots.end()
}

/// The objects and templates in those slots.
pub fn objects_in_slots(objects: &Objects, slots: Range<u32>) -> impl Iterator<Item = Obj> {
    slots.filter_map(|slot| objects.store.heap.object_in(Slot(slot)))
}

/// Calls `visit` with the target of each reference in the object's properties that is not null.
#[inline]
pub fn for_each_target(objects: &Objects, holder: Obj, mut visit: impl FnMut(Obj)) {
    let heap = &objects.store.heap;
    let Some(slot) = heap.locate(holder.raw) else { return };
    heap.for_each_reference(slot, |target, _, _| {
        if !target.is_null() {
            visit(Obj::from_raw(target));
        }
    });
}

/// Points each reference of the `holders` to what `successor` gives for its target, if anything. With
/// `checks`, a property that cannot hold its new target stays as it is.
pub fn redirect_in(
    objects: &mut Objects,
    holders: &[Obj],
    checks: bool,
    successor: &dyn Fn(Obj) -> Option<Obj>,
) {
    let heap = &objects.store.heap;
    let holders = holders.iter().filter_map(|holder| heap.locate(holder.raw));
    let successor = |target| successor(Obj::from_raw(target)).map(|new| new.raw);
    for (holder, property, value) in heap.redirected_properties(holders, successor) {
        if !checks || objects.store.heap.check_references(&value).is_ok() {
            objects.store.journal().assign(holder, property, value);
        }
    }
}

/// As `redirect_in`, for a value that is in no object. It checks nothing.
pub fn redirect_value(value: &mut OwnedValue, successor: &dyn Fn(Obj) -> Option<Obj>) {
    let new = |target, _| successor(Obj::from_raw(target)).map_or(target, |new| new.raw);
    redirect_references(value.as_mut(), RefMode::empty(), &new);
}

/// Whether some [`Root`](crate::Root) keeps this very object.
pub fn is_guarded(objects: &Objects, object: Obj) -> bool {
    objects.store.gc.is_guarded(object.raw)
}
