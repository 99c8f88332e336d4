//! Copies of objects' values, with which a crate takes back what hooks have done to them.

use crate::class::LeafSet;
use crate::handle::RawHandle;
use crate::reflect::{OwnedValue, RefMode, identical};
use crate::slots::SlotMap;
use crate::templates::refers_to;
use crate::{Obj, Objects};

/// What an object's leaves were at one moment, `transient` ones apart. Only those that did not
/// follow the archetype are copied.
#[derive(Debug)]
pub struct HeldLeaves {
    /// The definition of the class that the leaves' numbers belong to.
    class: u64,
    /// In the order of their numbers.
    own: Vec<(usize, OwnedValue)>,
}

impl HeldLeaves {
    /// `None` if the object is gone.
    pub fn of(objects: &Objects, object: Obj) -> Option<HeldLeaves> {
        let (heap, slot) = (&objects.store.heap, objects.store.heap.locate(object.raw)?);
        let (class, value) = (heap.class_info(slot), heap.leaf_values(slot));
        let overridden = objects.store.templates.overridden_leaves(heap, slot);
        let mut own = Vec::new();
        for (at, leaf) in class.leaves.of_first(class.properties.len()).iter().enumerate() {
            // A stale reference counts as null, but may stand for an object that will be back.
            let is_own = overridden.contains(at)
                || leaf.holds_references && refers_to(value(at), |target| heap.is_stale(target));
            if is_own && !leaf.mode.contains(RefMode::TRANSIENT) {
                own.push((at, value(at).to_owned_value()));
            }
        }
        Some(HeldLeaves { class: class.stamp(), own })
    }

    /// The leaves that have changed since. There are none once the class has been redefined.
    pub fn changed(&self, objects: &Objects, object: Obj) -> Vec<usize> {
        let heap = &objects.store.heap;
        let is_same_class = |&slot: &_| heap.class_info(slot).stamp() == self.class;
        let Some(slot) = heap.locate(object.raw).filter(is_same_class) else { return Vec::new() };
        let (leaves, value) = (&heap.class_info(slot).leaves, heap.leaf_values(slot));
        let mut changed = objects.store.templates.overridden_leaves(heap, slot);
        for (at, held) in &self.own {
            changed.set(*at, !identical(held.view(), value(*at)));
        }
        if changed.is_empty() {
            return Vec::new();
        }
        changed.iter().filter(|&at| !leaves[at].mode.contains(RefMode::TRANSIENT)).collect()
    }

    /// Gives one of the `changed` leaves its old value. No hook runs.
    pub fn put_back(&self, objects: &mut Objects, object: Obj, leaf: usize) {
        let store = &mut objects.store;
        let Some(slot) = store.heap.locate(object.raw) else { return };
        let way = &store.heap.class_info(slot).leaves[leaf];
        let property = way.property;
        match self.own.binary_search_by_key(&leaf, |own| own.0) {
            Ok(at) => {
                let mut value = store.heap.property(slot, property).to_owned_value();
                way.of_mut(value.as_mut()).assign(self.own[at].1.view());
                store.journal().assign(slot, property, value);
            }
            Err(_) => _ = store.journal().revert(slot, property, leaf..leaf + 1),
        }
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
    crate::templates::Inheritance::of(&objects.store.heap, slot).leaf_name(leaf)
}

/// Adds the leaves at `path` of the object to `leaves`, unless it has no such path.
pub fn add_leaves_at(objects: &Objects, object: Obj, path: &str, leaves: &mut LeafSet) {
    let heap = &objects.store.heap;
    if let Some(slot) = heap.locate(object.raw)
        && let Ok(path) = crate::PropertyPath::for_object(heap, slot, path)
    {
        path.leaves.clone().for_each(|leaf| leaves.set(leaf, true));
    }
}

/// A map from objects that hashes nothing. An entry gives way to one for the next object in its slot.
pub struct ObjectMap<T>(SlotMap<(RawHandle, T)>);

impl<T> Default for ObjectMap<T> {
    fn default() -> Self {
        ObjectMap(SlotMap::default())
    }
}

impl<T> std::fmt::Debug for ObjectMap<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ObjectMap").field("len", &self.0.len()).finish()
    }
}

impl<T> ObjectMap<T> {
    #[inline]
    pub fn get(&self, object: Obj) -> Option<&T> {
        self.0.get(object.raw.slot()).filter(|entry| entry.0 == object.raw).map(|entry| &entry.1)
    }

    #[inline]
    pub fn get_mut(&mut self, object: Obj) -> Option<&mut T> {
        let entry = self.0.get_mut(object.raw.slot());
        entry.filter(|entry| entry.0 == object.raw).map(|entry| &mut entry.1)
    }

    /// Does nothing for a handle that is not live, whose slot may be any number.
    #[inline]
    pub fn insert(&mut self, objects: &Objects, object: Obj, value: T) {
        if let Some(slot) = objects.store.heap.locate(object.raw) {
            self.0.insert(slot, (object.raw, value));
        }
    }

    pub fn remove(&mut self, object: Obj) -> Option<T> {
        self.get(object)?;
        self.0.remove(object.raw.slot()).map(|entry| entry.1)
    }
}
