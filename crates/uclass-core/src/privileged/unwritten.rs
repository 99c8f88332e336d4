//! Knowing that an object is as it was, without comparing it.

use crate::slots::Flags;
use crate::{Obj, Objects};

/// Marks a live object that is no template, until its next change.
///
/// That is whatever a [`ChangeReader`](crate::extend::ChangeReader) hears of as `Changed`, and a change
/// of its pins. A write to a column or through a shared reference is none.
pub fn mark_unwritten(objects: &mut Objects, object: Obj) {
    let store = &mut objects.store;
    if let Some(slot) = store.heap.locate(object.raw).filter(|&slot| !store.heap.is_template(slot))
    {
        store.changes.set_unwritten(&mut store.heap.slots, slot, true);
    }
}

/// Whether the object is live, and has not changed since [`mark_unwritten`].
#[inline]
pub fn is_unwritten(objects: &Objects, object: Obj) -> bool {
    let header = objects.store.heap.slots.resolve(object.raw);
    header.is_some_and(|header| header.flags.contains(Flags::UNWRITTEN))
}
