//! One T3D file of the corpus.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::uclass;

/// In centimetres. Transforms are `f32`, so a rotation leaves an error.
const TOLERANCE: f64 = 1e-3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    actors: usize,
    other_objects: usize,
    #[serde(default)]
    world_locations: BTreeMap<String, [f64; 3]>,
}

#[derive(Deserialize)]
struct Tree {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    path: Vec<String>,
    actor: bool,
    world_location: Option<[f64; 3]>,
}

/// Returns a summary of what was checked.
pub(super) fn check(path: &Path, expected: &serde_json::Value) -> Result<String> {
    let expected = Expected::deserialize(expected).context("its entry is malformed")?;
    let json = uclass("tree", &[&path, &"--json"])?;
    let Tree { objects } = serde_json::from_str(&json)?;

    let actors = objects.iter().filter(|object| object.actor).count();
    let others = objects.len() - actors;
    ensure!(actors == expected.actors, "{actors} actors, expected {}", expected.actors);
    ensure!(
        others == expected.other_objects,
        "{others} other objects, expected {}",
        expected.other_objects
    );
    for (name, wanted) in &expected.world_locations {
        let object = objects.iter().find(|object| object.path.join("/") == *name);
        let found = object.with_context(|| format!("no object {name}"))?.world_location;
        let is_near =
            |found: [f64; 3]| (0..3).all(|it| (found[it] - wanted[it]).abs() <= TOLERANCE);
        ensure!(found.is_some_and(is_near), "{name} is at {found:?}, expected {wanted:?}");
    }

    let folder = tempfile::tempdir()?;
    let files = [path.into(), folder.path().join("text.toml"), folder.path().join("binary.ucb")];
    for [from, to] in files.array_windows() {
        uclass("convert", &[from, to])?;
        ensure!(uclass("tree", &[to, &"--json"])? == json, "the tree of {} differs", to.display());
        uclass("diff", &[&path, to])?;
    }
    for file in &files {
        uclass("check", &[file])?;
        let played = uclass("run", &[file, &"--frames=10"])?;
        ensure!(played.contains(&format!("; {actors} left")), "not all actors played: {played}");
    }
    let locations = expected.world_locations.len();
    Ok(format!(
        "{actors} actors, {others} other objects, {locations} locations; converts and plays"
    ))
}
