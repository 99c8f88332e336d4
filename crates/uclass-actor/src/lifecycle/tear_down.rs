//! The steps from being in play to leaving a world, and destruction. Each undoes a recorded step.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::driver::trace;
use super::parts::Part;
use super::{
    Driver, Flags, Member, Stage, Subject, Transition, actor_state, actor_state_mut,
    component_state, component_state_mut, components_in, level_state, member_mut,
};
use crate::component::actor_of;
use crate::world::{forget_world, world_state, world_state_mut};
use crate::{Actor, Component, EndPlayReason, Level, World, WorldEvent, scene, tick};

/// What becomes of a request to destroy a tree of objects.
pub(crate) enum Destruction {
    Proceeds,
    /// The lifecycle asks for it again once the running step is over.
    Waits,
    IsRefused(&'static str),
}

impl Driver<'_> {
    /// `end_play` of the actor and of its components, then `uninitialize_component`.
    pub(super) fn end_play(&mut self, subject: &mut Subject, reason: EndPlayReason) {
        let actor = subject.actor;
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        // A destruction in the middle of this finishes it for the same reason.
        let reason = *state.ending.get_or_insert(reason);
        let has_begun = state.member.flags.contains(Flags::BEGUN);
        state.member.flags -= Flags::BEGUN | Flags::PRE_INITIALIZED;
        state.member.stage = state.member.stage.min(Stage::Registered);
        if has_begun {
            tick::stop(self.objects, actor.upcast());
            self.end_play_hook(actor, reason, subject.hooks.end_play);
        } else if !subject.world.is_null() {
            self.skip(actor, "end_play", "it is not in play");
        }
        self.end_parts(subject, reason);
    }

    pub(super) fn end_parts(&mut self, subject: &mut Subject, reason: EndPlayReason) {
        self.each_part(subject, |driver, _, part| {
            if driver.undo(part, Stage::Begun, Flags::empty()) {
                if part.hooks.tick.is_some() {
                    tick::stop(driver.objects, part.handle.upcast());
                }
                driver.end_play_hook(part.handle, reason, part.hooks.end_play);
            }
        });
        self.each_part(subject, |driver, _, part| {
            if driver.undo(part, Stage::Initialized, Flags::INITIALIZED) {
                let hook = part.hooks.uninitialize_component;
                driver.hook(part.handle, "uninitialize_component", hook);
            }
        });
    }

    /// Takes back `stage` if the component is at it, and tells whether it also had the flag `ran`.
    #[inline]
    fn undo(&mut self, part: &Part, stage: Stage, ran: Flags) -> bool {
        let state = component_state_mut(self.objects, part.handle);
        let Some(state) = state.filter(|state| state.stage == stage) else { return false };
        let had_run = state.flags.contains(ran);
        state.stage = stage.previous();
        state.flags -= ran;
        had_run
    }

    /// Takes an actor whose play has ended out of its world, and unregisters its components.
    pub(super) fn leave(&mut self, subject: &mut Subject) {
        let Some(state) = actor_state_mut(self.objects, subject.actor) else { return };
        state.member.flags -= Flags::IN_WORLD;
        state.member.stage = Stage::None;
        state.stay = state.stay.wrapping_add(1);
        if tick::has_records(&state.member) {
            tick::forget(self.objects, subject.actor.upcast());
        }
        for component in subject.entangled(self.objects) {
            tick::forget(self.objects, component.upcast());
        }
        self.unregister_parts(subject);
    }

    pub(super) fn unregister_parts(&mut self, subject: &mut Subject) {
        self.each_part(subject, |driver, _, part| {
            if driver.undo(part, Stage::Registered, Flags::empty()) {
                driver.hook(part.handle, "on_unregister", part.hooks.on_unregister);
            }
        });
    }

    /// Lets an actor that has left its world, and lives on, forget that world.
    pub(super) fn disown(&mut self, subject: &mut Subject) {
        self.disown_parts(subject);
        if let Some(state) = actor_state_mut(self.objects, subject.actor) {
            (state.member.world, state.ending) = (Obj::null(), None);
        }
    }

    pub(super) fn disown_parts(&mut self, subject: &mut Subject) {
        for component in subject.components(self.objects) {
            if let Some(state) = component_state_mut(self.objects, component) {
                state.world = Obj::null();
            }
        }
    }

