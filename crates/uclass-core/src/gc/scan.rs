//! Gathering the edges of reached objects, a bounded number at a time.

use std::ops::Range;

use super::ReferenceCollector;
use super::mark::Marking;
use crate::class::{Linked, ObjectRef};
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, Slots};
use crate::store::Store;

/// An object with more references than this is `HEAVY`, and a longer list is scanned in pieces.
pub(super) const MANY_REFERENCES: usize = 512;
/// Objects whose references are gathered before any is followed, so that their cache misses overlap.
pub(super) const BATCH: usize = 32;
/// How far ahead in the queue objects are fetched into the cache.
pub(super) const LOOKAHEAD: usize = 32;

/// A long list that is partly scanned.
pub(super) struct ListScan {
    object: Slot,
    site: usize,
    /// What is left of the items that it had at first.
    items: Range<usize>,
}

/// What `scan_words` has looked at, and how many edges it has kept.
#[derive(Default)]
struct Scanned {
    objects: usize,
    words: usize,
    unseen: usize,
}

/// Whether the object can refer to others, apart from its links.
#[inline]
pub(super) fn is_traced(class: &Linked, flags: Flags) -> bool {
    class.is_traced || flags.intersects(Flags::EXTRA_EDGES)
}

impl Store {
    /// Scans gray objects for about `limit` units. Returns the work done, apart from gathering edges.
    #[inline(never)]
    pub(super) fn scan_gray(&mut self, limit: usize, collector: &mut ReferenceCollector) -> usize {
        // The queue's first half is empty only with the queue.
        let (gray, mut window) =
            (self.gc.marking.gray.as_slices().0, [Slot::NONE; BATCH + LOOKAHEAD]);
        let known = gray.len().min(window.len());
        window[..known].copy_from_slice(&gray[..known]);

        // What objects with nothing but words refer to, and is not seen.
        let (mut unseen, mut found) = ([RawHandle::NULL; 6 * BATCH], 0);
        let (mut work, mut scanned) = (0, 0);
        let batch = known.min(BATCH);
        while scanned < batch && work + found + collector.edges.len() < limit {
            let (slot, ahead) = (window[scanned], window[scanned + LOOKAHEAD]);
            if self.only_words(slot, unseen.len() - found).is_some() {
                let allowance = limit - (work + found + collector.edges.len());
                let run = (&window[scanned..batch], &window[scanned + LOOKAHEAD..]);
                let done = self.scan_words(run, allowance, &mut unseen[found..]);
                (scanned, work, found) =
                    (scanned + done.objects, work + done.objects + done.words, found + done.unseen);
                continue;
            }
            self.slots.prefetch_object(ahead);
            self.slots.prefetch_links(ahead);
            (work, scanned) = (work + 1, scanned + 1);
            if self.slots.is_live(slot) {
                work += self.scan_fully(slot, self.slots.flags(slot), collector);
            }
        }
        self.gc.marking.gray.drain(..scanned);
        self.shade_unseen(&unseen[..found]);
        work + found
    }

