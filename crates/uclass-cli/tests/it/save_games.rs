use uclass::prelude::*;

use crate::*;

/// The camp, and `saves/slot.toml` and `.ucb`, in which one tent is gone and another is new.
fn played() -> Folder {
    let folder = Folder::with(&[CAMP]);
    let (mut objects, world) = World::for_test();
    objects.set_file_source(uclass::Folder::new(folder.path("")));
    let level = world.load_level(&mut objects, "camp.toml").unwrap().root();
    objects.find_subobject::<Actor>(level, "South").unwrap().destroy(&mut objects);
    let tent = objects.find_class("Tent").unwrap();
    let tent = objects.create_with(NewObject::new().class(tent).name("West")).unwrap();
    let tent = tent.cast::<Actor>(&objects).unwrap();
    world.add_actor(&mut objects, tent).unwrap();
    for path in ["saves/slot.toml", "saves/slot.ucb"] {
        world.save_game(&objects, path).unwrap();
    }
    folder
}

#[test]
fn a_folder_with_save_games_can_be_checked() {
    let folder = played();
    let outcome = folder.run("check . --strict");
    assert_has(&outcome.err, &["saves/slot.ucb: a save game, so its values are not checked"]);
    assert_eq!((outcome.code, &*outcome.out), (0, "3 files checked: 0 errors, 0 warnings\n"));

    let whole = fs::read(folder.path("saves/slot.ucb")).unwrap();
    fs::write(folder.path("saves/slot.ucb"), &whole[..whole.len() - 9]).unwrap();
    fs::write(folder.path("saves/slot.toml"), "format = 1\nsave_game = {}\nobjects = 3").unwrap();
    assert_has(&folder.err("check saves"), &["slot.toml:3:", "slot.ucb"]);
    assert_eq!(folder.run("check saves").out, "2 files checked: 2 errors, 0 warnings\n");
}

#[test]
fn the_tree_shows_what_a_save_game_says_and_other_commands_point_to_it() {
    let folder = played();
    let tree = folder.out("tree saves/slot.ucb");
    assert_has(&tree, &["West: game.Tent", "  South (removed)", "save game\n", "\"camp.toml\""]);
    for line in ["tree saves/slot.ucb --json", "run saves/slot.toml"] {
        assert_has(&folder.err(line), &["this is a save game", "`uclass tree` without"]);
    }
}

#[test]
fn a_save_game_moves_to_another_folder_without_a_warning() {
    let outcome = played().run("convert saves/slot.ucb old/slot.toml");
    assert_eq!((outcome.code, &*outcome.err), (0, ""));
}
