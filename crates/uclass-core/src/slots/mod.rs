//! The memory of a store: objects at stable addresses, in blocks by native class.
//!
//! A slot's number gives its block and its index there, so the header and the object are found by
//! two independent loads.
//!
//! Invariant: an object that is pinned is not vacated, which lets a running hook keep its address.

#![allow(unsafe_code)]

mod block;
mod header;
mod pages;
mod pool;
mod side;

use std::ptr::NonNull;

use block::Block;
pub(crate) use header::{Flags, Header, Links, Status};
use pool::{Pool, Vacancies};
pub(crate) use pool::{PoolId, SlotSet};
pub use side::{Destroy, IsPlacement, Notify, OnDestroy, Refusal, SideData, SideType};

use crate::ReferenceCollector;
use crate::class::{Linked, ObjectMut, ObjectRef, OwnedObject, Recipe};
use crate::handle::{RawHandle, Slot};
use crate::reflect::Record;

const BLOCK_SLOTS: usize = 1024;
/// The last block number is left out, since it holds `Slot::NONE`.
const MOST_BLOCKS: usize = u32::MAX as usize / BLOCK_SLOTS;
/// A slot that reaches this generation is never used again.
const RETIRED: u32 = u32::MAX;

#[inline]
fn split(slot: Slot) -> (usize, usize) {
    (slot.0 as usize / BLOCK_SLOTS, slot.0 as usize % BLOCK_SLOTS)
}

pub(crate) struct Slots {
    blocks: Vec<Block>,
    /// A bit for each `Status` in which handles resolve.
    visible: u8,
    /// The colour of new objects, and of those that marking has reached.
    reached: Status,
    /// The objects whose hooks are running, innermost last.
    pins: Vec<Slot>,
    vacancies: Vec<Vacancies>,
    pools: Vec<Pool>,
    /// Numbers of released blocks, each with the generation that its next slots start from.
    released: Vec<(u32, u32)>,
    first_generation: u32,
}

const BOTH_COLOURS: u8 = 1 << Status::Red as u8 | 1 << Status::Blue as u8;

/// Looking up.
impl Slots {
    pub(crate) fn new(first_generation: u32) -> Slots {
        Slots {
            blocks: Vec::new(),
            visible: BOTH_COLOURS,
            reached: Status::Red,
            pins: Vec::new(),
            vacancies: Vec::new(),
            pools: Vec::new(),
            released: Vec::new(),
            first_generation,
        }
    }

    /// The header of the handle's object, if that is live.
    #[inline]
    pub(crate) fn resolve(&self, handle: RawHandle) -> Option<Header> {
        let header = self.header(handle.slot())?;
        (header.generation == handle.generation() && self.shows(header.status)).then_some(header)
    }

    #[inline]
    fn shows(&self, status: Status) -> bool {
        self.visible >> status as u8 & 1 == 1
    }

    #[inline]
    pub(crate) fn header(&self, slot: Slot) -> Option<Header> {
        self.header_ref(slot).copied()
    }

