//! An actor's place is its own: no edit of a template moves it, and no template takes it along.

use uclass_core::extend::retype;
use uclass_core::{Class, Obj, Objects, PropertyInfo};

use super::components_in;
use crate::component::actor_of;
use crate::privileged::supervisors::PlacementWriter;
use crate::{Actor, Component, Level, SceneComponent, Transform, scene};

const ROOTLESS: &str = "rootless_transform";
const RELATIVE: &str = "relative_transform";
const PARENT: &str = "attach_parent";

fn is_placed(objects: &Objects, actor: Obj<Actor>) -> bool {
    objects.outer(actor).is_some_and(|outer| outer.cast::<Level>(objects).is_some())
}

pub(crate) fn is_actor_placement(objects: &Objects, actor: Obj, property: &PropertyInfo) -> bool {
    let actor = retype(actor);
    property.name() == ROOTLESS
        && property.declared_by() == Class::of::<Actor>()
        && is_placed(objects, actor)
        && scene::root_of(objects, actor).is_none()
}

pub(crate) fn is_component_placement(
    objects: &Objects,
    component: Obj,
    property: &PropertyInfo,
) -> bool {
    let is_root_of = |actor| scene::root_of(objects, actor).map(Obj::upcast) == Some(component);
    property.name() == RELATIVE
        && property.declared_by() == Class::of::<SceneComponent>()
        && actor_of(objects, retype(component))
            .is_some_and(|it| is_placed(objects, it) && is_root_of(it))
}

/// The root, or the last of the actor's own components that a named root hangs from.
fn top_of(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<SceneComponent>> {
    let chain = scene::chain_from(objects, scene::root_of(objects, actor)?).map(|(it, _)| it);
    chain.take_while(|it| actor_of(objects, it.upcast()) == Some(actor)).last()
}

pub(crate) fn place_holder(objects: &Objects, actor: Obj) -> Obj {
    top_of(objects, retype(actor)).map_or(actor, Obj::upcast)
}

/// Moves an actor's place, and its attachment to another actor, from `holder` to a new root.
pub(crate) fn keep_place(writer: &mut PlacementWriter<'_, '_>, actor: Obj, holder: Obj) {
    let (objects, was_rootless) = (writer.objects(), holder == actor);
    let actor: Obj<Actor> = retype(actor);
    let new = top_of(objects, actor).filter(|new| new.upcast() != holder);
    let Some(new) = new.filter(|_| is_placed(objects, actor)) else { return };
    if was_rootless {
        let placement = objects[new].relative_transform.then(objects[actor].rootless_transform);
        writer.set_transform(new, placement);
        return writer.revert(actor, ROOTLESS);
    }
    let Some(old) = holder.cast::<SceneComponent>(objects) else { return };
    let (placement, parent) = (objects[old].relative_transform, objects[old].attach_parent());
    let hangs_elsewhere = actor_of(objects, parent.upcast()).is_some_and(|it| it != actor);
    let is_inherited = objects.archetype(old).and_then(|it| objects.outer(it)).is_some();
    writer.set_transform(new, placement);
    if hangs_elsewhere {
        writer.set_parent(new, parent);
        writer.revert(old, PARENT);
    }
    if is_inherited {
        writer.revert(old, RELATIVE);
    } else {
        // No template says where it belongs, so it stays where it is and moves with the actor.
        writer.set_parent(old, new);
        writer.set_transform(old, Transform::IDENTITY);
    }
}

pub(crate) fn is_constructed(objects: &Objects, component: Obj) -> bool {
    objects.get::<Component>(retype(component)).is_some_and(|it| it.made_by_construction)
}

/// Does for a template what a spawn does for the copy of a live actor.
pub(crate) fn generalise_actor(
    writer: &mut PlacementWriter<'_, '_>,
    source: Obj,
    copy_of: &dyn Fn(Obj) -> Obj,
) {
    let (objects, actor) = (writer.objects(), retype::<Actor>(source));
    let copy = |it: Obj<SceneComponent>| retype::<SceneComponent>(copy_of(it.upcast()));
    let is_own = |it: &Obj<SceneComponent>| actor_of(objects, it.upcast()) == Some(actor);
    let is_kept = |it: &Obj<SceneComponent>| !copy(*it).is_null();

    // What hangs from a component that is left out goes to the next one up, or else to the root.
    let mut root = scene::root_of(objects, actor).filter(is_kept);
    let mut moves = Vec::new();
    for child in components_in(objects, source).filter_map(|it| it.cast(objects)).filter(is_kept) {
        let parent = objects[child].attach_parent();
        if is_own(&parent) && !is_kept(&parent) {
            let above = scene::chain_from(objects, parent).map(|(it, _)| it);
            let heir = above.take_while(is_own).find(is_kept);
            let heir = heir.unwrap_or_else(|| *root.get_or_insert(child));
            let [own, heirs] = [child, heir].map(|it| scene::world_transform(objects, it));
            let relative = own.zip(heirs).map(|(own, heirs)| own.relative_to(heirs));
            moves.extend(relative.filter(|_| heir != child).map(|it| (child, heir, it)));
        }
    }
    let hangs_elsewhere = root.is_some_and(|root| !is_own(&objects[root].attach_parent()));
    // Outside a level its transform is no place, but a value like any other.
    let has_place = is_placed(objects, actor);
    for (child, heir, relative) in moves {
        writer.set_parent(copy(child), copy(heir));
        writer.set_transform(copy(child), relative);
    }
    if let Some(root) = root.map(copy) {
        if has_place {
            writer.revert(root, RELATIVE);
        }
        if hangs_elsewhere {
            writer.revert(root, PARENT);
        }
    }
    let template: Obj<Actor> = retype(copy_of(source));
    for property in
        ["constructed", "owner", "instigator"].into_iter().chain(has_place.then_some(ROOTLESS))
    {
        writer.revert(template, property);
    }
}

/// A component that is copied without its actor is neither attached nor constructed.
pub(crate) fn generalise_component(
    writer: &mut PlacementWriter<'_, '_>,
    source: Obj,
    copy_of: &dyn Fn(Obj) -> Obj,
) {
    let (objects, copy) = (writer.objects(), copy_of(source));
    let Some(actor) = actor_of(objects, retype(source)) else { return };
    if !copy_of(actor.upcast()).is_null() {
        return;
    }
    if let Some(scene) = source.cast::<SceneComponent>(objects) {
        let has_place = is_placed(objects, actor) && scene::root_of(objects, actor) == Some(scene);
        let copy: Obj<SceneComponent> = retype(copy);
        if copy_of(objects[scene].attach_parent().upcast()).is_null() {
            writer.set_parent(copy, Obj::null());
        }
        if has_place {
            writer.revert(copy, RELATIVE);
        }
    }
    writer.revert(retype::<Component>(copy), "made_by_construction");
}
