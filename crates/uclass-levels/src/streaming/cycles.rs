//! Looking for a cycle of attachments in a level, which a file can describe and a world cannot hold.

use std::collections::HashSet;

use uclass_actor::prelude::*;
use uclass_core::{Obj, Objects};

/// A chain that ends within so many links is no cycle. Most do, and so need no set.
const SHORT_CHAIN: usize = 8;

pub(super) struct CycleSearch {
    actors: Vec<Obj>,
    /// The components of long chains that are known to end.
    cleared: HashSet<Obj<SceneComponent>>,
}

impl CycleSearch {
    pub(super) fn new(objects: &Objects, level: Obj<Level>) -> CycleSearch {
        CycleSearch { actors: objects.subobjects(level).collect(), cleared: HashSet::new() }
    }

    /// Tells whether all actors have been looked at. The error is a component on a cycle.
    pub(super) fn step(
        &mut self,
        objects: &Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<bool, Obj<SceneComponent>> {
        while let Some(object) = self.actors.pop() {
            let actor = object.cast::<Actor>(objects).unwrap_or_default();
            actor.components(objects).try_for_each(|component| self.follow(objects, component))?;
            if should_stop() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn follow(
        &mut self,
        objects: &Objects,
        start: Obj<SceneComponent>,
    ) -> Result<(), Obj<SceneComponent>> {
        let parent = |&child: &Obj<SceneComponent>| Some(objects.get(child)?.attach_parent());
        let chain = || std::iter::successors(Some(start), parent);
        if chain().nth(SHORT_CHAIN).is_some() {
            let mut passed = HashSet::new();
            let mut new = chain().take_while(|link| !self.cleared.contains(link));
            new.find(|&link| !passed.insert(link)).map_or(Ok(()), Err)?;
            self.cleared.extend(passed);
        }
        Ok(())
    }
}
