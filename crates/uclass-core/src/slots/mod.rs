//! The memory of a store: objects at stable addresses, in blocks by native class.
//!
//! A slot's number gives its block and its index there, so the header and the object are found by
//! two independent loads.

mod allocation;
mod block;
mod column;
mod copier;
mod header;
mod pages;
mod poison;
mod pool;
mod slot_map;
mod stages;
mod stamps;
mod tree;

use std::ptr::NonNull;

use block::Block;
pub use block::CacheHint;
pub(crate) use block::{BlockView, Entry, EntryMut};
pub use column::DeclaredColumn;
use copier::Epoch;
pub(crate) use copier::{Copier, ListFix, Original, WordFix};
pub(crate) use header::{Flags, Header, Links, Status, Watchers};
pub(crate) use pool::{GroupSet, PoolId, SlotSet};
use pool::{Pool, Vacancies};
pub(crate) use slot_map::SlotMap;
use stamps::Stamp;

use crate::class::{Linked, ObjectMut, ObjectRef};
use crate::handle::{RawHandle, Slot};
use crate::reflect::Record;

const BLOCK_SLOTS: usize = 1024;

#[inline]
fn split(slot: Slot) -> (usize, usize) {
    (slot.0 as usize / BLOCK_SLOTS, slot.0 as usize % BLOCK_SLOTS)
}

/// Out of line and without arguments, so that a lookup pays only for the comparison.
#[cold]
#[inline(never)]
fn no_such_slot() -> ! {
    panic!("a slot is outside the store")
}

/// Every object of a store, with its header and its links.
pub(crate) struct Slots {
    blocks: Vec<Block>,
    /// A bit for each `Status` in which handles resolve. That of `Vacant` is never set.
    visible: u32,
    /// The colour of new objects, and of those that marking has reached.
    reached: Status,
    watchers: Watchers,
    /// That of covered objects, and so of new ones.
    stamp: Stamp,
    /// The same while there are readers. No header has a higher one.
    latest_stamp: Stamp,
    /// The objects whose hooks are running, innermost last. Their slots are not freed.
    held: Vec<Slot>,
    /// The first object that has no outer. CDOs are not in that list.
    top_level: Slot,
    vacancies: Vec<Vacancies>,
    pools: Vec<Pool>,
    /// Numbers of released blocks, each with the generation that its next slots start from.
    released: Vec<(u32, u32)>,
    first_generation: u32,
    epoch: Epoch,
}

const BOTH_COLOURS: u32 = 1 << Status::Red as u8 | 1 << Status::Blue as u8;

impl Slots {
    pub(crate) fn new(first_generation: u32) -> Slots {
        Slots {
            blocks: Vec::new(),
            visible: BOTH_COLOURS,
            reached: Status::Red,
            watchers: Watchers::empty(),
            stamp: Stamp::NONE,
            latest_stamp: Stamp::FIRST,
            held: Vec::new(),
            top_level: Slot::NONE,
            vacancies: Vec::new(),
            pools: Vec::new(),
            released: Vec::new(),
            first_generation,
            epoch: Epoch::UNSEEN,
        }
    }

