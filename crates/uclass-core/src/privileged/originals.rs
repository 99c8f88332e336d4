//! Telling and taking back what hooks do to objects, where a transaction would do too much.

use crate::class::LeafSet;
use crate::extend::Bindings;
use crate::handle::Slot;
use crate::mutator::{Original, Originals};
use crate::reflect::{RefMode, View, identical};
use crate::slots::Watchers;
use crate::templates::{Inheritance, refers_to};
use crate::{Obj, Objects, PropertyPath};

/// Has the store copy each object into `originals` before it is first written to, or with `None` stop
/// that. It returns those from before.
#[inline]
pub fn keep_originals(objects: &mut Objects, originals: Option<Originals>) -> Option<Originals> {
    objects.store.heap.slots.set_watching(Watchers::ORIGINALS, originals.is_some());
    std::mem::replace(&mut objects.store.changes.originals, originals)
}

impl Original {
    /// The object that this is a copy of.
    pub fn object(&self) -> Obj {
        Obj::from_raw(self.object)
    }

    /// `None` if the object is gone, or its class has been redefined.
    fn slot(&self, objects: &Objects) -> Option<Slot> {
        let heap = &objects.store.heap;
        heap.locate(self.object).filter(|&slot| heap.class_info(slot).stamp() == self.class)
    }

    /// The leaves that have changed or been pinned since, `transient` ones apart.
    pub fn changed_leaves(&self, objects: &Objects) -> Vec<usize> {
        let Some(slot) = self.slot(objects) else { return Vec::new() };
        let (heap, pins) = (&objects.store.heap, objects.store.templates.pins(slot));
        let (leaves, value) = (&heap.class_info(slot).leaves, heap.properties(slot));
        let is_newly_pinned =
            |leaf| pins.is_some_and(|pins| pins.contains(leaf)) && !self.pins.contains(leaf);
        let has_new_pins = pins.is_some_and(|pins| pins.iter().any(is_newly_pinned));
        let mut changed = Vec::new();
        for (property, old) in &self.values {
            let (old, new) = (old.view(), value(*property));
            let differs = !identical(old, new);
            if !differs && !has_new_pins {
                continue;
            }
            changed.extend(leaves.of_property(*property).filter(|&at| {
                let leaf = &leaves[at];
                (differs && !identical(leaf.of(old), leaf.of(new)) || is_newly_pinned(at))
                    && !leaf.mode.contains(RefMode::TRANSIENT)
            }));
        }
        changed
    }

    /// Gives one of the `changed_leaves` its old value and pin. No hook runs.
    pub fn put_back(&self, objects: &mut Objects, leaf: usize) {
        let Some(slot) = self.slot(objects) else { return };
        let store = &mut objects.store;
        let way = &store.heap.class_info(slot).leaves[leaf];
        let (property, Some(old)) = (way.property, self.value(way.property)) else { return };
        let mut value = store.heap.property(slot, property).to_owned_value();
        way.of_mut(value.as_mut()).assign(way.of(old));
        store.journal().assign(slot, property, value);
        store.journal().set_pins(slot, leaf..leaf + 1, self.pins.contains(leaf));
    }

    /// What [`Objects::bindings`] gave.
    pub fn bindings(&self, objects: &Objects) -> Bindings {
        let Some(slot) = self.slot(objects) else { return Bindings::default() };
        objects.find_bindings(objects.store.heap.class_info(slot), |property| self.value(property))
    }

    fn value(&self, property: usize) -> Option<View<'_>> {
        let at = self.values.binary_search_by_key(&property, |value| value.0).ok()?;
        Some(self.values[at].1.view())
    }
}

/// Whether a leaf of a live object refers to an object that passes `test`.
pub fn leaf_refers_to(
    objects: &Objects,
    object: Obj,
    leaf: usize,
    test: &dyn Fn(Obj) -> bool,
) -> bool {
    let (heap, slot) = (&objects.store.heap, super::queries::slot_of(objects, object));

    heap.class_info(slot).leaves[leaf].holds_references
        && refers_to(heap.leaf_values(slot)(leaf), |target| test(Obj::from_raw(target)))
}

/// The path of a live object's leaf, such as `stats.health`.
pub fn leaf_name(objects: &Objects, object: Obj, leaf: usize) -> String {
    let slot = super::queries::slot_of(objects, object);
    Inheritance::of(&objects.store.heap, slot).leaf_name(leaf)
}

/// Adds the leaves at `path` of the object to `leaves`, unless it has no such path.
pub fn add_leaves_at(objects: &Objects, object: Obj, path: &str, leaves: &mut LeafSet) {
    let heap = &objects.store.heap;
    if let Some(slot) = heap.locate(object.raw)
        && let Ok(path) = PropertyPath::for_object(heap, slot, path)
    {
        path.leaves.clone().for_each(|leaf| leaves.set(leaf, true));
    }
}
