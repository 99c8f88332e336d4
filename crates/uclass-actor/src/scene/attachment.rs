//! Changing attach parents: on request, and when a component or an actor comes or goes.

use smallvec::SmallVec;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::index::{self, index_if_large};
use super::transforms::{
    belongs_to, root_of, self_and_ancestors, set_uncollapsed_transform, uncollapsed_transform,
};
use crate::component::actor_of;
use crate::error::check_instance;
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{component_state, component_state_mut, require_cleanup};
use crate::privileged::unchecked::is_inherited;
use crate::world::world_of;
use crate::{Actor, AttachRule, Component, Level, SceneComponent, Transform, WorldError, tick};

pub(crate) fn attach(
    objects: &mut Objects,
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    rule: AttachRule,
) -> Result<(), WorldError> {
    check_instance(objects, child)?;
    check_instance(objects, parent)?;
    let (world, parents_world) = (world_of(objects, child), world_of(objects, parent));
    if world != parents_world {
        let (stranger, world) =
            if world.is_null() { (child, parents_world) } else { (parent, world) };
        return Err(WorldError::not_in(objects, stranger, world));
    }
    let actor = actor_of(objects, parent.upcast()).unwrap_or_default();
    if objects.is_being_destroyed(parent) || objects.is_being_destroyed(actor) {
        return Err(WorldError::torn_down(objects, parent));
    }
    if hangs_from(objects, parent, child, !world.is_null()) {
        let (child, parent) = (path_of(objects, child), path_of(objects, parent));
        return Err(WorldError::AttachmentCycle { child, parent });
    }
    set_parent(objects, child, parent, rule);
    Ok(())
}

/// Whether `low` is `high` or attached below it.
///
/// The way up from `low` is no longer than `high` has descendants, so a long one is given up when
/// those run out. Only a world knows a component's children in other actors.
fn hangs_from(
    objects: &mut Objects,
    low: Obj<SceneComponent>,
    high: Obj<SceneComponent>,
    is_in_world: bool,
) -> bool {
    const SHORT_WAY: usize = 16;
    if self_and_ancestors(objects, low).nth(SHORT_WAY).is_some() {
        index_if_large(objects, actor_of(objects, high.upcast()).unwrap_or_default());
    }
    let mut descendants = SmallVec::<[_; 4]>::from_elem(high, 1);
    for (steps, (ancestor, _)) in self_and_ancestors(objects, low).enumerate() {
        if ancestor == high {
            return true;
        } else if is_in_world && steps >= SHORT_WAY {
            let Some(descendant) = descendants.pop() else { return false };
            descendants.extend(children(objects, descendant));
        }
    }
    false
}

pub(crate) fn detach(objects: &mut Objects, child: Obj<SceneComponent>, rule: AttachRule) {
    if objects.get(child).is_some_and(|child| !child.attach_parent.is_null()) {
        set_parent(objects, child, Obj::null(), rule);
    }
}

fn set_parent(
    objects: &mut Objects,
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    rule: AttachRule,
) {
    if !child.is_valid(objects) {
        return;
    }
    let before = (rule == AttachRule::KeepWorld).then(|| uncollapsed_transform(objects, child));
    let old = std::mem::replace(&mut objects[child].attach_parent, parent);
    let extras =
        component_state_mut(objects, old.upcast()).and_then(|record| record.extras.as_mut());
    extras.map(|extras| extras.attached.swap_remove(&child));
    track_attachment(objects, child.upcast());
    if let Some(before) = before.flatten() {
        set_uncollapsed_transform(objects, child, before);
    } else if rule == AttachRule::SnapToTarget {
        objects[child].relative_transform = Transform::IDENTITY;
    }
}

/// To be called when the component's `attach_parent` may have changed. It notes the component on a
/// parent in another actor, and orders its tick after the parent's.
pub(crate) fn track_attachment(objects: &mut Objects, component: Obj<Component>) {
    let Some(child) = component.cast::<SceneComponent>(objects) else { return };
    let (parent, actor) = (objects[child].attach_parent.upcast(), actor_of(objects, component));
    index::note_parent(objects, actor.unwrap_or_default(), child);
    if !parent.is_null()
        && actor.is_none_or(|own| actor_of(objects, parent) != Some(own))
        && !objects.is_template(parent)
        && let Some(state) = component_state_mut(objects, parent)
    {
        state.extras_mut().attached.insert(child);
        require_cleanup(objects, component);
        require_cleanup(objects, parent);
    }
    tick::follow_attachment(objects, child);
}

