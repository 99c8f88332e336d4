//! hecs, with one component an object, spawned as static tuples.

use std::{array, iter};

use anyhow::Result;
use hecs::{Entity, World};

use super::check::{self, PartView, RootView};
use super::{BatchSpawner, Spawner};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub struct Flat {
    world: World,
    template: Body,
}

impl Spawner for Flat {
    const NAME: &'static str = "hecs";

    type Handle = Entity;

    fn new() -> Result<Self> {
        Ok(Self { world: World::new(), template: payload::body() })
    }

    #[inline]
    fn spawn(&mut self) -> Entity {
        self.world.spawn((self.template,))
    }

    fn destroy(&mut self, instances: &[Entity]) {
        for &instance in instances {
            self.world.despawn(instance).expect("the instance is alive");
        }
    }

    fn object_count(&self) -> usize {
        self.world.len() as usize
    }

    fn check(&self, instance: Entity) -> Result<()> {
        check::flat(self.world.get::<&Body>(instance).ok().as_deref())
    }
}

impl BatchSpawner for Flat {
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<Entity>) {
        instances.extend(self.world.spawn_batch(iter::repeat_n((self.template,), count)));
    }
}

pub type Tree = Trees<[Entity; PARTS]>;
pub type ListTree = Trees<Vec<Entity>>;

/// hecs has no templates for trees, so these are linked by hand. A root has its children in a `P`.
pub struct Trees<P> {
    world: World,
    root_template: Root<P>,
    part_templates: [Part; PARTS],
    /// The children of a batch.
    parts: Vec<Entity>,
}

struct Root<P> {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: P,
}

impl<P: From<[Entity; PARTS]>> Root<P> {
    #[inline]
    fn with(&self, parts: [Entity; PARTS]) -> Self {
        let (label, items) = (self.label.clone(), self.items.clone());
        Root { body: self.body, label, items, parts: parts.into() }
    }
}

#[derive(Clone, Copy)]
struct Part {
    body: PartBody,
    /// An interned name: an index into [`PART_NAMES`].
    name: u32,
    sibling: Entity,
}

impl<P: From<[Entity; PARTS]> + AsRef<[Entity]> + Send + Sync + 'static> Spawner for Trees<P> {
    const NAME: &'static str = "hecs";

    type Handle = Entity;

    fn new() -> Result<Self> {
        let root_template = Root {
            body: payload::body(),
            label: LABEL.into(),
            items: ITEMS.into(),
            parts: [Entity::DANGLING; PARTS].into(),
        };
        let part_templates = array::from_fn(|index| Part {
            body: payload::part_body(index),
            name: index as u32,
            sibling: Entity::DANGLING,
        });
        Ok(Self { world: World::new(), root_template, part_templates, parts: Vec::new() })
    }

    #[inline]
    fn spawn(&mut self) -> Entity {
        // Last child first: then only the reference that closes the ring needs a second visit.
        let mut parts = [Entity::DANGLING; PARTS];
        let mut sibling = Entity::DANGLING;
        for (part, template) in parts.iter_mut().zip(&self.part_templates).rev() {
            *part = self.world.spawn((Part { sibling, ..*template },));
            sibling = *part;
        }
        let last = self.world.query_one_mut::<&mut Part>(parts[PARTS - 1]);
        last.expect("the child was just spawned").sibling = parts[0];
        self.world.spawn((self.root_template.with(parts),))
    }

    fn destroy(&mut self, instances: &[Entity]) {
        for &root in instances {
            let found = self.world.query_one_mut::<&Root<P>>(root).expect("the root is alive");
            let parts: [Entity; PARTS] = array::from_fn(|index| found.parts.as_ref()[index]);
            for part in parts {
                self.world.despawn(part).expect("the child is alive");
            }
            self.world.despawn(root).expect("the root is alive");
        }
    }

    fn object_count(&self) -> usize {
        self.world.len() as usize
    }

    fn check(&self, instance: Entity) -> Result<()> {
        let (roots, parts) = (self.world.view::<&Root<P>>(), self.world.view::<&Part>());
        let root = roots.get(instance).and_then(|root| {
            Some(RootView {
                body: &root.body,
                label: &root.label,
                items: &root.items,
                parts: *root.parts.as_ref().as_array()?,
            })
        });
        // A child does not know its root here, but there is no template that it could belong to.
        check::tree(root, |handle, name| {
            let part = parts.get(handle)?;
            let in_place = PART_NAMES[part.name as usize] == name;
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}

impl BatchSpawner for Tree {
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<Entity>) {
        let Trees { world, root_template, part_templates, parts } = self;
        parts.clear();
        parts.extend(world.spawn_batch((0..count * PARTS).map(|at| (part_templates[at % PARTS],))));
        let (trees, mut view) = (parts.as_chunks::<PARTS>().0, world.view_mut::<&mut Part>());
        for tree in trees {
            for (index, &part) in tree.iter().enumerate() {
                let part = view.get_mut(part).expect("the child was just spawned");
                part.sibling = tree[sibling_of(index)];
            }
        }
        drop(view);
        instances.extend(world.spawn_batch(trees.iter().map(|&tree| (root_template.with(tree),))));
    }
}
