//! Saving and loading classes whose code panics and lies.

#[allow(dead_code, reason = "core's tests use the rest")]
#[path = "../../../uclass-core/tests/it/perverse/beasts.rs"]
mod beasts;
#[path = "../../../uclass-core/tests/it/perverse/fuse.rs"]
mod fuse;

use std::collections::BTreeSet;

use beasts::{Cub, Den, Fickle, Liar, Runt, Shifty, lying};
use fuse::{alive, with_fuse};
use uclass_asset::{FileError, FileExt, MemoryFiles};
use uclass_core::StoreOptions;
use uclass_core::prelude::*;

use crate::fixture::Game;

const FOREST: &str = r#"
    format = 1

    [classes.Burrow]
    parent = "Den"
    properties.spare = { type = "Liar", default = [4] }
    defaults.liar = [5]

    [templates.Deep]
    class = "Burrow"
    values.depth = 3

    [objects.Home]
    template = "Deep"
    values.liar = [6]
"#;

fn game_on(files: &MemoryFiles) -> Game {
    let mut game = Game::bare(files, StoreOptions::default());
    game.register::<Den>().unwrap();
    game.register::<Cub>().unwrap();
    game.register::<Runt>().unwrap();
    game.register_type::<Liar>();
    game
}

/// Loads the file, and changes every sort of value in it.
fn move_in(game: &mut Game, path: &str) -> Result<Obj, FileError> {
    let root = game.load_file(path)?.root();
    let home = game.find_subobject::<Den>(root, "Home").unwrap();
    let cub = game[home].cub.upcast();
    game[home].shifty[0] = Shifty::Heap(vec![cub], Default::default());
    game[home].sorted.insert(Fickle(2, cub), Shifty::Handle(home.upcast()));
    game[home].hashed.insert(Fickle(2, cub));
    Ok(root)
}

/// The forest, as `forest.toml` and `forest.ucb`.
fn forests() -> MemoryFiles {
    let files = MemoryFiles::new();
    files.insert("seed.toml", FOREST);
    let mut game = game_on(&files);
    let root = move_in(&mut game, "seed.toml").unwrap();
    for path in PATHS {
        game.save_file(root, path).unwrap();
    }
    files
}

const PATHS: [&str; 2] = ["forest.toml", "forest.ucb"];

type Action = fn(&mut Game, &str) -> Result<(), FileError>;

/// Each with whether the file is loaded first.
const ACTIONS: [(&str, bool, Action); 3] = [
    ("load", false, |game, path| game.load_file(path).map(drop)),
    ("reload", true, |game, path| game.reload_file(path).map(drop)),
    ("save", true, |game, path| {
        let root = game.load_file(path)?.root();
        game.save_file(root, format!("copy-of-{path}"))
    }),
];

fn home(game: &mut Game, path: &str) -> Result<String, String> {
    let home = game.load_object::<Den>(&format!("{path}#Home")).map_err(|it| it.to_string())?;
    Ok(game.dump(home))
}

fn prepared(files: &MemoryFiles, path: &str, is_loaded: bool) -> Game {
    let mut game = game_on(files);
    if is_loaded {
        game.load_file(path).unwrap();
    }
    game
}

#[test]
fn after_a_panic_anywhere_the_file_still_loads_and_each_value_is_dropped_once() {
    let (files, mut blown) = (forests(), BTreeSet::new());
    for path in PATHS {
        let expected = home(&mut game_on(&files), path).unwrap();
        for (name, is_loaded, action) in ACTIONS {
            for steps in 0.. {
                let mut game = prepared(&files, path, is_loaded);
                let Err(step) = with_fuse(steps, || action(&mut game, path).unwrap()) else {
                    break;
                };
                let context = format!("{name} {path}, with a panic at step {steps} ({step})");
                blown.insert(step);
                game.collect_garbage();
                assert_eq!(home(&mut game, path).as_ref(), Ok(&expected), "{context}");
                drop(game);
                assert!(alive().is_empty(), "{context}");
            }
        }
    }
    assert_eq!(Vec::from_iter(blown), ["adapter", "clone", "default", "drop", "hook", "key"]);
}

#[test]
fn lies_leave_the_store_working() {
    let files = forests();
    for path in PATHS {
        for (name, is_loaded, action) in ACTIONS {
            for seed in 0..16 {
                let mut game = prepared(&files, path, is_loaded);
                // A file made of lies may well be refused.
                _ = lying(seed, || action(&mut game, path));
                game.collect_garbage();
                let home = home(&mut game, path);
                assert!(home.is_ok(), "{name} {path}, seed {seed}: {home:?}");
                drop(game);
                assert!(alive().is_empty(), "{name} {path}, seed {seed}");
            }
        }
    }
}
