//! Applying to the store what systems have done to entities.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::{
    Allow, Changed, ChildOf, Entity, FromWorld, Or, Query, RemovedComponents, Resource, With,
};
use bevy_ecs::system::SystemState;
use bevy_ecs::world::World as Ecs;
use bevy_transform::components::Transform as EntityTransform;
use uclass_actor::{
    Actor, ActorExt, AttachRule, ComponentExt, SceneComponent, SceneComponentExt, Transform,
    WorldError,
};
use uclass_core::{Obj, Objects};

use super::{HashSet, Mirrors, ObjectEntities, Place, from_bevy, is_same};
use crate::Game;

type Written = (With<Mirrors>, Allow<Disabled>, Or<(Changed<EntityTransform>, Changed<ChildOf>)>);
type Detectors = (
    Query<'static, 'static, Entity, Written>,
    RemovedComponents<'static, 'static, Mirrors>,
    RemovedComponents<'static, 'static, ChildOf>,
    RemovedComponents<'static, 'static, EntityTransform>,
);

/// A resource, so that all instances of the system share one place in Bevy's changes.
#[derive(Resource)]
pub(super) struct EntityChanges(SystemState<Detectors>);

impl FromWorld for EntityChanges {
    fn from_world(ecs: &mut Ecs) -> Self {
        EntityChanges(SystemState::new(ecs))
    }
}

/// How entities differ from their links.
#[derive(Default)]
pub(super) struct Differences {
    despawned: Vec<Obj>,
    parents: Vec<(Obj, Option<Entity>)>,
    /// `None` if the entity has lost its transform.
    transforms: Vec<(Obj, Option<Transform>)>,
}

impl EntityChanges {
    pub(super) fn take(ecs: &mut Ecs) -> Differences {
        ecs.resource_scope::<EntityChanges, _>(|ecs, mut changes| {
            let (written, mut despawned, mut unparented, mut unplaced) =
                changes.0.get(ecs).expect("queries and removals are always valid");
            let entities = ecs.resource::<ObjectEntities>();
            let mut found = Differences::default();
            found.despawned.extend(despawned.read().filter_map(|gone| entities.objects.get(&gone)));
            for entity in written.iter().chain(unparented.read()).chain(unplaced.read()) {
                let Some(&object) = entities.objects.get(&entity) else { continue };
                let Ok(entity) = ecs.get_entity(entity) else { continue };
                let agreed = entities.links[&object].place;
                let parent = entity.get().map(ChildOf::parent);
                if parent != entities.get(agreed.parent) {
                    found.parents.push((object, parent));
                }
                let transform = entity.get().map(from_bevy);
                if transform.is_none_or(|transform| !is_same(transform, agreed.transform)) {
                    found.transforms.push((object, transform));
                }
            }
            // An entity can come up twice, and the order of a query depends on Bevy's tables.
            found.parents.sort_unstable_by_key(|&(object, _)| object);
            found.parents.dedup_by_key(|&mut (object, _)| object);
            found.transforms.sort_unstable_by_key(|&(object, _)| object);
            found.transforms.dedup_by_key(|&mut (object, _)| object);
            found
        })
    }
}

