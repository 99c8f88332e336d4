//! The free slots that a pool takes next, with the addresses of their group.

use std::ptr::NonNull;

use super::{Block, prefetch};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};
use crate::slots::poison::unpoison;
use crate::slots::{Flags, Header, Links, SlotSet, Status, split};

/// How many bytes ahead memory is fetched. Stores leave the processor in order, so without this it
/// would wait for the cache lines of one or two objects at a time.
const OBJECTS_AHEAD: usize = 4096;
const LINKS_AHEAD: usize = 1024;
const CACHE_LINE: usize = 64;

/// It borrows nothing. While it has slots, their block must not be released (3).
pub(in crate::slots) struct Cursor {
    slots: SlotSet,
    /// Those of the slot `slots.first`.
    headers: NonNull<Header>,
    links: NonNull<Links>,
    values: NonNull<u8>,
    stride: usize,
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
        (index + 64..index + 128).step_by(8).for_each(|ahead| self.prefetch_header(ahead));
        // SAFETY: the index is in bounds of all three arrays (1).
        unsafe {
            let headers = NonNull::new_unchecked(self.headers.as_mut_ptr().add(index));
            let links = NonNull::new_unchecked(self.links.as_mut_ptr().add(index));
            let values = self.values.add(index * self.stride);
            Cursor { slots, headers, links, values, stride: self.stride }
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
    };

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
    fn prefetch_beyond(&self, Room { object, links }: Room) {
        prefetch(links.as_ptr().wrapping_byte_add(LINKS_AHEAD));
        let line = |at| prefetch(object.as_ptr().wrapping_add(OBJECTS_AHEAD + at * CACHE_LINE));
        (0..2).for_each(line);
        if self.stride > 2 * CACHE_LINE {
            (2..4).for_each(line);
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
        (status, flags): (&Status, &Flags),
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
            self.prefetch_beyond(room);
            unpoison(room.object, self.stride);
            write(room.object);
            self.slots.bits &= self.slots.bits.wrapping_sub(1);
            (header.status, header.flags) = (*status, *flags);
            (header.handle(Slot(self.slots.first + index as u32)), room)
        }
    }
}
