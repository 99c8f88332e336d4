//! The hooks that follow a change, once nothing can make it fail any more.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::EditReport;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::history::Change;
use crate::hooks::check_depth;
use crate::store::Store;
use crate::supervisor::Notice;
use crate::{Error, Obj, Object, Objects};

/// What happened to objects that are not templates.
#[derive(Default)]
pub(crate) struct Effects {
    /// Roots of new trees.
    created: Vec<RawHandle>,
    /// Roots of older trees that moved into a new object, which took their outer's place.
    moved: HashSet<RawHandle>,
    /// Roots of trees that were parked without a word to their engine state.
    pub(crate) removed: Vec<RawHandle>,
    /// Objects and templates that are gone, each with the one in its place.
    pub(crate) heirs: HashMap<RawHandle, RawHandle>,
    /// Roots of trees that are back.
    pub(crate) restored: Vec<RawHandle>,
    pub(crate) changed: Vec<RawHandle>,
}

impl Objects {
    /// Runs a change of templates, all or nothing, and then the hooks of what it reached.
    ///
    /// While there is a history it is a step of it, since older steps assume the templates of their time.
    pub(crate) fn revise<R>(
        &mut self,
        label: &str,
        work: impl FnOnce(&mut Store, &mut EditReport) -> Result<R, Error>,
    ) -> Result<(R, EditReport), Error> {
        check_depth().map_err(|_| Error::TooDeep)?;
        if self.store.history.has_steps() && !self.store.is_recording() {
            return self.transaction(label, |objects| objects.revise_now(work));
        }
        self.revise_now(work)
    }

    fn revise_now<R>(
        &mut self,
        work: impl FnOnce(&mut Store, &mut EditReport) -> Result<R, Error>,
    ) -> Result<(R, EditReport), Error> {
        let mut report = EditReport::default();
        let work = |store: &mut Store| work(store, &mut report);
        let result = if self.store.is_recording() {
            let mark = self.store.flush();
            let result = self.store.all_or_nothing(work)?;
            self.apply_effects(self.store.effects_of(self.store.changes_since(mark)), None);
            result
        } else {
            let (result, changes) = self.store.recorded_apart(work)?;
            self.apply_effects(self.store.effects_of(&changes), Some(changes));
            result
        };
        Ok((result, report))
    }

    /// `finished` are the entries behind the effects, unless a transaction keeps them.
    pub(crate) fn apply_effects(&mut self, effects: Effects, finished: Option<Vec<Change>>) {
        let Effects { created, moved, removed, heirs, restored, mut changed } = effects;
        if !heirs.is_empty() {
            let mut pairs: Vec<_> =
                heirs.iter().map(|(&old, &new)| (Obj::from_raw(old), Obj::from_raw(new))).collect();
            pairs.sort_unstable();
            for (old, new) in pairs.iter().map(|(old, new)| (old.raw, new.raw.slot())) {
                if self.store.slots.handle(old.slot()) == old {
                    self.store.note_new_edges(new);
                    self.store.slots.move_columns(old.slot(), new);
                }
            }
            self.tell_resources_of_replacements(&pairs);
        }
        let is_undoable = finished.is_none();
        let (ended, finished) = self.with_changes_held(finished.unwrap_or_default(), |objects| {
            objects.end_removed(&removed, &heirs, is_undoable);
        });
        self.store.release(finished);
        ended.unwrap_or_else(|panic| resume_unwind(panic));

        let is_live = |root: &&RawHandle| self.store.slots.resolve(**root).is_some();
        let mut seen = HashSet::default();
        let new = created.iter().filter(is_live).flat_map(|root| {
            let mut tree = self.store.inner_first(root.slot());
            tree.retain(|it| self.store.is_new(it.slot(), |outer| outer == *root, &moved));
            tree
        });
        let new: Vec<_> = new.filter(|&object| seen.insert(object)).collect();
        changed.retain(|&object| seen.insert(object));
        self.holding(&new, |objects| {
            objects.post_init(&new);
            created.iter().chain(&restored).for_each(|&root| objects.announce_arrival(root));
        });
        self.after_edit(&changed);
    }

    pub(super) fn after_edit(&mut self, changed: &[RawHandle]) {
        // All engine state is right before the first hook can look at it.
        changed.iter().for_each(|&object| self.tell_engine(object, Notice::Edited));
        changed.iter().for_each(|&object| self.run_hook(object, |table| table.post_edit_change));
    }

