//! Finding many objects of one block in a row, with hooks running in between.

use std::ptr::{self, NonNull};

use super::{Block, prefetch};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};
use crate::slots::{Header, Slots, split};

/// How many headers beyond the one that is read are fetched into the cache.
const HEADERS_AHEAD: usize = 64;

/// Where a block's arrays are. It borrows nothing, and is good until the block is released (3).
#[derive(Clone, Copy)]
pub(crate) struct BlockView {
    first: u32,
    len: u32,
    headers: *const Header,
    values: NonNull<u8>,
    stride: usize,
}

/// A place in an object that is worth fetching into the cache. Nothing is ever read through it, so it
/// may outlive the object.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct CacheHint(pub usize);

impl CacheHint {
    #[inline]
    pub fn fetch(self) {
        prefetch(ptr::without_provenance::<u8>(self.0));
    }
}

impl Slots {
    /// For the bytes at `offset` in the slot's object.
    pub(crate) fn cache_hint(&self, slot: Slot, offset: usize) -> CacheHint {
        CacheHint(self.address(slot).map_or(0, |object| object.addr().get().wrapping_add(offset)))
    }

    /// The view of the block that has the slot, and its class.
    pub(crate) fn view(&self, slot: Slot) -> Option<(BlockView, &'static Linked)> {
        let (block, index) = split(slot);
        let Block { headers, values, stride, class, .. } = self.blocks.get(block)?;
        let (first, len) = (slot.0 - index as u32, headers.len() as u32);
        let view =
            BlockView { first, len, headers: headers.as_ptr(), values: *values, stride: *stride };
        view.has(slot).then_some((view, *class))
    }
}

impl BlockView {
    pub(crate) const EMPTY: BlockView = BlockView {
        first: 0,
        len: 0,
        headers: ptr::null(),
        values: NonNull::dangling(),
        stride: 0,
    };

    #[inline]
    pub(crate) fn has(&self, slot: Slot) -> bool {
        slot.0.wrapping_sub(self.first) < self.len
    }

    /// The address of the handle's object, if that is live and no template.
    ///
    /// # Safety
    /// The view must have the slot, and be of a block of `slots` that has not been released since.
    #[inline]
    pub(crate) unsafe fn locate(&self, slots: &Slots, handle: RawHandle) -> Option<NonNull<u8>> {
        let index = handle.slot().0.wrapping_sub(self.first) as usize;
        // SAFETY: the block is there, the index is in bounds, and `slots` is borrowed.
        let header = unsafe { &*self.headers.add(index) };
        prefetch(self.headers.wrapping_add(index + HEADERS_AHEAD));
        let is_wanted =
            header.generation.get() == handle.generation() && header.is_instance(slots.visible);
        // SAFETY: the index is in bounds (1).
        is_wanted.then(|| unsafe { self.values.add(index * self.stride) })
    }
}