    /// For reading one field. Loading a whole header just after writing a part of it stalls.
    #[inline]
    fn header_ref(&self, slot: Slot) -> Option<&Header> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.headers().get(index)
    }

    #[inline]
    pub(crate) fn is_live(&self, slot: Slot) -> bool {
        self.header_ref(slot).is_some_and(|header| self.shows(header.status))
    }

    #[inline]
    pub(crate) fn status(&self, slot: Slot) -> Status {
        self.header_ref(slot).map_or(Status::Vacant, |header| header.status)
    }

    #[inline]
    pub(crate) fn flags(&self, slot: Slot) -> Flags {
        self.header_ref(slot).map_or(Flags::empty(), |header| header.flags)
    }

    #[inline]
    pub(crate) fn flags_mut(&mut self, slot: Slot) -> &mut Flags {
        let (block, index) = split(slot);
        self.blocks[block].flags_mut(index)
    }

    /// The handle of the slot's present object, or of the next one if it is vacant.
    #[inline]
    pub(crate) fn handle(&self, slot: Slot) -> RawHandle {
        self.header_ref(slot)
            .map_or(RawHandle::NULL, |header| RawHandle::new(slot, header.generation))
    }

    #[inline]
    pub(crate) fn links(&self, slot: Slot) -> &Links {
        let (block, index) = split(slot);
        &self.blocks[block].links[index]
    }

    #[inline]
    pub(crate) fn links_mut(&mut self, slot: Slot) -> &mut Links {
        let (block, index) = split(slot);
        &mut self.blocks[block].links[index]
    }

    #[inline]
    pub(crate) fn entry_mut(&mut self, slot: Slot) -> (&mut Flags, &mut Links) {
        let (block, index) = split(slot);
        self.blocks[block].entry_mut(index)
    }

    #[inline]
    pub(crate) fn class(&self, slot: Slot) -> &'static Linked {
        self.blocks[split(slot).0].class()
    }

    pub(crate) fn pool(&self, slot: Slot) -> PoolId {
        self.vacancies[split(slot).0].pool
    }

    /// The object in the slot, live or not.
    #[inline]
    pub(crate) fn object(&self, slot: Slot) -> Option<ObjectRef<'_>> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.object(index)
    }

    #[inline]
    pub(crate) fn live_object(&self, slot: Slot) -> Option<(Flags, ObjectRef<'_>)> {
        let header = self.header_ref(slot).filter(|header| self.shows(header.status))?;
        Some((header.flags, self.object(slot)?))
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
        self.blocks.get(block).inspect(|it| block::prefetch(it.links.as_ptr().wrapping_add(index)));
    }

    /// As `object`. It is for the caller to see to `Store::note_change`.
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

    /// The address and class of the handle's object, if that is live and no template.
    #[inline]
    pub(crate) fn locate(&self, handle: RawHandle) -> Option<(NonNull<u8>, &'static Linked)> {
        let (block, index) = split(handle.slot());
        let block = self.blocks.get(block)?;
        let header = *block.headers().get(index)?;
        let is_live = header.generation == handle.generation() && self.shows(header.status);
        (is_live && !header.flags.contains(Flags::TEMPLATE)).then_some(())?;
        Some((block.address(index)?, block.class()))
    }

    #[inline]
    pub(crate) fn side<S: SideData>(&self, slot: Slot) -> Option<&S> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.column()?.get(index)
    }

    #[inline]
    pub(crate) fn side_mut<S: SideData>(&mut self, slot: Slot) -> Option<&mut S> {
        let (block, index) = split(slot);
        self.blocks.get_mut(block)?.column_mut()?.get_mut(index)
    }

    pub(crate) fn why_fixed(&self, slot: Slot) -> Option<&'static str> {
        let (block, index) = split(slot);
        self.blocks[block].side.as_ref()?.why_fixed(index)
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
        let block = &mut self.blocks[block];
        block.flags_mut(index).set(Flags::EXTENDED, record.is_some());
        if record.is_some() {
            block.records.resize_with(block.headers().len(), || None);
        }
        std::mem::replace(block.records.get_mut(index)?, record)
    }

    pub(crate) fn trace_side(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let (block, index) = split(slot);
        if let Some(column) = &self.blocks[block].side {
            column.trace(index, collector);
        }
    }

    /// The slots whose status passes `test`, among those from `start` to the next multiple of 64,
    /// and the slot to go on from.
    #[inline]
    pub(crate) fn seek(&self, start: Slot, test: impl Fn(Status) -> bool) -> (SlotSet, Slot) {
        let (number, index) = split(start);
        let (headers, end) = (self.blocks[number].headers(), (index | 63) + 1);
        let run = headers.get(index..end.min(headers.len())).unwrap_or_default();
        (end..end + 64).step_by(8).for_each(|ahead| self.blocks[number].prefetch_header(ahead));
        let bits = run.iter().rfold(0, |bits, it| bits << 1 | u64::from(test(it.status)));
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

/// Pins and stages.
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
        let (block, index) = split(slot);
        self.blocks[block].set_status(index, status);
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
        let block = self.blocks.get_mut(block)?;
        let header = block.headers().get(index)?;
        if header.status != unreached || header.generation != handle.generation() {
            return None;
        }
        block.set_status(index, reached);
        let class = block.class();
        Some((block.flags_mut(index), class))
    }
}

/// Allocating and freeing.
impl Slots {
    pub(crate) fn add_pool(&mut self, class: &'static Linked) -> PoolId {
        self.pools.push(Pool::new(class));
        PoolId(self.pools.len() as u32 - 1)
    }

