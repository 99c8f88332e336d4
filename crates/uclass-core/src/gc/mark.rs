//! Finding what is reachable, in slices.
//!
//! Marking has to end whatever happens between slices. So a change adds no work to the round in
//! progress, except to queue an object reached for the first time: the rest waits for the next try
//! at ending, and the tries are counted.
//!
//! A try has to read each changed object in one slice, since a reference can move from the unread
//! part of a list to the read one. That is needless once every object has been reached.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::budget::{Meter, UNITS_PER_SEEK};
use super::scan::{BATCH, LOOKAHEAD, ListScan, MANY_REFERENCES, is_traced};
use super::seen::Seen;
use super::{Collector, ReferenceCollector};
use crate::Objects;
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, Slots};

/// More edges than this, which only a single object can bring, are followed in pieces.
const MOST_FOLLOWED_AT_ONCE: usize = 8 * MANY_REFERENCES;
/// After this many tries, the last scan of changing objects ignores the budget, so that cycles end.
const TRIES_WITHIN_BUDGET: usize = 3;

/// The queues of one cycle's marking.
#[derive(Default)]
pub(super) struct Marking {
    pub(super) seen: Seen,
    /// Reached, but not scanned. First in, first out, which is faster on random graphs than a stack.
    pub(super) gray: VecDeque<Slot>,
    pub(super) lists: Vec<ListScan>,
    /// Edges from large maps and reports, which cannot be scanned in pieces.
    backlog: Vec<Vec<RawHandle>>,
    /// For each outer whose children are partly marked, the next child. It moves from the last one
    /// to the first, away from newcomers.
    pub(super) children: Vec<Slot>,
    /// Reached objects that are new or have changed since.
    pub(super) dirty: Vec<Slot>,
    /// The same, for `HEAVY` ones, which wait for the end of marking.
    pub(super) dirty_heavy: Vec<Slot>,
    /// Reached objects that report references. Those can change without a barrier, through a shared
    /// pointer, so they are asked again in the slice that ends marking.
    pub(super) reporters: Vec<Slot>,
    /// Those born since the last try at ending.
    pub(super) new_reporters: Vec<Slot>,
    /// How many of `reporters` have been asked since then.
    reported: usize,
    /// To be scanned again in this try at ending.
    rescans: Vec<Slot>,
    tries: usize,
    /// The slots in which an object may still be unreached.
    in_doubt: Range<u32>,
    /// Empty, and kept for its capacity.
    edges: Vec<RawHandle>,
}

impl Marking {
    /// Makes the handle's object reached, if it is live and not yet so.
    #[inline(always)]
    pub(super) fn shade(&mut self, slots: &mut Slots, handle: RawHandle) {
        let Some((flags, class)) = slots.reach(handle) else { return };
        self.seen.insert(handle.slot());
        let is_traced = is_traced(class, *flags);
        if is_traced {
            *flags = (*flags | Flags::BARRIER) - Flags::HEAVY;
        }
        if is_traced || flags.contains(Flags::LINKED) {
            self.gray.push_back(handle.slot());
        }
    }

    /// An empty list for `follow`.
    #[inline]
    fn collector(&mut self) -> ReferenceCollector {
        ReferenceCollector { edges: take(&mut self.edges) }
    }

    /// Follows the edges, or puts them off if they are too many. Returns their number.
    #[inline]
    fn follow(&mut self, slots: &mut Slots, mut collector: ReferenceCollector) -> usize {
        let count = collector.edges.len();
        if count > MOST_FOLLOWED_AT_ONCE {
            self.backlog.push(collector.edges);
        } else {
            self.shade_all(slots, &mut collector.edges);
            self.edges = collector.edges;
        }
        count
    }

    /// Empties the list.
    fn shade_all(&mut self, slots: &mut Slots, edges: &mut Vec<RawHandle>) {
        let mut room = [RawHandle::NULL; 4 * BATCH];
        for edges in edges.chunks(room.len()) {
            self.shade_unseen(slots, self.seen.unseen(edges.iter().copied(), &mut room));
        }
        edges.clear();
    }

    #[inline(always)]
    pub(super) fn shade_unseen(&mut self, slots: &mut Slots, unseen: &[RawHandle]) {
        // In a short queue their turn comes too soon for the lookahead.
        let (soon, later) =
            unseen.split_at(LOOKAHEAD.saturating_sub(self.gray.len()).min(unseen.len()));
        soon.iter().for_each(|target| slots.prefetch_object(target.slot()));
        later.iter().for_each(|target| slots.prefetch_header(target.slot()));
        unseen.iter().for_each(|&target| self.shade(slots, target));
    }

    /// Scans the dirty objects, between slices. Those that turn out to have long lists wait. So does
    /// one whose column panics, since that must not stop an unrelated write halfway.
    pub(super) fn rescan_dirty(&mut self, slots: &mut Slots) {
        let (mut collector, lists_before) = (self.collector(), self.lists.len());
        while let Some(slot) = self.dirty.pop() {
            let scan = catch_unwind(AssertUnwindSafe(|| self.rescan(slots, slot, &mut collector)));
            if scan.is_err() || self.lists.len() > lists_before {
                self.lists.truncate(lists_before);
                self.dirty_heavy.push(slot);
                slots.flags_mut(slot).remove(Flags::BARRIER);
            }
        }
        self.shade_all(slots, &mut collector.edges);
        self.edges = collector.edges;
    }

