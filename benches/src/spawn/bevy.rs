//! Bevy: a resolved scene for flat objects, and the entity cloner for trees.

use std::array;

use anyhow::Result;
use bevy_ecs::bundle::BundleScratch;
use bevy_ecs::entity::{EntityCloner, EntityHashMap};
use bevy_ecs::prelude::{ChildOf, Children, Component, Entity, Name, World};
use bevy_scene::{ResolvedScene, ResolvedSceneRoot};

use super::Spawner;
use super::check::{self, PartView, RootView};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub struct Flat {
    world: World,
    template: ResolvedSceneRoot,
    scratch: BundleScratch,
}

#[derive(Component, Clone, Default)]
struct Plain(Body);

impl Spawner for Flat {
    const NAME: &'static str = "bevy";

    type Handle = Entity;

    fn new() -> Result<Self> {
        // What `ResolvedSceneRoot::resolve` makes of one component, without an asset server.
        let mut scene = ResolvedScene::default();
        scene.insert_template(Plain(payload::body()));
        let template = ResolvedSceneRoot { scene };
        Ok(Self { world: World::new(), template, scratch: BundleScratch::default() })
    }

    #[inline]
    fn spawn(&mut self) -> Entity {
        let mut entity = self.world.spawn_empty();
        self.template.apply(&mut entity, &mut self.scratch).expect("the scene loads no assets");
        entity.id()
    }

    fn destroy(&mut self, instances: &[Entity]) {
        despawn(&mut self.world, instances);
    }

    fn object_count(&self) -> usize {
        self.world.entity_count() as usize
    }

    fn check(&self, instance: Entity) -> Result<()> {
        check::flat(self.world.get::<Plain>(instance).map(|plain| &plain.0))
    }
}

pub struct Tree {
    world: World,
    template: Entity,
    cloner: EntityCloner,
    copies: EntityHashMap<Entity>,
}

#[derive(Component, Clone)]
struct Root {
    body: Body,
    label: String,
    items: Vec<u32>,
    #[entities]
    parts: [Entity; PARTS],
}

#[derive(Component, Clone)]
struct Part {
    body: PartBody,
    #[entities]
    sibling: Entity,
}

impl Spawner for Tree {
    const NAME: &'static str = "bevy";

    type Handle = Entity;

    fn new() -> Result<Self> {
        let mut world = World::new();
        // Components are cloned in this order, and cloning `Children` is what maps the children.
        // Were `Root` first, its references would keep pointing at the template.
        world.register_component::<Children>();

        let template = world.spawn_empty().id();
        let parts: [Entity; PARTS] = array::from_fn(|_| world.spawn(ChildOf(template)).id());
        for (index, name) in PART_NAMES.into_iter().enumerate() {
            let part = Part { body: payload::part_body(index), sibling: parts[sibling_of(index)] };
            world.entity_mut(parts[index]).insert((part, Name::new(name)));
        }
        let root = Root { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts };
        world.entity_mut(template).insert(root);

        let mut builder = EntityCloner::build_opt_out(&mut world);
        builder.linked_cloning(true);
        let cloner = builder.finish();
        Ok(Self { world, template, cloner, copies: EntityHashMap::new() })
    }

    #[inline]
    fn spawn(&mut self) -> Entity {
        self.copies.clear();
        self.copies.insert(self.template, self.world.spawn_empty().id());
        self.cloner.clone_entity_mapped(&mut self.world, self.template, &mut self.copies)
    }

    fn destroy(&mut self, instances: &[Entity]) {
        despawn(&mut self.world, instances);
    }

    fn object_count(&self) -> usize {
        self.world.entity_count() as usize
    }

    fn check(&self, instance: Entity) -> Result<()> {
        let root = self.world.get::<Root>(instance).map(|root| RootView {
            body: &root.body,
            label: &root.label,
            items: &root.items,
            parts: root.parts,
        });
        check::tree(root, |handle, name| {
            let part = self.world.get::<Part>(handle)?;
            let in_place = self.world.get::<Name>(handle)?.as_str() == name
                && self.world.get::<ChildOf>(handle)?.parent() == instance;
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}

fn despawn(world: &mut World, instances: &[Entity]) {
    for &instance in instances {
        world.despawn(instance);
    }
}
