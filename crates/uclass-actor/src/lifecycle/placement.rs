//! Keeping an actor's placement apart from templates.
//!
//! An actor's *placement* is where it stands in its level: its root's transform and attach parent,
//! or its `rootless_transform`. Editing a template must not move the actors made from it, even if
//! the edit gives them another root. A template that is made from a placed actor must not take its
//! placement.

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
            .is_some_and(|actor| is_placed(objects, actor) && is_root_of(actor))
}

const IS_PLACE: &str = "it is part of an actor's place in its level, which no template has";
const IS_CONSTRUCTION: &str = "it tells what `on_construction` has done, which no template has had";

/// Why the actor's value of the property may not become its template's.
pub(crate) fn why_actor_keeps(
    objects: &Objects,
    actor: Obj,
    property: &PropertyInfo,
) -> Option<&'static str> {
    match property.name() {
        _ if property.declared_by() != Class::of::<Actor>() => None,
        ROOTLESS => is_placed(objects, retype(actor)).then_some(IS_PLACE),
        "constructed" | "construction" => Some(IS_CONSTRUCTION),
        _ => None,
    }
}

/// Why the component's value of the property may not become its template's.
pub(crate) fn why_component_keeps(
    objects: &Objects,
    component: Obj,
    property: &PropertyInfo,
) -> Option<&'static str> {
    if property.declared_by() == Class::of::<Component>() {
        return (property.name() == "made_by_construction").then_some(IS_CONSTRUCTION);
    }
    let component = component.cast::<SceneComponent>(objects)?;
    let actor = actor_of(objects, component.upcast())?;
    let parent = actor_of(objects, objects[component].attach_parent().upcast());
    let hangs_elsewhere = parent.is_some_and(|parent| parent != actor);
    let moves_actor = is_placed(objects, actor)
        && [scene::root_of(objects, actor), top_of(objects, actor)].contains(&Some(component));
    let is_place = hangs_elsewhere || moves_actor && property.name() == RELATIVE;
    (property.declared_by() == Class::of::<SceneComponent>() && is_place).then_some(IS_PLACE)
}

/// The root, or the last of the actor's own components that a named root hangs from.
fn top_of(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<SceneComponent>> {
    let chain = scene::self_and_ancestors(objects, scene::root_of(objects, actor)?)
        .map(|(component, _)| component);
    chain.take_while(|component| actor_of(objects, component.upcast()) == Some(actor)).last()
}

/// The object whose properties hold the actor's placement.
pub(crate) fn placement_holder(objects: &Objects, actor: Obj) -> Obj {
    top_of(objects, retype(actor)).map_or(actor, Obj::upcast)
}

/// Moves an actor's place, and its attachment to another actor, from `holder` to a new root.
pub(crate) fn carry_placement(writer: &mut PlacementWriter<'_, '_>, actor: Obj, holder: Obj) {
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
    let hangs_elsewhere = actor_of(objects, parent.upcast()).is_some_and(|other| other != actor);
    let is_inherited =
        objects.archetype(old).and_then(|archetype| objects.outer(archetype)).is_some();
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
    objects
        .get::<Component>(retype(component))
        .is_some_and(|component| component.made_by_construction)
}

/// Takes the placement, the owner and the instigator out of a template that was made from `source`.
pub(crate) fn strip_actor_for_template(
    writer: &mut PlacementWriter<'_, '_>,
    source: Obj,
    copy_of: &dyn Fn(Obj) -> Obj,
) {
    let (objects, actor) = (writer.objects(), retype::<Actor>(source));
    let copy =
        |component: Obj<SceneComponent>| retype::<SceneComponent>(copy_of(component.upcast()));
    let is_own =
        |component: &Obj<SceneComponent>| actor_of(objects, component.upcast()) == Some(actor);
    let is_kept = |component: &Obj<SceneComponent>| !copy(*component).is_null();

    // What hangs from a component that is left out goes to the next one up, or else to the root.
    let mut root = scene::root_of(objects, actor).filter(is_kept);
    let mut moves = Vec::new();
    for child in components_in(objects, source)
        .filter_map(|component| component.cast(objects))
        .filter(is_kept)
    {
        let parent = objects[child].attach_parent();
        if is_own(&parent) && !is_kept(&parent) {
            let above = scene::self_and_ancestors(objects, parent).map(|(ancestor, _)| ancestor);
            let new_parent = above.take_while(is_own).find(is_kept);
            let new_parent = new_parent.unwrap_or_else(|| *root.get_or_insert(child));
            let own = scene::uncollapsed_transform(objects, child);
            let space = scene::uncollapsed_space(objects, new_parent);
            let relative = own.zip(space).map(|(own, space)| own.relative_to(space));
            moves.extend(
                relative
                    .filter(|_| new_parent != child)
                    .map(|relative| (child, new_parent, relative)),
            );
        }
    }
    let hangs_elsewhere = root.is_some_and(|root| !is_own(&objects[root].attach_parent()));
    // The transform of an actor outside a level is an ordinary value, which the template keeps.
    let has_place = is_placed(objects, actor);
    for (child, new_parent, relative) in moves {
        writer.set_parent(copy(child), copy(new_parent));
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
    for property in ["constructed", "construction", "owner", "instigator"]
        .into_iter()
        .chain(has_place.then_some(ROOTLESS))
    {
        writer.revert(template, property);
    }
}

/// In a template that was made from a component without its actor, clears what tied it to that actor.
pub(crate) fn strip_component_for_template(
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

/// A component in a cycle of attachments that one of the `changed` objects is in or hangs from.
pub(crate) fn attached_to_itself(objects: &Objects, changed: &[Obj]) -> Option<Obj> {
    let parent = |child: &Obj<SceneComponent>| objects[*child].attach_parent().cast(objects);
    let mut seen = indexmap::IndexSet::new();
    changed.iter().find_map(|object| {
        let chain = std::iter::successors(object.cast(objects), parent);
        // Most chains end soon, and so need no set.
        chain.clone().nth(8)?;
        let first = seen.len();
        let (at, _) = chain.map(|link| seen.insert_full(link)).find(|&(_, is_new)| !is_new)?;
        (at >= first).then(|| seen[at].upcast())
    })
}
