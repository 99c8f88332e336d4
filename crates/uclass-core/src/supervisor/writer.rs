//! What a supervisor may write in the middle of a change.

use std::fmt;

use crate::extend::Resource;
use crate::handle::Slot;
use crate::reflect::OwnedValue;
use crate::store::Store;
use crate::templates::Inheritance;
use crate::{Class, Obj, Objects, Property, TypeInfo, UClass};

/// Writes properties of objects and templates through the journal, and runs no hook.
///
/// A property is named as `T` declares it, so a subclass that hides it makes no difference. A stale
/// handle is passed over.
#[doc(hidden)]
pub struct Writer<'a>(pub(super) &'a mut Store);

impl Writer<'_> {
    pub fn objects(&self) -> &Objects {
        self.0.as_objects()
    }

    /// As [`Objects::resource_mut`].
    pub fn resource_mut<R: Resource>(&mut self) -> &mut R {
        self.0.resources.get_or_default()
    }

    pub fn set<T: UClass, V: Property>(&mut self, object: Obj<T>, name: &str, value: V) {
        if let Some((slot, property)) = self.find(object, name)
            && self.0.heap.property(slot, property).ty().is::<V>()
        {
            self.0.journal().assign(slot, property, OwnedValue::new(value, TypeInfo::of::<V>()));
        }
    }

    /// Takes the archetype's value, and unpins.
    pub fn revert<T: UClass>(&mut self, object: Obj<T>, name: &str) {
        let Some((slot, property)) = self.find(object, name) else { return };
        let object = Inheritance::of(&self.0.heap, slot);
        if object.properties().contains(&property) {
            let leaves = object.leaves().of_property(property);
            self.0.journal().revert(slot, property, leaves);
        }
    }

    fn find<T: UClass>(&self, object: Obj<T>, name: &str) -> Option<(Slot, usize)> {
        let (slot, class) = (self.0.heap.live_slot(object)?, Class::native::<T>());
        let mut properties = self.0.heap.class_info(slot).properties.iter();
        Some((
            slot,
            properties.position(|info| info.declared_by() == class && info.name() == name)?,
        ))
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
