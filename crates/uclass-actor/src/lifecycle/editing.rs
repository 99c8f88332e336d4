//! What template edits, undo and redo mean for actors and components.
//!
//! The store *parks* an object that an undo or a redo may bring back, instead of destroying it. To
//! its world, an actor that is parked leaves and one that comes back is added, as with a streamed
//! level.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::reconstruction::doubt_construction;
use super::{
    ActorScope, Flags, HookRunner, Stage, actor_state, actor_state_mut, component_state,
    component_state_mut, level_state,
};
use crate::component::actor_of;
use crate::handles::enclosing;
use crate::world::world_state;
use crate::{
    Actor, AttachRule, Component, EndPlayReason, Level, SceneComponent, World, scene, tick,
};

const IN_PLAY: &str = "it is in play";

pub(crate) fn why_component_cannot_be_parked(
    objects: &Objects,
    component: Obj,
) -> Option<&'static str> {
    let component = retype(component);
    // Its actor may have been replaced by one that has not begun yet.
    if component_state(objects, component)?.stage == Stage::Begun {
        return Some(IN_PLAY);
    }
    why_actor_cannot_be_parked(objects, actor_of(objects, component)?.upcast())
}

pub(crate) fn why_actor_cannot_be_parked(objects: &Objects, actor: Obj) -> Option<&'static str> {
    match actor_state(objects, retype(actor))?.record.stage {
        Stage::Begun => Some(IN_PLAY),
        _ => why_actor_cannot_be_replaced(objects, actor),
    }
}

/// A `PendingSpawn` holds the handle of this very object, and could not finish another.
pub(crate) fn why_actor_cannot_be_replaced(objects: &Objects, actor: Obj) -> Option<&'static str> {
    let flags = actor_state(objects, retype(actor))?.record.flags;
    flags.contains(Flags::UNFINISHED).then_some("its deferred spawn is not finished")
}

