//! What must hold for any load into a store.

use uclass::prelude::*;
use uclass::{FileError, Level, Loaded, MemoryFiles};

use crate::documents::assert_same;
use crate::{accepted, game, required};

/// Loads the file at `path` as plain objects, as a level and as a save game, each in a store of its own.
pub fn check_file(path: &str, content: &[u8]) {
    let files = || {
        let files = game::files();
        files.insert(path, content);
        files
    };
    check_objects(&files(), path);
    check_level(&files(), Load::file(path), path);
    check_game(&files(), path);
}

fn check_objects(files: &MemoryFiles, path: &str) {
    let mut objects = game::store(files);
    if let Some(loaded) = load(&mut objects, Load::file(path)) {
        check_save(&mut objects, loaded.root(), files, path, Load::file(path));
        // A plain load lets a cycle of attachments in. A reload may refuse it, as a thorough load does.
        let is_cycle = |error: &FileError| error.to_string().contains("a cycle of attachments");
        match objects.reload_file(path) {
            Err(error) if is_cycle(&error) => {
                let thorough = game::store(files).load_with(Load::file(path).thorough()).map(drop);
                assert!(thorough.as_ref().is_err_and(is_cycle), "{error}\nbut {thorough:?}");
            }
            outcome => drop(required("reload what was saved", outcome)),
        }
    }
    objects.collect_garbage();
}

/// A level that loads can be saved to `path`, and played.
pub fn check_level(files: &MemoryFiles, options: Load, path: &str) {
    let mut objects = game::store(files);
    let world = World::create(&mut objects);
    if let Some(loaded) = load::<Level>(&mut objects, options.level()) {
        check_save(&mut objects, loaded.root(), files, path, Load::file(path).level());
        accepted(world.add_level(&mut objects, loaded.root()));
        world.start_play(&mut objects);
        world.tick(&mut objects, 1.0);
    }
    world.destroy(&mut objects);
    objects.collect_garbage();
}

/// A game that is restored can be played, and then saves as a game that can be restored.
fn check_game(files: &MemoryFiles, path: &str) {
    let mut objects = game::store(files);
    let world = World::create(&mut objects);
    if accepted(world.restore_game(&mut objects, path)).is_none() {
        assert_eq!(world.actors::<Actor>(&objects).len(), 0);
        return;
    }
    world.tick(&mut objects, 0.75);
    required("save what was restored", world.save_game(&objects, "slot.ucb"));
    world.destroy(&mut objects);
    objects.collect_garbage();

    let mut other = game::store(files);
    let world = World::create(&mut other);
    required("restore what was saved", world.restore_game(&mut other, "slot.ucb"));
}

/// A load that fails leaves no object or class behind.
fn load<T: UClass>(objects: &mut Objects, options: Load<T>) -> Option<Loaded<T>> {
    let census = |objects: &Objects| {
        (objects.len(), objects.classes().filter(|class| !class.is_native()).count())
    };
    let before = census(objects);
    let Some(loaded) = accepted(objects.load_with(options)) else {
        assert_eq!(census(objects), before);
        return None;
    };
    loaded.warnings().iter().for_each(|warning| assert!(!warning.to_string().is_empty()));
    Some(loaded)
}

/// What was loaded saves, loads in another store, and then saves as the same document.
fn check_save<T: UClass>(
    objects: &mut Objects,
    root: Obj<T>,
    files: &MemoryFiles,
    path: &str,
    again: Load<T>,
) {
    let saved = required("save what was loaded", objects.to_document(Save::to(path).root(root)));
    required("save over the file", objects.save_file(root, path));

    let mut other = game::store(files);
    let root = required("load what was saved", other.load_with(again)).root();
    assert_same(&required("save again", other.to_document(Save::to(path).root(root))), &saved);
}
