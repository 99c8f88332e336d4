//! How far each actor, component and level has come. It is kept beside the object, where neither a
//! copy nor an assignment to the object's struct reaches it.

use indexmap::IndexSet;
use uclass_core::extend::{Column, retype};
use uclass_core::{Obj, Objects};

use super::components_in;
use super::passage::{Passage, Paused};
use crate::component::actor_of;
use crate::scene::SceneIndex;
use crate::snapshot::Spawned;
use crate::tick::TickSlot;
use crate::{
    Actor, Component, EndPlayReason, Level, SceneComponent, TickSettings, TimerHandle, World,
};

/// How far start-up has come. A component's stage is the last step that it has taken. An actor's is
/// the one that its components must catch up with, and a level's or a world's that for its actors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    #[default]
    None,
    Created,
    Registered,
    Initialized,
    Begun,
}

impl Stage {
    #[inline]
    pub(super) fn previous(self) -> Stage {
        match self {
            Stage::None | Stage::Created => Stage::None,
            Stage::Registered => Stage::Created,
            Stage::Initialized => Stage::Registered,
            Stage::Begun => Stage::Initialized,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u32 {
        /// It is inside `begin_play`; an actor also while one of its components is.
        const BEGINNING = 1;
        /// It was destroyed while beginning, which takes effect afterwards.
        const DESTROY_PENDING = 1 << 1;
        const DESTROYING = 1 << 2;
        /// It is in play and overrides `tick`.
        const TICKS = 1 << 3;
        /// It is in its world's graph of what ticks after what.
        const IN_TICK_GRAPH = 1 << 4;

        // Components:
        /// `on_component_created` has run, which it never does for a loaded one.
        const CREATED = 1 << 5;
        /// `initialize_component` has run, which a component can opt out of.
        const INITIALIZED = 1 << 6;
        /// `register_component` has overruled its `auto_register`.
        const REGISTER_REQUESTED = 1 << 7;

        // Actors:
        const IN_WORLD = 1 << 8;
        /// It has been in a world, and has not had `destroyed`.
        const ALIVE = 1 << 9;
        /// Its deferred spawn awaits `finish`.
        const UNFINISHED = 1 << 10;
        /// It was spawned, and `actor_spawned` has not fired yet.
        const UNANNOUNCED = 1 << 11;
        const CONSTRUCTING = 1 << 12;
        const CONSTRUCTED = 1 << 13;
        const PRE_INITIALIZED = 1 << 14;
        /// Its own `begin_play` has been called, and its `end_play` has not.
        const BEGUN = 1 << 15;
        const REMOTE = 1 << 16;
        /// A component of it may be attached across actors, be in the tick graph or have anything
        /// else for a snapshot. Without this, saving and leaving a world need not visit the components.
        const NEEDS_CLEANUP = 1 << 17;
        /// An edit has made it to replace an actor in a world. It has that one's components already,
        /// and has not joined the world yet.
        const REPLACING = 1 << 18;
        /// A save has made it, and it awaits the steps of a spawn that come before construction.
        const UNCREATED = 1 << 19;
    }
}

/// The lifecycle's record of an actor or a component.
#[derive(Default)]
pub(crate) struct Record {
    /// Stays set after destruction, for the rest of a hook that is running.
    pub(crate) world: Obj<World>,
    pub(crate) flags: Flags,
    pub(crate) stage: Stage,
    pub(crate) tick_slot: Option<TickSlot>,
    pub(crate) extras: Option<Box<Extras>>,
}

impl Record {
    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// Whether it is an actor in a world that can take further start-up steps.
    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.flags & (Flags::IN_WORLD | Flags::DESTROYING) == Flags::IN_WORLD
    }
}

/// The parts of a [`Record`] that few objects need, boxed to keep the others small.
#[derive(Default)]
pub(crate) struct Extras {
    /// Replaces `initial_tick`.
    pub(crate) tick: Option<TickSettings>,
    /// Replaces `initial_life_span` when play begins.
    pub(crate) life_span: Option<f32>,
    /// What was left of the life span of the actor that this one has replaced. It counts once.
    pub(crate) life_left: Option<f32>,
    pub(crate) life_timer: Option<TimerHandle>,
    /// A scene component's children in other actors. An entry counts only while that child's
    /// `attach_parent` still names the component.
    pub(crate) attached: IndexSet<Obj<SceneComponent>>,
    /// What an actor's last construction in this process wrote to its `construction`.
    pub(super) construction: String,
    /// An actor's, once it has many components.
    pub(crate) index: Option<Box<SceneIndex>>,
    /// What its start-up hooks have spawned.
    pub(crate) spawned: Vec<Spawned>,
    /// The object that has this actor in its `spawned`, or null.
    pub(crate) spawner: Obj,
}

#[derive(Default)]
pub(crate) struct ActorState {
    pub(crate) record: Record,
    pub(crate) creation_time: f64,
    /// How often it has left a world. A timer that was set at another count has ended.
    pub(crate) departures: u32,
    /// The reason that its play is ending for.
    pub(crate) ending: Option<EndPlayReason>,
}

#[derive(Default)]
pub(crate) struct ComponentState(Record);

#[derive(Default)]
pub(crate) struct LevelState {
    pub(crate) world: Obj<World>,
    pub(crate) stage: Stage,
    pub(crate) is_leaving: bool,
    /// It has been in a world, so it is past `post_load`.
    pub(super) has_entered: bool,
    /// The creation time of the actors that it came with.
    pub(crate) entered_at: f64,
    pub(crate) passage: Option<Box<Passage>>,
    pub(super) paused: Option<Box<Paused>>,
}

impl Column for ActorState {}

impl Column for ComponentState {}

impl Column for LevelState {}

impl ComponentState {
    pub(crate) fn world(&self) -> Obj<World> {
        self.0.world
    }
}

#[inline]
pub(crate) fn actor_state(objects: &Objects, actor: Obj<Actor>) -> Option<&ActorState> {
    objects.column(actor)
}

#[inline]
pub(crate) fn actor_state_mut(objects: &mut Objects, actor: Obj<Actor>) -> Option<&mut ActorState> {
    objects.column_mut(actor)
}

#[inline]
pub(crate) fn component_state(objects: &Objects, component: Obj<Component>) -> Option<&Record> {
    objects.column::<ComponentState>(component).map(|state| &state.0)
}

#[inline]
pub(crate) fn component_state_mut(
    objects: &mut Objects,
    component: Obj<Component>,
) -> Option<&mut Record> {
    objects.column_mut::<ComponentState>(component).map(|state| &mut state.0)
}

#[inline]
pub(crate) fn level_state(objects: &Objects, level: Obj<Level>) -> Option<&LevelState> {
    objects.column(level)
}

pub(super) fn level_state_mut(objects: &mut Objects, level: Obj<Level>) -> Option<&mut LevelState> {
    objects.column_mut(level)
}

/// Makes an actor that has left its world, and its components, as if they had never been in one.
pub(super) fn reset_actor(objects: &mut Objects, actor: Obj<Actor>) {
    let components: smallvec::SmallVec<[_; 16]> = components_in(objects, actor.upcast()).collect();
    for component in components {
        component_state_mut(objects, component).map(std::mem::take);
    }
    if let Some(state) = actor_state_mut(objects, actor) {
        *state = ActorState { departures: state.departures, ..ActorState::default() };
    }
}

/// Sets [`Flags::NEEDS_CLEANUP`] on the component's actor.
pub(crate) fn require_cleanup(objects: &mut Objects, component: Obj<Component>) {
    if let Some(state) =
        actor_of(objects, component).and_then(|actor| actor_state_mut(objects, actor))
    {
        state.record.flags |= Flags::NEEDS_CLEANUP;
    }
}

/// The record of an actor or a component.
#[inline]
pub(crate) fn record_of(objects: &Objects, object: Obj) -> Option<&Record> {
    match actor_state(objects, retype(object)) {
        Some(actor) => Some(&actor.record),
        None => component_state(objects, retype(object)),
    }
}

#[inline]
pub(crate) fn record_of_mut(objects: &mut Objects, object: Obj) -> Option<&mut Record> {
    let actor = retype(object);
    if actor_state(objects, actor).is_some() {
        actor_state_mut(objects, actor).map(|actor| &mut actor.record)
    } else {
        component_state_mut(objects, retype(object))
    }
}
