//! What only a save game needs of a store.

use super::Builder;
use super::parts::slot_of;
use crate::reflect::{View, build};
use crate::{Error, Name, Obj, Objects, Property, TypeInfo, Value};

pub fn to_value<T: Property>(typed: &T) -> Value {
    Value::of(View::new(typed, TypeInfo::of::<T>()))
}

pub fn from_value<T: Property>(objects: &Objects, value: &Value) -> Result<T, String> {
    let built = build(TypeInfo::of::<T>(), value, &objects.store.heap);
    built.map(|it| it.into_inner()).map_err(|it| format!("`{}`: {}", it.path, it.reason))
}

/// Fails for what no object can be called.
pub fn check_name(name: Name) -> Result<(), Error> {
    crate::naming::check_spelling(name)
}

/// Whether the tree has an object that its engine does not let move, such as an actor in a world.
pub fn has_fixed_objects(objects: &Objects, root: Obj) -> bool {
    let store = &objects.store;
    let mut tree =
        store.heap.live_slot(root).into_iter().flat_map(|root| store.heap.live_tree(root));
    tree.any(|slot| store.objection(slot, crate::supervisor::Operation::Move).is_some())
}

impl Builder<'_> {
    /// Takes back all that the object overrides, except what no file holds. No hook runs.
    pub fn revert_all(&mut self, object: Obj) {
        let slot = slot_of(self.objects(), object);
        let store = self.store();
        for leaf in store.overridden_leaves(slot).iter() {
            let object = crate::templates::Inheritance::of(&store.heap, slot);
            let property = object.leaves()[leaf].property;
            if !object.is_transient(leaf) {
                store.journal().revert(slot, property, leaf..leaf + 1);
            }
        }
    }
}
