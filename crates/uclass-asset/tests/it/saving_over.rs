//! What a save does to the content that is in its file already.

use uclass_asset::{Document, FileExt, Load, Save};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper};

const CLASS: &str = "classes.Guard.parent = 'Keeper'";
const TEMPLATE: &str = "templates.Captain.class = 'Keeper'";
const OBJECT: &str = "objects.Ann.class = 'Keeper'";

#[track_caller]
fn refusal(game: &mut Game, save: Save) -> String {
    let before = game.text("farm.toml");
    let error = game.save_with(save).unwrap_err();
    assert_eq!(game.text("farm.toml"), before);
    error.diagnostics()[0].message().to_owned()
}

#[test]
fn a_file_that_is_not_loaded_is_not_emptied() {
    for (body, dropped) in
        [(CLASS, "class `game.Guard`"), (TEMPLATE, "template `Captain`"), (OBJECT, "objects")]
    {
        let mut game = Game::new();
        game.write("farm.toml", body);
        let template = game.create_template(NewObject::<Keeper>::new().name("New")).unwrap();
        let save = Save::to("farm.toml").template(template);
        assert!(refusal(&mut game, save.clone()).contains(&format!("would drop its {dropped}")));
        game.save_with(save.overwrite()).unwrap();
        assert!(!game.text("farm.toml").contains(body));
    }
}

#[test]
fn a_root_replaces_the_objects_of_a_file_that_is_not_loaded_but_not_its_classes() {
    let mut game = Game::new();
    let root = game.root();
    game.write("farm.toml", CLASS);
    assert!(refusal(&mut game, Save::to("farm.toml").root(root)).contains("`game.Guard`"));
    game.write("farm.toml", OBJECT);
    game.save_file(root, "farm.toml").unwrap();
    assert!(!game.text("farm.toml").contains("Ann"));
}

#[test]
fn a_change_since_the_load_is_not_saved_over() {
    let mut game = Game::new();
    game.write("farm.toml", OBJECT);
    game.load("farm.toml");
    game.write("farm.toml", &format!("{OBJECT}\nobjects.Bo.class = 'Keeper'"));
    assert!(refusal(&mut game, Save::to("farm.toml")).contains("has changed since"));
    game.reload_file("farm.toml").unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(game.text("farm.toml").contains("Bo"));

    game.unload_file("farm.toml");
    let root = game.load_with(Load::file("farm.toml").fresh()).unwrap().root();
    game.save_file(root, "farm.toml").unwrap();
    game.save_file(root, "farm.toml").unwrap();
    assert!(game.text("farm.toml").contains("Bo"));
}

#[test]
fn a_change_whose_reload_is_undone_is_not_saved_over() {
    let mut game = Game::new();
    game.write("farm.toml", OBJECT);
    game.load("farm.toml");
    let ann = game.load_object::<Keeper>("farm.toml#Ann").unwrap();
    game.transaction("Wound", |objects| objects.set_property(ann, "health", 5_u32)).unwrap();
    game.write("farm.toml", &format!("{OBJECT}\nobjects.Bo.class = 'Keeper'"));
    game.reload_file("farm.toml").unwrap();
    game.undo().unwrap();
    assert!(refusal(&mut game, Save::to("farm.toml")).contains("last reload is undone"));

    game.reload_file("farm.toml").unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(game.text("farm.toml").contains("Bo"));
    game.undo().unwrap();
    assert!(refusal(&mut game, Save::to("farm.toml")).contains("last reload is undone"));
    game.save_with(Save::to("farm.toml").overwrite()).unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
}

#[test]
fn a_template_that_an_undo_brings_back_returns_to_its_file() {
    let mut game = Game::new();
    game.write("farm.toml", TEMPLATE);
    let root = game.load("farm.toml");
    let captain = game.load_object::<Keeper>("farm.toml#Captain").unwrap();
    game.transaction("Delete", |objects| objects.try_destroy(captain)).unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(!game.text("farm.toml").contains("Captain"));
    assert_eq!(game.load("farm.toml"), root);

    game.undo().unwrap();
    assert_eq!(game.file_of(captain), Some("farm.toml"));
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(game.text("farm.toml").contains("Captain"));
}

#[test]
fn a_class_that_a_redo_brings_back_returns_to_its_file() {
    let mut game = Game::new();
    let definition = ClassDefinition::<Keeper>::new("game.Guard", Class::of::<Keeper>());
    let class = game.transaction("Define", |it| it.define_class(definition, |_| Ok(()))).unwrap();
    game.save_with(Save::to("farm.toml").class(class)).unwrap();
    game.undo().unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(!game.text("farm.toml").contains("Guard"));
    game.redo().unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    assert!(game.text("farm.toml").contains("Guard"));
}

#[test]
fn objects_from_before_a_change_are_not_saved_over_it() {
    let mut game = Game::new();
    let load = |game: &mut Game| game.load_with(Load::file("farm.toml").fresh()).unwrap().root();
    game.write("farm.toml", OBJECT);
    let early = load(&mut game);
    game.write("farm.toml", &format!("{OBJECT}\nobjects.Bo.class = 'Keeper'"));
    let late = load(&mut game);
    assert!(refusal(&mut game, Save::to("farm.toml").root(early)).contains("has changed since"));
    game.save_file(late, "farm.toml").unwrap();
}

#[test]
fn a_text_that_differs_from_the_loaded_binary_is_not_saved_over() {
    let mut game = Game::new();
    game.write("farm.toml", OBJECT);
    Document::read(&game.files, "farm.toml").unwrap().write(&game.files, "farm.ucb").unwrap();
    let root = game.load("farm.ucb");
    for name in ["Cy", "Di"] {
        game.add::<Keeper>(root, name);
        game.save_file(root, "farm.ucb").unwrap();
        game.save_file(root, "farm.toml").unwrap();
    }
    game.write("farm.toml", "objects.Bo.class = 'Keeper'");
    assert!(refusal(&mut game, Save::to("farm.toml")).contains("differs from `farm.ucb`"));
}
