//! The steps by which a level enters a world, for the first time or again.

use uclass_core::extend::{ChangeReader, retype};
use uclass_core::{Obj, Objects};

use super::roll::Roll;
use super::{Passage, Paused};
use crate::lifecycle::resume::{Resuming, for_tree, oversee, with_resuming};
use crate::lifecycle::start_up::{STAGES, StartUpStep, steps_to};
use crate::lifecycle::state::{actor_state_mut, level_state_mut};
use crate::lifecycle::{ActorScope, HookRunner, Resumption, Stage, level_state};
use crate::privileged::unchecked;
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Level, World, WorldError};

/// A level's entry. Each pass takes all the level's actors one step further.
pub(in crate::lifecycle) struct Entry {
    passes: Vec<Pass>,
    roll: Roll,
    /// The world has it instead while a slice runs.
    resuming: Option<Box<Resuming>>,
    pub(super) is_returning: bool,
    /// It has never been in a world.
    pub(super) is_new: bool,
}

#[derive(Clone, Copy)]
enum Pass {
    /// Lists the objects of a keeper's resumption.
    ListSaved,
    /// Lists the objects that have stayed in memory.
    ListPresent,
    ApplyFacts,
    Join,
    PostLoad,
    /// One step that raises the level to a stage.
    Reach(Stage),
    /// `is_last` if the level had come no further when it left.
    Start {
        step: StartUpStep,
        is_last: bool,
    },
    ConstructOutdated,
    Attach,
    ResumeTicks,
    Forget,
}

