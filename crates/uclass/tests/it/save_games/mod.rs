//! Save games of worlds.

mod assets;
mod changes;
#[cfg(all(feature = "data", feature = "unreal"))]
mod data;
mod faults;
mod hive;
mod hooks;
mod levels;
mod memory;
mod moves;
mod outside;
mod parallel;
mod patches;
mod random_games;
mod replay;
mod requests;
mod sample;
mod timers;

use uclass::prelude::*;
use uclass::{Diagnostic, FileSource, MemoryFiles};

const HERE: Transform = Transform::IDENTITY;

fn files(all: &[(&str, &str)]) -> MemoryFiles {
    let files = MemoryFiles::new();
    all.iter().for_each(|(path, text)| files.insert(path, format!("format = 1\n{text}")));
    files
}

fn text(files: &MemoryFiles, path: &str) -> String {
    String::from_utf8(files.read(path).unwrap()).unwrap()
}

/// A new store with an empty world that is not playing.
fn empty(files: &MemoryFiles) -> (Box<Objects>, Obj<World>) {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    let world = World::create(&mut objects);
    (objects, world)
}

/// As `empty`, with `map.toml` as the persistent level.
fn loaded(files: &MemoryFiles) -> (Box<Objects>, Obj<World>) {
    let (mut objects, world) = empty(files);
    let map = objects.load_with(Load::file("map.toml").level()).unwrap();
    world.travel(&mut objects, map.root(), &[]).unwrap();
    (objects, world)
}

fn playing(files: &MemoryFiles) -> (Box<Objects>, Obj<World>) {
    let (mut objects, world) = loaded(files);
    world.start_play(&mut objects);
    (objects, world)
}

type Start = fn(&MemoryFiles) -> (Box<Objects>, Obj<World>);

/// Each state of a world that a game can be restored into.
const STARTS: [Start; 3] = [empty, loaded, playing];

#[track_caller]
fn find<T: UClass>(objects: &Objects, world: Obj<World>, path: &str) -> Obj<T> {
    objects.find_subobject(world, path).unwrap_or_else(|| panic!("there is no `{path}`"))
}

fn actor_names(objects: &Objects, world: Obj<World>) -> Vec<String> {
    world.actors::<Actor>(objects).map(|it| objects.name(it).unwrap().to_string()).collect()
}

fn messages(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(Diagnostic::message).collect()
}
