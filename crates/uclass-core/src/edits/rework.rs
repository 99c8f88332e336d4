//! A change of templates and live objects in many steps, whose hooks all wait until the last.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::effects::Effects;
use super::synchronise::Capture;
use super::{EditReport, Editor};
use crate::extend::retype;
use crate::handle::RawHandle;
use crate::hash::HashSet;
use crate::history::{Change, Receipt};
use crate::supervisor::Notice;
use crate::{Error, Obj, Objects, UClass};

/// The state of one [`Rework::run`].
#[derive(Debug)]
#[doc(hidden)]
pub struct Rework {
    /// The roots of the new trees that have not had `post_init_properties`.
    uninitialised: HashSet<RawHandle>,
    /// Where its entries start in the journal.
    mark: usize,
}

impl Rework {
    /// Runs `work` while recording, and then the hooks of what it has edited, removed and replaced. If
    /// it returns `false` or panics, it is taken back and no hook runs.
    ///
    /// The objects that it creates in the usual way wait for [`Rework::announce`].
    ///
    /// # Panics
    /// Outside a transaction, and if `work` or a hook does.
    pub fn run(
        objects: &mut Objects,
        work: impl FnOnce(&mut Objects, &mut Rework) -> bool,
    ) -> bool {
        assert!(objects.store.history.is_recording(), "a rework needs the journal");
        let mark = objects.store.journal().flush();
        let mut rework = Rework { uninitialised: HashSet::default(), mark };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let is_kept = work(objects, &mut rework);
            objects.store.journal().flush();
            is_kept
        }));
        if matches!(outcome, Ok(true)) {
            let heap = &objects.store.heap;
            let mut effects = Effects::of(heap, objects.store.history.since(mark));
            effects.pass_over_created(heap, |root| !rework.uninitialised.contains(&root));
            objects.apply_effects(effects, None);
        } else {
            objects.store.take_back_since(mark);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Runs a step that calls no hook, so that the objects which it makes get theirs at the end.
    pub fn quietly<R>(&mut self, objects: &mut Objects, step: impl FnOnce(&mut Objects) -> R) -> R {
        let mark = objects.store.journal().flush();
        let result = step(objects);
        let created = objects.store.history.since(mark).iter().filter_map(|change| match *change {
            Change::Presence { object, present: false, .. } => Some(object),
            _ => None,
        });
        self.uninitialised.extend(created);
        result
    }

    /// Gives live objects other archetypes. They follow those as in a template edit.
    ///
    /// # Errors
    /// If a handle is stale, or an object cannot be replaced by one of its new class. Nothing has changed.
    pub fn rebase(
        &mut self,
        objects: &mut Objects,
        changes: &[(Obj, Obj)],
    ) -> Result<EditReport, Error> {
        let mut report = EditReport::default();
        let rebase = |editor: &mut Editor<'_>| editor.rebase(changes);
        self.quietly(objects, |objects| {
            Editor { store: &mut objects.store, report: &mut report }.all_or_nothing(rebase)
        })?;
        Ok(report)
    }

    /// Takes a live tree away, even one in play, unless the handle is stale. It is ended with the hooks.
    pub fn remove(&mut self, objects: &mut Objects, root: Obj) {
        if let Some(slot) = objects.store.heap.locate(root.raw) {
            objects.store.journal().remove(slot);
        }
    }

    /// Checks the references of all that it has changed so far.
    ///
    /// # Errors
    /// As [`Objects::check_references`].
    pub fn check_references(&self, objects: &mut Objects) -> Result<(), Error> {
        objects.store.journal().flush();
        let changed = objects.store.history.since(self.mark).iter().filter_map(Change::object);
        let live = changed.filter(|&object| objects.store.heap.contains(object));
        objects.check_references(&Vec::from_iter(live.map(Obj::from_raw)))
    }

    /// Tells from now on whether the transaction that it is part of is in force.
    pub fn receipt(&self, objects: &mut Objects) -> Receipt {
        objects.store.journal().receipt()
    }

    /// Tells the supervisors of a new tree that it is there, so that they can start it.
    pub fn announce(objects: &mut Objects, root: Obj) {
        objects.notify_tree(root.raw, Notice::Arrived);
    }
}

impl Editor<'_> {
    fn rebase(&mut self, changes: &[(Obj, Obj)]) -> Result<(), Error> {
        let (heap, mut slots) = (&self.store.heap, Vec::new());
        for &(object, archetype) in changes {
            slots.push((heap.slot(object)?, heap.slot(archetype)?));
        }
        let capture = Capture::new(self.store, slots.iter().map(|&(slot, _)| slot));
        for (slot, archetype) in slots {
            self.store.journal().change_archetype(slot, archetype);
        }
        capture.synchronise(self.store, self.report)
    }
}

impl Objects {
    /// Makes a live object follow another template, of its own class or of a subclass, as if an
    /// edit had turned the old template into that. It keeps its overrides.
    ///
    /// # Errors
    /// If a handle is stale, `object` is a template or came with its outer, or `template` is none or
    /// is of an unrelated or abstract class. Nothing has changed.
    ///
    /// # Example
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Lamp { watts: u32, hours: u32 }
    ///
    /// let mut objects = Objects::new();
    /// let bright = objects.create_template(NewObject::<Lamp>::new().name("Bright"))?;
    /// bright.edit_template(&mut objects, |lamp| Ok(lamp.watts = 100))?;
    /// let lamp = objects.create::<Lamp>();
    /// objects[lamp].hours = 7;
    ///
    /// objects.set_archetype(lamp, bright)?;
    /// assert_eq!((objects[lamp].watts, objects[lamp].hours), (100, 7));
    /// assert!(objects.set_archetype(bright, bright).is_err());
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn set_archetype<T: UClass>(
        &mut self,
        object: Obj<T>,
        template: Obj<T>,
    ) -> Result<EditReport, Error> {
        let (object, template): (Obj, Obj) = (retype(object), retype(template));
        let slot = self.store.heap.slot(object)?;
        self.store.heap.slot(template)?;
        let classes = self.class_of(object).zip(self.class_info_of(template));
        let outers = || std::iter::successors(self.outer(object), |&outer| self.outer(outer));
        let source = self.archetype(object).and_then(|archetype| self.outer(archetype));
        let objection = if self.is_template(object) {
            Some("it is a template itself")
        } else if source.is_some() && outers().any(|outer| self.archetype(outer) == source) {
            Some("it came with its outer, whose template decides that")
        } else if !self.is_template(template) {
            Some("the new archetype is no template")
        } else if classes.is_none_or(|(old, new)| !new.is_a(old) || new.is_abstract()) {
            Some("the template's class is abstract, or is neither its own nor a subclass")
        } else {
            None
        };
        if let Some(reason) = objection {
            return Err(self.store.heap.refusal("change the archetype of", slot, reason));
        }
        let rebase = |editor: &mut Editor<'_>| editor.rebase(&[(object, template)]);
        Ok(self.edit_templates("Change archetype", rebase)?.1)
    }
}
