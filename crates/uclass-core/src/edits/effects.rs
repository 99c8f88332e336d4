//! The hooks that follow a change, once nothing can make it fail any more.

use super::{EditReport, Editor};
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::heap::Heap;
use crate::history::{Change, replacements};
use crate::hooks::check_depth;
use crate::panics::FirstPanic;
use crate::store::Store;
use crate::supervisor::{Notice, Operation};
use crate::{Error, Obj, Object, Objects};

/// What happened to objects that are not templates.
#[derive(Default)]
pub(super) struct Effects {
    /// Roots of new trees.
    created: Vec<RawHandle>,
    /// Roots of older trees that moved into a new object, which took their outer's place.
    moved: HashSet<RawHandle>,
    /// Roots of trees that were parked before their supervisors could be told.
    pub(super) removed: Vec<RawHandle>,
    /// Objects and templates that are gone, each with the one in its place.
    replaced: HashMap<RawHandle, RawHandle>,
    /// Roots of trees that are back.
    restored: Vec<RawHandle>,
    /// Objects that a replay has given another place.
    relocated: Vec<RawHandle>,
    /// Objects whose values, class or subobjects have changed.
    changed: Vec<RawHandle>,
}

impl Effects {
    /// `changes` have been made going forward.
    pub(super) fn of(heap: &Heap, changes: &[Change]) -> Effects {
        let (mut effects, mut new) = (Effects::default(), HashSet::default());
        for change in changes {
            match *change {
                Change::Position { object, position, .. }
                    if !effects.is_new(heap, position.outer.slot(), |root| new.contains(&root)) =>
                {
                    effects.moved.insert(object);
                }
                Change::Presence { object, .. } if heap.is_template(object.slot()) => {}
                Change::Presence { object, present: false, .. } => {
                    new.insert(object);
                    effects.created.push(object);
                }
                Change::Presence { object, .. }
                    if !new.contains(&object) && heap.is_parked(object) =>
                {
                    let is_supervised =
                        heap.slots.tree(object.slot()).any(|part| part.class.supervisor.is_some());
                    effects.removed.extend(is_supervised.then_some(object));
                }
                _ => {}
            }
        }
        effects.replaced = replacements(heap, changes);
        effects.add_changed(heap, &[], changes);
        effects
    }

    /// For a replay that has `restored` those trees. `followers` are the entries of the newer objects
    /// that followed the `replayed` ones.
    pub(super) fn of_replay(
        heap: &Heap,
        replayed: &[Change],
        restored: Vec<RawHandle>,
        followers: &[Change],
    ) -> Effects {
        let mut effects = Effects::of(heap, followers);
        effects.add_changed(heap, &restored, replayed);
        let relocated = replayed.iter().filter(|change| matches!(change, Change::Position { .. }));
        Effects {
            restored,
            relocated: relocated.filter_map(Change::object).collect(),
            replaced: replacements(heap, replayed.iter().chain(followers)),
            ..effects
        }
    }

    /// Leaves out the new trees that pass `test`, since someone else sees to their hooks.
    pub(super) fn pass_over_created(&mut self, heap: &Heap, test: impl Fn(RawHandle) -> bool) {
        let passed: HashSet<_> = self.created.extract_if(.., |root| test(*root)).collect();
        let is_passed = |outer| passed.contains(&heap.handle(outer));
        self.changed.retain(|object| !heap.slots.outers_from(object.slot()).any(is_passed));
        self.moved.extend(passed);
    }

    fn add_changed(&mut self, heap: &Heap, restored: &[RawHandle], changes: &[Change]) {
        let objects = changes.iter().filter_map(|change| match change {
            Change::Presence { position, .. } => Some(position.outer),
            Change::Pin { .. }
            | Change::Receipt(_)
            | Change::Reviewed { .. }
            | Change::Archetype { .. } => None,
            _ => change.object(),
        });
        let is_instance =
            |&object: &RawHandle| heap.contains(object) && !heap.is_template(object.slot());
        self.changed.extend(restored.iter().copied().chain(objects).filter(is_instance));
    }

    /// Whether the object was made as part of a new tree, and did not just move into one.
    fn is_new(&self, heap: &Heap, slot: Slot, is_new_root: impl Fn(RawHandle) -> bool) -> bool {
        let mut outers = heap.slots.outers_from(slot).map(|outer| heap.handle(outer));
        outers
            .find(|outer| is_new_root(*outer) || self.moved.contains(outer))
            .is_some_and(&is_new_root)
    }
}

