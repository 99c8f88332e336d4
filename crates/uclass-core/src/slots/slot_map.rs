//! A map from slots, for keys that crowd into few blocks, as the objects of a class do.
//!
//! Neighbouring slots have neighbouring entries. In a hash map each search would miss the cache.

use crate::handle::Slot;

const PAGE: usize = 64;

pub(crate) struct SlotMap<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    len: usize,
}

struct Page<T> {
    entries: [Option<T>; PAGE],
    len: usize,
}

fn split(slot: Slot) -> (usize, usize) {
    (slot.0 as usize / PAGE, slot.0 as usize % PAGE)
}

impl<T> Default for SlotMap<T> {
    fn default() -> Self {
        SlotMap { pages: Vec::new(), len: 0 }
    }
}

impl<T> SlotMap<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        let (page, index) = split(slot);
        self.pages.get(page)?.as_ref()?.entries[index].as_ref()
    }

    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        let (page, index) = split(slot);
        self.pages.get_mut(page)?.as_mut()?.entries[index].as_mut()
    }

    pub(crate) fn insert(&mut self, slot: Slot, value: T) -> Option<T> {
        let (page, index) = split(slot);
        self.pages.resize_with(self.pages.len().max(page + 1), || None);
        let empty = || Box::new(Page { entries: [const { None }; PAGE], len: 0 });
        let page = self.pages[page].get_or_insert_with(empty);
        let old = page.entries[index].replace(value);
        if old.is_none() {
            page.len += 1;
            self.len += 1;
        }
        old
    }

    pub(crate) fn remove(&mut self, slot: Slot) -> Option<T> {
        let (page, index) = split(slot);
        let place = self.pages.get_mut(page)?;
        let page = place.as_mut()?;
        let value = page.entries[index].take()?;
        page.len -= 1;
        self.len -= 1;
        place.take_if(|page| page.len == 0);
        Some(value)
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.pages.into_iter().flatten().flat_map(|page| page.entries).flatten()
    }
}
