//! New templates and classes.

use egui::Key;
use uclass::prelude::*;

use crate::user::{User, VAULT};

#[test]
fn an_actor_follows_the_template_that_is_made_from_it() {
    let mut user = User::in_arena();
    user.click("Ogre");
    user.enter("speed", "9");
    user.ctrl(Key::T);
    user.answer("Sprinter");
    assert!(!user.path("templates.toml").exists());
    user.click("Place Sprinter");
    let speeds = ["Ogre.speed".into(), format!("{}.speed", user.selected_name())];
    user.click("Defaults of Sprinter");
    user.enter("speed", "11");
    assert_eq!(speeds.each_ref().map(|it| user.number(it)), [11.0; 2]);

    (0..3).for_each(|_| user.click("Undo"));
    assert!(!user.sees("Place Sprinter") && user.number("Ogre.speed") == 9.0, "{}", user.screen());
    (0..3).for_each(|_| user.click("Redo"));
    user.click("Save");
    let game = user.game(&["arena.toml"]);
    assert_eq!(speeds.each_ref().map(|it| game.get::<f32>(it)), [11.0; 2]);
    assert_eq!(game.actor("Ogre").actor_location(&game.objects), Some([10.0, 3.0, 0.0]));
    assert!(!user.read("arena.toml").contains("speed"));
    user.restart(&[]).expect("Place Sprinter");
}

#[test]
fn several_actors_make_a_group_that_keeps_their_places_attachments_and_references() {
    let mut user = User::opening(&["vault.toml"], &[VAULT]);
    user.drag_onto("Hoard", "Warden");
    user.select(&["Hoard", "Warden"]);
    user.ctrl(Key::T);
    user.answer("Guarded");
    assert_eq!(user.get::<Obj<Actor>>("Hoard.guard"), user.actor("Warden"));
    user.enter("New level", "second");
    user.click("Place Guarded");
    let [hoard, warden] = user.selected_names().try_into().unwrap();
    user.click("Defaults of Hoard");
    user.enter("gold", "60");
    user.click("Save");
    assert!(!user.has_unsaved_work(), "{}", user.screen());

    for (level, hoard, warden) in
        [("vault.toml", "Hoard", "Warden"), ("second.toml", &hoard, &warden)]
    {
        let game = user.game(&[level]);
        assert_eq!(game.get::<f32>(&format!("{hoard}.gold")), 60.0);
        assert_eq!(game.get::<Obj<Actor>>(&format!("{hoard}.guard")), game.actor(warden));
        assert_eq!(game.actor(hoard).attach_parent_actor(&game.objects), Some(game.actor(warden)));
        let [a, b] =
            [hoard, warden].map(|it| game.actor(it).actor_location(&game.objects).unwrap());
        assert_eq!([a[0] - b[0], a[1] - b[1]], [4.0, 0.0]);
    }
}

#[test]
fn a_template_is_made_from_a_class_that_has_unsaved_changes() {
    let mut user = User::in_arena();
    let enemies = user.read("enemies.toml");
    user.click("Defaults of Brute");
    user.enter("max_health", "160");
    user.click("Ogre");
    user.ctrl(Key::T);
    user.answer("Big");
    assert_eq!(user.read("enemies.toml"), enemies);
    user.click("Save");
    assert_eq!(user.game(&["arena.toml"]).get::<f32>("Ogre.max_health"), 160.0);
}

#[test]
fn edited_defaults_of_a_rust_class_become_a_subclass_before_the_editor_closes() {
    let mut user = User::in_arena();
    user.click("Aldric");
    user.enter("speed", "7");
    user.click("Apply speed");
    assert!(!user.closes_window());
    user.click("Save changes");
    user.expect("The defaults of Knight come from Rust code");
    user.answer("Knight");
    user.expect("there is a class `Knight` already");
    user.answer("Paladin");
    assert!(user.is_closing(), "{}", user.screen());

    let game = user.game(&["arena.toml"]);
    assert_eq!(
        ["Aldric.speed", "Berta.speed", "Ogre.speed"].map(|it| game.get::<f32>(it)),
        [7.0; 3]
    );
    assert_eq!(game.objects.class_info_of(game.actor("Berta")).unwrap().name(), "Paladin");
    assert!(
        user.read("classes.toml").contains("defaults.speed = 7.0")
            && !user.read("arena.toml").contains("speed")
    );
}

#[test]
fn a_warning_leads_to_the_subclass_which_is_one_step() {
    let mut user = User::in_empty_folder();
    user.click("Place Chest");
    let gold = format!("{}.gold", user.selected_name());
    user.click("Defaults of Chest");
    user.enter("gold", "5");
    user.click("Untitled *");
    user.click("1 warning");
    user.click("no file can hold the edited defaults of `Chest`; keep them as a subclass");
    user.enter("Keep as a subclass", "Coffer");
    assert!(user.sees("No warnings") && user.number(&gold) == 5.0, "{}", user.screen());
    user.click("Place Chest");
    assert_eq!(user.number(&format!("{}.gold", user.selected_name())), 0.0);
    (0..2).for_each(|_| user.click("Undo"));
    assert!(user.sees("1 warning") && !user.sees("Place Coffer") && user.number(&gold) == 5.0);
}
