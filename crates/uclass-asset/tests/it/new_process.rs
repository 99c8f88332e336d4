//! What a save writes loads the same in a new process, or the save fails.

use uclass_asset::{FileExt, Save, SaveGameExt};
use uclass_core::extend::Attribute;
use uclass_core::prelude::*;
use uclass_core::{Edit, Error, Value};

use crate::fixture::{Game, Keeper, Lamp, lines};

fn define_sniper(game: &mut Game, range: f32) -> Class<Keeper> {
    let soldier = ClassDefinition::<Keeper>::new("game.Soldier", Class::of::<Keeper>());
    let soldier = game.define_class(soldier, |_| Ok(())).unwrap();
    let sniper = ClassDefinition::<Keeper>::new("game.Sniper", soldier);
    game.define_class(sniper.property(PropertyDefinition::new("range", range)), |_| Ok(())).unwrap()
}

/// Saves a file whose object `S` is made as `new` says.
fn save_one(game: &mut Game, path: &str, new: NewObject<Keeper>) -> Result<(), String> {
    let root = game.root();
    game.create_with(new.subobject_of(root).name("S")).unwrap();
    game.save_file(root, path).map_err(|error| error.to_string())
}

fn range_in(game: &mut Game, path: &str) -> f32 {
    let sniper = game.load_object::<Keeper>(&format!("{path}#S")).unwrap();
    game.get_property(sniper, "range").unwrap()
}

#[test]
fn an_edit_of_a_rust_class_is_written_into_what_inherits_it() {
    let mut game = Game::new();
    game.write("lib.toml", "templates.Old.class = 'Keeper'");
    game.write(
        "farm.toml",
        "imports = ['lib.toml']
         classes.Guard.parent = 'Keeper'
         templates.Own.class = 'Keeper'
         objects.Ann = { class = 'Keeper', values.health = 500, subobjects.Lamp.values.lit = true }
         objects.Bo.class = 'Guard'
         objects.Cy.template = 'Own'
         objects.Di.template = 'Old'",
    );
    let root = game.load("farm.toml");
    let (ann, lamp) = (game.at::<Keeper>(root, "Ann"), game.at::<Lamp>(root, "Ann/Lamp"));
    game.apply_to_archetype(ann, "health").unwrap();
    game.apply_to_archetype(lamp, "lit").unwrap();
    let before = game.dump(root);
    game.save_file(root, "farm.toml").unwrap();
    // Once each for the class, the template, and the two objects that are made from neither.
    assert_eq!(game.text("farm.toml").matches("health = 500").count(), 4);
    assert_eq!(game.dump(root), before);

    let mut next = game.restart();
    let root = next.load("farm.toml");
    for name in ["Ann", "Bo", "Cy", "Di"] {
        let keeper = &next[next.at::<Keeper>(root, name)];
        assert_eq!((keeper.health, next[keeper.lamp].lit), (500, true), "{name}");
    }
}

#[test]
fn a_save_game_holds_such_an_edit_for_the_objects_made_in_play() {
    let mut game = Game::new();
    let (root, cdo) = (game.root(), game.cdo::<Keeper>());
    game.add::<Keeper>(root, "Ann");
    game.edit_value(cdo, "health", &Value::Int(7)).unwrap();
    game.save_game(root, "slot.ucb").unwrap();
    let mut next = game.restart();
    let root = next.root();
    next.restore_game(root, "slot.ucb").unwrap();
    assert_eq!(next[next.at::<Keeper>(root, "Ann")].health, 7);
}

