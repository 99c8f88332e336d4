//! Files that can be read in two ways keep their meaning, and get a warning that names the cause.

use uclass_asset::{Data, Document, FileExt, Load, Values};
use uclass_core::prelude::*;

use crate::fixture::{Game, Lamp, messages};

#[test]
fn an_alias_that_hides_an_imported_template_is_reported_once_where_it_is_used() {
    let mut game = Game::new();
    game.write("shop.toml", "templates.Torch = { class = 'Lamp', values.brightness = 1 }");
    let own = "imports = ['shop.toml']
        templates.Flare = { class = 'Lamp', aliases = ['Torch'], values.brightness = 9 }";
    game.write("quiet.toml", &format!("{own}\nobjects.A.template = 'Flare'"));
    game.load("quiet.toml");

    game.write(
        "hut.toml",
        &format!("{own}\nobjects = {{ A.template = 'Torch', B.template = 'Torch' }}"),
    );
    assert!(game.load_with(Load::file("hut.toml").strict()).is_err());
    let (hut, warnings) = game.load_with_warnings("hut.toml");
    let cause = "its alias `Torch` hides the template of that name in `shop.toml`";
    assert!(warnings.len() == 1 && warnings[0].contains(cause), "{warnings:?}");
    assert_eq!(game[game.at::<Lamp>(hut, "A")].brightness, 9.0);
}

#[test]
fn a_binary_file_that_stands_in_for_a_text_is_compared_with_it() {
    let mut game = Game::new();
    game.write("shop.toml", "objects.Torch = { class = 'Lamp', values.brightness = 1 }");
    game.write(
        "hut.toml",
        "objects.Ann = { class = 'Keeper', values.lamp = { ref = 'Torch', file = 'shop.toml' } }",
    );
    for name in ["shop", "hut"] {
        let document = Document::read(&game.files, format!("{name}.toml")).unwrap();
        document.write(&game.files, format!("{name}.ucb")).unwrap();
    }
    game.restart().load_with(Load::file("hut.ucb").strict()).unwrap();

    game.write("shop.toml", "objects.Torch = { class = 'Lamp', values.brightness = 2 }");
    let stale = "shop.ucb: it is used in place of `shop.toml`, which differs from it: convert that \
                 again, or delete one";
    assert_eq!(game.load_with_warnings("hut.ucb").1, [stale]);
    assert_eq!(game.load_with_warnings("shop.toml").1, [stale]);
    assert_eq!(game.restart().load_with_warnings("shop.ucb").1, [stale]);
    let error = game.restart().load_with(Load::file("shop.ucb").strict()).unwrap_err();
    assert_eq!(messages(error.diagnostics()), [stale]);
}

#[derive(UClass, Default)]
#[uclass(package = "farm", version = 1, migrate = Rope::migrate)]
struct Rope {
    length: f64,
    knots: u32,
}

impl Rope {
    fn migrate(_: u32, values: &mut Values) -> Result<(), String> {
        if let Some(old) = values.remove("length").or_else(|| values.remove("centimetres")) {
            values.insert("length".into(), Data::Float(old.as_f64().unwrap() / 100.0));
        }
        Ok(())
    }
}

#[test]
fn an_entry_without_a_version_is_reported_if_it_could_be_for_either() {
    for (entry, length, is_in_doubt) in [
        ("values.length = 300", 3.0, true),
        ("values.length = 300\nversions.\"farm.Rope\" = 0", 3.0, false),
        ("values.length = 300\nversions.Rope = 1", 300.0, false),
        ("values.centimetres = 300", 3.0, false),
        ("values.knots = 2", 0.0, false),
    ] {
        let mut game = Game::new();
        game.register::<Rope>().unwrap();
        game.write("shed.toml", &format!("[objects.Line]\nclass = 'Rope'\n{entry}"));
        let (shed, warnings) = game.load_with_warnings("shed.toml");
        assert_eq!(game[game.at::<Rope>(shed, "Line")].length, length, "{entry}");
        assert_eq!(warnings.len(), usize::from(is_in_doubt), "{entry}: {warnings:?}");
        assert!(warnings.iter().all(|warning| warning.contains("no version of `farm.Rope`")));
    }
}
