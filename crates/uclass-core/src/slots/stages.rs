//! The stage and colour of each object, and the holds that running hooks have on their slots.

#![allow(unsafe_code)]

use super::{BOTH_COLOURS, Flags, SlotSet, Slots, Status, split};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};

impl Slots {
    /// The objects whose hooks are running, innermost last.
    #[inline]
    pub(crate) fn held(&self) -> &[Slot] {
        &self.held
    }

    #[inline]
    pub(crate) fn is_held(&self, slot: Slot) -> bool {
        self.held.contains(&slot)
    }

    /// Keeps the slot from being freed, so that a hook can rely on its object's address.
    #[inline]
    pub(crate) fn hold(&mut self, slot: Slot) {
        self.held.push(slot);
    }

    /// Moves the hold at that position of `held` to `slot`.
    ///
    /// # Safety
    /// It must be the latest hold, and the address that it protects may not be used again.
    #[inline]
    pub(crate) unsafe fn move_hold(&mut self, position: usize, slot: Slot) {
        // SAFETY: there is a hold at that position, as the caller promises.
        *unsafe { self.held.get_unchecked_mut(position) } = slot;
    }

    /// # Safety
    /// The address that the latest hold protects may not be used again.
    #[inline]
    pub(crate) unsafe fn release_hold(&mut self) {
        self.held.pop();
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
