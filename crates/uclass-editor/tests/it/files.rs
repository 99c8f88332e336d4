//! Opening and saving.

use egui::{Key, Modifiers};

use crate::user::User;

#[test]
fn a_save_writes_the_edit_as_one_line_and_keeps_the_comments() {
    let mut user = User::in_arena();
    let enemies = user.read("enemies.toml");
    // The first save adds what construction has set.
    user.click("Berta");
    user.enter("armour", "5");
    user.click("Save");
    let before = user.read("arena.toml");
    assert!(before.starts_with("# The level"));

    user.click("Ogre");
    user.click("speed");
    user.write("4.5");
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(user.read("arena.toml").replace("values.speed = 4.5\n", ""), before);
    assert_eq!((user.read("enemies.toml"), user.has_unsaved_work()), (enemies, false));
    user = user.restart(&["arena.toml"]);
    assert_eq!(user.number("Ogre.speed"), 4.5);

    user.click("Ogre");
    user.click("Revert speed");
    user.click("Save");
    assert_eq!(user.read("arena.toml"), before);
}

#[test]
fn a_class_default_is_saved_in_the_file_of_its_class() {
    let mut user = User::in_arena();
    let before = user.read("enemies.toml");
    user.click("Defaults of Brute");
    user.enter("max_health", "160");
    user.click("Save");
    assert_eq!(user.read("enemies.toml"), before.replace("140.0", "160.0"));
    user.expect("Saved arena.toml, enemies.toml");
    user = user.restart(&["arena.toml"]);
    assert_eq!(user.number("Ogre/Health.points"), 160.0);
}

#[test]
fn a_new_subclass_and_its_actor_survive_both_formats_and_another_folder() {
    let mut user = User::in_arena();
    user.click("Defaults of Brute");
    user.click("New subclass");
    user.answer("Giant");
    user.enter("speed", "1.25");
    user.click("Place Giant");
    let giant = user.selected_name();
    user.click("Save");
    for file in ["maps/giants.ucb", "copy.toml"] {
        user.click("Save as");
        user.answer(file);
        user = user.restart(&[file]);
        assert_eq!((user.actor_count(), user.number(&format!("{giant}.speed"))), (7, 1.25));
    }
    assert!(user.read("classes.toml").contains("[classes.Giant]"));
    assert_eq!(user.game(&["maps/giants.ucb"]).get::<f32>(&format!("{giant}.speed")), 1.25);
}

#[test]
fn a_template_is_edited_and_placed() {
    let level = "format = 1\nroot.class = 'Level'\n[templates.Veteran]\nclass = \"Knight\"\nvalues.armour = 9.0\n";
    let mut user = User::opening(&["camp.toml"], &[("camp.toml", level)]);
    user.click("Place Veteran");
    let placed = user.selected_name();
    user.click("Defaults of Veteran");
    user.enter("armour", "11");
    user.click("Save");
    user = user.restart(&["camp.toml"]);
    assert_eq!(user.number(&format!("{placed}.armour")), 11.0);
    assert_eq!(user.read("camp.toml").matches("armour").count(), 1);
}

#[test]
fn a_file_is_chosen_from_the_list_of_its_folder() {
    let mut user = User::opening(&["arena.toml"], &[("notes.txt", "")]);
    std::fs::create_dir(user.path("maps")).unwrap();
    user.click("Save as");
    assert!(user.sees("enemies.toml") && !user.sees("notes.txt"));
    user.click("maps/");
    user.click("Save file");
    assert!(user.read("maps/arena.toml").contains("../enemies.toml"));

    user.click("Open");
    user.click("../");
    user.click("arena.toml");
    user.click("Open file");
    assert_eq!(user.actor_count(), 12);
}

#[test]
fn closing_asks_only_about_unsaved_work() {
    assert!(User::in_arena().closes_window());
    for (answer, closes, is_saved) in
        [("Cancel", false, false), ("Discard changes", true, false), ("Save changes", true, true)]
    {
        let mut user = User::in_arena();
        user.click("Place Archer");
        assert!(!user.closes_window());
        user.click(answer);
        assert_eq!(user.is_closing(), closes, "{answer}");
        assert_eq!(user.read("arena.toml").contains("Archer_"), is_saved, "{answer}");
    }
}

#[test]
fn a_file_that_cannot_be_opened_or_saved_leaves_the_work_where_it_is() {
    let mut user = User::opening(&["arena.toml"], &[("merge.toml", "format = 1\n<<<<<<< ours\n")]);
    user.click("Place Archer");
    user.click("Open");
    user.answer("merge.toml");
    user.expect("merge.toml:2");
    user.click("Cancel");

    user.click("Save as");
    user.answer("merge.toml");
    user.click("Overwrite");
    user.expect("was not replaced");
    assert_eq!((user.actor_count(), user.has_unsaved_work()), (7, true));
    user.expect("arena.toml *");
}

