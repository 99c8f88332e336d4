//! What template edits, undo and redo mean for actors, components and levels.
//!
//! To a world, parking is leaving and coming back is being added, as with a streamed level.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::{
    Driver, Flags, Stage, Subject, actor_state, actor_state_mut, component_state,
    component_state_mut, level_state,
};
use crate::component::actor_of;
use crate::{Actor, Component, EndPlayReason, Level, World, scene, tick};

const IN_PLAY: &str = "it is in play";

pub(crate) fn why_component_stays(objects: &Objects, component: Obj) -> Option<&'static str> {
    let component = retype(component);
    // Its actor may have been replaced by one that has not begun yet.
    if component_state(objects, component)?.stage == Stage::Begun {
        return Some(IN_PLAY);
    }
    why_actor_stays(objects, actor_of(objects, component)?.upcast())
}

pub(crate) fn why_actor_stays(objects: &Objects, actor: Obj) -> Option<&'static str> {
    match actor_state(objects, retype(actor))?.member.stage {
        Stage::Begun => Some(IN_PLAY),
        _ => why_unfinished_stays(objects, actor),
    }
}

/// The token that finishes it knows this very object.
pub(crate) fn why_unfinished_stays(objects: &Objects, actor: Obj) -> Option<&'static str> {
    let flags = actor_state(objects, retype(actor))?.member.flags;
    flags.contains(Flags::UNFINISHED).then_some("its deferred spawn is not finished")
}

fn world_if_active(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<World>> {
    actor_state(objects, actor).filter(|it| it.member.is_active()).map(|it| it.member.world)
}

/// Passes on what an actor has from its world, and not from its class.
pub(crate) fn on_replace_actor(objects: &mut Objects, old: Obj, new: Obj) {
    let [old, new] = [old, new].map(retype::<Actor>);
    let life_left = tick::remaining_life_span(objects, old);
    let Some(state) = actor_state(objects, old) else { return };
    let mut flags = state.member.flags & (Flags::REMOTE | Flags::ENTANGLED);
    flags.set(Flags::HEIR, state.member.is_active());
    let life_span = state.member.extras.as_ref().and_then(|extras| extras.life_span);
    let (world, creation_time) = (state.member.world, state.creation_time);

    let Some(state) = actor_state_mut(objects, new) else { return };
    state.member.flags |= flags;
    (state.member.world, state.creation_time) = (world, creation_time);
    if life_span.or(life_left).is_some() {
        let extras = state.member.extras_mut();
        (extras.life_span, extras.life_left) = (life_span, life_left);
    }
}

pub(crate) fn on_replace_component(objects: &mut Objects, old: Obj, new: Obj) {
    let [old, new] = [old, new].map(retype::<Component>);
    let wanted = component_state(objects, old).map(|state| state.flags & Flags::WANTED);
    if let Some(state) = component_state_mut(objects, new) {
        state.flags |= wanted.unwrap_or_default();
    }
}

pub(crate) fn on_park_actor(objects: &mut Objects, actor: Obj) {
    let actor: Obj<Actor> = retype(actor);
    let Some(world) = world_if_active(objects, actor) else { return };
    Driver::run_holding(objects, world, |driver| {
        let mut subject = Subject::new(driver.objects, actor, world);
        driver.end_play(&mut subject, EndPlayReason::RemovedFromWorld);
        // In an undo or a redo, the history itself holds the attachments.
        if driver.objects.is_recording() {
            for component in subject.entangled(driver.objects) {
                scene::detach_from_others(driver.objects, component, actor);
            }
        }
        driver.leave(&mut subject);
        driver.disown(&mut subject);
    });
}

pub(crate) fn on_park_component(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = retype(component);
    let Some(actor) = actor_of(objects, component) else { return };
    let member = actor_state(objects, actor).map(|state| &state.member);
    let member = member.filter(|it| it.is_active() || it.flags.contains(Flags::HEIR));
    let Some(world) = member.map(|member| member.world) else { return };
    Driver::run_holding(objects, world, |driver| {
        let mut subject = Subject::new(driver.objects, actor, world).only(component);
        driver.end_parts(&mut subject, EndPlayReason::RemovedFromWorld);
        if driver.objects.is_recording() {
            scene::cut_loose(driver.objects, component);
        }
        tick::forget(driver.objects, component.upcast());
        driver.unregister_parts(&mut subject);
        driver.disown_parts(&mut subject);
    });
}

pub(crate) fn on_actor_arrival(objects: &mut Objects, actor: Obj) {
    let Some(state) = actor_state_mut(objects, retype(actor)) else { return };
    let inherited_time = state.member.flags.contains(Flags::HEIR).then_some(state.creation_time);
    if inherited_time.is_some() {
        state.member.flags -= Flags::HEIR;
        state.member.world = Obj::null();
    }
    let level = objects.outer(actor).map(retype::<Level>).unwrap_or_default();
    let Some(level) =
        level_state(objects, level).filter(|it| !it.world.is_null() && !it.is_leaving)
    else {
        return;
    };
    let (actor, world, stage) = (retype(actor), level.world, level.stage);
    Driver::run_holding(objects, world, |driver| {
        driver.join_loaded(actor, world);
        if let Some((state, time)) = actor_state_mut(driver.objects, actor).zip(inherited_time) {
            state.creation_time = time;
        }
        let mut subject = Subject::new(driver.objects, actor, world);
        driver.register(&mut subject);
        driver.catch_up(&mut subject, stage);
    });
}

pub(crate) fn on_component_arrival(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = retype(component);
    let Some(actor) = actor_of(objects, component) else { return };
    scene::track_attachment(objects, component);
    let Some(world) = world_if_active(objects, actor) else { return };
    Driver::run_holding(objects, world, |driver| driver.catch_up_component(actor, component));
}

pub(crate) fn on_edit_component(objects: &mut Objects, component: Obj) {
    tick::settings_changed(objects, component);
    scene::track_attachment(objects, retype(component));
}
