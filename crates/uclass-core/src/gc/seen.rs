//! A bit for each slot that marking has reached, or has found nothing to reach in.
//!
//! Headers say the same, but these bits fit in the cache. Most references lead to an object that has
//! been reached already, and are dismissed here without a miss.

use crate::handle::{RawHandle, Slot};

const WORD: usize = u64::BITS as usize;

/// Slots made after the start of marking count as seen, as does the slot of the null handle. A slot
/// that is not seen may have been reached all the same.
#[derive(Default)]
pub(super) struct Seen(Vec<u64>);

impl Seen {
    pub(super) fn none_of(slots: u32) -> Seen {
        Seen(vec![0; (slots as usize).div_ceil(WORD)])
    }

    #[inline]
    pub(super) fn insert(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot.0 as usize / WORD) {
            *word |= 1 << (slot.0 as usize % WORD);
        }
    }

    #[inline]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        let word = self.0.get(slot.0 as usize / WORD);
        word.is_none_or(|word| word >> (slot.0 as usize % WORD) & 1 == 1)
    }

    /// Copies the edges to slots that are not seen into `room`, which is at least as long. It does not
    /// branch on the answer, which no processor could predict.
    #[inline]
    pub(super) fn unseen<'a>(
        &self,
        edges: impl Iterator<Item = RawHandle>,
        room: &'a mut [RawHandle],
    ) -> &'a [RawHandle] {
        let mut kept = 0;
        for edge in edges {
            room[kept] = edge;
            kept += usize::from(!self.contains(edge.slot()));
        }
        &room[..kept]
    }
}
