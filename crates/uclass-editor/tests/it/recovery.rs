//! Unsaved work after a crash.

use egui::Key;
use uclass::prelude::*;

use crate::tables::ITEMS;
use crate::user::{Item, User, VAULT};

#[test]
fn every_kind_of_work_comes_back_and_no_file_changes_before_a_save() {
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT, ITEMS]);
    let files = |user: &User| {
        ["arena.toml", "vault.toml", "enemies.toml", "items.csv"].map(|it| user.read(it))
    };
    let before = files(&user);
    user.drag_onto("Warden", "arena.toml");
    user.ctrl(Key::T);
    user.answer("Guard");
    user.click("Defaults of Brute");
    user.enter("max_health", "160");
    user.click("Defaults of Archer");
    user.enter("speed", "8");
    user.click("Tables");
    user.enter("Torch.price", "3");

    // A second crash, before any further edit, loses nothing either.
    for _ in 0..2 {
        user = user.restart(&[]);
        user.expect("arena.toml, enemies.toml, items.csv, templates.toml, vault.toml");
        user.click("Recover");
        user.expect("Recovered");
    }
    assert_eq!(user.get::<Obj<Actor>>("Hoard.guard"), user.actor("Warden"));
    assert!(files(&user) == before && !user.path("templates.toml").exists());
    user.click("Save");
    user.answer("Ranger");
    assert!(user.closes_window(), "{}", user.screen());

    let game = user.game(&["arena.toml", "vault.toml"]);
    assert_eq!(["Ogre.max_health", "Sniper.speed"].map(|it| game.get::<f32>(it)), [160.0, 8.0]);
    assert_eq!(game.get::<Obj<Actor>>("Hoard.guard"), game.actor("Warden"));
    assert_eq!(game.objects.table::<Item>().unwrap()["Torch"].price, 3);
    assert!(
        user.read("vault.toml").contains("# The treasure.")
            && !user.path(".uclass-editor").exists()
    );
}

#[test]
fn a_level_that_never_had_a_file_comes_back_until_it_is_discarded() {
    let mut user = User::in_empty_folder();
    user.click("Place Chest");
    let chest = user.selected_name();
    user.enter("gold", "12");
    assert!(!user.another(&[]).sees("Recover"), "its editor is still running");

    user = user.restart(&[]);
    user.click("Not now");
    assert!(user.closes_window());
    user = user.restart(&[]);
    user.click("Recover");
    assert_eq!((user.number(&format!("{chest}.gold")), user.has_unsaved_work()), (12.0, true));
    user = user.restart(&[]);
    user.click("Discard it");
    assert!(!user.restart(&[]).sees("Recover"));
}

#[test]
fn recovered_work_is_not_saved_over_a_file_that_has_changed_since() {
    let mut user = User::opening(&["vault.toml"], &[VAULT]);
    user.click("Warden");
    user.enter("speed", "9");
    user.replace_on_disk("vault.toml", "50.0", "70.0");
    user = user.restart(&["vault.toml"]);
    user.click("Recover");
    user.click("Not now");
    user.click("Save");
    user.click("Cancel");
    user.click("Reload");
    user.click("Merge");
    user.click("Save");
    let game = user.game(&["vault.toml"]);
    assert_eq!(["Hoard.gold", "Warden.speed"].map(|it| game.get::<f32>(it)), [70.0, 9.0]);
}

#[test]
fn work_that_cannot_be_loaded_stays_where_it_is() {
    let mut user = User::in_arena();
    user.click("Place Chest");
    user.replace_on_disk("enemies.toml", "format = 1", "format = ?");
    user = user.restart(&[]);
    user.click("Recover");
    user.expect("The work is still in");
    user.replace_on_disk("enemies.toml", "format = ?", "format = 1");
    user = user.restart(&[]);
    user.click("Recover");
    assert_eq!(user.actor_count(), 7);
}

/// Places a chest, and makes the copy of that seem to take five seconds.
fn place_slowly(user: &mut User) {
    user.control("Place Chest").click_accesskit();
    user.frame_after(5.0);
    user.frame_after(5.0);
}

#[test]
fn a_slow_copy_waits_for_a_pause_but_no_edit_waits_over_ten_seconds() {
    let chests_after = |more_seconds: u32, keeps_editing: bool| {
        let mut user = User::in_empty_folder();
        user.frame_after(0.01);
        place_slowly(&mut user);
        for second in 0..more_seconds {
            if second == 0 || keeps_editing {
                user.control("Place Chest").click_accesskit();
            }
            user.frame_after(1.0);
        }
        user = user.restart(&[]);
        user.click("Recover");
        user.actor_count()
    };
    assert_eq!([chests_after(9, false), chests_after(12, false)], [1, 2]);
    assert!(chests_after(12, true) > 10);
}
