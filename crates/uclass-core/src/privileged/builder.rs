//! Giving a new object or template its subobjects and values.

use std::fmt;

use super::queries::slot_of;
use crate::edits::Editor;
use crate::extend::{LeafSet, Member, OwnedValue, Resource};
use crate::handle::Slot;
use crate::reflect::holds_references;
use crate::slots::Flags;
use crate::store::Store;
use crate::templates::Inheritance;
use crate::{Class, Error, Name, NewObject, Obj, Object, Objects, Root};

/// Changes live objects, or inside [`revise`](super::revise) templates.
///
/// A change of structure does not reach what is derived from a template, so it is for new ones only.
/// The methods that return no `Result` panic for an object that is not live.
pub struct Builder<'a>(pub(super) Site<'a>);

pub(super) enum Site<'a> {
    Live(&'a mut Objects),
    Templates(Editor<'a>),
}

impl<'a> Builder<'a> {
    pub fn new(objects: &'a mut Objects) -> Self {
        Builder(Site::Live(objects))
    }

    #[inline]
    pub fn reborrow(&mut self) -> Builder<'_> {
        Builder(match &mut self.0 {
            Site::Live(objects) => Site::Live(objects),
            Site::Templates(editor) => Site::Templates(editor.reborrow()),
        })
    }

    #[inline]
    pub fn objects(&self) -> &Objects {
        match &self.0 {
            Site::Live(objects) => objects,
            Site::Templates(Editor { store, .. }) => store.as_objects(),
        }
    }

    #[inline]
    pub(super) fn store(&mut self) -> &mut Store {
        match &mut self.0 {
            Site::Live(objects) => &mut objects.store,
            Site::Templates(Editor { store, .. }) => store,
        }
    }

    pub fn root(&mut self, object: Obj) -> Root {
        Root::new(object, self.store().add_root(object.raw))
    }

    pub fn cdo(&mut self, class: Class) -> Result<Obj, Error> {
        let class = self.store().heap.register(class)?;
        self.store().default_object(class).map(|cdo| self.store().heap.obj(cdo))
    }

    /// Makes a subobject from the template `source`. A live one gets `post_init_properties`.
    #[inline]
    pub fn add(
        &mut self,
        outer: Obj,
        name: Name,
        source: Obj,
        is_owned: bool,
    ) -> Result<Obj, Error> {
        let new = NewObject::<Object>::new().template(source).name(name);
        let added = match &mut self.0 {
            Site::Live(objects) if is_owned => objects.create_with(new.subobject_of(outer))?,
            Site::Live(objects) => objects.create_with(new.outer(outer))?,
            Site::Templates(Editor { store, .. }) => {
                let outer = store.heap.slot(outer)?;
                let source = store.source_of_subobject(&new, outer)?;
                let added = store.copy_as_template(&new, source, outer);
                if !is_owned {
                    store.journal().move_as(added.slot(), outer, Slot::NONE, false);
                }
                Obj::from_raw(added)
            }
        };
        let slot = self.store().heap.slot(added)?;
        if self.objects().outer(source).is_some() {
            self.follow_references(slot);
        }
        Ok(added)
    }

    /// The copy of a part of a template still refers to the other parts. This makes it refer to
    /// their copies, as a duplicate of an inherited subobject does.
    fn follow_references(&mut self, root: Slot) {
        let mut journal = self.store().journal();
        for slot in journal.heap().live_tree(root).collect::<Vec<_>>() {
            for property in Inheritance::of(journal.heap(), slot).properties() {
                let object = Inheritance::of(journal.heap(), slot);
                if holds_references(object.own(property).ty()) {
                    let value = object.inherited(property).view().to_owned_value();
                    journal.inherit(slot, property, value);
                }
            }
        }
    }

    pub fn remove(&mut self, object: Obj) -> Result<(), Error> {
        match &mut self.0 {
            Site::Live(objects) => objects.try_destroy(object),
            Site::Templates(Editor { store, .. }) => {
                let slot = store.heap.slot(object)?;
                store.journal().remove_from_template(slot);
                Ok(())
            }
        }
    }

    /// Removes `old`. What referred to it among the objects that it was instanced with refers to
    /// `new`, where that fits.
    pub fn replace(&mut self, old: Obj, new: Obj) -> Result<(), Error> {
        let mut journal = self.store().journal();
        let heap = journal.heap();
        let holders = heap.live_tree(heap.instancing_root(heap.outer(heap.slot(old)?)));
        let redirect = |target| (target == old.raw).then_some(new.raw);
        for (holder, property, value) in heap.redirected_properties(holders, redirect) {
            if journal.heap().check_references(&value).is_ok() {
                journal.assign(holder, property, value);
            }
        }
        self.remove(old)
    }

    pub fn rename(&mut self, object: Obj, name: Name) -> Result<(), Error> {
        let slot = self.store().heap.slot(object)?;
        self.store().journal().rename(slot, name)
    }

    /// Gives the object a name that is free, so that another can have its own.
    pub fn rename_aside(&mut self, object: Obj) -> Result<(), Error> {
        let slot = self.store().heap.slot(object)?;
        self.store().journal().rename_aside(slot);
        Ok(())
    }

    /// Moves the object behind its siblings.
    pub fn move_to_end(&mut self, object: Obj) {
        let (slot, mut journal) = (slot_of(self.objects(), object), self.store().journal());
        journal.move_to(slot, journal.heap().outer(slot), Slot::NONE);
    }

    /// Does nothing for an object that is no template.
    pub fn add_alias(&mut self, template: Obj, alias: Name) {
        let slot = slot_of(self.objects(), template);
        if self.store().heap.is_template(slot) {
            self.store().journal().add_former_name(slot, alias);
        }
    }

    /// As [`Objects::resource_mut`].
    pub fn resource_mut<R: Resource>(&mut self) -> &mut R {
        self.store().resources.get_or_default()
    }

    /// Swaps each value with that member of the object or template. It pins nothing.
    #[inline]
    pub fn swap_members<'v>(
        &mut self,
        object: Obj,
        values: impl Iterator<Item = (&'v Member, &'v mut OwnedValue)>,
    ) {
        let (slot, store) = (slot_of(self.objects(), object), self.store());
        store.before_write(slot);
        for (member, value) in values {
            let target = member.path.write(&mut store.heap, slot);
            target.expect("the member is one of the object's class").swap(value);
        }
    }

    /// The same for the `chosen` leaves, each with the value of its number.
    #[inline]
    pub fn swap_leaves(
        &mut self,
        object: Obj,
        chosen: &LeafSet,
        values: &mut [Option<OwnedValue>],
    ) {
        let (slot, store) = (slot_of(self.objects(), object), self.store());
        if !chosen.is_empty() {
            store.before_write(slot);
            store.heap.swap_leaves(slot, chosen, values);
        }
    }

    /// Takes back all that the object overrides, except in `transient` properties. No hook runs.
    pub fn revert_all(&mut self, object: Obj) {
        let (slot, store) = (slot_of(self.objects(), object), self.store());
        for leaf in store.overridden_leaves(slot).iter() {
            let object = Inheritance::of(&store.heap, slot);
            let property = object.leaves()[leaf].property;
            if !object.is_transient(leaf) {
                store.journal().revert(slot, property, leaf..leaf + 1);
            }
        }
    }

    /// Gives a member its archetype's value, and unpins it.
    pub fn revert(&mut self, object: Obj, member: &Member) {
        let slot = slot_of(self.objects(), object);
        self.store().journal().revert(slot, member.path.property, member.leaves.clone());
    }

    /// Sets and pins a whole property.
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj,
        name: &str,
        value: V,
    ) -> Result<(), Error> {
        let slot = self.store().heap.slot(object)?;
        self.store().set_property(slot, name, value).map(drop)
    }

    #[inline]
    pub fn pin(&mut self, object: Obj, leaves: LeafSet) {
        let (slot, store) = (slot_of(self.objects(), object), self.store());
        if store.history.is_recording() || store.heap.has(slot, Flags::PINNED) {
            store.journal().set_pins(slot, leaves.iter(), true);
        } else if !leaves.is_empty() {
            store.templates.replace_pins(&mut store.heap.slots, slot, leaves);
        }
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
