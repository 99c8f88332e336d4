//! Classes and templates in files.

use uclass_asset::{FileExt, Save};
use uclass_core::PropertyFlags;
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, Mood, Stats, lines};

const HERDER: &str = r#"
    [classes.Herder]
    parent = "farm.Keeper"
    doc = "Keeps sheep."
    properties.flock = { type = "u32", default = 12, expose_on_spawn = true }
    properties.temper = { type = "Mood", default = "Calm" }
    properties.crook = { type = "Obj<Lamp>", default = { ref = "Crook" } }
    defaults.heir = "game.Veteran"
    defaults.speed = 2.5
    [classes.Herder.subobjects.Lamp]
    values.lit = true
    [classes.Herder.subobjects.Crook]
    class = "farm.Lamp"
    [classes.Veteran]
    parent = "game.Herder"
    removed = ["Spare"]
    defaults.flock = 40"#;

#[test]
fn a_class_in_a_file_spawns_like_any_other_and_saves_as_it_was_written() {
    let mut game = Game::new();
    game.write("herders.toml", HERDER);
    let root = game.load("herders.toml");
    let class = game.find_class("Veteran").unwrap().cast::<Keeper>(&*game).unwrap();
    let veteran = game.create_with(NewObject::new().class(class)).unwrap();
    assert_eq!((game[veteran].speed, game[veteran].heir), (2.5, class));
    assert_eq!(game.get_property::<u32>(veteran, "flock").unwrap(), 40);
    assert_eq!(game.get_property::<Mood>(veteran, "temper").unwrap(), Mood::Calm);
    assert_eq!(
        game.get_property::<Obj<Lamp>>(veteran, "crook").unwrap(),
        game.at(veteran, "Crook")
    );
    assert_eq!(game.names(veteran), ["Lamp", "Crook"]);
    let flock = game.class_info(class.upcast()).unwrap().property("flock").unwrap();
    assert_eq!(flock.flags(), PropertyFlags::EXPOSE_ON_SPAWN);
    assert_eq!(lines(&game.saved(root))[1..], lines(HERDER));
}

#[test]
fn a_class_and_a_template_from_code_can_be_given_a_file_that_others_import() {
    let mut game = Game::new();
    let definition = ClassDefinition::new("farm.Milker", Class::<Keeper>::of::<Keeper>())
        .property(PropertyDefinition::new("skills", vec![Stats { luck: 1, wit: 2 }]));
    let milker = game.define_class(definition, |_| Ok(())).unwrap();
    let bright = game.create_template(NewObject::<Lamp>::new().name("Bright")).unwrap();
    bright
        .edit_template(&mut *game, |edit| edit.set_property(bright, "brightness", 9.0_f32))
        .unwrap();
    game.save_with(Save::to("shared/parts.toml").class(milker).template(bright)).unwrap();

    let root = game.root();
    game.create_with(NewObject::new().class(milker).subobject_of(root).name("Mia")).unwrap();
    game.create_with(NewObject::<Lamp>::new().template(bright).subobject_of(root).name("Porch"))
        .unwrap();
    game.save_file(root, "levels/farm.toml").unwrap();
    let expected = r#"format = 1
        imports = ["../shared/parts.toml"]
        [objects.Mia]
        class = "farm.Milker"
        [objects.Porch]
        template = { ref = "Bright", file = "../shared/parts.toml" }"#;
    assert_eq!(lines(&game.text("levels/farm.toml")), lines(expected));

    let mut game = game.restart();
    let root = game.load("levels/farm.toml");
    let skills = game.get_property::<Vec<Stats>>(game.at::<Keeper>(root, "Mia"), "skills");
    assert_eq!(skills.unwrap(), [Stats { luck: 1, wit: 2 }]);
    assert_eq!(game[game.at::<Lamp>(root, "Porch")].brightness, 9.0);
    assert_eq!(
        game.file_of(game.archetype(game.at::<Lamp>(root, "Porch")).unwrap()),
        Some("shared/parts.toml")
    );
}

/// Saves a level whose `Porch` is made from an imported `Bright`, after `change`, and loads it again.
fn porch_keeps_its_template(own: &str, change: impl FnOnce(&mut Game, Obj)) {
    let bright = |brightness: u8| {
        format!("[templates.Bright]\nclass = 'farm.Lamp'\nvalues.brightness = {brightness}")
    };
    let mut game = Game::new();
    game.write("parts.toml", &bright(9));
    game.write("more.toml", &format!("classes.Torch.parent = 'farm.Lamp'\n{}", bright(2)));
    let porch = "[objects.Porch]\ntemplate = { ref = 'Bright', file = 'parts.toml' }";
    game.write("farm.toml", &format!("imports = ['parts.toml']\n{own}\n{porch}"));
    let root = game.load("farm.toml");
    change(&mut game, root);
    game.save_file(root, "farm.toml").unwrap();

    let mut game = game.restart();
    let root = game.load("farm.toml");
    assert_eq!(game[game.at::<Lamp>(root, "Porch")].brightness, 9.0, "{}", game.text("farm.toml"));
}

#[test]
fn an_imported_template_is_not_taken_for_an_own_one_that_has_had_its_name() {
    porch_keeps_its_template(
        "[templates.Dim]\nclass = 'farm.Lamp'\naliases = ['Bright']",
        |_, _| {},
    );
    porch_keeps_its_template("[templates.Bright]\nclass = 'farm.Lamp'", |_, _| {});
}

