//! Play in editor.

use crate::user::User;

#[test]
fn playing_runs_a_copy_and_stopping_finds_the_level_as_it_was() {
    let mut user = User::in_arena();
    user.click("Conrad");
    user.enter("armour", "100");
    let (world, original) = (user.harness.state().world(), user.actor("Conrad"));
    let (before, revision) = (user.objects().dump(world), user.objects().revision());

    user.click("Play");
    assert_ne!(user.actor("Conrad"), original);
    assert_eq!(user.harness.state().selection(), [user.actor("Conrad").upcast()]);
    user.enter("speed", "5");
    user.harness.run_steps(150);
    assert!(user.location("Conrad")[0] > -5.0 && user.actor_count() < 6, "there was a fight");
    assert_eq!(user.number("Conrad/Health.points"), 100.0);

    user.click("Stop");
    assert_eq!(user.harness.state().selection(), [original.upcast()]);
    assert_eq!((user.objects().dump(world), user.objects().revision()), (before, revision));
    user.click("Undo");
    assert_eq!(user.number("Conrad.armour"), 4.0);
}

#[test]
fn a_save_during_play_writes_the_level_and_not_the_fight() {
    let mut user = User::in_arena();
    user.click("Save");
    let at_rest = user.read("arena.toml");
    user.click("Play");
    user.harness.run_steps(40);
    user.click("Save");
    assert_eq!(user.read("arena.toml"), at_rest);
}

#[test]
fn a_panic_in_the_game_stops_the_play_and_keeps_the_work() {
    let mut user = User::in_arena();
    user.click("Ogre");
    user.click("weapon");
    user.harness.event(egui::Event::Text("none".into()));
    user.press(egui::Modifiers::NONE, egui::Key::Enter);
    user.click("Play");
    user.expect("The game's code panicked");
    user.click("OK");

    assert!(!user.sees("Playing for"));
    user.click("Undo");
    user.click("Play");
    assert!(user.sees("Playing for") && !user.sees("panicked"));
}
