//! Calling `post_load` on the objects of new trees.

use std::collections::VecDeque;

use uclass_core::{Obj, Objects};

use super::slice::{LIGHT_OBJECTS, Slice, Step};
use crate::{builder, tree};

/// Lists each tree before it calls the first hook there, since hooks may change the tree.
pub(super) struct PostLoad {
    roots: VecDeque<Obj>,
    /// The objects of the first root, inner ones first. The list is whole once it ends in that root.
    order: Vec<Obj>,
    /// How many of them have had their turn.
    called: usize,
}

impl PostLoad {
    pub(super) fn new(roots: impl Iterator<Item = Obj>) -> PostLoad {
        PostLoad { roots: roots.collect(), order: Vec::new(), called: 0 }
    }

    pub(super) fn run(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        while let Some(&root) = self.roots.front() {
            self.list(objects, root, slice)?;
            while self.called < self.order.len() {
                let start = self.called;
                self.called += slice.batch(1).min(self.order.len() - start);
                builder::post_load(objects, &self.order[start..self.called]);
                slice.spend()?;
            }
            self.roots.pop_front();
            (self.order, self.called) = Default::default();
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