    /// Whether any part of the store wants to hear of changes. While none does, this is all that
    /// mutable access tests.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        !self.watchers.is_empty()
    }

    #[inline]
    pub(crate) fn is_watched_by(&self, any_of: Watchers) -> bool {
        self.watchers.intersects(any_of)
    }

    /// Each part of the store switches its own `watcher` on and off.
    pub(crate) fn set_watching(&mut self, watcher: Watchers, is_on: bool) {
        self.watchers.set(watcher, is_on);
    }

    /// The header of the handle's object, if that is live.
    #[inline]
    pub(crate) fn resolve(&self, handle: RawHandle) -> Option<&Header> {
        self.header(handle.slot()).filter(|header| header.is_current(handle, self.visible))
    }

    #[inline]
    fn shows(&self, status: Status) -> bool {
        self.visible >> status as u32 & 1 == 1
    }

    #[inline]
    fn header(&self, slot: Slot) -> Option<&Header> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.headers().get(index)
    }

    #[inline]
    pub(crate) fn is_live(&self, slot: Slot) -> bool {
        self.header(slot).is_some_and(|header| self.shows(header.status))
    }

    #[inline]
    pub(crate) fn status(&self, slot: Slot) -> Status {
        self.header(slot).map_or(Status::Vacant, |header| header.status)
    }

    #[inline]
    pub(crate) fn flags(&self, slot: Slot) -> Flags {
        self.header(slot).map_or(Flags::empty(), |header| header.flags)
    }

    #[inline]
    pub(crate) fn flags_mut(&mut self, slot: Slot) -> &mut Flags {
        self.entry_mut(slot).flags
    }

    /// The handle of the slot's present object, or of the next one if it is vacant.
    #[inline]
    pub(crate) fn handle(&self, slot: Slot) -> RawHandle {
        self.header(slot).map_or(RawHandle::NULL, |header| header.handle(slot))
    }

    #[inline]
    fn block(&self, number: usize) -> &Block {
        self.blocks.get(number).unwrap_or_else(|| no_such_slot())
    }

    #[inline]
    fn block_mut(&mut self, number: usize) -> &mut Block {
        self.blocks.get_mut(number).unwrap_or_else(|| no_such_slot())
    }

    #[inline]
    pub(crate) fn entry(&self, slot: Slot) -> Entry<'_> {
        let (block, index) = split(slot);
        self.block(block).entry(slot, index).unwrap_or_else(|| no_such_slot())
    }

    #[inline]
    pub(crate) fn entry_mut(&mut self, slot: Slot) -> EntryMut<'_> {
        let (block, index) = split(slot);
        self.block_mut(block).entry_mut(slot, index).unwrap_or_else(|| no_such_slot())
    }

    #[inline]
    pub(crate) fn links(&self, slot: Slot) -> &Links {
        self.entry(slot).links
    }

    #[inline]
    pub(crate) fn links_mut(&mut self, slot: Slot) -> &mut Links {
        self.entry_mut(slot).links
    }

    #[inline(always)]
    fn links_address(&mut self, slot: Slot) -> NonNull<Links> {
        let (block, index) = split(slot);
        self.block_mut(block).links_address(index).unwrap_or_else(|| no_such_slot())
    }

    #[inline]
    pub(crate) fn class(&self, slot: Slot) -> &'static Linked {
        self.block(split(slot).0).class()
    }

    /// The object in the slot, live or not.
    #[inline]
    pub(crate) fn object(&self, slot: Slot) -> Option<ObjectRef<'_>> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.object(index)
    }

    /// Starts loading the slot's header into the cache.
    #[inline]
    pub(crate) fn prefetch_header(&self, slot: Slot) {
        let (block, index) = split(slot);
        self.blocks.get(block).inspect(|block| block.prefetch_header(index));
    }

    /// Starts loading the header and the object's references.
    #[inline]
    pub(crate) fn prefetch_object(&self, slot: Slot) {
        let (block, index) = split(slot);
        self.blocks.get(block).inspect(|block| block.prefetch_object(index));
    }

    #[inline]
    pub(crate) fn prefetch_links(&self, slot: Slot) {
        let (block, index) = split(slot);
        self.blocks.get(block).inspect(|block| block.prefetch_links(index));
    }

    /// For a dense set it fetches those of the next group, taking that to be much the same.
    #[inline]
    pub(crate) fn prefetch_all_links(&self, slots: SlotSet) {
        let (number, index) = split(Slot(slots.first));
        let (block, group) = (self.block(number), SlotSet::GROUP as usize);
        if slots.len() > group / 4 {
            (index + group..index + 2 * group).step_by(2).for_each(|at| block.prefetch_links(at));
        } else {
            slots.for_each(|slot| block.prefetch_links(split(slot).1));
        }
    }

    /// As `object`. Nobody hears of the change: that is for the caller to see to.
    #[inline]
    pub(crate) fn object_mut(&mut self, slot: Slot) -> Option<ObjectMut<'_>> {
        let (block, index) = split(slot);
        self.blocks.get_mut(block)?.object_mut(index)
    }

    #[inline]
    pub(crate) fn address(&self, slot: Slot) -> Option<NonNull<u8>> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.address(index)
    }

    #[inline]
    pub(crate) fn record(&self, slot: Slot) -> Option<&Record> {
        let (block, index) = split(slot);
        self.blocks[block].records.get(index)?.as_ref()
    }

    pub(crate) fn record_mut(&mut self, slot: Slot) -> Option<&mut Record> {
        let (block, index) = split(slot);
        self.blocks[block].records.get_mut(index)?.as_mut()
    }

    pub(crate) fn replace_record(&mut self, slot: Slot, record: Option<Record>) -> Option<Record> {
        let (block, index) = split(slot);
        self.flags_mut(slot).set(Flags::EXTENDED, record.is_some());
        let block = &mut self.blocks[block];
        if record.is_some() && block.records.is_empty() {
            block.records = block.headers().iter().map(|_| None).collect();
        }
        std::mem::replace(block.records.get_mut(index)?, record)
    }

    /// The slots at either stage, among those from `start` to the next multiple of 64,
    /// and the slot to go on from.
    pub(crate) fn seek(&self, start: Slot, stages: [Status; 2]) -> (SlotSet, Slot) {
        let (number, index) = split(start);
        let (headers, end) = (self.blocks[number].headers(), (index | 63) + 1);
        let run = headers.get(index..end.min(headers.len())).unwrap_or_default();
        (end..end + 64).step_by(8).for_each(|ahead| self.blocks[number].prefetch_header(ahead));
        let wanted = 1_u64 << stages[0] as u32 | 1 << stages[1] as u32;
        let add = |bits, header: &Header| 2 * bits + (wanted >> header.status as u32 & 1);
        // A whole group has a length that the compiler can unroll.
        let bits = run
            .as_array::<64>()
            .map_or_else(|| run.iter().rfold(0, add), |all| all.iter().rfold(0, add));
        let next = if end < headers.len() { end } else { BLOCK_SLOTS };
        (SlotSet { first: start.0, bits }, Slot((number * BLOCK_SLOTS + next) as u32))
    }

    /// A number above that of every slot so far.
    pub(crate) fn end(&self) -> u32 {
        (self.blocks.len() * BLOCK_SLOTS) as u32
    }

    /// Every slot that holds an object, live or not.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = Slot> {
        self.blocks.iter().enumerate().flat_map(|(number, block)| {
            let headers = block.headers().iter().enumerate();
            let occupied = headers.filter(|(_, header)| header.status != Status::Vacant);
            occupied.map(move |(index, _)| Slot((number * BLOCK_SLOTS + index) as u32))
        })
    }
}

#[cfg(test)]
mod tests;