fn world_if_active(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<World>> {
    actor_state(objects, actor)
        .filter(|state| state.record.is_active())
        .map(|state| state.record.world)
}

/// Gives the actor that replaces `old` its net role, creation time and life span.
pub(crate) fn on_replace_actor(objects: &mut Objects, old: Obj, new: Obj) {
    let [old, new] = [old, new].map(retype::<Actor>);
    let life_left = tick::remaining_life_span(objects, old);
    let Some(state) = actor_state(objects, old) else { return };
    let mut flags = state.record.flags & (Flags::REMOTE | Flags::NEEDS_CLEANUP);
    flags.set(Flags::REPLACING, state.record.is_active());
    let life_span = state.record.extras.as_ref().and_then(|extras| extras.life_span);
    let (world, creation_time) = (state.record.world, state.creation_time);

    let Some(state) = actor_state_mut(objects, new) else { return };
    state.record.flags |= flags;
    (state.record.world, state.creation_time) = (world, creation_time);
    if life_span.or(life_left).is_some() {
        let extras = state.record.extras_mut();
        (extras.life_span, extras.life_left) = (life_span, life_left);
    }
}

pub(crate) fn on_replace_component(objects: &mut Objects, old: Obj, new: Obj) {
    let [old, new] = [old, new].map(retype::<Component>);
    let wanted = component_state(objects, old).map(|state| state.flags & Flags::REGISTER_REQUESTED);
    if let Some(state) = component_state_mut(objects, new) {
        state.flags |= wanted.unwrap_or_default();
    }
}

pub(crate) fn on_park_actor(objects: &mut Objects, actor: Obj) {
    let actor: Obj<Actor> = retype(actor);
    let Some(world) = world_if_active(objects, actor) else { return };
    HookRunner::run_holding(objects, world, |runner| {
        let mut scope = ActorScope::new(runner.objects, actor, world);
        runner.end_play(&mut scope, EndPlayReason::RemovedFromWorld);
        // An undo or a redo records nothing, and restores the attachments itself.
        if runner.objects.is_recording() {
            for component in scope.components_to_clean_up(runner.objects) {
                scene::detach_from_others(runner.objects, component, actor, AttachRule::KeepWorld);
            }
        }
        runner.leave(&mut scope);
        runner.clear_world(&mut scope);
    });
}

pub(crate) fn on_park_component(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = retype(component);
    let Some(actor) = actor_of(objects, component) else { return };
    let record = actor_state(objects, actor).map(|state| &state.record);
    let record =
        record.filter(|record| record.is_active() || record.flags.contains(Flags::REPLACING));
    let Some(world) = record.map(|record| record.world) else { return };
    HookRunner::run_holding(objects, world, |runner| {
        let mut scope = ActorScope::new(runner.objects, actor, world).only(component);
        runner.end_components(&mut scope, EndPlayReason::RemovedFromWorld);
        if runner.objects.is_recording() {
            scene::remove_from_tree(runner.objects, component);
        }
        tick::clear_records(runner.objects, component.upcast());
        runner.unregister_components(&mut scope);
        runner.clear_world_of_components(&mut scope);
    });
}

pub(crate) fn on_actor_arrival(objects: &mut Objects, actor: Obj) {
    let Some(state) = actor_state_mut(objects, retype(actor)) else { return };
    let inherited_time =
        state.record.flags.contains(Flags::REPLACING).then_some(state.creation_time);
    if inherited_time.is_some() {
        state.record.flags -= Flags::REPLACING;
        state.record.world = Obj::null();
    }
    let level = objects.outer(actor).map(retype::<Level>).unwrap_or_default();
    let Some(level) =
        level_state(objects, level).filter(|state| !state.world.is_null() && !state.is_leaving)
    else {
        return;
    };
    let (actor, world, stage) = (retype(actor), level.world, level.stage);
    HookRunner::run_holding(objects, world, |runner| {
        runner.join_loaded(actor, world);
        if let Some((state, time)) = actor_state_mut(runner.objects, actor).zip(inherited_time) {
            state.creation_time = time;
        }
        let mut scope = ActorScope::new(runner.objects, actor, world);
        runner.register(&mut scope);
        runner.catch_up(&mut scope, stage);
        for component in scope.components(runner.objects) {
            let children = scene::children_in_other_actors(runner.objects, component).collect();
            order_children(runner.objects, children);
        }
    });
}

pub(crate) fn on_component_arrival(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = retype(component);
    let Some(actor) = actor_of(objects, component) else { return };
    scene::track_attachment(objects, component);
    order_children(objects, scene::children(objects, retype(component)));
    let Some(world) = world_if_active(objects, actor) else { return };
    HookRunner::run_holding(objects, world, |runner| runner.catch_up_component(actor, component));
}

/// An undo or a redo may have attached them before their parent was back in the world.
fn order_children(objects: &mut Objects, children: Vec<Obj<SceneComponent>>) {
    children.into_iter().for_each(|child| tick::follow_attachment(objects, child));
}

pub(crate) fn on_edit_actor(objects: &mut Objects, actor: Obj) {
    tick::settings_changed(objects, actor);
    doubt_construction(objects, retype(actor));
}

/// The first call after an edit constructs all the actors that this has outdated.
pub(crate) fn on_settled(objects: &mut Objects, actor_or_component: Obj) {
    let actor = enclosing::<Actor>(objects, actor_or_component);
    if let Some(world) = actor.and_then(|actor| world_if_active(objects, actor))
        && world_state(objects, world).is_some_and(|state| !state.doubtful.is_empty())
    {
        HookRunner::run_holding(objects, world, |runner| runner.construct_outdated(world));
    }
}

pub(crate) fn on_edit_component(objects: &mut Objects, component: Obj) {
    doubt_construction(objects, actor_of(objects, retype(component)).unwrap_or_default());
    tick::settings_changed(objects, component);
    scene::track_attachment(objects, retype(component));
}
