//! Writing the journal.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Change;
use super::steps::{Revision, Step};
use crate::Name;
use crate::class::ClassId;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::reflect::{OwnedValue, RefMode, for_each_reference, identical};
use crate::store::Store;

pub(crate) struct History {
    pub(super) recording: Option<Recording>,
    /// Oldest first.
    pub(super) done: VecDeque<Step>,
    /// The next to redo last.
    pub(super) undone: Vec<Step>,
    pub(super) limit: usize,
    /// The revision before the oldest step.
    pub(super) base: Revision,
    pub(super) newest: Revision,
    /// Entries that an operation has taken out while hooks run, where the collector still sees them.
    pub(super) in_use: Vec<Vec<Change>>,
    /// An undo, a redo or a rollback is running its hooks.
    pub(super) is_replaying: bool,
    /// The names of parked objects by outer, each with their number.
    reserved: HashMap<(RawHandle, Name), usize>,
}

#[derive(Default)]
pub(crate) struct Recording {
    pub(super) changes: Vec<Change>,
    /// Objects that were lent out mutably since the last entry, as they were before.
    lent: Vec<(RawHandle, ClassId, Vec<OwnedValue>)>,
    lent_set: HashSet<RawHandle>,
    /// How many entries there were when a CDO was last built, which has seen those.
    pub(super) seen_by_cdo: usize,
}

impl Recording {
    pub(crate) fn note_new_cdo(&mut self) {
        self.seen_by_cdo = self.changes.len();
    }
}

impl Default for History {
    fn default() -> Self {
        History {
            recording: None,
            done: VecDeque::new(),
            undone: Vec::new(),
            limit: 100,
            base: Revision::FIRST,
            newest: Revision::FIRST,
            in_use: Vec::new(),
            is_replaying: false,
            reserved: HashMap::default(),
        }
    }
}

impl History {
    pub(crate) fn has_steps(&self) -> bool {
        !self.done.is_empty() || !self.undone.is_empty()
    }

    pub(super) fn reserve(&mut self, name: (RawHandle, Name), change: isize) {
        let count = self.reserved.entry(name).or_default();
        *count = count.saturating_add_signed(change);
        if *count == 0 {
            self.reserved.remove(&name);
        }
    }

    #[inline]
    pub(super) fn has_reserved(&self, name: impl FnOnce() -> (RawHandle, Name)) -> bool {
        !self.reserved.is_empty() && self.reserved.contains_key(&name())
    }
}

impl Store {
    #[inline]
    pub(crate) fn is_recording(&self) -> bool {
        self.history.recording.is_some()
    }

    /// Starts, stops or suspends recording, and gives what was being recorded.
    pub(crate) fn replace_recording(&mut self, recording: Option<Recording>) -> Option<Recording> {
        let old = std::mem::replace(&mut self.history.recording, recording);
        self.update_watching();
        old
    }

    /// Makes a change, and records it if anything is being recorded.
    pub(crate) fn change(&mut self, mut change: Change) {
        self.flush();
        self.exchange(&mut change);
        self.record(change);
    }

    /// Records a change that has been made.
    pub(crate) fn record(&mut self, change: Change) {
        self.flush();
        match &mut self.history.recording {
            Some(recording) => recording.changes.push(change),
            None => self.release(vec![change]),
        }
    }

    /// Sets a property through the journal.
    pub(crate) fn assign(&mut self, slot: Slot, property: usize, value: OwnedValue) {
        let (object, class) = (self.slots.handle(slot), self.slots.links(slot).class);
        self.change(Change::Value { object, class, property, value, is_inherited: false });
    }

    /// As `assign`, for a value that comes from the object's archetype.
    pub(crate) fn inherit(&mut self, slot: Slot, property: usize, value: OwnedValue) {
        let (object, class) = (self.slots.handle(slot), self.slots.links(slot).class);
        self.change(Change::Value { object, class, property, value, is_inherited: true });
    }

