//! Gathering the edges of reached objects, a bounded number at a time.

use std::ops::Range;

use super::mark::Marking;
use super::{Collector, ReferenceCollector};
use crate::class::{Linked, ObjectRef};
use crate::handle::{RawHandle, Slot};
use crate::reflect::{RefMode, Shape, View, holds_references};
use crate::slots::{Flags, Slots};

/// An object with more references than this is `HEAVY`, and a longer list is scanned in pieces.
pub(super) const MANY_REFERENCES: usize = 512;
/// Once one value or piece has given this many edges, even its short lists are left for later.
const MOST_GATHERED: usize = 2 * MANY_REFERENCES;
/// A list of fewer items is read on the spot, without a look at their type.
const FEW_ITEMS: usize = 8;
/// Objects whose references are gathered before any is followed, so that their cache misses overlap.
pub(super) const BATCH: usize = 32;
/// How far ahead in the queue objects are fetched into the cache.
pub(super) const LOOKAHEAD: usize = 32;

/// A long list that is partly scanned.
pub(super) struct ListScan {
    object: Slot,
    site: Site,
    /// The positions of the members and items that lead from the site to the list.
    route: Vec<usize>,
    /// What is left of the items that it had at first.
    items: Range<usize>,
}

/// The way to a value inside an object. It is on the stack, so that a scan allocates only for a list
/// that it leaves for later.
#[derive(Clone, Copy)]
enum Way<'a> {
    Start(Slot, Site, &'a [usize]),
    Step(&'a Way<'a>, usize),
}

impl Way<'_> {
    fn to_list(self, items: Range<usize>) -> ListScan {
        match self {
            Way::Start(object, site, route) => {
                ListScan { object, site, route: route.into(), items }
            }
            Way::Step(before, position) => {
                let mut list = before.to_list(items);
                list.route.push(position);
                list
            }
        }
    }
}

impl ListScan {
    /// `None` if a change has taken the list away.
    fn read<'a>(&self, slots: &'a Slots) -> Option<(View<'a>, RefMode)> {
        let start = self.site.read(slots, self.object)?;
        self.route.iter().try_fold(start, |(value, mode), &at| match value.ty().shape {
            Shape::Struct { .. } | Shape::Enum { .. } => {
                let flags = value.fields().get(at)?.flags();
                Some((value.field(at), mode.within(flags)))
            }
            _ => Some((value.item(at)?, mode)),
        })
    }
}

/// A value of an object that can hold any number of references.
#[derive(Clone, Copy)]
enum Site {
    /// By its index among the layout's nested sites.
    Native(usize),
    /// A property that a data-defined class adds, by its index among the record's references.
    Added(usize),
}

impl Site {
    /// `None` if the object or the property has gone.
    fn read(self, slots: &Slots, slot: Slot) -> Option<(View<'_>, RefMode)> {
        let object = slots.object(slot)?;
        match self {
            Site::Native(at) => Some((object.nested(at), object.class().layout.nested()[at].mode)),
            Site::Added(at) => {
                let record = slots.record(slot)?;
                record.references().get(at).map(|&(index, mode)| (record.field(index), mode))
            }
        }
    }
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

/// The object, if it is live and refers to others through at most that many words alone.
#[inline(always)]
fn only_words(slots: &Slots, slot: Slot, most: usize) -> Option<ObjectRef<'_>> {
    let is_plain =
        slots.is_live(slot) && !slots.flags(slot).intersects(Flags::LINKED | Flags::EXTRA_EDGES);
    let object = is_plain.then(|| slots.object(slot))??;
    (!object.class().has_deep_edges && object.strong_words().len() <= most).then_some(object)
}

#[inline]
fn add_if_owned(slots: &Slots, child: Slot, collector: &mut ReferenceCollector) {
    if slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
        collector.edges.push(slots.handle(child));
    }
}

impl Collector {
    /// Scans gray objects for about `limit` units. Returns the work done, apart from gathering edges.
    #[inline(never)]
    pub(super) fn scan_gray(
        &mut self,
        slots: &mut Slots,
        limit: usize,
        collector: &mut ReferenceCollector,
    ) -> usize {
        // The queue's first half is empty only with the queue.
        let (gray, mut window) = (self.marking.gray.as_slices().0, [Slot::NONE; BATCH + LOOKAHEAD]);
        let known = gray.len().min(window.len());
        window[..known].copy_from_slice(&gray[..known]);

        // What objects with nothing but words refer to, and is not seen.
        let (mut unseen, mut found) = ([RawHandle::NULL; 6 * BATCH], 0);
        let (mut work, mut scanned) = (0, 0);
        let batch = known.min(BATCH);
        while scanned < batch && work + found + collector.edges.len() < limit {
            let (slot, ahead) = (window[scanned], window[scanned + LOOKAHEAD]);
            if only_words(slots, slot, unseen.len() - found).is_some() {
                let allowance = limit - (work + found + collector.edges.len());
                let run = (&window[scanned..batch], &window[scanned + LOOKAHEAD..]);
                let done = self.marking.scan_words(slots, run, allowance, &mut unseen[found..]);
                (scanned, work, found) =
                    (scanned + done.objects, work + done.objects + done.words, found + done.unseen);
                continue;
            }
            slots.prefetch_object(ahead);
            slots.prefetch_links(ahead);
            (work, scanned) = (work + 1, scanned + 1);
            if slots.is_live(slot) {
                work += self.scan_fully(slots, slot, slots.flags(slot), collector);
            }
        }
        self.marking.gray.drain(..scanned);
        self.marking.shade_unseen(slots, &unseen[..found]);
        work + found
    }

