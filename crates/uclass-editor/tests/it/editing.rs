//! Changing the level, and taking that back.

use egui::{Key, Modifiers, vec2};

use crate::user::User;

#[test]
fn an_edit_reconstructs_the_actor_and_is_reverted_undone_and_redone() {
    let mut user = User::in_arena();
    let health = |user: &User| [user.number("Ogre.max_health"), user.number("Ogre/Health.points")];
    user.click("Ogre");
    user.enter("max_health", "200");
    assert_eq!(health(&user), [200.0; 2]);
    user.click("Revert max_health");
    assert_eq!(health(&user), [140.0; 2]);

    user.click("Undo");
    assert_eq!(health(&user), [200.0; 2]);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((health(&user), user.has_unsaved_work()), ([140.0; 2], false));
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!((health(&user), user.has_unsaved_work()), ([200.0; 2], true));
}

#[test]
fn an_actor_is_selected_and_dragged_in_the_view_as_one_step() {
    let mut user = User::in_arena();
    user.click("Berta in the level");
    assert_eq!(user.selected_name(), "Berta");

    let [from, to] = ["Aldric in the level", "Ogre in the level"].map(|it| user.centre_of(it));
    user.drag(from, from.lerp(to, 0.5));
    assert_eq!((user.selected_name(), user.location("Aldric")), ("Aldric".into(), [0.0, 1.5, 0.0]));
    user.click("Undo");
    assert_eq!((user.location("Aldric"), user.objects().undo_label()), ([-10.0, 0.0, 0.0], None));
}

#[test]
fn clicks_go_through_a_pile_of_actors_and_a_drag_takes_the_selected_one() {
    let level = "format = 1\nobjects.Rock.class = 'Actor'\nobjects.Moss.class = 'Actor'\n";
    let mut user = User::opening(&["pile.toml"], &[("pile.toml", level)]);
    let names = [(); 4].map(|()| {
        user.click("Rock in the level");
        user.selected_name()
    });
    assert_eq!(names, ["Rock", "Moss", "Rock", "Moss"]);
    let pile = user.centre_of("Rock in the level");
    user.drag(pile, pile + vec2(48.0, 0.0));
    assert_eq!(["Rock", "Moss"].map(|it| user.location(it)[0]), [0.0, 2.0]);
}

#[test]
fn dragging_the_ground_pans_and_changes_nothing() {
    let mut user = User::in_arena();
    let before = user.centre_of("Berta in the level");
    user.drag(before + vec2(80.0, 0.0), before + vec2(80.0, 100.0));
    assert!((user.centre_of("Berta in the level") - before - vec2(0.0, 100.0)).length() < 1.0);
    assert!(!user.has_unsaved_work());
}

#[test]
fn two_people_who_place_the_same_class_get_different_names() {
    let names = [(); 2].map(|()| {
        let mut user = User::in_arena();
        user.click("Place Brute");
        let name = user.selected_name();
        assert!(name.starts_with("Brute_") && user.sees(&name), "{name}");
        assert_eq!(user.number(&format!("{name}/Health.points")), 140.0);
        name
    });
    assert_ne!(names[0], names[1]);
}

#[test]
fn a_class_is_dragged_into_the_level_and_the_actor_duplicated_and_deleted() {
    let mut user = User::in_arena();
    let [left, right] = ["Conrad in the level", "Runner in the level"].map(|it| user.centre_of(it));
    user.drag(user.centre_of("Defaults of Archer"), left.lerp(right, 0.75));
    let placed = user.selected_name();
    assert_eq!(user.location(&placed), [5.0, 6.0, 0.0]);

    user.pick("Edit", "Duplicate");
    assert_eq!((user.actor_count(), user.location(&user.selected_name())), (8, [6.0, 5.0, 0.0]));
    user.click("Ogre");
    user.press(Modifiers::NONE, Key::Delete);
    assert!(!user.sees("Ogre in the level"));

    let counts = [(); 3].map(|()| {
        user.click("Undo");
        user.actor_count()
    });
    assert_eq!(counts, [8, 7, 6]);
    (0..2).for_each(|_| user.click("Redo"));
    assert_eq!((user.actor_count(), user.location(&placed)), (8, [5.0, 6.0, 0.0]));
}

#[test]
fn the_delete_key_in_a_field_deletes_no_actor() {
    let mut user = User::in_arena();
    user.click("Ogre");
    user.click("Name");
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(user.actor_count(), 6);
}

#[test]
fn instances_follow_a_drag_of_a_class_default_as_one_step() {
    let mut user = User::in_arena();
    user.click("Berta");
    user.enter("max_health", "70");
    user.click("Defaults of Knight");
    let field = user.centre_of("max_health");
    user.drag(field, field - vec2(200.0, 0.0));
    let paths =
        ["Aldric.max_health", "Aldric/Health.points", "Berta.max_health", "Ogre.max_health"];
    assert_eq!(paths.map(|it| user.number(it)), [90.0, 90.0, 70.0, 140.0]);

    user.click("Undo");
    assert_eq!(paths.map(|it| user.number(it)), [100.0, 100.0, 70.0, 140.0]);
}
