//! A table beside objects that another crate owns whole.

use crate::handle::RawHandle;
use crate::slots::SlotMap;
use crate::{Obj, Objects};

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
