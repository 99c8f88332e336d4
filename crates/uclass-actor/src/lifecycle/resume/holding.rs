//! Taking back what the start-up hooks of listed objects do to the saved game.

use uclass_core::extend::retype;
use uclass_core::{MAX_CALL_DEPTH, Obj, ObjectChange, Objects};

use super::{Resuming, with_resuming};
use crate::handles::enclosing;
use crate::lifecycle::state::level_state_mut;
use crate::lifecycle::{ActorScope, Flags, HookRunner, actor_state_mut, level_state};
use crate::privileged::unchecked::{self, Original, Originals};
use crate::world::world_state;
use crate::{Actor, Component, EndPlayReason, World, WorldEvent, scene};

/// What becomes of an object that a hook has made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It is made for the first time, and so is what its own hooks make.
    New,
    /// No save has it, so it stays. What its hooks make may have been saved.
    Unsaved,
    /// It is at the top level, and the save has the one that was made before if the game still referred
    /// to that. So it stays only for what is `transient`.
    Spare,
    /// It was made before and has ended since, so it is destroyed.
    Twin,
}

impl Resuming {
    /// Whether the hooks of `maker` have run before, so that the save tells what became of all that
    /// they make. A null maker stands for listeners.
    pub(super) fn repeats(&self, objects: &Objects, maker: Obj) -> bool {
        let rebuilds = || {
            let actor = enclosing::<Actor>(objects, maker).unwrap_or_default();
            self.listed.get(actor.upcast()).is_some_and(|listed| listed.rebuilds)
        };
        match self.new.get(&maker) {
            _ if !self.holds => false,
            Some(&fate) => fate != Fate::New,
            None => maker.is_null() || self.is_listed(maker) && !rebuilds(),
        }
    }

    /// Takes in what has happened since the last call, as the doing of `maker`'s hook.
    fn note_changes(&mut self, objects: &mut Objects, maker: Obj) {
        let Some(changes) = self.reader.as_ref().map(|reader| reader.read(objects)) else { return };
        for change in changes.into_iter().filter(|_| self.holds) {
            let ObjectChange::Created(object) = change else { continue };
            let inherited = objects.outer(object).and_then(|outer| self.new.get(&outer).copied());
            let fate = inherited.unwrap_or_else(|| self.fate(objects, object, maker));
            self.twins.extend((inherited.is_none() && fate == Fate::Twin).then_some(object));
            self.new.insert(object, fate);
        }
    }

    fn fate(&self, objects: &Objects, object: Obj, maker: Obj) -> Fate {
        let outer = objects.outer(object).unwrap_or_default();
        let is_spawned = object.cast::<Actor>(objects).is_some()
            && level_state(objects, retype(outer)).is_some_and(|level| !level.world.is_null());
        let is_of_twin = self.new.get(&maker) == Some(&Fate::Twin);
        if !self.repeats(objects, maker) {
            Fate::New
        } else if (is_spawned || self.is_listed(outer))
            && (is_of_twin || !objects.is_transient(object))
        {
            Fate::Twin
        } else if outer.is_null() && !objects.is_transient(object) {
            Fate::Spare
        } else {
            Fate::Unsaved
        }
    }

    /// Whether the save cannot have had a reference to `target`, so that one which a hook sets stays.
    fn is_unsaved(&self, objects: &Objects, target: Obj) -> bool {
        let mut outers = std::iter::successors(Some(target), |&inner| objects.outer(inner));
        match self.new.get(&target) {
            _ if !target.is_valid(objects) || self.is_listed(target) => false,
            Some(&fate) => matches!(fate, Fate::New | Fate::Unsaved),
            None => outers.any(|outer| outer == self.scope || objects.is_transient(outer)),
        }
    }

    /// Gives a listed object its values and bindings back, and tells whether a leaf had changed.
    fn put_back(&mut self, objects: &mut Objects, original: &Original) -> Option<bool> {
        let object = original.object();
        let listed = self.listed.get(object)?;
        let only = self.only.as_ref().filter(|_| !listed.is_made).map(|only| only.get(&object));
        let mut leaves = original.changed_leaves(objects);
        leaves.retain(|&leaf| {
            let is_unsaved = |target| self.is_unsaved(objects, target);
            only.is_none_or(|saved| saved.is_some_and(|saved| saved.contains(leaf)))
                && !listed.ended_leaves.as_ref().is_some_and(|ended| ended.contains(leaf))
                && !unchecked::leaf_refers_to(objects, object, leaf, &is_unsaved)
        });
        leaves.iter().for_each(|&leaf| original.put_back(objects, leaf));
        if self.only.is_none() && !listed.has_ended_bindings {
            let (bindings, stays) = (original.bindings(objects), |target| !self.is_listed(target));
            let warnings = objects.set_bindings(object, &bindings, stays);
            self.report.warnings.extend(warnings);
        }
        Some(!leaves.is_empty())
    }