#[test]
fn an_imported_template_is_not_taken_for_one_that_the_save_brings_in() {
    porch_keeps_its_template("", |game, root| {
        let own = game.create_template(NewObject::<Lamp>::new().name("Dim")).unwrap();
        game.find::<Lamp>("Bright").into_iter().for_each(|it| game.rename(it, "Other").unwrap());
        game.rename(own, "Bright").unwrap();
        game.create_with(NewObject::<Lamp>::new().template(own).subobject_of(root)).unwrap();
    });
    porch_keeps_its_template("", |game, root| {
        game.load("more.toml");
        let torch = game.find_class("Torch").unwrap();
        game.create_with(NewObject::new().class(torch).subobject_of(root)).unwrap();
    });
}

#[test]
fn a_template_without_a_file_is_saved_with_its_instances() {
    let mut game = Game::new();
    let bright = game.create_template(NewObject::<Lamp>::new().name("Bright")).unwrap();
    bright
        .edit_template(&mut *game, |edit| edit.set_property(bright, "brightness", 9.0_f32))
        .unwrap();
    let root = game.root();
    game.create_with(NewObject::<Lamp>::new().template(bright).subobject_of(root).name("Bright"))
        .unwrap();
    game.save_file(root, "farm.ucb").unwrap();

    let mut game = game.restart();
    let root = game.load("farm.ucb");
    let lamp = game.at::<Lamp>(root, "Bright");
    assert_eq!((game[lamp].brightness, game.overrides(lamp).unwrap().len()), (9.0, 0));
}

#[derive(UClass, Default)]
#[uclass(package = "farm")]
struct Wheel {
    radius: f32,
    grip: f32,
}

#[test]
fn after_a_nested_template_changes_live_objects_equal_a_fresh_load() {
    let start = |game: &Game| {
        let mut game = game.restart();
        game.register::<Wheel>().unwrap();
        let root = game.load("road.toml");
        (game, root)
    };
    let wheel = |radius, grip| {
        format!(
            "[templates.Wheel]\nclass = 'Wheel'\nvalues = {{ radius = {radius}, grip = {grip} }}"
        )
    };
    let files = Game::new();
    files.write("wheel.toml", &wheel(1, 1));
    files.write(
        "road.toml",
        "imports = ['wheel.toml']
        [templates.Convoy]
        class = 'Object'
        subobjects = { Lead.template = 'Truck', Rear.template = 'Truck' }
        [templates.Truck]
        class = 'Object'
        subobjects.Left = { template = 'Wheel', values.grip = 5 }
        subobjects.Right = { template = 'Wheel' }
        [objects.Convoy]
        template = 'Convoy'",
    );
    let (mut game, root) = start(&files);
    files.write("wheel.toml", &wheel(2, 3));
    assert_eq!(game.reload_file("wheel.toml").unwrap().warnings(), []);
    let values = |path| {
        let wheel = &game[game.at::<Wheel>(root, path)];
        (wheel.radius, wheel.grip)
    };
    assert_eq!(["Convoy/Rear/Left", "Convoy/Rear/Right"].map(values), [(2.0, 5.0), (2.0, 3.0)]);
    let (fresh, fresh_root) = start(&files);
    assert_eq!(game.dump(root), fresh.dump(fresh_root));
}

#[test]
fn a_file_that_makes_a_template_from_itself_is_refused_with_the_chain() {
    let cases = [
        ("[templates.A]\nclass = 'Object'\nsubobjects.Inner.template = 'A'", "A -> A"),
        (
            "[templates.A]\nclass = 'Object'\nsubobjects.B.template = 'B'\n[templates.B]\nclass = 'Object'\nsubobjects.A.template = 'A'",
            "A -> B -> A",
        ),
        (
            "[templates.A]\ntemplate = 'Variant'\n[templates.Variant]\ntemplate = 'A'",
            "A -> Variant -> A",
        ),
        (
            "[classes.A]\nparent = 'B'\n[classes.B]\nparent = 'Object'\nsubobjects.A.class = 'A'",
            "A -> B -> A",
        ),
        ("imports = ['other.toml']\n[classes.A]\nparent = 'Other'", "Other -> A -> Other"),
    ];
    for (body, chain) in cases {
        let mut game = Game::new();
        game.write("other.toml", "imports = ['loop.toml']\n[classes.Other]\nparent = 'A'");
        game.write("loop.toml", &format!("{body}\n[objects.Fine]\nclass = 'Keeper'"));
        let faults = game.faults("loop.toml");
        assert!(
            faults.len() == 1 && faults[0].ends_with(&format!("from itself: {chain}")),
            "{faults:?}"
        );
    }
}

#[test]
fn two_files_cannot_define_one_class() {
    let mut game = Game::new();
    ["a.toml", "b.toml"]
        .iter()
        .for_each(|path| game.write(path, "[classes.Guard]\nparent = 'Keeper'"));
    game.load("a.toml");
    assert_eq!(
        game.faults("b.toml"),
        ["b.toml:2: `Guard`: `game.Guard` is defined already, by `a.toml`"]
    );
}
