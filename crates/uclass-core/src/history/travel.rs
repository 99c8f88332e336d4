//! Replaying entries, with the hooks that go with that.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Change;
use super::steps::Direction;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::store::Store;
use crate::templates::Effects;
use crate::{EditReport, Error, Obj, Objects};

impl Objects {
    pub(super) fn travel(&mut self, direction: Direction) -> Result<Option<EditReport>, Error> {
        if self.store.is_recording() || self.store.history.is_replaying {
            return Err(Error::HistoryBusy);
        }
        self.store.history.end_gesture();
        let Some(step) = self.store.history.next(direction) else { return Ok(None) };
        let (leaving, ending) = self.sort_leaving(&step.changes, direction)?;

        self.store.history.is_replaying = true;
        let mut objects = scopeguard::guard(self, |it| it.store.history.is_replaying = false);
        leaving.iter().for_each(|&root| objects.announce_parking(root));
        let Some(mut step) = objects.store.history.take(direction) else { return Ok(None) };
        let absent = objects.store.absent(&step.changes);
        let replayed = catch_unwind(AssertUnwindSafe(|| objects.store.replay(&mut step.changes)));
        let Ok(Ok((report, extra))) = replayed else {
            objects.store.history.put(direction, step);
            leaving.iter().for_each(|&root| objects.announce_arrival(root));
            return replayed.unwrap_or_else(|panic| resume_unwind(panic)).map(|_| None);
        };
        let mut effects = objects.store.effects_of_replay(&step.changes, absent, &extra);
        effects.removed.extend(ending);
        // The newer objects are part of the step from now on, so the way back keeps their handles too.
        step.changes.extend(extra);
        step.forget_inherited_values(&objects.store);
        objects.store.history.put(direction.opposite(), step);
        objects.apply_effects(effects, None);
        Ok(Some(report))
    }

    /// The trees that a step takes away: those to park, and those to end for good.
    ///
    /// One that cannot be parked may end if it only follows a subobject that leaves its template, since
    /// the way back makes a new copy of that.
    fn sort_leaving(
        &self,
        changes: &[Change],
        direction: Direction,
    ) -> Result<(Vec<RawHandle>, Vec<RawHandle>), Error> {
        let (store, roots) = (&self.store, self.store.leaving(changes));
        let all: HashSet<Slot> = roots.iter().map(|root| root.slot()).collect();
        let heirs: HashSet<_> = store.heirs(changes).into_values().collect();
        let (mut leaving, mut ending) = (Vec::new(), Vec::new());
        for root in roots {
            let slot = root.slot();
            let Some((object, why)) = self.why_unparkable(slot) else {
                leaving.push(root);
                continue;
            };
            let mut originals =
                std::iter::successors(Some(slot), |&it| store.slots.links(it).archetype.some());
            if store.is_inherited_subobject(slot)
                && !heirs.contains(&root)
                && originals.any(|it| it != slot && all.contains(&it))
            {
                ending.push(root);
                continue;
            }
            let action = match direction {
                Direction::Back => "undo the step that made",
                Direction::Forward => "redo the step that removes",
            };
            return Err(store.refusal(action, object, why));
        }
        Ok((leaving, ending))
    }

    /// Takes back the entries of a transaction that has failed.
    pub(super) fn roll_back(&mut self, changes: Vec<Change>) {
        let outside = self.store.replace_recording(None);
        let was_replaying = std::mem::replace(&mut self.store.history.is_replaying, true);
        let mut objects = scopeguard::guard(self, |objects| {
            objects.store.replace_recording(outside);
            objects.store.history.is_replaying = was_replaying;
        });
        let leaving = objects.store.leaving(&changes);
        let (callbacks, mut changes) = objects.with_changes_held(changes, |objects| {
            leaving.into_iter().for_each(|root| objects.park_or_destroy(root));
        });
        let absent = objects.store.absent(&changes);
        let extra = objects.store.take_back(&mut changes);
        let effects = objects.store.effects_of_replay(&changes, absent, &extra);
        objects.store.release(changes);
        objects.apply_effects(effects, Some(extra));
        callbacks.unwrap_or_else(|panic| resume_unwind(panic));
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
        } else if self.why_unparkable(root.slot()).is_none() {
            self.announce_parking(root);
        } else {
            Obj::<crate::Object>::from_raw(root).destroy(self);
        }
    }

    /// The first object in the tree that cannot be parked, and why.
    pub(crate) fn why_unparkable(&self, root: Slot) -> Option<(Slot, &'static str)> {
        self.store.with_engine_state(root).into_iter().find_map(|object| {
            Some((
                object.slot(),
                self.store.objection(object.slot(), crate::supervisor::Operation::Park)?,
            ))
        })
    }

    /// Destruction inside a transaction.
    pub(crate) fn destroy_undoably(&mut self, root: Slot) -> Result<(), Error> {
        if let Some((object, why)) = self.why_unparkable(root) {
            let reason = format!(
                "{why}, so an undo could not bring it back; destroy it outside a transaction"
            );
            return Err(self.store.refusal("destroy", object, &reason));
        }
        let root = self.store.slots.handle(root);
        self.announce_parking(root);
        if self.store.slots.resolve(root).is_some() {
            self.store.remove(root.slot());
        }
        Ok(())
    }
}

impl Store {
    /// `extra` are the entries of the objects that followed the replayed ones.
    fn effects_of_replay(
        &self,
        replayed: &[Change],
        were_absent: Vec<RawHandle>,
        extra: &[Change],
    ) -> Effects {
        let mut effects = self.effects_of(extra);
        effects.changed.extend(self.changed_objects(replayed, &were_absent));
        effects.restored = were_absent;
        effects.heirs = self.heirs(replayed.iter().chain(extra));
        effects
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
        let mut seen = HashSet::default();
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
