//! The floor: vectors through serde and postcard, with no names and no versions.

use std::array;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::mixed::Mixed;
use super::{Storage, Tree};
use crate::payload::{Body, PARTS, PartBody};

#[derive(Default, Serialize, Deserialize)]
pub struct Arenas {
    roots: Vec<Root>,
    parts: Vec<(PartBody, usize)>,
}

#[derive(Serialize, Deserialize)]
struct Root {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [usize; PARTS],
}

impl Storage for Arenas {
    type Sample = Tree;
    const NAME: &'static str = "floor";

    fn empty() -> Self {
        Arenas::default()
    }

    fn add(&mut self, trees: impl Iterator<Item = Tree>) -> Result<()> {
        for Tree { body, label, items, parts, children } in trees {
            let first = self.parts.len();
            self.roots.push(Root { body, label, items, parts: parts.map(|at| first + at) });
            self.parts.extend(children.map(|(body, sibling)| (body, first + sibling)));
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(self)?)
    }

    fn load(&mut self, bytes: Vec<u8>) -> Result<()> {
        *self = postcard::from_bytes(&bytes)?;
        Ok(())
    }

    fn samples(&self) -> Result<Vec<Tree>> {
        let tree = |(root, first): (&Root, usize)| Tree {
            body: root.body,
            label: root.label.clone(),
            items: root.items.clone(),
            parts: root.parts.map(|at| at - first),
            children: array::from_fn(|at| self.parts[first + at])
                .map(|(body, sibling)| (body, sibling - first)),
        };
        Ok(self.roots.iter().zip((0..).step_by(PARTS)).map(tree).collect())
    }

    fn clear(&mut self) {
        *self = Arenas::default();
    }
}

impl Storage for Vec<Mixed> {
    type Sample = Mixed;
    const NAME: &'static str = "floor";

    fn empty() -> Self {
        Vec::new()
    }

    fn add(&mut self, samples: impl Iterator<Item = Mixed>) -> Result<()> {
        self.extend(samples);
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(self)?)
    }

    fn load(&mut self, bytes: Vec<u8>) -> Result<()> {
        *self = postcard::from_bytes(&bytes)?;
        Ok(())
    }

    fn samples(&self) -> Result<Vec<Mixed>> {
        Ok(self.clone())
    }

    fn clear(&mut self) {
        *self = Vec::new();
    }
}
