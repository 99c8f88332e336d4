//! Asking and changing where an object is and what it is called.

use super::Objects;
use crate::handle::Slot;
use crate::naming::CDO_PREFIX;
use crate::slots::Flags;
use crate::supervisor::{Move, Notice, Operation};
use crate::{Error, Name, Obj, ObjectName, UClass};

/// Each query gives `None`, `false` or nothing for a null or stale handle.
impl Objects {
    /// The object's name, which is unique within its outer.
    ///
    /// As a `Name` its text stays for the rest of the process. Read a name that a stranger chose with
    /// [`Objects::object_name`].
    #[inline]
    pub fn name<T: UClass>(&self, object: Obj<T>) -> Option<Name> {
        Some(self.store.heap.name(self.store.heap.live_slot(object)?).made_permanent())
    }

    /// The object's name, in a form whose text can still be freed.
    #[inline]
    pub fn object_name<T: UClass>(&self, object: Obj<T>) -> Option<ObjectName> {
        Some(self.store.heap.name(self.store.heap.live_slot(object)?).into())
    }

    /// The names from the top level down to the object, joined by `/`.
    pub fn path<T: UClass>(&self, object: Obj<T>) -> Option<String> {
        Some(self.store.heap.path(self.store.heap.live_slot(object)?))
    }

    /// The object that this one is inside, if any.
    #[inline]
    pub fn outer<T: UClass>(&self, object: Obj<T>) -> Option<Obj> {
        self.store.heap.object_in(self.store.heap.outer(self.store.heap.live_slot(object)?))
    }

    /// The template that the object was made from. A CDO's is its parent class's CDO.
    #[inline]
    pub fn archetype<T: UClass>(&self, object: Obj<T>) -> Option<Obj> {
        self.store.heap.object_in(self.store.heap.archetype(self.store.heap.live_slot(object)?))
    }

    /// The objects directly inside this one, in the order in which they got there.
    #[inline]
    pub fn subobjects<T: UClass>(&self, object: Obj<T>) -> impl Iterator<Item = Obj> {
        let heap = &self.store.heap;
        let first =
            heap.live_slot(object).map_or(Slot::NONE, |outer| heap.slots.first_child(outer));
        heap.slots.siblings_from(first).filter_map(|slot| heap.object_in(slot))
    }

    /// The objects that have no outer, in the order in which they got there. Archetypes are among
    /// them, and CDOs are not.
    pub fn top_level(&self) -> impl Iterator<Item = Obj> {
        self.store.heap.slots.children(Slot::NONE).map(|slot| self.store.heap.obj(slot))
    }