impl HookRunner<'_> {
    /// Asks the keeper, and moves the level into the world with an entry that has not started.
    pub(in crate::lifecycle) fn begin_entry(
        &mut self,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<(), WorldError> {
        let saved = self.ask_keeper_about(world, level)?;
        self.begin_entry_with(world, level, saved);
        Ok(())
    }

    pub(in crate::lifecycle) fn ask_keeper_about(
        &mut self,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<Option<Resumption>, WorldError> {
        let answer = self.ask_keeper(|keeper, objects| keeper.entering(objects, world, level));
        let refused = |reason: String| WorldError::refused(self.objects, "add", level, &reason);
        answer.unwrap_or(Ok(None)).map_err(refused)
    }

    pub(in crate::lifecycle) fn begin_entry_with(
        &mut self,
        world: Obj<World>,
        level: Obj<Level>,
        saved: Option<Resumption>,
    ) {
        let holds = saved.is_some();
        let paused = Paused::take(self.objects, level).map(Paused::into_resumption);
        let resuming = saved.or(paused).map(|saved| Resuming::new(level.upcast(), saved, holds));
        let target = world_state(self.objects, world).map_or(Stage::None, |state| state.stage);
        let is_new = level_state(self.objects, level).is_some_and(|state| !state.has_entered);
        let left_at = resuming.as_ref().map(|(_, snapshot)| snapshot.stage().min(target));

        let mut passes = match left_at {
            None => vec![Pass::Join],
            Some(_) if holds => vec![Pass::ListSaved, Pass::ApplyFacts, Pass::Join],
            Some(_) => vec![Pass::ListPresent, Pass::ApplyFacts, Pass::Join],
        };
        passes.extend((is_new || holds).then_some(Pass::PostLoad));
        for stage in STAGES.into_iter().filter(|&stage| stage <= target) {
            let (steps, resumes) = (steps_to(stage), left_at == Some(stage));
            passes.push(Pass::Reach(stage));
            passes.extend(steps.iter().enumerate().map(|(at, &step)| Pass::Start {
                step,
                is_last: resumes && at + 1 == steps.len(),
            }));
            passes.push(Pass::ConstructOutdated);
            // Any later hooks run for the first time.
            passes.extend(
                resumes
                    .then_some([Pass::Attach, Pass::ResumeTicks, Pass::Forget])
                    .into_iter()
                    .flatten(),
            );
        }

        let resuming = resuming.map(|(resuming, _)| resuming);
        let is_returning = resuming.is_some();
        let entry = Entry { passes, roll: Roll::default(), resuming, is_returning, is_new };
        if self.objects.outer(level) != Some(world.upcast()) {
            unchecked::move_level(self.objects, level, world);
        }
        self.list_level(world, level);
        if let Some(state) = level_state_mut(self.objects, level) {
            state.passage = Some(Box::new(Passage { entry: Some(entry), exit: None }));
        }
    }
}

impl Entry {
    pub(super) fn progress(&self) -> f32 {
        self.roll.progress(self.passes.len())
    }

    /// Runs one slice, and tells whether the entry is over.
    pub(super) fn run(
        &mut self,
        runner: &mut HookRunner,
        world: Obj<World>,
        level: Obj<Level>,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> bool {
        let overseer = self.resuming.take().map(|mut resuming| {
            resuming.reader = Some(ChangeReader::new(runner.objects));
            runner.is_holding = resuming.holds;
            if let Some(state) = world_state_mut(runner.objects, world) {
                state.resuming = Some(resuming);
            }
            oversee(runner.objects, world)
        });
        runner.catch(|runner| {
            while let Some(&pass) = self.passes.get(self.roll.pass) {
                if !self.step(runner, world, level, pass) {
                    self.roll.end_pass();
                } else if should_stop() {
                    break;
                }
            }
        });
        if let Some(overseer) = overseer {
            unchecked::set_overseer(runner.objects, overseer);
            runner.is_holding = false;
            self.resuming = take_resuming(runner.objects, world);
            // Play goes on between the slices, and pays nothing for this one.
            if let Some(resuming) = &mut self.resuming {
                resuming.reader = None;
            }
        }
        self.roll.pass == self.passes.len()
    }

    /// Does the pass's next piece of work, and tells whether the pass goes on.
    fn step(
        &mut self,
        runner: &mut HookRunner,
        world: Obj<World>,
        level: Obj<Level>,
        pass: Pass,
    ) -> bool {
        let objects = &mut *runner.objects;
        let goes_on = match pass {
            Pass::ListSaved => with_resuming(objects, world, Resuming::list_next),
            Pass::ApplyFacts => {
                with_resuming(objects, world, |own, objects| own.apply_next(objects, world))
            }
            Pass::Attach => {
                with_resuming(objects, world, |own, objects| own.finish_next(objects, world))
            }
            Pass::Reach(stage) => level_state_mut(objects, level).map(|state| {
                state.stage = state.stage.max(stage);
                false
            }),
            Pass::ConstructOutdated => {
                runner.construct_outdated(world);
                None
            }
            _ => {
                let next = self.roll.next(objects, level);
                match next {
                    Some(object) if objects.outer(object) == Some(level.upcast()) => {
                        self.visit(runner, world, pass, object);
                    }
                    Some(_) => {}
                    None => visit_level(runner, world, pass, level),
                }
                Some(next.is_some())
            }
        };
        goes_on == Some(true)
    }

    /// Takes a direct subobject of the level through a pass.
    fn visit(&mut self, runner: &mut HookRunner, world: Obj<World>, pass: Pass, object: Obj) {
        let actor: Obj<Actor> = retype(object);
        let is_member = runner.active(actor).is_some();
        match pass {
            // One that a travel has brought along is in play.
            Pass::ListPresent if !is_member => {
                with_resuming(runner.objects, world, |resuming, objects| {
                    for_tree(objects, object, |objects, inner| resuming.list(objects, inner));
                });
            }
            Pass::Join => {
                if actor.is_valid(runner.objects) && !runner.objects.is_owned(actor) {
                    unchecked::adopt(runner.objects, object);
                    return self.roll.meet_again();
                }
                runner.join_loaded(actor, world);
                if !is_member && !self.is_returning {
                    date_with_level(runner.objects, actor);
                }
                with_resuming(runner.objects, world, |own, objects| own.prepare(objects, object));
            }
            Pass::PostLoad => runner.step(world, |runner| runner.post_load(world, object, false)),
            Pass::Start { step, is_last } if is_member => {
                let mut scope = ActorScope::new(runner.objects, actor, world);
                runner.step(world, |runner| step(runner, &mut scope));
                if is_last {
                    settle_actor(runner, &mut scope);
                }
            }
            Pass::ResumeTicks if is_member => {
                if is_listed(runner.objects, world, object) {
                    runner.start_ticks(&mut ActorScope::new(runner.objects, actor, world));
                }
                with_resuming(runner.objects, world, |resuming, objects| {
                    resuming.resume_ticking(objects, world, actor);
                });
            }
            Pass::Forget => {
                with_resuming(runner.objects, world, |resuming, objects| {
                    for_tree(objects, object, |_, inner| resuming.forget(inner));
                });
            }
            _ => {}
        }
    }
}

/// Takes the level itself through a pass, after all that is inside it.
fn visit_level(runner: &mut HookRunner, world: Obj<World>, pass: Pass, level: Obj<Level>) {
    let object = level.upcast();
    match pass {
        Pass::PostLoad => runner.step(world, |runner| runner.post_load(world, object, true)),
        Pass::Forget => {
            runner.is_holding = false;
            if let Some(resuming) = take_resuming(runner.objects, world).filter(|own| own.holds) {
                let report = resuming.into_report();
                runner.ask_keeper(|keeper, objects| keeper.resumed(objects, world, level, report));
            }
        }
        _ => {
            with_resuming(runner.objects, world, |resuming, objects| match pass {
                Pass::ListPresent => resuming.list(objects, object),
                Pass::Start { is_last: true, .. } => {
                    resuming.settle_timers(objects, world, object);
                    resuming.take_severed(objects, world);
                }
                _ => {}
            });
        }
    }
}

/// Makes an actor as old as its level, in whichever frame it has joined. A snapshot then need not list it.
fn date_with_level(objects: &mut Objects, actor: Obj<Actor>) {
    let level = objects.outer(actor).and_then(|level| level_state(objects, retype(level)));
    if let Some(entered_at) = level.map(|level| level.entered_at)
        && let Some(state) = actor_state_mut(objects, actor)
    {
        state.creation_time = entered_at;
    }
}

/// Follows the last start-up step that a returning actor has had before.
fn settle_actor(runner: &mut HookRunner, scope: &mut ActorScope) {
    let (world, actor) = (scope.world, scope.actor);
    with_resuming(runner.objects, world, |resuming, objects| {
        resuming.restore_life_span(objects, actor);
        resuming.settle_timers(objects, world, actor.upcast());
    });
    // Its tick settings and prerequisites come back only once all the others have begun.
    if is_listed(runner.objects, world, actor.upcast()) {
        runner.stop_ticks(scope);
    }
}

fn is_listed(objects: &Objects, world: Obj<World>, object: Obj) -> bool {
    crate::lifecycle::is_resumed(objects, world, object).is_some()
}

fn take_resuming(objects: &mut Objects, world: Obj<World>) -> Option<Box<Resuming>> {
    world_state_mut(objects, world)?.resuming.take()
}