/// Gives the objects of all those entities, which have to be put back where the store has not followed.
pub(super) fn apply(game: &mut Game, entities: &ObjectEntities, found: Differences) -> Vec<Obj> {
    let Differences { despawned, mut parents, mut transforms } = found;
    let mut touched = despawned.clone();
    touched.extend(parents.iter().map(|&(object, _)| object));
    touched.extend(transforms.iter().map(|&(object, _)| object));

    // Where both sides have written, the object wins.
    let (objects, world) = (&mut *game.objects, game.world);
    let places = |object| Some((Place::of(objects, world, object)?, entities.links[&object].place));
    parents
        .retain(|&(object, _)| places(object).is_some_and(|(now, old)| now.parent == old.parent));
    transforms.retain(|&(object, _)| {
        places(object).is_some_and(|(now, old)| {
            now.parent == old.parent && is_same(now.transform, old.transform)
        })
    });

    reattach(objects, entities, &parents);
    // The entity of a root component moves relative to its actor's, so actors go first.
    transforms.sort_by_key(|&(object, _)| object.cast::<Actor>(objects).is_none());
    for (object, transform) in transforms {
        if let Some(Err(error)) = transform.map(|transform| place(objects, object, transform)) {
            refuse(objects, object, "Transform", &error.to_string());
        }
    }
    // A component goes with its actor, or stays if that does.
    let gone: HashSet<_> = despawned.iter().copied().collect();
    for object in despawned {
        let owner = object.cast::<SceneComponent>(objects).map(|own| own.owning_actor(objects));
        if Place::of(objects, world, object).is_some()
            && owner.is_none_or(|own| !gone.contains(&own.upcast()))
        {
            object.destroy(objects);
        }
    }
    touched
}

fn place(objects: &mut Objects, object: Obj, transform: Transform) -> Result<(), WorldError> {
    transform.validate()?;
    let Some(component) = scene_component(objects, object) else {
        let actor = object.cast::<Actor>(objects).unwrap_or_default();
        return actor.set_actor_transform(objects, transform);
    };
    let is_root = is_root(objects, object);
    let relative = &mut objects[component].relative_transform;
    *relative = if is_root { transform.then(*relative) } else { transform };
    Ok(())
}

fn reattach(objects: &mut Objects, entities: &ObjectEntities, parents: &[(Obj, Option<Entity>)]) {
    let mut moves = Vec::new();
    for &(object, parent) in parents {
        match attachment(objects, entities, object, parent) {
            Ok((child, parent)) => {
                moves.push((object, child, objects[child].attach_parent(), parent))
            }
            Err(reason) => refuse(objects, object, "ChildOf", reason),
        }
    }
    // All leave first, so that a parent and a child can change places.
    for &(_, child, ..) in &moves {
        _ = child.detach_from_component(objects, AttachRule::KeepRelative);
    }
    for (object, child, old, new) in moves {
        if !new.is_null()
            && let Err(error) = child.attach_to_component(objects, new, AttachRule::KeepRelative)
        {
            refuse(objects, object, "ChildOf", &error.to_string());
            _ = child.attach_to_component(objects, old, AttachRule::KeepRelative);
        }
    }
}

/// The components that making `object`'s entity a child of `parent` would attach.
fn attachment(
    objects: &Objects,
    entities: &ObjectEntities,
    object: Obj,
    parent: Option<Entity>,
) -> Result<(Obj<SceneComponent>, Obj<SceneComponent>), &'static str> {
    if is_root(objects, object) {
        return Err("it is a root component, so give the parent to its actor's entity");
    }
    let child = scene_component(objects, object).ok_or("it has no root component")?;
    let Some(parent) = parent else { return Ok((child, Obj::null())) };
    let parent =
        entities.objects.get(&parent).ok_or("the parent is no actor or scene component")?;
    Ok((child, scene_component(objects, *parent).ok_or("the parent has no root component")?))
}

/// The object, or its root if it is an actor.
fn scene_component(objects: &Objects, object: Obj) -> Option<Obj<SceneComponent>> {
    object.cast(objects).or_else(|| object.cast::<Actor>(objects)?.root_component(objects))
}

fn is_root(objects: &Objects, object: Obj) -> bool {
    let component = object.cast::<SceneComponent>(objects);
    component.is_some_and(|own| own.owning_actor(objects).root_component(objects) == component)
}

fn refuse(objects: &Objects, object: Obj, component: &str, reason: &str) {
    let path = objects.path(object).unwrap_or_default();
    tracing::warn!(target: "uclass::bevy", "the `{component}` of `{path}` is put back: {reason}");
}
