//! Walks that can stop and go on in a later frame, for work on large trees.

use crate::handle::{RawHandle, Slot};
use crate::{Obj, Objects};

/// The subobjects of `outer` that come after `last`, or all of them if that is none of them.
#[inline]
pub fn subobjects_after(objects: &Objects, outer: Obj, last: Obj) -> impl Iterator<Item = Obj> {
    let heap = &objects.store.heap;
    let first = heap.locate(outer.raw).map_or(Slot::NONE, |outer| {
        let last = heap.locate(last.raw).filter(|&last| heap.outer(last) == outer);
        last.map_or(heap.slots.first_child(outer), |last| heap.slots.links(last).next)
    });
    heap.slots.siblings_from(first).filter_map(|slot| heap.object_in(slot))
}

/// The tree of `root` with each object after all that are inside it. It starts after `last`, or at the
/// beginning if that is not in the tree.
pub fn inner_first_after(objects: &Objects, root: Obj, last: Obj) -> impl Iterator<Item = Obj> {
    let (heap, slots) = (&objects.store.heap, &objects.store.heap.slots);
    let innermost = move |mut slot: Slot| {
        while let Some(child) = slots.first_child(slot).some() {
            slot = child;
        }
        slot
    };
    let root = heap.locate(root.raw);
    let after = move |&slot: &Slot| {
        let links = slots.links(slot);
        (Some(slot) != root).then(|| links.next.some().map_or(links.outer, innermost))
    };
    let first = root.and_then(|root| match heap.leads_into(last.raw, root) {
        true => after(&last.raw.slot()),
        false => Some(innermost(root)),
    });
    std::iter::successors(first, after).filter_map(|slot| heap.object_in(slot))
}

/// As [`Objects::finish_loading`], for just these objects and in this order. None may be a template.
pub fn post_load(objects: &mut Objects, order: &[Obj]) {
    let order: Vec<RawHandle> = order.iter().map(|object| object.raw).collect();
    objects.keeping_alive(&order, |objects| objects.post_load(&order));
}
