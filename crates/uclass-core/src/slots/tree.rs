//! The lists of siblings that make objects a tree. As an outer, `Slot::NONE` is the top level.

use std::iter::successors;

use super::block::prefetch;
use super::{Entry, EntryMut, Flags, Links, SlotSet, Slots, Status, split};
use crate::handle::Slot;

/// How many slots beyond the one that a walk is at have their links fetched into the cache.
const LINKS_AHEAD: usize = 32;

impl Slots {
    #[inline]
    pub(crate) fn first_child(&self, outer: Slot) -> Slot {
        outer.some().map_or(self.top_level, |outer| self.links(outer).first_child)
    }

    #[inline]
    fn first_child_mut(&mut self, outer: Slot) -> &mut Slot {
        match outer.some() {
            Some(outer) => &mut self.links_mut(outer).first_child,
            None => &mut self.top_level,
        }
    }

    /// `first` and the siblings after it, including garbage that has not been swept yet.
    #[inline]
    pub(crate) fn siblings_from(&self, first: Slot) -> impl Iterator<Item = Slot> {
        successors(first.some(), |&slot| self.links(slot).next.some())
    }

    /// The live objects directly inside `outer`, in the order in which they got there.
    #[inline]
    pub(crate) fn children(&self, outer: Slot) -> impl Iterator<Item = Slot> {
        self.siblings_from(self.first_child(outer)).filter(|&slot| self.is_live(slot))
    }

    /// `slot`, its outer, and so on.
    #[inline]
    pub(crate) fn outers_from(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        successors(slot.some(), |&slot| self.links(slot).outer.some())
    }

    /// The sibling before `child`, or `NONE` for the first.
    #[inline]
    pub(crate) fn elder_sibling(&self, child: Slot) -> Slot {
        let previous = self.links(child).previous;
        if self.links(previous).next == child { previous } else { Slot::NONE }
    }

    /// `root` and all inside it, outers first, including garbage that has not been swept yet.
    #[inline]
    pub(crate) fn tree(&self, root: Slot) -> impl Iterator<Item = Entry<'_>> {
        let mut upcoming = root;
        std::iter::from_fn(move || {
            let entry = self.entry(upcoming.some()?);
            // Trees that were made together are mostly walked together, as those of a level are.
            prefetch(std::ptr::from_ref(entry.links).wrapping_add(LINKS_AHEAD));
            let mut above = entry;
            upcoming = entry.links.first_child;
            while upcoming == Slot::NONE && above.slot != root {
                upcoming = above.links.next;
                if upcoming == Slot::NONE {
                    above = self.entry(above.links.outer);
                }
            }
            Some(entry)
        })
    }

    /// Makes `child`, which is in no list, the last one in `outer`.
    pub(crate) fn link(&mut self, child: Slot, outer: Slot) {
        let previous = match self.first_child(outer).some() {
            Some(first) => {
                let last = std::mem::replace(&mut self.links_mut(first).previous, child);
                self.links_mut(last).next = child;
                last
            }
            None => {
                *self.first_child_mut(outer) = child;
                outer.some().inspect(|&outer| self.flags_mut(outer).insert(Flags::LINKED));
                child
            }
        };
        let EntryMut { flags, links, .. } = self.entry_mut(child);
        (links.outer, links.previous, links.next) = (outer, previous, Slot::NONE);
        if outer != Slot::NONE {
            flags.insert(Flags::LINKED);
        }
    }

    /// Moves `child` in front of its sibling `next`.
    pub(crate) fn move_before(&mut self, child: Slot, next: Slot) {
        self.unlink(child);
        let outer = self.links(next).outer;
        let previous = std::mem::replace(&mut self.links_mut(next).previous, child);
        if next == self.first_child(outer) {
            *self.first_child_mut(outer) = child;
        } else {
            self.links_mut(previous).next = child;
        }
        let links = self.links_mut(child);
        (links.previous, links.next) = (previous, next);
    }

    /// Takes `child` out of its outer's list. Its own links stay as they are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn unlink(&mut self, child: Slot) {
        let links = *self.links(child);
        self.unlink_run(child, links);
    }

    /// As `unlink` for `start` and the siblings after it, up to `links.next`. The other links are `start`'s.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn unlink_run(&mut self, start: Slot, Links { outer, next, previous, .. }: Links) {
        let first = self.first_child(outer);
        if first == start {
            *self.first_child_mut(outer) = next;
        } else {
            self.links_mut(previous).next = next;
        }
        self.links_mut(next.some().unwrap_or(first)).previous = previous;
    }

    /// Takes the first slots out of the set, as long as each is the next sibling of the one before and
    /// none is owned, or else one. They go on to `status`. Returns what `unlink_run` needs, unless that one
    /// is owned.
    #[inline]
    pub(crate) fn take_run(&mut self, set: &mut SlotSet, status: Status) -> Option<(Slot, Links)> {
        let start = set.next()?;
        let block = self.block_mut(split(start).0);
        let mut entry = block.entry_mut(start, split(start).1)?;
        entry.set_status(status);
        let mut links = (!entry.flags.contains(Flags::OWNED)).then_some(*entry.links)?;
        while set.first() == Some(links.next)
            && let Some(mut entry) = block.entry_mut(links.next, split(links.next).1)
            && !entry.flags.contains(Flags::OWNED)
        {
            entry.set_status(status);
            links.next = entry.links.next;
            set.next();
        }
        Some((start, links))
    }

    /// For the end of the store, when every object is dead.
    pub(crate) fn clear_top_level(&mut self) {
        self.top_level = Slot::NONE;
    }
}
