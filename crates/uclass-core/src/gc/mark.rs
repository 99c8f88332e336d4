//! Finding what is reachable, in slices.

use std::collections::VecDeque;

use super::ReferenceCollector;
use super::budget::Meter;
use crate::Objects;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::Store;

/// An object with more references than this is `HEAVY`, and a longer list is scanned in pieces.
pub(super) const MANY_REFERENCES: usize = 512;
/// Objects whose references are gathered before any is followed, so that their cache misses overlap.
const BATCH: usize = 32;
/// After this many tries, the last scan of changing objects ignores the budget, so that cycles end.
const TRIES_WITHIN_BUDGET: usize = 3;

pub(super) struct Marking {
    /// Reached, but not scanned. First in, first out, which is faster on random graphs than a stack.
    pub(super) gray: VecDeque<Slot>,
    /// Long lists that are partly scanned.
    lists: Vec<ListScan>,
    /// For each outer whose children are partly marked, the next child.
    pub(super) children: Vec<Slot>,
    /// Reached objects that are new or have changed since.
    pub(super) dirty: Vec<Slot>,
    /// The same, for `HEAVY` ones, which wait for the end of marking.
    pub(super) dirty_heavy: Vec<Slot>,
    /// Reached objects that report references. Those can change without a barrier, through a shared
    /// pointer, so they are asked again in the slice that ends marking.
    pub(super) reporters: Vec<Slot>,
    /// How many of `reporters` have been asked for the first time.
    reported: usize,
    /// To be scanned again in this try at ending.
    rescans: Vec<Slot>,
    tries: usize,
    pub(super) collector: ReferenceCollector,
}

impl Default for Marking {
    fn default() -> Self {
        Marking {
            gray: VecDeque::new(),
            lists: Vec::new(),
            children: Vec::new(),
            dirty: Vec::new(),
            dirty_heavy: Vec::new(),
            reporters: Vec::new(),
            reported: 0,
            rescans: Vec::new(),
            tries: 0,
            collector: ReferenceCollector::new(),
        }
    }
}

struct ListScan {
    object: Slot,
    site: usize,
    next: usize,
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
        meter.spend(1 + collector.edges.len());
        collector.edges.into_iter().for_each(|target| self.store.shade(target));
        true
    }
}

impl Store {
    pub(super) fn start_marking(&mut self) {
        self.slots.swap_colours();
        self.gc.roots.restart();
        for cdo in self.classes.iter().filter_map(|class| class.cdo).collect::<Vec<_>>() {
            self.shade(cdo);
        }
    }

    /// Makes the handle's object reached, if it is live and not yet so.
    #[inline]
    pub(super) fn shade(&mut self, handle: RawHandle) {
        let Some((flags, class)) = self.slots.reach(handle) else { return };
        if class.is_traced {
            flags.insert(Flags::BARRIER);
        }
        if class.is_traced || flags.contains(Flags::LINKED) {
            self.gc.marking.gray.push_back(handle.slot());
        }
    }

    /// Gathers edges through `gather`, follows them, and returns their number.
    #[inline]
    pub(super) fn follow(
        &mut self,
        gather: impl FnOnce(&mut Store, &mut ReferenceCollector),
    ) -> usize {
        let mut collector =
            std::mem::replace(&mut self.gc.marking.collector, ReferenceCollector::new());
        gather(self, &mut collector);
        let count = collector.edges.len();
        collector.edges.drain(..).for_each(|target| self.shade(target));
        self.gc.marking.collector = collector;
        count
    }

    /// Does a little of whatever is left. Tells whether there was anything.
    fn mark_some(&mut self, meter: &mut Meter) -> bool {
        let marking = &mut self.gc.marking;
        let work = if !marking.gray.is_empty() {
            let batch = meter.batch(BATCH).min(marking.gray.len());
            batch + self.follow(|store, collector| store.scan_gray(batch, collector))
        } else if let Some(child) = marking.children.pop() {
            self.follow(|store, collector| store.scan_children(child, meter.batch(256), collector));
            meter.batch(256)
        } else if let Some(list) = marking.lists.pop() {
            let limit = meter.batch(MANY_REFERENCES);
            limit + self.follow(|store, collector| store.scan_list(list, limit, collector))
        } else if let Some(slot) = marking.rescans.pop() {
            1 + self.follow(|store, collector| store.rescan(slot, collector))
        } else {
            return self.mark_some_guards(meter);
        };
        meter.spend(work);
        true
    }

