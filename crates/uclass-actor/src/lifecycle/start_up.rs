//! The steps from entering a world to being in play.
//!
//! Each step looks at the object's record first and does nothing unless it comes next. So spawns,
//! levels and added components can all ask for the same steps, whatever hooks have done in between.

use uclass_core::extend::retype;
use uclass_core::{Obj, This, UClass};

use super::reconstruction::doubt_construction;
use super::resume::{Joining, with_resuming};
use super::scope::HookedComponent;
use super::{
    ActorScope, Flags, HookRunner, Record, Stage, actor_state_mut, component_state,
    component_state_mut, level_state,
};
use crate::component::actor_of;
use crate::handles::erase;
use crate::privileged::hooks::{has_hooks, has_load_hooks};
use crate::privileged::unchecked;
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Component, World, WorldEvent, scene, tick};

/// One step of an actor's start-up, which all actors of a level take before any takes the next.
pub(super) type StartUpStep = fn(&mut HookRunner, &mut ActorScope);

/// The stages of a level, in order.
pub(super) const STAGES: [Stage; 3] = [Stage::Registered, Stage::Initialized, Stage::Begun];

/// The steps from the stage before to `stage`.
pub(super) fn steps_to(stage: Stage) -> &'static [StartUpStep] {
    match stage {
        Stage::None | Stage::Created => &[],
        Stage::Registered => &[
            |runner, scope| runner.register(scope),
            |runner, scope| runner.construct(scope),
            |runner, scope| runner.announce(scope),
        ],
        Stage::Initialized => &[
            |runner, scope| runner.pre_initialize(scope),
            |runner, scope| runner.initialize(scope),
        ],
        Stage::Begun => &[|runner, scope| runner.begin_play(scope)],
    }
}

impl Record {
    /// Makes a destruction of the actor wait, and tells whether one had to already.
    #[inline]
    fn mark_beginning(&mut self) -> bool {
        let was_beginning = self.flags.contains(Flags::BEGINNING);
        self.flags |= Flags::BEGINNING;
        was_beginning
    }
}

