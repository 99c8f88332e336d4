//! Old files in new programs, and new files in old ones.

use uclass_asset::{CoreRedirects, Data, Document, FileExt, Load, Save, UnknownData, Values};
use uclass_core::prelude::*;
use uclass_core::{Role, StoreOptions, Value};

use crate::fixture::{Game, Keeper, Lamp, Mood, lines, messages};

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
enum Temper {
    #[default]
    Bored,
    Sleepy,
    #[uproperty(alias = "Calm")]
    Serene,
}

#[derive(UClass, Default)]
#[uclass(package = "village", alias = "farm.Keeper")]
struct Warden {
    #[uproperty(alias = "health")]
    hit_points: u64,
    mood: Temper,
}

impl Construct for Warden {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let light = init.create_default_subobject::<Lamp>("Light");
        init.add_alias(light, "Lamp");
    }
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
enum Spirits {
    #[default]
    Low,
    Even,
}

/// A keeper after a refactoring that declared nothing.
#[derive(UClass, Default)]
#[uclass(package = "farm", name = "Keeper")]
struct Careless {
    life: u32,
    mood: Spirits,
}

impl Construct for Careless {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Lamp>("Light");
    }
}

fn saved_keeper(path: &str) -> Game {
    let mut game = Game::new();
    let root = game.root();
    let ann = game.add::<Keeper>(root, "Ann");
    let lamp = game[ann].lamp;
    (game[ann].health, game[ann].mood, game[lamp].lit) = (37, Mood::Calm, true);
    game.save_file(root, path).unwrap();
    game
}

fn knowing<T: UClass>(old: &Game) -> Game {
    let mut game = Game::bare(&old.files, StoreOptions::default());
    game.register::<T>().unwrap();
    game
}

#[test]
fn aliases_carry_a_class_a_property_a_variant_and_a_subobject() {
    for path in ["farm.toml", "farm.ucb"] {
        let mut game = knowing::<Warden>(&saved_keeper(path));
        let root = game.load(path);
        let ann = game.at::<Warden>(root, "Ann");
        assert_eq!((game[ann].hit_points, game[ann].mood), (37, Temper::Serene));
        assert!(game[game.at::<Lamp>(ann, "Light")].lit);
        let saved = game.saved(root);
        assert!(
            ["village.Warden", "hit_points", "Serene", "Light"].iter().all(|it| saved.contains(it))
        );
    }
}

#[test]
fn without_aliases_each_loss_is_named_and_written_back() {
    let old = saved_keeper("farm.toml");
    let mut game = knowing::<Careless>(&old);
    let (root, warnings) = game.load_with_warnings("farm.toml");
    let expected = [
        "farm.toml:5: `Ann`, `health`: `Keeper` has no such property",
        "farm.toml:6: `Ann`, `mood`: `Spirits` has no variant `Calm`",
        "farm.toml:7: `Ann/Lamp`: it names no `class`, and its outer has no such subobject",
    ];
    assert_eq!(warnings, expected);
    assert_eq!(game.saved(root), old.text("farm.toml"));

    let ann = game.at::<Careless>(root, "Ann");
    game[ann].mood = Spirits::Even;
    assert!(game.saved(root).contains("mood = \"Even\""));

    let mut game = knowing::<Careless>(&old);
    let error = game.load_with(Load::file("farm.toml").strict()).unwrap_err();
    assert_eq!((messages(error.diagnostics()), game.len()), (expected.map(String::from).into(), 0));
}

#[test]
fn redirects_do_what_aliases_do() {
    let mut game = knowing::<Careless>(&saved_keeper("farm.toml"));
    game.files.insert("farm.toml", game.text("farm.toml").replace("farm.Keeper", "old.Hand"));
    let text = |text: &str| Value::Text(text.into());
    let rename = |old, new| {
        Value::Struct(vec![("old_name".into(), text(old)), ("new_name".into(), text(new))])
    };
    let changes = ("value_changes".into(), Value::Map(vec![(text("Calm"), text("Spirits::Even"))]));
    let redirects = game.cdo::<CoreRedirects>();
    let lists = [
        (
            "class_redirects",
            vec![rename("/Script/old.Hand", "Helper"), rename("Helper", "farm.Keeper")],
        ),
        (
            "property_redirects",
            vec![rename("Lamp.health", "lit"), rename("Hand.health", "Keeper.life")],
        ),
        ("subobject_redirects", vec![rename("Keeper.Lamp", "Light")]),
        (
            "enum_redirects",
            vec![Value::Struct(vec![("old_name".into(), text("Spirits")), changes])],
        ),
    ];
    for (list, entries) in lists {
        redirects
            .edit_template(&mut *game, |edit| {
                edit.set_value(redirects, list, &Value::List(entries))
            })
            .unwrap();
    }
    let root = game.load("farm.toml");
    let ann = game.at::<Careless>(root, "Ann");
    assert_eq!((game[ann].life, game[ann].mood), (37, Spirits::Even));
    assert!(game[game.at::<Lamp>(ann, "Light")].lit);
}

