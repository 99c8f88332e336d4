//! A level's way into or out of its world, as a list of small steps that can be spread over frames.
//!
//! `add_level` and `remove_level` run the same steps to their end.

mod entry;
mod exit;
mod roll;

use uclass_core::{Obj, Objects, Root};

use super::state::level_state_mut;
use super::{HookRunner, Transition, level_state};
use crate::privileged::hooks::check_depth;
use crate::world::{check_open, world_state};
use crate::{EndPlayReason, Level, World, WorldError};
pub(super) use entry::Entry;
pub(super) use exit::Exit;
pub use exit::Paused;

/// What is left to do for a level that is half way in or out. The level has it between slices.
pub(crate) struct Passage {
    entry: Option<Entry>,
    /// It follows the entry, if there are both.
    exit: Option<Exit>,
}

/// A level that is entering its world in slices. The world keeps the state, and cannot be saved
/// meanwhile. Starting its play, a travel and removing the level all finish the entry first.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*, uclass_actor::persist::LevelEntry};
/// let (mut objects, world) = World::for_test();
/// let cave = objects.create::<Level>();
/// let rock = cave.place_actor::<Actor>(&mut objects, "Rock", Transform::IDENTITY)?;
///
/// let mut entry = LevelEntry::begin(&mut objects, world, cave)?;
/// while !entry.step(&mut objects, &mut || true) {
///     world.tick(&mut objects, 0.1);
/// }
/// assert!(rock.actor_status(&objects).unwrap().is_playing);
/// # Ok::<(), WorldError>(())
/// ```
#[derive(Debug)]
#[must_use = "the level stays half way in until `step` returns true"]
pub struct LevelEntry(Slices);

/// A level that is streaming out in slices, as [`LevelEntry`] is for the way in. It keeps the level
/// from being collected.
#[derive(Debug)]
#[must_use = "the level stays half way out until `step` returns true"]
pub struct LevelExit(Slices);

#[derive(Debug)]
struct Slices {
    world: Obj<World>,
    level: Root<Level>,
    progress: f32,
}

impl LevelEntry {
    /// Whether levels can enter or leave the world now. They cannot inside a transaction, inside a
    /// start-up or an end hook of the world, or where hooks are nested too deep.
    pub fn is_possible(objects: &Objects, world: Obj<World>) -> bool {
        let is_free = world_state(objects, world).is_some_and(|state| state.holds == 0);
        is_free && !objects.is_recording() && check_depth().is_ok()
    }

