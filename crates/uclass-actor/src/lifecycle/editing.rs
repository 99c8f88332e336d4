//! What template edits, undo and redo mean for actors, components and levels.
//!
//! To a world, parking is leaving and coming back is being added, as with a streamed level.

use uclass_core::__private::ext;
use uclass_core::{Class, Obj, Objects, PropertyInfo};

use super::{Driver, Flags, Stage, Subject, actor_state, components_in, level_state};
use crate::component::actor_of;
use crate::world::world_state;
use crate::{Actor, Component, EndPlayReason, Level, SceneComponent, World, scene, tick};

pub(super) fn why_component_stays(objects: &Objects, component: Obj) -> Option<&'static str> {
    why_actor_stays(objects, actor_of(objects, ext::cast_unchecked(component))?.upcast())
}

pub(super) fn why_actor_stays(objects: &Objects, actor: Obj) -> Option<&'static str> {
    let member = &actor_state(objects, ext::cast_unchecked(actor))?.member;
    if member.stage == Stage::Begun {
        Some("it is in play")
    } else {
        member.flags.contains(Flags::UNFINISHED).then_some("its deferred spawn is not finished")
    }
}

pub(super) fn why_level_stays(objects: &Objects, level: Obj) -> Option<&'static str> {
    let state = level_state(objects, ext::cast_unchecked(level))?;
    (!state.world.is_null()).then_some("it is in a world")
}

pub(crate) fn why_world_stays(objects: &Objects, world: Obj) -> Option<&'static str> {
    world_state(objects, ext::cast_unchecked(world)).map(|_| "it is a world")
}

fn world_if_active(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<World>> {
    actor_state(objects, actor).filter(|it| it.member.is_active()).map(|it| it.member.world)
}

pub(super) fn on_park_actor(objects: &mut Objects, actor: Obj) {
    let actor: Obj<Actor> = ext::cast_unchecked(actor);
    let Some(world) = world_if_active(objects, actor) else { return };
    Driver::run_holding(objects, world, |driver| {
        let mut subject = Subject::new(driver.objects, actor, world);
        driver.end_play(&mut subject, EndPlayReason::RemovedFromWorld);
        // In an undo or a redo, the history itself holds the attachments.
        if ext::is_recording(driver.objects) {
            for component in subject.entangled(driver.objects) {
                scene::detach_from_others(driver.objects, component, actor);
            }
        }
        driver.leave(&mut subject);
        driver.disown(&mut subject);
    });
}

pub(super) fn on_park_component(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = ext::cast_unchecked(component);
    let Some(actor) = actor_of(objects, component) else { return };
    let Some(world) = world_if_active(objects, actor) else { return };
    Driver::run_holding(objects, world, |driver| {
        let mut subject = Subject::new(driver.objects, actor, world).only(component);
        driver.end_parts(&mut subject, EndPlayReason::RemovedFromWorld);
        if ext::is_recording(driver.objects) {
            scene::cut_loose(driver.objects, component);
        }
        tick::forget(driver.objects, component.upcast());
        driver.unregister_parts(&mut subject);
        driver.disown_parts(&mut subject);
    });
}

pub(super) fn on_actor_arrival(objects: &mut Objects, actor: Obj) {
    let level = objects.outer(actor).map(ext::cast_unchecked::<Level>).unwrap_or_default();
    let Some(level) =
        level_state(objects, level).filter(|it| !it.world.is_null() && !it.is_leaving)
    else {
        return;
    };
    let (actor, world, stage) = (ext::cast_unchecked(actor), level.world, level.stage);
    Driver::run_holding(objects, world, |driver| {
        driver.join_loaded(actor, world);
        let mut subject = Subject::new(driver.objects, actor, world);
        driver.register(&mut subject);
        driver.catch_up(&mut subject, stage);
    });
}

pub(super) fn on_component_arrival(objects: &mut Objects, component: Obj) {
    let component: Obj<Component> = ext::cast_unchecked(component);
    let Some(actor) = actor_of(objects, component) else { return };
    let mut scene = components_in(objects, actor.upcast())
        .filter(|it| it.cast::<SceneComponent>(objects).is_some());
    let is_first_root = scene.next() == Some(component) && scene.next().is_none();
    drop(scene);
    if is_first_root && has_default_transform(objects, component) {
        // The actor's placement moves to its first scene component.
        scene::place_added(objects, actor, component, None);
    }
    scene::track_attachment(objects, component);
    let Some(world) = world_if_active(objects, actor) else { return };
    Driver::run_holding(objects, world, |driver| driver.catch_up_component(actor, component));
}

fn has_default_transform(objects: &Objects, component: Obj<Component>) -> bool {
    let transform =
        |it: Obj| Some(objects.get::<SceneComponent>(ext::cast_unchecked(it))?.relative_transform);
    objects.archetype(component).and_then(transform) == transform(component.upcast())
}

pub(super) fn on_edit_component(objects: &mut Objects, component: Obj) {
    tick::settings_changed(objects, component);
    scene::track_attachment(objects, ext::cast_unchecked(component));
}

fn is_placed(objects: &Objects, actor: Obj<Actor>) -> bool {
    objects.outer(actor).is_some_and(|outer| outer.cast::<Level>(objects).is_some())
}

pub(super) fn is_actor_placement(objects: &Objects, actor: Obj, property: &PropertyInfo) -> bool {
    let actor = ext::cast_unchecked(actor);
    property.name() == "rootless_transform"
        && property.declared_by() == Class::of::<Actor>()
        && is_placed(objects, actor)
        && scene::root_of(objects, actor).is_none()
}

pub(super) fn is_component_placement(
    objects: &Objects,
    component: Obj,
    property: &PropertyInfo,
) -> bool {
    let is_root_of = |actor| scene::root_of(objects, actor).map(Obj::upcast) == Some(component);
    property.name() == "relative_transform"
        && property.declared_by() == Class::of::<SceneComponent>()
        && actor_of(objects, ext::cast_unchecked(component))
            .is_some_and(|it| is_placed(objects, it) && is_root_of(it))
}
