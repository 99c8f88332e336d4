//! Changes to a world as a whole: starting its play, and levels entering and leaving it.
//!
//! A hook may ask for one while actors are half way through starting or ending. So each is a
//! [`Transition`] in the world's queue, which runs once no such operation holds the world.

use indexmap::IndexSet;
use uclass_core::{MAX_CALL_DEPTH, Obj, Objects, Root};

use super::passage::{Exit, begin_exit};
use super::start_up::{STAGES, steps_to};
use super::state::level_state_mut;
use super::{ActorScope, HookRunner, Stage, actor_state, components_in, level_state};
use crate::error::check_instance;
use crate::handles::{enclosing, path_of};
use crate::level::{actors_in, level_members};
use crate::privileged::hooks::check_depth;
use crate::privileged::unchecked;
use crate::world::{check_open, world_state, world_state_mut};
use crate::{Actor, ActorExt, EndPlayReason, Level, SceneComponent, Travel, World, WorldError};

/// A request to change a world as a whole.
///
/// The guards keep a level that is in no world from being collected while its request waits.
pub(crate) enum Transition {
    /// Takes the world and all its levels to a stage.
    Advance(Stage),
    AddLevel(Root<Level>),
    RemoveLevel(Obj<Level>),
    Travel(Root<Level>, Travel),
    Destroy(Obj),
}

impl Transition {
    /// Carries it out, at once or when the world is no longer held.
    pub(crate) fn request(
        self,
        objects: &mut Objects,
        world: Obj<World>,
    ) -> Result<(), WorldError> {
        self.check(objects, world)?;
        if let Transition::Travel(_, Travel { keep, .. }) = &self
            && let Some(&stranger) = keep.iter().find(|&&actor| !is_member(objects, actor, world))
        {
            return Err(WorldError::not_in(objects, stranger, world));
        }
        let name = self.name();
        if world_state(objects, world).is_some_and(|state| state.holds == 0) {
            check_depth()?;
        }
        HookRunner::run(objects, |runner| {
            let Some(state) = world_state_mut(runner.objects, world) else { return Ok(()) };
            if state.holds == 0 && state.waiting.is_empty() {
                let result = runner.carry_out(world, self);
                runner.run_waiting(world);
                return result;
            }
            state.waiting.push_back(self);
            if state.holds == 0 {
                runner.run_waiting(world);
            } else if runner.is_traced {
                runner.trace_step(
                    world,
                    &format!("{name} waits until the running operation is over"),
                );
            }
            Ok(())
        })
    }

    fn name(&self) -> &'static str {
        match self {
            Transition::Advance(Stage::Begun) => "start_play",
            Transition::Advance(Stage::Initialized) => "initialize_actors",
            Transition::Advance(_) => "register_actors",
            Transition::AddLevel(_) => "add_level",
            Transition::RemoveLevel(_) => "remove_level",
            Transition::Travel(..) => "travel",
            Transition::Destroy(_) => "destroy",
        }
    }

    pub(super) fn check(&self, objects: &mut Objects, world: Obj<World>) -> Result<(), WorldError> {
        match *self {
            Transition::Destroy(_) => Ok(()),
            Transition::Advance(_) => check_open(objects, world).map(drop),
            Transition::AddLevel(ref level) | Transition::Travel(ref level, _) => {
                Transition::check_entry(objects, world, level.handle())?;
                check_attachments(objects, level.handle())
            }
            Transition::RemoveLevel(level) => match check_levels_can_change(objects, world)? {
                [first, ..] if *first == level => {
                    Err(WorldError::refused(objects, "remove", level, "it is the persistent level"))
                }
                levels if !levels.contains(&level) => {
                    Err(WorldError::not_in(objects, level, world))
                }
                _ => Ok(()),
            },
        }
    }

    /// The checks of a level that is to enter which do not look inside it.
    pub(super) fn check_entry(
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<(), WorldError> {
        check_levels_can_change(objects, world)?;
        check_instance(objects, level)?;
        if crate::world::is_game(objects, world) {
            objects.check_scripts(level)?;
        }
        let mut outers = std::iter::successors(objects.outer(world), |&outer| objects.outer(outer));
        let outer_level = objects.outer(level).and_then(|outer| enclosing::<Level>(objects, outer));
        if level_state(objects, level).is_some_and(|state| !state.world.is_null()) {
            Err(WorldError::AlreadyInWorld { object: path_of(objects, level) })
        } else if objects.is_being_destroyed(level) {
            Err(WorldError::torn_down(objects, level))
        } else if outer_level.is_some() || outers.any(|outer| outer == level.upcast()) {
            Err(WorldError::refused(objects, "add", level, "levels do not nest"))
        } else {
            Ok(())
        }
    }
}

