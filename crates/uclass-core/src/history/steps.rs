//! The steps that can be undone and redone.

use super::gesture::{self, Open};
use super::{Change, Gesture, History};
use crate::hash::HashSet;
use crate::reflect::holds_references;
use crate::store::Store;

/// A point in one store's history: see [`Objects::revision`](crate::Objects::revision).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(super) const FIRST: Revision = Revision(0);
}

/// One transaction, or all those of one gesture.
pub(super) struct Step {
    pub(super) label: String,
    /// Exchanging them from last to first takes the step back, or forward again.
    pub(super) changes: Vec<Change>,
    /// The revision once the step is done.
    revision: Revision,
    pub(super) open: Option<Open>,
}

impl Step {
    pub(super) fn forget_inherited_values(&mut self, store: &Store) {
        self.keep(needed_entries(store, self.changes.iter()));
    }

    /// Ends the step's gesture, if it has one.
    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            self.keep(open.needed);
        }
    }

    fn keep(&mut self, needed: Vec<bool>) {
        let mut needed = needed.into_iter();
        self.changes.retain(|_| needed.next() == Some(true));
        self.changes.shrink_to_fit();
    }
}

/// Marks all entries but those of objects that only followed a template, and will follow it back anyway.
/// So a replay spares what they have written since, and the history does not keep them alive.
///
/// References stay, since one that counted as null may come back to life. So do the values of an
/// object that the step creates, removes, moves or reclasses, since those entries depend on them.
pub(super) fn needed_entries<'a>(
    store: &Store,
    changes: impl Iterator<Item = &'a Change> + Clone,
) -> Vec<bool> {
    let (mut written, mut rebuilt, mut moved) =
        (HashSet::default(), HashSet::default(), HashSet::default());
    for change in changes.clone() {
        match *change {
            Change::Value { object, property, is_inherited: false, .. } => {
                written.insert((object, property))
            }
            Change::Pin { object, class, leaf, .. } => {
                written.insert((object, store.classes[class].leaves[leaf].property))
            }
            Change::Archetype { object, .. } | Change::Class { object, .. } => {
                rebuilt.insert(object)
            }
            Change::Presence { object, .. } | Change::Position { object, .. } => {
                moved.insert(object)
            }
            _ => continue,
        };
    }
    let is_needed = |change: &Change| match change {
        Change::Value { object, property, value, is_inherited: true, .. } => {
            let has_moved = |outer| moved.contains(&store.slots.handle(outer));
            written.contains(&(*object, *property))
                || rebuilt.contains(object)
                || holds_references(value.view().ty())
                || store.slots.resolve(*object).is_none()
                || store.outers_from(object.slot()).any(has_moved)
        }
        _ => true,
    };
    changes.map(is_needed).collect()
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub(super) fn opposite(self) -> Direction {
        match self {
            Direction::Back => Direction::Forward,
            Direction::Forward => Direction::Back,
        }
    }
}

impl History {
    pub(super) fn revision(&self) -> Revision {
        self.done.back().map_or(self.base, |step| step.revision)
    }

    pub(super) fn end_gesture(&mut self) {
        if let Some(step) = self.done.back_mut() {
            step.close();
        }
    }

    pub(super) fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Back => self.done.back(),
            Direction::Forward => self.undone.last(),
        }
    }

    pub(super) fn take(&mut self, direction: Direction) -> Option<Step> {
        match direction {
            Direction::Back => self.done.pop_back(),
            Direction::Forward => self.undone.pop(),
        }
    }

    /// Makes `step` the next one in `direction`.
    pub(super) fn put(&mut self, direction: Direction, step: Step) {
        match direction {
            Direction::Back => self.done.push_back(step),
            Direction::Forward => self.undone.push(step),
        }
    }
}

impl Store {
    pub(super) fn add_step(&mut self, label: &str, gesture: Option<Gesture>, changes: Vec<Change>) {
        // What a hook does in answer to an undo belongs to that undo.
        if changes.is_empty() || self.history.is_replaying {
            return self.release(changes);
        }
        for undone in std::mem::take(&mut self.history.undone) {
            self.release(undone.changes);
        }
        self.history.newest.0 += 1;
        let revision = self.history.newest;
        let joins = self.history.done.back().is_some_and(|step| {
            step.open.as_ref().is_some_and(|it| it.admits(self, gesture, (&step.changes, &changes)))
        });
        let mut step = match self.history.done.pop_back_if(|_| joins) {
            Some(mut step) => {
                gesture::append(&mut step.changes, changes);
                Step { revision, ..step }
            }
            None => {
                self.history.end_gesture();
                Step { label: label.into(), changes, revision, open: gesture.map(Open::new) }
            }
        };
        match &mut step.open {
            Some(open) => open.update(self, &step.changes),
            None => step.forget_inherited_values(self),
        }
        self.history.done.push_back(step);
        self.trim_history();
        self.update_watching();
    }

    pub(super) fn trim_history(&mut self) {
        while self.history.done.len() > self.history.limit
            && let Some(oldest) = self.history.done.pop_front()
        {
            self.history.base = oldest.revision;
            self.release(oldest.changes);
        }
    }
}
