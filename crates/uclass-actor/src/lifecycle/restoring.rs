//! The world's part in restoring a save game: ending what the game no longer had, and starting what
//! it had gained.

use indexmap::{IndexMap, IndexSet};
use uclass_core::__private::ext;
use uclass_core::{Obj, Objects};

use super::state::level_state_mut;
use super::{Driver, Flags, Subject, Transition, actor_state, actor_state_mut, level_state};
use crate::component::actor_of;
use crate::snapshot::Snapshot;
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Component, EndPlayReason, Level, World, WorldEvent};

/// A restore in progress. The caller calls [`start`](Self::start), changes the objects, and always
/// calls [`finish`](Self::finish), also after a panic.
///
/// The world is held meanwhile, and what hooks ask of it as a whole, such as a travel, is dropped:
/// the saved game has had its effects already.
#[derive(Debug)]
pub struct Restoration {
    world: Obj<World>,
    snapshot: Snapshot,
    remote_owned: IndexSet<String>,
    /// The count of the world's requests that were waiting before.
    waiting: usize,
}

impl Restoration {
    /// `snapshot` has passed its check for `world`.
    pub fn new(world: Obj<World>, snapshot: Snapshot) -> Restoration {
        let remote_owned = snapshot.remote_owned().iter().cloned().collect();
        Restoration { world, snapshot, remote_owned, waiting: 0 }
    }

    /// Takes the world as far as the saved one had come, and holds it.
    pub fn start(&mut self, objects: &mut Objects) {
        Driver::run(objects, |driver| {
            let advance = Transition::Advance(self.snapshot.stage());
            driver.call(|objects| advance.request(objects, self.world));
            driver.hold(self.world);
            self.waiting = world_state(driver.objects, self.world).map_or(0, |it| it.waiting.len());
        });
    }

    /// Destroys objects as those of a streamed level are: all end play with `RemovedFromWorld` before
    /// the first is destroyed, and no actor can be spawned meanwhile.
    pub fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        let world = self.world;
        let Some(levels) = world_state(objects, world).map(|it| it.levels.clone()) else { return };
        Driver::run(objects, |driver| {
            driver.mark_leaving(&levels);
            for &object in doomed {
                let actor = ext::cast_unchecked(object);
                if actor_state(driver.objects, actor).is_some_and(|it| it.member.is_active()) {
                    let mut subject = Subject::new(driver.objects, actor, world);
                    driver.end_play(&mut subject, EndPlayReason::RemovedFromWorld);
                }
            }
            for &object in doomed {
                let level = ext::cast_unchecked(object);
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
    /// `add_component` would, and a level as `add_level` would.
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
                && self.snapshot.levels().iter().any(|it| it == path)
            {
                driver.add_level(self.world, level);
            }
        });
    }

    fn admit_actor(&self, driver: &mut Driver, actor: Obj<Actor>, path: &str) -> Option<()> {
        let creation_time = self.snapshot.creation_time(path)?;
        let level = ext::cast_unchecked(driver.objects.outer(actor)?);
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

    /// Registers the components that the saved game had registered by hand.
    pub fn settle(&mut self, objects: &mut Objects, by_path: &IndexMap<String, Obj>) {
        self.snapshot.register_components(objects, by_path);
    }

    /// Puts the world's own state in place, lets the world go, and gives warnings. No hook runs.
    pub fn finish(
        &mut self,
        objects: &mut Objects,
        by_path: &IndexMap<String, Obj>,
    ) -> Vec<String> {
        let Some(state) = world_state_mut(objects, self.world) else { return Vec::new() };
        state.waiting.truncate(self.waiting);
        state.holds -= 1;
        self.snapshot.restore(objects, self.world, by_path)
    }
}
