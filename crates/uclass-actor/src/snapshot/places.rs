//! Keeping actors where they were saved, although the game has since lost an actor's attach parent
//! or given the actor a root component. Both run when the saved values are in place.

use uclass_core::{Obj, Objects};

use super::Place;
use crate::handles::path_of;
use crate::lifecycle::{RestoreReport, components_in};
use crate::privileged::unchecked;
use crate::{Actor, SceneComponent, Transform, scene};

/// Puts a component whose attach parent is gone where it was in the world.
pub(crate) fn keep_detached_place(
    objects: &mut Objects,
    child: Obj<SceneComponent>,
    place: &Place,
    report: &mut RestoreReport,
) {
    // If the old parent is still there, the level's file has taken the child off it.
    if objects.get(child).is_some_and(|child| !child.attach_parent().is_valid(objects))
        && place.parent.upgrade(objects).is_none()
    {
        objects[child].relative_transform = place.world_transform;
        report.detached.push(child);
        report.warnings.push(format!(
            "`{}` is detached and stays where it was, since its attach parent is gone",
            path_of(objects, child)
        ));
    }
}

/// Moves `root`, which is newer than the save of its actor, to that actor's saved place.
pub(crate) fn keep_rootless_place(
    objects: &mut Objects,
    (actor, root): (Obj<Actor>, Obj<SceneComponent>),
    is_saved: &dyn Fn(Obj) -> bool,
    is_placeholder: &dyn Fn(Obj) -> bool,
    report: &mut RestoreReport,
) {
    let placement = objects[actor].rootless_transform;
    let is_saved_scene =
        |inner: Obj| is_saved(inner) && inner.cast::<SceneComponent>(objects).is_some();
    // If one of its subobjects is a placeholder, that may have been its root.
    let had_root = components_in(objects, actor.upcast())
        .any(|inner| is_saved_scene(inner.upcast()))
        || placement == Transform::IDENTITY && objects.subobjects(actor).any(is_placeholder);
    if had_root {
        report.warnings.push(format!(
            "`{}` has the new root `{}`, which does not get the saved transform of the old one",
            path_of(objects, actor),
            objects.name(root).unwrap_or_default()
        ));
    } else if scene::has_own_rootless_transform(objects, actor) {
        // The root's own transform has the level file's placement in it, so start from its default.
        let archetype =
            objects.archetype(root).and_then(|template| template.cast::<SceneComponent>(objects));
        let default =
            archetype.map(|template| objects[template].relative_transform).unwrap_or_default();
        objects[root].relative_transform = default.then(placement);
        unchecked::revert_rootless_transform(objects, actor);
    }
}
