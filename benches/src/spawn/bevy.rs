//! Bevy: a resolved scene for flat objects, and the entity cloner for trees.

use std::array;
use std::marker::PhantomData;

use anyhow::{Context, Result, ensure};
use bevy_ecs::bundle::BundleScratch;
use bevy_ecs::entity::{EntityCloner, EntityHashMap};
use bevy_ecs::prelude::{ChildOf, Children, Component, Entity, Name, World};
use bevy_scene::{ResolvedScene, ResolvedSceneRoot};

use super::Spawner;
use super::check::{self, PartView, RootView};
use super::knight::{DAMAGE, HEALTH};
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

pub type Tree = Cloning<Root>;
pub type Knights = Cloning<Knight>;

/// Clones an entity that has a `T`, with its children.
pub struct Cloning<T> {
    world: World,
    template: Entity,
    cloner: EntityCloner,
    copies: EntityHashMap<Entity>,
    root: PhantomData<T>,
}

/// The component of a tree's root.
pub trait Model: Component {
    /// Gives `template` its children, and returns its own component.
    fn build(world: &mut World, template: Entity) -> Self;

    fn check(&self, world: &World, instance: Entity) -> Result<()>;
}

#[derive(Component, Clone)]
pub struct Root {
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

impl<T: Model> Spawner for Cloning<T> {
    const NAME: &'static str = "bevy";

    type Handle = Entity;

    fn new() -> Result<Self> {
        let mut world = World::new();
        // Components are cloned in this order, and cloning `Children` is what maps the children.
        // Were `T` first, its references would keep pointing at the template.
        world.register_component::<Children>();

        let template = world.spawn_empty().id();
        let root = T::build(&mut world, template);
        world.entity_mut(template).insert(root);

        let mut builder = EntityCloner::build_opt_out(&mut world);
        builder.linked_cloning(true);
        let cloner = builder.finish();
        Ok(Self { world, template, cloner, copies: EntityHashMap::new(), root: PhantomData })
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
        self.world.get::<T>(instance).context("a root is missing")?.check(&self.world, instance)
    }
}

fn is_child(world: &World, child: Entity, parent: Entity, name: &str) -> bool {
    world.get::<Name>(child).is_some_and(|own| own.as_str() == name)
        && world.get::<ChildOf>(child).is_some_and(|own| own.parent() == parent)
}

impl Model for Root {
    fn build(world: &mut World, template: Entity) -> Self {
        let parts: [Entity; PARTS] = array::from_fn(|_| world.spawn(ChildOf(template)).id());
        for (index, name) in PART_NAMES.into_iter().enumerate() {
            let part = Part { body: payload::part_body(index), sibling: parts[sibling_of(index)] };
            world.entity_mut(parts[index]).insert((part, Name::new(name)));
        }
        Root { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts }
    }

    fn check(&self, world: &World, instance: Entity) -> Result<()> {
        let Root { body, label, items, parts } = self;
        check::tree(Some(RootView { body, label, items, parts: *parts }), |handle, name| {
            let (part, in_place) =
                (world.get::<Part>(handle)?, is_child(world, handle, instance, name));
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}

#[derive(Component, Clone)]
pub struct Knight {
    #[entities]
    sword: Entity,
    #[entities]
    foe: Option<Entity>,
    health: f32,
}

#[derive(Component, Clone)]
struct Sword {
    damage: f32,
}

impl Model for Knight {
    fn build(world: &mut World, template: Entity) -> Self {
        let sword = world.spawn((Sword { damage: DAMAGE }, Name::new("Sword"), ChildOf(template)));
        Knight { sword: sword.id(), foe: None, health: HEALTH }
    }

    fn check(&self, world: &World, instance: Entity) -> Result<()> {
        let sword = world.get::<Sword>(self.sword).context("a sword is missing")?;
        ensure!(is_child(world, self.sword, instance, "Sword"), "a knight has another's sword");
        ensure!((self.health, sword.damage) == (HEALTH, DAMAGE), "a knight differs");
        Ok(())
    }
}

fn despawn(world: &mut World, instances: &[Entity]) {
    for &instance in instances {
        world.despawn(instance);
    }
}
