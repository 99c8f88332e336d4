//! Telling a host what has changed.

use crate::handle::Slot;
use crate::slots::Flags;
use crate::store::Store;
use crate::{Obj, Objects};

/// One entry of the change feed. Templates are not reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectChange {
    /// The object was created, or brought back by an undo or redo.
    Created(Obj),
    /// The object was borrowed mutably, set through reflection, reached by an edit, renamed or
    /// moved. It is reported once between two drains, and not besides its creation.
    Changed(Obj),
    /// The object got another name or outer, or another place among its siblings. It is reported
    /// each time, and not for the objects inside it.
    Relocated(Obj),
    /// The object was destroyed or collected. Its handle is stale.
    Destroyed(Obj),
}

impl Objects {
    /// Switches the change feed on or off. While it is off, which is the default, it costs nothing.
    ///
    /// While it is on, entries pile up until [`Objects::drain_changes`] takes them.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// use uclass_core::ObjectChange::{Changed, Created};
    ///
    /// #[derive(UClass, Default)]
    /// struct Lamp { lit: bool }
    ///
    /// let mut objects = Objects::new();
    /// objects.set_change_feed(true);
    /// let lamp = objects.create::<Lamp>();
    /// assert_eq!(objects.drain_changes(), [Created(lamp.upcast())]);
    /// objects[lamp].lit = true;
    /// objects[lamp].lit = false;
    /// assert_eq!(objects.drain_changes(), [Changed(lamp.upcast())]);
    /// ```
    pub fn set_change_feed(&mut self, enabled: bool) {
        if enabled {
            self.store.feed.get_or_insert_default();
        } else {
            self.drain_changes();
            self.store.feed = None;
        }
        self.store.update_watching();
    }

    /// Takes what has happened since the last call, in order. Outers are created before the objects
    /// inside them. A handle may have gone stale since, and then a `Destroyed` entry follows.
    pub fn drain_changes(&mut self) -> Vec<ObjectChange> {
        let store = &mut self.store;
        let changes = store.feed.as_mut().map(std::mem::take).unwrap_or_default();
        for change in &changes {
            if let ObjectChange::Created(object) | ObjectChange::Changed(object) = change
                && store.slots.resolve(object.raw).is_some()
            {
                store.slots.flags_mut(object.raw.slot()).remove(Flags::REPORTED);
            }
        }
        changes
    }
}

impl Store {
    pub(crate) fn report_creation(&mut self, slot: Slot) {
        self.report(slot, ObjectChange::Created);
    }

    pub(crate) fn report_change(&mut self, slot: Slot) {
        if !self.slots.flags(slot).contains(Flags::REPORTED) && self.slots.is_live(slot) {
            self.report(slot, ObjectChange::Changed);
        }
    }

    /// Must follow `report_change`.
    pub(crate) fn report_relocation(&mut self, slot: Slot) {
        self.report(slot, ObjectChange::Relocated);
    }

    #[inline]
    pub(crate) fn report_destruction(&mut self, slot: Slot) {
        self.report(slot, ObjectChange::Destroyed);
    }

    #[inline]
    fn report(&mut self, slot: Slot, change: fn(Obj) -> ObjectChange) {
        if let Some(feed) = &mut self.feed
            && !self.slots.flags(slot).contains(Flags::TEMPLATE)
        {
            feed.push(change(Obj::from_raw(self.slots.handle(slot))));
            self.slots.flags_mut(slot).insert(Flags::REPORTED);
        }
    }
}
