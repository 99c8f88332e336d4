//! The steps by which a level streams out, and what it remembers for its return.

use indexmap::IndexSet;
use uclass_core::extend::{LeafSet, retype};
use uclass_core::{Obj, Objects, Weak};

use super::roll::Roll;
use crate::handles::enclosing;
use crate::lifecycle::state::level_state_mut;
use crate::lifecycle::{
    ActorScope, Flags, HookRunner, Resumption, actor_state, has_keeper, level_state, record_of,
};
use crate::privileged::hooks::has_end_hooks;
use crate::privileged::unchecked::{self, ObjectMap, Original, Originals};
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
    EndPlay,
    Leave,
    Clear,
}

const PASSES: [Pass; 3] = [Pass::EndPlay, Pass::Leave, Pass::Clear];

/// A level's exit. Each pass takes all the level's actors one step further.
pub(in crate::lifecycle) struct Exit {
    reason: EndPlayReason,
    remembers: bool,
    /// The actors that a travel takes along. They play on.
    pub(in crate::lifecycle) travellers: IndexSet<Obj<Actor>>,
    roll: Roll,
    facts: Facts,
    closures: Closures,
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
        // Only a keeper's resumption holds, and so needs to know what end hooks have done.
        let is_watched = self.remembers && has_keeper(runner.objects);
        let outer = unchecked::keep_originals(runner.objects, None);
        runner.catch(|runner| {
            while let Some(&pass) = PASSES.get(self.roll.pass).filter(|&&pass| Some(pass) != end) {
                let Some(object) = self.roll.next(runner.objects, level) else {
                    if pass == Pass::Leave {
                        self.pause_timers(runner.objects, world, level.upcast());
                    }
                    self.roll.end_pass();
                    continue;
                };
                if runner.objects.outer(object) == Some(level.upcast())
                    && !self.travellers.contains(&retype::<Actor>(object))
                {
                    self.visit(runner, (world, level), pass, retype(object), is_watched);
                }
                if should_stop() {
                    break;
                }
            }
        });
        unchecked::keep_originals(runner.objects, outer);
    }

    /// Takes a direct subobject of the level through a pass, if it is an actor.
    fn visit(
        &mut self,
        runner: &mut HookRunner,
        (world, level): (Obj<World>, Obj<Level>),
        pass: Pass,
        actor: Obj<Actor>,
        is_watched: bool,
    ) {
        let record = actor_state(runner.objects, actor).map(|state| &state.record);
        let Some(record) = record.filter(|record| record.world == world) else { return };
        let is_member = record.flags.contains(Flags::IN_WORLD);
        let mut scope = ActorScope::new(runner.objects, actor, world);
        match pass {
            // The level would remember it before the end of the frame could destroy it.
            Pass::EndPlay if crate::spawn::is_abandoned(runner.objects, world, actor) => {
                runner.destroy(actor);
            }
            Pass::EndPlay if is_member => {
                if let Some(ticking) = SavedTicking::pause(runner.objects, world, actor) {
                    self.facts.push(actor, Fact::Ticking(Box::new(ticking)));
                }
                let reason = self.reason;
                self.observe(runner, is_watched, actor, |runner| {
                    runner.end_play(&mut scope, reason)
                });
                self.pause_timers(runner.objects, world, actor.upcast());
            }
            Pass::Leave if is_member => {
                self.record(runner.objects, &scope, level);
                self.observe(runner, is_watched, actor, |runner| runner.leave(&mut scope));
            }
            Pass::Clear => runner.clear_world(&mut scope),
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

    /// Runs end hooks of `actor`, and records what they do. Its start-up hooks are taken to undo that,
    /// so holding must leave it to them.
    fn observe(
        &mut self,
        runner: &mut HookRunner,
        is_watched: bool,
        actor: Obj<Actor>,
        hooks: impl FnOnce(&mut HookRunner),
    ) {
        if !is_watched || !has_end_hooks(runner.objects, actor) {
            return hooks(runner);
        }
        let belongings = count_belongings(runner.objects, actor);
        let (calls, level) = (runner.calls, runner.objects.outer(actor).map(retype::<Level>));
        unchecked::keep_originals(runner.objects, Some(Originals::default()));
        hooks(runner);
        let originals = unchecked::keep_originals(runner.objects, None);
        let Some(mut originals) = originals.filter(|_| runner.calls != calls) else { return };
        let objects = &mut *runner.objects;
        if count_belongings(objects, actor) < belongings {
            self.facts.push(actor, Fact::Rebuilds);
        }
        let is_saved = |own| enclosing(objects, own) == level && !objects.is_transient(own);
        originals.take(is_saved).iter().for_each(|original| self.note_ended(objects, original));
    }

    fn note_ended(&mut self, objects: &Objects, original: &Original) {
        let object = original.object();
        let mut ended = self.ended.remove(object).unwrap_or_default();
        for leaf in original.changed_leaves(objects) {
            if !ended.leaves.contains(leaf) {
                ended.leaves.set(leaf, true);
                self.facts
                    .push(object, Fact::EndedLeaf(unchecked::leaf_name(objects, object, leaf)));
            }
        }
        if !ended.bindings && objects.bindings(object) != original.bindings(objects) {
            ended.bindings = true;
            self.facts.push(object, Fact::EndedBindings);
        }
        if ended.bindings || !ended.leaves.is_empty() {
            self.ended.insert(objects, object, ended);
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
        if let Some(state) = world_state_mut(objects, world) {
            state.kept_facts.0 = kept;
        }
    }

    fn finish(&mut self, runner: &mut HookRunner, world: Obj<World>, level: Obj<Level>) {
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

/// How many objects that a save would have are inside the actor, or were spawned by its start-up.
fn count_belongings(objects: &Objects, actor: Obj<Actor>) -> usize {
    let spawned = |object| {
        let extras = record_of(objects, object).and_then(|record| record.extras.as_ref());
        let notes = extras.into_iter().flat_map(|extras| &extras.spawned);
        notes.filter(|note| note.actor.upgrade(objects).is_some()).count()
    };
    let tree = unchecked::inner_first(objects, actor.upcast());
    tree.filter(|&object| !objects.is_transient(object)).map(|object| 1 + spawned(object)).sum()
}
