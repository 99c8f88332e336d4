//! Giving an object the content of another, so that a restored object can keep its handle.

use super::queries::slot_of;
use crate::class::LeafSet;
use crate::reflect::{Shape, ValueMut};
use crate::slots::Flags;
use crate::{Error, Kind, NewObject, Obj, Object, Objects, PropertyFlags, TypeInfo};

/// A copy of the template `source` at the top level, for which no hook has run.
pub fn create_bare(objects: &mut Objects, source: Obj) -> Result<Obj, Error> {
    let new = NewObject::<Object>::new().template(source).unique_name("(restored)");
    objects.create_without_hooks(new)
}

/// Swaps the whole structs of two live objects of one class, with their pins, and whether they have
/// had `post_load`. Their names, subobjects and columns stay.
pub fn swap_contents(objects: &mut Objects, pair: [Obj; 2]) {
    let ([a, b], store) = (pair.map(|object| slot_of(objects, object)), &mut objects.store);
    assert_eq!(store.heap.class_id(a), store.heap.class_id(b), "both are of one class");
    [a, b].into_iter().for_each(|slot| store.before_write(slot));
    let slots = &mut store.heap.slots;
    slots.swap_objects(a, b);

    let record = slots.replace_record(a, None);
    let record = slots.replace_record(b, record);
    slots.replace_record(a, record);

    let pins = store.templates.replace_pins(slots, a, LeafSet::default());
    let pins = store.templates.replace_pins(slots, b, pins);
    store.templates.replace_pins(slots, a, pins);

    let [a_is_loaded, b_is_loaded] = [a, b].map(|slot| slots.flags(slot).contains(Flags::LOADED));
    slots.flags_mut(a).set(Flags::LOADED, b_is_loaded);
    slots.flags_mut(b).set(Flags::LOADED, a_is_loaded);
}

/// Gives `target` the values and the pins of `source`, which is of the same class, except in
/// `transient` properties.
pub fn copy_saved_properties(objects: &mut Objects, target: Obj, source: Obj) {
    let [target, source] = [target, source].map(|object| slot_of(objects, object));
    let store = &mut objects.store;
    assert_eq!(store.heap.class_id(target), store.heap.class_id(source), "both are of one class");
    for at in 0..store.heap.class_info(target).properties.len() {
        let class = store.heap.class_info(target);
        if !class.properties[at].flags().contains(PropertyFlags::TRANSIENT) {
            let leaves = class.leaves.of_property(at);
            let value = store.heap.property(source, at).to_owned_value();
            store.journal().assign(target, at, value);
            for leaf in leaves {
                let is_pinned = store.templates.has_pin(source, leaf);
                store.journal().set_pins(target, [leaf], is_pinned);
            }
        }
    }
}

fn holds_soft_paths(ty: &TypeInfo) -> bool {
    ty.contains(&|part| matches!(part.kind(), Kind::Soft(_)))
}

/// The positions of the object's properties that can hold a [`Soft`](crate::Soft).
pub fn soft_properties(objects: &Objects, object: Obj) -> Vec<usize> {
    let properties = &objects.store.heap.class_info(slot_of(objects, object)).properties;
    (0..properties.len()).filter(|&at| holds_soft_paths(properties[at].ty())).collect()
}

/// Gives each `Soft` in that property the `origin` that it is resolved from. Keys are passed over.
pub fn set_soft_origins(objects: &mut Objects, object: Obj, property: usize, origin: Obj) {
    fn set(mut value: ValueMut<'_>, origin: Obj) {
        match value.ty().shape {
            Shape::Scalar(ops) => ops.set_origin(value, origin),
            Shape::Struct { .. } | Shape::Enum { .. } => {
                let count = value.as_ref().fields().len();
                (0..count).for_each(|at| set(value.reborrow().field(at), origin));
            }
            Shape::Sequence { item, .. } if holds_soft_paths(item()) => {
                for at in 0..value.as_ref().item_count() {
                    value.reborrow().item(at).into_iter().for_each(|item| set(item, origin));
                }
            }
            Shape::Keyed { ops, .. } => {
                ops.for_each_value_mut(value, &mut |mapped| set(mapped, origin))
            }
            Shape::Proxy { proxy, ops } if holds_soft_paths(proxy()) => {
                let mut proxy = ops.proxy(value.as_ref());
                set(proxy.as_mut(), origin);
                if let Ok(mut new) = ops.restore(value.ty(), proxy) {
                    value.swap(&mut new);
                }
            }
            _ => {}
        }
    }
    // An origin is no part of the value, so nobody needs to hear of this.
    let slot = slot_of(objects, object);
    set(objects.store.heap.property_mut(slot, property), origin);
}