#[test]
fn an_edit_of_the_subobjects_of_a_rust_class_fails_the_save() {
    type Change = fn(&mut Edit<'_, Keeper>) -> Result<(), Error>;
    let edits: [Change; 3] = [
        |keeper| keeper.add_subobject(NewObject::<Lamp>::new().name("Third")).map(drop),
        |keeper| keeper.remove_subobject(keeper.lamp),
        |keeper| keeper.rename_subobject(keeper.lamp, "Torch"),
    ];
    for edit in edits {
        let mut game = Game::new();
        game.cdo::<Keeper>().edit_template(&mut *game, edit).unwrap();
        let error = save_one(&mut game, "farm.toml", NewObject::new()).unwrap_err();
        assert!(error.contains("the subobjects of the Rust class `farm.Keeper`"), "{error}");
    }
}

#[test]
fn a_class_that_code_has_defined_goes_along_with_each_file_that_uses_it() {
    let mut game = Game::new();
    let sniper = define_sniper(&mut game, 80.0);
    let template = game.create_template(NewObject::<Keeper>::new().class(sniper)).unwrap();
    save_one(&mut game, "a.toml", NewObject::new().class(sniper)).unwrap();
    save_one(&mut game, "b.ucb", NewObject::new().template(template)).unwrap();
    game.write("both.toml", "imports = ['a.toml', 'b.ucb']");
    let text = game.text("a.toml");
    assert!(!text.contains("imports"), "{text}");

    for (has_code, first) in [(false, "b.ucb"), (false, "both.toml"), (true, "both.toml")] {
        let mut next = game.restart();
        has_code.then(|| define_sniper(&mut next, 80.0));
        next.load(first);
        next.load("a.toml");
        assert_eq!(["a.toml", "b.ucb"].map(|path| range_in(&mut next, path)), [80.0; 2]);
        next.reload_file("a.toml").unwrap();
        next.save_with(Save::to("a.toml")).unwrap();
        assert_eq!(next.text("a.toml"), text);
    }
}

#[test]
fn the_code_s_class_goes_before_a_copy_that_is_out_of_date() {
    let mut game = Game::new();
    let sniper = define_sniper(&mut game, 80.0);
    save_one(&mut game, "a.toml", NewObject::new().class(sniper)).unwrap();
    let mut next = game.restart();
    define_sniper(&mut next, 90.0);
    let (_, warnings) = next.load_with_warnings("a.toml");
    assert!(warnings[0].contains("the program defines `game.Sniper` differently"), "{warnings:?}");
    assert_eq!(range_in(&mut next, "a.toml"), 90.0);
    next.save_with(Save::to("a.toml")).unwrap();
    assert_eq!(range_in(&mut next.restart(), "a.toml"), 90.0);
}

#[test]
fn of_two_copies_that_differ_the_first_to_be_loaded_counts() {
    let files = Game::new().files;
    for (path, range) in [("a.toml", 80.0), ("b.ucb", 90.0)] {
        let mut game = Game::on(&files);
        let sniper = define_sniper(&mut game, range);
        save_one(&mut game, path, NewObject::new().class(sniper)).unwrap();
    }
    for (first, second, range) in [("a.toml", "b.ucb", 80.0), ("b.ucb", "a.toml", 90.0)] {
        let mut game = Game::on(&files);
        game.load(first);
        let (_, warnings) = game.load_with_warnings(second);
        let expected = format!("`{first}` has `game.Sniper` differently");
        assert!(warnings[0].contains(&expected), "{warnings:?}");
        assert_eq!(range_in(&mut game, second), range);
        // It stays a copy, although the store has the class from there.
        game.save_with(Save::to(first)).unwrap();
    }
}

#[test]
fn a_class_with_an_attribute_cannot_be_saved() {
    #[derive(Debug)]
    struct Replicated;
    impl Attribute for Replicated {}

    let class = || ClassDefinition::<Keeper>::new("game.Sniper", Class::of::<Keeper>());
    let property = PropertyDefinition::new("range", 1.0_f32).attribute(&Replicated);
    for definition in [class().attribute(&Replicated), class().property(property)] {
        let mut game = Game::new();
        let class = game.define_class(definition, |_| Ok(())).unwrap();
        let error = save_one(&mut game, "a.toml", NewObject::new().class(class)).unwrap_err();
        assert!(error.contains("`game.Sniper` has the attribute `Replicated`"), "{error}");
    }
}

#[test]
fn the_changed_definitions_of_another_file_have_to_be_saved_first() {
    let mut game = Game::new();
    game.write("base.toml", "classes.Guard.parent = 'Keeper'");
    game.write(
        "lib.toml",
        "imports = ['base.toml']\ntemplates.Boss.class = 'Guard'\ntemplates.Unused.class = 'Lamp'",
    );
    game.write(
        "farm.toml",
        "imports = ['lib.toml']\nobjects.Ann = { template = 'Boss', values.health = 5 }",
    );
    let root = game.load("farm.toml");
    let save =
        |game: &mut Game, path| game.save_with(Save::to(path)).map_err(|error| error.to_string());
    let unused = game.load_object::<Lamp>("lib.toml#Unused").unwrap();
    game.edit_value(unused, "lit", &Value::Bool(true)).unwrap();
    assert_eq!(save(&mut game, "farm.toml"), Ok(()));

    let ann = game.at::<Keeper>(root, "Ann");
    game.apply_to_archetype(ann, "health").unwrap();
    assert!(save(&mut game, "farm.toml").unwrap_err().contains("save `lib.toml` first"));
    assert!(game.text("farm.toml").contains("health = 5"));
    assert_eq!((save(&mut game, "lib.toml"), save(&mut game, "farm.toml")), (Ok(()), Ok(())));
    assert_eq!(lines(&game.text("farm.toml"))[2], "objects.Ann = { template = 'Boss' }");

    let guard = game.find_class("Guard").and_then(|class| game.cdo_of(class)).unwrap();
    let add = |guard: &mut Edit<'_, Object>| {
        guard.add_subobject(NewObject::<Lamp>::new().name("New")).map(drop)
    };
    guard.edit_template(&mut *game, add).unwrap();
    assert!(save(&mut game, "farm.toml").unwrap_err().contains("save `base.toml` first"));
    game.reload_file("base.toml").unwrap();
    assert!(save(&mut game, "farm.toml").unwrap_err().contains("save `base.toml` first"));
    assert_eq!((save(&mut game, "base.toml"), save(&mut game, "farm.toml")), (Ok(()), Ok(())));
}

