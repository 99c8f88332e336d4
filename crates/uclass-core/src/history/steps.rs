//! The steps that can be undone and redone.

use super::gesture::{self, Open};
use super::{Change, Gesture, History, Journal};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::reflect::holds_references;

/// A point in one store's history: see [`Objects::revision`](crate::Objects::revision).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(super) const FIRST: Revision = Revision(0);
}

/// One transaction, or all those of one gesture.
pub(crate) struct Step {
    pub(crate) label: String,
    /// Exchanging them from last to first takes the step back, or forward again.
    pub(crate) changes: Vec<Change>,
    /// The revision once the step is done.
    revision: Revision,
    pub(super) open: Option<Open>,
}

impl Step {
    /// Drops the entries that are not `needed_entries`.
    pub(crate) fn prune(&mut self, heap: &Heap) {
        self.keep(needed_entries(heap, self.changes.iter()));
    }

    fn keep(&mut self, needed: Vec<bool>) {
        let mut needed = needed.into_iter();
        self.changes.retain(|_| needed.next() == Some(true));
        self.changes.shrink_to_fit();
    }
}

/// Tells for each entry whether a replay needs it. It does not where an object only followed its
/// template, since it will follow that back anyway. Without such entries a replay spares what the
/// object has written since, and the history does not keep it alive.
///
/// References are needed, since one that counted as null may come back to life. So are the values of
/// an object that the step creates, removes, moves or reclasses, since those entries depend on them.
pub(super) fn needed_entries<'a>(
    heap: &Heap,
    changes: impl Iterator<Item = &'a Change> + Clone,
) -> Vec<bool> {
    let mut written = HashSet::default();
    let (mut rebuilt, mut moved) = (HashSet::default(), HashSet::default());
    for change in changes.clone() {
        match *change {
            Change::Value { object, property, is_inherited: false, .. } => {
                written.insert((object, property))
            }
            Change::Pin { object, class, leaf, .. } => {
                written.insert((object, heap.classes[class].leaves[leaf].property))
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
            let has_moved = |outer| moved.contains(&heap.handle(outer));
            written.contains(&(*object, *property))
                || rebuilt.contains(object)
                || holds_references(value.view().ty())
                || !heap.contains(*object)
                || heap.slots.outers_from(object.slot()).any(has_moved)
        }
        _ => true,
    };
    changes.map(is_needed).collect()
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

impl History {
    pub(crate) fn has_steps(&self) -> bool {
        !self.done.is_empty() || !self.undone.is_empty()
    }

    pub(crate) fn revision(&self) -> Revision {
        self.done.back().map_or(self.base, |step| step.revision)
    }

    fn close_latest_step(&mut self) {
        if let Some(step) = self.done.back_mut()
            && let Some(open) = step.open.take()
        {
            step.keep(open.needed);
        }
    }

    pub(crate) fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.done.back(),
            Direction::Redo => self.undone.last(),
        }
    }

    pub(crate) fn take(&mut self, direction: Direction) -> Option<Step> {
        match direction {
            Direction::Undo => self.done.pop_back(),
            Direction::Redo => self.undone.pop(),
        }
    }

    /// Returns a step from `take`. If it `was_replayed`, it is now the next in the other direction.
    pub(crate) fn put_back(&mut self, direction: Direction, step: Step, was_replayed: bool) {
        match (direction, was_replayed) {
            (Direction::Undo, false) | (Direction::Redo, true) => self.done.push_back(step),
            (Direction::Undo, true) | (Direction::Redo, false) => self.undone.push(step),
        }
    }

    /// Makes `changes` the latest step, or part of that if the same gesture made it.
    fn push(&mut self, heap: &Heap, label: &str, gesture: Option<Gesture>, changes: Vec<Change>) {
        self.newest.0 += 1;
        let revision = self.newest;
        let joins = |step: &mut Step| {
            step.open
                .as_ref()
                .is_some_and(|open| open.admits(heap, gesture, (&step.changes, &changes)))
        };
        let mut step = match self.done.pop_back_if(joins) {
            Some(mut step) => {
                gesture::append(&mut step.changes, changes);
                Step { revision, ..step }
            }
            None => {
                self.close_latest_step();
                Step { label: label.into(), changes, revision, open: gesture.map(Open::new) }
            }
        };
        match &mut step.open {
            Some(open) => open.update(heap, &step.changes),
            None => step.prune(heap),
        }
        self.done.push_back(step);
    }
}

/// These reach beyond the history: a dropped step destroys what it had parked, and an open one
/// watches the slots.
impl Journal<'_> {
    /// Keeps any later transaction from joining the latest step.
    pub(crate) fn end_gesture(&mut self) {
        self.history.close_latest_step();
        self.history.update_watching(&mut self.mutator.heap.slots);
    }

    pub(crate) fn add_step(&mut self, label: &str, gesture: Option<Gesture>, changes: Vec<Change>) {
        // What a hook does in answer to an undo belongs to that undo.
        if changes.is_empty() || self.history.is_replaying {
            return self.release(changes);
        }
        for undone in std::mem::take(&mut self.history.undone) {
            self.release(undone.changes);
        }
        self.history.push(self.mutator.heap, label, gesture, changes);
        self.limit_steps(self.history.limit);
    }

    /// Drops the oldest steps beyond `limit`, now and from now on.
    pub(crate) fn limit_steps(&mut self, limit: usize) {
        self.history.limit = limit;
        while self.history.done.len() > limit
            && let Some(oldest) = self.history.done.pop_front()
        {
            self.history.base = oldest.revision;
            self.release(oldest.changes);
        }
        self.history.update_watching(&mut self.mutator.heap.slots);
    }

    pub(crate) fn clear_steps(&mut self) {
        let history = &mut *self.history;
        history.base = history.revision();
        let steps: Vec<_> = history.done.drain(..).chain(history.undone.drain(..)).collect();
        history.update_watching(&mut self.mutator.heap.slots);
        steps.into_iter().for_each(|step| self.release(step.changes));
    }
}
