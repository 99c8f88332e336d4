//! Changes to a world as a whole: starting its play, and levels entering and leaving it.
//!
//! A hook may ask for one while actors are half way through starting or ending. So each is a
//! [`Transition`] in the world's queue, which runs once no such operation holds the world.

use indexmap::IndexSet;
use uclass_core::{MAX_CALL_DEPTH, Obj, Objects, Root};

use super::state::level_state_mut;
use super::{ActorScope, HookRunner, Stage, actor_state, components_in, level_state};
use crate::error::check_instance;
use crate::handles::{enclosing, path_of};
use crate::level::{actors_in, level_members};
use crate::privileged::hooks::check_depth;
use crate::privileged::unchecked;
use crate::world::{check_open, world_state, world_state_mut};
use crate::{Actor, EndPlayReason, Level, SceneComponent, World, WorldError, scene};

/// A request to change a world as a whole.
///
/// The guards keep a level that is in no world from being collected while its request waits.
pub(crate) enum Transition {
    /// Takes the world and all its levels to a stage.
    Advance(Stage),
    AddLevel(Root<Level>),
    RemoveLevel(Obj<Level>),
    Travel(Root<Level>, Vec<Obj<Actor>>),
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
        if let Transition::Travel(_, keep) = &self
            && let Some(&stranger) = keep.iter().find(|&&actor| !is_member(objects, actor, world))
        {
            return Err(WorldError::not_in(objects, stranger, world));
        }
        let name = self.name();
        if world_state(objects, world).is_some_and(|state| state.holds == 0) {
            check_depth()?;
        }
        HookRunner::run(objects, |runner| {
            let Some(state) = world_state_mut(runner.objects, world) else { return };
            state.waiting.push_back(self);
            if state.holds == 0 {
                runner.run_waiting(world);
            } else if runner.is_traced {
                runner.trace_step(
                    world,
                    &format!("{name} waits until the running operation is over"),
                );
            }
        });
        Ok(())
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

    fn check(&self, objects: &mut Objects, world: Obj<World>) -> Result<(), WorldError> {
        let levels = &check_open(objects, world)?.levels;
        match *self {
            Transition::Advance(_) | Transition::Destroy(_) => Ok(()),
            _ if objects.is_recording() => {
                let reason = "a transaction is open, and this cannot be undone";
                Err(WorldError::refused(objects, "change the levels of", world, reason))
            }
            Transition::AddLevel(ref level) | Transition::Travel(ref level, _) => {
                check_incoming(objects, level.handle(), world)
            }
            Transition::RemoveLevel(level) if levels.first() == Some(&level) => {
                Err(WorldError::refused(objects, "remove", level, "it is the persistent level"))
            }
            Transition::RemoveLevel(level) if !levels.contains(&level) => {
                Err(WorldError::not_in(objects, level, world))
            }
            Transition::RemoveLevel(_) => Ok(()),
        }
    }
}