#[test]
fn each_file_that_changed_on_disk_is_saved_over_only_when_the_user_agrees() {
    let mut user = User::in_arena();
    user.click("Defaults of Brute");
    user.enter("max_health", "160");
    user.click("Place Archer");
    let files = ["arena.toml", "enemies.toml"];
    for file in files {
        let theirs = user.read(file).replace("Ogre", "Troll").replace("140.0", "150.0");
        std::fs::write(user.path(file), theirs).unwrap();
    }
    user.wait();
    (0..2).for_each(|_| user.click("Not now"));
    user.click("Save");
    user.click("Cancel");
    assert!(user.read("arena.toml").contains("Troll") && user.has_unsaved_work());

    user.click("Save");
    user.expect("on disk in arena.toml, enemies.toml");
    user.click("Overwrite");
    assert!(user.read("arena.toml").contains("Archer_"));
    assert!(user.read("enemies.toml").contains("160.0") && !user.has_unsaved_work());
}

#[test]
fn a_placeholder_is_shown_moved_and_saved_with_its_data() {
    let level = "format = 1\n[objects.Well]\nclass = \"town.Fountain\"\nvalues.litres = 300\n";
    let mut user = User::opening(&["town.toml"], &[("town.toml", level)]);
    user.click("Well");
    assert!(user.sees("unknown class Fountain") && user.sees("litres") && user.sees("300"));
    assert!(user.sees("1 warning") && !user.sees("Inside Well"));
    user.enter("rootless_transform.location[0]", "2");
    user.pick("Edit", "Duplicate");
    user.click("Save");
    let saved = user.read("town.toml");
    assert_eq!(["town.Fountain", "litres = 300"].map(|it| saved.matches(it).count()), [2, 2]);
    user = user.restart(&["town.toml"]);
    assert_eq!(user.location("Well"), [2.0, 0.0, 0.0]);
}

#[test]
fn a_reference_among_unknown_values_names_its_target_through_a_rename() {
    let level = "format = 1
        objects.Well = { class = 'town.Fountain', values.feeds = { ref = 'Pond' } }
        objects.Pond.class = 'Actor'";
    let mut user = User::opening(&["town.toml"], &[("town.toml", level)]);
    user.click("Well");
    assert!(user.sees("/Pond\" }"));
    user.click("Pond");
    user.enter("Name", "Lake");
    user.click("Well");
    assert!(user.sees("/Lake\" }"));
}

#[test]
fn a_t3d_file_is_imported_and_saved_under_another_name() {
    let text = "Begin Actor Class=/Script/Engine.PointLight Name=Lamp
        Begin Object Class=/Script/Engine.PointLightComponent Name=\"Bulb\"
            Intensity=800.000000
            RelativeLocation=(X=100.000000,Y=-200.000000,Z=50.000000)
        End Object
        RootComponent=\"Bulb\"
    End Actor";
    let mut user = User::opening(&["pier.t3d"], &[("pier.t3d", text)]);
    user.click("Lamp in the level");
    user.enter("relative_transform.location[2]", "75");
    user.click("Save");
    assert_eq!(user.read("pier.t3d"), text);
    assert!(user.read("pier.toml").contains("Intensity"));
    user = user.restart(&["pier.toml"]);
    assert_eq!(user.location("Lamp"), [100.0, -200.0, 75.0]);
}

#[test]
fn typing_replaces_the_suggested_name_and_keeps_its_folder() {
    let mut user = User::in_empty_folder();
    user.click("Place Archer");
    for (button, typed, file) in
        [("Save", "maps/hall", "maps/hall.toml"), ("Save as", "höhle", "maps/höhle.toml")]
    {
        user.click(button);
        user.type_on(typed);
        user.press(Modifiers::NONE, Key::Enter);
        assert!(user.read(file).contains("Archer"));
    }
}

#[test]
fn save_as_leaves_the_old_file_as_it_is_and_goes_on_in_the_new() {
    let mut user = User::in_arena();
    let before = user.read("arena.toml");
    user.click("Place Archer");
    user.enter("Save as", "enemies.toml");
    user.expect("`enemies.toml` is in use");
    user.answer("second");
    user.click("Place Archer");
    user.click("Save");
    assert_eq!((user.read("arena.toml"), user.game(&["second.toml"]).actor_count()), (before, 8));
    assert!(user.closes_window());
}

#[test]
fn the_status_line_says_saved_only_until_the_next_edit() {
    let mut user = User::in_arena();
    user.click("Place Chest");
    user.click("Save");
    user.click("Ogre");
    user.expect("Saved arena.toml");
    user.enter("speed", "9");
    assert!(!user.sees("Saved arena.toml"));
}