    /// Scans a live object. Returns the work done, apart from gathering edges.
    #[inline(never)]
    fn scan_fully(
        &mut self,
        slots: &mut Slots,
        slot: Slot,
        flags: Flags,
        collector: &mut ReferenceCollector,
    ) -> usize {
        let (class, mut work) = (slots.class(slot), 0);
        if flags.contains(Flags::LINKED) {
            self.marking.add_links(slots, slot, collector);
            if class.cluster && self.clusters.mark(slots, slot, collector, &mut work) {
                return work;
            }
            work += self.marking.scan_children(slots, slot, collector);
        }
        if is_traced(class, flags) {
            let object = slots.object(slot).expect("marking frees nothing");
            work += object.strong_words().len();
            if self.marking.scan_contents(slots, (slot, flags), object, collector) {
                slots.flags_mut(slot).insert(Flags::HEAVY);
            }
            if class.reports_references {
                self.marking.reporters.push(slot);
            }
        }
        work
    }
}

impl Marking {
    /// Scans such objects from the start of `gray`, fetching one of `later` for each, and puts what
    /// is not seen in `room`. It calls nothing, so its state stays in registers.
    #[inline(never)]
    fn scan_words(
        &self,
        slots: &Slots,
        (gray, later): (&[Slot], &[Slot]),
        allowance: usize,
        room: &mut [RawHandle],
    ) -> Scanned {
        let mut done = Scanned::default();
        for (&slot, &ahead) in gray.iter().zip(later) {
            let Some(object) = only_words(slots, slot, room.len() - done.unseen) else { break };
            slots.prefetch_object(ahead);
            let words = object.strong_words();
            (done.objects, done.words) = (done.objects + 1, done.words + words.len());
            let targets = words.flatten().filter(|target| !target.is_null());
            done.unseen += self.seen.unseen(targets, &mut room[done.unseen..]).len();
            if done.objects + done.words + done.unseen >= allowance {
                break;
            }
        }
        done
    }

    /// Adds the outer and the archetype. Both have mostly been reached already.
    #[inline]
    fn add_links(&self, slots: &Slots, slot: Slot, collector: &mut ReferenceCollector) {
        let links = slots.links(slot);
        for link in [links.outer, links.archetype] {
            if !self.seen.contains(link) {
                collector.edges.push(slots.handle(link));
            }
        }
    }

    /// Adds the owned children if there are few, and leaves many for later. Returns how many it saw.
    #[inline]
    fn scan_children(
        &mut self,
        slots: &Slots,
        outer: Slot,
        collector: &mut ReferenceCollector,
    ) -> usize {
        let first = slots.links(outer).first_child;
        let mut child = first;
        for seen in 0..BATCH {
            if child == Slot::NONE {
                return seen;
            }
            add_if_owned(slots, child, collector);
            child = slots.links(child).next;
        }
        self.children.push(slots.links(first).previous);
        BATCH
    }

    /// Adds the owned ones among `child` and the siblings before it, up to `limit` in all, and leaves
    /// the rest for later. Returns how many it saw.
    pub(super) fn scan_elders(
        &mut self,
        slots: &Slots,
        mut child: Slot,
        limit: usize,
        collector: &mut ReferenceCollector,
    ) -> usize {
        for seen in 0..limit {
            if child == Slot::NONE {
                return seen;
            }
            add_if_owned(slots, child, collector);
            child = slots.elder_sibling(child);
        }
        self.children.extend(child.some());
        limit
    }

    /// If the list changes between two pieces, its object is dirty and will be scanned again.
    pub(super) fn scan_list(
        &mut self,
        slots: &Slots,
        list: ListScan,
        limit: usize,
        collector: &mut ReferenceCollector,
    ) {
        let Some((value, mode)) = list.read(slots) else { return };
        let (way, mut positions) =
            (Way::Start(list.object, list.site, &list.route), list.items.start..);
        for run in value.item_runs(list.items.start, limit) {
            match run.as_handle_words() {
                Some((words, false)) => self.add_unreached(slots, words, collector),
                Some((_, true)) => {}
                None => {
                    for (item, at) in run.iter().zip(&mut positions) {
                        self.scan_value(
                            Way::Step(&way, at),
                            (item, mode),
                            MOST_GATHERED,
                            collector,
                        );
                    }
                    collector.edges.retain(|target| !self.seen.contains(target.slot()));
                }
            }
        }
        let items = list.items.start + limit..list.items.end;
        if !items.is_empty() {
            self.lists.push(ListScan { items, ..list });
        }
    }

