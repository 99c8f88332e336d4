//! Comparing an object with its archetype.

use crate::PropertyFlags;
use crate::class::{ClassId, Leaf, LeafSet};
use crate::handle::{RawHandle, Slot};
use crate::reflect::{
    OwnedValue, RefMode, Shape, View, for_each_reference, holds_references, identical,
    redirect_references,
};
use crate::store::Store;

/// An archetype's value as one of its instances would have it.
pub(crate) enum Inherited<'a> {
    Same(View<'a>),
    Redirected(OwnedValue),
}

impl Inherited<'_> {
    pub(crate) fn as_ref(&self) -> View<'_> {
        match self {
            Inherited::Same(value) => *value,
            Inherited::Redirected(value) => value.view(),
        }
    }
}

/// Whether any reference in `value` passes `test`.
pub(super) fn refers_to(value: View<'_>, test: impl Fn(RawHandle) -> bool) -> bool {
    let mut found = false;
    for_each_reference(value, RefMode::empty(), &mut |target, _| found |= test(target));
    found
}

impl Store {
    /// What `value`, as a property of its archetype, comes to in `instance`.
    pub(super) fn instanced<'a>(
        &self,
        instance: Slot,
        property: usize,
        value: View<'a>,
    ) -> Inherited<'a> {
        if !holds_references(value.ty()) {
            return Inherited::Same(value);
        }
        let mode = RefMode::empty().within(self.class_info(instance).properties[property].flags());
        let mut copy = value.to_owned_value();
        let redirect = |target, mode| self.instanced_as(instance, target, mode);
        redirect_references(copy.as_mut(), mode, &redirect);
        Inherited::Redirected(copy)
    }

    /// As `instanced_reference`, for one that is held in that way.
    fn instanced_as(&self, instance: Slot, target: RawHandle, mode: RefMode) -> RawHandle {
        if mode.contains(RefMode::SHARED) {
            return target;
        }
        let own = self.instanced_reference(instance, target);
        if own != target && mode.contains(RefMode::TRANSIENT) { RawHandle::NULL } else { own }
    }

    /// Whether a leaf of `instance` has the value that its archetype's `original` comes to there.
    /// `None` if its references lie too deep to tell that without a copy.
    #[inline]
    fn follows(
        &self,
        instance: Slot,
        leaf: &Leaf,
        value: View<'_>,
        original: View<'_>,
    ) -> Option<bool> {
        if !leaf.holds_references {
            return Some(identical(value, original));
        }
        let live = |it| self.slots.resolve(it).map(|_| it);
        let same = |own: RawHandle, original: RawHandle| {
            let own = live(own);
            // A reference comes to itself, to null or to a copy, so any other needs no search.
            let may_follow = |own: RawHandle| {
                own == original || self.slots.links(own.slot()).archetype == original.slot()
            };
            own.is_none_or(may_follow)
                && own == live(self.instanced_as(instance, original, leaf.mode))
        };
        if let Shape::Handle { .. } = value.ty().shape {
            return Some(same(value.handle(), original.handle()));
        }
        let (own, _) = value.as_run()?.as_handle_words()?;
        let (originals, _) = original.as_run()?.as_handle_words()?;
        let agree = |(&a, &b): (&Option<_>, &Option<_>)| {
            a.zip(b).map_or(a.is_some() == b.is_some(), |(a, b)| same(a, b))
        };
        Some(own.len() == originals.len() && own.iter().zip(originals).all(agree))
    }

    /// Whether two values are the same to a reader, for whom a stale reference is null. So the end
    /// of a subobject does not turn the references to it into overrides.
    pub(super) fn agree(&self, a: View<'_>, b: View<'_>) -> bool {
        let without_stale = |value: View<'_>| {
            let mut copy = value.to_owned_value();
            let unless_stale = |it, _| self.slots.resolve(it).map_or(RawHandle::NULL, |_| it);
            redirect_references(copy.as_mut(), RefMode::empty(), &unless_stale);
            copy
        };
        let is_stale = |it| self.is_stale(it);
        identical(a, b)
            || (refers_to(a, is_stale) || refers_to(b, is_stale))
                && identical(without_stale(a).view(), without_stale(b).view())
    }

    pub(super) fn is_stale(&self, reference: RawHandle) -> bool {
        !reference.is_null() && self.slots.resolve(reference).is_none()
    }

    /// How many of the object's properties its archetype has too. A CDO's archetype lacks some.
    #[inline]
    pub(crate) fn inherited_count(&self, slot: Slot) -> usize {
        let archetype = self.slots.links(slot).archetype;
        archetype.some().map_or(0, |archetype| self.class_info(archetype).properties.len())
    }

    /// The value that the property has unless it is overridden.
    pub(crate) fn inherited(&self, slot: Slot, property: usize) -> Inherited<'_> {
        self.instanced(slot, property, self.property(self.slots.links(slot).archetype, property))
    }

    /// The leaves that are pinned or differ from the archetype's, `transient` ones included.
    pub(crate) fn own_leaves(&self, slot: Slot) -> LeafSet {
        let mut own = self.chosen_leaves(slot);
        if self.slots.class(slot).supervisor.is_some() {
            let leaves = &self.class_info(slot).leaves;
            let inherited = (0..self.inherited_count(slot)).flat_map(|it| leaves.of_property(it));
            inherited.filter(|&at| self.is_placement(slot, at)).for_each(|at| own.set(at, true));
        }
        own
    }

    /// As `own_leaves`, without those that only the engine pins.
    pub(crate) fn chosen_leaves(&self, slot: Slot) -> LeafSet {
        let (leaves, mut own) = (&self.class_info(slot).leaves, LeafSet::default());
        let (pins, archetype) = (self.pins(slot), self.slots.links(slot).archetype);
        let Some(archetype) = archetype.some() else { return own };
        let (values, originals) = (self.properties(slot), self.properties(archetype));
        for property in 0..self.inherited_count(slot) {
            let (value, mut inherited) = (values(property), None);
            for at in leaves.of_property(property) {
                let (leaf, value) = (&leaves[at], leaves[at].of(value));
                let mut differs = || {
                    let original = leaf.of(originals(property));
                    !self.follows(slot, leaf, value, original).unwrap_or_else(|| {
                        let inherited =
                            inherited.get_or_insert_with(|| self.inherited(slot, property));
                        self.agree(value, leaf.of(inherited.as_ref()))
                    })
                };
                if pins.is_some_and(|pins| pins.contains(at)) || differs() {
                    own.set(at, true);
                }
            }
        }
        own
    }

    /// Such a property holds derived state. A difference in it is left alone, but is no override.
    pub(super) fn is_transient_leaf(&self, slot: Slot, leaf: usize) -> bool {
        let class = self.class_info(slot);
        class.properties[class.leaves[leaf].property].flags().contains(PropertyFlags::TRANSIENT)
    }

    /// A copy of the property in which the chosen leaves come from `source`, unless that changes nothing.
    pub(super) fn merged(
        &self,
        slot: Slot,
        property: usize,
        source: View<'_>,
        mut choose: impl FnMut(usize) -> bool,
    ) -> Option<OwnedValue> {
        let (leaves, value) = (&self.class_info(slot).leaves, self.property(slot, property));
        let mut merged: Option<OwnedValue> = None;
        for at in leaves.of_property(property) {
            let leaf = &leaves[at];
            if choose(at) && !identical(leaf.of(value), leaf.of(source)) {
                if leaf.suffix.is_empty() {
                    return Some(source.to_owned_value());
                }
                leaf.of_mut(merged.get_or_insert_with(|| value.to_owned_value()).as_mut())
                    .assign(leaf.of(source));
            }
        }
        merged
    }

    /// The indices of the properties in the PostConstructLink of a class that has its CDO.
    pub(crate) fn post_construct_link(&self, class: ClassId) -> Vec<usize> {
        let mut link = Vec::new();
        for class in self.classes[class].lineage.iter().rev().map(|it| &self.classes[it.id]) {
            let Some(cdo) = class.cdo.filter(|_| !class.is_native()).map(RawHandle::slot) else {
                link.extend(&class.post_construct);
                break;
            };
            link.extend(self.inherited_count(cdo)..class.properties.len());
            link.extend(self.own_leaves(cdo).iter().map(|leaf| class.leaves[leaf].property));
        }
        link.sort_unstable();
        link.dedup();
        link
    }

    pub(super) fn leaf_name(&self, slot: Slot, leaf: usize) -> String {
        let class = self.class_info(slot);
        class.property_name(class.leaves[leaf].property) + &class.leaves[leaf].suffix
    }

    /// The outermost object that `slot` was instanced with.
    pub(crate) fn instancing_root(&self, slot: Slot) -> Slot {
        self.outers_from(slot).find(|&outer| !self.is_inherited_subobject(outer)).unwrap_or(slot)
    }

    /// Whether `child` is the copy of a subobject of its outer's archetype.
    pub(crate) fn is_inherited_subobject(&self, child: Slot) -> bool {
        let links = self.slots.links(child);
        links.outer != Slot::NONE
            && links.archetype != Slot::NONE
            && self.slots.links(links.archetype).outer.some()
                == Some(self.slots.links(links.outer).archetype)
    }
}
