//! Finding what is reachable, in slices.
//!
//! Marking has to end whatever happens between slices. So a change adds no work to the round in
//! progress, except to queue an object reached for the first time: the rest waits for the next try
//! at ending, and the tries are counted.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use super::ReferenceCollector;
use super::budget::Meter;
use crate::Objects;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::Store;

/// An object with more references than this is `HEAVY`, and a longer list is scanned in pieces.
pub(super) const MANY_REFERENCES: usize = 512;
/// More edges than this, which only a single object can bring, are followed in pieces.
const MOST_FOLLOWED_AT_ONCE: usize = 8 * MANY_REFERENCES;
/// Objects whose references are gathered before any is followed, so that their cache misses overlap.
const BATCH: usize = 32;
/// After this many tries, the last scan of changing objects ignores the budget, so that cycles end.
const TRIES_WITHIN_BUDGET: usize = 3;

#[derive(Default)]
pub(super) struct Marking {
    /// Reached, but not scanned. First in, first out, which is faster on random graphs than a stack.
    pub(super) gray: VecDeque<Slot>,
    /// Long lists that are partly scanned.
    lists: Vec<ListScan>,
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
    /// Empty, and kept for its capacity.
    edges: Vec<RawHandle>,
}

struct ListScan {
    object: Slot,
    site: usize,
    /// What is left of the items that it had at first.
    items: Range<usize>,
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
            if self.store.mark_some(meter) || self.ask_a_reporter(meter) {
                continue;
            }
            if is_final {
                return true;
            }
            is_final = true;
            self.store.queue_final_scans();
        }
    }

    fn ask_a_reporter(&mut self, meter: &mut Meter) -> bool {
        let marking = &self.store.gc.marking;
        let Some(&slot) = marking.reporters.get(marking.reported) else { return false };
        let mut collector = ReferenceCollector::new();
        if self.store.slots.is_live(slot) || self.store.slots.pins().contains(&slot) {
            // If this panics, the object is asked again by the next slice.
            self.add_reported(slot, &mut collector);
        }
        self.store.gc.marking.reported += 1;
        meter.spend_on_call();
        meter.spend(self.store.follow(|_, all| all.edges.append(&mut collector.edges)));
        true
    }
}

impl Store {
    pub(super) fn start_marking(&mut self) {
        self.slots.swap_colours();
        self.gc.roots.restart();
        for cdo in self.default_objects().collect::<Vec<_>>() {
            self.shade(cdo);
        }
    }

    /// Makes the handle's object reached, if it is live and not yet so.
    #[inline]
    pub(super) fn shade(&mut self, handle: RawHandle) {
        let Some((flags, class)) = self.slots.reach(handle) else { return };
        let is_traced = class.is_traced || flags.contains(Flags::EXTENDED);
        if is_traced {
            *flags = (*flags | Flags::BARRIER) - Flags::HEAVY;
        }
        if is_traced || flags.contains(Flags::LINKED) {
            self.gc.marking.gray.push_back(handle.slot());
        }
    }

    /// Gathers edges through `gather`, follows them, and returns their number.
    #[inline]
    fn follow(&mut self, gather: impl FnOnce(&mut Store, &mut ReferenceCollector)) -> usize {
        let mut collector = ReferenceCollector { edges: take(&mut self.gc.marking.edges) };
        gather(self, &mut collector);
        let count = collector.edges.len();
        if count > MOST_FOLLOWED_AT_ONCE {
            self.gc.marking.backlog.push(collector.edges);
        } else {
            self.shade_all(&mut collector.edges);
            self.gc.marking.edges = collector.edges;
        }
        count
    }

    /// Empties the list.
    fn shade_all(&mut self, edges: &mut Vec<RawHandle>) {
        edges.drain(..).for_each(|target| self.shade(target));
    }

    /// Does a little of whatever is left. Tells whether there was anything.
    fn mark_some(&mut self, meter: &mut Meter) -> bool {
        let marking = &mut self.gc.marking;
        let limit = meter.batch(MANY_REFERENCES);
        let mut work = 0;
        let edges = if !marking.gray.is_empty() {
            self.follow(|store, collector| work = store.scan_gray(limit, collector))
        } else if let Some(child) = marking.children.pop() {
            self.follow(|store, collector| work = store.scan_elders(child, limit, collector))
        } else if let Some(mut edges) = marking.backlog.pop() {
            let piece = edges.len().saturating_sub(limit)..;
            let count = self.follow(|_, collector| collector.edges.extend(edges.drain(piece)));
            self.gc.marking.backlog.extend((!edges.is_empty()).then_some(edges));
            count
        } else if let Some(list) = marking.lists.pop() {
            work = limit;
            self.follow(|store, collector| store.scan_list(list, limit, collector))
        } else if let Some(slot) = marking.rescans.pop() {
            work = 1;
            self.follow(|store, collector| store.rescan(slot, collector))
        } else {
            return self.mark_some_guards(meter);
        };
        meter.spend(work + edges);
        true
    }

    /// Scans gray objects for about `limit` units. Returns the work done, apart from gathering edges.
    fn scan_gray(&mut self, limit: usize, collector: &mut ReferenceCollector) -> usize {
        let mut work = 0;
        for _ in 0..BATCH {
            if work + collector.edges.len() >= limit {
                break;
            }
            let Some(slot) = self.gc.marking.gray.pop_front() else { break };
            work += 1;
            let Some(header) = self.slots.header(slot).filter(|_| self.slots.is_live(slot)) else {
                continue;
            };
            let class = self.slots.class(slot);
            if header.flags.contains(Flags::LINKED) {
                self.add_links(slot, collector);
                if class.cluster && self.mark_cluster(slot, collector, &mut work) {
                    continue;
                }
                work += self.scan_children(slot, collector);
            }
            if class.is_traced || header.flags.contains(Flags::EXTENDED) {
                self.scan_contents(slot, collector);
                if class.reports_references {
                    self.gc.marking.reporters.push(slot);
                }
            }
        }
        work
    }

