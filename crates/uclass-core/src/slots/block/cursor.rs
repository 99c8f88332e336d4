//! The free slots that a pool takes next, with the addresses of their group.

use std::ptr::{NonNull, without_provenance};

use super::{Block, CACHE_LINE, prefetch};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};
use crate::slots::poison::unpoison;
use crate::slots::{Flags, Header, Links, SlotSet, Stamp, Status, split};

/// It borrows nothing. While it has slots, their block must not be released (3).
pub(in crate::slots) struct Cursor {
    slots: SlotSet,
    /// Those of the slot `slots.first`.
    headers: NonNull<Header>,
    links: NonNull<Links>,
    values: NonNull<u8>,
    stride: usize,
    /// The addresses of the group that the pool takes after this one, which are only fetched. Stores
    /// leave the processor in order, so it would wait for the lines of one or two objects at a time.
    next_links: usize,
    next_values: usize,
}

// SAFETY: the pointers are followed only while the block that they lead into is borrowed mutably.
unsafe impl Send for Cursor {}
// SAFETY: as above.
unsafe impl Sync for Cursor {}

/// Where a new object and its links go. Both stay valid as long as the block.
#[derive(Clone, Copy)]
pub(in crate::slots) struct Room {
    pub(in crate::slots) object: NonNull<u8>,
    pub(in crate::slots) links: NonNull<Links>,
}

impl Room {
    pub(in crate::slots) const NOWHERE: Room =
        Room { object: NonNull::dangling(), links: NonNull::dangling() };
}

impl Block {
    /// `slots` are the block's own, and `class` is their pool's.
    pub(in crate::slots) fn cursor(&mut self, slots: SlotSet, class: &Linked) -> Cursor {
        let (_, index) = split(Slot(slots.first));
        let end = index + (u64::BITS - slots.bits.leading_zeros()) as usize;
        assert!(end <= self.headers.len() && std::ptr::eq(class, self.class));
        // SAFETY: the index is in bounds of all three arrays (1).
        unsafe {
            let headers = NonNull::new_unchecked(self.headers.as_mut_ptr().add(index));
            let links = NonNull::new_unchecked(self.links.as_mut_ptr().add(index));
            let values = self.values.add(index * self.stride);
            let (next_links, next_values) = (links.addr().get(), values.addr().get());
            Cursor { slots, headers, links, values, stride: self.stride, next_links, next_values }
        }
    }
}

impl Cursor {
    pub(in crate::slots) const EMPTY: Cursor = Cursor {
        slots: SlotSet { first: 0, bits: 0 },
        headers: NonNull::dangling(),
        links: NonNull::dangling(),
        values: NonNull::dangling(),
        stride: 0,
        next_links: 0,
        next_values: 0,
    };

    /// Has each fill fetch a slot of the group that starts at `index` in `block`.
    pub(in crate::slots) fn look_ahead(&mut self, block: &Block, index: usize) {
        let headers = index..index + SlotSet::GROUP as usize;
        headers.step_by(CACHE_LINE / size_of::<Header>()).for_each(|at| block.prefetch_header(at));
        self.next_links = block.links.as_ptr().wrapping_add(index).addr();
        self.next_values = block.values.as_ptr().wrapping_add(index * block.stride).addr();
    }

    #[inline]
    pub(in crate::slots) fn is_empty(&self) -> bool {
        self.slots.bits == 0
    }

    /// The first slot of its group.
    #[inline]
    pub(in crate::slots) fn group(&self) -> Slot {
        Slot(self.slots.first)
    }

    #[inline]
    pub(in crate::slots) fn take(&mut self) -> Option<Slot> {
        self.slots.next()
    }

    pub(in crate::slots) fn take_all(&mut self) -> SlotSet {
        std::mem::replace(self, Cursor::EMPTY).slots
    }

    #[inline(always)]
    fn prefetch_next(&self, index: usize) {
        prefetch(without_provenance::<Links>(self.next_links).wrapping_add(index));
        let object = without_provenance::<u8>(self.next_values).wrapping_add(index * self.stride);
        let line = |at| prefetch(object.wrapping_add(at * CACHE_LINE));
        (0..2).for_each(line);
        if self.stride > 2 * CACHE_LINE {
            (2..4).for_each(line);
            if self.stride > 4 * CACHE_LINE {
                (4..8).for_each(line);
            }
        }
    }

    /// Has `write` make an object in the next slot, and takes that slot unless it unwinds.
    ///
    /// # Safety
    /// The cursor must not be empty, and its block must be borrowed mutably. `write` must leave an
    /// object of the block's class at the address that it gets. `status` must not be `Vacant`.
    #[inline(always)]
    pub(in crate::slots) unsafe fn fill(
        &mut self,
        (status, stamp, flags): (&Status, &Stamp, &Flags),
        write: impl FnOnce(NonNull<u8>),
    ) -> (RawHandle, Room) {
        // SAFETY: as the caller promises. Each of the slots is in bounds, as `cursor` has checked.
        unsafe {
            std::hint::assert_unchecked(!self.is_empty());
            let index = self.slots.bits.trailing_zeros() as usize;
            let room =
                Room { object: self.values.add(index * self.stride), links: self.links.add(index) };
            let header = self.headers.add(index).as_mut();
            assert!(header.status == Status::Vacant, "an object goes into a vacant slot");
            unpoison(room.object, self.stride);
            self.prefetch_next(index);
            write(room.object);
            self.slots.bits &= self.slots.bits.wrapping_sub(1);
            (header.status, header.stamp, header.flags) = (*status, *stamp, *flags);
            (header.handle(Slot(self.slots.first + index as u32)), room)
        }
    }
}