    /// Whether an unreached object is left, or `None` if the budget ran out before the answer.
    fn has_unreached(&mut self, slots: &Slots, meter: &mut Meter) -> Option<bool> {
        while !self.in_doubt.is_empty() {
            if meter.is_spent() {
                return None;
            }
            let (found, next) = slots.seek(Slot(self.in_doubt.start), [slots.unreached(); 2]);
            if found.first().is_some() {
                return Some(true);
            }
            self.in_doubt.start = next.0;
            meter.spend(UNITS_PER_SEEK);
        }
        Some(false)
    }

    /// Keeps the queue's memory, since growing it again would make some slices late.
    pub(super) fn clear(&mut self) {
        *self = Marking { gray: take(&mut self.gray), ..Marking::default() };
    }
}

impl Objects {
    /// Marks until the budget is spent. Tells whether marking is complete.
    pub(super) fn mark(&mut self, meter: &mut Meter) -> bool {
        // Set once this slice has queued everything that can change unnoticed between slices.
        let mut is_final = false;
        let mut overtime = Meter::unlimited();
        loop {
            let forced = is_final && self.store.gc.marking.tries > TRIES_WITHIN_BUDGET;
            let meter = if forced { &mut overtime } else { &mut *meter };
            if meter.is_spent() {
                return false;
            }
            if self.store.gc.mark_some(&mut self.store.heap.slots, meter)
                || self.ask_a_reporter(meter)
            {
                continue;
            }
            if is_final {
                return true;
            }
            let marking = &mut self.store.gc.marking;
            if marking.tries > 0 {
                match marking.has_unreached(&self.store.heap.slots, meter) {
                    Some(true) => {}
                    Some(false) => return true,
                    None => return false,
                }
            }
            is_final = true;
            let needed_by_history = self.history_roots();
            self.store.gc.queue_final_scans(&mut self.store.heap.slots, needed_by_history);
        }
    }

    fn ask_a_reporter(&mut self, meter: &mut Meter) -> bool {
        let marking = &self.store.gc.marking;
        let Some(&slot) = marking.reporters.get(marking.reported) else { return false };
        let mut collector = self.store.gc.marking.collector();
        if self.store.heap.slots.is_live(slot) || self.store.heap.slots.is_held(slot) {
            // If this panics, the object is asked again by the next slice.
            self.add_reported(slot, &mut collector);
        }
        self.store.gc.marking.reported += 1;
        meter.spend(1 + self.store.gc.marking.follow(&mut self.store.heap.slots, collector));
        meter.look_at_clock();
        true
    }
}

impl Collector {
    pub(super) fn start_marking(&mut self, slots: &mut Slots, cdos: Vec<RawHandle>) {
        slots.swap_colours();
        self.marking.seen = Seen::none_of(slots.end());
        self.marking.in_doubt = 0..slots.end();
        self.roots.restart();
        cdos.into_iter().for_each(|cdo| self.marking.shade(slots, cdo));
    }

    /// Does a little of whatever is left. Tells whether there was anything.
    fn mark_some(&mut self, slots: &mut Slots, meter: &mut Meter) -> bool {
        let marking = &mut self.marking;
        let limit = meter.batch(MANY_REFERENCES);
        let mut collector = marking.collector();
        let work = if !marking.gray.is_empty() {
            self.scan_gray(slots, limit, &mut collector)
        } else if let Some(child) = marking.children.pop() {
            marking.scan_elders(slots, child, limit, &mut collector)
        } else if let Some(mut edges) = marking.backlog.pop() {
            collector.edges.extend(edges.drain(edges.len().saturating_sub(limit)..));
            marking.backlog.extend((!edges.is_empty()).then_some(edges));
            0
        } else if let Some(list) = marking.lists.pop() {
            marking.scan_list(slots, list, limit, &mut collector);
            limit
        } else if let Some(&slot) = marking.rescans.last() {
            // If a column panics, its object is still there for the next slice.
            marking.rescan(slots, slot, &mut collector);
            marking.rescans.pop();
            1
        } else {
            marking.edges = collector.edges;
            return self.mark_some_guards(slots, meter) || self.mark_some_spared(slots, meter);
        };
        meter.spend(work + self.marking.follow(slots, collector));
        true
    }

    fn queue_final_scans(&mut self, slots: &mut Slots, needed_by_history: Vec<RawHandle>) {
        let running = slots.held().iter().map(|&slot| slots.handle(slot));
        let roots: Vec<_> =
            running.chain(self.roots.in_use.clone()).chain(needed_by_history).collect();
        roots.into_iter().for_each(|object| self.marking.shade(slots, object));

        let marking = &mut self.marking;
        marking.tries += 1;
        marking.rescans.append(&mut marking.dirty);
        marking.rescans.append(&mut marking.dirty_heavy);
        marking.reporters.append(&mut marking.new_reporters);
        for &slot in slots.held().iter().filter(|&&slot| !slots.is_live(slot)) {
            marking.rescans.push(slot);
            marking.reporters.push(slot);
        }
        marking.reported = 0;
    }
}