    /// The object, if it is live and refers to others through at most that many words alone.
    #[inline(always)]
    fn only_words(&self, slot: Slot, most: usize) -> Option<ObjectRef<'_>> {
        let is_plain = self.slots.is_live(slot)
            && !self.slots.flags(slot).intersects(Flags::LINKED | Flags::EXTRA_EDGES);
        let object = is_plain.then(|| self.slots.object(slot))??;
        (!object.class().has_deep_edges && object.strong_words().len() <= most).then_some(object)
    }

    /// Scans such objects from the start of `gray`, fetching one of `later` for each, and puts what
    /// is not seen in `room`. It calls nothing, so its state stays in registers.
    #[inline(never)]
    fn scan_words(
        &self,
        (gray, later): (&[Slot], &[Slot]),
        allowance: usize,
        room: &mut [RawHandle],
    ) -> Scanned {
        let mut done = Scanned::default();
        for (&slot, &ahead) in gray.iter().zip(later) {
            let Some(object) = self.only_words(slot, room.len() - done.unseen) else { break };
            self.slots.prefetch_object(ahead);
            let words = object.strong_words();
            (done.objects, done.words) = (done.objects + 1, done.words + words.len());
            let targets = words.flatten().filter(|target| !target.is_null());
            done.unseen += self.gc.marking.seen.unseen(targets, &mut room[done.unseen..]).len();
            if done.objects + done.words + done.unseen >= allowance {
                break;
            }
        }
        done
    }

    /// Scans a live object. Returns the work done, apart from gathering edges.
    #[inline(never)]
    fn scan_fully(
        &mut self,
        slot: Slot,
        flags: Flags,
        collector: &mut ReferenceCollector,
    ) -> usize {
        let (class, mut work) = (self.slots.class(slot), 0);
        if flags.contains(Flags::LINKED) {
            self.add_links(slot, collector);
            if class.cluster && self.mark_cluster(slot, collector, &mut work) {
                return work;
            }
            work += self.scan_children(slot, collector);
        }
        if is_traced(class, flags) {
            let object = self.slots.object(slot).expect("marking frees nothing");
            work += object.strong_words().len();
            if self.gc.marking.scan_contents(&self.slots, (slot, flags), object, collector) {
                self.slots.flags_mut(slot).insert(Flags::HEAVY);
            }
            if class.reports_references {
                self.gc.marking.reporters.push(slot);
            }
        }
        work
    }

    /// Adds the outer and the archetype. Both have mostly been reached already.
    #[inline]
    fn add_links(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let links = self.slots.links(slot);
        for link in [links.outer, links.archetype] {
            if !self.gc.marking.seen.contains(link) {
                collector.edges.push(self.slots.handle(link));
            }
        }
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
    pub(super) fn scan_elders(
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

    /// If the list changes between two pieces, its object is dirty and will be scanned again.
    pub(super) fn scan_list(
        &mut self,
        list: ListScan,
        limit: usize,
        collector: &mut ReferenceCollector,
    ) {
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

    /// Scans a reached object again, but not its children: `attach` marks new ones.
    pub(super) fn rescan(&mut self, slot: Slot, collector: &mut ReferenceCollector) {
        let (is_live, flags) = (self.slots.is_live(slot), self.slots.flags(slot));
        if is_live {
            self.add_links(slot, collector);
        }
        // A destroyed object's fields stay in use while its hook runs.
        if (is_live || self.slots.pins().contains(&slot))
            && is_traced(self.slots.class(slot), flags)
        {
            let object = self.slots.object(slot).expect("it is live or pinned");
            let is_heavy =
                self.gc.marking.scan_contents(&self.slots, (slot, flags), object, collector);
            let weight = if is_heavy { Flags::HEAVY } else { Flags::empty() };
            self.slots.flags_mut(slot).insert(Flags::BARRIER | weight);
        }
    }
}

impl Marking {
    /// As `add_contents`, but leaves long lists for later. Tells whether the object is `HEAVY`.
    #[inline(always)]
    fn scan_contents(
        &mut self,
        slots: &Slots,
        (slot, flags): (Slot, Flags),
        object: ObjectRef<'_>,
        collector: &mut ReferenceCollector,
    ) -> bool {
        let words = collector.add_unseen_words(object, &self.seen);
        let (before, mut has_long_list) = (collector.edges.len(), false);
        for site in 0..object.class().layout.nested().len() {
            has_long_list |= self.scan_nested(slot, object, site, collector);
        }
        if flags.contains(Flags::EXTENDED) {
            collector.add_record(slots.record(slot));
        }
        if object.class().has_traced_column || flags.contains(Flags::TRACED_COLUMN) {
            slots.add_column_references(slot, collector);
        }
        has_long_list || words + collector.edges.len() - before > MANY_REFERENCES
    }

    /// Tells whether it left the site for later.
    #[inline(never)]
    fn scan_nested(
        &mut self,
        slot: Slot,
        object: ObjectRef<'_>,
        site: usize,
        collector: &mut ReferenceCollector,
    ) -> bool {
        let items = 0..object.nested(site).item_count();
        let is_long = items.len() > MANY_REFERENCES;
        if is_long {
            self.lists.push(ListScan { object: slot, site, items });
        } else {
            collector.add_nested(object, site);
        }
        is_long
    }
}
