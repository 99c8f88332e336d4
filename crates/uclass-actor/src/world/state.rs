//! What a world keeps beside its struct, and a store's list of worlds.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::{Column, Resource};
use uclass_core::{MAX_CALL_DEPTH, Obj, Objects, Root};

use super::events::Listeners;
use crate::lifecycle::{HookRunner, Resuming, Stage, Transition};
use crate::snapshot::Facts;
use crate::spatial::{self, Moment, Spatial};
use crate::tick::{Clock, Schedule, Timers};
use crate::{Actor, EndPlayReason, Level, SpawnCollision, World, WorldError, WorldKind};

pub(crate) struct WorldState {
    pub(crate) kind: WorldKind,
    /// `None` in a template, and until the world is set up.
    pub(crate) stage: Stage,
    pub(crate) is_ending: bool,
    pub(crate) end_reason: EndPlayReason,
    /// The persistent level comes first.
    pub(crate) levels: Vec<Obj<Level>>,
    /// How many operations are starting or ending its actors. Transitions wait while any is.
    pub(crate) holds: u32,
    pub(crate) waiting: VecDeque<Transition>,
    /// In an editor, the actors whose templates may have changed since they were constructed.
    pub(crate) doubtful: IndexSet<Obj<Actor>>,
    pub(crate) collision: Option<Arc<dyn SpawnCollision>>,
    pub(crate) spatial: Spatial,
    pub(crate) clock: Clock,
    pub(crate) schedule: Schedule,
    pub(crate) timers: Timers,
    /// What resumed snapshots have said that is not in force: of placeholders that are neither actors nor
    /// components, and of attachments with an end in an absent level.
    pub(crate) kept_facts: Facts,
    /// The object whose start-up hook is running innermost, or null.
    pub(crate) starter: Obj,
    /// Those whose start-up hooks have spawned into other levels than their own.
    pub(crate) far_spawners: IndexSet<Obj>,
    pub(crate) resuming: Option<Box<Resuming>>,
    pub(super) listeners: Listeners,
}

impl Default for WorldState {
    fn default() -> Self {
        WorldState {
            kind: WorldKind::Game,
            stage: Stage::None,
            is_ending: false,
            end_reason: EndPlayReason::Quit,
            levels: Vec::new(),
            holds: 0,
            waiting: VecDeque::new(),
            doubtful: IndexSet::new(),
            collision: None,
            spatial: Spatial::default(),
            clock: Clock::default(),
            schedule: Schedule::default(),
            timers: Timers::default(),
            kept_facts: Facts::default(),
            starter: Obj::null(),
            far_spawners: IndexSet::new(),
            resuming: None,
            listeners: Listeners::default(),
        }
    }
}

impl Column for WorldState {}

#[inline]
pub(crate) fn world_state(objects: &Objects, world: Obj<World>) -> Option<&WorldState> {
    objects.column::<WorldState>(world).filter(|state| state.stage != Stage::None)
}

#[inline]
pub(crate) fn world_state_mut(objects: &mut Objects, world: Obj<World>) -> Option<&mut WorldState> {
    objects.column_mut::<WorldState>(world).filter(|state| state.stage != Stage::None)
}

/// The state of a world that is live and not ending.
#[inline]
pub(crate) fn check_open(objects: &Objects, world: Obj<World>) -> Result<&WorldState, WorldError> {
    world_state(objects, world)
        .filter(|state| !state.is_ending)
        .ok_or_else(|| not_open(objects, world))
}

#[cold]
fn not_open(objects: &Objects, world: Obj<World>) -> WorldError {
    match (objects.try_get(world), world_state(objects, world)) {
        (Err(error), _) => error.into(),
        (Ok(_), Some(_)) => WorldError::torn_down(objects, world),
        (Ok(_), None) => WorldError::refused(objects, "use", world, "it is not set up as a world"),
    }
}

/// A store's worlds, in creation order.
#[derive(Default)]
struct Worlds {
    guards: IndexMap<Obj<World>, Root<World>>,
}

impl Resource for Worlds {
    fn before_shutdown(objects: &mut Objects) {
        quit_all(objects);
    }

    /// Changes would pile up without end for the index of a world that no longer ticks.
    fn after_collection(objects: &mut Objects) {
        for at in 0..objects.resource_mut::<Worlds>().guards.len() {
            let world = objects.resource_mut::<Worlds>().guards[at].handle();
            spatial::keep_up(objects, world, Moment::FrameEnd);
        }
    }
}

/// Keeps the world until it is destroyed or its store is dropped.
pub(super) fn keep_world(objects: &mut Objects, world: Obj<World>) {
    let guard = world.root(objects);
    objects.resource_mut::<Worlds>().guards.insert(world, guard);
}

pub(crate) fn forget_world(objects: &mut Objects, world: Obj<World>) -> Option<Root<World>> {
    objects.resource_mut::<Worlds>().guards.shift_remove(&world)
}

fn quit_all(objects: &mut Objects) {
    HookRunner::run(objects, |runner| {
        // Hooks may create more worlds, but not for ever.
        for _ in 0..MAX_CALL_DEPTH {
            let guards = std::mem::take(&mut runner.objects.resource_mut::<Worlds>().guards);
            for &world in guards.keys() {
                if let Some(state) = world_state_mut(runner.objects, world) {
                    state.end_reason = EndPlayReason::Quit;
                }
                runner.destroy(world);
            }
        }
    });
}
