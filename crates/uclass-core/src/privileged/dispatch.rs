//! Calling the hooks of many objects for less than a verb costs.

use crate::hooks::Family;
use crate::slots::CacheHint;
use crate::{Obj, Objects, This, UClass};

/// The object's table for the family `F`.
#[inline]
pub fn hooks<F: ?Sized + Family>(
    objects: &Objects,
    object: Obj<F::Root>,
) -> Option<&'static F::Table> {
    let heap = &objects.store.heap;
    Some(heap.hooks(heap.live_slot(object)?).get::<F>())
}

/// A number that changes when a class gets other tables, as by a new behaviour.
#[inline]
pub fn hook_changes(objects: &Objects) -> u64 {
    objects.store.heap.classes.hook_changes
}

/// The table that the object's native class has, whatever a data-defined one overrides.
#[inline]
pub fn native_hooks<F: ?Sized + Family>(
    objects: &Objects,
    object: Obj<F::Root>,
) -> Option<&'static F::Table> {
    let heap = &objects.store.heap;
    Some(heap.slots.class(heap.live_slot(object)?).hooks.get::<F>())
}

/// As [`Objects::with_this`] for each object in turn, with the argument that comes with it.
#[inline]
pub fn with_each<T: UClass, A>(
    objects: &mut Objects,
    targets: impl Iterator<Item = (Obj<T>, A)>,
    hook: impl FnMut(&mut This<T>, A),
) {
    This::enter_each(objects, targets.map(|(object, argument)| (object.raw, argument)), hook);
}

/// Where the fields begin that subclasses add to `T`, which is what their hooks mostly use.
pub fn own_fields<T: UClass>(objects: &Objects, object: Obj<T>) -> Option<CacheHint> {
    let (slots, slot) = (&objects.store.heap.slots, objects.store.heap.live_slot(object)?);
    let base = slots.class(slot).layout.offset_of(T::__native(), T::__DEPTH)?;
    Some(slots.cache_hint(slot, if base == 0 { size_of::<T>() } else { 0 }))
}

/// Whether the object's class, or one of its bases, overrides the family `F`.
#[inline]
pub fn overrides<F: ?Sized + Family>(objects: &Objects, object: Obj<impl UClass>) -> bool {
    let heap = &objects.store.heap;
    heap.contains(object.raw) && heap.hooks(object.raw.slot()).overrides::<F>()
}

/// False only if `overrides` is false for the object and for all that is inside it.
#[inline]
pub fn tree_overrides<F: ?Sized + Family>(objects: &Objects, root: Obj<impl UClass>) -> bool {
    let heap = &objects.store.heap;
    heap.contains(root.raw)
        && heap
            .slots
            .tree(root.raw.slot())
            .any(|entry| heap.hooks_below(entry.class, entry.slot).overrides::<F>())
}
