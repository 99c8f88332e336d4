//! Where engine state has a say in a change of templates: an object's place, and what a live object
//! keeps to itself when a template is made from it.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;

use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::reflect::OwnedValue;
use crate::store::Store;
use crate::{Class, Obj, Objects, Property, TypeInfo, UClass};

/// Writes properties of objects and templates through the journal, and runs no hook.
///
/// A property is named as `T` declares it, so a subclass that hides it makes no difference. A stale
/// handle is passed over.
#[doc(hidden)]
pub struct Writer<'a>(&'a mut Store);

impl Writer<'_> {
    pub fn objects(&self) -> &Objects {
        self.0.as_objects()
    }

    pub fn set<T: UClass, V: Property>(&mut self, object: Obj<T>, name: &str, value: V) {
        if let Some((slot, property)) = self.find(object, name)
            && self.0.property(slot, property).ty().is::<V>()
        {
            self.0.assign(slot, property, OwnedValue::new(value, TypeInfo::of::<V>()));
        }
    }

    /// Takes the archetype's value, and unpins.
    pub fn revert<T: UClass>(&mut self, object: Obj<T>, name: &str) {
        let Some((slot, property)) = self.find(object, name) else { return };
        let store = &mut *self.0;
        if property < store.inherited_count(slot) {
            let inherited = store.inherited(slot, property);
            if let Some(merged) = store.merged(slot, property, inherited.as_ref(), |_| true) {
                store.assign(slot, property, merged);
            }
            store.pin(slot, store.class_info(slot).leaves.of_property(property), false);
        }
    }

    fn find<T: UClass>(&self, object: Obj<T>, name: &str) -> Option<(Slot, usize)> {
        let (slot, class) = (self.0.live_slot(object)?, Class::native::<T>());
        let mut properties = self.0.class_info(slot).properties.iter();
        Some((slot, properties.position(|it| it.declared_by() == class && it.name() == name)?))
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}

/// Live objects that are about to follow a change, each with the object that holds its place.
#[derive(Default)]
pub(super) struct Places(BTreeMap<RawHandle, RawHandle>);

impl Places {
    /// Only the first note of an object counts.
    pub(super) fn note(&mut self, store: &Store, slot: Slot) {
        if let Some(supervisor) = store.slots.class(slot).supervisor
            && !store.is_template(slot)
        {
            let object = store.slots.handle(slot);
            if let Entry::Vacant(entry) = self.0.entry(object)
                && let Some(holder) =
                    supervisor.local_holder(store.as_objects(), Obj::from_raw(object))
            {
                entry.insert(holder.raw);
            }
        }
    }

    /// Keeps each object where it was, now that it has followed.
    pub(super) fn keep(self, store: &mut Store, replaced: &HashMap<RawHandle, RawHandle>) {
        for pair in self.0 {
            let [object, holder] =
                <[_; 2]>::from(pair).map(|it| replaced.get(&it).copied().unwrap_or(it));
            if let Some(supervisor) = store.supervisor(object) {
                supervisor.carry_local(
                    &mut Writer(store),
                    Obj::from_raw(object),
                    Obj::from_raw(holder),
                );
            }
        }
    }
}

impl Store {
    /// Whether a live object is one that each instance of a template makes for itself.
    pub(crate) fn is_derived(&self, slot: Slot) -> bool {
        let (supervisor, object) = (self.slots.class(slot).supervisor, self.slots.handle(slot));
        supervisor.is_some_and(|it| it.is_generated(self.as_objects(), Obj::from_raw(object)))
    }

    /// Takes from new templates what their live sources owe to their circumstances.
    pub(crate) fn generalise(&mut self, sources: impl Iterator<Item = Slot>, copies: &[RawHandle]) {
        let live = sources.zip(copies).filter(|&(source, _)| !self.is_template(source));
        let pairs: Vec<_> = live.map(|(source, &copy)| (self.slots.handle(source), copy)).collect();
        let copies: HashMap<_, _> = pairs.iter().copied().collect();
        let copy_of = |it: Obj| copies.get(&it.raw).map_or(Obj::null(), |&it| Obj::from_raw(it));
        for (source, _) in pairs {
            if let Some(supervisor) = self.slots.class(source.slot()).supervisor {
                supervisor.strip_local(&mut Writer(self), Obj::from_raw(source), &copy_of);
            }
        }
    }
}
