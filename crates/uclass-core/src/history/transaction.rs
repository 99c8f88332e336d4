//! Transactions, undo and redo.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::journal::Recording;
use super::steps::Direction;
use crate::{EditReport, Error, Gesture, Objects, Revision};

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
        self.transact(None, label, work)
    }

    /// As [`Objects::transaction`], but it joins the latest step if the same gesture made that.
    ///
    /// The step keeps its first label. Any other step, an undo or a redo ends it. A transaction that
    /// fails takes back its own work alone.
    ///
    /// If objects are created outside the history while a gesture edits templates, as in play, a later
    /// transaction that does more to other objects than pass plain values on starts a new step.
    ///
    /// ```
    /// # use uclass_core::{Error, Gesture, prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Slider { position: u32 }
    ///
    /// let mut objects = Objects::new();
    /// let slider = objects.create::<Slider>();
    /// let drag = Gesture::new();
    /// for position in 1..=60_u32 {
    ///     objects.transaction_in(drag, "Slide", |it| it.set_property(slider, "position", position))?;
    /// }
    /// objects.undo()?;
    /// assert_eq!(objects[slider].position, 0);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("merge", "coalesce"))]
    pub fn transaction_in<R, E>(
        &mut self,
        gesture: Gesture,
        label: &str,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
    ) -> Result<R, E> {
        self.transact(Some(gesture), label, work)
    }

    fn transact<R, E>(
        &mut self,
        gesture: Option<Gesture>,
        label: &str,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
    ) -> Result<R, E> {
        let is_outermost = !self.store.is_recording();
        if is_outermost {
            self.store.replace_recording(Some(Recording::default()));
        }
        let mark = self.store.flush();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let result = work(self);
            self.store.flush();
            result
        }));
        let succeeded = matches!(outcome, Ok(Ok(_)));
        if is_outermost || !succeeded {
            let changes = self.store.take_changes(mark);
            if is_outermost {
                self.store.replace_recording(None);
            }
            if succeeded {
                self.store.add_step(label, gesture, changes);
            } else {
                self.roll_back(changes);
            }
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Takes back the latest step, or gives `None` if there is none.
    ///
    /// Each object that the step touched gets back what it changed, under its old handle, and then
    /// `post_edit_change`. Objects made from a template since then follow the template, as in an edit.
    /// The report lists what that could not pass on to them, and every handle that was replaced.
    ///
    /// Fails, changing nothing, inside a transaction, and if it would remove an actor in play or a
    /// template or class that has got instances since.
    pub fn undo(&mut self) -> Result<Option<EditReport>, Error> {
        self.travel(Direction::Back)
    }

    /// Repeats the step that was last undone, or gives `None` if there is none. It reports and fails
    /// as [`Objects::undo`] does. A new step ends the chance to redo.
    pub fn redo(&mut self) -> Result<Option<EditReport>, Error> {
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

    /// Where the history stands. Each transaction that changes something leads to a new revision,
    /// and undo and redo lead back to earlier ones. Changes outside a transaction do not count.
    ///
    /// An editor has unsaved work while this differs from the revision at which it last saved.
    pub fn revision(&self) -> Revision {
        self.store.history.revision()
    }

    /// Sets how many steps can be undone, which is 100 at first, and drops the oldest beyond that.
    pub fn set_history_limit(&mut self, steps: usize) {
        self.store.history.limit = steps;
        self.store.trim_history();
    }

    /// Drops every step. The next collection tears down the objects that were parked.
    pub fn clear_history(&mut self) {
        let history = &mut self.store.history;
        history.base = history.revision();
        let steps: Vec<_> = history.done.drain(..).chain(history.undone.drain(..)).collect();
        steps.into_iter().for_each(|step| self.store.release(step.changes));
    }
}