#[test]
fn a_renamed_subobject_of_a_class_in_a_file_leaves_an_alias_there() {
    let mut game = Game::new();
    game.write("chest.toml", "[classes.Chest]\nparent = 'Object'\nsubobjects.lid.class = 'Lamp'");
    game.write(
        "farm.toml",
        "imports = ['chest.toml']
        [objects.Box]
        class = 'Chest'
        subobjects.lid = { values.lit = true, subobjects.latch.class = 'Lamp' }",
    );
    game.load("chest.toml");
    let chest = game.find::<Object>("Default__Chest").unwrap();
    let lid = game.at::<Lamp>(chest, "lid");
    chest.edit_template(&mut *game, |edit| edit.rename_subobject(lid, "cover")).unwrap();
    game.save_with(Save::to("chest.toml")).unwrap();

    let mut game = game.restart();
    let root = game.load("farm.toml");
    assert!(game[game.at::<Lamp>(root, "Box/cover")].lit);
    assert_eq!(game.names(game.at::<Lamp>(root, "Box/cover")), ["latch"]);

    game.write("chest.toml", "[classes.Chest]\nparent = 'Object'");
    let mut game = game.restart();
    let (root, warnings) = game.load_with_warnings("farm.toml");
    assert!(warnings.len() == 1 && warnings[0].contains("`Box/lid`"), "{warnings:?}");
    let saved = game.saved(root);
    assert!(
        saved.contains("subobjects.lid]\nvalues.lit = true")
            && saved.contains("latch]\nclass = \"farm.Lamp\""),
        "{saved}"
    );
}

#[derive(UClass, Default)]
#[uclass(package = "farm", version = 2, migrate = Cart::migrate)]
struct Cart {
    metres_a_second: f32,
}

impl Cart {
    fn migrate(from: u32, values: &mut Values) -> Result<(), String> {
        let (old, new, factor) =
            [("mph", "kmh", 1.5), ("kmh", "metres_a_second", 0.25)][from as usize];
        if let Some(speed) = values.remove(old) {
            values
                .insert(new.into(), Data::Float(speed.as_f64().ok_or("it is no speed")? * factor));
        }
        Ok(())
    }
}

#[test]
fn migrations_run_from_each_entrys_own_version_and_a_newer_one_is_refused() {
    let mut game = knowing::<Cart>(&Game::new());
    game.write(
        "farm.toml",
        "[classes.Wagon]
        parent = 'Cart'
        defaults.mph = 80
        [objects]
        A = { class = 'Cart', values.mph = 8 }
        B = { class = 'Cart', versions.Cart = 1, values.kmh = 8 }
        C = { class = 'Wagon' }",
    );
    for _ in 0..2 {
        game = knowing::<Cart>(&game);
        let root = game.load("farm.toml");
        assert_eq!(
            ["A", "B", "C"].map(|it| game[game.at::<Cart>(root, it)].metres_a_second),
            [3.0, 2.0, 30.0]
        );
        game.save_file(root, "farm.toml").unwrap();
    }
    game.write("bad.toml", "objects.A = { class = 'Cart', versions.Cart = 3 }\nobjects.B = { class = 'Cart', values.mph = 'x' }");
    let expected = [
        "bad.toml:2: `A`: it is for version 3 of `farm.Cart`, but this program has only 2",
        "bad.toml:3: `B`: cannot bring `farm.Cart` up from version 0: it is no speed",
    ];
    assert_eq!(game.faults("bad.toml"), expected);
}

const GEYSER: &str = r#"
    [classes.Spring]
    parent = "farm.Geyser"
    defaults.heat = 2
    [classes.Well]
    parent = "farm.Lamp"
    properties.depth = { type = "Fathoms", default = 3 }
    properties.dry = { type = "bool", default = false }
    [templates.Spout]
    class = "farm.Geyser"
    values.heat = 1
    [objects.Faithful]
    class = "farm.Geyser"
    removed = ["Cap"]
    versions = { "farm.Geyser" = 4 }
    values.drain = { ref = "Ann/Lamp" }
    [objects.Faithful.subobjects.Vent]
    values.width = 0.5
    [objects.Small]
    template = "Spout"
    values.heat = 5
    [objects.Plain]
    template = "Spout"
    [objects.Warm]
    class = "game.Spring"
    [objects.Ann]
    class = "farm.Keeper"
    values.anything = { ref = "Faithful/Nozzle" }
    values.friend = { ref = "Faithful" }
    values.heir = "farm.Ghost"
    values.route = [{ luck = 1, wit = 2, zeal = 3 }]
    values.speed = 0.123456789
    values.stats.grace = 4
    values.stats.luck = 1"#;

