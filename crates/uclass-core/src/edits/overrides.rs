//! Listing, reverting and applying overrides.

use std::cell::Cell;
use std::ops::Range;

use super::Editor;
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::privileged::Builder;
use crate::reflect::{OwnedValue, RefMode, Shape, redirect_references};
use crate::store::Store;
use crate::supervisor::Release;
use crate::templates::Inheritance;
use crate::{AsPath, Error, Name, Obj, Objects, PropertyPath, UClass, Value};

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
    /// # Errors
    /// If the handle is null or stale.
    ///
    /// # Examples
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
        let (store, slot) = (&self.store, self.store.heap.slot(object)?);
        let (object, overridden) =
            (Inheritance::of(&store.heap, slot), store.overridden_leaves(slot));
        let properties = store.heap.class_info(slot).link_order();
        let leaves = properties.flat_map(|property| object.leaves().of_property(property));
        let leaves = leaves.filter(|&leaf| overridden.contains(leaf) && !object.is_transient(leaf));
        let describe = |leaf| Override {
            path: object.leaf_name(leaf),
            is_pinned: store.is_pinned(slot, leaf),
        };
        Ok(leaves.map(describe).collect())
    }

    /// Whether the value at `path`, or any member of it, is overridden.
    ///
    /// # Errors
    /// If the handle is null or stale, or the path does not fit the object's class.
    pub fn is_overridden<T: UClass>(
        &self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<bool, Error> {
        let (heap, slot) = (&self.store.heap, self.store.heap.slot(object)?);
        let (mut leaves, object) = (leaves_at(heap, slot, path)?.1, Inheritance::of(heap, slot));
        let overridden = self.store.overridden_leaves(slot);
        Ok(leaves.any(|leaf| overridden.contains(leaf) && !object.is_transient(leaf)))
    }

    /// Sets a value as an editor does: as [`Objects::set_value`], and then `post_edit_change`. For a
    /// template this is an edit, which reaches what is derived from it.
    ///
    /// # Errors
    /// As for `set_value`, and for a template as for [`Obj::edit_template`].
    pub fn edit_value<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        if self.is_template(object) {
            let report = object.edit_template(self, |edit| edit.set_value(object, path, value));
            return report.map(drop);
        }
        let before = self.get_value(object, path).ok();
        self.set_value(object, path, value)?;
        if before.is_none() || self.get_value(object, path).ok() != before {
            self.after_edit(&[object.raw]);
        }
        Ok(())
    }

    /// Gives the value at `path` the archetype's again, unpins it, and calls `post_edit_change`.
    ///
    /// For a template this is an edit, which reaches what is derived from it.
    ///
    /// # Errors
    /// As for [`Objects::is_overridden`], and for a property that a CDO's parent class lacks.
    pub fn revert<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        let slot = self.store.heap.slot(object)?;
        if self.store.heap.is_template(slot) {
            return object.edit_template(self, |edit| edit.revert(object, path)).map(drop);
        }
        let (has_changed, release) = self.store.revert_path(slot, path)?;
        release.announce(&mut Builder::new(self));
        if has_changed {
            self.after_edit(&[object.raw]);
        }
        Ok(())
    }

    /// Makes the value at `path` the archetype's, by an edit, so that the object no longer overrides it.
    ///
    /// References into the object's tree become references into the archetype's.
    ///
    /// # Errors
    /// As for [`Objects::revert`], if a reference leads to a subobject that has no counterpart in
    /// the archetype, and for a value that is the object's alone, such as where it stands.
    pub fn apply_to_archetype<T: UClass>(
        &mut self,
        object: Obj<T>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        let slot = self.store.heap.slot(object)?;
        let (property, leaves) =
            inherited_leaves(&self.store.heap, slot, path, "apply a value of")?;
        if let Some(reason) = self.store.objection_to_applying(slot, property) {
            return Err(self.store.heap.refusal("apply a value of", slot, reason));
        }
        let apply = |editor: &mut Editor<'_>| editor.apply_to_archetype(slot, property, leaves);
        self.store.templates.edits += 1;
        self.edit_templates("Apply to archetype", apply).map(drop)
    }

    /// The names that a subobject had before edits of its templates renamed it, the latest first.
    pub fn former_names<T: UClass>(&self, object: Obj<T>) -> Vec<Name> {
        let (heap, templates) = (&self.store.heap, &self.store.templates);
        let archetypes = heap.archetypes_from(heap.live_slot(object).unwrap_or(Slot::NONE));
        archetypes
            .flat_map(|template| templates.former_names(template).iter().rev())
            .map(|name| name.made_permanent())
            .collect()
    }
}