/// Gives the world's levels.
fn check_levels_can_change(
    objects: &Objects,
    world: Obj<World>,
) -> Result<&[Obj<Level>], WorldError> {
    let levels = &check_open(objects, world)?.levels;
    if objects.is_recording() {
        let reason = "a transaction is open, and this cannot be undone";
        return Err(WorldError::refused(objects, "change the levels of", world, reason));
    }
    Ok(levels)
}

fn check_attachments(objects: &Objects, level: Obj<Level>) -> Result<(), WorldError> {
    let Some(cycle) = attachment_cycle(objects, level) else { return Ok(()) };
    let chain: Vec<_> = cycle.iter().map(|&link| format!("`{}`", path_of(objects, link))).collect();
    let reason = format!("its attachments form a cycle: {}", chain.join(" on "));
    Err(WorldError::refused(objects, "add", level, &reason))
}

/// The components around a cycle, with the first repeated at the end. A file can describe one.
fn attachment_cycle(objects: &Objects, level: Obj<Level>) -> Option<Vec<Obj<SceneComponent>>> {
    let parent = |child: &Obj<SceneComponent>| Some(objects.get(*child)?.attach_parent());
    let mut seen = IndexSet::new();
    for actor in actors_in(objects, level) {
        for start in
            components_in(objects, actor.upcast()).filter_map(|component| component.cast(objects))
        {
            let chain = std::iter::successors(Some(start), parent);
            // A chain that ends so soon is no cycle, and most do, so they need no set.
            if chain.clone().nth(8).is_none() {
                continue;
            }
            let first = seen.len();
            match chain.map(|link| seen.insert_full(link)).find(|&(_, is_new)| !is_new) {
                Some((at, _)) if at >= first => {
                    return Some(seen[at..].iter().chain([&seen[at]]).copied().collect());
                }
                _ => {}
            }
        }
    }
    None
}

fn is_member(objects: &Objects, actor: Obj<Actor>, world: Obj<World>) -> bool {
    actor_state(objects, actor)
        .is_some_and(|state| state.record.is_active() && state.record.world == world)
}

