//! Several levels at once.

use egui::Key;
use uclass::prelude::*;

use crate::user::{User, VAULT};

#[test]
fn two_levels_are_built_in_an_empty_folder_and_load_in_the_game() {
    let mut user = User::in_empty_folder();
    user.click("Place Chest");
    let chest = user.selected_name();
    user.enter("gold", "12");
    user.enter("Save", "levels/one");
    user.expect("Saved levels/one.toml");
    assert!(user.objects().path(user.actor(&chest)).unwrap().ends_with(&format!("/one/{chest}")));
    user.click("Undo");
    user.click("Redo");
    assert!(!user.has_unsaved_work());

    user.enter("New level", "levels/one");
    user.expect("there is a file `levels/one.toml` already");
    user.answer("levels/two.toml");
    user.click("Place Knight");
    let knight = user.selected_name();
    user.click(&chest);
    user.click("guard");
    user.answer(&knight);
    user.click("Save");
    assert!(user.closes_window() && !user.path(".uclass-editor").exists());

    assert_eq!(user.game(&["levels/two.toml"]).actor_count(), 1);
    let game = user.game(&["levels/one.toml", "levels/two.toml"]);
    assert_eq!(game.get::<f32>(&format!("{chest}.gold")), 12.0);
    assert_eq!(game.get::<Obj<Actor>>(&format!("{chest}.guard")), game.actor(&knight));
}

#[test]
fn a_level_without_a_file_is_not_left_without_a_question() {
    for (answer, count) in [("Discard changes", 6), ("Save changes", 7)] {
        let mut user = User::opening(&[], &[]);
        user.click("Place Chest");
        user.enter("Open", "arena.toml");
        user.click(answer);
        if count == 7 {
            user.click("Save file");
        }
        assert_eq!((user.actor_count(), user.path("level.toml").exists()), (count, count == 7));
    }
}

#[test]
fn a_path_that_does_not_exist_is_offered_for_the_new_level() {
    let mut user = User::opening(&["maps/new.toml"], &[]);
    user.click("Save");
    user.click("Save file");
    assert_eq!(user.game(&["maps/new.toml"]).actor_count(), 0);
}

#[test]
fn an_actor_moves_to_another_level_and_references_to_it_go_on_working() {
    let far = "format = 1\n[objects.Far]\nclass = 'Chest'\nvalues.guard = { ref = 'Warden', file = 'vault.toml' }";
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT, ("far.toml", far)]);
    let warden = user.actor("Warden");
    user.drag_onto("Warden", "arena.toml");
    assert_eq!(user.objects().file_of(warden), Some("arena.toml"));
    assert!(user.sees("arena.toml *") && user.sees("vault.toml *"));
    user.click("Undo");
    assert_eq!(
        (user.objects().file_of(warden), user.has_unsaved_work()),
        (Some("vault.toml"), false)
    );
    user.click("Redo");
    user.click("Save");
    assert!(!user.has_unsaved_work(), "{}", user.screen());

    let game = user.game(&["far.toml", "vault.toml", "arena.toml"]);
    assert_eq!(
        ["Hoard.guard", "Far.guard"].map(|it| game.get::<Obj<Actor>>(it)),
        [game.actor("Warden"); 2]
    );
    assert_eq!(game.objects.file_of(game.actor("Warden")), Some("arena.toml"));
    user = user.restart(&["vault.toml"]);
    user.enter("Open", "arena.toml");
    assert_eq!(user.get::<Obj<Actor>>("Hoard.guard"), user.actor("Warden"));
    assert!(!user.has_unsaved_work() && user.sees("No warnings"), "{}", user.screen());
}

#[test]
fn discarding_one_level_keeps_the_work_in_the_other_and_sends_moved_actors_back() {
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT]);
    user.click("Ogre");
    user.enter("speed", "9");
    user.drag_onto("Berta", "vault.toml");
    user.ctrl(Key::W);
    user.click("Cancel");
    assert_eq!(user.actor_count(), 8);
    user.ctrl(Key::W);
    user.click("Discard changes");
    assert_eq!((user.actor_count(), user.number("Ogre.speed")), (6, 9.0));
    user.click("Save");
    assert_eq!(
        (user.read("vault.toml"), user.game(&["arena.toml"]).actor_count()),
        (VAULT.1.into(), 6)
    );
    assert!(user.read("arena.toml").starts_with("# The level"));
}

#[test]
fn a_level_is_reverted_after_a_question_and_the_last_one_can_be_closed() {
    let mut user = User::in_arena();
    user.click("Place Chest");
    user.click("arena.toml *");
    user.click("Revert level");
    user.click("Discard changes");
    assert_eq!((user.actor_count(), user.has_unsaved_work()), (6, false));
    user.click("arena.toml");
    user.click("Close level");
    assert!(user.actor_count() == 0 && user.sees("Untitled"));
}