    fn destroy_actor(&mut self, subject: &mut Subject) {
        let actor = subject.actor;
        self.end_play(subject, EndPlayReason::Destroyed);
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        if state.member.flags.contains(Flags::ALIVE) {
            state.member.flags -= Flags::ALIVE;
            self.hook(actor, "destroyed", subject.hooks.destroyed);
            self.emit(subject.world, WorldEvent::ActorDestroyed, actor);
        }
        for component in subject.entangled(self.objects) {
            scene::detach_from_others(self.objects, component, actor);
        }
        self.leave(subject);
        self.destroy_parts(subject);
    }

    fn destroy_parts(&mut self, subject: &mut Subject) {
        self.each_part(subject, |driver, _, part| {
            if let Some(state) = component_state_mut(driver.objects, part.handle) {
                state.flags |= Flags::DESTROYING;
            }
            if driver.undo(part, Stage::Created, Flags::CREATED) {
                let hook = part.hooks.on_component_destroyed;
                driver.hook(part.handle, "on_component_destroyed", hook);
            }
        });
    }

    fn destroy_component(&mut self, subject: &mut Subject) {
        for component in subject.components(self.objects) {
            if let Some(state) = component_state_mut(self.objects, component) {
                state.flags |= Flags::DESTROYING;
            }
        }
        let ending = actor_state(self.objects, subject.actor).and_then(|state| state.ending);
        self.end_parts(subject, ending.unwrap_or(EndPlayReason::Destroyed));
        for component in subject.components(self.objects) {
            scene::cut_loose(self.objects, component);
            tick::forget(self.objects, component.upcast());
        }
        self.unregister_parts(subject);
        self.destroy_parts(subject);
    }
}

pub(crate) fn on_destroy_actor(objects: &mut Objects, actor: Obj, root: Obj) -> Destruction {
    let actor: Obj<Actor> = retype(actor);
    let Some(state) = actor_state_mut(objects, actor) else { return Destruction::Proceeds };
    if state.member.flags.contains(Flags::BEGINNING) {
        return postpone(objects, actor.upcast(), root);
    }
    state.member.flags |= Flags::DESTROYING;
    let world = state.member.world;
    Driver::run_holding(objects, world, |driver| {
        driver.destroy_actor(&mut Subject::new(driver.objects, actor, world));
    });
    Destruction::Proceeds
}

pub(crate) fn on_destroy_component(
    objects: &mut Objects,
    component: Obj,
    root: Obj,
) -> Destruction {
    let component: Obj<Component> = retype(component);
    let Some(&Member { flags, stage, .. }) = component_state(objects, component) else {
        return Destruction::Proceeds;
    };
    // When its actor goes too, that has seen to it.
    let goes_with_actor = || {
        root.cast::<Actor>(objects).is_some()
            || root.cast::<Level>(objects).is_some()
            || root.cast::<World>(objects).is_some()
    };
    if stage == Stage::None && (goes_with_actor() || flags.contains(Flags::DESTROYING)) {
        return Destruction::Proceeds;
    }
    let is_beginning = |part: &Obj<Component>| {
        component_state(objects, *part).is_some_and(|it| it.flags.contains(Flags::BEGINNING))
    };
    let beginning = [component].into_iter().chain(components_in(objects, root)).find(is_beginning);
    if let Some(beginning) = beginning {
        return postpone(objects, beginning.upcast(), root);
    }
    let actor = actor_of(objects, component).unwrap_or_default();
    let world = actor_state(objects, actor).map_or(Obj::null(), |state| state.member.world);
    Driver::run_holding(objects, world, |driver| {
        driver.destroy_component(&mut Subject::new(driver.objects, actor, world).only(component));
    });
    Destruction::Proceeds
}

/// Has `root` destroyed once `beginning`, which is `root` or inside it, is out of `begin_play`.
fn postpone(objects: &mut Objects, beginning: Obj, root: Obj) -> Destruction {
    let Some(state) = member_mut(objects, beginning) else { return Destruction::Proceeds };
    if beginning != root {
        let world = state.world;
        return wait_for(objects, world, root);
    }
    state.flags |= Flags::DOOMED;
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
    Driver::run_holding(objects, world, |driver| {
        driver.destroy_levels(world, &[level], EndPlayReason::RemovedFromWorld);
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
    // Its guard keeps it from a hook's collection until the last actor is gone.
    let _guard = forget_world(objects, world);
    Driver::run_holding(objects, world, |driver| driver.destroy_levels(world, &levels, reason));
    Destruction::Proceeds
}
