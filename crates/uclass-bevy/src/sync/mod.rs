//! Keeping entities and objects in step.
//!
//! Each pair has a [`Link`] with the transform and the parent on which both last agreed. A side whose
//! value differs from the link's has written, so the plugin's own writes never come back as changes.
//!
//! | Module | Job |
//! |---|---|
//! | `to_objects` | Applies what systems have done to entities |
//! | `suspects` | Works out from the store's changes which entities may be out of date |
//! | `to_entities` | Makes each of those what its object is now |

mod suspects;
mod to_entities;
mod to_objects;

use std::fmt;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{Component, Entity, Resource};
use bevy_ecs::world::World as Ecs;
use bevy_transform::components::Transform as EntityTransform;
use uclass_actor::{Actor, ActorExt, ComponentExt, ObjWorldExt, SceneComponent, Transform, World};
use uclass_core::extend::retype;
use uclass_core::{Context, Obj, ObjectName, Objects, UClass};

use crate::Game;
use crate::classes::{RuleSet, Rules};
use suspects::Suspects;
use to_objects::EntityChanges;

// Never iterated in its own order, so it needs no random keys.
type HashMap<K, V> = std::collections::HashMap<K, V, std::hash::BuildHasherDefault<ahash::AHasher>>;
type HashSet<K> = std::collections::HashSet<K, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// On the entity of an actor or a scene component: which one. Despawning the entity, or removing this,
/// destroys the object.
#[derive(Component, Debug)]
#[component(immutable)]
pub struct Mirrors(Obj);

impl Mirrors {
    /// The actor or the scene component.
    pub fn object(&self) -> Obj {
        self.0
    }

    /// The object, if it is a live `T`.
    pub fn cast<T: UClass>(&self, cx: &(impl Context + ?Sized)) -> Option<Obj<T>> {
        self.0.cast(cx)
    }
}

/// The entity of each actor and scene component, as of the last [sync](sync_entities).
#[derive(Resource, Default)]
pub struct ObjectEntities {
    links: HashMap<Obj, Link>,
    objects: EntityHashMap<Obj>,
}

impl ObjectEntities {
    /// The object's entity, if it has one.
    pub fn get(&self, object: Obj<impl UClass>) -> Option<Entity> {
        self.links.get(&retype(object)).map(|link| link.entity)
    }
}

impl fmt::Debug for ObjectEntities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectEntities").field("len", &self.links.len()).finish()
    }
}

/// An object's entity, and what the last sync gave it.
struct Link {
    entity: Entity,
    place: Place,
    name: Option<ObjectName>,
    rules: RuleSet,
}

/// Where an object is in the tree of entities.
#[derive(Clone, Copy)]
struct Place {
    parent: Obj,
    transform: Transform,
    /// An actor's root component, or null.
    root: Obj<SceneComponent>,
}

impl Place {
    /// `None` unless it is an actor or a scene component of `world`.
    ///
    /// An actor's entity takes the place of its root component, whose own entity sits at its origin.
    fn of(objects: &Objects, world: Obj<World>, object: Obj) -> Option<Place> {
        (!world.is_null() && object.world(objects) == world).then_some(())?;
        let own = |component: Obj<SceneComponent>, root| {
            let component = &objects[component];
            let parent = component.attach_parent().upcast();
            Place { parent, transform: component.relative_transform, root }
        };
        let alone = |parent, transform| Place { parent, transform, root: Obj::null() };
        if let Some(actor) = object.cast::<Actor>(objects) {
            return Some(match actor.root_component(objects) {
                Some(root) => own(root, root),
                None => alone(Obj::null(), objects[actor].rootless_transform()),
            });
        }
        let component = object.cast::<SceneComponent>(objects)?;
        let actor = component.owning_actor(objects);
        Some(match actor.root_component(objects) == Some(component) {
            true => alone(actor.upcast(), Transform::IDENTITY),
            false => own(component, Obj::null()),
        })
    }
}

/// Compares bits, so that a NaN is no endless change.
fn is_same(one: Transform, other: Transform) -> bool {
    let bits = |Transform { location, rotation, scale, .. }| {
        (location.map(f32::to_bits), rotation.map(f32::to_bits), scale.map(f32::to_bits))
    };
    bits(one) == bits(other)
}

fn from_bevy(transform: &EntityTransform) -> Transform {
    let EntityTransform { translation, rotation, scale } = transform;
    Transform::new(translation.to_array(), rotation.to_array(), scale.to_array())
}

fn to_bevy(transform: Transform) -> EntityTransform {
    let mut converted = EntityTransform::from_translation(transform.location.into());
    let ([x, y, z, w], rotation) = (transform.rotation, &mut converted.rotation);
    (rotation.x, rotation.y, rotation.z, rotation.w) = (x, y, z, w);
    converted.with_scale(transform.scale.into())
}

pub(crate) fn install(ecs: &mut Ecs) {
    ecs.init_resource::<ObjectEntities>();
    ecs.init_resource::<Rules>();
    ecs.init_resource::<Suspects>();
    ecs.init_resource::<EntityChanges>();
}

/// Has the next sync look at every entity, after a change that the store does not report.
pub(crate) fn suspect_all(ecs: &mut Ecs) {
    ecs.resource_mut::<Suspects>().add_all();
}

/// The system that brings objects and entities in step, both ways.
///
/// The plugin runs it before and after the world's frame. Add it wherever else a system needs the other
/// side's changes, as around a physics step between two tick groups.
///
/// # Panics
/// If the app lacks the [`UclassPlugin`](crate::UclassPlugin), or a hook of an object that it destroys panics.
pub fn sync_entities(ecs: &mut Ecs) {
    let changes = EntityChanges::take(ecs);
    let (suspects, is_new_store) = ecs.resource_scope::<Game, _>(|ecs, mut game| {
        ecs.resource_scope::<Suspects, _>(|ecs, mut suspects| {
            let entities = ecs.resource::<ObjectEntities>();
            let is_new_store = suspects.follow_store(&mut game.objects);
            if !is_new_store {
                suspects.add(to_objects::apply(&mut game, entities, changes));
            }
            (suspects.take(&mut game, entities, ecs.resource::<Rules>().len()), is_new_store)
        })
    });
    if is_new_store {
        to_entities::despawn_all(ecs);
    }
    to_entities::update(ecs, &suspects);
}
