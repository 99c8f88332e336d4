//! Listing, reverting and applying overrides.

use std::cell::Cell;
use std::ops::Range;

use crate::handle::{RawHandle, Slot};
use crate::reflect::{OwnedValue, RefMode, redirect_references};
use crate::store::Store;
use crate::{AsPath, Error, Name, Obj, Objects, UClass, Value};

/// A value in which an object does not follow its archetype.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Override {
    /// The path of the property, or of a member if the property is a struct.
    pub path: String,
    /// It stays an override even while it equals the archetype's value.
    pub is_pinned: bool,
}

/// A value is overridden if it differs from the archetype's or is pinned. Setting it through
/// reflection pins it. Struct members count separately; options, enums, arrays, lists, sets and maps
/// count whole, so a path into one stands for all of it. A `transient` property is never overridden.
impl Objects {
    /// The object's overrides, in the order of [`ClassInfo::property_link`](crate::ClassInfo).
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Door { locked: bool, width: f32 }
    ///
    /// let mut objects = Objects::new();
    /// let door = objects.create::<Door>();
    /// objects.set_property(door, "locked", false)?;
    /// assert_eq!(objects.overrides(door)?[0].path, "locked");
    ///
    /// objects.revert(door, "locked")?;
    /// assert!(objects.overrides(door)?.is_empty());
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn overrides<T: UClass>(&self, object: Obj<T>) -> Result<Vec<Override>, Error> {
        let (store, slot) = (&self.store, self.store.slot(object)?);
        let (class, own) = (store.class_info(slot), store.own_leaves(slot));
        let leaves = class.link_order().flat_map(|property| class.leaves.of_property(property));
        let overridden =
            leaves.filter(|&leaf| own.contains(leaf) && !store.is_transient_leaf(slot, leaf));
        let describe = |leaf| Override {
            path: store.leaf_name(slot, leaf),
            is_pinned: store.is_pinned(slot, leaf),
        };
        Ok(overridden.map(describe).collect())
    }

    /// Whether the value at `path`, or any member of it, is overridden.
    pub fn is_overridden<T: UClass>(
        &self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<bool, Error> {
        let (store, slot) = (&self.store, self.store.slot(object)?);
        let (mut leaves, own) = (store.leaves_at(slot, path)?.1, store.own_leaves(slot));
        Ok(leaves.any(|leaf| own.contains(leaf) && !store.is_transient_leaf(slot, leaf)))
    }

    /// Sets a value as an editor does: as [`Objects::set_value`], and then `post_edit_change`. For a
    /// template this is an edit, which reaches what is derived from it.
    pub fn edit_value<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        if self.is_template(object) {
            return object
                .edit_template(self, |edit| edit.set_value(object, path, value))
                .map(drop);
        }
        let before = self.get_value(object, path);
        self.set_value(object, path, value)?;
        if self.get_value(object, path) != before {
            self.after_edit(&[object.raw]);
        }
        Ok(())
    }

    /// Gives the value at `path` the archetype's again, unpins it, and calls `post_edit_change`.
    ///
    /// For a template this is an edit, which reaches what is derived from it. Fails for a property
    /// that a CDO's parent class lacks.
    pub fn revert<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        let slot = self.store.slot(object)?;
        if self.store.is_template(slot) {
            return object.edit_template(self, |edit| edit.revert(object, path)).map(drop);
        }
        if self.store.revert(slot, path)? {
            self.after_edit(&[object.raw]);
        }
        Ok(())
    }

    /// Makes the value at `path` the archetype's, by an edit, so that the object no longer overrides it.
    ///
    /// References into the object's tree become references into the archetype's. Fails if one leads to
    /// a subobject that has no counterpart there.
    pub fn apply_to_archetype<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        let slot = self.store.slot(object)?;
        let (property, leaves) = self.store.inherited_leaves(slot, path, "apply a value of")?;
        let apply = |store: &mut Store, _: &mut _| store.apply_to_archetype(slot, property, leaves);
        self.revise("Apply to archetype", apply).map(drop)
    }

    /// The names that a subobject had before edits of its templates renamed it, the latest first.
    pub fn former_names<T: UClass>(&self, object: Obj<T>) -> Vec<Name> {
        let store = &self.store;
        let archetypes = std::iter::successors(store.live_slot(object), |&it| {
            store.slots.links(it).archetype.some()
        });
        let names = archetypes.filter_map(|template| store.templates.former_names.get(&template));
        names.flat_map(|names| names.iter().rev().copied()).collect()
    }
}

