//! The world's part in restoring a save game: ending what the game no longer had, and starting what
//! it had gained.

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::state::level_state_mut;
use super::{
    ActorScope, Flags, HookRunner, RestoreReport, actor_state, actor_state_mut, level_state,
};
use crate::component::actor_of;
use crate::snapshot::{Findings, PathSnapshot, Paths, PlaceholderState};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Component, EndPlayReason, Level, World, WorldError, WorldEvent};

/// A world that is being taken back to a [`PathSnapshot`]. The [module](crate::persist) has an example.
///
/// The caller makes and fills the objects, and this runs their lifecycle:
///
/// 1. [`remove`](Self::remove) the levels that the save lacks, and [`admit`](Self::admit) those that
///    the world lacks.
/// 2. [`advance_world`](Self::advance_world).
/// 3. `remove` and `admit` actors and components in the same way.
/// 4. [`register_components`](Self::register_components), the last step that runs hooks.
/// 5. Write the saved properties, and [`finish`](Self::finish).
///
/// What hooks ask of the world as a whole meanwhile, such as a travel, is dropped, since the saved
/// game has had its effects already. If a hook panics, its step is completed before the panic goes on.
#[derive(Debug)]
#[must_use = "the world can neither tick nor end until `finish` is called"]
pub struct Restoration {
    world: Obj<World>,
    snapshot: PathSnapshot,
    remote_owned: IndexSet<String>,
    /// How many of the world's waiting requests are from before the restore.
    earlier_requests: usize,
}

impl Restoration {
    /// Starts to restore `snapshot` into `world`, which can neither tick nor end until
    /// [`finish`](Self::finish). Call that whatever happens, also after a panic.
    ///
    /// # Errors
    /// As [`PathSnapshot::check_world`], and for the first error of [`PathSnapshot::check`] that does not
    /// depend on classes. Nothing has changed then.
    pub fn begin(
        objects: &mut Objects,
        world: Obj<World>,
        snapshot: PathSnapshot,
    ) -> Result<Restoration, WorldError> {
        let mut findings = Findings::default();
        snapshot.check_values(&mut findings);
        if let Some(reason) = findings.errors.first() {
            return Err(WorldError::refused(objects, "restore", world, reason));
        }
        snapshot.check_world(objects, world)?;
        let earlier_requests = world_state_mut(objects, world).map_or(0, |state| {
            state.holds += 1;
            state.waiting.len()
        });
        let remote_owned = snapshot.remote_owned().iter().cloned().collect();
        Ok(Restoration { world, snapshot, remote_owned, earlier_requests })
    }

    /// Initializes the world's actors and begins their play, as far as the saved world had.
    pub fn advance_world(&mut self, objects: &mut Objects) {
        HookRunner::run(objects, |runner| runner.advance_world(self.world, self.snapshot.stage()));
    }

    /// Destroys objects as those of a streamed level are: all end play with `RemovedFromWorld` before
    /// the first is destroyed, and no actor can be spawned meanwhile.
    pub fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        let world = self.world;
        let Some(levels) = world_state(objects, world).map(|state| state.levels.clone()) else {
            return;
        };
        HookRunner::run(objects, |runner| {
            runner.mark_leaving(&levels);
            for &object in doomed {
                let actor = retype(object);
                if actor_state(runner.objects, actor).is_some_and(|state| state.record.is_active())
                {
                    let mut scope = ActorScope::new(runner.objects, actor, world);
                    runner.end_play(&mut scope, EndPlayReason::RemovedFromWorld);
                }
            }
            for &object in doomed {
                let level = retype(object);
                if levels.contains(&level) {
                    runner.destroy_levels(world, &[level], EndPlayReason::RemovedFromWorld);
                }
                runner.destroy(object);
            }
            for &level in &levels {
                if let Some(state) = level_state_mut(runner.objects, level) {
                    state.is_leaving = false;
                }
            }
        });
    }

    /// Starts an object that was just made for `path`: an actor as a spawn would, a component as
    /// `add_component` would, and a level as `add_level` would. It leaves any other object alone, and
    /// so an actor or a level that was in no world when the snapshot was taken.
    pub fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {
        HookRunner::run(objects, |runner| {
            if let Some(actor) = object.cast::<Actor>(runner.objects) {
                self.admit_actor(runner, actor, path);
            } else if let Some(component) = object.cast::<Component>(runner.objects) {
                let actor = actor_of(runner.objects, component).unwrap_or_default();
                if runner.objects.is_owned(component) {
                    runner.catch_up_component(actor, component);
                }
            } else if let Some(level) = object.cast::<Level>(runner.objects)
                && self.snapshot.levels().iter().any(|saved| saved == path)
                && level_state(runner.objects, level).is_some_and(|state| state.world.is_null())
            {
                {
                    runner.begin_entry_with(self.world, level, None);
                    runner.finish_passage(self.world, level);
                }
            }
        });
    }

    fn admit_actor(&self, runner: &mut HookRunner, actor: Obj<Actor>, path: &str) -> Option<()> {
        let creation_time = self.snapshot.creation_time(path)?;
        let level = retype(runner.objects.outer(actor)?);
        let stage =
            level_state(runner.objects, level).filter(|state| state.world == self.world)?.stage;
        let state =
            actor_state_mut(runner.objects, actor).filter(|state| state.record.world.is_null())?;
        state.record.flags |= Flags::IN_WORLD | Flags::ALIVE | Flags::UNANNOUNCED;
        state.record.flags.set(Flags::REMOTE, self.remote_owned.contains(path));
        (state.record.world, state.creation_time) = (self.world, creation_time);
        runner.objects[actor].constructed = false;

        let mut scope = ActorScope::new(runner.objects, actor, self.world);
        runner.emit(self.world, WorldEvent::ActorPreSpawn, actor);
        runner.create_spawned(&mut scope);
        runner.catch_up(&mut scope, stage);
        Some(())
    }

    /// Registers the components that `register_component` had been called for in the saved game.
    pub fn register_components(&mut self, objects: &mut Objects, paths: &Paths) {
        self.snapshot.register_components(objects, paths);
    }

    /// Puts the clock, the timers and the order of ticks in place, and lets the world go on. No hook
    /// runs.
    ///
    /// `paths` has all the restored objects. `placeholders` has those that stand for objects which
    /// this program lacks; what the snapshot says of them goes into the world's next snapshot too.
    pub fn finish(
        self,
        objects: &mut Objects,
        paths: &Paths,
        placeholders: &Paths,
    ) -> RestoreReport {
        let Some(state) = world_state_mut(objects, self.world) else {
            return RestoreReport::default();
        };
        state.waiting.truncate(self.earlier_requests);
        state.holds -= 1;
        state.placeholder_state = PlaceholderState::new(&self.snapshot, paths, placeholders);
        let mut warnings = Vec::new();
        let detached = self.snapshot.keep_places(objects, paths, placeholders, &mut warnings);
        warnings.extend(self.snapshot.restore(objects, self.world, paths));
        RestoreReport { warnings, detached }
    }
}
