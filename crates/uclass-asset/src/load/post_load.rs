//! Calling `post_load` on the objects of new trees.

use std::collections::VecDeque;

use uclass_core::{Obj, Objects};

use super::slice::{LIGHT_OBJECTS, Slice, Step};
use crate::builder::{self, restoring};
use crate::save_game::Baselines;
use crate::tree;

/// Lists each tree before it calls the first hook there, since hooks may change the tree. If there was
/// a hook it lists the tree again, so that a save game can tell what they made from what play adds.
pub(super) struct PostLoad {
    roots: VecDeque<Obj>,
    /// Through the first root.
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    /// The root's objects, inner ones first. The list is whole once it ends in that root.
    order: Vec<Obj>,
    /// How many of them have had their turn.
    done: usize,
    has_met_hook: bool,
    is_second: bool,
}

impl PostLoad {
    pub(super) fn new(roots: impl Iterator<Item = Obj>) -> PostLoad {
        PostLoad { roots: roots.collect(), pass: Pass::default() }
    }

    pub(super) fn run(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        while let Some(&root) = self.roots.front() {
            self.pass.run(objects, root, slice)?;
            self.pass = Pass { is_second: self.pass.has_met_hook, ..Pass::default() };
            if !self.pass.is_second {
                self.roots.pop_front();
            }
        }
        Ok(())
    }
}

impl Pass {
    fn run(&mut self, objects: &mut Objects, root: Obj, slice: &mut Slice) -> Step {
        self.list(objects, root, slice)?;
        while self.done < self.order.len() {
            let (start, unit) = (self.done, if self.is_second { LIGHT_OBJECTS } else { 1 });
            self.done += slice.batch(unit).min(self.order.len() - start);
            let batch = &self.order[start..self.done];
            if self.is_second {
                Baselines::note_after_hooks(objects, root, batch);
            } else {
                self.has_met_hook |=
                    batch.iter().any(|&object| restoring::has_loading_hooks(objects, object));
                builder::post_load(objects, batch);
            }
            slice.spend()?;
        }
        Ok(())
    }

    fn list(&mut self, objects: &Objects, root: Obj, slice: &mut Slice) -> Step {
        while self.order.last() != Some(&root) && root.is_valid(objects) {
            let is_inside = |object| tree::outwards(objects, object).any(|outer| outer == root);
            while self.order.pop_if(|&mut last| !is_inside(last)).is_some() {}
            let last = self.order.last().copied().unwrap_or_default();
            let rest = tree::inner_first_after(objects, root, last);
            self.order.extend(rest.take(slice.batch(LIGHT_OBJECTS)));
            slice.spend()?;
        }
        Ok(())
    }
}
