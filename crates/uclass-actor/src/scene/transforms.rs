//! Where components and actors are in the world, worked out from the chain of attach parents.
//!
//! A zero in a scale *collapses* all that is attached below onto a plane, a line or a point, and
//! their world transforms no longer tell where they belong. So whatever has to keep a component in
//! place while its parent changes works with *uncollapsed* transforms, which count such a zero as one.

use smallvec::SmallVec;
use uclass_core::{Obj, Objects};

use super::index;
use crate::component::actor_of;
use crate::lifecycle::components_in;
use crate::{Actor, SceneComponent, Transform};

/// A smaller scale collapses as zero does. Dividing by a few such would overflow.
const LEAST_SCALE: f32 = 1e-9;

/// `start` and its ancestors. A plain write can make a cycle, which Brent's method ends.
pub(crate) fn self_and_ancestors(
    objects: &Objects,
    start: Obj<SceneComponent>,
) -> impl Iterator<Item = (Obj<SceneComponent>, &SceneComponent)> {
    let (mut next, mut landmark, mut steps) = (start, Obj::null(), 0_usize);
    std::iter::from_fn(move || {
        let (handle, component) = (next, objects.get(next).filter(|_| next != landmark)?);
        steps += 1;
        if steps.is_power_of_two() {
            landmark = handle;
        }
        next = component.attach_parent;
        Some((handle, component))
    })
}

/// Composes transforms that are listed from a child up to its outermost parent.
pub(crate) fn compose(chain: impl Iterator<Item = Transform>) -> Option<Transform> {
    // From the top down, since composing without shear is not associative.
    let chain: SmallVec<[_; 8]> = chain.collect();
    chain.into_iter().rev().reduce(|parent, child| child.then(parent))
}

pub(crate) fn world_transform(objects: &Objects, start: Obj<SceneComponent>) -> Option<Transform> {
    compose(self_and_ancestors(objects, start).map(|(_, component)| component.relative_transform))
}

#[inline]
pub(crate) fn set_world_transform(
    objects: &mut Objects,
    component: Obj<SceneComponent>,
    transform: Transform,
) {
    let Some(parent) = objects.get(component).map(|child| child.attach_parent) else { return };
    let parent = if parent.is_null() { None } else { world_transform(objects, parent) };
    let relative = &mut objects[component].relative_transform;
    *relative = parent.map_or(transform, |parent| transform.relative_to_or(parent, *relative));
}

/// The uncollapsed space in which the children of `parent` lie.
pub(crate) fn uncollapsed_space(
    objects: &Objects,
    parent: Obj<SceneComponent>,
) -> Option<Transform> {
    let uncollapse = |transform: Transform| {
        let unit = |factor: f32| if factor < 0.0 { -1.0 } else { 1.0 };
        let open = |factor: f32| if factor.abs() < LEAST_SCALE { unit(factor) } else { factor };
        transform.with_scale(transform.scale.map(open))
    };
    let chain = self_and_ancestors(objects, parent);
    compose(chain.map(|(_, component)| uncollapse(component.relative_transform)))
}

/// The component's world transform in the uncollapsed space of its parent. Its own scale may be zero.
pub(crate) fn uncollapsed_transform(
    objects: &Objects,
    component: Obj<SceneComponent>,
) -> Option<Transform> {
    let &SceneComponent { relative_transform, attach_parent, .. } = objects.get(component)?;
    let space = uncollapsed_space(objects, attach_parent);
    Some(space.map_or(relative_transform, |space| relative_transform.then(space)))
}

/// Makes `transform` the [`uncollapsed_transform`] of a live component.
pub(super) fn set_uncollapsed_transform(
    objects: &mut Objects,
    component: Obj<SceneComponent>,
    transform: Transform,
) {
    let space = uncollapsed_space(objects, objects[component].attach_parent);
    let relative = &mut objects[component].relative_transform;
    *relative = space.map_or(transform, |space| transform.relative_to_or(space, *relative));
}

#[inline]
pub(crate) fn root_of(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<SceneComponent>> {
    let is_own = |component: Obj<SceneComponent>| {
        !component.is_null() && belongs_to(objects, component, actor)
    };
    Some(objects.get(actor)?.root).filter(|&named| is_own(named)).or_else(|| {
        let is_top = |component: Obj<SceneComponent>| !is_own(objects[component].attach_parent);
        for (seen, component) in components_in(objects, actor.upcast()).enumerate() {
            if let Some(top) = component.cast(objects).filter(|&scene| is_top(scene)) {
                return Some(top);
            } else if seen == index::FEW {
                return index::find(objects, actor, &is_top);
            }
        }
        None
    })
}

#[inline]
pub(super) fn belongs_to(
    objects: &Objects,
    component: Obj<SceneComponent>,
    actor: Obj<Actor>,
) -> bool {
    objects.outer(component) == Some(actor.upcast())
        || actor_of(objects, component.upcast()) == Some(actor)
}

pub(crate) fn actor_transform(objects: &Objects, actor: Obj<Actor>) -> Option<Transform> {
    match root_of(objects, actor) {
        Some(root) => world_transform(objects, root),
        None => objects.get(actor).map(|actor| actor.rootless_transform),
    }
}

pub(crate) fn set_actor_transform(objects: &mut Objects, actor: Obj<Actor>, transform: Transform) {
    if let Some(root) = root_of(objects, actor) {
        set_world_transform(objects, root, transform);
    } else if let Some(actor) = objects.get_mut(actor) {
        actor.rootless_transform = transform;
    }
}

/// As `actor_transform`, but uncollapsed.
pub(crate) fn placement_of(objects: &Objects, actor: Obj<Actor>) -> Option<Transform> {
    match root_of(objects, actor) {
        Some(root) => uncollapsed_transform(objects, root),
        None => actor_transform(objects, actor),
    }
}

/// Moves the actor back to what [`placement_of`] gave earlier, unless it is still there.
pub(crate) fn restore_placement(objects: &mut Objects, actor: Obj<Actor>, placement: Transform) {
    if placement_of(objects, actor) != Some(placement) {
        match root_of(objects, actor) {
            Some(root) => set_uncollapsed_transform(objects, root, placement),
            None => set_actor_transform(objects, actor, placement),
        }
    }
}