    /// Puts back those of the objects that hooks have written to which pass `test`.
    fn put_back_all(&mut self, objects: &mut Objects, test: impl Fn(&Objects, Obj) -> bool) {
        // Taken from the store meanwhile, so that these writes are not copied.
        let Some(mut originals) = unchecked::keep_originals(objects, None) else { return };
        let (written, mut changed) = (originals.take(|object| test(objects, object)), Vec::new());
        for original in &written {
            if self.put_back(objects, original) == Some(true) {
                changed.extend(original.object().cast::<Component>(objects));
            }
        }
        // Only now, since the attachments half way through may form a cycle.
        changed.into_iter().for_each(|component| scene::track_attachment(objects, component));
        originals.recycle(written);
        unchecked::keep_originals(objects, Some(originals));
    }
}

impl HookRunner<'_> {
    /// Takes in what the hook of `maker` has done so far.
    #[cold]
    pub(in crate::lifecycle) fn note_work_of(&mut self, world: Obj<World>, maker: Obj) {
        with_resuming(self.objects, world, |resuming, objects| {
            resuming.note_changes(objects, maker)
        });
    }

    /// Runs one object's part of a pass over a level. In a resumption it undoes what that repeats.
    #[inline]
    pub(in crate::lifecycle) fn step(
        &mut self,
        world: Obj<World>,
        step: impl FnOnce(&mut HookRunner),
    ) {
        if !self.is_holding {
            return step(self);
        }
        let own = with_resuming(self.objects, world, |resuming, _| resuming.originals.take());
        let outer =
            unchecked::keep_originals(self.objects, Some(own.flatten().unwrap_or_default()));
        let calls = self.calls;
        self.catch(|runner| {
            step(runner);
            if runner.calls != calls {
                runner.undo_repeats(world);
            }
        });
        let own = unchecked::keep_originals(self.objects, outer).filter(Originals::is_empty);
        with_resuming(self.objects, world, |resuming, _| resuming.originals = own);
    }

    fn undo_repeats(&mut self, world: Obj<World>) {
        // A twin's end hooks may make more, but not for ever.
        for _ in 0..MAX_CALL_DEPTH {
            let twins = with_resuming(self.objects, world, |resuming, objects| {
                resuming.note_changes(objects, Obj::null());
                std::mem::take(&mut resuming.twins)
            });
            let Some(twins) = twins.filter(|twins| !twins.is_empty()) else { break };
            self.destroy_twins(world, &twins);
        }
        with_resuming(self.objects, world, |resuming, objects| {
            resuming.put_back_all(objects, |_, _| true);
        });
    }

    /// Gives a claimed actor its saved values back before it goes on with its start-up.
    pub(crate) fn undo_changes_to(&mut self, world: Obj<World>, actor: Obj<Actor>) {
        with_resuming(self.objects, world, |resuming, objects| {
            resuming.put_back_all(objects, |objects, own| enclosing(objects, own) == Some(actor));
        });
    }

    /// A twin ends play but gets no `destroyed`, which the game has seen already. No actor can be
    /// spawned meanwhile.
    fn destroy_twins(&mut self, world: Obj<World>, twins: &[Obj]) {
        let mut open =
            world_state(self.objects, world).map_or(Vec::new(), |own| own.levels.clone());
        open.retain(|&level| level_state(self.objects, level).is_some_and(|own| !own.is_leaving));
        self.mark_leaving(&open);
        for &twin in twins {
            let actor = retype(twin);
            if self.active(actor).is_some() {
                let mut scope = ActorScope::new(self.objects, actor, world);
                self.end_play(&mut scope, EndPlayReason::RemovedFromWorld);
                if let Some(state) = actor_state_mut(self.objects, actor) {
                    state.record.flags -= Flags::ALIVE;
                    self.emit(world, WorldEvent::ActorDestroyed, actor);
                }
            }
            self.destroy(twin);
        }
        for level in open {
            if let Some(state) = level_state_mut(self.objects, level) {
                state.is_leaving = false;
            }
        }
    }
}
