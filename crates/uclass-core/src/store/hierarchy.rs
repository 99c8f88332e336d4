//! Asking and changing where an object is and what it is called.

use super::names::CDO_PREFIX;
use super::{Naming, Objects, Store};
use crate::handle::{RawHandle, Slot};
use crate::history::{Change, Position};
use crate::slots::Flags;
use crate::supervisor::Operation;
use crate::{Error, Name, Obj, UClass};

/// Each query gives `None`, `false` or nothing for a null or stale handle.
impl Objects {
    /// The object's name, which is unique within its outer.
    #[inline]
    pub fn name<T: UClass>(&self, object: Obj<T>) -> Option<Name> {
        Some(self.store.slots.links(self.store.live_slot(object)?).name)
    }

    /// The names from the top level down to the object, joined by `/`.
    pub fn path<T: UClass>(&self, object: Obj<T>) -> Option<String> {
        Some(self.store.path(self.store.live_slot(object)?))
    }

    /// The object that this one is inside, if any.
    #[inline]
    pub fn outer<T: UClass>(&self, object: Obj<T>) -> Option<Obj> {
        self.store.object_in(self.store.slots.links(self.store.live_slot(object)?).outer)
    }

    /// The template that the object was made from. A CDO's is its parent class's CDO.
    #[inline]
    pub fn archetype<T: UClass>(&self, object: Obj<T>) -> Option<Obj> {
        self.store.object_in(self.store.slots.links(self.store.live_slot(object)?).archetype)
    }

    /// The objects directly inside this one, in the order in which they got there.
    #[inline]
    pub fn subobjects<T: UClass>(&self, object: Obj<T>) -> impl Iterator<Item = Obj> {
        let store = &self.store;
        let first = store.live_slot(object).map_or(Slot::NONE, |outer| store.first_child(outer));
        let live = store.siblings_from(first).filter(|&slot| store.slots.is_live(slot));
        live.map(|slot| Obj::from_raw(store.slots.handle(slot)))
    }

    /// The objects that have no outer, in the order in which they got there. Archetypes are among
    /// them, and CDOs are not.
    pub fn top_level(&self) -> impl Iterator<Item = Obj> {
        self.store.children(Slot::NONE).map(|slot| Obj::from_raw(self.store.slots.handle(slot)))
    }

    /// Whether the object is a CDO, an archetype, or inside one.
    #[inline]
    pub fn is_template<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.has_flag(object, Flags::TEMPLATE)
    }

    /// Whether the object's outer keeps it alive and is copied with it.
    #[inline]
    pub fn is_owned<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.has_flag(object, Flags::OWNED)
    }

    /// Whether the object is left out of files and duplicates.
    #[inline]
    pub fn is_transient<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.has_flag(object, Flags::TRANSIENT)
    }

    /// The object at a path such as `Hero_0/Gun`, if there is one and it is a `T`.
    ///
    /// A CDO that has been built is at `Default__Hero` or `Default__package.Hero`.
    pub fn find<T: UClass>(&self, path: &str) -> Option<Obj<T>> {
        let store = &self.store;
        let slot = match path.strip_prefix(CDO_PREFIX) {
            // A number added to the name `Default_` gives the prefix too.
            _ if let Some(slot) = store.descend(Slot::NONE, path) => slot,
            None => return None,
            Some(path) => {
                let (class, rest) =
                    path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
                let cdo = store.classes.find(class).ok()?.cdo?.slot();
                rest.map_or(Some(cdo), |rest| store.descend(cdo, rest))?
            }
        };
        store.object_in(slot)?.cast(self)
    }

    /// The object at a path such as `Gun/Scope` inside `outer`, if there is one and it is a `T`.
    pub fn find_subobject<T: UClass>(&self, outer: Obj<impl UClass>, path: &str) -> Option<Obj<T>> {
        let slot = self.store.descend(self.store.live_slot(outer)?, path)?;
        self.store.object_in(slot)?.cast(self)
    }

    /// Renames the object. Fails for a CDO, a template's subobject, and a name that is invalid or taken.
    pub fn rename<T: UClass>(
        &mut self,
        object: Obj<T>,
        name: impl Into<Name>,
    ) -> Result<(), Error> {
        let slot = self.store.slot(object)?;
        let store = &mut self.store;
        if store.is_cdo(slot) {
            return Err(store.refusal("rename", slot, "it is a class default object"));
        }
        if store.is_template(slot) && store.top(slot) != slot {
            return Err(store.template_error(slot));
        }
        store.rename(slot, name.into())
    }

    /// Moves the object to the end of `outer`, or with a null handle to the top level.
    ///
    /// An owned object is owned by its new outer. Fails for templates, if the name is taken there,
    /// if `outer` is inside the object, and for a level, an actor or a component that is in a world.
    pub fn reparent<T: UClass>(
        &mut self,
        object: Obj<T>,
        outer: Obj<impl UClass>,
    ) -> Result<(), Error> {
        let store = &mut self.store;
        let slot = store.instance_slot(object)?;
        let outer = if outer.is_null() { Slot::NONE } else { store.instance_slot(outer)? };
        if store.is_within(outer, slot) {
            return Err(store.refusal("move", slot, "it would be inside itself"));
        }
        if let Some(reason) =
            store.live_tree(slot).find_map(|it| store.objection(it, Operation::Move))
        {
            return Err(store.refusal("move", slot, reason));
        }
        let name = store.slots.links(slot).name;
        if store.slots.links(slot).outer != outer {
            store.check_naming(outer, Naming::Exact(name))?;
        }
        store.move_to(slot, outer);
        Ok(())
    }
}

impl Store {
    /// Moves `slot` to the end of `outer`, with a new number if its name is taken there.
    pub(crate) fn move_to(&mut self, slot: Slot, outer: Slot) {
        let position = Position { outer: self.slots.handle(outer), next: RawHandle::NULL };
        let owned = self.slots.flags(slot).contains(Flags::OWNED);
        self.change(Change::Position { object: self.slots.handle(slot), position, owned });
    }

    pub(crate) fn rename(&mut self, slot: Slot, name: Name) -> Result<(), Error> {
        let links = self.slots.links(slot);
        if links.name != name {
            self.check_naming(links.outer, Naming::Exact(name))?;
            self.change(Change::Name { object: self.slots.handle(slot), name });
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn object_in(&self, slot: Slot) -> Option<Obj> {
        self.slots.is_live(slot).then(|| Obj::from_raw(self.slots.handle(slot)))
    }

    #[inline]
    pub(crate) fn has_flag<T: UClass>(&self, object: Obj<T>, flag: Flags) -> bool {
        self.live_slot(object).is_some_and(|slot| self.slots.flags(slot).contains(flag))
    }
}