#[test]
fn a_tool_that_lacks_a_class_writes_back_all_that_it_read() {
    let mut game = Game::new();
    game.write("farm.toml", GEYSER);
    let original = Document::read(&game.files, "farm.toml").unwrap();
    original.write(&game.files, "packed.ucb").unwrap();
    for path in ["farm.toml", "packed.ucb"] {
        game = game.restart();
        let (root, warnings) = game.load_with_warnings(path);
        assert_eq!(warnings.len(), 8, "{warnings:#?}");
        game.collect_garbage();
        assert_eq!(lines(&game.saved(root)), lines(&original.to_toml().unwrap()));
        let ann = game.at::<Keeper>(root, "Ann");
        assert_eq!(
            (game[ann].route[0].wit, game[ann].stats.luck, game[ann].friend),
            (2, 1, Obj::null())
        );
    }
}

#[test]
fn unknown_data_follows_renames_duplicates_and_destruction() {
    let mut game = Game::new();
    game.write("farm.toml", GEYSER);
    let (root, _) = game.load_with_warnings("farm.toml");
    let (geyser, ann) = (game.at::<Object>(root, "Faithful"), game.at::<Keeper>(root, "Ann"));
    let holder = UnknownData::of(&*game, geyser).unwrap();
    assert_eq!(game[holder].placeholder_for(), Some("farm.Geyser"));
    game.rename(geyser, "Old").unwrap();
    game.rename(ann, "Eve").unwrap();
    game.duplicate_all(&[geyser, ann.upcast()]).unwrap();
    let saved = game.saved(root);
    for path in ["Eve/Lamp", "Old/Nozzle", "Old", "Eve_0/Lamp", "Old_0/Nozzle", "Old_0"] {
        assert_eq!(saved.matches(&format!("ref = \"{path}\"")).count(), 1, "{path} in {saved}");
    }
    geyser.destroy(&mut *game);
    assert!(game.saved(root).contains("values.anything = { ref = \"\" }"));
}

#[derive(UClass, Default)]
#[uclass(package = "farm", only_for(client))]
struct Glow {
    colour: u32,
}

#[test]
fn a_server_does_not_instance_what_clients_need_and_still_saves_it() {
    let files = Game::new();
    let body = r#"
        [objects.Shine]
        class = "farm.Glow"
        values.colour = 3
        [objects.Shine.subobjects.Core]
        class = "farm.Lamp"
        [objects.Ann]
        class = "farm.Keeper"
        values.anything = { ref = "Shine" }"#;
    files.write("farm.toml", body);
    let mut game = Game::bare(&files.files, StoreOptions::default().role(Role::Server));
    game.register::<Glow>().and(game.register::<Keeper>()).and(game.register::<Lamp>()).unwrap();
    let root = game.load("farm.toml");
    assert!(game.find_subobject::<Glow>(root, "Shine").is_none());
    assert!(game.find_subobject::<Lamp>(root, "Shine/Core").is_none());
    assert!(game[game.at::<Keeper>(root, "Ann")].anything.is_null());
    assert_eq!(lines(&game.saved(root))[1..], lines(body));
}

#[test]
fn the_unchanged_elements_of_a_list_keep_their_unknown_members() {
    let mut game = Game::new();
    let route = "[{ luck = 1, charm = 11 }, { luck = 2, charm = 22 }]";
    game.write("farm.toml", &format!("[objects.Ann]\nclass = 'Keeper'\nvalues.route = {route}"));
    let (root, _) = game.load_with_warnings("farm.toml");
    let ann = game.at::<crate::fixture::Keeper>(root, "Ann");
    game[ann].route.remove(0);
    game[ann].route.push(Default::default());
    let saved = game.saved(root);
    assert!(saved.contains("[{ charm = 22, luck = 2 }, { luck = 0, wit = 0 }]"), "{saved}");
}

#[test]
fn a_misspelt_version_and_a_value_under_two_names_are_warnings() {
    #[derive(UClass, Default)]
    #[uclass(version = 1)]
    struct Wagon {
        #[uproperty(alias = "cargo")]
        load: u32,
    }

    let mut game = Game::new();
    game.register::<Wagon>().unwrap();
    game.write(
        "yard.toml",
        "objects.A = { class = 'Wagon', versions.Wagn = 1 }
        objects.B = { class = 'Wagon', versions.Wagon = 1, values = { cargo = 1, load = 2 } }",
    );
    let (root, warnings) = game.load_with_warnings("yard.toml");
    assert_eq!(
        warnings,
        [
            "yard.toml:2: `A`: it has a version of `Wagn`, and there is no such class",
            "yard.toml:3: `B`, `load`: this replaces the value of its former name `cargo`",
        ]
    );
    assert_eq!(game[game.at::<Wagon>(root, "B")].load, 2);
}
