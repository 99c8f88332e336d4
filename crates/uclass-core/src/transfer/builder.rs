//! Giving a new object or template its subobjects and values.

use std::fmt;

use super::parts::slot_of;
use super::{LeafMask, ViewMut};
use crate::handle::{RawHandle, Slot};
use crate::history::{Change, Position};
use crate::reflect::{RefMode, apply, holds_references, redirect_references};
use crate::slots::Flags;
use crate::store::{Naming, Store};
use crate::templates::EditReport;
use crate::{Class, Error, Name, NewObject, Obj, Object, Objects, Root, Value};

/// Changes live objects, or inside [`revise`](super::revise) templates.
///
/// A change of structure does not reach what is derived from a template, so it is for new ones only.
/// The methods that return no `Result` panic for an object that is not live.
pub struct Builder<'a>(pub(super) Site<'a>);

pub(super) enum Site<'a> {
    Live(&'a mut Objects),
    Templates(&'a mut Store, &'a mut EditReport),
}

impl<'a> Builder<'a> {
    pub fn new(objects: &'a mut Objects) -> Self {
        Builder(Site::Live(objects))
    }

    #[inline]
    pub fn reborrow(&mut self) -> Builder<'_> {
        Builder(match &mut self.0 {
            Site::Live(objects) => Site::Live(objects),
            Site::Templates(store, report) => Site::Templates(store, report),
        })
    }

    #[inline]
    pub fn objects(&self) -> &Objects {
        match &self.0 {
            Site::Live(objects) => objects,
            Site::Templates(store, _) => store.as_objects(),
        }
    }

    #[inline]
    pub(super) fn store(&mut self) -> &mut Store {
        match &mut self.0 {
            Site::Live(objects) => &mut objects.store,
            Site::Templates(store, _) => store,
        }
    }

    pub fn root(&mut self, object: Obj) -> Root {
        Root::new(object, self.store().add_root(object.raw))
    }

    pub fn cdo(&mut self, class: Class) -> Result<Obj, Error> {
        let class = self.store().class_id(class)?;
        self.store().default_object(class).map(Obj::from_raw)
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
            Site::Templates(store, _) => {
                let outer = store.slot(outer)?;
                let source = store.check_subobject_request(&new, outer)?;
                let added = store.add_template_subobject(&new, source, outer);
                if !is_owned {
                    store.move_to_end(added.slot(), false);
                }
                Obj::from_raw(added)
            }
        };
        let slot = self.store().slot(added)?;
        if self.objects().outer(source).is_some() {
            self.store().follow_references(slot);
        }
        Ok(added)
    }

    pub fn remove(&mut self, object: Obj) -> Result<(), Error> {
        match &mut self.0 {
            Site::Live(objects) => objects.try_destroy(object),
            Site::Templates(store, _) => {
                let slot = store.slot(object)?;
                store.clear_references_into(slot, store.top(slot));
                store.remove(slot);
                Ok(())
            }
        }
    }

    /// Removes `old`. What referred to it among the objects that it was instanced with refers to
    /// `new`, where that fits.
    pub fn replace(&mut self, old: Obj, new: Obj) -> Result<(), Error> {
        let store = self.store();
        let outer = store.slots.links(store.slot(old)?).outer;
        for holder in store.live_tree(store.instancing_root(outer)).collect::<Vec<_>>() {
            let mut properties = Vec::new();
            store.for_each_reference(holder, |it, _, at| {
                properties.extend((it == old.raw).then_some(at))
            });
            for property in properties {
                let mut value = store.property(holder, property).to_owned_value();
                let redirect = |it, _| if it == old.raw { new.raw } else { it };
                redirect_references(value.as_mut(), RefMode::empty(), &redirect);
                if apply(value.clone().as_mut(), &store.neutral(value.view()), store).is_ok() {
                    store.assign(holder, property, value);
                }
            }
        }
        self.remove(old)
    }

    pub fn rename(&mut self, object: Obj, name: Name) -> Result<(), Error> {
        let slot = self.store().slot(object)?;
        self.store().rename(slot, name)
    }

    /// Gives the object a name that is free, so that another can have its own.
    pub fn rename_aside(&mut self, object: Obj) -> Result<(), Error> {
        let store = self.store();
        let slot = store.slot(object)?;
        let (links, counter) = (*store.slots.links(slot), store.class_info(slot).counter);
        let name = store.claim_name(links.outer, Naming::Unique(links.name), counter);
        store.rename(slot, name)
    }

    /// Moves the object behind its siblings.
    pub fn move_to_end(&mut self, object: Obj) {
        let (slot, is_owned) = (slot_of(self.objects(), object), self.objects().is_owned(object));
        self.store().move_to_end(slot, is_owned);
    }

    /// Does nothing for an object that is no template.
    pub fn add_alias(&mut self, template: Obj, alias: Name) {
        let slot = slot_of(self.objects(), template);
        if self.store().is_template(slot) {
            self.store().add_former_name(slot, alias);
        }
    }

    /// As `ext::extension_mut`.
    pub fn extension_mut<E: Default + Send + Sync + 'static>(&mut self) -> &mut E {
        &mut self.resource_mut::<crate::ext::Extension<E>>().0
    }

    /// As [`Objects::resource_mut`].
    pub fn resource_mut<R: crate::extend::Resource>(&mut self) -> &mut R {
        self.store().resources.get_or_default()
    }

    /// As [`Objects::view_mut`], also for a template. It pins nothing.
    #[inline]
    pub fn view_mut(
        &mut self,
        object: Obj,
        member: &crate::extend::Member,
    ) -> crate::extend::ViewMut<'_> {
        let slot = slot_of(self.objects(), object);
        let path = self.store().path_for(slot, &member.path);
        let value = path.and_then(|path| self.store().value_at_mut(slot, &path));
        crate::extend::ViewMut::existing(value.expect("the member is one of the object's class"))
    }

    #[inline]
    pub fn leaf_mut(&mut self, object: Obj, leaf: usize) -> ViewMut<'_> {
        let slot = slot_of(self.objects(), object);
        let store = self.store();
        store.before_change(slot);
        ViewMut(store.leaf_raw(slot, leaf))
    }

    /// Why `set_leaf` would fail: the path inside the leaf, and the reason.
    pub fn check_leaf(
        &self,
        object: Obj,
        leaf: usize,
        value: &Value,
    ) -> Result<(), (String, String)> {
        let mut copy = super::leaf_value(self.objects(), object, leaf).0.to_owned_value();
        apply(copy.as_mut(), value, &self.objects().store).map_err(|it| (it.path, it.reason))
    }

    /// Writes `value` over the leaf, whole or not at all, and pins nothing.
    pub fn set_leaf(
        &mut self,
        object: Obj,
        leaf: usize,
        value: &Value,
    ) -> Result<(), (String, String)> {
        let mut copy = super::leaf_value(self.objects(), object, leaf).0.to_owned_value();
        apply(copy.as_mut(), value, &self.objects().store).map_err(|it| (it.path, it.reason))?;
        self.leaf_mut(object, leaf).0.swap(&mut copy);
        Ok(())
    }

    /// Sets and pins a whole property.
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj,
        name: &str,
        value: V,
    ) -> Result<(), Error> {
        let slot = self.store().slot(object)?;
        self.store().set_property(slot, name, value)
    }

    #[inline]
    pub fn pin(&mut self, object: Obj, leaves: LeafMask) {
        let slot = slot_of(self.objects(), object);
        let store = self.store();
        if store.is_recording() || store.slots.flags(slot).contains(Flags::PINNED) {
            leaves.iter().for_each(|leaf| store.pin(slot, leaf..leaf + 1, true));
        } else if !leaves.is_empty() {
            store.replace_pins(slot, leaves);
        }
    }
}

impl Store {
    fn move_to_end(&mut self, slot: Slot, owned: bool) {
        let outer = self.slots.handle(self.slots.links(slot).outer);
        let position = Position { outer, next: RawHandle::NULL };
        self.change(Change::Position { object: self.slots.handle(slot), position, owned });
    }

    /// The copy of a part of a template still refers to the other parts. This makes it refer to
    /// their copies, as a duplicate of an inherited subobject does.
    fn follow_references(&mut self, root: Slot) {
        for slot in self.live_tree(root).collect::<Vec<_>>() {
            for property in 0..self.inherited_count(slot) {
                if holds_references(self.property(slot, property).ty()) {
                    let value = self.inherited(slot, property).as_ref().to_owned_value();
                    self.inherit(slot, property, value);
                }
            }
        }
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
