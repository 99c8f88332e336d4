//! Bevy: a `DynamicWorld` through postcard, with serde registered for every component.

use std::any::TypeId;
use std::array;

use anyhow::{Context, Result};
use bevy_asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{ChildOf, Children, Component, Entity, Name, ReflectComponent, World};
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, TypeRegistry};
use bevy_world_serialization::DynamicWorld;
use bevy_world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use super::{Storage, Tree};
use crate::payload::{Body, PART_NAMES, PARTS, PartBody};

pub struct Bevy {
    world: World,
    registry: TypeRegistry,
    entities: EntityHashMap<Entity>,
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

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, _: AssetPath<'static>) -> UntypedHandle {
        unreachable!("the trees refer to no asset")
    }
}

impl Bevy {
    fn tree(&self, entity: Entity, root: &Root) -> Option<Tree> {
        let children: [Entity; PARTS] = self.world.get::<Children>(entity)?[..].try_into().ok()?;
        let position = |part| children.iter().position(|&it| it == part).unwrap_or(PARTS);
        let is_named =
            |(&child, name)| self.world.get::<Name>(child).is_some_and(|it| it.as_str() == name);
        children.iter().zip(PART_NAMES).all(is_named).then_some(())?;
        let parts =
            children.iter().map(|&it| self.world.get::<Part>(it)).collect::<Option<Vec<_>>>()?;
        Some(Tree {
            body: root.body,
            label: root.label.clone(),
            items: root.items.clone(),
            parts: root.parts.map(position),
            children: array::from_fn(|at| (parts[at].body, position(parts[at].sibling))),
        })
    }
}

impl Storage for Bevy {
    const NAME: &'static str = "bevy";

    fn empty() -> Self {
        let mut registry = TypeRegistry::new();
        registry.register::<Root>();
        registry.register::<Part>();
        registry.register::<Name>();
        registry.register::<ChildOf>();
        registry.register::<Children>();
        Bevy { world: World::new(), registry, entities: EntityHashMap::default() }
    }

    fn add(&mut self, trees: impl Iterator<Item = Tree>) -> Result<()> {
        for Tree { body, label, items, parts, children } in trees {
            let root = self.world.spawn_empty().id();
            let own =
                PART_NAMES.map(|name| self.world.spawn((Name::new(name), ChildOf(root))).id());
            self.world.entity_mut(root).insert(Root {
                body,
                label,
                items,
                parts: parts.map(|at| own[at]),
            });
            for (part, (body, sibling)) in own.into_iter().zip(children) {
                self.world.entity_mut(part).insert(Part { body, sibling: own[sibling] });
            }
        }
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

    fn trees(&self) -> Result<Vec<Tree>> {
        let roots =
            self.entities.values().filter_map(|&it| Some((it, self.world.get::<Root>(it)?)));
        roots.map(|(entity, root)| self.tree(entity, root).context("a tree is not whole")).collect()
    }

    fn clear(&mut self) {
        for (_, entity) in self.entities.drain() {
            _ = self.world.try_despawn(entity);
        }
    }
}
