//! The steps by which a level streams out, and what it remembers for its return.

use indexmap::IndexSet;
use uclass_core::extend::{LeafSet, retype};
use uclass_core::{Obj, ObjectChange, Objects, Weak};

use super::roll::Roll;
use crate::handles::enclosing;
use crate::lifecycle::resume::for_tree;
use crate::lifecycle::state::level_state_mut;
use crate::lifecycle::watch::Watch;
use crate::lifecycle::{
    ActorScope, Flags, HookRunner, Resumption, actor_state, components_in, has_keeper, level_state,
    record_of,
};
use crate::privileged::hooks::has_end_hooks;
use crate::privileged::unchecked::{self, ObjectMap};
use crate::snapshot::{Fact, Facts, Severed, Snapshot};
use crate::tick::saved::{Closures, SavedTicking, SavedTimers};
use crate::world::world_state_mut;
use crate::{Actor, EndPlayReason, Level, World, WorldError, scene};

/// What a level that has streamed out remembers beside its objects' properties: its timers and life
/// spans with the time that they had left, what ticks when, and its attachments to other levels.
///
/// The level keeps it, and [`add_level`](crate::WorldExt::add_level) goes on from there.
#[derive(Debug)]
pub struct Paused {
    snapshot: Snapshot,
    closures: Closures,
}

impl Paused {
    /// That of a level which has streamed out and has not been added since.
    pub fn of(objects: &Objects, level: Obj<Level>) -> Option<&Paused> {
        level_state(objects, level)?.paused.as_deref()
    }

    /// Takes it away from the level, whose actors would then start afresh with their present values.
    pub fn take(objects: &mut Objects, level: Obj<Level>) -> Option<Paused> {
        level_state_mut(objects, level)?.paused.take().map(|paused| *paused)
    }

    /// All of it that a file can hold.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Checks that a file would lose nothing of it.
    ///
    /// # Errors
    /// As [`Closures::check_savable`].
    pub fn check_savable(&self) -> Result<(), WorldError> {
        self.closures.check_savable()
    }

    /// The rest of it, which fits its snapshot also when that has been through a file.
    pub fn into_closures(self) -> Closures {
        self.closures
    }

