//! Putting the actors of a new load of a level in their places, which is no change of play's.

use uclass_actor::persist::migrate_placement;
use uclass_actor::prelude::*;
use uclass_core::extend::Column;
use uclass_core::{Obj, Objects};

/// Beside a level whose actors have their places.
struct Done;

impl Column for Done {}

/// Beside an actor or a component whose own transform is not its file's, but this.
struct Placed(Transform);

impl Column for Placed {}

pub(super) fn is_done(objects: &Objects, level: Obj<Level>) -> bool {
    objects.column::<Done>(level).is_some()
}

pub(crate) fn mark_done(objects: &mut Objects, level: Obj<Level>) {
    _ = objects.insert_column(level, Done);
}

/// The property that holds the object's own transform, with its value.
fn own_transform(objects: &Objects, object: Obj) -> Option<(&'static str, Transform)> {
    match object.cast::<SceneComponent>(objects) {
        Some(component) => Some(("relative_transform", objects[component].relative_transform)),
        None => Some((
            "rootless_transform",
            objects.get(object.cast::<Actor>(objects)?)?.rootless_transform(),
        )),
    }
}

/// Migrates an actor's placement, and moves it by its level's offset unless it hangs from another.
pub(crate) fn place(objects: &mut Objects, object: Obj) {
    let Some(actor) = object.cast::<Actor>(objects) else { return };
    let level = objects.outer(actor).and_then(|level| level.cast::<Level>(objects));
    let offset =
        level.map(|level| objects[level].offset()).filter(|&offset| offset != Transform::IDENTITY);
    if offset.is_none() && objects[actor].rootless_transform() == Transform::IDENTITY {
        return;
    }
    let root = actor.root_component(objects);
    let holders = [Some(object), root.map(Obj::upcast)];
    let before = holders.map(|holder| own_transform(objects, holder?));
    migrate_placement(objects, actor);
    offset.inspect(|&offset| shift(objects, actor, offset));
    for (holder, before) in holders.into_iter().flatten().zip(before) {
        if let Some((_, now)) = own_transform(objects, holder).filter(|&now| Some(now) != before) {
            _ = objects.insert_column(holder, Placed(now));
        }
    }
}

pub(crate) fn shift(objects: &mut Objects, actor: Obj<Actor>, offset: Transform) {
    if let Some(place) = actor.actor_transform(objects)
        && actor.root_component(objects).is_none_or(|root| objects[root].attach_parent().is_null())
    {
        // What a file gives need not be a valid transform, and then it stays.
        _ = actor.set_actor_transform(objects, place.then(offset));
    }
}

/// The offset by which the level's actors have been moved, if they have.
pub(crate) fn applied_offset(objects: &Objects, level: Obj<Level>) -> Option<Transform> {
    Some(objects[level].offset()).filter(|&it| it != Transform::IDENTITY && is_done(objects, level))
}

/// The property that `place` has changed in the object, if any, and whether play has changed it since.
pub(crate) fn change_since(objects: &Objects, object: Obj) -> Option<(&'static str, bool)> {
    let Placed(placed) = objects.column(object)?;
    own_transform(objects, object).map(|(property, now)| (property, now != *placed))
}

/// For an object that has got the content of its staged twin.
pub(crate) fn take_over(objects: &mut Objects, staged: Obj, kept: Obj) {
    match objects.remove_column::<Placed>(staged) {
        Some(placed) => _ = objects.insert_column(kept, placed),
        None => _ = objects.remove_column::<Placed>(kept),
    }
    kept.cast(objects).into_iter().for_each(|level| mark_done(objects, level));
}
