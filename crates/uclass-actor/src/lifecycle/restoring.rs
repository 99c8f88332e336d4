//! The world's part in restoring a save game: ending what the game no longer had, and starting what
//! it had gained.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Class, Obj, Objects};

use super::state::level_state_mut;
use super::{Driver, Flags, Subject, actor_state, actor_state_mut, level_state};
use crate::component::actor_of;
use crate::snapshot::{Absent, Findings, Snapshot};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Component, EndPlayReason, Level, World, WorldError, WorldEvent};

/// A restore in progress. The caller calls [`begin`](Self::begin), changes the objects, and always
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
    /// The components whose attach parents are gone.
    detached: Vec<Obj>,
}

impl Restoration {
    /// For `world`, with no snapshot yet.
    pub fn new(world: Obj<World>) -> Restoration {
        let (snapshot, remote_owned) = Default::default();
        Restoration { world, snapshot, remote_owned, waiting: 0, detached: Vec::new() }
    }

    /// Fails if the world is in no state for that snapshot.
    pub fn set_snapshot(
        &mut self,
        objects: &Objects,
        snapshot: Snapshot,
    ) -> Result<(), WorldError> {
        snapshot.check_world(objects, self.world)?;
        self.remote_owned = snapshot.remote_owned().iter().cloned().collect();
        self.snapshot = snapshot;
        Ok(())
    }

    /// Whether the saved world had a level at `path`.
    pub fn is_level(&self, path: &str) -> bool {
        self.snapshot.levels().iter().any(|it| it == path)
    }

    /// What is wrong with the snapshot. `class_at` gives the class that the object at a path will have.
    pub fn check(&self, objects: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        self.snapshot.check(objects, class_at)
    }

    /// Holds the world.
    pub fn begin(&mut self, objects: &mut Objects) {
        if let Some(state) = world_state_mut(objects, self.world) {
            state.holds += 1;
            self.waiting = state.waiting.len();
        }
    }

    /// Takes the world as far as the saved one had come.
    pub fn start(&mut self, objects: &mut Objects) {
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
                && self.is_level(path)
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

    /// Registers the components that the saved game had registered by hand.
    pub fn settle(&mut self, objects: &mut Objects, by_path: &BTreeMap<String, Obj>) {
        self.snapshot.register_components(objects, by_path);
    }

    /// Puts the world's own state in place, lets the world go, and gives warnings. No hook runs.
    ///
    /// What the snapshot says of `placeholders` is kept for the next one.
    pub fn finish(
        &mut self,
        objects: &mut Objects,
        by_path: &BTreeMap<String, Obj>,
        placeholders: &BTreeMap<String, Obj>,
    ) -> Vec<String> {
        let Some(state) = world_state_mut(objects, self.world) else { return Vec::new() };
        state.waiting.truncate(self.waiting);
        state.holds -= 1;
        state.absent = Absent::new(&self.snapshot, by_path, placeholders);
        let mut warnings = Vec::new();
        self.detached = self.snapshot.keep_places(objects, by_path, placeholders, &mut warnings);
        warnings.extend(self.snapshot.restore(objects, self.world, by_path));
        warnings
    }

    /// The properties whose saved values `finish` has given up for good.
    pub fn superseded(&self) -> Vec<(Obj, &'static str)> {
        self.detached.iter().map(|&it| (it, "attach_parent")).collect()
    }
}