impl Objects {
    /// Runs a change of templates, all or nothing, and then the hooks of what it reached.
    ///
    /// While there is a history it is a step of it, since older steps assume the templates of their time.
    pub(crate) fn edit_templates<R>(
        &mut self,
        label: &str,
        work: impl FnOnce(&mut Editor<'_>) -> Result<R, Error>,
    ) -> Result<(R, EditReport), Error> {
        check_depth().map_err(|_| Error::TooDeep)?;
        let is_own_step = self.store.history.has_steps() && !self.store.history.is_recording();
        let mut report = EditReport::default();
        let work = |store: &mut Store| work(&mut Editor { store, report: &mut report });
        let run = |objects: &mut Objects| objects.run_with_effects(work);
        let result = if is_own_step { self.transaction(label, run) } else { run(self) };
        self.store.tidy();
        Ok((result?, report))
    }

    fn run_with_effects<R>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if self.store.history.is_recording() {
            let mark = self.store.journal().flush();
            let result = self.store.all_or_nothing(work)?;
            self.apply_effects(Effects::of(&self.store.heap, self.store.history.since(mark)), None);
            return Ok(result);
        }
        let (result, changes) = self.store.recorded_apart(work)?;
        self.apply_effects(Effects::of(&self.store.heap, &changes), Some(changes));
        Ok(result)
    }

    /// `finished` are the entries behind the effects, unless the history keeps them.
    pub(super) fn apply_effects(&mut self, mut effects: Effects, finished: Option<Vec<Change>>) {
        self.follow_replacements(&effects.replaced);
        let (is_undoable, mut panic) = (finished.is_none(), FirstPanic::default());
        self.store.history.set_aside(finished.unwrap_or_default());
        panic.catch(|| self.end_removed(&effects, is_undoable));
        let finished = self.store.history.retrieve();
        self.store.journal().release(finished);
        panic.resume();

        let (heap, mut seen, mut new) = (&self.store.heap, HashSet::default(), Vec::new());
        for &root in effects.created.iter().filter(|&&root| heap.contains(root)) {
            let is_new =
                |object: &RawHandle| effects.is_new(heap, object.slot(), |outer| outer == root);
            let tree = heap.inner_first(root.slot()).into_iter().filter(is_new);
            new.extend(tree.filter(|&object| seen.insert(object)));
        }
        effects.changed.retain(|&object| seen.insert(object));
        self.keeping_alive(&new, |objects| {
            objects.post_init(&new);
            let arrived = effects.created.iter().chain(&effects.restored);
            arrived.for_each(|&root| objects.notify_tree(root, Notice::Arrived));
            effects.relocated.iter().for_each(|&object| objects.notify(object, Notice::Moved));
        });
        self.after_edit(&effects.changed);
    }

    /// Moves the columns of replaced objects to those in their places, and tells the resources.
    fn follow_replacements(&mut self, replaced: &HashMap<RawHandle, RawHandle>) {
        let mut pairs: Vec<(Obj, Obj)> =
            replaced.iter().map(|(&old, &new)| [old, new].map(Obj::from_raw).into()).collect();
        pairs.sort_unstable();
        let slots = &mut self.store.heap.slots;
        for (old, new) in pairs.iter().map(|(old, new)| (old.raw, new.raw.slot())) {
            if slots.handle(old.slot()) == old {
                self.store.gc.note_new_edges(slots, new);
                slots.move_columns(old.slot(), new);
            }
        }
        if !pairs.is_empty() {
            self.tell_resources_of_replacements(&pairs);
        }
    }

    pub(super) fn after_edit(&mut self, changed: &[RawHandle]) {
        // Each supervisor's state is right before the first hook can look at it.
        changed.iter().for_each(|&object| self.notify(object, Notice::Edited));
        changed.iter().for_each(|&object| self.run_hook(object, |table| table.post_edit_change));
        changed.iter().for_each(|&object| self.notify(object, Notice::Settled));
    }

    /// Brings the removed trees back for a moment, so that their supervisors can end them in order.
    /// They return together, since one may be inside another, or be needed by another's hooks.
    fn end_removed(&mut self, effects: &Effects, is_undoable: bool) {
        let mut journal = self.store.journal();
        let mark = journal.flush();
        let unpark = |&root: &RawHandle| Some((root, journal.unpark_briefly(root)?));
        let mut back: Vec<_> = effects.removed.iter().rev().filter_map(unpark).collect();
        back.reverse();
        for (old, _) in &back {
            if let Some(&new) = effects.replaced.get(old) {
                self.notify(*old, Notice::ReplacedBy(Obj::from_raw(new)));
            }
        }
        let mut panic = FirstPanic::default();
        for &(root, _) in &back {
            panic.catch(|| self.end_tree(root, is_undoable));
        }
        self.store.journal().park_again(&back, mark);
        panic.resume();
    }

    /// Tells a tree that it is about to be parked if it `may_park` and nothing in it objects, and
    /// otherwise destroys it for good.
    pub(super) fn end_tree(&mut self, root: RawHandle, may_park: bool) {
        let Some(slot) = self.store.heap.locate(root) else { return };
        if may_park && self.store.objection_in_tree(slot, Operation::Park).is_none() {
            return self.notify_tree(root, Notice::Parking);
        }
        let outside = self.store.journal().replace_recording(None);
        let resume =
            |objects: &mut Objects| drop(objects.store.journal().replace_recording(outside));
        Obj::<Object>::from_raw(root).destroy(&mut **scopeguard::guard(self, resume));
    }
}
