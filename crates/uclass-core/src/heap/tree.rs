//! Where objects are and what they are called. As an outer, `Slot::NONE` is the top level.

use std::borrow::Cow;

use super::Heap;
use crate::handle::{RawHandle, Slot};
use crate::naming::{CDO_PREFIX, Naming, check_spelling};
use crate::{Error, Name};

impl Heap {
    #[inline]
    pub(crate) fn name(&self, slot: Slot) -> Name {
        self.slots.links(slot).name
    }

    #[inline]
    pub(crate) fn outer(&self, slot: Slot) -> Slot {
        self.slots.links(slot).outer
    }

    #[inline]
    pub(crate) fn archetype(&self, slot: Slot) -> Slot {
        self.slots.links(slot).archetype
    }

    /// `slot`, its archetype, and so on.
    pub(crate) fn archetypes_from(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(slot.some(), |&slot| self.archetype(slot).some())
    }

    /// The object at the top level that `slot` is in, or itself.
    pub(crate) fn outermost(&self, slot: Slot) -> Slot {
        self.slots.outers_from(slot).last().unwrap_or(slot)
    }

    pub(crate) fn is_within(&self, slot: Slot, root: Slot) -> bool {
        self.slots.outers_from(slot).any(|outer| outer == root)
    }

    /// Whether the handle leads to a live object in the tree of `root`.
    pub(crate) fn leads_into(&self, handle: RawHandle, root: Slot) -> bool {
        self.contains(handle) && self.is_within(handle.slot(), root)
    }

    /// `root` and the live objects inside it, outers first.
    pub(crate) fn live_tree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        self.slots.tree(root).map(|entry| entry.slot).filter(|&slot| self.slots.is_live(slot))
    }

    /// The parked objects in the tree of `root`, outers first.
    pub(crate) fn parked_tree(&self, root: RawHandle) -> Vec<RawHandle> {
        let tree = self.slots.tree(root.slot()).map(|entry| entry.handle());
        tree.filter(|&object| self.is_parked(object)).collect()
    }

    /// The live tree with each object after all that are inside it.
    pub(crate) fn inner_first(&self, root: Slot) -> Vec<RawHandle> {
        let outers_first = self.live_tree(root).map(|slot| (slot, self.outer(slot)));
        inner_first(outers_first).into_iter().map(|slot| self.handle(slot)).collect()
    }

    /// Whether `child` is the copy of a subobject of its outer's archetype.
    pub(crate) fn is_inherited_subobject(&self, child: Slot) -> bool {
        let links = self.slots.links(child);
        links.outer != Slot::NONE
            && links.archetype != Slot::NONE
            && self.outer(links.archetype).some() == Some(self.archetype(links.outer))
    }

    /// The outermost object that `slot` was instanced with.
    pub(crate) fn instancing_root(&self, slot: Slot) -> Slot {
        let mut outers = self.slots.outers_from(slot);
        outers.find(|&outer| !self.is_inherited_subobject(outer)).unwrap_or(slot)
    }

    /// The first child of `outer` that was made from `original`.
    pub(crate) fn child_made_from(&self, outer: Slot, original: Slot) -> Option<Slot> {
        self.slots.children(outer).find(|&child| self.archetype(child) == original)
    }

    #[inline]
    pub(crate) fn child_named(&self, outer: Slot, name: Name) -> Option<Slot> {
        self.names.indices.find(&self.slots, outer, name)
    }

    /// Follows names separated by `/`.
    pub(crate) fn descend(&self, from: Slot, path: &str) -> Option<Slot> {
        path.split('/').try_fold(from, |outer, name| self.child_named(outer, Name::existing(name)?))
    }

    /// The names from the top level down to `slot`, joined by `/`.
    pub(crate) fn path(&self, slot: Slot) -> String {
        let outers = self.slots.outers_from(slot);
        let mut names: Vec<_> = outers.map(|outer| self.path_segment(outer)).collect();
        names.reverse();
        names.join("/")
    }

    /// The object's name, but with its package for a CDO that the short name would not find.
    fn path_segment(&self, slot: Slot) -> Cow<'static, str> {
        let class = self.class_info(slot);
        let finds_it = || self.classes.find(class.name()).is_ok_and(|found| found.id == class.id);
        if self.is_cdo(slot) && !finds_it() {
            format!("{CDO_PREFIX}{}", class.qualified_name()).into()
        } else {
            self.slots.links(slot).name.text()
        }
    }

    /// Checks that an object in `outer` can be named so, before anything changes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn check_naming(&self, outer: Slot, naming: Naming) -> Result<(), Error> {
        match naming {
            Naming::Generated => Ok(()),
            Naming::Unique(name) => check_spelling(name),
            Naming::Exact(name) => self.check_name_is_free(outer, name),
        }
    }

    pub(crate) fn check_name_is_free(&self, outer: Slot, name: Name) -> Result<(), Error> {
        check_spelling(name)?;
        if self.names.is_reserved(&self.slots, outer, name) {
            let reason = "it is reserved for a destroyed object that an undo can bring back";
            return Err(Error::InvalidName { name: name.to_string(), reason });
        }
        self.child_named(outer, name).map_or(Ok(()), |_| Err(self.name_taken(outer, name)))
    }

    pub(crate) fn name_taken(&self, outer: Slot, name: Name) -> Error {
        let outer = outer.some().map(|outer| self.path(outer));
        Error::NameTaken { name: name.to_string(), outer }
    }

    /// The object's name if that is free in `outer`, and otherwise its stem with a new number.
    pub(crate) fn unique_name(&mut self, slot: Slot, outer: Slot) -> Name {
        let name = self.name(slot);
        self.names.claim_unique(&mut self.slots, outer, name)
    }
}

/// Turns a depth-first listing of items with their outers into one with each after all inside it.
pub(crate) fn inner_first<T: PartialEq>(outers_first: impl Iterator<Item = (T, T)>) -> Vec<T> {
    let (mut order, mut open) = (Vec::new(), Vec::new());
    for (item, outer) in outers_first {
        order.extend(std::iter::from_fn(|| open.pop_if(|open| *open != outer)));
        open.push(item);
    }
    order.extend(open.into_iter().rev());
    order
}
