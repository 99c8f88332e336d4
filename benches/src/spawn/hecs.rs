//! hecs, with one component an object.

use std::array;

use anyhow::Result;
use hecs::{BuiltEntityClone, Entity, EntityBuilderClone, World};

use super::Spawner;
use super::check::{self, PartView, RootView};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody};

pub struct Flat {
    world: World,
    template: BuiltEntityClone,
}

impl Spawner for Flat {
    const NAME: &'static str = "hecs";

    type Handle = Entity;

    fn new() -> Result<Self> {
        let mut builder = EntityBuilderClone::new();
        builder.add(payload::body());
        Ok(Self { world: World::new(), template: builder.build() })
    }

    #[inline]
    fn spawn(&mut self) -> Entity {
        self.world.spawn(&self.template)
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

/// hecs has no templates for trees. Static tuples, linked by hand, are its fastest way to one.
pub struct Tree {
    world: World,
    root_template: Root,
    part_templates: [Part; PARTS],
}

#[derive(Clone)]
struct Root {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [Entity; PARTS],
}

#[derive(Clone, Copy)]
struct Part {
    body: PartBody,
    /// An interned name: an index into [`PART_NAMES`].
    name: u32,
    sibling: Entity,
}

impl Spawner for Tree {
    const NAME: &'static str = "hecs";

    type Handle = Entity;

    fn new() -> Result<Self> {
        let root_template = Root {
            body: payload::body(),
            label: LABEL.into(),
            items: ITEMS.into(),
            parts: [Entity::DANGLING; PARTS],
        };
        let part_templates = array::from_fn(|index| Part {
            body: payload::part_body(index),
            name: index as u32,
            sibling: Entity::DANGLING,
        });
        Ok(Self { world: World::new(), root_template, part_templates })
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
        self.world.spawn((Root { parts, ..self.root_template.clone() },))
    }

    fn destroy(&mut self, instances: &[Entity]) {
        for &root in instances {
            let parts = self.world.query_one_mut::<&Root>(root).expect("the root is alive").parts;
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
        let (roots, parts) = (self.world.view::<&Root>(), self.world.view::<&Part>());
        let root = roots.get(instance).map(|root| RootView {
            body: &root.body,
            label: &root.label,
            items: &root.items,
            parts: root.parts,
        });
        // A child does not know its root here, but there is no template that it could belong to.
        check::tree(root, |handle, name| {
            let part = parts.get(handle)?;
            let in_place = PART_NAMES[part.name as usize] == name;
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}