    /// Adds the handles that may lead to an unreached object, and notes the others' slots as seen. So
    /// reading a list again takes one test of a bit for each item, even for a stale or a new one.
    #[inline(never)]
    fn add_unreached(
        &mut self,
        slots: &Slots,
        words: &[Option<RawHandle>],
        collector: &mut ReferenceCollector,
    ) {
        let mut targets = words.iter().flatten();
        while let Some(&target) = targets.find(|target| !self.seen.contains(target.slot())) {
            if slots.status(target.slot()) == slots.unreached() {
                collector.edges.push(target);
            } else {
                self.seen.insert(target.slot());
            }
        }
    }

    /// Scans a reached object again, but not its children: `attach` marks new ones.
    pub(super) fn rescan(
        &mut self,
        slots: &mut Slots,
        slot: Slot,
        collector: &mut ReferenceCollector,
    ) {
        let (is_live, flags) = (slots.is_live(slot), slots.flags(slot));
        if is_live {
            self.add_links(slots, slot, collector);
        }
        // A destroyed object's fields stay in use while its hook runs.
        if (is_live || slots.is_held(slot)) && is_traced(slots.class(slot), flags) {
            let object = slots.object(slot).expect("it is live or held");
            let is_heavy = self.scan_contents(slots, (slot, flags), object, collector);
            let weight = if is_heavy { Flags::HEAVY } else { Flags::empty() };
            slots.flags_mut(slot).insert(Flags::BARRIER | weight);
        }
    }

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
        for (at, site) in object.class().layout.nested().iter().enumerate() {
            let value = (object.nested(at), site.mode);
            has_long_list |= self.scan_site((slot, Site::Native(at)), value, collector);
        }
        if flags.contains(Flags::EXTENDED)
            && let Some(record) = slots.record(slot)
        {
            for (at, &(index, mode)) in record.references().iter().enumerate() {
                let value = (record.field(index), mode);
                has_long_list |= self.scan_site((slot, Site::Added(at)), value, collector);
            }
        }
        if object.class().has_traced_column || flags.contains(Flags::TRACED_COLUMN) {
            slots.add_column_references(slot, collector);
        }
        has_long_list || words + collector.edges.len() - before > MANY_REFERENCES
    }

    /// Tells whether it left a part of the site for later.
    #[inline(never)]
    fn scan_site(
        &mut self,
        (object, site): (Slot, Site),
        value: (View<'_>, RefMode),
        collector: &mut ReferenceCollector,
    ) -> bool {
        let (lists_before, most_edges) = (self.lists.len(), collector.edges.len() + MOST_GATHERED);
        self.scan_value(Way::Start(object, site, &[]), value, most_edges, collector);
        self.lists.len() > lists_before
    }

    /// Gathers the value's edges. It leaves each long list for later, and every list once the collector
    /// has `most_edges`.
    #[inline(always)]
    fn scan_value(
        &mut self,
        way: Way<'_>,
        (value, mode): (View<'_>, RefMode),
        most_edges: usize,
        collector: &mut ReferenceCollector,
    ) {
        match value.ty().shape {
            Shape::Scalar(_) => {}
            Shape::Handle { weak, .. } => {
                collector.add_unless_weak(value.handle(), mode.weak_if(weak))
            }
            // Neither has a position at which a later slice could go on.
            Shape::Keyed { .. } | Shape::Proxy { .. } => collector.add_value(value, mode),
            _ => self.scan_parts(&way, (value, mode), most_edges, collector),
        }
    }

    fn scan_parts(
        &mut self,
        way: &Way<'_>,
        (value, mode): (View<'_>, RefMode),
        most_edges: usize,
        collector: &mut ReferenceCollector,
    ) {
        let Shape::Sequence { item, .. } = value.ty().shape else {
            for (at, field) in value.fields().iter().enumerate() {
                let member = (value.field(at), mode.within(field.flags()));
                self.scan_value(Way::Step(way, at), member, most_edges, collector);
            }
            return;
        };
        let count = value.item_count();
        if count > MANY_REFERENCES || count >= FEW_ITEMS && collector.edges.len() > most_edges {
            return self.lists.extend(holds_references(item()).then(|| way.to_list(0..count)));
        }
        let mut positions = 0..;
        for run in value.item_runs(0, count) {
            match run.as_handle_words() {
                Some((words, false)) => collector.edges.extend(words.iter().flatten()),
                None if count < FEW_ITEMS || holds_references(item()) => {
                    for (item, at) in run.iter().zip(&mut positions) {
                        self.scan_value(Way::Step(way, at), (item, mode), most_edges, collector);
                    }
                }
                _ => {}
            }
        }
    }
}
