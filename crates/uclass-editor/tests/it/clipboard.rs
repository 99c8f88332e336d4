//! Copying and pasting actors as text.

use egui::Event;
use uclass::prelude::*;

use crate::user::{User, VAULT};

#[test]
fn copies_refer_to_each_other_and_to_the_actors_that_were_not_copied() {
    let mut user = User::opening(&["arena.toml", "vault.toml"], &[VAULT]);
    user.select(&["Hoard", "Warden", "Ogre"]);
    let text = user.copy(Event::Copy);
    assert!(text.contains("[objects.Hoard]") && text.contains("values.gold = 50.0"), "{text}");
    user.paste(&text);
    let [hoard, warden, ogre] = user.selected_names().try_into().unwrap();
    assert!(ogre.starts_with("Ogre_") && ogre.len() == "Ogre_k3x9q2".len(), "{ogre}");
    assert_eq!(user.get::<Obj<Actor>>(&format!("{hoard}.guard")), user.actor(&warden));
    assert_eq!(
        (user.location(&ogre), user.number(&format!("{ogre}.max_health"))),
        ([11.0, 2.0, 0.0], 140.0)
    );
    user.click("Undo");
    assert_eq!((user.actor_count(), user.has_unsaved_work()), (8, false));

    user.click("Hoard");
    let text = user.copy(Event::Copy);
    user.click("arena.toml");
    user.paste(&text);
    let guard = format!("{}.guard", user.selected_name());
    user.click("Save");
    let game = user.game(&["arena.toml", "vault.toml"]);
    assert_eq!((game.get::<Obj<Actor>>(&guard), game.actor_count()), (game.actor("Warden"), 9));
    assert!(!user.read("arena.toml").contains("pasted"));
}

#[test]
fn text_that_is_cut_in_one_editor_brings_its_classes_and_templates_to_another() {
    let camp = "format = 1\nimports = ['enemies.toml']\n[templates.Veteran]\nclass = 'Brute'\nvalues.armour = 9.0\n\
                [objects.Old]\ntemplate = 'Veteran'";
    let mut user = User::opening(&["camp.toml"], &[("camp.toml", camp)]);
    user.click("Old");
    let text = user.copy(Event::Cut);
    assert_eq!(user.actor_count(), 0);

    let mut other = user.another(&[]);
    other.paste(&text);
    let armour = format!("{}.armour", other.selected_name());
    other.enter("Save", "maps/other");
    assert_eq!(other.game(&["maps/other.toml"]).get::<f32>(&armour), 9.0);
    assert!(!other.read("maps/other.toml").contains("armour"));
}

#[test]
fn typed_text_refers_to_the_level_by_name_and_wrong_text_changes_nothing() {
    let mut user = User::in_arena();
    for (text, fault) in [("hello", "the pasted text:1"), ("format = 1", "the text has no actors")]
    {
        user.paste(text);
        user.expect(fault);
        user.click("OK");
    }
    assert!(!user.has_unsaved_work());
    user.paste("format = 1\nobjects.Box = { class = 'Chest', values.guard = { ref = 'Ogre' } }");
    let guard = user.get::<Obj<Actor>>(&format!("{}.guard", user.selected_name()));
    assert_eq!((guard, user.actor_count()), (user.actor("Ogre"), 7));
}
