//! The steps from being in play to leaving a world, and destruction.
//!
//! Each undoes a step that the object's record says it has taken, so an end hook runs only if its
//! counterpart did.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::runner::trace;
use super::scope::HookedComponent;
use super::{
    ActorScope, Flags, HookRunner, Record, Stage, Transition, actor_state, actor_state_mut,
    component_state, component_state_mut, components_in, level_state, record_of_mut,
};
use crate::component::actor_of;
use crate::world::{forget_world, world_state, world_state_mut};
use crate::{Actor, AttachRule, Component, EndPlayReason, Level, World, WorldEvent, scene, tick};

/// What becomes of a request to destroy a tree of objects.
pub(crate) enum Destruction {
    Proceeds,
    /// The lifecycle asks for it again once the running step is over.
    Waits,
    IsRefused(&'static str),
}

impl HookRunner<'_> {
    /// `end_play` of the actor and of its components, then `uninitialize_component`.
    pub(super) fn end_play(&mut self, scope: &mut ActorScope, reason: EndPlayReason) {
        let actor = scope.actor;
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        // A destruction in the middle of this finishes it for the same reason.
        let reason = *state.ending.get_or_insert(reason);
        let has_begun = state.record.flags.contains(Flags::BEGUN);
        state.record.flags -= Flags::BEGUN | Flags::PRE_INITIALIZED;
        state.record.stage = state.record.stage.min(Stage::Registered);
        if has_begun {
            tick::stop(self.objects, actor.upcast());
            self.end_play_hook(actor, reason, scope.hooks.end_play);
        } else if !scope.world.is_null() {
            self.trace_skip(actor, "end_play", "it is not in play");
        }
        self.end_components(scope, reason);
    }

    pub(super) fn end_components(&mut self, scope: &mut ActorScope, reason: EndPlayReason) {
        self.for_each_hooked(scope, |runner, _, component| {
            if runner.step_back(component, Stage::Begun, Flags::empty()) {
                tick::stop(runner.objects, component.handle.upcast());
                runner.end_play_hook(component.handle, reason, component.hooks.end_play);
            }
        });
        self.for_each_hooked(scope, |runner, _, component| {
            if runner.step_back(component, Stage::Initialized, Flags::INITIALIZED) {
                let hook = component.hooks.uninitialize_component;
                runner.hook(component.handle, "uninitialize_component", hook);
            }
        });
    }

    /// Moves a component that is at `stage` to the one before. Tells whether the end hook is to run,
    /// which needs the flag `ran` that the start hook has left.
    #[inline]
    fn step_back(&mut self, component: &HookedComponent, stage: Stage, ran: Flags) -> bool {
        let state = component_state_mut(self.objects, component.handle);
        let Some(state) = state.filter(|state| state.stage == stage) else { return false };
        let had_run = state.flags.contains(ran);
        state.stage = stage.previous();
        state.flags -= ran;
        had_run
    }

    /// Takes an actor whose play has ended out of its world, and unregisters its components.
    pub(super) fn leave(&mut self, scope: &mut ActorScope) {
        let Some(state) = actor_state_mut(self.objects, scope.actor) else { return };
        state.record.flags -= Flags::IN_WORLD;
        state.record.stage = Stage::None;
        state.departures = state.departures.wrapping_add(1);
        if tick::has_records(&state.record) {
            tick::clear_records(self.objects, scope.actor.upcast());
        }
        for component in scope.components_to_clean_up(self.objects) {
            tick::clear_records(self.objects, component.upcast());
        }
        self.unregister_components(scope);
    }

    pub(super) fn unregister_components(&mut self, scope: &mut ActorScope) {
        self.for_each_hooked(scope, |runner, _, component| {
            if runner.step_back(component, Stage::Registered, Flags::empty()) {
                runner.hook(component.handle, "on_unregister", component.hooks.on_unregister);
            }
        });
    }

    /// Clears the world in the records of an actor that has left it and lives on.
    pub(super) fn clear_world(&mut self, scope: &mut ActorScope) {
        self.clear_world_of_components(scope);
        if let Some(state) = actor_state_mut(self.objects, scope.actor) {
            (state.record.world, state.ending) = (Obj::null(), None);
        }
    }

    pub(super) fn clear_world_of_components(&mut self, scope: &mut ActorScope) {
        for component in scope.components(self.objects) {
            if let Some(state) = component_state_mut(self.objects, component) {
                state.world = Obj::null();
            }
        }
    }

    pub(super) fn destroy_actor(&mut self, scope: &mut ActorScope) {
        let actor = scope.actor;
        self.end_play(scope, EndPlayReason::Destroyed);
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        if state.record.flags.contains(Flags::ALIVE) {
            state.record.flags -= Flags::ALIVE;
            self.hook(actor, "destroyed", scope.hooks.destroyed);
            self.emit(scope.world, WorldEvent::ActorDestroyed, actor);
        }
        let attached = scope.components_to_clean_up(self.objects);
        for &component in &attached {
            // Working out its place means going up all its ancestors, and may be of use to nobody.
            scope.refresh(self);
            let is_needed = attached.len() > 1 || !scope.hooked.is_empty();
            let rule = if is_needed { AttachRule::KeepWorld } else { AttachRule::KeepRelative };
            scene::detach_from_others(self.objects, component, actor, rule);
        }
        self.leave(scope);
        self.mark_components_destroyed(scope);
    }

