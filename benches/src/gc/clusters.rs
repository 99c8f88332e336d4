//! The same forest of live, unchanging trees, with clusters on and off.

use anyhow::{Result, ensure};
use uclass::prelude::*;

use super::OBJECTS;
use crate::contest::{Contestant, millis, time};

/// Objects in a tree, the root included.
const SMALL: usize = 5;
const LARGE: usize = 1000;

#[derive(UClass, Default)]
struct Forest {
    trees: Vec<Obj<Trunk>>,
}

#[derive(UClass, Default)]
#[uclass(cluster)]
struct Trunk {
    first: Obj<Branch>,
}

#[derive(UClass, Default)]
struct Branch {
    sibling: Obj<Branch>,
}

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![
        collecting("small_on", SMALL, true)?,
        collecting("small_off", SMALL, false)?,
        collecting("large_on", LARGE, true)?,
        collecting("large_off", LARGE, false)?,
    ])
}

/// The clusters form in the round that warms up.
fn collecting(name: &'static str, tree_size: usize, clusters: bool) -> Result<Contestant> {
    let mut objects = Objects::new();
    objects.set_gc_clusters(clusters);
    let forest = objects.create::<Forest>().root(&mut objects);
    objects[forest.handle()].trees =
        (0..OBJECTS / tree_size).map(|_| plant(&mut objects, tree_size)).collect::<Result<_>>()?;
    let live = objects.len();

    Ok(Contestant::new(name, move || {
        // One tree is replaced, or a collector that did nothing would pass.
        objects[forest.handle()].trees[0] = plant(&mut objects, tree_size)?;
        let (elapsed, report) = time(&mut objects, |objects| objects.collect_garbage());
        ensure!(report.dropped == tree_size, "{} objects were dropped", report.dropped);
        ensure!(objects.len() == live, "{} objects are left of {live}", objects.len());
        for &tree in &objects[forest.handle()].trees {
            ensure!(objects.subobjects(tree).count() == tree_size - 1, "a live tree was cut");
        }
        Ok(millis(elapsed))
    }))
}

fn plant(objects: &mut Objects, size: usize) -> Result<Obj<Trunk>> {
    let trunk = objects.create::<Trunk>();
    for _ in 1..size {
        let branch = objects.create_with(NewObject::<Branch>::new().subobject_of(trunk))?;
        objects[branch].sibling = objects[trunk].first;
        objects[trunk].first = branch;
    }
    Ok(trunk)
}
