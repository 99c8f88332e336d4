//! Where components and actors are in the world, worked out from the chain of attach parents.

use smallvec::SmallVec;
use uclass_core::{Obj, Objects};

use crate::component::actor_of;
use crate::lifecycle::components_in;
use crate::{Actor, SceneComponent, Transform};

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
    objects[component].relative_transform =
        parent.map_or(transform, |parent| transform.relative_to(parent));
}

#[inline]
pub(crate) fn root_of(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<SceneComponent>> {
    let is_own = |component: Obj<SceneComponent>| {
        !component.is_null() && belongs_to(objects, component, actor)
    };
    Some(objects.get(actor)?.root).filter(|&named| is_own(named)).or_else(|| {
        let mut scene =
            components_in(objects, actor.upcast()).filter_map(|component| component.cast(objects));
        scene.find(|&component: &Obj<SceneComponent>| !is_own(objects[component].attach_parent))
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
