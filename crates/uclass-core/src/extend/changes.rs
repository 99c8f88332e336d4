//! Telling any number of readers what has happened to objects.
//!
//! The store writes one list, whoever listens. When any reader reads, the list is handed to all of
//! them. So a change costs the same with one reader as with ten.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::slots::{Flags, Slots, Watchers};
use crate::{Obj, Objects};

/// One reader's place in the changes of a store. Its clones share that place.
///
/// Changes pile up for it until it reads them, or until it and its clones are dropped. While a store
/// has no reader, changes cost nothing. A [`Shadow`](super::Shadow) tells which values differ.
///
/// ```
/// # use uclass_core::prelude::*;
/// use uclass_core::ObjectChange::{Changed, Created};
/// use uclass_core::extend::ChangeReader;
///
/// #[derive(UClass, Default)]
/// struct Lamp { lit: bool }
///
/// let mut objects = Objects::new();
/// let [renderer, autosave] = [(); 2].map(|()| ChangeReader::new(&mut objects));
/// let lamp = objects.create::<Lamp>();
/// assert_eq!(renderer.read(&mut objects), [Created(lamp.upcast())]);
///
/// objects[lamp].lit = true;
/// assert_eq!(renderer.read(&mut objects), [Changed(lamp.upcast())]);
/// assert_eq!(autosave.read(&mut objects), [Created(lamp.upcast())]);
/// ```
#[derive(Clone, Debug)]
#[must_use = "changes are kept only while the reader lives"]
pub struct ChangeReader(Arc<Subscription>);

/// Raises its store's flag when it is dropped, which needs no access to the store.
#[derive(Debug)]
struct Subscription(Arc<AtomicBool>);

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl ChangeReader {
    /// A reader of all that happens in the store from now on.
    pub fn new(objects: &mut Objects) -> ChangeReader {
        let store = &mut objects.store;
        store.changes.hand_out(&mut store.heap.slots);
        let subscription = Arc::new(Subscription(Arc::clone(&store.changes.has_lost_reader)));
        let backlog = Backlog { reader: Arc::downgrade(&subscription), ..Backlog::default() };
        store.changes.backlogs.push(backlog);
        store.heap.slots.set_watching(Watchers::READERS, true);
        ChangeReader(subscription)
    }

    /// Takes what has happened since this reader last read, in order. Outers are created before the
    /// objects inside them. A handle may have gone stale since, and then a `Destroyed` entry follows.
    ///
    /// # Panics
    /// If the reader was made for another store.
    pub fn read(&self, objects: &mut Objects) -> Vec<ObjectChange> {
        let store = &mut objects.store;
        store.changes.hand_out(&mut store.heap.slots);
        let is_own = |backlog: &&mut Backlog| backlog.reader.as_ptr() == Arc::as_ptr(&self.0);
        let backlog = store.changes.backlogs.iter_mut().find(is_own);
        let backlog = backlog.expect("a `ChangeReader` reads the store that it was made for");
        (backlog.listed, backlog.indexed) = Default::default();
        std::mem::take(&mut backlog.changes)
    }
}

/// One thing that happened to an object. Templates are not reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectChange {
    /// The object was created, or brought back by an undo or redo.
    Created(Obj),
    /// The object was borrowed mutably, set through reflection, reached by an edit, renamed or
    /// moved. It is reported once between two reads, and not besides its creation.
    Changed(Obj),
    /// The object got another name or outer, or another place among its siblings. It is reported
    /// each time, and not for the objects inside it.
    Relocated(Obj),
    /// The object was destroyed or collected. Its handle is stale.
    Destroyed(Obj),
}

impl ObjectChange {
    /// The object, if the entry stands for its later changes too.
    fn covered(self) -> Option<Obj> {
        match self {
            ObjectChange::Created(object) | ObjectChange::Changed(object) => Some(object),
            ObjectChange::Relocated(_) | ObjectChange::Destroyed(_) => None,
        }
    }
}

impl Objects {
    /// Switches the change feed on or off: a [`ChangeReader`] that the store keeps for its host.
    ///
    /// While it is off, which is the default, it costs nothing. While it is on, entries pile up until
    /// [`Objects::drain_changes`] takes them.
    pub fn set_change_feed(&mut self, enabled: bool) {
        if enabled != self.store.changes.feed.is_some() {
            self.store.changes.feed = enabled.then(|| ChangeReader::new(self));
            self.store.changes.forget_lost_readers(&mut self.store.heap.slots);
        }
    }