    pub(super) fn into_resumption(self) -> Resumption {
        Resumption { snapshot: self.snapshot, closures: self.closures, ..Resumption::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    StopTicks,
    /// Copies the values, to tell what end hooks change.
    Hold,
    EndPlay,
    Leave,
    Clear,
}

const PASSES: [Pass; 5] = [Pass::StopTicks, Pass::Hold, Pass::EndPlay, Pass::Leave, Pass::Clear];

/// A level's exit. Each pass takes all the level's actors one step further.
pub(in crate::lifecycle) struct Exit {
    reason: EndPlayReason,
    remembers: bool,
    /// The actors that a travel takes along. They play on.
    pub(in crate::lifecycle) travellers: IndexSet<Obj<Actor>>,
    roll: Roll,
    facts: Facts,
    closures: Closures,
    has_hooks: bool,
    watch: Option<Watch>,
    /// What `facts` says already about the work of end hooks.
    ended: ObjectMap<Ended>,
}

#[derive(Default)]
struct Ended {
    leaves: LeafSet,
    bindings: bool,
}

impl Exit {
    pub(in crate::lifecycle) fn new(reason: EndPlayReason) -> Exit {
        Exit {
            reason,
            remembers: true,
            travellers: IndexSet::new(),
            roll: Roll::default(),
            facts: Facts::default(),
            closures: Closures::default(),
            has_hooks: false,
            watch: None,
            ended: ObjectMap::default(),
        }
    }

    /// The exit of a level whose first entry is cancelled.
    pub(super) fn forgetting() -> Exit {
        Exit { remembers: false, ..Exit::new(EndPlayReason::RemovedFromWorld) }
    }

    pub(super) fn progress(&self) -> f32 {
        self.roll.progress(PASSES.len())
    }

    /// Runs the passes up to the last `end_play`.
    pub(in crate::lifecycle) fn end_play(
        &mut self,
        runner: &mut HookRunner,
        world: Obj<World>,
        level: Obj<Level>,
    ) {
        self.run_until(runner, (world, level), Some(Pass::Leave), &mut || false);
    }

    /// Runs one slice, and tells whether the exit is over.
    pub(in crate::lifecycle) fn run(
        &mut self,
        runner: &mut HookRunner,
        world: Obj<World>,
        level: Obj<Level>,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> bool {
        self.run_until(runner, (world, level), None, should_stop);
        let is_over = self.roll.pass == PASSES.len();
        if is_over {
            self.finish(runner, world, level);
        }
        is_over
    }

    fn run_until(
        &mut self,
        runner: &mut HookRunner,
        (world, level): (Obj<World>, Obj<Level>),
        end: Option<Pass>,
        should_stop: &mut dyn FnMut() -> bool,
    ) {
        runner.mark_leaving(&[level]);
        self.watch.as_mut().map(|watch| watch.accept_changes(runner.objects));
        runner.catch(|runner| {
            while let Some(&pass) = PASSES.get(self.roll.pass).filter(|&&pass| Some(pass) != end) {
                let Some(object) = self.roll.next(runner.objects, level) else {
                    self.visit_level(runner.objects, world, level, pass);
                    self.roll.end_pass();
                    continue;
                };
                if runner.objects.outer(object) == Some(level.upcast())
                    && !self.travellers.contains(&retype::<Actor>(object))
                {
                    self.visit(runner, world, level, pass, object);
                }
                if should_stop() {
                    break;
                }
            }
        });
    }

    /// Takes a direct subobject of the level through a pass.
    fn visit(
        &mut self,
        runner: &mut HookRunner,
        world: Obj<World>,
        level: Obj<Level>,
        pass: Pass,
        object: Obj,
    ) {
        let actor: Obj<Actor> = retype(object);
        let record = actor_state(runner.objects, actor).map(|state| &state.record);
        let is_member = record.is_some_and(|record| record.flags.contains(Flags::IN_WORLD));
        let was_member = record.is_some_and(|record| record.world == world);
        let (mut scope, calls) = (ActorScope::new(runner.objects, actor, world), runner.calls);
        match pass {
            Pass::StopTicks if is_member => {
                self.has_hooks = self.has_hooks || has_end_hooks(runner.objects, actor);
                if let Some(ticking) = SavedTicking::pause(runner.objects, world, actor) {
                    self.facts.push(actor, Fact::Ticking(Box::new(ticking)));
                }
                runner.stop_ticks(&mut scope);
            }
            Pass::Hold => {
                if let Some(watch) = &mut self.watch
                    && !runner.objects.is_transient(object)
                {
                    for_tree(runner.objects, object, |objects, inner| {
                        if !objects.is_transient(inner) {
                            watch.hold(objects, inner);
                        }
                    });
                }
            }
            Pass::EndPlay if is_member => {
                runner.end_play(&mut scope, self.reason);
                self.pause_timers(runner.objects, world, object);
            }
            Pass::Leave if is_member => {
                self.record(runner.objects, &scope, level);
                runner.leave(&mut scope);
            }
            Pass::Clear => {
                if was_member {
                    runner.clear_world(&mut scope);
                }
                if let Some(watch) = &mut self.watch {
                    for_tree(runner.objects, object, |_, inner| _ = watch.held.remove(inner));
                }
            }
            _ => {}
        }
        if runner.calls != calls {
            self.note_changes(runner.objects, actor);
        }
    }

    /// Takes the level itself through a pass, after all that is inside it.
    fn visit_level(
        &mut self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
        pass: Pass,
    ) {
        match pass {
            // Only a keeper's resumption holds, and so needs to know what end hooks have done.
            Pass::StopTicks if self.has_hooks && self.remembers && has_keeper(objects) => {
                self.watch = Some(Watch::new(objects));
            }
            Pass::Hold => _ = self.watch.as_mut().map(|watch| watch.hold(objects, level.upcast())),
            Pass::Leave => self.pause_timers(objects, world, level.upcast()),
            _ => {}
        }
    }

    fn pause_timers(&mut self, objects: &mut Objects, world: Obj<World>, owner: Obj) {
        if let Some(timers) = SavedTimers::pause(objects, world, owner, &mut self.closures) {
            self.facts.push(owner, Fact::Timers(Box::new(timers)));
        }
    }

    /// Takes an actor that is about to leave off all other levels, and records it.
    fn record(&mut self, objects: &mut Objects, scope: &ActorScope, level: Obj<Level>) {
        let is_saved = !objects.is_transient(scope.actor);
        for component in scope.components_to_clean_up(objects) {
            for (child, parent, relative_transform) in
                scene::detach_from_other_levels(objects, component, level)
            {
                let (parent, left_at) = (parent.downgrade(), objects[child].relative_transform);
                let severed = Severed { parent, relative_transform, left_at };
                self.facts.0.extend(
                    is_saved
                        .then(|| (child.downgrade().upcast(), Fact::Severed(Box::new(severed)))),
                );
            }
        }
        if let Some(state) = level_state(objects, level) {
            self.facts.record_actor(objects, scope.actor, state.entered_at);
        }
    }

    /// Records what the end hooks of `actor` have just done. Its start-up hooks are taken to undo
    /// that, so holding must leave it to them.
    fn note_changes(&mut self, objects: &mut Objects, actor: Obj<Actor>) {
        let Some(watch) = &self.watch else { return };
        let mut rebuilds = false;
        for change in watch.read(objects) {
            match change {
                ObjectChange::Destroyed(object) if !rebuilds => {
                    rebuilds =
                        watch.held.get(object).is_some() || has_spawned(objects, actor, object);
                }
                ObjectChange::Changed(object) => {
                    let Some(held) = watch.held.get(object) else { continue };
                    let leaves = held.leaves.changed(objects, object);
                    let bindings = objects.bindings(object) != held.bindings;
                    if leaves.is_empty() && !bindings {
                        continue;
                    }
                    let mut ended = self.ended.remove(object).unwrap_or_default();
                    for leaf in leaves {
                        if !ended.leaves.contains(leaf) {
                            ended.leaves.set(leaf, true);
                            let path = unchecked::leaf_name(objects, object, leaf);
                            self.facts.push(object, Fact::EndedLeaf(path));
                        }
                    }
                    if bindings && !std::mem::replace(&mut ended.bindings, true) {
                        self.facts.push(object, Fact::EndedBindings);
                    }
                    self.ended.insert(objects, object, ended);
                }
                _ => {}
            }
        }
        if rebuilds {
            self.facts.push(actor, Fact::Rebuilds);
        }
    }

    /// Takes along what the world keeps about the level's placeholders.
    fn take_kept_facts(&mut self, objects: &mut Objects, world: Obj<World>, level: Obj<Level>) {
        let Some(state) = world_state_mut(objects, world) else { return };
        let mut kept = std::mem::take(&mut state.kept_facts.0);
        let is_own = |(object, fact): &mut (Weak, Fact)| {
            let home = object.upgrade(objects).and_then(|object| enclosing(objects, object));
            home == Some(level) && !matches!(fact, Fact::Severed(_))
        };
        self.facts.0.extend(kept.extract_if(.., is_own));
        world_state_mut(objects, world).map(|state| state.kept_facts.0 = kept);
    }

    fn finish(&mut self, runner: &mut HookRunner, world: Obj<World>, level: Obj<Level>) {
        self.watch = None;
        self.take_kept_facts(runner.objects, world, level);
        if let Some(state) = level_state_mut(runner.objects, level).filter(|_| self.remembers) {
            self.facts.push(level, Fact::CreatedAt(state.entered_at));
            let snapshot = Snapshot::of_level(level, state.stage, std::mem::take(&mut self.facts));
            let closures = std::mem::take(&mut self.closures);
            state.paused = Some(Box::new(Paused { snapshot, closures }));
        }
        runner.unlist_level(world, level);
        let name = runner.objects.object_name(level);
        unchecked::move_level(runner.objects, level, Obj::null());
        if let Some(name) = name.filter(|_| self.remembers) {
            runner.ask_keeper(|keeper, objects| keeper.left(objects, world, level, name));
        }
    }
}

/// Whether a start-up hook of the actor or of one of its components has spawned `object`.
fn has_spawned(objects: &Objects, actor: Obj<Actor>, object: Obj) -> bool {
    let starters = components_in(objects, actor.upcast()).map(Obj::upcast).chain([actor.upcast()]);
    let mut extras = starters.filter_map(|starter| record_of(objects, starter)?.extras.as_ref());
    extras.any(|extras| extras.spawned.iter().any(|note| note.actor.upcast() == object.downgrade()))
}
