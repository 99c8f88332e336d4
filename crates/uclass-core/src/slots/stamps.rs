//! Which objects the list of recent changes covers.
//!
//! Each header has a one-byte stamp, and an object is covered while that is the store's present one.
//! So a write finds out from the header that it reads anyway, and a new stamp uncovers all at once.

use super::{Flags, Header, SlotSet, Slots, split};
use crate::handle::{RawHandle, Slot};

/// Stands for the time between two reads of changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp(u8);

impl Stamp {
    /// That of an uncovered object, and of a store that has no reader.
    pub(super) const NONE: Stamp = Stamp(0);
    pub(super) const FIRST: Stamp = Stamp(1);
}

/// Fewer objects than one in this many are uncovered one by one. That keeps the pass over all headers,
/// which is due when the stamps run out, in proportion to the changes.
const FEW: usize = 16;

impl Slots {
    /// Covers the slot's object and gives `found` its handle, unless it is covered, a template or not
    /// live. Tells whether it did.
    #[inline(always)]
    pub(crate) fn cover(&mut self, slot: Slot, found: impl FnOnce(RawHandle)) -> bool {
        let is_due =
            |header: &&Header| header.stamp != self.stamp && header.is_instance(self.visible);
        let Some(header) = self.header(slot).filter(is_due) else { return false };
        // Before the stamp is set, or the compiler would check again what the caller has checked.
        found(header.handle(slot));
        let (block, index) = split(slot);
        self.blocks[block].set_stamp(index, self.stamp);
        true
    }

    /// As `cover` for each of `slots`.
    #[inline]
    pub(crate) fn cover_all(&mut self, slots: SlotSet, mut found: impl FnMut(RawHandle)) {
        let (stamp, visible) = (self.stamp, self.visible);
        let block = self.block_mut(split(Slot(slots.first)).0);
        for slot in slots {
            let (_, index) = split(slot);
            let header = block.headers()[index];
            let is_live = visible >> header.status as u32 & 1 == 1;
            if header.stamp != stamp && !header.flags.contains(Flags::TEMPLATE) && is_live {
                block.set_stamp(index, stamp);
                found(header.handle(slot));
            }
        }
    }

    /// The flags that any of `slots` has.
    #[inline]
    pub(crate) fn flags_of_any(&self, slots: SlotSet) -> Flags {
        let headers = self.block(split(Slot(slots.first)).0).headers();
        slots.fold(Flags::empty(), |all, slot| all | headers[split(slot).1].flags)
    }

    /// Uncovers all objects, which are among `covered`. With `has_readers`, those that a copier makes
    /// from now on are covered from the start.
    pub(crate) fn uncover(
        &mut self,
        covered: impl ExactSizeIterator<Item = Slot>,
        has_readers: bool,
    ) {
        // The last reader may go between the making of objects and their listing.
        let is_last = !has_readers && self.stamp != Stamp::NONE;
        if covered.len() <= self.end() as usize / FEW && !is_last {
            for (block, index) in covered.map(split) {
                self.blocks[block].set_stamp(index, Stamp::NONE);
            }
        } else if let Some(next) = self.latest_stamp.0.checked_add(1) {
            self.latest_stamp = Stamp(next);
        } else {
            for block in &mut self.blocks {
                (0..block.headers().len()).for_each(|index| block.set_stamp(index, Stamp::NONE));
            }
            self.latest_stamp = Stamp::FIRST;
        }
        self.stamp = if has_readers { self.latest_stamp } else { Stamp::NONE };
    }
}
