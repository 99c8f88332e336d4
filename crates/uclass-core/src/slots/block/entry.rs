//! All that belongs to one slot, found with one lookup.

use std::ptr::NonNull;

use super::Block;
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, Header, Links, Status};

/// What the store keeps about the object in a slot.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) slot: Slot,
    pub(crate) header: &'a Header,
    pub(crate) links: &'a Links,
    pub(crate) class: &'static Linked,
}

impl Entry<'_> {
    #[inline]
    pub(crate) fn handle(self) -> RawHandle {
        self.header.handle(self.slot)
    }
}

/// As `Entry`, for changes.
pub(crate) struct EntryMut<'a> {
    pub(crate) handle: RawHandle,
    status: &'a mut Status,
    pub(crate) flags: &'a mut Flags,
    pub(crate) links: &'a mut Links,
    pub(crate) class: &'static Linked,
}

impl EntryMut<'_> {
    #[inline]
    pub(crate) fn status(&self) -> Status {
        *self.status
    }

    /// Moves the object on to another stage.
    #[inline]
    pub(crate) fn set_status(&mut self, status: Status) {
        assert!(*self.status != Status::Vacant && status != Status::Vacant);
        *self.status = status;
    }
}

impl Block {
    /// It stays valid across borrows of the block (3).
    #[inline]
    pub(in crate::slots) fn links_address(&mut self, index: usize) -> Option<NonNull<Links>> {
        // SAFETY: there are as many links as headers (1), and a vector has an address.
        let address = || unsafe { NonNull::new_unchecked(self.links.as_mut_ptr().add(index)) };
        (index < self.headers.len()).then(address)
    }

    #[inline]
    pub(in crate::slots) fn entry(&self, slot: Slot, index: usize) -> Option<Entry<'_>> {
        let header = self.headers.get(index)?;
        // SAFETY: there are as many links as headers (1).
        let links = unsafe { self.links.get_unchecked(index) };
        Some(Entry { slot, header, links, class: self.class })
    }

    #[inline]
    pub(in crate::slots) fn entry_mut(&mut self, slot: Slot, index: usize) -> Option<EntryMut<'_>> {
        let header = self.headers.get_mut(index)?;
        let (handle, Header { status, flags, .. }) = (header.handle(slot), header);
        // SAFETY: as in `entry`.
        let links = unsafe { self.links.get_unchecked_mut(index) };
        Some(EntryMut { handle, status, flags, links, class: self.class })
    }
}
