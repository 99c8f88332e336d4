//! Typed arenas with plain indices: no generations, no reflection, no destroying one by one.

use std::array;

use anyhow::Result;

use super::check::{self, PartView, RootView};
use super::{BatchSpawner, Spawner};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};
use crate::prefetch::prefetch;

/// How many objects ahead the memory is fetched into the cache.
const LOOKAHEAD: usize = 64;

pub struct Flat {
    template: Body,
    bodies: Vec<Body>,
}

impl Spawner for Flat {
    const NAME: &'static str = "floor";

    type Handle = u32;

    fn new() -> Result<Self> {
        Ok(Self { template: payload::body(), bodies: Vec::new() })
    }

    #[inline]
    fn spawn(&mut self) -> u32 {
        prefetch(&self.bodies, self.bodies.len() + LOOKAHEAD);
        self.bodies.push(self.template);
        self.bodies.len() as u32 - 1
    }

    fn reserve(&mut self, count: usize) {
        self.bodies.reserve(count);
    }

    fn destroy(&mut self, _: &[u32]) {
        self.bodies.clear();
    }

    fn object_count(&self) -> usize {
        self.bodies.len()
    }

    fn check(&self, instance: u32) -> Result<()> {
        check::flat(self.bodies.get(instance as usize))
    }
}

impl BatchSpawner for Flat {
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<u32>) {
        let first = self.bodies.len() as u32;
        self.reserve(count);
        (0..count).for_each(|_| _ = self.spawn());
        instances.extend(first..self.bodies.len() as u32);
    }
}

pub struct Tree {
    root_template: Root,
    part_templates: [Part; PARTS],
    roots: Vec<Root>,
    parts: Vec<Part>,
}

struct Root {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [u32; PARTS],
}

#[derive(Clone, Copy)]
struct Part {
    body: PartBody,
    /// An interned name: an index into [`PART_NAMES`].
    name: u32,
    sibling: u32,
}

impl Spawner for Tree {
    const NAME: &'static str = "floor";

    type Handle = u32;

    fn new() -> Result<Self> {
        let root_template = Root {
            body: payload::body(),
            label: LABEL.into(),
            items: ITEMS.into(),
            parts: array::from_fn(|index| index as u32),
        };
        let part_templates = array::from_fn(|index| Part {
            body: payload::part_body(index),
            name: index as u32,
            sibling: sibling_of(index) as u32,
        });
        Ok(Self { root_template, part_templates, roots: Vec::new(), parts: Vec::new() })
    }

    #[inline]
    fn spawn(&mut self) -> u32 {
        let first = self.parts.len() as u32;
        prefetch(&self.roots, self.roots.len() + LOOKAHEAD);
        (0..PARTS).for_each(|part| prefetch(&self.parts, self.parts.len() + LOOKAHEAD + part));
        let remapped = |part: &Part| Part { sibling: first + part.sibling, ..*part };
        self.parts.extend(self.part_templates.iter().map(remapped));
        let template = &self.root_template;
        self.roots.push(Root {
            label: template.label.clone(),
            items: template.items.clone(),
            parts: template.parts.map(|part| first + part),
            body: template.body,
        });
        self.roots.len() as u32 - 1
    }

    fn reserve(&mut self, count: usize) {
        self.roots.reserve(count);
        self.parts.reserve(count * PARTS);
    }

    fn destroy(&mut self, _: &[u32]) {
        self.roots.clear();
        self.parts.clear();
    }

    fn object_count(&self) -> usize {
        self.roots.len() + self.parts.len()
    }

    fn check(&self, instance: u32) -> Result<()> {
        let root = self.roots.get(instance as usize).map(|root| RootView {
            body: &root.body,
            label: &root.label,
            items: &root.items,
            parts: root.parts,
        });
        check::tree(root, |handle, name| {
            let part = self.parts.get(handle as usize)?;
            let in_place =
                PART_NAMES[part.name as usize] == name && handle / PARTS as u32 == instance;
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}

impl BatchSpawner for Tree {
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<u32>) {
        self.reserve(count);
        instances.extend((0..count).map(|_| self.spawn()));
    }
}
