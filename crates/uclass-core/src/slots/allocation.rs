//! Taking slots and giving them back.
//!
//! Invariants:
//! 1. An object that is held is not vacated, which lets a running hook keep its address.
//! 2. A block is released only when no pool has slots of it at hand.
//! 3. The epoch ends whenever a slot is freed or the pools move.

#![allow(unsafe_code)]

use super::block::Block;
use super::pool::{Pool, Vacancies};
use super::{BLOCK_SLOTS, Epoch, Flags, Header, Links, PoolId, SlotSet, Slots, split};
use crate::class::{Linked, ObjectMut, ObjectRef, OwnedObject, Recipe};
use crate::handle::{RawHandle, Slot};

/// The last block number is left out, since it holds `Slot::NONE`.
const MOST_BLOCKS: usize = u32::MAX as usize / BLOCK_SLOTS;
/// A slot that reaches this generation is never used again.
pub(super) const RETIRED: u32 = u32::MAX;

impl Slots {
    pub(crate) fn add_pool(&mut self, class: &'static Linked) -> PoolId {
        self.epoch = Epoch::UNSEEN;
        self.pools.push(Pool::new(class));
        PoolId(self.pools.len() as u32 - 1)
    }

    /// Takes a vacant slot, and gives the handle that its object will have. The caller fills or
    /// frees it before any collection.
    pub(crate) fn reserve(&mut self, pool: PoolId) -> RawHandle {
        if self.pools[pool.0 as usize].at_hand.is_empty() {
            self.refill(pool);
        }
        let slot = self.pools[pool.0 as usize].at_hand.take().expect("a refill brings a slot");
        self.handle(slot)
    }

    /// Brings slots to hand in a pool that has none.
    #[cold]
    #[inline(never)]
    pub(super) fn refill(&mut self, id: PoolId) {
        let pool = &mut self.pools[id.0 as usize];
        while !pool.refill(&mut self.blocks, &mut self.vacancies) {
            let capacity = pool.next_block_capacity();
            let fresh = (self.blocks.len() as u32, self.first_generation);
            let (number, generation) = self.released.pop().unwrap_or(fresh);
            assert!((number as usize) < MOST_BLOCKS, "the store is full");
            let block = Block::new(pool.class, capacity, (number, generation));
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
    }

    /// Fills a reserved slot with a live copy of the object in `source`.
    pub(crate) fn fill_with_copy(
        &mut self,
        slot: Slot,
        source: Slot,
        recipe: &Recipe,
        (flags, links): (Flags, Links),
    ) -> ObjectMut<'_> {
        let (class, object) = (self.class(source), self.address(source));
        let (object, (block, index)) = (object.expect("the source of a copy exists"), split(slot));
        assert!(recipe.is_for(class));
        // SAFETY: the source is there, filling a vacant slot does not touch it, and a copy of it is
        // of its class.
        unsafe {
            let write = |room| ObjectRef::from_raw(object, class).copy_to(room, recipe);
            self.blocks[block].fill((index, class, self.reached), write);
        }
        let entry = self.entry_mut(slot);
        (*entry.flags, *entry.links) = (flags, links);
        self.object_mut(slot).expect("the slot was just filled")
    }

    /// Fills a reserved slot, whose flags and links are already set.
    pub(crate) fn fill(&mut self, slot: Slot, object: OwnedObject) {
        let ((block, index), class) = (split(slot), object.as_ref().class());
        // SAFETY: the room is vacant and of the object's class, which then is there.
        unsafe {
            self.blocks[block].fill((index, class, self.reached), |room| object.move_to(room))
        }
    }

    /// Exchanges the structs in two occupied slots of one native class.
    pub(crate) fn swap_objects(&mut self, a: Slot, b: Slot) {
        let class = self.class(a);
        assert!(a != b && std::ptr::eq(class, self.class(b)), "they are two objects of one class");
        let [a, b] = [a, b].map(|slot| self.address(slot).expect("the slot is occupied").as_ptr());
        // SAFETY: both are whole values of one type, which any Rust value may be swapped with, and they
        // do not overlap. Nothing borrows either, since a hook reaches the store only through its `This`.
        unsafe { std::ptr::swap_nonoverlapping(a, b, class.memory_layout().size()) }
    }

    /// Frees the slots of a creation that has failed.
    #[cold]
    pub(crate) fn discard(&mut self, objects: &[RawHandle]) {
        objects.iter().for_each(|object| self.free(object.slot()));
    }

    /// Frees a reserved or occupied slot. It is free even if the object's `Drop` panics.
    #[inline]
    pub(crate) fn free(&mut self, slot: Slot) {
        self.free_all(SlotSet::of(slot), &mut 0);
    }

    /// As `free` for each slot. `count` is right even after a panic.
    pub(crate) fn free_all(&mut self, slots: SlotSet, count: &mut usize) {
        let is_held = self.held.iter().any(|&held| slots.contains(held));
        assert!(!is_held, "an object outlives its running hook");
        self.epoch = Epoch::UNSEEN;
        let (number, _) = split(Slot(slots.first));
        let (block, vacancies) = (&mut self.blocks[number], &mut self.vacancies[number]);
        let pool = &mut self.pools[vacancies.pool.0 as usize];
        let mut guard =
            scopeguard::guard((block, slots.clone(), false), |(block, left, is_worn)| {
                let mut freed = SlotSet { bits: slots.bits & !left.bits, ..slots };
                let all = freed.len();
                *count += all;
                if is_worn {
                    freed.retain(|slot| block.headers()[split(slot).1].generation.get() < RETIRED);
                    vacancies.in_use -= (all - freed.len()) as u32;
                }
                pool.give_back(freed, vacancies);
            });
        let (block, left, is_worn) = &mut *guard;
        let is_inert = block.is_inert();
        for (_, index) in left.map(split) {
            *is_worn |= block.headers()[index].generation.get() >= RETIRED - 1;
            // SAFETY: only a hold lets a pointer outlive a borrow of the slots, and there is none.
            unsafe { if is_inert { block.forget(index) } else { block.vacate(index) } }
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
            let generation = block.headers().iter().map(|header| header.generation.get()).max();
            self.pools[vacancies.pool.0 as usize].capacity -= block.headers().len();
            std::mem::replace(block, Block::new(block.class(), 0, (0, RETIRED))).release();
            self.pools[vacancies.pool.0 as usize].open.retain(|&open| open as usize != number);
            // Stale handles stay stale, since the number's next block starts above them all.
            let reusable = generation.filter(|&highest| highest < RETIRED);
            self.released.extend(reusable.map(|highest| (number as u32, highest)));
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
        let columns: usize = class.columns.iter().map(|column| column.size).sum();
        size_of::<Header>() + size_of::<Links>() + class.memory_layout().size() + columns
    }

    /// The bytes of all blocks.
    pub(crate) fn reserved_bytes(&self) -> usize {
        let pools = self.pools.iter().map(|pool| pool.capacity * Slots::slot_size(pool.class));
        pools.sum::<usize>() + self.reserved_for_inserted()
    }
}
