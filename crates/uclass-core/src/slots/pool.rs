//! Which slots are free.

use super::{BLOCK_SLOTS, split};
use crate::class::Linked;
use crate::handle::Slot;

/// A native class's position among the pools of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PoolId(pub(crate) u32);

const WORD: usize = u64::BITS as usize;
const FIRST_BLOCK_SLOTS: usize = 8;
const MOST_BLOCK_BYTES: usize = 1 << 20;

/// The blocks of one native class.
pub(super) struct Pool {
    pub(super) class: &'static Linked,
    /// The free slots at hand, a bit each from `first` on. They are taken in address order.
    at_hand: u64,
    first: u32,
    /// Blocks that may have free slots.
    pub(super) open: Vec<u32>,
    pub(super) capacity: usize,
}

/// The bookkeeping of one block, kept apart so that the table of blocks stays small.
pub(super) struct Vacancies {
    pub(super) pool: PoolId,
    free: [u64; BLOCK_SLOTS / WORD],
    is_open: bool,
    /// Slots that are occupied, reserved or at hand.
    pub(super) in_use: u32,
    /// The last collection left the block empty, and nothing has been taken from it since.
    pub(super) idle: bool,
}

impl Vacancies {
    pub(super) fn all_free(pool: PoolId, capacity: usize) -> Vacancies {
        let free = std::array::from_fn(|word| match capacity.saturating_sub(word * WORD) {
            WORD.. => u64::MAX,
            slots => (1 << slots) - 1,
        });
        Vacancies { pool, free, is_open: true, in_use: 0, idle: false }
    }
}

impl Pool {
    pub(super) fn new(class: &'static Linked) -> Pool {
        Pool { class, at_hand: 0, first: 0, open: Vec::new(), capacity: 0 }
    }

    /// Blocks double in size, so that a rare class costs little and a common one few blocks.
    pub(super) fn next_block_capacity(&self) -> usize {
        let fit = MOST_BLOCK_BYTES / self.class.memory_layout().size().max(1);
        self.capacity.clamp(FIRST_BLOCK_SLOTS, BLOCK_SLOTS).min(fit.max(1))
    }

    #[inline]
    pub(super) fn take(&mut self) -> Option<Slot> {
        if self.at_hand == 0 {
            return None;
        }
        let slot = Slot(self.first + self.at_hand.trailing_zeros());
        self.at_hand &= self.at_hand - 1;
        Some(slot)
    }

    /// Brings more free slots to hand, if a block has any. They count as in use until `hand_back`.
    pub(super) fn refill(&mut self, blocks: &mut [Vacancies]) -> bool {
        while let Some(&number) = self.open.last() {
            let block = &mut blocks[number as usize];
            if let Some(word) = block.free.iter().position(|&word| word != 0) {
                self.at_hand = std::mem::take(&mut block.free[word]);
                self.first = (number as usize * BLOCK_SLOTS + word * WORD) as u32;
                block.in_use += self.at_hand.count_ones();
                block.idle = false;
                return true;
            }
            block.is_open = false;
            self.open.pop();
        }
        false
    }

    /// Returns the slots at hand to their block.
    pub(super) fn hand_back(&mut self, blocks: &mut [Vacancies]) {
        while let Some(slot) = self.take() {
            self.give_back(slot, blocks);
        }
    }

    #[inline]
    pub(super) fn give_back(&mut self, slot: Slot, blocks: &mut [Vacancies]) {
        let (number, index) = split(slot);
        let block = &mut blocks[number];
        block.free[index / WORD] |= 1 << (index % WORD);
        block.in_use -= 1;
        if !block.is_open {
            block.is_open = true;
            self.open.push(number as u32);
        }
    }
}