    /// Takes a vacant slot, and gives the handle that its object will have. The caller fills or
    /// frees it before any collection.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, pool: PoolId) -> RawHandle {
        let slot = self.pools[pool.0 as usize].take().unwrap_or_else(|| self.refill_and_take(pool));
        self.handle(slot)
    }

    #[inline(never)]
    fn refill_and_take(&mut self, id: PoolId) -> Slot {
        let pool = &mut self.pools[id.0 as usize];
        while !pool.refill(&mut self.vacancies) {
            let capacity = pool.next_block_capacity();
            let fresh = (self.blocks.len() as u32, self.first_generation);
            let (number, generation) = self.released.pop().unwrap_or(fresh);
            assert!((number as usize) < MOST_BLOCKS, "the store is full");
            let block = Block::new(pool.class, capacity, generation);
            let vacancies = Vacancies::all_free(id, capacity);
            if (number as usize) < self.blocks.len() {
                self.blocks[number as usize] = block;
                self.vacancies[number as usize] = vacancies;
            } else {
                self.blocks.push(block);
                self.vacancies.push(vacancies);
            }
            pool.open.push(number);
            pool.capacity += capacity;
        }
        pool.take().expect("a refill brings a slot")
    }

    /// Fills a reserved slot with a live copy of the object in `source`.
    #[inline(always)]
    pub(crate) fn fill_with_copy(
        &mut self,
        slot: Slot,
        source: Slot,
        recipe: &Recipe,
        (flags, links): (Flags, Links),
    ) -> ObjectMut<'_> {
        let header = (self.reached, flags, links);
        Block::fill_with_copy(&mut self.blocks, split(slot), split(source), recipe, header)
    }

    /// Fills a reserved slot, whose flags and links are already set.
    pub(crate) fn fill(&mut self, slot: Slot, object: OwnedObject) {
        let (block, index) = split(slot);
        self.blocks[block].fill(index, object, self.reached);
    }

    /// Frees a reserved or occupied slot. It is free even if the object's `Drop` panics.
    #[inline]
    pub(crate) fn free(&mut self, slot: Slot) {
        self.free_all(SlotSet { first: slot.0, bits: 1 }, &mut 0);
    }

    /// As `free` for each slot. `count` is right even after a panic.
    #[inline]
    pub(crate) fn free_all(&mut self, slots: SlotSet, count: &mut usize) {
        let (number, _) = split(Slot(slots.first));
        let (block, vacancies) = (&mut self.blocks[number], &mut self.vacancies[number]);
        let pool = &mut self.pools[vacancies.pool.0 as usize];
        for slot in slots {
            assert!(!self.pins.contains(&slot), "an object outlives its running hook");
            let (_, index) = split(slot);
            if block.headers()[index].generation < RETIRED - 1 {
                pool.give_back(slot, vacancies);
            } else {
                vacancies.in_use -= 1;
            }
            *count += 1;
            // SAFETY: only a pin lets a pointer outlive a borrow of the slots, and there is none.
            unsafe { block.vacate(index) }
        }
    }

    /// Gives the memory of empty blocks back to the system, until `enough` says so. With
    /// `only_idle`, a block is spared the first time, for the next wave of objects to reuse.
    /// Returns the block number to go on from, unless it got to the end.
    pub(crate) fn release_blocks(
        &mut self,
        start: usize,
        only_idle: bool,
        mut enough: impl FnMut() -> bool,
    ) -> Option<usize> {
        self.pools.iter_mut().for_each(|pool| pool.hand_back(&mut self.vacancies));
        for number in start..self.blocks.len() {
            let (block, vacancies) = (&mut self.blocks[number], &mut self.vacancies[number]);
            if vacancies.in_use != 0 || block.headers().is_empty() {
                continue;
            }
            if !std::mem::replace(&mut vacancies.idle, true) && only_idle {
                continue;
            }
            let generation = block.headers().iter().map(|header| header.generation).max();
            self.pools[vacancies.pool.0 as usize].capacity -= block.headers().len();
            std::mem::replace(block, Block::new(block.class(), 0, RETIRED)).release();
            self.pools[vacancies.pool.0 as usize].open.retain(|&open| open as usize != number);
            // Stale handles stay stale, since the number's next block starts above them all.
            self.released
                .extend(generation.filter(|&it| it < RETIRED).map(|it| (number as u32, it)));
            if enough() {
                return Some(number + 1);
            }
        }
        // Low blocks fill first, which lets the high ones empty.
        self.pools.iter_mut().for_each(|pool| pool.open.sort_unstable_by(|a, b| b.cmp(a)));
        None
    }

    /// The bytes of one slot of `class`.
    pub(crate) fn slot_size(class: &Linked) -> usize {
        let side = class.side.map_or(0, |side| side.size);
        size_of::<Header>() + size_of::<Links>() + class.memory_layout().size() + side
    }

    /// The bytes of all blocks.
    pub(crate) fn reserved_bytes(&self) -> usize {
        self.pools.iter().map(|pool| pool.capacity * Slots::slot_size(pool.class)).sum()
    }
}

#[cfg(test)]
mod tests;
