//! The links between outers and the objects inside them.

use std::borrow::Cow;

use super::{CDO_PREFIX, Store};
use crate::handle::{RawHandle, Slot};
use crate::slots::{Entry, EntryMut, Flags, Links};

// `Slot::NONE` as an outer means the top level.
impl Store {
    #[inline]
    pub(crate) fn first_child(&self, outer: Slot) -> Slot {
        outer.some().map_or(self.top_level, |outer| self.slots.links(outer).first_child)
    }

    #[inline]
    fn first_child_mut(&mut self, outer: Slot) -> &mut Slot {
        match outer.some() {
            Some(outer) => &mut self.slots.links_mut(outer).first_child,
            None => &mut self.top_level,
        }
    }

    /// `first` and the siblings after it, including garbage that has not been swept yet.
    pub(crate) fn siblings_from(&self, first: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(first.some(), |&slot| self.slots.links(slot).next.some())
    }

    /// The live objects directly inside `outer`, in creation order.
    pub(crate) fn children(&self, outer: Slot) -> impl Iterator<Item = Slot> {
        self.siblings_from(self.first_child(outer)).filter(|&slot| self.slots.is_live(slot))
    }

    /// `slot`, its outer, and so on.
    pub(crate) fn outers_from(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(slot.some(), |&slot| self.slots.links(slot).outer.some())
    }

    pub(crate) fn is_within(&self, slot: Slot, root: Slot) -> bool {
        self.outers_from(slot).any(|outer| outer == root)
    }

    /// `root` and all inside it, outers first, including garbage that has not been swept yet.
    #[inline]
    pub(crate) fn tree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        self.tree_entries(root).map(|entry| entry.slot)
    }

    /// As `tree`, with what the walk has looked up anyway.
    #[inline]
    pub(crate) fn tree_entries(&self, root: Slot) -> impl Iterator<Item = Entry<'_>> {
        let mut upcoming = root;
        std::iter::from_fn(move || {
            let entry = self.slots.entry(upcoming.some()?);
            let mut above = entry;
            upcoming = entry.links.first_child;
            while upcoming == Slot::NONE && above.slot != root {
                upcoming = above.links.next;
                if upcoming == Slot::NONE {
                    above = self.slots.entry(above.links.outer);
                }
            }
            Some(entry)
        })
    }

    pub(crate) fn live_tree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        self.tree(root).filter(|&slot| self.slots.is_live(slot))
    }

    /// The live tree with each object after all that are inside it.
    pub(crate) fn inner_first(&self, root: Slot) -> Vec<RawHandle> {
        let outers_first = self.live_tree(root).map(|slot| (slot, self.slots.links(slot).outer));
        inner_first(outers_first).into_iter().map(|slot| self.slots.handle(slot)).collect()
    }

    /// Makes `child`, which is in no list, the last one in `outer`.
    pub(crate) fn attach(&mut self, child: Slot, outer: Slot) {
        self.arrivals += 1;
        let previous = match self.first_child(outer).some() {
            Some(first) => {
                let last = std::mem::replace(&mut self.slots.links_mut(first).previous, child);
                self.slots.links_mut(last).next = child;
                last
            }
            None => {
                *self.first_child_mut(outer) = child;
                outer.some().inspect(|&outer| self.slots.flags_mut(outer).insert(Flags::LINKED));
                child
            }
        };
        let EntryMut { flags, links, .. } = self.slots.entry_mut(child);
        (links.outer, links.previous, links.next) = (outer, previous, Slot::NONE);
        if outer != Slot::NONE {
            flags.insert(Flags::LINKED);
            if self.watching {
                self.note_attachment(child, outer);
            }
        }
    }

    /// As `attach`, but before the sibling `next`, unless that is `NONE`.
    pub(crate) fn attach_before(&mut self, child: Slot, outer: Slot, next: Slot) {
        self.attach(child, outer);
        if next == Slot::NONE {
            return;
        }
        // `attach` has told everyone; what is left is to move the child from the end.
        let (first, last) = (self.first_child(outer), self.slots.links(child).previous);
        self.slots.links_mut(last).next = Slot::NONE;
        self.slots.links_mut(first).previous = last;
        let previous = std::mem::replace(&mut self.slots.links_mut(next).previous, child);
        if next == first {
            *self.first_child_mut(outer) = child;
        } else {
            self.slots.links_mut(previous).next = child;
        }
        let links = self.slots.links_mut(child);
        (links.previous, links.next) = (previous, next);
        self.names.index_now(child, links.outer, links.name);
    }

    /// Takes `child` out of its outer's list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn detach(&mut self, child: Slot) {
        let Links { name, outer, next, previous, .. } = *self.slots.links(child);
        if self.watching {
            self.note_detachment(child);
        }
        let first = self.first_child(outer);
        self.names.forget_child(
            child,
            name,
            outer,
            if first == child { Slot::NONE } else { previous },
        );
        if first == child {
            *self.first_child_mut(outer) = next;
        } else {
            self.slots.links_mut(previous).next = next;
        }
        self.slots.links_mut(next.some().unwrap_or(first)).previous = previous;
    }

    pub(crate) fn path(&self, slot: Slot) -> String {
        self.path_below(slot, Slot::NONE)
    }

    /// The names from inside `root` down to `slot`.
    pub(crate) fn path_below(&self, slot: Slot, root: Slot) -> String {
        let outers = self.outers_from(slot).take_while(|&outer| outer != root);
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

    /// What a reference in the archetype of `instance` becomes in `instance`: the object made from
    /// its target, null if there is none, or the same if it leads outside the archetype's tree.
    pub(crate) fn instanced_reference(&self, instance: Slot, reference: RawHandle) -> RawHandle {
        let archetype_of = |slot: Slot| self.slots.links(slot).archetype;
        if self.slots.resolve(reference).is_none() || !self.is_template(reference.slot()) {
            return reference;
        }
        let route = || self.outers_from(reference.slot());
        let mut instances = self.outers_from(instance);
        let mut in_step = true;
        for archetype in self.outers_from(archetype_of(instance)) {
            let copy = instances.next().filter(|&copy| in_step && archetype_of(copy) == archetype);
            in_step = copy.is_some();
            if let Some(shared) = route().position(|slot| slot == archetype) {
                let made_from = |outer, template: Slot| {
                    self.children(outer).find(|&child| archetype_of(child) == template)
                };
                let target = copy.and_then(|top| match shared {
                    0 => Some(top),
                    1 => made_from(top, reference.slot()),
                    _ => Vec::from_iter(route().take(shared)).into_iter().try_rfold(top, made_from),
                });
                return target.map_or(RawHandle::NULL, |target| self.slots.handle(target));
            }
        }
        reference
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