impl HookRunner<'_> {
    /// Carries out the requests of a world that is not held, and those that they lead to. A chain
    /// of them that does not end goes on after the next operation or frame.
    pub(crate) fn run_waiting(&mut self, world: Obj<World>) {
        for _ in 0..MAX_CALL_DEPTH {
            let waiting = world_state(self.objects, world).map_or(0, |state| state.waiting.len());
            if waiting == 0 {
                return;
            }
            for _ in 0..waiting {
                let state = world_state_mut(self.objects, world);
                let Some(next) = state.and_then(|state| state.waiting.pop_front()) else { return };
                let name = next.name();
                if let Err(error) =
                    next.check(self.objects, world).and_then(|()| self.carry_out(world, next))
                {
                    HookRunner::warn(name, &error);
                }
            }
        }
    }

    /// The transition has just passed its check.
    fn carry_out(&mut self, world: Obj<World>, transition: Transition) -> Result<(), WorldError> {
        if let Transition::Destroy(root) = transition {
            self.destroy(root);
            return Ok(());
        }
        self.trace_step(world, transition.name());
        self.hold(world);
        let result = self.catch(|runner| {
            match transition {
                Transition::Advance(stage) => {
                    runner.finish_passages(world);
                    runner.advance_world(world, stage);
                }
                Transition::AddLevel(level) => {
                    runner.begin_entry(world, level.handle())?;
                    runner.finish_passage(world, level.handle());
                }
                Transition::RemoveLevel(level) => {
                    begin_exit(runner.objects, level, Exit::new(EndPlayReason::RemovedFromWorld));
                    runner.finish_passage(world, level);
                }
                Transition::Travel(level, travel) => runner.travel(world, level.handle(), &travel),
                Transition::Destroy(_) => {}
            }
            Ok(())
        });
        // Not `release`, which would nest a loop for each request that this one led to.
        if let Some(state) = world_state_mut(self.objects, world) {
            state.holds -= 1;
        }
        result.unwrap_or(Ok(()))
    }

    pub(super) fn levels_of(&self, world: Obj<World>) -> Vec<Obj<Level>> {
        world_state(self.objects, world).map_or(Vec::new(), |state| state.levels.clone())
    }

    fn finish_passages(&mut self, world: Obj<World>) {
        self.levels_of(world).into_iter().for_each(|level| self.finish_passage(world, level));
    }

    pub(super) fn advance_world(&mut self, world: Obj<World>, target: Stage) {
        for stage in STAGES.into_iter().filter(|&stage| stage <= target) {
            let Some(state) = world_state_mut(self.objects, world) else { return };
            state.stage = state.stage.max(stage);
            let mut behind = state.levels.clone();
            // All at once, so that an actor spawned meanwhile finds every level as far as the world.
            behind.retain(|&level| {
                let state = level_state_mut(self.objects, level).filter(|own| own.stage < stage);
                state.map(|state| state.stage = stage).is_some()
            });
            behind.into_iter().for_each(|level| self.advance_level(world, level, stage));
        }
    }

    /// Runs the passes that lead to `stage`.
    fn advance_level(&mut self, world: Obj<World>, level: Obj<Level>, stage: Stage) {
        for step in steps_to(stage) {
            for actor in level_members(self.objects, level).collect::<Vec<_>>() {
                let mut scope = ActorScope::new(self.objects, actor, world);
                self.step(world, |runner| step(runner, &mut scope));
            }
        }
        self.construct_outdated(world);
    }

    /// Makes `level`, which is inside `world`, one of its levels. Its actors do not join yet.
    pub(super) fn list_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        let Some(state) = world_state_mut(self.objects, world) else { return };
        state.levels.push(level);
        let is_saved = state.resuming.as_ref().is_some_and(|own| own.has_creation_time(level));
        let now = state.clock.time;
        if let Some(state) = level_state_mut(self.objects, level) {
            (state.world, state.has_entered) = (world, true);
            state.entered_at = if is_saved { state.entered_at } else { now };
        }
        unchecked::adopt(self.objects, level.upcast());
    }

    /// Makes `level`, which is inside `world`, and its actors part of that world. No hook runs.
    pub(crate) fn join_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        self.list_level(world, level);
        for actor in actors_in(self.objects, level).collect::<Vec<_>>() {
            self.join_loaded(actor, world);
            if self.active(actor).is_some() {
                unchecked::adopt(self.objects, actor.upcast());
            }
        }
    }

    pub(super) fn mark_leaving(&mut self, levels: &[Obj<Level>]) {
        for &level in levels {
            if let Some(state) = level_state_mut(self.objects, level) {
                state.is_leaving = true;
            }
        }
    }

    pub(crate) fn unlist_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        if let Some(state) = level_state_mut(self.objects, level) {
            (state.world, state.stage, state.is_leaving) = (Obj::null(), Stage::None, false);
            state.passage = None;
        }
        if let Some(state) = world_state_mut(self.objects, world) {
            state.levels.retain(|&other| other != level);
        }
    }

    /// Ends the play of all actors while all are still there, then destroys them.
    fn destroy_actors(
        &mut self,
        world: Obj<World>,
        levels: &[Obj<Level>],
        reason: EndPlayReason,
        keep: &IndexSet<Obj<Actor>>,
    ) {
        self.mark_leaving(levels);
        let members = levels.iter().flat_map(|&level| level_members(self.objects, level));
        let doomed: Vec<_> = members.filter(|actor| !keep.contains(actor)).collect();
        for &actor in &doomed {
            self.end_play(&mut ActorScope::new(self.objects, actor, world), reason);
        }
        doomed.into_iter().for_each(|actor| self.destroy(actor));
    }

    /// Empties levels that are about to be destroyed.
    pub(super) fn destroy_levels(
        &mut self,
        world: Obj<World>,
        levels: &[Obj<Level>],
        reason: EndPlayReason,
    ) {
        self.destroy_actors(world, levels, reason, &IndexSet::new());
        levels.iter().for_each(|&level| self.unlist_level(world, level));
    }

    fn travel(&mut self, world: Obj<World>, level: Obj<Level>, travel: &Travel) {
        // From here on the new level can be neither destroyed nor added elsewhere.
        if let Some(state) = level_state_mut(self.objects, level) {
            (state.world, state.is_leaving) = (world, true);
        }
        self.finish_passages(world);
        let (old, keep) = (self.levels_of(world), travellers(self.objects, world, &travel.keep));
        if travel.remembers {
            self.stream_out_all(world, &old, &keep);
        } else {
            let travellers = Vec::from_iter(keep.iter().copied());
            for &old in &old {
                self.ask_keeper(|keeper, objects| keeper.ending(objects, world, old, &travellers));
            }
            self.destroy_actors(world, &old, EndPlayReason::LevelTransition, &keep);
            self.move_travellers(world, &keep, world.upcast());
            for old in old {
                self.unlist_level(world, old);
                self.destroy(old);
            }
        }
        self.ask_keeper(|keeper, objects| keeper.travelling(objects, world, travel.remembers));
        let saved = self.ask_keeper_about(world, level).unwrap_or_else(|error| {
            HookRunner::warn("remembering a level", &error);
            None
        });
        self.move_travellers(world, &keep, level.upcast());
        if let Some(state) = level_state_mut(self.objects, level) {
            state.is_leaving = false;
        }
        self.begin_entry_with(world, level, saved);
        self.finish_passage(world, level);
    }

    /// Ends the play of all actors but `keep` while all are still there, then has the levels leave.
    fn stream_out_all(
        &mut self,
        world: Obj<World>,
        levels: &[Obj<Level>],
        keep: &IndexSet<Obj<Actor>>,
    ) {
        self.mark_leaving(levels);
        let mut exits = Vec::new();
        for &level in levels {
            let mut exit = Exit::new(EndPlayReason::LevelTransition);
            exit.travellers.clone_from(keep);
            exit.end_play(self, world, level);
            exits.push((level, exit));
        }
        self.move_travellers(world, keep, world.upcast());
        for (level, mut exit) in exits {
            exit.run(self, world, level, &mut || false);
        }
    }

    fn move_travellers(&mut self, world: Obj<World>, actors: &IndexSet<Obj<Actor>>, outer: Obj) {
        for &actor in actors {
            if is_member(self.objects, actor, world) {
                unchecked::move_kept_actor(self.objects, actor, outer);
                super::resume::note_move(self.objects, world, actor);
            }
        }
    }
}

/// Those of `keep` that are in the world, and all that are attached to them.
fn travellers(objects: &Objects, world: Obj<World>, keep: &[Obj<Actor>]) -> IndexSet<Obj<Actor>> {
    let mut all: IndexSet<_> =
        keep.iter().copied().filter(|&actor| is_member(objects, actor, world)).collect();
    let mut at = 0;
    while let Some(&actor) = all.get_index(at) {
        all.extend(actor.attached_actors(objects));
        at += 1;
    }
    all
}
