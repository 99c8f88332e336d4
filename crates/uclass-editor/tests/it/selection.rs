//! Several actors at once: selecting, editing, transforming and attaching them.

use egui::{Key, Modifiers, vec2};
use uclass::prelude::*;

use crate::user::{User, VAULT};

#[test]
fn actors_are_selected_by_range_by_box_and_one_by_one() {
    let mut user = User::in_arena();
    user.click("Berta");
    user.click_with(Modifiers::SHIFT, "Sniper");
    assert_eq!(user.selected_name(), "Berta, Conrad, Sniper");
    user.click_with(Modifiers::COMMAND, "Conrad in the level");
    assert_eq!(user.selected_name(), "Berta, Sniper");

    user.click("arena.toml");
    let [from, to] = ["Conrad in the level", "Ogre in the level"].map(|it| user.centre_of(it));
    user.drag_with(Modifiers::SHIFT, from - vec2(30.0, 30.0), to + vec2(30.0, 30.0));
    assert_eq!(user.selected_name(), "Berta, Conrad, Ogre, Runner");
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(user.actor_count(), 2);
    user.click("Undo");
    user.pick("Edit", "Select all");
    assert_eq!(user.selected_names().len(), 6);
}

#[test]
fn an_edit_reaches_all_that_are_selected_as_one_step() {
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT]);
    user.select(&["Sniper", "Ogre", "Berta"]);
    assert!(user.sees("3 objects") && !user.sees("armour") && !user.sees("Give health to all"));
    let health = |user: &User| {
        ["Sniper", "Ogre", "Berta"].map(|it| user.number(&format!("{it}/Health.points")))
    };
    let before = health(&user);
    user.click("Give max_health to all");
    assert!(health(&user) == [100.0; 3] && !user.sees("Give max_health to all"));
    user.enter("max_health", "77");
    assert_eq!(health(&user), [77.0; 3]);
    (0..2).for_each(|_| user.click("Undo"));
    assert_eq!(health(&user), before);

    user.select(&["Hoard", "Ogre"]);
    user.enter("relative_transform.location[2]", "5");
    assert_eq!(["Hoard", "Ogre"].map(|it| user.location(it)), [[2.0, -4.0, 5.0], [10.0, 3.0, 5.0]]);
}

#[test]
fn the_selection_is_moved_rotated_and_scaled_about_its_middle() {
    let mut user = User::in_arena();
    user.select(&["Aldric", "Conrad"]);
    let places = |user: &User| ["Aldric", "Conrad"].map(|it| user.location(it));
    let (middle, handle) =
        (user.centre_of("Berta in the level"), user.centre_of("Rotate the selection"));
    user.drag_with(Modifiers::COMMAND, handle, middle + vec2(3.0, -60.0));
    assert_eq!(places(&user), [[-7.0, 3.0, 0.0], [-13.0, 3.0, 0.0]]);
    let [_, _, z, w] = user.actor("Aldric").actor_rotation(user.objects()).unwrap();
    assert!((z - w).abs() < 1e-6 && z > 0.7);
    user.click("Undo");

    let handle = user.centre_of("Scale the selection");
    user.drag_with(Modifiers::COMMAND, handle, middle + (handle - middle) * 2.0);
    assert_eq!(places(&user), [[-10.0, -3.0, 0.0], [-10.0, 9.0, 0.0]]);
    assert_eq!(user.actor("Conrad").actor_scale(user.objects()), Some([2.0; 3]));
    user.click("Undo");

    user.drag_onto("Aldric in the level", "Sniper in the level");
    assert_eq!(places(&user), [[10.0, 0.0, 0.0], [10.0, 6.0, 0.0]]);
    user.click("Undo");
    assert!(user.objects().undo_label().is_none() && !user.has_unsaved_work());
}

#[test]
fn a_drag_in_the_outliner_attaches_and_detaches_also_an_actor_without_components() {
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT]);
    let parent = |user: &User, name| user.actor(name).attach_parent_actor(user.objects());
    user.drag_onto("Hoard", "Ogre");
    assert_eq!(
        (parent(&user, "Hoard"), user.location("Hoard")),
        (Some(user.actor("Ogre")), [2.0, -4.0, 0.0])
    );
    assert!(
        user.centre_of("Ogre").y < user.centre_of("Hoard").y
            && user.centre_of("Hoard").y < user.centre_of("Runner").y
    );
    user.click("Undo");
    assert!(user.location("Hoard") == [2.0, -4.0, 0.0] && !user.has_unsaved_work());
    user.click("Redo");

    user.drag_onto("Ogre", "Hoard");
    user.expect("That did not work");
    user.click("OK");
    user.enter("relative_transform.location[1]", "13");
    user.click("Save");
    let game = user.game(&["arena.toml", "vault.toml"]);
    assert_eq!(game.actor("Hoard").actor_location(&game.objects), Some([2.0, 6.0, 0.0]));

    user.drag_onto("Hoard", "arena.toml");
    assert_eq!((parent(&user, "Hoard"), user.location("Hoard")), (None, [2.0, 6.0, 0.0]));
}
