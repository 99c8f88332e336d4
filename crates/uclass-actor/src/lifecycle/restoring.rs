//! Taking a whole world to a saved game: all its actors end, and those of the save start.

use uclass_core::extend::{ChangeReader, retype};
use uclass_core::{NewObject, Obj, Objects};

use super::resume::{Resuming, oversee, spare_members, with_resuming};
use super::state::{level_state_mut, reset_actor};
use super::{
    ActorScope, Flags, HookRunner, RestoreReport, Resumption, Stage, actor_state_mut, level_state,
};
use crate::level::actors_in;
use crate::privileged::unchecked;
use crate::snapshot::{Facts, Snapshot, check_restorable};
use crate::world::{world_members, world_state, world_state_mut};
use crate::{Actor, EndPlayReason, Level, World, WorldError, WorldKind};

/// Makes `world` the one of a saved game. The [module](crate::persist) has an example.
///
/// 1. All actors end play with [`EndPlayReason::RemovedFromWorld`] and get `destroyed`. They and their
///    levels stay inside the world, as objects that have never been in one.
/// 2. `replace` puts the saved objects in their place, with their values, and leaves the snapshot's
///    levels directly inside the world. That snapshot must have passed [`Snapshot::check`].
/// 3. The levels join and start as far as the saved world had come. A hook that makes what it made
///    before gets the saved object back, and what hooks do to saved values and bindings is undone.
///
/// What hooks ask of the world as a whole meanwhile, such as a travel, is dropped, since the saved
/// game has had its effects already.
///
/// # Errors
/// If the world is stale or ending, a frame or a hook of it is running, or a transaction is open.
/// Nothing has changed then.
///
/// # Panics
/// If a hook does, once the restore is complete. If `replace` does, the world gets an empty level.
pub fn restore(
    objects: &mut Objects,
    world: Obj<World>,
    replace: impl FnOnce(&mut Objects) -> Resumption,
) -> Result<RestoreReport, WorldError> {
    check_restorable(objects, world)?;
    let earlier_requests = world_state(objects, world).map_or(0, |state| state.waiting.len());
    Ok(HookRunner::run_holding(objects, world, |runner| {
        let overseer = spare_members(runner.objects, world);
        runner.catch(|runner| runner.end_all(world));
        unchecked::set_overseer(runner.objects, overseer);

        let resumption = runner.call(replace).unwrap_or_default();
        oversee(runner.objects, world);
        runner.catch(|runner| runner.start_all(world, resumption));
        unchecked::set_overseer(runner.objects, overseer);
        runner.is_holding = false;

        let resuming = world_state_mut(runner.objects, world).and_then(|state| {
            state.waiting.truncate(earlier_requests);
            state.resuming.take()
        });
        resuming.map(|resuming| resuming.report).unwrap_or_default()
    }))
}

impl HookRunner<'_> {
    fn end_all(&mut self, world: Obj<World>) {
        let levels = self.levels_of(world);
        self.mark_leaving(&levels);
        let actors = levels.iter().flat_map(|&level| actors_in(self.objects, level));
        let actors: Vec<_> = actors.collect();
        for &actor in &actors {
            if self.active(actor).is_some() {
                let mut scope = ActorScope::new(self.objects, actor, world);
                self.end_play(&mut scope, EndPlayReason::RemovedFromWorld);
            }
        }
        for &actor in &actors {
            let state = actor_state_mut(self.objects, actor);
            if let Some(state) = state.filter(|state| state.record.flags.contains(Flags::ALIVE)) {
                state.record.flags |= Flags::DESTROYING;
                self.destroy_actor(&mut ActorScope::new(self.objects, actor, world));
            }
        }
        actors.into_iter().for_each(|actor| reset_actor(self.objects, actor));
        for level in levels {
            self.unlist_level(world, level);
            level_state_mut(self.objects, level).map(std::mem::take);
        }
        if let Some(state) = world_state_mut(self.objects, world) {
            (state.stage, state.kept_facts) = (Stage::Registered, Facts::default());
            state.doubtful.clear();
            state.far_spawners.clear();
        }
    }

    fn start_all(&mut self, world: Obj<World>, resumption: Resumption) {
        let (mut resuming, snapshot) = Resuming::new(world.upcast(), resumption, true);
        let objects = &mut *self.objects;
        snapshot.timers.restore(objects, world, &resuming.placeholders);
        let Some(state) = world_state_mut(objects, world) else { return };
        (state.clock.time, state.clock.is_paused) = (snapshot.time, snapshot.paused);
        let is_editor = state.kind == WorldKind::Editor;
        while resuming.list_next(objects) {}
        while resuming.apply_next(objects, world) {}
        resuming.reader = Some(ChangeReader::new(objects));
        if let Some(state) = world_state_mut(objects, world) {
            state.resuming = Some(resuming);
        }

        self.join_saved_levels(world, &snapshot);
        self.is_holding = true;
        self.load_all(world);
        self.advance_world(world, if is_editor { Stage::Registered } else { snapshot.stage() });

        with_resuming(self.objects, world, |resuming, objects| {
            resuming.reader = None;
            for actor in world_members(objects, world).collect::<Vec<Obj<Actor>>>() {
                resuming.restore_life_span(objects, actor);
            }
            resuming.take_severed(objects, world);
            while resuming.finish_next(objects, world) {}
            resuming.settle_timers(objects, world, world.upcast());
            resuming.restore_ticking(objects, world, &snapshot.ticking);
        });
    }

    fn join_saved_levels(&mut self, world: Obj<World>, snapshot: &Snapshot) {
        for level in snapshot.levels() {
            let Some(level) = level.upgrade(self.objects) else { continue };
            if self.objects.outer(level) == Some(world.upcast())
                && level_state(self.objects, level).is_some_and(|state| state.world.is_null())
            {
                self.join_level(world, level);
            }
        }
        if self.levels_of(world).is_empty() {
            let new = NewObject::<Level>::new().subobject_of(world).unique_name("Level");
            if let Some(Ok(level)) = self.call(|objects| objects.create_with(new)) {
                self.join_level(world, level);
            }
        }
    }

    /// Runs `post_load`, for the objects of each level before it.
    fn load_all(&mut self, world: Obj<World>) {
        let (levels, mut parts) = (self.levels_of(world), Vec::new());
        with_resuming(self.objects, world, |resuming, objects| {
            for outer in objects.subobjects(world) {
                let is_level = levels.contains(&retype(outer));
                parts.extend(objects.subobjects(outer).filter(|_| is_level));
                parts.extend((is_level || resuming.is_listed(outer)).then_some(outer));
            }
            parts.iter().for_each(|&part| resuming.prepare(objects, part));
        });
        for part in parts {
            self.step(world, |runner| {
                runner.post_load(world, part, levels.contains(&retype(part)))
            });
        }
    }
}