    /// Remembers an object that is about to be lent out, so that `flush` can tell what happened to it.
    pub(crate) fn remember(&mut self, slot: Slot) {
        let object = self.slots.handle(slot);
        if self.history.recording.as_ref().is_none_or(|it| it.lent_set.contains(&object))
            || !self.slots.is_live(slot)
        {
            return;
        }
        let class = self.class_info(slot);
        let values = (0..class.properties.len()).map(|at| self.property(slot, at).to_owned_value());
        let snapshot = (object, class.id, values.collect());
        if let Some(recording) = &mut self.history.recording {
            recording.lent.push(snapshot);
            recording.lent_set.insert(object);
        }
    }

    /// Turns the direct writes since the last entry into entries, and returns how many there are.
    ///
    /// Keys and adapters can panic in a comparison. What is left then counts as changed, so that a
    /// rollback has every old value.
    pub(crate) fn flush(&mut self) -> usize {
        let Some(recording) = &mut self.history.recording else { return 0 };
        if recording.lent.is_empty() {
            return recording.changes.len();
        }
        recording.lent_set.clear();
        let (mut changes, mut unneeded, mut panic) = (Vec::new(), Vec::new(), None);
        for (object, class, mut values) in std::mem::take(&mut recording.lent) {
            if self.slots.resolve(object).is_none() {
                unneeded.append(&mut values);
            }
            for (property, value) in values.into_iter().enumerate() {
                let compare = || identical(value.view(), self.property(object.slot(), property));
                let is_same = panic.is_none()
                    && catch_unwind(AssertUnwindSafe(compare)).unwrap_or_else(|caught| {
                        panic = Some(caught);
                        false
                    });
                if is_same {
                    unneeded.push(value);
                    continue;
                }
                self.note_template_write(object.slot(), property);
                changes.push(Change::Value { object, class, property, value, is_inherited: false });
            }
        }
        let count = self.history.recording.as_mut().map_or(0, |recording| {
            recording.changes.append(&mut changes);
            recording.changes.len()
        });
        drop(unneeded);
        panic.map_or(count, |panic| resume_unwind(panic))
    }

    /// The entries from `mark` on.
    pub(crate) fn changes_since(&self, mark: usize) -> &[Change] {
        self.history.recording.as_ref().map_or(&[], |recording| &recording.changes[mark..])
    }

    /// Takes the entries from `mark` on out of the recording.
    pub(crate) fn take_changes(&mut self, mark: usize) -> Vec<Change> {
        // Only work that has panicked leaves anything to flush, and that first panic goes on.
        _ = catch_unwind(AssertUnwindSafe(|| self.flush()));
        self.history.recording.as_mut().map_or_else(Vec::new, |recording| {
            recording.seen_by_cdo = recording.seen_by_cdo.min(mark);
            recording.changes.split_off(mark)
        })
    }

    /// Calls `visit` with every object that the history needs in order to be replayed.
    pub(crate) fn for_each_history_root(&self, mut visit: impl FnMut(RawHandle)) {
        let history = &self.history;
        let strong = &mut |object, mode: RefMode| {
            if !mode.contains(RefMode::WEAK) {
                visit(object);
            }
        };
        let steps = history.done.iter().chain(&history.undone).map(|step| &step.changes);
        let recorded = history.recording.iter().map(|recording| &recording.changes);
        for change in steps.chain(recorded).chain(&history.in_use).flatten() {
            change.for_each_reference(strong);
            if let &Change::Presence { object, present: true, .. } = change
                && self.is_parked(object)
            {
                for slot in self.parked_tree(object.slot()).into_iter().map(RawHandle::slot) {
                    self.edges_of_parked(slot)
                        .into_iter()
                        .for_each(|it| strong(it, RefMode::empty()));
                }
            }
        }
        for (object, _, values) in history.recording.iter().flat_map(|recording| &recording.lent) {
            strong(*object, RefMode::empty());
            values
                .iter()
                .for_each(|value| for_each_reference(value.view(), RefMode::empty(), strong));
        }
    }
}
