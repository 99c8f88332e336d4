//! What a stranger's script cannot reach.

use std::fs;

use uclass_asset::{FileExt, Folder};
use uclass_core::Objects;

use crate::fixture::*;

#[test]
fn there_are_no_files_clocks_compilers_or_debuggers() {
    let names = "io os debug package loadstring load dofile getfenv setfenv collectgarbage gcinfo coroutine";
    for name in names.split(' ') {
        refuses(&format!("local _ = {name}"), &format!("there is no global `{name}`"));
    }
    refuses("local _ = _G.require", "there is no global `require`");
    refuses("require('./turret')", "only at the top level");
}

#[test]
fn a_script_cannot_change_what_others_see() {
    for line in [
        "math.pi = 3",
        "_G.wait = nil",
        "rawset(_G, 'extra', 1)",
        "rawset(world, 'spawn', print)",
        "getmetatable('').__index = {}",
        "Turret.count = 1",
    ] {
        refuses(line, "readonly");
    }
    run(
        "assert(not getmetatable(self) and not getmetatable(self.chamber) and not getmetatable(_G))",
    );
}

#[test]
fn a_script_neither_ends_nor_makes_worlds_and_levels() {
    for call in ["outer():outer():destroy()", "outer():destroy()", "create_subobject('World')"] {
        refuses(&format!("self:{call}"), "only the game");
    }
}

#[test]
fn bytecode_is_not_loaded() {
    let mut game = Game::unloaded("");
    game.files.insert("turret.luau", "\u{6}\u{3}\0\0\u{1}\u{1}\0\0\u{1}\u{2}\0");
    assert_eq!(game.load("turret.toml").unwrap_err().diagnostics()[0].file(), "turret.luau");
}

#[test]
fn neither_a_class_nor_require_leaves_the_root_folder() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("mod");
    fs::create_dir(&root).unwrap();
    fs::write(folder.path().join("secret.luau"), "return {}").unwrap();
    let absolute = format!("require([[{}]])", folder.path().join("secret").display());
    for (class, body, expected) in [
        (TURRET.replace("turret.luau", "../secret.luau"), "", "outside"),
        (TURRET.into(), "require('../secret')", "outside"),
        (TURRET.into(), &absolute, "from the script's folder"),
    ] {
        fs::write(root.join("turret.toml"), class).unwrap();
        fs::write(root.join("turret.luau"), script(body)).unwrap();
        let mut objects = Objects::new();
        objects.set_file_source(Folder::new(&root));
        let error = objects.load_file("turret.toml").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn random_numbers_are_the_same_in_every_store() {
    let roll = || {
        let (game, turret) =
            run("for _ = 1, 30 do table.insert(self.chamber.marks, math.random(2, 4)) end");
        game.objects[turret].chamber.marks.clone()
    };
    assert_eq!(roll(), roll());
    assert_eq!(std::collections::BTreeSet::from_iter(roll()), [2, 3, 4].into());
}
