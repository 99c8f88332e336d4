//! Finding an object's child by its name.
//!
//! A large outer gets a hash index at its first search, which each later search extends by the
//! children that have been appended since. So adding a child hashes nothing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::Name;
use crate::handle::Slot;
use crate::hash::{HashMap, SeededMap};
use crate::slots::Slots;

/// Up to this many children are searched one by one.
const MOST_UNINDEXED: usize = 16;

#[derive(Default)]
pub(crate) struct Indices {
    /// Behind a lock, since a search takes `&Objects`.
    by_outer: Mutex<HashMap<Slot, ChildIndex>>,
    /// The outer whose index was used last, plus one. A search in it goes straight there.
    last_used: AtomicU64,
}

/// The children of one outer by name, from the first one up to `last`.
struct ChildIndex {
    by_name: SeededMap<Name, Slot>,
    last: Slot,
}

impl Indices {
    /// The live child of `outer` that has that name.
    pub(crate) fn find(&self, slots: &Slots, outer: Slot, name: Name) -> Option<Slot> {
        if self.last_used.load(Relaxed) != u64::from(outer.0) + 1 {
            let mut child = slots.first_child(outer);
            for _ in 0..MOST_UNINDEXED + 1 {
                let links = slots.links(child.some()?);
                if links.name == name && slots.is_live(child) {
                    return Some(child);
                }
                child = links.next;
            }
        }
        self.find_in_index(slots, outer, name)
    }

    #[inline(never)]
    fn find_in_index(&self, slots: &Slots, outer: Slot, name: Name) -> Option<Slot> {
        self.last_used.store(u64::from(outer.0) + 1, Relaxed);
        let mut indices = self.by_outer.lock();
        let empty = || ChildIndex { by_name: SeededMap::default(), last: Slot::NONE };
        let index = indices.entry(outer).or_insert_with(empty);
        let after = |last| slots.links(last).next;
        for child in slots.siblings_from(index.last.some().map_or(slots.first_child(outer), after))
        {
            if slots.is_live(child) {
                index.by_name.insert(slots.links(child).name, child);
            }
            index.last = child;
        }
        let has_name = |&child: &Slot| slots.links(child).name == name && slots.is_live(child);
        index.by_name.get(&name).copied().filter(has_name)
    }

    /// Files a child that the next search would miss, since it has been renamed from `old` or has
    /// been put in the middle of its list.
    pub(crate) fn refile(&mut self, slots: &Slots, child: Slot, old: Name) {
        let links = slots.links(child);
        if let Some(index) = self.by_outer.get_mut().get_mut(&links.outer) {
            index.remove(old, child);
            index.by_name.insert(links.name, child);
        }
    }

    /// Must precede the child's leaving its list.
    #[inline]
    pub(crate) fn forget_child(&mut self, slots: &Slots, child: Slot) {
        if !self.by_outer.get_mut().is_empty() {
            self.remove_child(slots, child);
        }
    }

    #[inline(never)]
    fn remove_child(&mut self, slots: &Slots, child: Slot) {
        let links = slots.links(child);
        let Some(index) = self.by_outer.get_mut().get_mut(&links.outer) else { return };
        index.remove(links.name, child);
        if index.last == child {
            index.last = slots.elder_sibling(child);
        }
    }

    #[inline]
    pub(crate) fn forget_outer(&mut self, outer: Slot) {
        if !self.by_outer.get_mut().is_empty() {
            self.remove_index(outer);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&mut self) -> bool {
        self.by_outer.get_mut().is_empty()
    }

    #[inline(never)]
    fn remove_index(&mut self, outer: Slot) {
        if self.by_outer.get_mut().remove(&outer).is_some() {
            *self.last_used.get_mut() = 0;
        }
    }
}

impl ChildIndex {
    /// Garbage that awaits its sweep may have passed its name on already.
    fn remove(&mut self, name: Name, child: Slot) {
        if self.by_name.get(&name) == Some(&child) {
            self.by_name.remove(&name);
        }
        if self.by_name.capacity() > 1024.max(8 * self.by_name.len()) {
            self.by_name.shrink_to(2 * self.by_name.len());
        }
    }
}