    /// [Reads](ChangeReader::read) the change feed, which is empty while it is off.
    pub fn drain_changes(&mut self) -> Vec<ObjectChange> {
        self.store.changes.feed.clone().map(|feed| feed.read(self)).unwrap_or_default()
    }
}

/// The changes that a store's readers have not read.
#[derive(Default)]
pub(crate) struct Changes {
    /// What has happened since any reader last read. Its objects have `Flags::REPORTED`.
    recent: Vec<ObjectChange>,
    backlogs: Vec<Backlog>,
    has_lost_reader: Arc<AtomicBool>,
    feed: Option<ChangeReader>,
    pub(crate) originals: Option<crate::mutator::Originals>,
}

/// What one reader has been handed and has not read.
#[derive(Default)]
struct Backlog {
    reader: Weak<Subscription>,
    changes: Vec<ObjectChange>,
    /// The objects that the first `indexed` of `changes` cover. It stays empty for a reader that
    /// keeps up.
    listed: HashSet<Obj>,
    indexed: usize,
}

impl Backlog {
    /// Leaves out what the backlog says already, so that a slow reader's does not grow with time.
    fn add(&mut self, mut recent: Vec<ObjectChange>) {
        if self.changes.is_empty() {
            self.changes = recent;
        } else if !recent.is_empty() {
            let unindexed = self.changes[self.indexed..].iter();
            self.listed.extend(unindexed.filter_map(|change| change.covered()));
            self.indexed = self.changes.len();
            let is_listed = |object: &Obj| self.listed.contains(object);
            recent.retain(|change| !matches!(change, ObjectChange::Changed(old) if is_listed(old)));
            self.changes.append(&mut recent);
        }
    }
}

impl Changes {
    #[inline]
    pub(crate) fn has_readers(&self) -> bool {
        !self.backlogs.is_empty()
    }

    /// Stops keeping changes for readers that have been dropped.
    #[inline]
    fn forget_lost_readers(&mut self, slots: &mut Slots) {
        if self.has_lost_reader.load(Relaxed) && self.has_lost_reader.swap(false, Relaxed) {
            self.backlogs.retain(|backlog| backlog.reader.strong_count() > 0);
            slots.set_watching(Watchers::READERS, self.has_readers());
            self.hand_out(slots);
        }
    }

    fn hand_out(&mut self, slots: &mut Slots) {
        let recent = std::mem::take(&mut self.recent);
        for object in recent.iter().filter_map(|change| change.covered()) {
            if slots.resolve(object.raw).is_some() {
                slots.flags_mut(object.raw.slot()).remove(Flags::REPORTED);
            }
        }
        if let [others @ .., last] = &mut self.backlogs[..] {
            others.iter_mut().for_each(|backlog| backlog.add(recent.clone()));
            last.add(recent);
        }
    }

    /// Reports `Changed`, unless a recent entry covers that.
    #[inline]
    pub(crate) fn report_write(&mut self, slots: &mut Slots, slot: Slot) {
        self.forget_lost_readers(slots);
        if self.has_readers() && !slots.flags(slot).contains(Flags::REPORTED) && slots.is_live(slot)
        {
            self.report(slots, slot, ObjectChange::Changed);
        }
    }

    pub(crate) fn report_creations(&mut self, slots: &mut Slots, objects: &[RawHandle]) {
        self.forget_lost_readers(slots);
        objects.iter().for_each(|object| self.report(slots, object.slot(), ObjectChange::Created));
    }

    /// `Relocated` must follow `report_write`.
    #[inline]
    pub(crate) fn report(&mut self, slots: &mut Slots, slot: Slot, kind: fn(Obj) -> ObjectChange) {
        if self.has_readers() && !slots.flags(slot).contains(Flags::TEMPLATE) {
            let change = kind(Obj::from_raw(slots.handle(slot)));
            let is_destroyed = matches!(change, ObjectChange::Destroyed(_));
            slots.flags_mut(slot).set(Flags::REPORTED, !is_destroyed);
            self.recent.push(change);
        }
    }
}