    fn mark_components_destroyed(&mut self, scope: &mut ActorScope) {
        self.for_each_hooked(scope, |runner, _, component| {
            if let Some(state) = component_state_mut(runner.objects, component.handle) {
                state.flags |= Flags::DESTROYING;
            }
            if runner.step_back(component, Stage::Created, Flags::CREATED) {
                let hook = component.hooks.on_component_destroyed;
                runner.hook(component.handle, "on_component_destroyed", hook);
            }
        });
    }

    fn destroy_component(&mut self, scope: &mut ActorScope) {
        for component in scope.components(self.objects) {
            if let Some(state) = component_state_mut(self.objects, component) {
                state.flags |= Flags::DESTROYING;
            }
        }
        let ending = actor_state(self.objects, scope.actor).and_then(|state| state.ending);
        self.end_components(scope, ending.unwrap_or(EndPlayReason::Destroyed));
        for component in scope.components(self.objects) {
            scene::remove_from_tree(self.objects, component);
            tick::clear_records(self.objects, component.upcast());
        }
        self.unregister_components(scope);
        self.mark_components_destroyed(scope);
    }
}

pub(crate) fn on_destroy_actor(objects: &mut Objects, actor: Obj, root: Obj) -> Destruction {
    let actor: Obj<Actor> = retype(actor);
    let Some(state) = actor_state_mut(objects, actor) else { return Destruction::Proceeds };
    if state.record.flags.contains(Flags::BEGINNING) {
        return postpone(objects, actor.upcast(), root);
    }
    state.record.flags |= Flags::DESTROYING;
    let world = state.record.world;
    HookRunner::run_holding(objects, world, |runner| {
        runner.destroy_actor(&mut ActorScope::new(runner.objects, actor, world));
    });
    Destruction::Proceeds
}

pub(crate) fn on_destroy_component(
    objects: &mut Objects,
    component: Obj,
    root: Obj,
) -> Destruction {
    let component: Obj<Component> = retype(component);
    let Some(&Record { flags, stage, .. }) = component_state(objects, component) else {
        return Destruction::Proceeds;
    };
    // If its actor is destroyed too, that has ended the component already.
    let goes_with_actor = || {
        root.cast::<Actor>(objects).is_some()
            || root.cast::<Level>(objects).is_some()
            || root.cast::<World>(objects).is_some()
    };
    if stage == Stage::None && (goes_with_actor() || flags.contains(Flags::DESTROYING)) {
        return Destruction::Proceeds;
    }
    let is_beginning = |component: &Obj<Component>| {
        component_state(objects, *component)
            .is_some_and(|record| record.flags.contains(Flags::BEGINNING))
    };
    let beginning = [component].into_iter().chain(components_in(objects, root)).find(is_beginning);
    if let Some(beginning) = beginning {
        return postpone(objects, beginning.upcast(), root);
    }
    let actor = actor_of(objects, component).unwrap_or_default();
    let world = actor_state(objects, actor).map_or(Obj::null(), |state| state.record.world);
    HookRunner::run_holding(objects, world, |runner| {
        runner
            .destroy_component(&mut ActorScope::new(runner.objects, actor, world).only(component));
    });
    Destruction::Proceeds
}

/// Has `root` destroyed once `beginning`, which is `root` or inside it, is out of `begin_play`.
fn postpone(objects: &mut Objects, beginning: Obj, root: Obj) -> Destruction {
    let Some(state) = record_of_mut(objects, beginning) else { return Destruction::Proceeds };
    if beginning != root {
        let world = state.world;
        return wait_for(objects, world, root);
    }
    state.flags |= Flags::DESTROY_PENDING;
    trace(objects, root, "destroy waits until `begin_play` is over", None);
    Destruction::Waits
}

/// Has `root` destroyed when `world` is no longer held.
fn wait_for(objects: &mut Objects, world: Obj<World>, root: Obj) -> Destruction {
    if let Some(state) = world_state_mut(objects, world) {
        state.waiting.push_back(Transition::Destroy(root));
    }
    trace(objects, root, "destroy waits until the running operation is over", None);
    Destruction::Waits
}

pub(crate) fn on_destroy_level(objects: &mut Objects, level: Obj, root: Obj) -> Destruction {
    let level: Obj<Level> = retype(level);
    let world = level_state(objects, level).map_or(Obj::null(), |state| state.world);
    let Some(state) = world_state(objects, world) else { return Destruction::Proceeds };
    if state.levels.first() == Some(&level) {
        return Destruction::IsRefused(
            "a world needs its persistent level; travel to another one instead",
        );
    }
    if state.holds > 0 {
        return wait_for(objects, world, root);
    }
    HookRunner::run_holding(objects, world, |runner| {
        runner.ask_keeper(|keeper, objects| keeper.ending(objects, world, level, &[]));
        runner.destroy_levels(world, &[level], EndPlayReason::RemovedFromWorld);
    });
    Destruction::Proceeds
}

pub(crate) fn on_destroy_world(objects: &mut Objects, world: Obj, root: Obj) -> Destruction {
    let world: Obj<World> = retype(world);
    let Some(state) = world_state_mut(objects, world) else { return Destruction::Proceeds };
    if state.holds > 0 {
        return wait_for(objects, world, root);
    }
    state.is_ending = true;
    let (levels, reason) = (state.levels.clone(), state.end_reason);
    // A hook may collect garbage, so the world stays rooted until its last actor is gone.
    let _guard = forget_world(objects, world);
    HookRunner::run_holding(objects, world, |runner| runner.destroy_levels(world, &levels, reason));
    Destruction::Proceeds
}