pub(crate) fn children_in_other_actors(
    objects: &Objects,
    parent: Obj<Component>,
) -> impl Iterator<Item = Obj<SceneComponent>> {
    let extras = component_state(objects, parent).and_then(|state| state.extras.as_deref());
    let noted = extras.into_iter().flat_map(|extras| extras.attached.iter().copied());
    noted.filter(move |&child| {
        objects.get(child).is_some_and(|child| child.attach_parent.upcast() == parent)
    })
}

pub(crate) fn parent_in_other_actor(
    objects: &Objects,
    child: Obj<SceneComponent>,
) -> Option<Obj<SceneComponent>> {
    let parent = objects.get(child)?.attach_parent;
    let extras = component_state(objects, parent.upcast())?.extras.as_ref()?;
    extras.attached.contains(&child).then_some(parent)
}

/// Puts these of the component's children in other actors first, in this order.
pub(crate) fn order_children(
    objects: &mut Objects,
    parent: Obj<Component>,
    first: &[Obj<SceneComponent>],
) {
    let extras = component_state_mut(objects, parent).and_then(|record| record.extras.as_mut());
    if let Some(attached) = extras.map(|extras| &mut extras.attached) {
        let first = first.iter().filter(|&child| attached.contains(child));
        *attached = first.chain(attached.iter()).copied().collect();
    }
}

pub(crate) fn children(objects: &Objects, parent: Obj<SceneComponent>) -> Vec<Obj<SceneComponent>> {
    let actor = actor_of(objects, parent.upcast()).unwrap_or_default();
    let mut children = index::own_children(objects, actor, parent);
    children.extend(children_in_other_actors(objects, parent.upcast()));
    children
}

/// Undoes the component's attachments to other actors than its `own`. Its children stay where they
/// are, and it follows `own_rule`.
pub(crate) fn detach_from_others(
    objects: &mut Objects,
    component: Obj<Component>,
    own: Obj<Actor>,
    own_rule: AttachRule,
) {
    let Some(component) = component.cast::<SceneComponent>(objects) else { return };
    let children = children_in_other_actors(objects, component.upcast());
    let leaving: Vec<_> = children.filter(|&child| !belongs_to(objects, child, own)).collect();
    leaving.into_iter().for_each(|child| detach(objects, child, AttachRule::KeepWorld));
    let parent = objects[component].attach_parent;
    if !parent.is_null() && !belongs_to(objects, parent, own) {
        detach(objects, component, own_rule);
    }
}

/// Gives each child that it detaches, with the parent and the relative transform that it had.
pub(crate) fn detach_from_other_levels(
    objects: &mut Objects,
    component: Obj<Component>,
    own: Obj<Level>,
) -> Vec<(Obj<SceneComponent>, Obj<SceneComponent>, Transform)> {
    let Some(scene) = component.cast::<SceneComponent>(objects) else { return Vec::new() };
    let is_foreign = |other: Obj<SceneComponent>| {
        !other.is_null() && enclosing(objects, other.upcast()) != Some(own)
    };
    let children = children_in_other_actors(objects, component).filter(|&child| is_foreign(child));
    let severed = children.chain(is_foreign(objects[scene].attach_parent).then_some(scene));
    let severed: Vec<_> = severed
        .map(|child| (child, objects[child].attach_parent, objects[child].relative_transform))
        .collect();
    severed.iter().for_each(|&(child, ..)| detach(objects, child, AttachRule::KeepWorld));
    severed
}