    /// Whether the object is a CDO, an archetype, or inside one.
    #[inline]
    pub fn is_template<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.heap.has_flag(object, Flags::TEMPLATE)
    }

    /// Whether the object's outer keeps it alive and is copied with it.
    #[inline]
    pub fn is_owned<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.heap.has_flag(object, Flags::OWNED)
    }

    /// Whether the object is left out of files and duplicates.
    #[inline]
    pub fn is_transient<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.heap.has_flag(object, Flags::TRANSIENT)
    }

    /// Whether it is a template's subobject that the store's [role](crate::Role) has no use for, so that
    /// instances lack it.
    pub fn is_left_out_of_instances<T: UClass>(&self, object: Obj<T>) -> bool {
        self.store.heap.has_flag(object, Flags::EXCLUDED)
    }

    /// The object at a path such as `Hero_0/Gun`, if there is one and it is a `T`.
    ///
    /// A CDO that has been built is at `Default__Hero` or `Default__package.Hero`.
    pub fn find<T: UClass>(&self, path: &str) -> Option<Obj<T>> {
        let store = &self.store;
        let slot = match path.strip_prefix(CDO_PREFIX) {
            // A number added to the name `Default_` gives the prefix too.
            _ if let Some(slot) = store.heap.descend(Slot::NONE, path) => slot,
            None => return None,
            Some(path) => {
                let (class, rest) =
                    path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
                let cdo = store.heap.classes.find(class).ok()?.cdo?.slot();
                rest.map_or(Some(cdo), |rest| store.heap.descend(cdo, rest))?
            }
        };
        store.heap.object_in(slot)?.cast(self)
    }

    /// The object at a path such as `Gun/Scope` inside `outer`, if there is one and it is a `T`.
    pub fn find_subobject<T: UClass>(&self, outer: Obj<impl UClass>, path: &str) -> Option<Obj<T>> {
        let slot = self.store.heap.descend(self.store.heap.live_slot(outer)?, path)?;
        self.store.heap.object_in(slot)?.cast(self)
    }

    /// Renames the object.
    ///
    /// # Errors
    /// If the handle is null or stale, the object is a CDO or a template's subobject, or the name is
    /// invalid or taken.
    pub fn rename<T: UClass>(
        &mut self,
        object: Obj<T>,
        name: impl Into<ObjectName>,
    ) -> Result<(), Error> {
        let (heap, slot) = (&self.store.heap, self.store.heap.slot(object)?);
        if heap.is_cdo(slot) {
            return Err(heap.refusal("rename", slot, "it is a class default object"));
        }
        if heap.is_template(slot) && heap.outer(slot) != Slot::NONE {
            return Err(heap.template_error(slot));
        }
        self.store.tidy();
        self.store.journal().rename(slot, name.into().lent())
    }

    /// Moves the object to the end of `outer`, or with a null handle to the top level. An owned
    /// object is owned by its new outer. An actor can move to another level of its world.
    ///
    /// # Errors
    /// If either is stale or a template, the name is taken there, `outer` is inside the object, or
    /// the crate that manages an object of the tree needs it to stay where it is.
    pub fn reparent<T: UClass>(
        &mut self,
        object: Obj<T>,
        outer: Obj<impl UClass>,
    ) -> Result<(), Error> {
        let heap = &self.store.heap;
        self.move_object(heap.instance_slot(object)?, heap.outer_slot(outer)?, false)
    }

    /// As [`Objects::reparent`], but if its name is taken there the object gets a new number.
    ///
    /// # Errors
    /// As that, except for the name.
    pub fn reparent_unique<T: UClass>(
        &mut self,
        object: Obj<T>,
        outer: Obj<impl UClass>,
    ) -> Result<(), Error> {
        let heap = &self.store.heap;
        self.move_object(heap.instance_slot(object)?, heap.outer_slot(outer)?, true)
    }

    fn move_object(&mut self, slot: Slot, outer: Slot, may_rename: bool) -> Result<(), Error> {
        let heap = &self.store.heap;
        if heap.is_within(outer, slot) {
            return Err(heap.refusal("move", slot, "it would be inside itself"));
        }
        let target = heap.object_in(outer).unwrap_or_default();
        let answer = heap.supervisor(slot).map(|own| own.moving(self, heap.obj(slot), target));
        let is_supervised = matches!(answer, Some(Move::Proceed));
        let objection = match answer.unwrap_or(Move::AskTree) {
            Move::AskTree => {
                self.store.objection_in_tree(slot, Operation::Move).map(|(_, why)| why)
            }
            Move::Proceed => None,
            Move::Ignore => return Ok(()),
            Move::Refuse(why) => Some(why),
        };
        if let Some(reason) = objection {
            return Err(heap.refusal("move", slot, reason));
        }
        let home = heap.outer(slot);
        if home != outer
            && let Err(taken) = heap.check_name_is_free(outer, heap.name(slot))
        {
            may_rename.then_some(()).ok_or(taken)?;
            // Renaming is a change of its own, so that an undo gives the old name back.
            let heap = &mut self.store.heap;
            let name = loop {
                let name = heap.unique_name(slot, outer);
                if heap.names.is_free(&heap.slots, home, name) {
                    break name;
                }
            };
            self.store.journal().rename(slot, name)?;
        }
        self.store.journal().move_to(slot, outer, Slot::NONE);
        if is_supervised {
            self.notify(self.store.heap.handle(slot), Notice::Moved);
        }
        Ok(())
    }
}
