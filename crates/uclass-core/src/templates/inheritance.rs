//! Comparing an object with its archetype.
//!
//! The two cannot be compared as they are: a reference from a template to its own subobject is, in
//! an instance, a reference to that instance's copy. So the archetype's values are *instanced* first.

use std::ops::Range;

use crate::PropertyFlags;
use crate::class::{Leaf, LeafSet, Leaves};
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::reflect::{
    OwnedValue, RefMode, Shape, View, for_each_reference, holds_references, identical,
    redirect_references,
};

/// One object or template, seen against its archetype.
#[derive(Clone, Copy)]
pub(crate) struct Inheritance<'a> {
    heap: &'a Heap,
    slot: Slot,
}

/// An archetype's value as one of its instances would have it.
pub(crate) enum Instanced<'a> {
    Same(View<'a>),
    Redirected(OwnedValue),
}

impl Instanced<'_> {
    pub(crate) fn view(&self) -> View<'_> {
        match self {
            Instanced::Same(value) => *value,
            Instanced::Redirected(value) => value.view(),
        }
    }
}

/// Whether any reference in `value` passes `test`.
pub(crate) fn refers_to(value: View<'_>, test: impl Fn(RawHandle) -> bool) -> bool {
    let mut found = false;
    for_each_reference(value, RefMode::empty(), &mut |target, _| found |= test(target));
    found
}

impl<'a> Inheritance<'a> {
    #[inline]
    pub(crate) fn of(heap: &'a Heap, slot: Slot) -> Self {
        Inheritance { heap, slot }
    }

    /// The object's properties that its archetype has too. A CDO's archetype lacks some.
    #[inline]
    pub(crate) fn properties(self) -> Range<usize> {
        let archetype = self.heap.archetype(self.slot).some();
        0..archetype.map_or(0, |archetype| self.heap.class_info(archetype).properties.len())
    }

