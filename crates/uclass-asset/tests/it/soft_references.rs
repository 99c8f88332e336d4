//! Loading what a soft reference names: an object, a template or a class.

use uclass_asset::{FileExt, SoftExt};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp};

fn game() -> Game {
    let game = Game::new();
    game.write(
        "kinds.toml",
        "[classes.Guard]
        parent = 'Keeper'
        aliases = ['Sentry']
        defaults.health = 7
        [templates.Cook]
        class = 'Keeper'
        [objects.Ann]
        class = 'Guard'",
    );
    game
}

#[test]
fn a_soft_reference_loads_its_file_once() {
    let (mut game, soft) = (game(), Soft::<Keeper>::new("kinds.toml#Ann"));
    assert_eq!(soft.resolve(&*game), None);
    let ann = soft.load(&mut *game).unwrap();
    assert_eq!((game[ann].health, soft.load(&mut *game).unwrap()), (7, ann));
    assert_eq!(soft.resolve_class(&*game), None);
}

#[test]
fn a_soft_reference_can_name_a_class_of_a_file_or_of_the_program() {
    for name in ["Guard", "game.Guard", "Sentry", "/classes/Guard"] {
        let (mut game, soft) = (game(), Soft::<Keeper>::new(&format!("kinds.toml#{name}")));
        assert_eq!(soft.resolve_class(&*game), None);
        let class = soft.load_class(&mut *game).unwrap();
        game.collect_garbage();
        assert_eq!(
            (class.to_string(), soft.resolve_class(&*game)),
            ("game.Guard".into(), Some(class))
        );
        let cdo = soft.resolve(&*game).unwrap();
        assert_eq!(game[cdo].health, 7);
    }
    let mut game = game();
    let native = Soft::<Keeper>::new("/classes/Keeper").load_class(&mut *game).unwrap();
    assert_eq!((native, FileExt::files(&*game).len()), (Class::of::<Keeper>(), 0));
}

#[test]
fn a_soft_reference_that_cannot_be_loaded_says_why() {
    let mut game = game();
    let cases = [
        ("", "the soft reference is null"),
        ("kinds.toml#Gaurd", "did you mean `Guard`?"),
        ("kinds.toml#Keeper", "there is no object or template `Keeper`"),
        ("kinds.toml#Cook", "is an object or a template, not a class"),
        ("/classes/Kepper", "did you mean `Keeper`?"),
        ("/classes/Lamp", "expected class `Keeper`, found `Lamp`"),
    ];
    for (path, fault) in cases {
        let error = Soft::<Keeper>::new(path).load_class(&mut *game).unwrap_err().to_string();
        assert!(error.contains(fault), "{path}: {error}");
    }
    assert!(Soft::<Lamp>::new("kinds.toml#Guard/Lamp").load(&mut *game).is_ok());
}
