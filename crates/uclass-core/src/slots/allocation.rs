//! Taking slots and giving them back.
//!
//! Invariant: an object that is pinned is not vacated, which lets a running hook keep its address.

#![allow(unsafe_code)]

use super::block::Block;
use super::pool::{Pool, Vacancies};
use super::{BLOCK_SLOTS, Flags, Header, Links, PoolId, SlotSet, Slots, split};
use crate::class::{Linked, ObjectMut, OwnedObject, Recipe};
use crate::handle::{RawHandle, Slot};

/// The last block number is left out, since it holds `Slot::NONE`.
const MOST_BLOCKS: usize = u32::MAX as usize / BLOCK_SLOTS;
/// A slot that reaches this generation is never used again.
pub(super) const RETIRED: u32 = u32::MAX;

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