/// The property that the path starts with, and the leaves that it lies in or covers.
fn leaves_at(
    heap: &Heap,
    slot: Slot,
    path: &(impl AsPath + ?Sized),
) -> Result<(usize, Range<usize>), Error> {
    let path = PropertyPath::for_object(heap, slot, path)?;
    path.check_class(heap.class_info(slot))?;
    Ok((path.property, path.leaves.clone()))
}

/// As `leaves_at`, for a property that the archetype must have too.
fn inherited_leaves(
    heap: &Heap,
    slot: Slot,
    path: &(impl AsPath + ?Sized),
    action: &'static str,
) -> Result<(usize, Range<usize>), Error> {
    let (property, leaves) = leaves_at(heap, slot, path)?;
    if Inheritance::of(heap, slot).properties().contains(&property) {
        return Ok((property, leaves));
    }
    let name = heap.class_info(slot).property_name(property);
    Err(heap.refusal(action, slot, &format!("its archetype has no `{name}`")))
}

impl Store {
    /// Reverts the value at a path. Tells whether that has changed it, and what there is to announce.
    pub(crate) fn revert_path(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(bool, Release), Error> {
        let (property, leaves) = inherited_leaves(&self.heap, slot, path, "revert a value of")?;
        let release = self.release(slot, property, leaves.clone());
        Ok((self.journal().revert(slot, property, leaves), release))
    }

    /// What to announce once null has been written at the path, if that is a whole leaf. The override
    /// that it replaces may have been null too, for lack of its target.
    #[inline]
    pub(crate) fn cleared(&self, slot: Slot, path: &PropertyPath) -> Option<Release> {
        matches!(path.ty().shape, Shape::Handle { .. }).then_some(())?;
        path.read(&self.heap, slot).ok().filter(|value| value.handle().is_null())?;
        let leaf = &self.heap.class_info(slot).leaves[path.leaves.clone().next()?];
        (leaf.members.len() == path.steps.len()).then_some(())?;
        self.heap.slots.children(slot).next()?;
        Some(self.release(slot, path.property, path.leaves.clone()))
    }

    /// To be called while the object still overrides the leaves.
    fn release(&self, slot: Slot, property: usize, leaves: Range<usize>) -> Release {
        let (object, overridden) = (self.heap.obj(slot), self.overridden_leaves(slot));
        Release { object, property, leaves, overridden, is_applied: false }
    }
}

impl Editor<'_> {
    fn apply_to_archetype(
        &mut self,
        slot: Slot,
        property: usize,
        leaves: Range<usize>,
    ) -> Result<(), Error> {
        let heap = &self.store.heap;
        let release = self.store.release(slot, property, leaves.clone());
        let (archetype, value) =
            (heap.archetype(slot), uninstanced(heap, slot, property, &leaves)?);
        let template = Inheritance::of(heap, archetype);
        let merged = template.merged(property, value.view(), |leaf| leaves.contains(&leaf));
        let is_transient = leaves.clone().any(|leaf| template.is_transient(leaf));
        self.keep_unedited_before_editing(heap.outermost(archetype));
        let mut journal = self.store.journal();
        let mark = journal.flush();
        merged.into_iter().for_each(|merged| journal.assign(archetype, property, merged));
        if !is_transient {
            journal.set_pins(archetype, leaves.clone(), true);
        }
        self.propagate_since(mark);
        self.store.journal().set_pins(slot, leaves, false);
        let mark = self.store.journal().flush();
        Release { is_applied: true, ..release }.announce(&mut Builder::editing(self.reborrow()));
        self.propagate_since(mark);
        Ok(())
    }
}

/// The property, with those leaves as the archetype must have them for `slot` to inherit them.
fn uninstanced(
    heap: &Heap,
    slot: Slot,
    property: usize,
    leaves: &Range<usize>,
) -> Result<OwnedValue, Error> {
    let (object, unmatched) = (Inheritance::of(heap, slot), Cell::new(None));
    let to_original = |target: RawHandle, mode: RefMode| {
        if mode.contains(RefMode::SHARED) {
            return target;
        }
        let Some(found) = heap.locate(target) else { return RawHandle::NULL };
        let original = heap.handle(heap.archetype(found));
        if object.counterpart(original) == target {
            return original;
        }
        if heap.is_within(found, heap.instancing_root(slot)) || object.counterpart(target) != target
        {
            unmatched.set(unmatched.get().or(Some(found)));
        }
        target
    };
    let mut value = object.own(property).to_owned_value();
    for leaf in leaves.clone().map(|at| &object.leaves()[at]) {
        redirect_references(leaf.of_mut(value.as_mut()), leaf.mode, &to_original);
    }
    let Some(target) = unmatched.get().map(|target| heap.path(target)) else { return Ok(value) };
    let reason = format!("it refers to `{target}`, which the archetype does not have");
    Err(heap.refusal("apply a value of", slot, &reason))
}
