//! Transactions, undo and redo.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Change;
use super::journal::{Recording, Step};
use crate::handle::{RawHandle, Slot};
use crate::store::Store;
use crate::{Error, Obj, Objects};

impl Objects {
    /// Runs `work` as one step that [`Objects::undo`] can take back. If it fails or panics, it is
    /// taken back at once.
    ///
    /// The step covers properties, however they are written, and pins, names, moves, creation,
    /// destruction, template edits and class definitions. It does not cover skipped fields. An object
    /// destroyed in it is parked: its handles are stale and its name is reserved, and it is torn down
    /// when the step leaves the history. Actors in play cannot be parked, so destroying one is refused.
    ///
    /// The history keeps alive what it touched. A transaction inside another becomes part of that
    /// one, and one that changes nothing leaves no step.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Crate { weight: u32 }
    ///
    /// let mut objects = Objects::new();
    /// let (light, spare) = (objects.create::<Crate>(), objects.create::<Crate>());
    /// objects.transaction("Merge crates", |objects| {
    ///     objects[light].weight = 20;
    ///     objects.try_destroy(spare)
    /// })?;
    ///
    /// objects.undo()?;
    /// assert!(objects[light].weight == 0 && spare.is_valid(&objects));
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn transaction<R, E>(
        &mut self,
        label: &str,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
    ) -> Result<R, E> {
        let is_outermost = !self.store.is_recording();
        if is_outermost {
            self.store.replace_recording(Some(Recording::default()));
        }
        let mark = self.store.flush();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let succeeded = matches!(outcome, Ok(Ok(_)));
        if is_outermost || !succeeded {
            let changes = self.store.take_changes(mark);
            if is_outermost {
                self.store.replace_recording(None);
            }
            if succeeded {
                self.store.add_step(Step { label: label.into(), changes });
            } else {
                self.roll_back(changes);
            }
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Takes back the latest step, and tells whether there was one.
    ///
    /// Each object that the step touched gets back what it changed, under its old handle, and then
    /// `post_edit_change`. Objects made from a template since then follow the template.
    ///
    /// Fails, changing nothing, inside a transaction, and if it would remove an actor in play or a
    /// template or class that has got instances since.
    pub fn undo(&mut self) -> Result<bool, Error> {
        self.travel(Direction::Back)
    }

    /// Repeats the step that was last undone, and tells whether there was one. It fails as
    /// [`Objects::undo`] does. A new step ends the chance to redo.
    pub fn redo(&mut self) -> Result<bool, Error> {
        self.travel(Direction::Forward)
    }

    /// The label of the step that [`Objects::undo`] would take back.
    pub fn undo_label(&self) -> Option<&str> {
        self.store.history.done.back().map(|step| &*step.label)
    }

    /// The label of the step that [`Objects::redo`] would repeat.
    pub fn redo_label(&self) -> Option<&str> {
        self.store.history.undone.last().map(|step| &*step.label)
    }

    /// Sets how many steps can be undone, which is 100 at first, and drops the oldest beyond that.
    pub fn set_history_limit(&mut self, steps: usize) {
        self.store.history.limit = steps;
        self.store.trim_history();
    }

    /// Drops every step. The next collection tears down the objects that were parked.
    pub fn clear_history(&mut self) {
        let history = &mut self.store.history;
        let steps: Vec<_> = history.done.drain(..).chain(history.undone.drain(..)).collect();
        steps.into_iter().for_each(|step| self.store.release(step.changes));
    }

    fn travel(&mut self, direction: Direction) -> Result<bool, Error> {
        if self.store.is_recording() || self.store.history.is_replaying {
            return Err(Error::HistoryBusy);
        }
        let Some(step) = self.store.history.next(direction) else { return Ok(false) };
        let leaving = self.store.leaving(&step.changes);
        leaving.iter().try_for_each(|&root| self.check_parkable(root.slot()))?;

        self.store.history.is_replaying = true;
        let mut objects = scopeguard::guard(self, |it| it.store.history.is_replaying = false);
        leaving.iter().for_each(|&root| objects.announce_parking(root));
        let Some(mut step) = objects.store.history.take(direction) else { return Ok(false) };
        let absent = objects.store.absent(&step.changes);
        let replayed = catch_unwind(AssertUnwindSafe(|| objects.store.replay(&mut step.changes)));
        let Ok(Ok(extra)) = replayed else {
            objects.store.history.put(direction, step);
            leaving.iter().for_each(|&root| objects.announce_arrival(root));
            return replayed.unwrap_or_else(|panic| resume_unwind(panic)).map(|_| false);
        };
        let changed = objects.store.changed_objects(&step.changes, &absent);
        objects.store.history.put(direction.opposite(), step);
        objects.finish_replay(&absent, changed, extra);
        Ok(true)
    }

    fn roll_back(&mut self, mut changes: Vec<Change>) {
        let outside = self.store.replace_recording(None);
        let was_replaying = std::mem::replace(&mut self.store.history.is_replaying, true);
        let mut objects = scopeguard::guard(self, |objects| {
            objects.store.replace_recording(outside);
            objects.store.history.is_replaying = was_replaying;
        });
        let leaving = objects.store.leaving(&changes);
        let (callbacks, taken) = objects.with_changes_held(changes, |objects| {
            leaving.into_iter().for_each(|root| objects.park_or_destroy(root));
        });
        changes = taken;
        let absent = objects.store.absent(&changes);
        let extra = objects.store.replay(&mut changes).unwrap_or_else(|_| {
            objects.store.exchange_all(&mut changes);
            Vec::new()
        });
        let changed = objects.store.changed_objects(&changes, &absent);
        objects.store.release(changes);
        callbacks.unwrap_or_else(|panic| resume_unwind(panic));
        objects.finish_replay(&absent, changed, extra);
    }

    /// Runs hooks while the collector can still see what `changes` needs.
    pub(crate) fn with_changes_held(
        &mut self,
        changes: Vec<Change>,
        hooks: impl FnOnce(&mut Objects),
    ) -> (std::thread::Result<()>, Vec<Change>) {
        self.store.history.in_use.push(changes);
        let outcome = catch_unwind(AssertUnwindSafe(|| hooks(self)));
        (outcome, self.store.history.in_use.pop().unwrap_or_default())
    }

    fn park_or_destroy(&mut self, root: RawHandle) {
        if self.store.slots.resolve(root).is_none() {
        } else if self.check_parkable(root.slot()).is_ok() {
            self.announce_parking(root);
        } else {
            Obj::<crate::Object>::from_raw(root).destroy(self);
        }
    }

    fn finish_replay(
        &mut self,
        were_absent: &[RawHandle],
        changed: Vec<RawHandle>,
        extra: Vec<Change>,
    ) {
        let mut effects = self.store.effects_of(&extra);
        effects.changed.extend(changed);
        effects.restored.extend(were_absent);
        self.apply_effects(effects, Some(extra));
    }

    pub(crate) fn check_parkable(&self, root: Slot) -> Result<(), Error> {
        for object in self.store.with_engine_state(root) {
            let side = self.store.slots.class(object.slot()).side;
            if let Some(reason) =
                side.and_then(|it| (it.refuses_parking?)(self, Obj::from_raw(object)))
            {
                return Err(self.store.refusal("remove undoably", object.slot(), reason));
            }
        }
        Ok(())
    }

    /// Destruction inside a transaction.
    pub(crate) fn destroy_undoably(&mut self, root: Slot) -> Result<(), Error> {
        self.check_parkable(root)?;
        let root = self.store.slots.handle(root);
        self.announce_parking(root);
        if self.store.slots.resolve(root).is_some() {
            self.store.remove(root.slot());
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Back,
    Forward,
}

impl Direction {
    fn opposite(self) -> Direction {
        match self {
            Direction::Back => Direction::Forward,
            Direction::Forward => Direction::Back,
        }
    }
}

impl super::History {
    fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Back => self.done.back(),
            Direction::Forward => self.undone.last(),
        }
    }

    fn take(&mut self, direction: Direction) -> Option<Step> {
        match direction {
            Direction::Back => self.done.pop_back(),
            Direction::Forward => self.undone.pop(),
        }
    }

    /// Makes `step` the next one in `direction`.
    fn put(&mut self, direction: Direction, step: Step) {
        match direction {
            Direction::Back => self.done.push_back(step),
            Direction::Forward => self.undone.push(step),
        }
    }
}

impl Store {
    fn add_step(&mut self, step: Step) {
        // What a hook does in answer to an undo belongs to that undo.
        if step.changes.is_empty() || self.history.is_replaying {
            return self.release(step.changes);
        }
        for undone in std::mem::take(&mut self.history.undone) {
            self.release(undone.changes);
        }
        self.history.done.push_back(step);
        self.trim_history();
    }

    fn trim_history(&mut self) {
        while self.history.done.len() > self.history.limit
            && let Some(oldest) = self.history.done.pop_front()
        {
            self.release(oldest.changes);
        }
    }

    /// The live trees that exchanging `changes` leaves parked, the newest first.
    fn leaving(&self, changes: &[Change]) -> Vec<RawHandle> {
        let mut roots = self.final_presence(changes, false);
        roots.retain(|&root| self.slots.resolve(root).is_some());
        roots.reverse();
        roots
    }

    /// The parked trees that exchanging `changes` leaves live.
    fn absent(&self, changes: &[Change]) -> Vec<RawHandle> {
        let mut roots = self.final_presence(changes, true);
        roots.retain(|&root| self.is_parked(root));
        roots.reverse();
        roots
    }

    /// The first entry for an object is exchanged last, so it decides.
    fn final_presence(&self, changes: &[Change], wanted: bool) -> Vec<RawHandle> {
        let mut seen = crate::hash::HashSet::default();
        let roots = changes.iter().filter_map(|change| match *change {
            Change::Presence { object, present, .. }
                if seen.insert(object) && present == wanted =>
            {
                Some(object)
            }
            _ => None,
        });
        roots.collect()
    }
}
