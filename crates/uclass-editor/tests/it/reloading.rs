//! Files that change on disk.

use std::time::Duration;

use egui::Key;

use crate::user::{User, VAULT};

#[test]
fn a_file_without_unsaved_work_is_reloaded_by_itself_and_leaves_other_work_alone() {
    let mut user = User::in_arena();
    user.click("Place Chest");
    user.replace_on_disk("enemies.toml", "140.0", "150.0");
    // The watcher waits for the file to settle, by the real clock.
    for _ in 0..600 {
        if !user.sees("Reloaded enemies.toml") {
            std::thread::sleep(Duration::from_millis(50));
            user.wait();
        }
    }
    assert_eq!((user.number("Ogre.max_health"), user.actor_count()), (150.0, 7));
    user.click("Save");
    user.expect("Saved arena.toml");
    assert!(!user.sees("enemies.toml"));
}

#[test]
fn a_broken_file_changes_nothing_and_is_a_warning_until_it_is_mended() {
    let mut user = User::in_arena();
    user.replace_on_disk("arena.toml", "\"Archer\"", "Archer");
    user.click("Reload");
    assert!(user.sees("1 warning") && user.actor_count() == 6, "{}", user.screen());
    user.replace_on_disk("arena.toml", "= Archer", "= \"Knight\"");
    user.click("Reload");
    assert!(user.sees("No warnings") && !user.has_unsaved_work(), "{}", user.screen());
    assert_eq!(user.number("Sniper.armour"), 4.0);
}

#[test]
fn a_file_with_unsaved_work_is_reloaded_only_as_the_user_says() {
    for (answer, gold, speed) in
        [("Not now", 50.0, true), ("Merge", 70.0, true), ("Discard mine", 70.0, false)]
    {
        let mut user = User::opening(&["vault.toml"], &[VAULT]);
        user.click("Warden");
        user.enter("speed", "9");
        user.replace_on_disk("vault.toml", "50.0", "70.0");
        user.wait();
        user.expect("vault.toml also has unsaved changes here");
        assert_eq!(user.number("Hoard.gold"), 50.0);
        user.click(answer);
        assert_eq!(
            (user.number("Hoard.gold"), user.number("Warden.speed") == 9.0),
            (gold, speed),
            "{answer}"
        );
        assert_eq!(user.has_unsaved_work(), speed);
        user.click("Save");
        assert_eq!(user.sees("Overwrite other work?"), answer == "Not now");
    }
}

#[test]
fn a_new_template_is_merged_with_one_that_arrives_in_its_file() {
    let mut user = User::opening(&["vault.toml"], &[VAULT, ("templates.toml", "format = 1\n")]);
    user.click("Warden");
    user.ctrl(Key::T);
    user.answer("Mine");
    user.replace_on_disk("templates.toml", "\n", "\n[templates.Theirs]\nclass = 'Chest'\n");
    user.wait();
    user.click("Merge");
    user.click("Save");
    let saved = user.read("templates.toml");
    assert!(saved.contains("templates.Mine") && saved.contains("templates.Theirs"), "{saved}");
}

#[cfg(feature = "script")]
#[test]
fn a_script_is_reloaded_in_play_and_its_error_leads_to_the_actor() {
    let level = "format = 2\n[classes.Mint]\nparent = 'Chest'\nscript = 'mint.luau'\n[objects.Royal]\nclass = 'Mint'";
    let script =
        "local Mint = {}\nfunction Mint:tick(delta)\n    self.gold = 1\nend\nreturn Mint\n";
    let mut user = User::opening(&["mint.toml"], &[("mint.toml", level), ("mint.luau", script)]);
    user.click("Play");
    assert_eq!(user.number("Royal.gold"), 1.0);
    user.replace_on_disk("mint.luau", "= 1", "= 2\n    self.glod = 3");
    user.click("Reload");
    assert_eq!(user.number("Royal.gold"), 2.0);
    user.click("Stop");
    user.click("1 warning");
    user.follow_warning("glod");
    assert_eq!(user.selected_name(), "Royal");
}

#[test]
fn a_shared_file_is_loaded_when_it_appears_and_what_it_needs_is_mended() {
    let mut user =
        User::opening(&["vault.toml"], &[VAULT, ("metals.toml", "format = 1\n[classes")]);
    let classes = "format = 1\nimports = ['metals.toml']\n[classes.Safe]\nparent = 'Strongbox'\n";
    std::fs::write(user.path("classes.toml"), classes).unwrap();
    user.wait();
    assert!(user.sees("1 warning") && !user.sees("Place Safe"), "{}", user.screen());
    user.replace_on_disk("metals.toml", "[classes", "[classes.Strongbox]\nparent = 'Chest'\n");
    user.wait();
    assert!(user.sees("No warnings") && user.sees("Place Safe"), "{}", user.screen());
}