fn check_incoming(
    objects: &mut Objects,
    level: Obj<Level>,
    world: Obj<World>,
) -> Result<(), WorldError> {
    check_instance(objects, level)?;
    let mut outers = std::iter::successors(objects.outer(world), |&outer| objects.outer(outer));
    let outer_level = objects.outer(level).and_then(|outer| enclosing::<Level>(objects, outer));
    if level_state(objects, level).is_some_and(|state| !state.world.is_null()) {
        Err(WorldError::AlreadyInWorld { object: path_of(objects, level) })
    } else if objects.is_being_destroyed(level) {
        Err(WorldError::torn_down(objects, level))
    } else if outer_level.is_some() || outers.any(|outer| outer == level.upcast()) {
        Err(WorldError::refused(objects, "add", level, "levels do not nest"))
    } else if let Some(cycle) = attachment_cycle(objects, level) {
        let chain: Vec<_> =
            cycle.iter().map(|&link| format!("`{}`", path_of(objects, link))).collect();
        let reason = format!("its attachments form a cycle: {}", chain.join(" on "));
        Err(WorldError::refused(objects, "add", level, &reason))
    } else {
        Ok(())
    }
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
                self.carry_out(world, next);
            }
        }
    }

    fn carry_out(&mut self, world: Obj<World>, transition: Transition) {
        if let Transition::Destroy(root) = transition {
            return self.destroy(root);
        }
        if let Err(error) = transition.check(self.objects, world) {
            return HookRunner::warn(transition.name(), &error);
        }
        self.trace_step(world, transition.name());
        self.hold(world);
        self.catch(|runner| match transition {
            Transition::Advance(stage) => runner.advance_world(world, stage),
            Transition::AddLevel(level) => runner.add_level(world, level.handle()),
            Transition::RemoveLevel(level) => runner.remove_level(world, level),
            Transition::Travel(level, keep) => runner.travel(world, level.handle(), &keep),
            Transition::Destroy(_) => {}
        });
        // Not `release`, which would nest a loop for each request that this one led to.
        if let Some(state) = world_state_mut(self.objects, world) {
            state.holds -= 1;
        }
    }

    pub(super) fn advance_world(&mut self, world: Obj<World>, target: Stage) {
        for stage in [Stage::Registered, Stage::Initialized, Stage::Begun] {
            let Some(state) = world_state_mut(self.objects, world) else { return };
            if stage <= target {
                state.stage = state.stage.max(stage);
                let levels = state.levels.clone();
                self.advance_levels(world, &levels, stage);
            }
        }
    }

    /// Runs the passes that lead to `stage`, level by level.
    fn advance_levels(&mut self, world: Obj<World>, levels: &[Obj<Level>], stage: Stage) {
        let mut behind = levels.to_vec();
        // All at once, so that an actor spawned meanwhile finds every level as far as the world.
        behind.retain(|&level| {
            let state = level_state_mut(self.objects, level).filter(|state| state.stage < stage);
            state.map(|state| state.stage = stage).is_some()
        });
        for level in behind {
            let passes: &[fn(&mut Self, &mut ActorScope)] = match stage {
                Stage::None | Stage::Created => &[],
                Stage::Registered => &[Self::register, Self::construct, Self::announce],
                Stage::Initialized => &[Self::pre_initialize, Self::initialize],
                Stage::Begun => &[Self::begin_play],
            };
            passes.iter().for_each(|&pass| self.pass(world, level, pass));
            self.construct_outdated(world);
        }
    }

    fn pass(
        &mut self,
        world: Obj<World>,
        level: Obj<Level>,
        step: impl Fn(&mut Self, &mut ActorScope),
    ) {
        for actor in level_members(self.objects, level).collect::<Vec<_>>() {
            step(self, &mut ActorScope::new(self.objects, actor, world));
        }
    }

    /// Makes `level`, which is inside `world`, and its actors part of that world. No hook runs.
    pub(crate) fn join_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        let Some(state) = level_state_mut(self.objects, level) else { return };
        (state.world, state.has_entered) = (world, true);
        unchecked::adopt(self.objects, level.upcast());
        if let Some(state) = world_state_mut(self.objects, world) {
            state.levels.push(level);
        }
        for actor in actors_in(self.objects, level).collect::<Vec<_>>() {
            unchecked::adopt(self.objects, actor.upcast());
            self.join_loaded(actor, world);
        }
    }

    pub(super) fn add_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        self.load_level(world, level);
        self.start_level(world, level);
    }

    /// Returns with `level` in the world, before any of its actors' hooks.
    fn load_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        let is_new = level_state(self.objects, level).is_some_and(|state| !state.has_entered);
        unchecked::move_level(self.objects, level, world);
        self.join_level(world, level);
        if is_new {
            self.call(|objects| objects.finish_loading(level));
        }
    }

    fn start_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        let target = world_state(self.objects, world).map_or(Stage::None, |state| state.stage);
        for stage in [Stage::Registered, Stage::Initialized, Stage::Begun] {
            if stage <= target {
                self.advance_levels(world, &[level], stage);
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

    fn unlist_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        if let Some(state) = level_state_mut(self.objects, level) {
            (state.world, state.stage, state.is_leaving) = (Obj::null(), Stage::None, false);
        }
        if let Some(state) = world_state_mut(self.objects, world) {
            state.levels.retain(|&other| other != level);
        }
    }

    fn remove_level(&mut self, world: Obj<World>, level: Obj<Level>) {
        self.mark_leaving(&[level]);
        let members: Vec<_> = level_members(self.objects, level).collect();
        self.pass(world, level, |runner, scope| {
            runner.end_play(scope, EndPlayReason::RemovedFromWorld)
        });
        self.pass(world, level, |runner, scope| {
            for component in scope.components_to_clean_up(runner.objects) {
                scene::detach_from_other_levels(runner.objects, component, level);
            }
            runner.leave(scope);
        });
        for actor in members {
            self.clear_world(&mut ActorScope::new(self.objects, actor, world));
        }
        self.unlist_level(world, level);
        unchecked::move_level(self.objects, level, Obj::null());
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

    fn travel(&mut self, world: Obj<World>, level: Obj<Level>, keep: &[Obj<Actor>]) {
        let Some(old) = world_state(self.objects, world).map(|state| state.levels.clone()) else {
            return;
        };
        // From here on the new level can be neither destroyed nor added elsewhere.
        if let Some(state) = level_state_mut(self.objects, level) {
            (state.world, state.is_leaving) = (world, true);
        }
        let keep: IndexSet<_> = keep.iter().copied().collect();
        self.destroy_actors(world, &old, EndPlayReason::LevelTransition, &keep);
        for actor in keep {
            if is_member(self.objects, actor, world) {
                unchecked::move_kept_actor(self.objects, actor, level);
            }
        }
        for old in old {
            self.unlist_level(world, old);
            self.destroy(old);
        }
        if let Some(state) = level_state_mut(self.objects, level) {
            state.is_leaving = false;
        }
        self.add_level(world, level);
    }
}
