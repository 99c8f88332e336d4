//! The steps that can be undone and redone.

use super::{Change, History};
use crate::hash::HashSet;
use crate::reflect::holds_references;
use crate::store::Store;

/// One transaction.
pub(super) struct Step {
    pub(super) label: String,
    /// Exchanging them from last to first takes the step back, or forward again.
    pub(super) changes: Vec<Change>,
}

impl Step {
    /// Drops the entries of objects that only followed a template, and will follow it back anyway. So a
    /// replay spares what they have written since, and the history does not keep them alive.
    ///
    /// References stay, since one that counted as null may come back to life. So do the values of an
    /// object that the step creates, removes, moves or reclasses, since those entries depend on them.
    pub(super) fn forget_inherited_values(&mut self, store: &Store) {
        let (mut written, mut rebuilt, mut moved) =
            (HashSet::default(), HashSet::default(), HashSet::default());
        for change in &self.changes {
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
        self.changes.retain(|change| match change {
            Change::Value { object, property, value, is_inherited: true, .. } => {
                let has_moved = |outer| moved.contains(&store.slots.handle(outer));
                written.contains(&(*object, *property))
                    || rebuilt.contains(object)
                    || holds_references(value.as_ref().ty())
                    || store.slots.resolve(*object).is_none()
                    || store.outers_from(object.slot()).any(has_moved)
            }
            _ => true,
        });
        self.changes.shrink_to_fit();
    }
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
    pub(super) fn add_step(&mut self, mut step: Step) {
        // What a hook does in answer to an undo belongs to that undo.
        if step.changes.is_empty() || self.history.is_replaying {
            return self.release(step.changes);
        }
        for undone in std::mem::take(&mut self.history.undone) {
            self.release(undone.changes);
        }
        step.forget_inherited_values(self);
        self.history.done.push_back(step);
        self.trim_history();
    }

    pub(super) fn trim_history(&mut self) {
        while self.history.done.len() > self.history.limit
            && let Some(oldest) = self.history.done.pop_front()
        {
            self.release(oldest.changes);
        }
    }
}