impl Store {
    fn leaves_at(
        &self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(usize, Range<usize>), Error> {
        let path = self.path_for(slot, path)?;
        self.check_path_class(slot, &path)?;
        Ok((path.property, path.leaves.clone()))
    }

    fn inherited_leaves(
        &self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
        action: &'static str,
    ) -> Result<(usize, Range<usize>), Error> {
        let (property, leaves) = self.leaves_at(slot, path)?;
        if property < self.inherited_count(slot) {
            return Ok((property, leaves));
        }
        let reason =
            format!("its archetype has no `{}`", self.class_info(slot).property_name(property));
        Err(self.refusal(action, slot, &reason))
    }

    /// Tells whether the value changed.
    pub(crate) fn revert(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
    ) -> Result<bool, Error> {
        let (property, leaves) = self.inherited_leaves(slot, path, "revert a value of")?;
        let merged = self.merged(slot, property, self.inherited(slot, property).as_ref(), |it| {
            leaves.contains(&it)
        });
        let changed = merged.is_some();
        merged.into_iter().for_each(|merged| self.assign(slot, property, merged));
        self.pin(slot, leaves, false);
        Ok(changed)
    }

    /// As `revert` for each leaf that the object overrides and that is not transient.
    pub(crate) fn revert_all(&mut self, slot: Slot) {
        let own = self.own_leaves(slot);
        let own: Vec<_> = own.iter().filter(|&leaf| !self.is_transient_leaf(slot, leaf)).collect();
        for leaf in own {
            let property = self.class_info(slot).leaves[leaf].property;
            let inherited = self.inherited(slot, property);
            let merged = self.merged(slot, property, inherited.as_ref(), |it| it == leaf);
            merged.into_iter().for_each(|merged| self.assign(slot, property, merged));
            self.pin(slot, leaf..leaf + 1, false);
        }
    }

    fn apply_to_archetype(
        &mut self,
        slot: Slot,
        property: usize,
        leaves: Range<usize>,
    ) -> Result<(), Error> {
        let archetype = self.slots.links(slot).archetype;
        let value = self.uninstanced(slot, property, leaves.clone())?;
        let merged = self.merged(archetype, property, value.view(), |it| leaves.contains(&it));
        self.keep_pristine_before_editing(self.top(archetype));
        let mark = self.flush();
        merged.into_iter().for_each(|merged| self.assign(archetype, property, merged));
        if !leaves.clone().any(|leaf| self.is_transient_leaf(slot, leaf)) {
            self.pin(archetype, leaves.clone(), true);
        }
        self.propagate_since(mark);
        self.pin(slot, leaves, false);
        Ok(())
    }

    /// The property, with those leaves as the archetype must have them for `slot` to inherit them.
    fn uninstanced(
        &self,
        slot: Slot,
        property: usize,
        leaves: Range<usize>,
    ) -> Result<OwnedValue, Error> {
        let (class, stranger) = (self.class_info(slot), Cell::new(None));
        let to_original = |target, mode: RefMode| match self.original_of(slot, target) {
            _ if mode.contains(RefMode::SHARED) => target,
            Some(original) => original,
            None => {
                stranger.set(stranger.get().or(Some(target.slot())));
                target
            }
        };
        let mut value = self.property(slot, property).to_owned_value();
        for leaf in leaves.map(|at| &class.leaves[at]) {
            redirect_references(leaf.of_mut(value.as_mut()), leaf.mode, &to_original);
        }
        let Some(stranger) = stranger.get() else { return Ok(value) };
        let stranger = self.path(stranger);
        let reason = format!("it refers to `{stranger}`, which the archetype does not have");
        Err(self.refusal("apply a value of", slot, &reason))
    }

    /// The reference that the archetype of `instance` must hold for the instance to get `target`.
    fn original_of(&self, instance: Slot, target: RawHandle) -> Option<RawHandle> {
        if self.slots.resolve(target).is_none() {
            return Some(RawHandle::NULL);
        }
        let original = self.slots.handle(self.slots.links(target.slot()).archetype);
        if self.instanced_reference(instance, original) == target {
            return Some(original);
        }
        let is_outside = !self.is_within(target.slot(), self.instancing_root(instance));
        (is_outside && self.instanced_reference(instance, target) == target).then_some(target)
    }
}