#[test]
fn of_two_files_that_wait_for_each_other_either_can_be_saved() {
    let mut game = Game::new();
    for (own, other) in [("a", "b"), ("b", "a")] {
        let object = format!("objects.O.template = {{ ref = 'T', file = '{other}.toml' }}");
        game.write(&format!("{own}.toml"), &format!("templates.T.class = 'Lamp'\n{object}"));
    }
    for path in ["a.toml#T", "b.toml#T"] {
        let template = game.load_object::<Lamp>(path).unwrap();
        game.edit_value(template, "lit", &Value::Bool(true)).unwrap();
    }
    ["a.toml", "b.toml"].into_iter().for_each(|path| game.save_with(Save::to(path)).unwrap());
    let mut next = game.restart();
    for path in ["a.toml#O", "b.toml#O"] {
        let lamp = next.load_object::<Lamp>(path).unwrap();
        assert!(next[lamp].lit);
    }
}

#[test]
fn a_reference_or_a_class_of_the_wrong_class_fails_the_save() {
    use uclass_core::extend::{Pinning, Scalar};
    for property in ["friend", "heir"] {
        let mut game = Game::new();
        let root = game.root();
        let (ann, lamp) = (game.add::<Keeper>(root, "Ann"), game.add::<Lamp>(root, "Lamp"));
        let wrong = match property {
            "friend" => Scalar::Ref(lamp.upcast()),
            _ => Scalar::Class(Class::of::<Lamp>()),
        };
        game.view_mut(ann, property, Pinning::Pin).unwrap().set(wrong).unwrap();
        let error = game.save_file(root, "farm.toml").unwrap_err().to_string();
        assert!(
            error.contains("leads to a `farm.Lamp`, and must lead to a `farm.Keeper`"),
            "{error}"
        );
    }
}

#[test]
fn a_reference_to_what_another_file_does_not_have_yet_waits_for_that_to_be_saved() {
    let targets: [fn(&mut Game, Obj) -> Obj; 4] = [
        |game, village| game.add::<Keeper>(village, "Newcomer").upcast(),
        |game, village| {
            let ann = game.at::<Keeper>(village, "Ann");
            game.rename(ann, "Anna").unwrap();
            game.at(village, "Anna/Lamp")
        },
        |game, village| {
            let lamp = game.at(village, "Ann/Lamp");
            game.duplicate(lamp).unwrap()
        },
        |game, _| {
            let (model, mut hat) = (game.find::<Keeper>("Model").unwrap(), Obj::null());
            let add = |edit: &mut Edit<Keeper>| {
                edit.add_subobject(NewObject::new().name("Hat")).map(|added| hat = added)
            };
            model.edit_template(&mut **game, add).unwrap();
            hat
        },
    ];
    for target in targets {
        let mut game = Game::new();
        game.write(
            "village.toml",
            "templates.Model.class = 'Keeper'\nobjects.Ann.class = 'Keeper'",
        );
        let (village, farm) = (game.load("village.toml"), game.root());
        let bo = game.add::<Keeper>(farm, "Bo");
        game[bo].anything = game.at(village, "Ann/Lamp");
        game.save_file(farm, "farm.toml").unwrap();

        let target = target(&mut game, village);
        game[bo].anything = target;
        let error = game.save_file(farm, "farm.toml").unwrap_err().to_string();
        assert!(error.contains("save `village.toml` first"), "{error}");
        game.save_file(village, "village.toml").unwrap();
        game.save_file(farm, "farm.toml").unwrap();
        let mut next = game.restart();
        let farm = next.load("farm.toml");
        assert_eq!(next.path(next[next.at::<Keeper>(farm, "Bo")].anything), game.path(target));
    }
}