impl HookRunner<'_> {
    #[inline]
    pub(crate) fn is_traced(&self) -> bool {
        self.is_traced
    }

    /// As `hook`, for a start-up hook. The world knows meanwhile whose it is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn start_hook<T: UClass>(
        &mut self,
        world: Obj<World>,
        object: Obj<T>,
        name: &'static str,
        hook: Option<fn(&mut This<T>)>,
    ) {
        if hook.is_none() {
            return self.hook(object, name, hook);
        }
        let outer = self.replace_starter(world, erase(object));
        self.hook(object, name, hook);
        self.replace_starter(world, outer);
    }

    #[inline]
    fn replace_starter(&mut self, world: Obj<World>, starter: Obj) -> Obj {
        let Some(state) = world_state_mut(self.objects, world) else { return Obj::null() };
        let old = std::mem::replace(&mut state.starter, starter);
        if state.resuming.is_some() {
            self.note_work_of(world, old);
        }
        old
    }

    /// Gives `post_load` to the objects in the tree of `root`, or to that one `alone`.
    pub(super) fn post_load(&mut self, world: Obj<World>, root: Obj, alone: bool) {
        // An actor that has started already was spawned into the level, or has travelled there.
        if self.active(retype(root)).is_some_and(|record| record.stage != Stage::None) {
            return;
        }
        let tree: smallvec::SmallVec<[Obj; 16]> = match alone {
            true => [root].into_iter().collect(),
            false => unchecked::inner_first(self.objects, root).collect(),
        };
        if !tree.iter().any(|&object| has_load_hooks(self.objects, object)) {
            return tree.into_iter().for_each(|own| unchecked::set_loaded(self.objects, own, true));
        }
        let outer = self.replace_starter(world, root);
        self.call(|objects| unchecked::post_load(objects, &tree));
        self.replace_starter(world, outer);
    }

    /// Takes an actor and its components out of the frames, although they stay in play.
    pub(super) fn stop_ticks(&mut self, scope: &mut ActorScope) {
        tick::stop(self.objects, scope.actor.upcast());
        self.for_each_hooked(scope, |runner, _, own| {
            tick::stop(runner.objects, own.handle.upcast())
        });
    }

    /// Undoes `stop_ticks`.
    pub(super) fn start_ticks(&mut self, scope: &mut ActorScope) {
        self.for_each_hooked(scope, |runner, scope, component| {
            let record = component_state(runner.objects, component.handle);
            if component.hooks.tick.is_some() && record.is_some_and(|own| own.stage == Stage::Begun)
            {
                tick::start_component(runner.objects, scope.world, component.handle);
            }
        });
        let has_begun =
            self.active(scope.actor).is_some_and(|own| own.flags.contains(Flags::BEGUN));
        if has_begun && scope.hooks.tick.is_some() {
            tick::start(self.objects, scope.world, scope.actor.upcast());
        }
    }

    /// The state of an actor that can take another step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn active(&mut self, actor: Obj<Actor>) -> Option<&mut Record> {
        let state = actor_state_mut(self.objects, actor)?;
        Some(&mut state.record).filter(|record| record.is_active())
    }

    /// Makes an actor that was loaded, duplicated, streamed out or saved a member of `world`.
    pub(crate) fn join_loaded(&mut self, actor: Obj<Actor>, world: Obj<World>) {
        let Some(state) = world_state(self.objects, world) else { return };
        let (joining, has_time) =
            state.resuming.as_ref().map_or((Joining::Loaded, false), |own| own.joining(actor));
        let level = || level_state(self.objects, retype(self.objects.outer(actor)?));
        let time = match joining {
            Joining::Never => return,
            Joining::Loaded => state.clock.time,
            Joining::Placed | Joining::Made => level().map_or(0.0, |level| level.entered_at),
        };
        let Some(constructed) = self.objects.get(actor).map(|actor| actor.constructed) else {
            return;
        };
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        if state.record.flags.intersects(Flags::IN_WORLD | Flags::DESTROYING) {
            return;
        }
        state.creation_time = if has_time { state.creation_time } else { time };
        state.record.world = world;
        state.record.flags |= Flags::IN_WORLD | Flags::ALIVE;
        if joining == Joining::Made {
            state.record.flags |= Flags::UNCREATED | Flags::UNANNOUNCED;
        } else if constructed && !state.record.flags.contains(Flags::UNFINISHED) {
            state.record.flags |= Flags::CONSTRUCTED;
            doubt_construction(self.objects, actor);
        }
        if joining == Joining::Loaded {
            scene::migrate_placement(self.objects, actor);
        }
        let mut scope = ActorScope::new(self.objects, actor, world);
        scope.refresh(self);
        for component in &scope.hooked {
            if let Some(state) = component_state_mut(self.objects, component.handle) {
                (state.world, state.stage) = (world, state.stage.max(Stage::Created));
            }
        }
        if joining != Joining::Loaded && !scope.hooked.is_empty() {
            with_resuming(self.objects, world, |own, objects| {
                own.uncreate_components(objects, actor)
            });
        }
        let components = scope.components(self.objects);
        components.iter().for_each(|&component| scene::track_attachment(self.objects, component));
        if components.spilled() {
            scene::index_if_large(self.objects, actor);
        }
    }

    /// The steps of a spawn that come before a deferred one stops.
    #[inline]
    pub(crate) fn create_spawned(&mut self, scope: &mut ActorScope) {
        self.advance(scope, Stage::Created);
        self.advance(scope, Stage::Registered);
        let is_heard = scope.hooks.post_actor_created.is_some() || self.is_traced;
        if is_heard && self.active(scope.actor).is_some() {
            self.start_hook(
                scope.world,
                scope.actor,
                "post_actor_created",
                scope.hooks.post_actor_created,
            );
        }
    }

    /// All the steps of a spawn, as far as a level at `stage` has come. `is_heard` is that of the world.
    #[inline]
    pub(crate) fn start_spawned(&mut self, scope: &mut ActorScope, stage: Stage, is_heard: bool) {
        if is_heard || stage != Stage::Begun || scope.has_early_hooks(self) {
            self.create_spawned(scope);
            return self.catch_up(scope, stage);
        }
        // With nobody to call, this is all that the steps before `begin_play` come to.
        if let Some(state) = self.active(scope.actor) {
            state.stage = Stage::Initialized;
            state.flags |= Flags::CONSTRUCTED | Flags::PRE_INITIALIZED;
            state.flags -= Flags::UNANNOUNCED;
            self.begin_play(scope);
        }
    }

    /// The steps that follow registration, as far as a level at `stage` has come.
    #[inline]
    pub(crate) fn catch_up(&mut self, scope: &mut ActorScope, stage: Stage) {
        self.construct(scope);
        if stage >= Stage::Initialized {
            self.pre_initialize(scope);
            self.initialize(scope);
        } else {
            self.trace_skip(scope.actor, "initialization", "its level is not initialized yet");
        }
        self.announce(scope);
        if stage == Stage::Begun {
            self.begin_play(scope);
        } else {
            self.trace_skip(scope.actor, "begin_play", "its level is not playing yet");
        }
    }

    pub(crate) fn register(&mut self, scope: &mut ActorScope) {
        let Some(state) = self.active(scope.actor) else { return };
        if state.flags.contains(Flags::UNCREATED) {
            state.flags -= Flags::UNCREATED;
            self.emit(scope.world, WorldEvent::ActorPreSpawn, scope.actor);
            return self.create_spawned(scope);
        }
        self.advance(scope, Stage::Registered);
    }

    /// Takes an actor and then its components to `stage`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance(&mut self, scope: &mut ActorScope, stage: Stage) {
        if let Some(state) = self.active(scope.actor).filter(|state| state.stage < stage) {
            state.stage = stage;
            self.advance_components(scope, stage);
        }
    }

    #[inline]
    pub(super) fn pre_initialize(&mut self, scope: &mut ActorScope) {
        let Some(state) = self.active(scope.actor) else { return };
        if state.flags & (Flags::CONSTRUCTED | Flags::PRE_INITIALIZED) == Flags::CONSTRUCTED {
            state.flags |= Flags::PRE_INITIALIZED;
            let hook = scope.hooks.pre_initialize_components;
            self.start_hook(scope.world, scope.actor, "pre_initialize_components", hook);
        } else if state.flags.contains(Flags::UNFINISHED) {
            self.trace_skip(scope.actor, "initialization", "its deferred spawn is not finished");
        }
    }

    #[inline]
    pub(super) fn initialize(&mut self, scope: &mut ActorScope) {
        let Some(state) = self.active(scope.actor) else { return };
        if state.stage != Stage::Registered || !state.flags.contains(Flags::PRE_INITIALIZED) {
            return;
        }
        state.stage = Stage::Initialized;
        let calls = self.calls;
        self.advance_components(scope, Stage::Initialized);
        if self.calls == calls || self.active(scope.actor).is_some() {
            let hook = scope.hooks.post_initialize_components;
            self.start_hook(scope.world, scope.actor, "post_initialize_components", hook);
        }
    }

    #[inline]
    pub(super) fn announce(&mut self, scope: &mut ActorScope) {
        let Some(state) = self.active(scope.actor) else { return };
        if state.flags.contains(Flags::UNANNOUNCED | Flags::CONSTRUCTED) {
            state.flags -= Flags::UNANNOUNCED;
            self.emit(scope.world, WorldEvent::ActorSpawned, scope.actor);
        }
    }

    #[inline]
    pub(super) fn begin_play(&mut self, scope: &mut ActorScope) {
        let (actor, is_alone) = (scope.actor, scope.is_known_alone(self) && !self.is_traced);
        let Some(state) = self.active(actor) else { return };
        if state.stage != Stage::Initialized {
            if state.flags.contains(Flags::UNFINISHED) {
                self.trace_skip(actor, "begin_play", "its deferred spawn is not finished");
            }
            return;
        }
        state.stage = Stage::Begun;
        let was_beginning = state.mark_beginning();
        let state = if is_alone {
            state
        } else {
            self.advance_components(scope, Stage::Begun);
            let Some(state) = self.active(actor) else { return };
            state
        };
        state.flags |= Flags::BEGUN;
        self.start_hook(scope.world, actor, "begin_play", scope.hooks.begin_play);
        tick::start_life_span(self.objects, scope.world, actor);
        if scope.hooks.tick.is_some() {
            tick::start(self.objects, scope.world, actor.upcast());
        }
        self.end_beginning(actor, was_beginning);
    }

    /// Undoes `mark_beginning`, and carries out a destruction that has waited.
    #[inline]
    fn end_beginning(&mut self, actor: Obj<Actor>, was_beginning: bool) {
        if !was_beginning && let Some(state) = self.active(actor) {
            state.flags -= Flags::BEGINNING;
            if state.flags.contains(Flags::DESTROY_PENDING) {
                self.destroy(actor);
            }
        }
    }

    /// Runs the steps that `component` and those inside it have missed.
    pub(crate) fn catch_up_component(&mut self, actor: Obj<Actor>, component: Obj<Component>) {
        let Some(&mut Record { world, stage, .. }) = self.active(actor) else { return };
        let mut scope = ActorScope::new(self.objects, actor, world).only(component);
        self.advance_components(&mut scope, stage.min(Stage::Initialized));
        if stage == Stage::Begun
            && let Some(state) = self.active(actor)
        {
            let was_beginning = state.mark_beginning();
            self.advance_components(&mut scope, Stage::Begun);
            self.end_beginning(actor, was_beginning);
        }
    }

    /// Runs the components' steps up to `target`, one step for all at a time.
    #[inline]
    pub(super) fn advance_components(&mut self, scope: &mut ActorScope, target: Stage) {
        scope.refresh(self);
        if self.is_traced && target == Stage::Begun {
            self.trace_hookless(scope);
        }
        if !scope.hooked.is_empty() {
            self.advance_hooked(scope, target);
        }
    }

    #[cold]
    fn trace_hookless(&self, scope: &ActorScope) {
        for component in scope.components(self.objects) {
            if !has_hooks(self.objects, component) {
                self.trace_skip(component, "every hook", "no class overrides any");
            }
        }
    }

    fn advance_hooked(&mut self, scope: &mut ActorScope, target: Stage) {
        let offered = std::mem::replace(&mut scope.offered, target);
        let due = |stage| offered < stage && stage <= target;
        if due(Stage::Created) {
            self.for_each_hooked(scope, Self::create_component);
        }
        if due(Stage::Registered) {
            self.for_each_hooked(scope, Self::register_with_parents);
        }
        if due(Stage::Initialized) {
            self.for_each_hooked(scope, Self::initialize_component);
        }
        if due(Stage::Begun) {
            self.for_each_hooked(scope, Self::begin_component);
        }
    }

    #[inline]
    pub(super) fn for_each_hooked(
        &mut self,
        scope: &mut ActorScope,
        step: impl Fn(&mut Self, &ActorScope, &HookedComponent),
    ) {
        scope.refresh(self);
        for component in &scope.hooked {
            step(self, scope, component);
        }
    }

    /// The state of a component whose next step is `stage`.
    #[inline]
    fn due(&mut self, component: &HookedComponent, stage: Stage) -> Option<&mut Record> {
        component_state_mut(self.objects, component.handle).filter(|record| {
            record.stage == stage.previous() && !record.flags.contains(Flags::DESTROYING)
        })
    }

    #[inline]
    fn create_component(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let Some(state) = self.due(component, Stage::Created) else { return };
        (state.world, state.stage) = (scope.world, Stage::Created);
        state.flags |= Flags::CREATED;
        self.start_hook(
            scope.world,
            component.handle,
            "on_component_created",
            component.hooks.on_component_created,
        );
    }

    #[inline]
    fn register_with_parents(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let is_last = scope.hooked.last().is_some_and(|last| last.handle == component.handle);
        if !component.parent.is_null()
            && (!is_last || scope.is_partial())
            && component_state(self.objects, component.parent.upcast())
                .is_some_and(|parent| parent.stage < Stage::Registered)
        {
            self.register_parents(scope, component);
        }
        self.register_component(scope, component);
    }

    #[cold]
    fn register_parents(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let objects = &*self.objects;
        let waiting: Vec<HookedComponent> = scene::self_and_ancestors(objects, component.parent)
            .map(|(parent, _)| parent.upcast())
            .take_while(|&parent| {
                actor_of(objects, parent) == Some(scope.actor)
                    && component_state(objects, parent)
                        .is_some_and(|record| record.stage <= Stage::Created)
            })
            .filter_map(|parent| HookedComponent::new(objects, parent))
            .collect();
        for parent in waiting.iter().rev() {
            self.create_component(scope, parent);
            self.register_component(scope, parent);
        }
    }

    #[inline]
    fn register_component(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let Some(state) = self.due(component, Stage::Registered) else { return };
        state.world = scope.world;
        if component.auto_register || state.flags.contains(Flags::REGISTER_REQUESTED) {
            state.stage = Stage::Registered;
            self.start_hook(
                scope.world,
                component.handle,
                "on_register",
                component.hooks.on_register,
            );
        } else {
            self.trace_skip(component.handle, "on_register", "`auto_register` is off");
        }
    }

    #[inline]
    fn initialize_component(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let Some(state) = self.due(component, Stage::Initialized) else { return };
        state.stage = Stage::Initialized;
        if component.wants_initialize {
            state.flags |= Flags::INITIALIZED;
            self.start_hook(
                scope.world,
                component.handle,
                "initialize_component",
                component.hooks.initialize_component,
            );
        } else {
            self.trace_skip(component.handle, "initialize_component", "`wants_initialize` is off");
        }
    }

    #[inline]
    fn begin_component(&mut self, scope: &ActorScope, component: &HookedComponent) {
        let Some(state) = self.due(component, Stage::Begun) else {
            if self.is_traced && self.due(component, Stage::Registered).is_some() {
                self.trace_skip(component.handle, "begin_play", "it is not registered");
            }
            return;
        };
        state.stage = Stage::Begun;
        if component.hooks.begin_play.is_none() && component.hooks.tick.is_none() {
            return self.hook(component.handle, "begin_play", component.hooks.begin_play);
        }
        state.flags |= Flags::BEGINNING;
        self.start_hook(scope.world, component.handle, "begin_play", component.hooks.begin_play);
        let Some(state) = component_state_mut(self.objects, component.handle) else { return };
        state.flags -= Flags::BEGINNING;
        if state.flags.contains(Flags::DESTROY_PENDING) {
            self.destroy(component.handle);
        } else if component.hooks.tick.is_some() {
            tick::start_component(self.objects, scope.world, component.handle);
        }
    }
}
