//! One entity for each actor, kept up to date from the change feed.

use std::collections::{HashMap, HashSet};

use bevy_ecs::name::Name as EntityName;
use bevy_ecs::prelude::{Commands, DetectChangesMut, Entity, Query, ResMut, Resource};
use uclass::ObjectChange;
use uclass::prelude::*;

use crate::Game;

/// The actor that an entity mirrors.
#[derive(bevy_ecs::component::Component, Clone, Copy, Debug)]
pub struct ActorHandle(pub Obj<Actor>);

/// The actor's world transform. A renderer would write Bevy's `Transform` in its place.
#[derive(bevy_ecs::component::Component, Clone, Copy, Debug, PartialEq)]
pub struct Placement(pub Transform);

/// The entity of each actor.
#[derive(Resource, Default)]
pub struct Entities {
    by_actor: HashMap<Obj, Entity>,
    world: Obj<World>,
}

impl Entities {
    pub fn of(&self, actor: Obj<impl IsA<Actor>>) -> Option<Entity> {
        self.by_actor.get(&actor.upcast::<Actor>().upcast()).copied()
    }
}

pub(crate) fn update(
    game: ResMut<Game>,
    mut entities: ResMut<Entities>,
    mut mirrored: Query<(&mut Placement, &mut EntityName)>,
    mut commands: Commands,
) {
    let Game { objects, world } = game.into_inner();
    let mut suspects = changed_actors(objects);
    // The feed does not tell of what was there before it was switched on.
    if std::mem::replace(&mut entities.world, *world) != *world {
        objects.set_change_feed(true);
        suspects.extend(entities.by_actor.keys());
        suspects.extend(world.actors::<Actor>(objects).map(Obj::upcast));
    }

    // Each actor is taken as it is now, so it does not matter how many entries it had, or which.
    let mut seen = HashSet::new();
    while let Some(object) = suspects.pop() {
        if !seen.insert(object) {
            continue;
        }
        let Some(actor) = object.cast::<Actor>(objects).filter(|it| it.world(objects) == *world)
        else {
            if let Some(entity) = entities.by_actor.remove(&object) {
                commands.entity(entity).try_despawn();
            }
            continue;
        };
        // What is attached has moved too, without being written to.
        suspects.extend(actor.attached_actors(objects).map(Obj::upcast));
        let placement = Placement(actor.actor_transform(objects).unwrap_or_default());
        let name = objects.name(actor).unwrap_or_default();
        match entities.of(actor).and_then(|entity| mirrored.get_mut(entity).ok()) {
            Some((mut old_placement, mut old_name)) => {
                old_placement.set_if_neq(placement);
                if name != old_name.as_str() {
                    old_name.set(name.to_string());
                }
            }
            None => {
                let bundle = (ActorHandle(actor), placement, EntityName::new(name.to_string()));
                entities.by_actor.insert(object, commands.spawn(bundle).id());
            }
        }
    }
}

/// The objects that may be, or may have been, actors whose entities are out of date.
fn changed_actors(objects: &mut Objects) -> Vec<Obj> {
    let mut actors = Vec::new();
    for change in objects.drain_changes() {
        let (ObjectChange::Created(object)
        | ObjectChange::Changed(object)
        | ObjectChange::Relocated(object)
        | ObjectChange::Destroyed(object)) = change
        else {
            continue;
        };
        if let Some(component) = object.cast::<SceneComponent>(objects) {
            actors.push(component.owning_actor(objects).upcast());
        } else if let Some(level) = object.cast::<Level>(objects) {
            // Streaming moves the level into the world or out of it.
            if matches!(change, ObjectChange::Relocated(_)) {
                actors.extend(level.level_actors::<Actor>(objects).map(Obj::upcast));
            }
        } else {
            actors.push(object);
        }
    }
    actors
}
