//! What the readers of changes have not read.
//!
//! The store writes one list, whoever listens. When any reader reads, the list is handed to all of
//! them. So a change costs the same with one reader as with ten.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::Originals;
use crate::extend::{Bookmark, ChangeReader};
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, SlotSet, Slots, Watchers};
use crate::{Obj, ObjectChange};

#[derive(Default)]
pub(crate) struct Changes {
    /// What has happened since any reader last read. An object that it *covers* has an entry which
    /// stands for its later writes too.
    recent: Vec<ObjectChange>,
    /// How long that list was the last time. It starts with that much room, and so seldom moves.
    expected: usize,
    hand_outs: u64,
    backlogs: Vec<Backlog>,
    has_lost_reader: Arc<AtomicBool>,
    pub(crate) feed: Option<ChangeReader>,
    pub(crate) originals: Option<Originals>,
}

/// Raises its store's flag when it is dropped, which needs no access to the store.
#[derive(Debug)]
pub(crate) struct Subscription(Arc<AtomicBool>);

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Changes {
    pub(crate) fn subscribe(&mut self, slots: &mut Slots) -> Arc<Subscription> {
        let subscription = Arc::new(Subscription(Arc::clone(&self.has_lost_reader)));
        self.hand_out(slots);
        self.backlogs.push(Backlog::new(Arc::downgrade(&subscription)));
        slots.set_watching(Watchers::READERS, true);
        slots.uncover(std::iter::empty(), true);
        subscription
    }

    /// `None` for a subscription to another store.
    pub(crate) fn read(
        &mut self,
        slots: &mut Slots,
        reader: &Arc<Subscription>,
    ) -> Option<Vec<ObjectChange>> {
        self.forget_lost_readers(slots);
        self.hand_out(slots);
        let is_own = |backlog: &&mut Backlog| backlog.reader.as_ptr() == Arc::as_ptr(reader);
        self.backlogs.iter_mut().find(is_own).map(Backlog::take)
    }

    /// Has the next changes go into the memory of a list that a reader has just read.
    pub(crate) fn recycle(&mut self, mut list: Vec<ObjectChange>) {
        if self.recent.capacity() == 0 && self.has_readers() {
            list.clear();
            self.recent = list;
        }
    }

    /// What the reader's backlog and the recent list have behind `bookmark`.
    pub(crate) fn peek(
        &self,
        reader: &Arc<Subscription>,
        bookmark: &mut Bookmark,
    ) -> Option<[&[ObjectChange]; 2]> {
        fn behind<'a>(
            list: &'a [ObjectChange],
            turn: u64,
            mark: &mut (u64, usize),
        ) -> &'a [ObjectChange] {
            let (seen_turn, seen) = std::mem::replace(mark, (turn, list.len()));
            list.get(seen..).filter(|_| seen_turn == turn).unwrap_or(list)
        }
        let own = self.backlogs.iter().find(|own| own.reader.as_ptr() == Arc::as_ptr(reader))?;
        let handed = behind(&own.changes, own.reads, &mut bookmark.backlog);
        Some([handed, behind(&self.recent, self.hand_outs, &mut bookmark.recent)])
    }

    #[inline]
    pub(crate) fn has_readers(&self) -> bool {
        !self.backlogs.is_empty()
    }

    /// Stops keeping changes for readers that have been dropped.
    #[inline]
    pub(crate) fn forget_lost_readers(&mut self, slots: &mut Slots) {
        if self.has_lost_reader.load(Relaxed) {
            self.drop_backlogs(slots);
        }
    }

    #[cold]
    #[inline(never)]
    fn drop_backlogs(&mut self, slots: &mut Slots) {
        self.has_lost_reader.store(false, Relaxed);
        self.backlogs.retain(|backlog| backlog.reader.strong_count() > 0);
        slots.set_watching(Watchers::READERS, self.has_readers());
        self.hand_out(slots);
    }

    fn hand_out(&mut self, slots: &mut Slots) {
        // A write takes room in the list to mean that there are readers.
        let keeps_room = self.recent.is_empty() && self.has_readers();
        let recent = if keeps_room { Vec::new() } else { std::mem::take(&mut self.recent) };
        self.hand_outs += 1;
        slots.uncover(recent.iter().map(|change| change.object().raw.slot()), self.has_readers());
        if !recent.is_empty()
            && let [others @ .., last] = &mut self.backlogs[..]
        {
            self.expected = recent.len();
            others.iter_mut().for_each(|backlog| backlog.add(&recent));
            if last.changes.is_empty() { last.changes = recent } else { last.add(&recent) }
        }
    }

    /// The list with room for `count` more entries, if there are readers. Whoever adds to it sees to it
    /// that the objects are covered.
    #[inline(always)]
    pub(crate) fn room_for(
        &mut self,
        slots: &mut Slots,
        count: usize,
    ) -> Option<&mut Vec<ObjectChange>> {
        if self.has_readers() && self.recent.capacity() - self.recent.len() < count {
            self.grow(slots, count);
        }
        self.has_readers().then_some(&mut self.recent)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, slots: &mut Slots, count: usize) {
        self.forget_lost_readers(slots);
        if self.has_readers() {
            // A little more, since the number of changes wavers.
            let expected = self.expected + self.expected / 8;
            self.recent.reserve(count.max(expected.saturating_sub(self.recent.len())));
        }
    }

    /// Reports `Changed`, unless a recent entry covers that. Its calls all come last, so that the
    /// usual write saves no register.
    #[inline(always)]
    pub(crate) fn report_write(&mut self, slots: &mut Slots, slot: Slot) {
        if self.recent.len() == self.recent.capacity() {
            if self.has_readers() {
                self.grow_and_report_write(slots, slot);
            }
        } else if !slots
            .cover(slot, |own| self.recent.push(ObjectChange::Changed(Obj::from_raw(own))))
        {
            self.forget_lost_readers(slots);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_report_write(&mut self, slots: &mut Slots, slot: Slot) {
        if let Some(list) = self.room_for(slots, 1) {
            slots.cover(slot, |own| list.push(ObjectChange::Changed(Obj::from_raw(own))));
        }
    }

    /// As `report_write` for each of `written`.
    #[inline]
    pub(crate) fn report_writes(&mut self, slots: &mut Slots, written: SlotSet) {
        self.forget_lost_readers(slots);
        if let Some(list) = self.room_for(slots, written.len()) {
            slots.cover_all(written, |own| list.push(ObjectChange::Changed(Obj::from_raw(own))));
        }
    }

    #[inline]
    pub(crate) fn report_creations(&mut self, slots: &mut Slots, objects: &[RawHandle]) {
        if let Some(list) = self.room_for(slots, objects.len()) {
            for &object in objects {
                if !slots.flags(object.slot()).contains(Flags::TEMPLATE) {
                    slots.cover(object.slot(), drop);
                    list.push(ObjectChange::Created(Obj::from_raw(object)));
                }
            }
        }
    }

    /// `Relocated` must follow `report_write`.
    #[inline]
    pub(crate) fn report(&mut self, slots: &mut Slots, slot: Slot, kind: fn(Obj) -> ObjectChange) {
        if !slots.flags(slot).contains(Flags::TEMPLATE)
            && let Some(list) = self.room_for(slots, 1)
        {
            list.push(kind(Obj::from_raw(slots.handle(slot))));
            slots.cover(slot, drop);
        }
    }
}

/// What one reader has been handed and has not read.
struct Backlog {
    reader: Weak<Subscription>,
    changes: Vec<ObjectChange>,
    /// A bit for each slot that the first `indexed` of `changes` cover. A slot's next object is covered
    /// by its creation, so the bit stays true. None is set for a reader that keeps up.
    covered: Vec<u64>,
    indexed: usize,
    reads: u64,
}

fn bit_of(object: Obj) -> (usize, u64) {
    let Slot(slot) = object.raw.slot();
    ((slot / u64::BITS) as usize, 1 << (slot % u64::BITS))
}

impl Backlog {
    fn new(reader: Weak<Subscription>) -> Backlog {
        Backlog { reader, changes: Vec::new(), covered: Vec::new(), indexed: 0, reads: 0 }
    }

    /// Leaves out what the backlog says already, so that a slow reader's does not grow with time.
    fn add(&mut self, recent: &[ObjectChange]) {
        if self.changes.is_empty() {
            return self.changes.extend_from_slice(recent);
        }
        for change in &self.changes[self.indexed..] {
            if let &(ObjectChange::Created(object) | ObjectChange::Changed(object)) = change {
                let (word, bit) = bit_of(object);
                self.covered.resize(self.covered.len().max(word + 1), 0);
                self.covered[word] |= bit;
            }
        }
        self.indexed = self.changes.len();
        let is_covered =
            |(word, bit)| self.covered.get(word).is_some_and(|word: &u64| word & bit != 0);
        let is_old =
            |change| matches!(change, ObjectChange::Changed(own) if is_covered(bit_of(own)));
        self.changes.extend(recent.iter().filter(|&&change| !is_old(change)));
    }

    fn take(&mut self) -> Vec<ObjectChange> {
        self.reads += 1;
        for change in &self.changes[..std::mem::take(&mut self.indexed)] {
            if let Some(word) = self.covered.get_mut(bit_of(change.object()).0) {
                *word = 0;
            }
        }
        std::mem::take(&mut self.changes)
    }
}
