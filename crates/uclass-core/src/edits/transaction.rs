//! Transactions, and the steps that they leave in the history.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::history::{Change, Direction, Journal, Recording};
use crate::{EditReport, Error, Gesture, Objects, Revision};

impl Objects {
    /// Runs `work` as one step that [`Objects::undo`] can take back. If it fails or panics, it is
    /// taken back at once.
    ///
    /// The step covers properties, however they are written, and pins, names, moves, creation,
    /// destruction, template edits and class definitions. It does not cover skipped fields. An object
    /// destroyed in it is parked: its handles are stale and its name is reserved, and it is torn down
    /// when the step leaves the history. Destroying an object that cannot be parked now is refused.
    ///
    /// The history keeps alive what it touched. A transaction inside another becomes part of that
    /// one, and one that changes nothing leaves no step.
    ///
    /// # Errors
    /// The error of `work`.
    ///
    /// # Examples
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
        self.transact(work, |mut journal, changes| journal.add_step(label, None, changes))
    }

    /// As [`Objects::transaction`], but it joins the latest step if the same gesture made that.
    ///
    /// The step keeps its first label. Any other step, an undo or a redo ends it. A transaction that
    /// fails takes back its own work alone.
    ///
    /// If objects are created outside the history while a gesture edits templates, a later
    /// transaction that does more to other objects than pass plain values on starts a new step.
    ///
    /// # Errors
    /// The error of `work`.
    ///
    /// # Examples
    /// ```
    /// # use uclass_core::{Error, Gesture, prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Slider { position: u32 }
    ///
    /// let mut objects = Objects::new();
    /// let slider = objects.create::<Slider>();
    /// let drag = Gesture::new();
    /// for position in 1..=60_u32 {
    ///     let slide = |objects: &mut Objects| objects.set_property(slider, "position", position);
    ///     objects.transaction_in(drag, "Slide", slide)?;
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
        self.transact(work, |mut journal, changes| journal.add_step(label, Some(gesture), changes))
    }

    /// As `transaction`, but unless it is inside one, success leaves nothing in the history.
    pub(crate) fn transaction_without_step<R, E>(
        &mut self,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
    ) -> Result<R, E> {
        self.transact(work, |mut journal, changes| journal.release(changes))
    }

    /// `commit` gets the entries of an outermost transaction that has succeeded.
    fn transact<R, E>(
        &mut self,
        work: impl FnOnce(&mut Objects) -> Result<R, E>,
        commit: impl FnOnce(Journal<'_>, Vec<Change>),
    ) -> Result<R, E> {
        let is_outermost = !self.store.history.is_recording();
        if is_outermost {
            self.store.journal().replace_recording(Some(Recording::default()));
        }
        let mark = self.store.journal().flush();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let result = work(self);
            self.store.journal().flush();
            result
        }));
        let succeeded = matches!(outcome, Ok(Ok(_)));
        if is_outermost || !succeeded {
            let changes = self.store.journal().take_changes(mark);
            if is_outermost {
                self.store.journal().replace_recording(None);
            }
            if succeeded {
                commit(self.store.journal(), changes);
            } else {
                self.roll_back(changes);
            }
            self.store.tidy();
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Takes back the latest step, or gives `None` if there is none.
    ///
    /// Each object that the step touched gets back what it changed, under its old handle, and then
    /// `post_edit_change`. Objects made from a template since then follow the template, as in an edit.
    /// The report lists what that could not pass on to them, and every handle that was replaced.
    ///
    /// # Errors
    /// Inside a transaction, and if it would remove an object that cannot be parked now, or a template
    /// or class that has got instances since. Nothing changes then.
    pub fn undo(&mut self) -> Result<Option<EditReport>, Error> {
        self.replay_step(Direction::Undo)
    }

    /// Repeats the step that was last undone, or gives `None` if there is none. It reports as
    /// [`Objects::undo`] does. A new step ends the chance to redo.
    ///
    /// # Errors
    /// As for `undo`.
    pub fn redo(&mut self) -> Result<Option<EditReport>, Error> {
        self.replay_step(Direction::Redo)
    }

    /// The label of the step that [`Objects::undo`] would take back.
    pub fn undo_label(&self) -> Option<&str> {
        self.store.history.next(Direction::Undo).map(|step| &*step.label)
    }

    /// The label of the step that [`Objects::redo`] would repeat.
    pub fn redo_label(&self) -> Option<&str> {
        self.store.history.next(Direction::Redo).map(|step| &*step.label)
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
        self.store.journal().limit_steps(steps);
    }

    /// Drops every step. The next collection tears down the objects that were parked.
    pub fn clear_history(&mut self) {
        self.store.journal().clear_steps();
    }
}
