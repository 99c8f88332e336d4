//! Changes that run no hook and ask no supervisor. Each passes over a template or a stale handle.

use crate::handle::Slot;
use crate::instancing::{BeforeHooks, Overseer, mark_loaded};
use crate::slots::Flags;
use crate::{Error, Obj, Objects, UClass};

/// Takes away all the object's pins, and leaves its values.
pub fn unpin_all(objects: &mut Objects, object: Obj<impl UClass>) {
    if let Ok(slot) = objects.store.heap.instance_slot(object) {
        objects.store.journal().unpin_all(slot);
    }
}

/// As [`Objects::revert`]. It does nothing where that would fail.
pub fn forget_override(objects: &mut Objects, object: Obj<impl UClass>, property: &str) {
    if let Ok(slot) = objects.store.heap.instance_slot(object) {
        _ = objects.store.revert_path(slot, property);
    }
}

/// As `duplicate_all`, or with `outer` as `duplicate_into`. `before_hooks` sees each source with its
/// copy before the hooks run.
pub fn duplicate_with(
    objects: &mut Objects,
    sources: &[Obj],
    outer: Option<Obj>,
    before_hooks: BeforeHooks<'_>,
) -> Result<Vec<Obj>, Error> {
    objects.duplicate_with(sources, outer, before_hooks)
}

/// Makes [`Objects::finish_loading`] pass over the objects that are now in a tree.
pub fn skip_post_load(objects: &mut Objects, root: Obj<impl UClass>) {
    let heap = &mut objects.store.heap;
    let Ok(root) = heap.instance_slot(root) else { return };
    heap.inner_first(root).into_iter().for_each(|object| _ = mark_loaded(heap, object));
}

/// Says whether [`Objects::finish_loading`] is to pass over this very object.
#[inline]
pub fn set_loaded(objects: &mut Objects, object: Obj, is_loaded: bool) {
    if let Ok(slot) = objects.store.heap.instance_slot(object) {
        objects.store.heap.slots.flags_mut(slot).set(Flags::LOADED, is_loaded);
    }
}

/// Replaces the store's overseer, and returns the old one.
pub fn set_overseer(objects: &mut Objects, overseer: Option<Overseer>) -> Option<Overseer> {
    std::mem::replace(&mut objects.store.overseer, overseer)
}

/// As [`Objects::reparent`], but a taken name gets a new number. It does nothing where the object
/// would be inside itself.
pub fn relocate(objects: &mut Objects, object: Obj<impl UClass>, outer: Obj) {
    let store = &mut objects.store;
    if let (Ok(slot), Ok(outer)) = (store.heap.instance_slot(object), store.heap.outer_slot(outer))
        && !store.heap.is_within(outer, slot)
    {
        store.journal().move_to(slot, outer, Slot::NONE);
    }
}

/// Points each reference in the store's properties to what `successor` gives for its target, if
/// anything. That must be of the same class as the target.
pub fn redirect(objects: &mut Objects, successor: &dyn Fn(Obj) -> Option<Obj>) {
    let heap = &objects.store.heap;
    let holders =
        heap.slots.occupied().filter(|&slot| heap.slots.is_live(slot) && !heap.is_template(slot));
    let successor = |target| successor(Obj::from_raw(target)).map(|new| new.raw);
    for (holder, property, value) in heap.redirected_properties(holders, successor) {
        objects.store.journal().assign(holder, property, value);
    }
}

/// Makes an object that has an outer a subobject of that. It moves to the end unless it was one.
pub fn set_owned(objects: &mut Objects, object: Obj<impl UClass>) {
    let store = &mut objects.store;
    let Ok(slot) = store.heap.instance_slot(object) else { return };
    let outer = store.heap.outer(slot);
    if outer != Slot::NONE && !store.heap.has(slot, Flags::OWNED) {
        // Attaching is what tells a collection that is under way.
        store.mutator().detach(slot);
        store.heap.slots.flags_mut(slot).insert(Flags::OWNED);
        store.mutator().attach(slot, outer);
    }
}

/// Makes generated names go on from these numbers, and those of any other stem from zero.
pub fn set_numbering<'a>(objects: &mut Objects, numbering: impl Iterator<Item = (&'a str, u32)>) {
    objects.store.heap.names.counters.set_numbering(numbering);
}
