//! Changes to a world's objects that skip the store's checks and hooks.
//!
//! The public `reparent`, `duplicate` and `revert` ask the supervisors or run hooks. The supervisors
//! exist to stop anyone but a world from moving its levels and actors, and a world makes these
//! changes in the middle of its own steps, where no hook may see them half done.

use uclass_core::__private::privileged;
use uclass_core::{Error, Obj, Objects};

use crate::{Actor, Component, Level, World};

pub(crate) use privileged::{
    ObjectMap, Original, Originals, Overseer, add_leaves_at, is_inherited, keep_originals,
    leaf_name, leaf_refers_to, newest_subobjects, post_load, redirect, set_loaded, set_overseer,
    subobjects_after,
};

/// The tree of `root`, with each object after all that are inside it.
#[inline]
pub(crate) fn inner_first(objects: &Objects, root: Obj) -> impl Iterator<Item = Obj> {
    privileged::inner_first_after(objects, root, Obj::null())
}

/// Moves a level inside `world`, or with null to the top level. A taken name gets a new number.
pub(crate) fn move_level(objects: &mut Objects, level: Obj<Level>, world: Obj<World>) {
    privileged::relocate(objects, level, world.upcast());
}

/// Moves an actor that plays on through a travel into `outer`, whose `post_load` is to pass it over.
pub(crate) fn move_kept_actor(objects: &mut Objects, actor: Obj<Actor>, outer: Obj) {
    privileged::relocate(objects, actor, outer);
    privileged::skip_post_load(objects, actor);
}

/// Moves what a constructed component holds into its successor, or with null to the top level.
pub(crate) fn move_belonging(objects: &mut Objects, belonging: Obj, component: Obj) {
    privileged::relocate(objects, belonging, component);
}

/// Makes a level or an actor that merely lies inside its outer a subobject, which that keeps alive.
pub(crate) fn adopt(objects: &mut Objects, level_or_actor: Obj) {
    privileged::set_owned(objects, level_or_actor);
}

/// Duplicates a world. `prepare` gets each original with its copy, the world first, before any hook.
pub(crate) fn duplicate_world(
    objects: &mut Objects,
    world: Obj<World>,
    mut prepare: impl FnMut(&mut Objects, &[(Obj, Obj)]),
) -> Result<(), Error> {
    privileged::duplicate_with(objects, &[world.upcast()], None, &mut prepare).map(drop)
}

/// Reverts the `rootless_transform` of an actor whose root has taken its placement over.
pub(crate) fn revert_rootless_transform(objects: &mut Objects, actor: Obj<Actor>) {
    privileged::forget_override(objects, actor, "rootless_transform");
}

/// Unpins what `on_construction` has set through reflection, so that it is not taken for an edit.
pub(crate) fn unpin_constructed(objects: &mut Objects, component: Obj<Component>) {
    privileged::unpin_all(objects, component);
}