    /// Adds the owned children if there are few, and leaves many for later. Returns how many it saw.
    #[inline]
    fn scan_children(&mut self, outer: Slot, collector: &mut ReferenceCollector) -> usize {
        let first = self.slots.links(outer).first_child;
        let mut child = first;
        for seen in 0..BATCH {
            if child == Slot::NONE {
                return seen;
            }
            self.add_if_owned(child, collector);
            child = self.slots.links(child).next;
        }
        self.gc.marking.children.push(self.slots.links(first).previous);
        BATCH
    }

    /// Adds the owned ones among `child` and the siblings before it, up to `limit` in all, and leaves
    /// the rest for later. Returns how many it saw.
    fn scan_elders(
        &mut self,
        mut child: Slot,
        limit: usize,
        collector: &mut ReferenceCollector,
    ) -> usize {
        for seen in 0..limit {
            if child == Slot::NONE {
                return seen;
            }
            self.add_if_owned(child, collector);
            child = self.elder_sibling(child);
        }
        self.gc.marking.children.extend(child.some());
        limit
    }

    #[inline]
    fn add_if_owned(&self, child: Slot, collector: &mut ReferenceCollector) {
        if self.slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
            collector.edges.push(self.slots.handle(child));
        }
    }

    /// The sibling before `child`, or `NONE` for the first.
    #[inline]
    pub(super) fn elder_sibling(&self, child: Slot) -> Slot {
        let previous = self.slots.links(child).previous;
        if self.slots.links(previous).next == child { previous } else { Slot::NONE }
    }

    /// As `add_contents`, but leaves long lists for later.
    #[inline]
    pub(super) fn scan_contents(&mut self, slot: Slot, collector: &mut ReferenceCollector) {
        let Some(object) = self.slots.object(slot) else { return };
        let (before, lists) = (collector.edges.len(), &mut self.gc.marking.lists);
        let lists_before = lists.len();
        collector.add_words(object);
        for site in 0..object.class().layout.nested().len() {
            let items = 0..object.nested(site).item_count();
            if items.len() > MANY_REFERENCES {
                lists.push(ListScan { object: slot, site, items });
            } else {
                collector.add_nested(object, site);
            }
        }
        collector.add_record(self.slots.record(slot));
        if object.class().side.is_some_and(|side| side.is_traced) {
            self.slots.trace_side(slot, collector);
        }
        if lists.len() > lists_before || collector.edges.len() - before > MANY_REFERENCES {
            self.slots.flags_mut(slot).insert(Flags::HEAVY);
        }
    }

    /// If the list changes between two pieces, its object is dirty and will be scanned again.
    fn scan_list(&mut self, list: ListScan, limit: usize, collector: &mut ReferenceCollector) {
        let Some(object) = self.slots.object(list.object) else { return };
        let (value, mode) =
            (object.nested(list.site), object.class().layout.nested()[list.site].mode);
        for run in value.item_runs(list.items.start, limit) {
            run.for_each_reference(mode, &mut |it, mode| collector.add_unless_weak(it, mode));
        }
        let items = list.items.start + limit..list.items.end;
        if !items.is_empty() {
            self.gc.marking.lists.push(ListScan { items, ..list });
        }
    }

    /// Scans the dirty objects, between slices. Those that turn out to have long lists wait.
    pub(super) fn rescan_dirty(&mut self) {
        let mut collector = ReferenceCollector { edges: take(&mut self.gc.marking.edges) };
        let lists_before = self.gc.marking.lists.len();
        while let Some(slot) = self.gc.marking.dirty.pop() {
            self.rescan(slot, &mut collector);
            if self.gc.marking.lists.len() > lists_before {
                self.gc.marking.lists.truncate(lists_before);
                self.gc.marking.dirty_heavy.push(slot);
                self.slots.flags_mut(slot).remove(Flags::BARRIER);
            }
        }
        self.shade_all(&mut collector.edges);
        self.gc.marking.edges = collector.edges;
    }

    /// Scans a reached object again, but not its children: `attach` marks new ones.
    fn rescan(&mut self, slot: Slot, collector: &mut ReferenceCollector) {
        let is_live = self.slots.is_live(slot);
        if is_live {
            self.add_links(slot, collector);
        }
        // A destroyed object's fields stay in use while its hook runs.
        if (is_live || self.slots.pins().contains(&slot))
            && (self.slots.class(slot).is_traced
                || self.slots.flags(slot).contains(Flags::EXTENDED))
        {
            self.slots.flags_mut(slot).insert(Flags::BARRIER);
            self.scan_contents(slot, collector);
        }
    }

    fn queue_final_scans(&mut self) {
        let pins = self.slots.pins().iter().map(|&slot| self.slots.handle(slot));
        let mut running: Vec<_> = pins.chain(self.gc.roots.held.iter().copied()).collect();
        self.for_each_history_root(|object| running.push(object));
        running.into_iter().for_each(|object| self.shade(object));

        let marking = &mut self.gc.marking;
        marking.tries += 1;
        marking.rescans.append(&mut marking.dirty);
        marking.rescans.append(&mut marking.dirty_heavy);
        marking.reporters.append(&mut marking.new_reporters);
        for &slot in self.slots.pins().iter().filter(|&&slot| !self.slots.is_live(slot)) {
            marking.rescans.push(slot);
            marking.reporters.push(slot);
        }
        marking.reported = 0;
    }
}