    /// Moves `level` into `world`. None of its actors has joined yet.
    ///
    /// # Errors
    /// As [`add_level`](crate::WorldExt::add_level), and from a start-up or an end hook of the world.
    /// Looking for cycles of attachments takes time, and is left to the caller.
    pub fn begin(
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<LevelEntry, WorldError> {
        let slices = Slices::new(objects, world, level)?;
        Transition::check_entry(objects, world, level)?;
        HookRunner::run_holding(objects, world, |runner| runner.begin_entry(world, level))?;
        Ok(LevelEntry(slices))
    }

    /// Works until `should_stop`, which it asks after each actor, and tells whether the entry is over.
    /// It does nothing inside a transaction, or a start-up or an end hook of the world.
    ///
    /// # Panics
    /// If a hook does, once the slice is complete.
    pub fn step(&mut self, objects: &mut Objects, should_stop: &mut dyn FnMut() -> bool) -> bool {
        self.0.step(objects, should_stop, |passage| passage.entry.is_some())
    }

    /// How much is done, from zero to one.
    pub fn progress(&self) -> f32 {
        self.0.progress
    }

    /// Turns the level back. A new one ends as far as it has started, and is not remembered. One that
    /// is returning first starts whole, in the exit's slices, so that it loses nothing.
    ///
    /// # Errors
    /// As [`LevelExit::begin`].
    pub fn cancel(self, objects: &mut Objects) -> Result<LevelExit, WorldError> {
        let Slices { world, ref level, .. } = self.0;
        let exit = LevelExit::begin(objects, world, level.handle())?;
        if let Some(state) = level_state_mut(objects, level.handle())
            && let Some(passage) = &mut state.passage
            && let Some(entry) = passage.entry.take_if(|entry| !entry.is_returning)
        {
            state.has_entered = !entry.is_new;
            passage.exit = Some(Exit::forgetting());
        }
        Ok(exit)
    }
}

impl LevelExit {
    /// Starts to stream `level` out. An entry that is under way is finished first, in the same slices.
    ///
    /// # Errors
    /// As [`remove_level`](crate::WorldExt::remove_level), and from a start-up or an end hook of the
    /// world.
    pub fn begin(
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<LevelExit, WorldError> {
        let slices = Slices::new(objects, world, level)?;
        Transition::RemoveLevel(level).check(objects, world)?;
        begin_exit(objects, level, Exit::new(EndPlayReason::RemovedFromWorld));
        Ok(LevelExit(slices))
    }

    /// As [`LevelEntry::step`].
    ///
    /// # Panics
    /// If a hook does, once the slice is complete.
    pub fn step(&mut self, objects: &mut Objects, should_stop: &mut dyn FnMut() -> bool) -> bool {
        self.0.step(objects, should_stop, |passage| passage.exit.is_some())
    }

    /// How much is done, from zero to one.
    pub fn progress(&self) -> f32 {
        self.0.progress
    }
}

impl Slices {
    fn new(
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<Self, WorldError> {
        check_depth()?;
        if check_open(objects, world)?.holds > 0 {
            let reason = "a start-up or an end hook is running";
            return Err(WorldError::refused(objects, "change the levels of", world, reason));
        }
        Ok(Slices { world, level: level.root(objects), progress: 0.0 })
    }

    fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
        is_own: fn(&Passage) -> bool,
    ) -> bool {
        let (world, level) = (self.world, self.level.handle());
        let progress = |objects: &Objects| {
            let state = level_state(objects, level).filter(|state| state.world == world)?;
            state.passage.as_deref().filter(|passage| is_own(passage)).map(Passage::progress)
        };
        // A running slice has taken the passage, so a hook of it cannot tell that there is one.
        if world_state(objects, world).is_some_and(|state| state.holds > 0) {
            return false;
        }
        if progress(objects).is_some() && !objects.is_recording() && check_depth().is_ok() {
            HookRunner::run_holding(objects, world, |runner| {
                runner.run_passage(world, level, should_stop);
            });
        }
        let progress = progress(objects);
        self.progress = self.progress.max(progress.unwrap_or(1.0));
        progress.is_none()
    }
}

impl Passage {
    fn progress(&self) -> f32 {
        match (&self.entry, &self.exit) {
            (Some(entry), None) => entry.progress(),
            (None, Some(exit)) => exit.progress(),
            _ => 0.0,
        }
    }
}

/// Gives the level an exit, unless it has one.
pub(super) fn begin_exit(objects: &mut Objects, level: Obj<Level>, exit: Exit) {
    if let Some(state) = level_state_mut(objects, level) {
        let passage = state.passage.get_or_insert(Box::new(Passage { entry: None, exit: None }));
        passage.exit.get_or_insert(exit);
    }
}

impl HookRunner<'_> {
    /// Goes on with the level's passage, if it has one. The world must be held.
    pub(super) fn run_passage(
        &mut self,
        world: Obj<World>,
        level: Obj<Level>,
        should_stop: &mut dyn FnMut() -> bool,
    ) {
        let passage = level_state_mut(self.objects, level).and_then(|state| state.passage.take());
        let Some(mut passage) = passage else { return };
        if let Some(entry) = &mut passage.entry
            && entry.run(self, world, level, should_stop)
        {
            passage.entry = None;
        }
        if passage.entry.is_none()
            && passage.exit.as_mut().is_none_or(|exit| exit.run(self, world, level, should_stop))
        {
            return;
        }
        if let Some(state) = level_state_mut(self.objects, level) {
            state.passage = Some(passage);
        }
    }

    pub(super) fn finish_passage(&mut self, world: Obj<World>, level: Obj<Level>) {
        self.run_passage(world, level, &mut || false);
    }
}
