//! The world's part in restoring a save game: ending what the game no longer had, and starting what
//! it had gained.

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::state::level_state_mut;
use super::{Driver, Flags, Subject, actor_state, actor_state_mut, level_state};
use crate::component::actor_of;
use crate::snapshot::{Absent, Findings, Paths, Snapshot};
use crate::world::{world_state, world_state_mut};
use crate::{
    Actor, Component, EndPlayReason, Level, SceneComponent, World, WorldError, WorldEvent,
};

/// A world that is being taken back to a [`Snapshot`]. The [module](crate::persist) has an example.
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
    snapshot: Snapshot,
    remote_owned: IndexSet<String>,
    /// How many of the world's waiting requests are from before the restore.
    earlier_requests: usize,
}

/// What [`Restoration::finish`] could not make as it was saved.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RestoreReport {
    /// A message for each such thing.
    pub warnings: Vec<String>,
    /// The components whose attach parents are gone. Each stays where it was in the world, so its
    /// saved `attach_parent` must not be kept for a later save.
    pub detached: Vec<Obj<SceneComponent>>,
}

impl Restoration {
    /// Starts to restore `snapshot` into `world`, which can neither tick nor end until
    /// [`finish`](Self::finish). Call that whatever happens, also after a panic.
    ///
    /// # Errors
    /// As [`Snapshot::check_world`], and for the first error of [`Snapshot::check`] that does not
    /// depend on classes. Nothing has changed then.
    pub fn begin(
        objects: &mut Objects,
        world: Obj<World>,
        snapshot: Snapshot,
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
        Driver::run(objects, |driver| driver.advance_world(self.world, self.snapshot.stage()));
    }

    /// Destroys objects as those of a streamed level are: all end play with `RemovedFromWorld` before
    /// the first is destroyed, and no actor can be spawned meanwhile.
    pub fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        let world = self.world;
        let Some(levels) = world_state(objects, world).map(|it| it.levels.clone()) else { return };
        Driver::run(objects, |driver| {
            driver.mark_leaving(&levels);
            for &object in doomed {
                let actor = retype(object);
                if actor_state(driver.objects, actor).is_some_and(|it| it.member.is_active()) {
                    let mut subject = Subject::new(driver.objects, actor, world);
                    driver.end_play(&mut subject, EndPlayReason::RemovedFromWorld);
                }
            }
            for &object in doomed {
                let level = retype(object);
                if levels.contains(&level) {
                    driver.destroy_levels(world, &[level], EndPlayReason::RemovedFromWorld);
                }
                driver.destroy(object);
            }
            for &level in &levels {
                if let Some(state) = level_state_mut(driver.objects, level) {
                    state.is_leaving = false;
                }
            }
        });
    }

    /// Starts an object that was just made for `path`: an actor as a spawn would, a component as
    /// `add_component` would, and a level as `add_level` would. It leaves any other object alone, and
    /// so an actor or a level that was in no world when the snapshot was taken.
    pub fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {
        Driver::run(objects, |driver| {
            if let Some(actor) = object.cast::<Actor>(driver.objects) {
                self.admit_actor(driver, actor, path);
            } else if let Some(component) = object.cast::<Component>(driver.objects) {
                let actor = actor_of(driver.objects, component).unwrap_or_default();
                if driver.objects.is_owned(component) {
                    driver.catch_up_component(actor, component);
                }
            } else if let Some(level) = object.cast::<Level>(driver.objects)
                && self.snapshot.levels().iter().any(|saved| saved == path)
                && level_state(driver.objects, level).is_some_and(|state| state.world.is_null())
            {
                driver.add_level(self.world, level);
            }
        });
    }

    fn admit_actor(&self, driver: &mut Driver, actor: Obj<Actor>, path: &str) -> Option<()> {
        let creation_time = self.snapshot.creation_time(path)?;
        let level = retype(driver.objects.outer(actor)?);
        let stage = level_state(driver.objects, level).filter(|it| it.world == self.world)?.stage;
        let state =
            actor_state_mut(driver.objects, actor).filter(|it| it.member.world.is_null())?;
        state.member.flags |= Flags::IN_WORLD | Flags::ALIVE | Flags::UNANNOUNCED;
        state.member.flags.set(Flags::REMOTE, self.remote_owned.contains(path));
        (state.member.world, state.creation_time) = (self.world, creation_time);
        driver.objects[actor].constructed = false;

        let mut subject = Subject::new(driver.objects, actor, self.world);
        driver.emit(self.world, WorldEvent::ActorPreSpawn, actor);
        driver.create_spawned(&mut subject);
        driver.catch_up(&mut subject, stage);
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
        state.absent = Absent::new(&self.snapshot, paths, placeholders);
        let mut warnings = Vec::new();
        let detached = self.snapshot.keep_places(objects, paths, placeholders, &mut warnings);
        warnings.extend(self.snapshot.restore(objects, self.world, paths));
        RestoreReport { warnings, detached }
    }
}
