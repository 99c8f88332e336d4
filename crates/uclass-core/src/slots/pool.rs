//! Which slots are free.

use super::block::{Block, Cursor};
use super::{BLOCK_SLOTS, split};
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};

/// A native class's position among the pools of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PoolId(pub(crate) u32);

const WORD: usize = u64::BITS as usize;
const FIRST_BLOCK_SLOTS: usize = 8;
const MOST_BLOCK_BYTES: usize = 1 << 20;

/// Up to 64 slots of one block, a bit each from `first` on. It yields them in address order.
#[derive(Clone)]
pub(crate) struct SlotSet {
    pub(super) first: u32,
    pub(super) bits: u64,
}

impl SlotSet {
    /// How many adjacent slots form a group. A set lies inside one.
    pub(crate) const GROUP: u32 = u64::BITS;

    /// That slot alone.
    #[inline]
    pub(crate) fn of(slot: Slot) -> SlotSet {
        SlotSet { first: slot.0, bits: 1 }
    }

    /// The slots of `objects`, with a set for each run of them that lies in one group.
    #[inline]
    pub(crate) fn groups_of(objects: &[RawHandle]) -> impl Iterator<Item = SlotSet> + Clone {
        let group = |object: &RawHandle| object.slot().0 / SlotSet::GROUP;
        objects.chunk_by(move |first, second| group(first) == group(second)).map(move |run| {
            let bits =
                run.iter().fold(0, |bits, object| bits | 1 << (object.slot().0 % SlotSet::GROUP));
            SlotSet { first: group(&run[0]) * SlotSet::GROUP, bits }
        })
    }

    #[inline]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.bits.checked_shr(slot.0.wrapping_sub(self.first)).is_some_and(|bits| bits & 1 == 1)
    }

    #[inline]
    pub(super) fn retain(&mut self, mut keep: impl FnMut(Slot) -> bool) {
        for slot in self.clone() {
            if !keep(slot) {
                self.bits &= !(1 << (slot.0 - self.first));
            }
        }
    }

    #[inline]
    pub(crate) fn first(&self) -> Option<Slot> {
        self.clone().next()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bits.count_ones() as usize
    }

    /// Takes out the first `count` slots, or all if there are fewer.
    #[inline]
    pub(crate) fn split_off_first(&mut self, count: usize) -> SlotSet {
        let all = self.bits;
        if count < self.len() {
            self.take(count).for_each(drop);
        } else {
            self.bits = 0;
        }
        SlotSet { first: self.first, bits: all & !self.bits }
    }
}

impl Iterator for SlotSet {
    type Item = Slot;

    #[inline]
    fn next(&mut self) -> Option<Slot> {
        if self.bits == 0 {
            return None;
        }
        let slot = Slot(self.first + self.bits.trailing_zeros());
        self.bits &= self.bits - 1;
        Some(slot)
    }
}

/// Some of 64 adjacent groups of slots.
#[derive(Clone, Copy, Default)]
pub(crate) struct GroupSet {
    /// Which 64 those are.
    pub(crate) position: u32,
    bits: u64,
}

impl GroupSet {
    /// The slot's group alone.
    #[inline]
    pub(crate) fn of(slot: Slot) -> GroupSet {
        let group = slot.0 / SlotSet::GROUP;
        GroupSet { position: group / u64::BITS, bits: 1 << (group % u64::BITS) }
    }

    #[inline]
    pub(super) fn contains(self, slot: Slot) -> bool {
        let own = GroupSet::of(slot);
        own.position == self.position && own.bits & self.bits != 0
    }

    /// `other` has the same position.
    pub(crate) fn add(&mut self, other: GroupSet) {
        self.bits |= other.bits;
    }

    /// All the slots of its groups, in order.
    pub(crate) fn slots(self) -> impl Iterator<Item = Slot> {
        let groups = SlotSet { first: self.position * u64::BITS, bits: self.bits };
        let slots = |Slot(group)| group * SlotSet::GROUP..(group + 1) * SlotSet::GROUP;
        groups.flat_map(slots).map(Slot)
    }
}

/// The blocks of one native class.
pub(super) struct Pool {
    pub(super) class: &'static Linked,
    /// The free slots that are taken next.
    pub(super) at_hand: Cursor,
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

    fn first_free_word(&self) -> Option<usize> {
        self.free.iter().position(|&word| word != 0)
    }
}

impl Pool {
    pub(super) fn new(class: &'static Linked) -> Pool {
        Pool { class, at_hand: Cursor::EMPTY, open: Vec::new(), capacity: 0 }
    }

    /// Blocks double in size, so that a rare class costs little and a common one few blocks.
    pub(super) fn next_block_capacity(&self) -> usize {
        let fit = MOST_BLOCK_BYTES / self.class.memory_layout().size().max(1);
        self.capacity.clamp(FIRST_BLOCK_SLOTS, BLOCK_SLOTS).min(fit.max(1))
    }

    /// Brings more free slots to hand, if a block has any. They count as in use until `hand_back`.
    pub(super) fn refill(&mut self, memory: &mut [Block], blocks: &mut [Vacancies]) -> bool {
        while let Some(&number) = self.open.last() {
            let block = &mut blocks[number as usize];
            if let Some(word) = block.first_free_word() {
                let first = (number as usize * BLOCK_SLOTS + word * WORD) as u32;
                let slots = SlotSet { first, bits: std::mem::take(&mut block.free[word]) };
                block.in_use += slots.bits.count_ones();
                self.at_hand = memory[number as usize].cursor(slots, self.class);
                block.idle = false;
                let free = |&at: &u32| Some((at as usize, blocks[at as usize].first_free_word()?));
                if let Some((next, word)) = self.open.iter().rev().take(2).find_map(free) {
                    self.at_hand.look_ahead(&memory[next], word * WORD);
                }
                return true;
            }
            block.is_open = false;
            self.open.pop();
        }
        false
    }

    /// Returns the slots at hand to their block.
    pub(super) fn hand_back(&mut self, blocks: &mut [Vacancies]) {
        let slots = self.at_hand.take_all();
        if let Some(slot) = slots.first() {
            self.give_back(slots, &mut blocks[split(slot).0]);
        }
    }

    /// `block` is that of the slots.
    #[inline]
    pub(super) fn give_back(&mut self, slots: SlotSet, block: &mut Vacancies) {
        let (number, index) = split(Slot(slots.first));
        block.free[index / WORD] |= slots.bits << (index % WORD);
        block.in_use -= slots.len() as u32;
        if !block.is_open {
            block.is_open = true;
            self.open.push(number as u32);
        }
    }
}
