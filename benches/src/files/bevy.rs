//! Bevy: a `DynamicWorld` through postcard, with serde registered for every component.

use std::any::TypeId;
use std::array;
use std::marker::PhantomData;

use anyhow::Result;
use bevy_asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{ChildOf, Children, Component, Entity, Name, ReflectComponent, World};
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, TypeRegistry};
use bevy_world_serialization::DynamicWorld;
use bevy_world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use super::mixed::{Mixed, NAMES, position_of};
use super::{Sample, Storage, Tree};
use crate::payload::{Body, PART_NAMES, PARTS, PartBody};

pub struct Bevy<S> {
    world: World,
    registry: TypeRegistry,
    entities: EntityHashMap<Entity>,
    sample: PhantomData<S>,
}

/// A sample as entities.
pub trait InWorld: Sample + Sized + 'static {
    fn register(registry: &mut TypeRegistry);
    fn spawn(self, world: &mut World);
    /// `None` if no whole sample starts at `entity`.
    fn read(world: &World, entity: Entity) -> Option<Self>;
}

#[derive(Component, Reflect, Serialize, Deserialize, Clone)]
#[reflect(Component, Serialize, Deserialize, Clone, no_auto_register)]
struct Root {
    body: Body,
    label: String,
    items: Vec<u32>,
    #[entities]
    parts: [Entity; PARTS],
}

#[derive(Component, Reflect, Serialize, Deserialize, Clone)]
#[reflect(Component, Serialize, Deserialize, Clone, no_auto_register)]
struct Part {
    body: PartBody,
    #[entities]
    sibling: Entity,
}

/// Opaque, so that Bevy hands all of it to serde and to `Clone` in one call.
#[derive(Component, Reflect, Serialize, Deserialize, Clone)]
#[reflect(opaque, Component, Serialize, Deserialize, Clone, no_auto_register)]
struct Unit(Mixed<String>);

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, _: AssetPath<'static>) -> UntypedHandle {
        unreachable!("the samples refer to no asset")
    }
}

impl InWorld for Tree {
    fn register(registry: &mut TypeRegistry) {
        registry.register::<Root>();
        registry.register::<Part>();
        registry.register::<Name>();
        registry.register::<ChildOf>();
        registry.register::<Children>();
    }

    fn spawn(self, world: &mut World) {
        let Tree { body, label, items, parts, children } = self;
        let root = world.spawn_empty().id();
        let own = PART_NAMES.map(|name| world.spawn((Name::new(name), ChildOf(root))).id());
        world.entity_mut(root).insert(Root { body, label, items, parts: parts.map(|at| own[at]) });
        for (part, (body, sibling)) in own.into_iter().zip(children) {
            world.entity_mut(part).insert(Part { body, sibling: own[sibling] });
        }
    }

    fn read(world: &World, entity: Entity) -> Option<Tree> {
        let root = world.get::<Root>(entity)?;
        let children: [Entity; PARTS] = world.get::<Children>(entity)?[..].try_into().ok()?;
        let position = |part| children.iter().position(|&child| child == part).unwrap_or(PARTS);
        let is_named =
            |(&child, name)| world.get::<Name>(child).is_some_and(|own| own.as_str() == name);
        children.iter().zip(PART_NAMES).all(is_named).then_some(())?;
        let parts =
            children.iter().map(|&child| world.get::<Part>(child)).collect::<Option<Vec<_>>>()?;
        Some(Tree {
            body: root.body,
            label: root.label.clone(),
            items: root.items.clone(),
            parts: root.parts.map(position),
            children: array::from_fn(|at| (parts[at].body, position(parts[at].sibling))),
        })
    }
}

impl InWorld for Mixed {
    fn register(registry: &mut TypeRegistry) {
        registry.register::<Unit>();
    }

    fn spawn(self, world: &mut World) {
        world.spawn(Unit(self.with_names(|position| NAMES[position].into())));
    }

    fn read(world: &World, entity: Entity) -> Option<Mixed> {
        Some(world.get::<Unit>(entity)?.0.clone().with_names(|name| position_of(&name)))
    }
}

impl<S: InWorld> Storage for Bevy<S> {
    type Sample = S;
    const NAME: &'static str = "bevy";

    fn empty() -> Self {
        let mut registry = TypeRegistry::new();
        S::register(&mut registry);
        let entities = EntityHashMap::default();
        Bevy { world: World::new(), registry, entities, sample: PhantomData }
    }

    fn add(&mut self, samples: impl Iterator<Item = S>) -> Result<()> {
        samples.for_each(|sample| sample.spawn(&mut self.world));
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        let dynamic = DynamicWorld::from_world_with(&self.world, &self.registry);
        Ok(postcard::to_stdvec(&DynamicWorldSerializer::new(&dynamic, &self.registry))?)
    }

    fn load(&mut self, bytes: Vec<u8>) -> Result<()> {
        let seed =
            WorldDeserializer { type_registry: &self.registry, load_from_path: &mut NoAssets };
        let dynamic = seed.deserialize(&mut postcard::Deserializer::from_bytes(&bytes))?;
        Ok(dynamic.write_to_world_with(&mut self.world, &mut self.entities, &self.registry)?)
    }

    fn samples(&self) -> Result<Vec<S>> {
        Ok(self.entities.values().filter_map(|&entity| S::read(&self.world, entity)).collect())
    }

    fn clear(&mut self) {
        for (_, entity) in self.entities.drain() {
            _ = self.world.try_despawn(entity);
        }
    }
}
