//! The stage and colour of each object, and the pins of running hooks.

#![allow(unsafe_code, reason = "declares that removing a pin is the caller's promise")]

use super::{BOTH_COLOURS, Flags, SlotSet, Slots, Status, split};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};

impl Slots {
    #[inline]
    pub(crate) fn pins(&self) -> &[Slot] {
        &self.pins
    }

    #[inline]
    pub(crate) fn pin(&mut self, slot: Slot) {
        self.pins.push(slot);
    }

    /// Moves the last pin to `slot`.
    ///
    /// # Safety
    /// As for `unpin`.
    #[inline]
    pub(crate) unsafe fn repin(&mut self, slot: Slot) {
        *self.pins.last_mut().expect("there is a pin to move") = slot;
    }

    /// # Safety
    /// The address that the last pin protects may not be used again.
    #[inline]
    pub(crate) unsafe fn unpin(&mut self) {
        self.pins.pop();
    }

    #[inline]
    pub(crate) fn set_status(&mut self, slot: Slot, status: Status) {
        self.entry_mut(slot).set_status(status);
    }

    /// Moves those of `slots` that are at the stage `from` on to `to`, and takes them out of the set.
    /// Returns their number.
    #[inline]
    pub(crate) fn move_on(&mut self, slots: &mut SlotSet, from: Status, to: Status) -> usize {
        let (block, before) = (self.block_mut(split(Slot(slots.first)).0), slots.len());
        slots.retain(|slot| !block.move_on(split(slot).1, from, to));
        before - slots.len()
    }

    #[inline]
    pub(crate) fn reached(&self) -> Status {
        self.reached
    }

    #[inline]
    pub(crate) fn unreached(&self) -> Status {
        if self.reached == Status::Red { Status::Blue } else { Status::Red }
    }

    /// Makes every live object unreached, at the start of a collection.
    pub(crate) fn swap_colours(&mut self) {
        self.reached = self.unreached();
        self.visible = BOTH_COLOURS;
    }

    /// Makes the handles of all unreached objects stale at once.
    pub(crate) fn hide_unreached(&mut self) {
        self.visible = 1 << self.reached as u8;
    }

    /// Gives the handle's object the reached colour if it lacks it, and then returns its flags.
    #[inline]
    pub(crate) fn reach(&mut self, handle: RawHandle) -> Option<(&mut Flags, &'static Linked)> {
        let (reached, unreached) = (self.reached, self.unreached());
        let (block, index) = split(handle.slot());
        let mut entry = self.blocks.get_mut(block)?.entry_mut(handle.slot(), index)?;
        if entry.status() != unreached || entry.handle != handle {
            return None;
        }
        entry.set_status(reached);
        Some((entry.flags, entry.class))
    }
}
