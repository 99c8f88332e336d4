//! Replaying a step or a failed transaction, with the hooks that go with that.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::effects::Effects;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::history::{Change, Direction, replacements};
use crate::panics::FirstPanic;
use crate::supervisor::{Notice, Operation};
use crate::{EditReport, Error, Objects};

impl Objects {
    pub(super) fn replay_step(
        &mut self,
        direction: Direction,
    ) -> Result<Option<EditReport>, Error> {
        if self.store.history.is_busy() {
            return Err(Error::HistoryBusy);
        }
        self.store.journal().end_gesture();
        let Some(step) = self.store.history.next(direction) else { return Ok(None) };
        let [parking, ending] = self.sort_leaving(&step.changes, direction)?;

        self.store.history.set_replaying(true);
        let mut objects =
            scopeguard::guard(self, |objects| _ = objects.store.history.set_replaying(false));
        parking.iter().for_each(|&root| objects.notify_tree(root, Notice::Parking));
        let store = &mut objects.store;
        let Some(mut step) = store.history.take(direction) else { return Ok(None) };
        let returning = switched_trees(&store.heap, &step.changes, true);
        let replayed = catch_unwind(AssertUnwindSafe(|| store.replay(&mut step.changes)));
        let Ok(Ok((report, followers))) = replayed else {
            store.history.put_back(direction, step, false);
            parking.iter().for_each(|&root| objects.notify_tree(root, Notice::Arrived));
            return replayed.unwrap_or_else(|panic| resume_unwind(panic)).map(|_| None);
        };
        let mut effects = Effects::of_replay(&store.heap, &step.changes, returning, &followers);
        effects.removed.extend(ending);
        // The newer objects are part of the step from now on, so the way back keeps their handles too.
        step.changes.extend(followers);
        step.prune(&store.heap);
        store.history.put_back(direction, step, true);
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
    ) -> Result<[Vec<RawHandle>; 2], Error> {
        let (heap, roots) = (&self.store.heap, switched_trees(&self.store.heap, changes, false));
        let all: HashSet<Slot> = roots.iter().map(|root| root.slot()).collect();
        let replacing: HashSet<_> = replacements(heap, changes).into_values().collect();
        let only_follows = |root: RawHandle| {
            heap.is_inherited_subobject(root.slot())
                && !replacing.contains(&root)
                && heap.archetypes_from(root.slot()).skip(1).any(|original| all.contains(&original))
        };
        let action = match direction {
            Direction::Undo => "undo the step that made",
            Direction::Redo => "redo the step that removes",
        };
        let (mut parking, mut ending) = (Vec::new(), Vec::new());
        for root in roots {
            match self.store.objection_in_tree(root.slot(), Operation::Park) {
                None => parking.push(root),
                Some(_) if only_follows(root) => ending.push(root),
                Some((object, why)) => return Err(heap.refusal(action, object, why)),
            }
        }
        Ok([parking, ending])
    }

    /// Takes back the entries of a transaction that has failed.
    pub(super) fn roll_back(&mut self, changes: Vec<Change>) {
        let outside = self.store.journal().replace_recording(None);
        let was_replaying = self.store.history.set_replaying(true);
        let mut objects = scopeguard::guard(self, |objects| {
            objects.store.journal().replace_recording(outside);
            objects.store.history.set_replaying(was_replaying);
        });
        let (leaving, mut panic) =
            (switched_trees(&objects.store.heap, &changes, false), FirstPanic::default());
        objects.store.history.set_aside(changes);
        panic.catch(|| leaving.into_iter().for_each(|root| objects.end_tree(root, true)));
        let store = &mut objects.store;
        let mut changes = store.history.retrieve();
        let returning = switched_trees(&store.heap, &changes, true);
        let followers = store.take_back(&mut changes);
        let effects = Effects::of_replay(&store.heap, &changes, returning, &followers);
        store.journal().release(changes);
        objects.apply_effects(effects, Some(followers));
        panic.resume();
    }

    /// Destruction inside a transaction.
    pub(crate) fn destroy_undoably(&mut self, root: Slot) -> Result<(), Error> {
        if let Some((object, why)) = self.store.objection_in_tree(root, Operation::Park) {
            let advice = "so an undo could not bring it back; destroy it outside a transaction";
            return Err(self.store.heap.refusal("destroy", object, &format!("{why}, {advice}")));
        }
        let handle = self.store.heap.handle(root);
        self.notify_tree(handle, Notice::Parking);
        if self.store.heap.contains(handle) {
            self.store.journal().remove(root);
        }
        Ok(())
    }
}

/// The roots of the trees that exchanging `changes` takes from parked `to_live`, or else from live to
/// parked. The newest comes first.
fn switched_trees(heap: &Heap, changes: &[Change], to_live: bool) -> Vec<RawHandle> {
    let (mut seen, mut roots) = (HashSet::default(), Vec::new());
    for change in changes {
        // The first entry for an object is exchanged last, so it decides.
        if let &Change::Presence { object, present, .. } = change
            && seen.insert(object)
            && present == to_live
            && if to_live { heap.is_parked(object) } else { heap.contains(object) }
        {
            roots.push(object);
        }
    }
    roots.reverse();
    roots
}