    #[inline]
    pub(crate) fn leaves(self) -> &'a Leaves {
        &self.heap.class_info(self.slot).leaves
    }

    /// The value that the object has.
    #[inline]
    pub(crate) fn own(self, property: usize) -> View<'a> {
        self.heap.property(self.slot, property)
    }

    /// The value that the object has unless it overrides it.
    pub(crate) fn inherited(self, property: usize) -> Instanced<'a> {
        self.instanced(property, self.heap.property(self.heap.archetype(self.slot), property))
    }

    /// What `value`, as that property of the archetype, comes to in the object.
    pub(crate) fn instanced(self, property: usize, value: View<'_>) -> Instanced<'_> {
        if !holds_references(value.ty()) {
            return Instanced::Same(value);
        }
        let flags = self.heap.class_info(self.slot).properties[property].flags();
        let mut copy = value.to_owned_value();
        let redirect = |target, mode| self.reference(target, mode);
        redirect_references(copy.as_mut(), RefMode::empty().within(flags), &redirect);
        Instanced::Redirected(copy)
    }

    /// What a reference that the archetype holds in that `mode` comes to in the object.
    pub(crate) fn reference(self, target: RawHandle, mode: RefMode) -> RawHandle {
        if mode.contains(RefMode::SHARED) {
            return target;
        }
        let own = self.counterpart(target);
        if own != target && mode.contains(RefMode::TRANSIENT) { RawHandle::NULL } else { own }
    }

    /// The object's copy of `target`: null if it has none, and `target` itself if that lies outside
    /// the archetype's tree.
    pub(crate) fn counterpart(self, target: RawHandle) -> RawHandle {
        let Inheritance { heap, slot } = self;
        if !heap.contains(target) || !heap.is_template(target.slot()) {
            return target;
        }
        let route = || heap.slots.outers_from(target.slot());
        let (mut instances, mut in_step) = (heap.slots.outers_from(slot), true);
        // Climbs both trees to where the target branches off, and goes down the same way in the copy.
        for archetype in heap.slots.outers_from(heap.archetype(slot)) {
            let copy =
                instances.next().filter(|&copy| in_step && heap.archetype(copy) == archetype);
            in_step = copy.is_some();
            if let Some(depth) = route().position(|outer| outer == archetype) {
                let made_from = |outer, original| heap.child_made_from(outer, original);
                let found = copy.and_then(|top| match depth {
                    0 => Some(top),
                    1 => made_from(top, target.slot()),
                    _ => Vec::from_iter(route().take(depth)).into_iter().try_rfold(top, made_from),
                });
                return found.map_or(RawHandle::NULL, |found| heap.handle(found));
            }
        }
        target
    }

    /// Whether the object's `value` of a leaf is what the archetype's `original` comes to. `None` if
    /// its references lie too deep to tell that without a copy.
    #[inline]
    fn follows(self, leaf: &Leaf, value: View<'_>, original: View<'_>) -> Option<bool> {
        let heap = self.heap;
        let same = |own: RawHandle, original: RawHandle| {
            let own = heap.or_null(own);
            // A reference comes to itself, to null or to a copy, so any other needs no search.
            (own.is_null() || own == original || heap.archetype(own.slot()) == original.slot())
                && own == heap.or_null(self.reference(original, leaf.mode))
        };
        if let Shape::Handle { .. } = value.ty().shape {
            let (own, original) = (value.handle(), original.handle());
            return Some(own.is_null() && original.is_null() || same(own, original));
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
    pub(crate) fn agree(self, a: View<'_>, b: View<'_>) -> bool {
        let is_stale = |target| self.heap.is_stale(target);
        identical(a, b)
            || (refers_to(a, is_stale) || refers_to(b, is_stale))
                && identical(self.heap.without_stale(a).view(), self.heap.without_stale(b).view())
    }

    /// The inherited leaves that differ from the archetype's or are among `pins`.
    pub(super) fn differing_or(self, pins: Option<&LeafSet>) -> LeafSet {
        let mut found = LeafSet::default();
        let Some(archetype) = self.heap.archetype(self.slot).some() else { return found };
        let (own, original) = (self.heap.leaf_values(self.slot), self.heap.leaf_values(archetype));
        let (leaves, mut instanced) = (self.leaves().of_first(self.properties().end), None);
        let objects = self.heap.slots.object(self.slot).zip(self.heap.slots.object(archetype));
        let same = objects.map_or(0, |(own, other)| own.same_places(other, &self.leaves().places));
        let mut open = !same | pins.map_or(0, LeafSet::first_bits);
        let first = std::iter::from_fn(|| {
            let at = (open != 0).then(|| open.trailing_zeros() as usize)?;
            open &= open - 1;
            Some(at)
        });
        for at in first.chain(u64::BITS as usize..).take_while(|&at| at < leaves.len()) {
            let leaf = &leaves[at];
            let agrees = match leaf.holds_references {
                _ if pins.is_some_and(|pins| pins.contains(at)) => false,
                true => self.references_agree(leaf, own(at), original(at), &mut instanced),
                false => identical(own(at), original(at)),
            };
            if !agrees {
                found.set(at, true);
            }
        }
        found
    }

    /// As `follows`, at any depth. `instanced` keeps the last property that had to be copied for it.
    #[inline(never)]
    fn references_agree(
        self,
        leaf: &Leaf,
        value: View<'_>,
        original: View<'_>,
        instanced: &mut Option<(usize, Instanced<'a>)>,
    ) -> bool {
        self.follows(leaf, value, original).unwrap_or_else(|| {
            instanced.take_if(|(property, _)| *property != leaf.property);
            let (_, inherited) =
                instanced.get_or_insert_with(|| (leaf.property, self.inherited(leaf.property)));
            self.agree(value, leaf.of(inherited.view()))
        })
    }

    /// Such a leaf holds derived state. A difference in it is left alone, but is no override.
    pub(crate) fn is_transient(self, leaf: usize) -> bool {
        let class = self.heap.class_info(self.slot);
        class.properties[class.leaves[leaf].property].flags().contains(PropertyFlags::TRANSIENT)
    }

    /// The leaf's path, such as `stats.health`.
    pub(crate) fn leaf_name(self, leaf: usize) -> String {
        let class = self.heap.class_info(self.slot);
        class.property_name(class.leaves[leaf].property) + &class.leaves[leaf].suffix
    }

    /// A copy of the object's property in which the leaves that `choose` picks come from `source`,
    /// unless that changes nothing.
    pub(crate) fn merged(
        self,
        property: usize,
        source: View<'_>,
        mut choose: impl FnMut(usize) -> bool,
    ) -> Option<OwnedValue> {
        let (leaves, value) = (self.leaves(), self.own(property));
        let mut merged: Option<OwnedValue> = None;
        for at in leaves.of_property(property) {
            let leaf = &leaves[at];
            if choose(at) && !identical(leaf.of(value), leaf.of(source)) {
                if leaf.suffix.is_empty() {
                    return Some(source.to_owned_value());
                }
                let merged = merged.get_or_insert_with(|| value.to_owned_value());
                leaf.of_mut(merged.as_mut()).assign(leaf.of(source));
            }
        }
        merged
    }
}
