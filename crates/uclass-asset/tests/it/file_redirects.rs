//! Files that config says have been renamed.

use uclass_asset::{CoreRedirects, FileExt, Load};
use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, messages};

fn redirecting(renames: &[(&str, &str)]) -> Game {
    let mut game = Game::new();
    let member = |name: &str, text: &str| (name.into(), Value::Text(text.into()));
    let rename =
        |&(old, new)| Value::Struct(vec![member("old_name", old), member("new_name", new)]);
    let (cdo, list) = (game.cdo::<CoreRedirects>(), renames.iter().map(rename).collect());
    game.edit_value(cdo, "file_redirects", &Value::List(list)).unwrap();
    game.write(
        "kit/new.toml",
        "classes.Torch.parent = 'Lamp'\ntemplates.Bright.class = 'Lamp'\nobjects.Sun.class = 'Lamp'",
    );
    game.write(
        "maps/camp.toml",
        "imports = ['../old.toml']
         objects.A.class = 'Torch'
         objects.B.template = 'Bright'
         objects.C.template = { ref = 'Bright', file = '../old.toml' }
         objects.Ann.class = 'Keeper'
         objects.Ann.values.anything = { ref = 'Sun', file = '../old.toml' }
         objects.Ann.values.home = 'old.toml#Sun'",
    );
    game
}

#[test]
fn a_renamed_file_is_found_wherever_it_is_named() {
    for reads_ahead in [false, true] {
        let mut game = redirecting(&[("older.ucb", "kit/new.toml"), ("./old.toml", "older.toml")]);
        let load = Load::file("maps/camp.toml").strict();
        let load = if reads_ahead { load.read_ahead(&*game.file_source()).unwrap() } else { load };
        let root = game.load_with(load).unwrap().root();
        let sun = game.load_object::<Object>("kit/new.toml#Sun").unwrap();
        let ann = &game[game.at::<Keeper>(root, "Ann")];
        assert_eq!((ann.anything, ann.home.resolve(&*game)), (sun, Some(sun)));
        assert_eq!(Some(game.load("old.ucb")), game.outer(sun));
        assert_eq!(game.files(), ["kit/new.toml", "maps/camp.toml"]);

        game.save_file(root, "maps/camp.toml").unwrap();
        assert!(!game.text("maps/camp.toml").contains("../old"));
        assert!(game.reload_file("old.toml").is_ok() && game.unload_file("old.toml"));
    }
}

#[test]
fn a_copy_that_an_update_has_left_behind_is_not_read_and_not_written() {
    let mut game = redirecting(&[("old.toml", "kit/new.toml")]);
    game.write("old.toml", "");
    let stale = Load::file("old.toml").read_ahead(&game.files).unwrap();
    let root = game.load_with(stale).unwrap().root();
    assert_eq!(game.names(root), ["Sun"]);
    let error = game.save_file(root, "old.toml").unwrap_err();
    let fault =
        "old.toml: config redirects this name to `kit/new.toml`, so no load would read the file";
    assert_eq!(messages(error.diagnostics()), [fault]);
}

#[test]
fn a_file_can_get_an_old_name_back() {
    let mut game = redirecting(&[("kit/new.toml", "old.toml"), ("old.toml", "kit/new.toml")]);
    let [old, new] =
        ["old.toml#Sun", "kit/new.toml#Sun"].map(|it| game.load_object::<Lamp>(it).unwrap());
    assert_eq!((old, game.files()), (new, vec!["kit/new.toml".to_owned()]));
}