/// Takes a component that is being destroyed alone out of the tree. Nothing moves: its children go
/// to its parent if that is in their actor, and the first child of a root becomes the root.
pub(crate) fn remove_from_tree(objects: &mut Objects, component: Obj<Component>) {
    let Some(component) = component.cast::<SceneComponent>(objects) else { return };
    let actor = actor_of(objects, component.upcast()).unwrap_or_default();
    index_if_large(objects, actor);
    let is_root = root_of(objects, actor) == Some(component);
    if is_root && let Some(placement) = uncollapsed_transform(objects, component) {
        objects[actor].rootless_transform = placement;
    }
    let parent = objects[component].attach_parent;
    let mut new_parent = Some(parent).filter(|&parent| belongs_to(objects, parent, actor));
    for child in children(objects, component) {
        if !belongs_to(objects, child, actor) {
            detach(objects, child, AttachRule::KeepWorld);
            continue;
        }
        set_parent(objects, child, new_parent.unwrap_or(parent), AttachRule::KeepWorld);
        if new_parent.is_none() && is_root {
            (new_parent, objects[actor].root) = (Some(child), child);
        }
    }
    if !belongs_to(objects, parent, actor) {
        detach(objects, component, AttachRule::KeepWorld);
    }
}

/// Gives a component that was just added to `actor`, whose root was `root`, its place in the tree.
pub(crate) fn place_added(
    objects: &mut Objects,
    actor: Obj<Actor>,
    component: Obj<Component>,
    root: Option<Obj<SceneComponent>>,
) {
    index_if_large(objects, actor);
    let Some(added) = component.cast::<SceneComponent>(objects) else { return };
    match (objects[added].attach_parent.is_null(), root, objects.get(actor)) {
        (true, Some(root), _) => {
            objects[added].attach_parent = root;
            index::note_parent(objects, actor, added);
        }
        (true, None, Some(&Actor { rootless_transform, .. })) => {
            let relative = &mut objects[added].relative_transform;
            *relative = relative.then(rootless_transform);
        }
        _ => track_attachment(objects, component),
    }
}

/// An attachment that is kept while one of its ends is being replaced.
pub(crate) struct Attachment {
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    relative_transform: Transform,
}

/// The attachments of constructed `components` that constructing does not make again: those across
/// actors, and those of components that were added to the actor.
pub(crate) fn lasting_attachments(
    objects: &Objects,
    components: &[Obj<Component>],
) -> Vec<Attachment> {
    let hangs_elsewhere = |child: &Obj<SceneComponent>| {
        let parent = actor_of(objects, objects[*child].attach_parent.upcast());
        parent.is_some_and(|parent| !belongs_to(objects, *child, parent))
    };
    let scene = components.iter().filter_map(|component| component.cast(objects));
    let own = scene.clone().filter(hangs_elsewhere);
    let others = scene.flat_map(|parent| children(objects, parent));
    let was_added = |child: &Obj<SceneComponent>| {
        !objects[*child].made_by_construction && !is_inherited(objects, child.upcast())
    };
    let others = others.filter(|child| was_added(child) || hangs_elsewhere(child));
    let attachment = |child: Obj<SceneComponent>| {
        let SceneComponent { attach_parent: parent, relative_transform, .. } = objects[child];
        Attachment { child, parent, relative_transform }
    };
    own.chain(others).map(attachment).collect()
}

/// Makes each attachment again between the successors of its ends, where both exist.
pub(crate) fn restore_attachments(
    objects: &mut Objects,
    attachments: Vec<Attachment>,
    successor: impl Fn(Obj) -> Obj,
) {
    for attachment in attachments {
        let [child, parent] =
            [attachment.child, attachment.parent].map(|end| retype(successor(end.upcast())));
        if attach(objects, child, parent, AttachRule::KeepRelative).is_ok() {
            objects[child].relative_transform = attachment.relative_transform;
        }
    }
}

/// Makes `root` the actor's root if it hangs from an added component that has stood in for it while
/// the actor was constructed again. The other constructed components there go with it.
pub(crate) fn reinstate_root(objects: &mut Objects, actor: Obj<Actor>, root: Obj<SceneComponent>) {
    let Some(stand_in) = root_of(objects, actor).filter(|&stand_in| {
        objects.get(root).is_some_and(|root| root.attach_parent == stand_in)
            && !objects[stand_in].made_by_construction
            && !is_inherited(objects, stand_in.upcast())
    }) else {
        return;
    };
    detach(objects, root, AttachRule::KeepWorld);
    objects[actor].root = root;
    for child in index::own_children(objects, actor, stand_in) {
        if objects[child].made_by_construction {
            set_parent(objects, child, root, AttachRule::KeepRelative);
        }
    }
}
