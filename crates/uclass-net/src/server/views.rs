//! What the server knows of one client's copy of each actor, and whose turn it is to be sent.

use std::collections::VecDeque;

use super::replica::Slot;
use crate::state::Tick;

/// One client's copy of one actor.
pub(super) struct View {
    pub(super) stage: Stage,
    /// The client has been sent the actor.
    pub(super) is_known: bool,
    pub(super) is_owner: bool,
    /// It waits for its turn to be sent an update.
    pub(super) is_queued: bool,
    /// The tick of its spawn. Packets from before are of another copy.
    pub(super) since: Tick,
    /// The client has this tick or a later one, at the latest when `prerequisite` has arrived.
    pub(super) base: Tick,
    /// The tick of the last update that was sent.
    pub(super) sent: Tick,
    /// A position in the control lane. Until that has arrived, updates go behind it in that lane.
    pub(super) prerequisite: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It is to be sent whole.
    Wanted,
    /// A spawn or an update of it is in the bulk lane.
    InBulk,
    Shown,
}

impl View {
    pub(super) fn wanted(is_known: bool, is_owner: bool) -> View {
        View {
            stage: Stage::Wanted,
            is_known,
            is_owner,
            is_queued: false,
            since: Tick::MAX,
            base: 0,
            sent: 0,
            prerequisite: 0,
        }
    }
}

/// The views of one client. An actor that it does not see takes four bytes.
#[derive(Default)]
pub(super) struct Views {
    positions: Vec<u32>,
    views: Vec<(Slot, View)>,
}

impl Views {
    const NONE: u32 = u32::MAX;

    #[inline]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.positions.get(slot as usize).is_some_and(|&at| at != Views::NONE)
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&View> {
        Some(&self.views.get(*self.positions.get(slot as usize)? as usize)?.1)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> Option<&mut View> {
        Some(&mut self.views.get_mut(*self.positions.get(slot as usize)? as usize)?.1)
    }

    pub(super) fn insert(&mut self, slot: Slot, view: View) {
        if let Some(old) = self.get_mut(slot) {
            *old = view;
        } else {
            self.positions.resize(self.positions.len().max(slot as usize + 1), Views::NONE);
            self.positions[slot as usize] = self.views.len() as u32;
            self.views.push((slot, view));
        }
    }

    pub(super) fn remove(&mut self, slot: Slot) -> Option<View> {
        self.get(slot)?;
        let at = std::mem::replace(&mut self.positions[slot as usize], Views::NONE);
        let (_, view) = self.views.swap_remove(at as usize);
        if let Some(&(moved, _)) = self.views.get(at as usize) {
            self.positions[moved as usize] = at;
        }
        Some(view)
    }
}

/// Actors that wait for room in the budget. An actor's claim is its priority times how long it has
/// waited, so each gets its turn in the end.
#[derive(Default)]
pub(super) struct Queue(VecDeque<(Slot, f32, Tick)>);

impl Queue {
    #[inline]
    pub(super) fn push(&mut self, slot: Slot, priority: f32, now: Tick) {
        self.0.push_back((slot, priority, now));
    }

    /// Puts the greatest claims first. That takes one pass if all priorities are the same.
    pub(super) fn sort(&mut self, now: Tick) {
        let claim = |&(_, priority, since): &(Slot, f32, Tick)| priority * (now - since + 1) as f32;
        self.0.make_contiguous().sort_by(|a, b| claim(b).total_cmp(&claim(a)));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Slot> {
        self.0.pop_front().map(|(slot, ..)| slot)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