    fn scan_gray(&mut self, count: usize, collector: &mut ReferenceCollector) {
        for _ in 0..count {
            let Some(slot) = self.gc.marking.gray.pop_front() else { return };
            let Some(header) = self.slots.header(slot).filter(|_| self.slots.is_live(slot)) else {
                continue;
            };
            let class = self.slots.class(slot);
            if header.flags.contains(Flags::LINKED) {
                self.add_links(slot, collector);
                if class.cluster && self.mark_cluster(slot, collector) {
                    continue;
                }
                self.scan_children(self.slots.links(slot).first_child, BATCH, collector);
            }
            if class.is_traced {
                self.scan_contents(slot, collector);
                if class.reports_references {
                    self.gc.marking.reporters.push(slot);
                }
            }
            if collector.edges.len() > MANY_REFERENCES {
                return;
            }
        }
    }

    /// Adds the owned ones among `limit` siblings from `child` on, and leaves the rest for later.
    #[inline]
    fn scan_children(&mut self, mut child: Slot, limit: usize, collector: &mut ReferenceCollector) {
        for _ in 0..limit {
            if child == Slot::NONE {
                return;
            }
            if self.slots.flags(child).contains(Flags::OWNED) {
                collector.edges.push(self.slots.handle(child));
            }
            child = self.slots.links(child).next;
        }
        self.gc.marking.children.extend(child.some());
    }

    /// As `add_contents`, but leaves long lists for later.
    #[inline]
    pub(super) fn scan_contents(&mut self, slot: Slot, collector: &mut ReferenceCollector) {
        let Some(object) = self.slots.object(slot) else { return };
        let (before, lists) = (collector.edges.len(), &mut self.gc.marking.lists);
        let lists_before = lists.len();
        collector.add_words(object);
        for site in 0..object.class().layout.nested().len() {
            if object.nested(site).item_count() > MANY_REFERENCES {
                lists.push(ListScan { object: slot, site, next: 0 });
            } else {
                collector.add_nested(object, site);
            }
        }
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
        for run in value.item_runs(list.next, limit) {
            run.for_each_reference(mode, &mut |it, mode| collector.add_unless_weak(it, mode));
        }
        if list.next + limit < value.item_count() {
            self.gc.marking.lists.push(ListScan { next: list.next + limit, ..list });
        }
    }

    /// Scans a reached object again, but not its children: `attach` marks new ones.
    pub(super) fn rescan(&mut self, slot: Slot, collector: &mut ReferenceCollector) {
        let is_live = self.slots.is_live(slot);
        if is_live {
            self.add_links(slot, collector);
        }
        // A destroyed object's fields stay in use while its hook runs.
        if (is_live || self.slots.pins().contains(&slot)) && self.slots.class(slot).is_traced {
            self.slots.flags_mut(slot).insert(Flags::BARRIER);
            self.scan_contents(slot, collector);
        }
    }

    fn queue_final_scans(&mut self) {
        let pins = self.slots.pins().iter().map(|&slot| self.slots.handle(slot));
        let running: Vec<_> = pins.chain(self.gc.roots.held.iter().copied()).collect();
        running.into_iter().for_each(|object| self.shade(object));

        let marking = &mut self.gc.marking;
        marking.tries += 1;
        marking.rescans.append(&mut marking.dirty);
        marking.rescans.append(&mut marking.dirty_heavy);
        for &slot in self.slots.pins().iter().filter(|&&slot| !self.slots.is_live(slot)) {
            marking.rescans.push(slot);
            marking.reporters.push(slot);
        }
        marking.reported = 0;
    }
}