    /// Brings the removed trees back for a moment, so that their engine state can end them in order.
    /// They return together, since one may be inside another, or be needed by another's hooks.
    fn end_removed(
        &mut self,
        roots: &[RawHandle],
        heirs: &HashMap<RawHandle, RawHandle>,
        is_undoable: bool,
    ) {
        let mark = self.store.flush();
        let unpark = |&root: &RawHandle| Some((root, self.store.unpark_briefly(root)?));
        let mut back: Vec<_> = roots.iter().rev().filter_map(unpark).collect();
        back.reverse();
        for &(old, _) in &back {
            if let Some(&new) = heirs.get(&old) {
                self.tell_engine(old, Notice::ReplacedBy(Obj::from_raw(new)));
            }
        }
        let mut first_panic = None;
        for &(root, _) in &back {
            let ended = catch_unwind(AssertUnwindSafe(|| self.end_tree(root, is_undoable)));
            first_panic = first_panic.or(ended.err());
        }
        self.store.park_again(&back, mark);
        if let Some(panic) = first_panic {
            resume_unwind(panic);
        }
    }

    fn end_tree(&mut self, root: RawHandle, is_undoable: bool) {
        if self.store.slots.resolve(root).is_none() {
            return;
        }
        if is_undoable && self.why_unparkable(root.slot()).is_none() {
            return self.announce_parking(root);
        }
        let outside = self.store.replace_recording(None);
        let mut objects = scopeguard::guard(self, |it| drop(it.store.replace_recording(outside)));
        Obj::<Object>::from_raw(root).destroy(&mut **objects);
    }

    pub(crate) fn announce_parking(&mut self, root: RawHandle) {
        self.announce(root, Notice::Parking);
    }

    pub(crate) fn announce_arrival(&mut self, root: RawHandle) {
        self.announce(root, Notice::Arrived);
    }

    fn announce(&mut self, root: RawHandle, notice: Notice) {
        if self.store.slots.resolve(root).is_some() {
            self.store
                .with_engine_state(root.slot())
                .into_iter()
                .for_each(|it| self.tell_engine(it, notice));
        }
    }

    fn tell_engine(&mut self, object: RawHandle, notice: Notice) {
        if let Some(supervisor) = self.store.supervisor(object) {
            supervisor.notify(self, Obj::from_raw(object), notice);
        }
    }
}

impl Store {
    /// `changes` have been made going forward.
    pub(crate) fn effects_of(&self, changes: &[Change]) -> Effects {
        let (mut effects, mut new) = (Effects::default(), HashSet::default());
        for change in changes {
            if let &Change::Position { object, position, .. } = change
                && !self.is_new(position.outer.slot(), |it| new.contains(&it), &effects.moved)
            {
                effects.moved.insert(object);
            }
            let &Change::Presence { object, present: was_present, .. } = change else { continue };
            if self.is_template(object.slot()) {
            } else if !was_present {
                new.insert(object);
                effects.created.push(object);
            } else if !new.contains(&object)
                && self.is_parked(object)
                && self.tree(object.slot()).any(|slot| self.slots.class(slot).supervisor.is_some())
            {
                effects.removed.push(object);
            }
        }
        effects.heirs = self.heirs(changes);
        effects.changed = self.changed_objects(changes, &[]);
        effects
    }

    /// Whether the object was made as part of a new tree, and did not just move into one.
    fn is_new(
        &self,
        slot: Slot,
        is_new_root: impl Fn(RawHandle) -> bool,
        moved: &HashSet<RawHandle>,
    ) -> bool {
        let mut outers = self.outers_from(slot).map(|it| self.slots.handle(it));
        outers.find(|it| is_new_root(*it) || moved.contains(it)).is_some_and(&is_new_root)
    }

    /// The live objects, templates apart, whose values, class or subobjects the entries changed.
    pub(crate) fn changed_objects(
        &self,
        changes: &[Change],
        restored: &[RawHandle],
    ) -> Vec<RawHandle> {
        let objects = changes.iter().filter_map(|change| match change {
            Change::Presence { position, .. } => Some(position.outer),
            Change::Pin { .. } | Change::Reviewed { .. } | Change::Archetype { .. } => None,
            _ => change.object(),
        });
        let is_instance =
            |&it: &RawHandle| self.slots.resolve(it).is_some() && !self.is_template(it.slot());
        restored.iter().copied().chain(objects).filter(is_instance).collect()
    }
}
