//! Reloading a file's classes and templates under live objects.

use uclass_asset::{FileExt, Load, Save};
use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, messages};

#[test]
fn a_reload_that_closes_a_loop_through_another_file_changes_nothing() {
    let mut game = Game::new();
    game.write("a.toml", "[templates.A]\nclass = 'Lamp'\nvalues.brightness = 1");
    game.write("b.toml", "imports = ['a.toml']\n[templates.B]\ntemplate = 'A'");
    game.load("b.toml");
    game.write(
        "a.toml",
        "imports = ['b.toml']\n[templates.A]\nclass = 'Lamp'\nsubobjects.B.template = 'B'",
    );
    let error = game.reload_file("a.toml").unwrap_err();
    assert!(messages(error.diagnostics())[0].ends_with("from itself: A -> B -> A"), "{error}");
    let a = game.load_object::<Lamp>("a.toml#A").unwrap();
    assert_eq!((game[a].brightness, game.names(a).len()), (1.0, 0));
}

#[test]
fn a_reload_reaches_live_objects_and_a_broken_one_changes_nothing() {
    let guard = |rest: &str| format!("[classes.Guard]\nparent = 'Keeper'\n{rest}");
    let mut game = Game::new();
    game.write("guard.toml", &guard("defaults.speed = 1\nsubobjects.Horn.class = 'Lamp'"));
    game.load("guard.toml");
    let class = game.find_class("Guard").unwrap().cast::<Keeper>(&*game).unwrap();
    let (watchman, camera) =
        (game.create_with(NewObject::new().class(class)).unwrap(), game.create::<Keeper>());
    let torch = game.add::<Lamp>(watchman, "Torch");
    (game[watchman].health, game[camera].friend) = (40, watchman);

    game.write(
        "guard.toml",
        &guard("defaults = { speed = 2, health = 90 }\nsubobjects.Horn.class = 'Lamp'"),
    );
    game.reload_file("guard.toml").unwrap();
    assert_eq!(
        (game[watchman].speed, game[watchman].health, game[camera].friend),
        (2.0, 40, watchman)
    );
    assert_eq!(game.at::<Lamp>(watchman, "Torch"), torch);

    let (before, horn) = (game.dump(watchman), game.at::<Lamp>(watchman, "Horn"));
    for broken in [
        "defaults.speed = = 3",
        "defaults.speed = 3\n[classes.Late]\nparent = 'Guard'\ndefaults.health = 'x'",
    ] {
        game.write("guard.toml", &guard(broken));
        assert!(game.reload_file("guard.toml").unwrap_err().diagnostics()[0].position().is_some());
        assert_eq!((game.dump(watchman), game.at(watchman, "Horn")), (before.clone(), horn));
        assert!(game.find_class("Late").is_err());
    }
}

#[test]
fn a_reload_that_drops_a_property_leaves_its_overrides_for_the_file() {
    let mut game = Game::new();
    game.write(
        "guard.toml",
        "[classes.Guard]\nparent = 'Keeper'\nproperties.rank = { type = 'i32' }",
    );
    game.write(
        "farm.toml",
        "imports = ['guard.toml']\n[objects.Ann]\nclass = 'Guard'\nvalues.rank = 3",
    );
    let root = game.load("farm.toml");
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'");
    let warnings = messages(game.reload_file("guard.toml").unwrap().warnings());
    assert_eq!(warnings, ["guard.toml: `farm/Ann` no longer has `rank`, which was 3"]);
    assert!(game.saved(root).contains("values.rank = 3"));
}

#[test]
fn a_reload_is_one_step_of_a_history_that_exists() {
    let mut game = Game::new();
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'\ndefaults.speed = 1");
    game.write("farm.toml", "imports = ['guard.toml']\n[objects.Ann]\nclass = 'Guard'");
    let root = game.load("farm.toml");
    assert_eq!(game.undo_label(), None);
    let ann = game.at::<Keeper>(root, "Ann");
    game.transaction("Wound", |objects| objects.set_value(ann, "health", &Value::Int(5))).unwrap();
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'\ndefaults.speed = 2");
    game.reload_file("guard.toml").unwrap();
    assert_eq!((game[ann].speed, game.undo_label()), (2.0, Some("Reload file")));
    game.undo().unwrap();
    assert_eq!((game[ann].speed, game[ann].health), (1.0, 5));
}

const GUARD: &str = "[classes.Guard]
    parent = 'Keeper'
    properties.rank = { type = 'i32', default = 1 }
    properties.chief = { type = 'Obj' }
    subobjects.Horn.class = 'Lamp'";

/// Ann overrides all that `GUARD` adds.
fn guarded_farm() -> (Game, Obj, Obj) {
    let mut game = Game::new();
    game.write("guard.toml", GUARD);
    game.write(
        "farm.toml",
        "imports = ['guard.toml']
        objects.Bo.class = 'Keeper'
        templates.Sergeant = { class = 'Guard', values.rank = 3 }
        objects.Cy.template = 'Sergeant'
        [objects.Ann]
        class = 'Guard'
        values = { rank = 7, chief = { ref = 'Bo' } }
        subobjects.Horn.values.lit = true",
    );
    let root = game.load("farm.toml");
    let ann = game.at(root, "Ann");
    (game, root, ann)
}

fn reload(game: &mut Game, body: &str) -> Vec<String> {
    game.write("guard.toml", body);
    messages(game.reload_file("guard.toml").unwrap().warnings())
}

#[test]
fn a_reload_refuses_a_misspelt_type_or_class() {
    let (mut game, root, _) = guarded_farm();
    let before = game.dump(root);
    for (right, wrong) in [("i32", "i33"), ("'Lamp'", "'Lanp'")] {
        game.write("guard.toml", &GUARD.replace(right, wrong));
        let error = game.reload_file("guard.toml").unwrap_err().to_string();
        assert!(error.starts_with("error") && error.contains("did you mean"), "{error}");
        assert_eq!(game.dump(root), before);
    }
}

#[test]
fn a_reload_accepts_the_unknown_names_that_the_file_had_before() {
    let body = GUARD.replace("i32", "Rank").replace("'Lamp'", "'Bugle'");
    let mut game = Game::new();
    game.write("guard.toml", &body);
    let (_, warnings) = game.load_with_warnings("guard.toml");
    assert_eq!(reload(&mut game, &body), warnings);
}

#[test]
fn overrides_come_back_with_their_properties() {
    let (mut game, root, ann) = guarded_farm();
    let before = game.saved(root);
    let warnings = reload(&mut game, &GUARD.replace("rank", "rnak").replace("chief", "cheif"));
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    assert_eq!(reload(&mut game, GUARD), [""; 0]);
    assert_eq!(game.get_property::<i32>(ann, "rank"), Ok(7));
    assert_eq!(game.get_property::<Obj>(ann, "chief"), Ok(game.at(root, "Bo")));
    assert_eq!(game.get_property::<i32>(game.at::<Object>(root, "Cy"), "rank"), Ok(3));
    assert_eq!(game.saved(root), before);
    game.revert(ann, "rank").unwrap();
    assert!(!game.saved(root).contains("rank = 7"));
}

#[test]
fn a_value_that_was_unknown_at_the_load_reaches_the_property_that_a_reload_adds() {
    let mut game = Game::new();
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'");
    game.write(
        "farm.toml",
        "imports = ['guard.toml']\nobjects.Ann = { class = 'Guard', values.rank = 7 }",
    );
    let (root, _) = game.load_with_warnings("farm.toml");
    reload(&mut game, GUARD);
    assert_eq!(game.get_property::<i32>(game.at::<Object>(root, "Ann"), "rank"), Ok(7));
}

#[test]
fn an_override_that_no_longer_fits_is_saved_aside_and_the_file_still_loads() {
    let (mut game, root, ann) = guarded_farm();
    reload(&mut game, &GUARD.replace("'i32', default = 1", "'String'"));
    game.save_file(root, "farm.toml").unwrap();
    let mut next = game.restart();
    let (next_root, _) = next.load_with_warnings("farm.toml");
    assert!(next.saved(next_root).contains("values.\"rank (lost)\" = 7"));

    reload(&mut game, GUARD);
    assert_eq!(game.get_property::<i32>(ann, "rank"), Ok(7));
    assert!(!game.saved(root).contains("lost"));
}

#[test]
fn a_name_that_the_author_took_out_of_the_file_stays_out() {
    let body = format!("{GUARD}\n[templates.Captain]\nclass = 'Guard'\nvalues.rank = 5");
    let mut game = Game::new();
    game.write("guard.toml", &body);
    game.load("guard.toml");
    assert_eq!(reload(&mut game, &body.replace("rank", "grade")), [""; 0]);
    game.save_with(Save::to("guard.toml")).unwrap();
    assert!(!game.text("guard.toml").contains("rank"));
    game.restart().load_with(Load::file("guard.toml").strict()).unwrap();
}

#[test]
fn a_reload_warns_of_a_template_that_has_left_the_file() {
    let mut game = Game::new();
    game.write("guard.toml", "templates.Captain.class = 'Keeper'");
    game.load("guard.toml");
    let warnings = reload(&mut game, "templates.Major.class = 'Keeper'");
    assert!(warnings[0].contains("no longer has the template `Captain`"), "{warnings:?}");
    let renamed = "templates.Colonel = { class = 'Keeper', aliases = ['Major'] }";
    assert_eq!(reload(&mut game, renamed), [""; 0]);
}

const PORCH: &str = "objects.Ann = { class = 'Keeper', values.anything = { ref = 'Torch', file = 'shop.toml' } }
    templates.Scout = { class = 'Keeper', values.anything = { ref = 'Torch', file = 'shop.toml' } }";

#[test]
fn references_from_another_file_wait_for_an_object_that_a_reload_has_removed() {
    for has_history in [false, true] {
        let mut game = Game::new();
        game.write("shop.toml", "objects.Torch.class = 'Lamp'");
        game.write("farm.toml", PORCH);
        let root = game.load("farm.toml");
        let ann = game.at::<Keeper>(root, "Ann");
        let scout = game.load_object::<Keeper>("farm.toml#Scout").unwrap();
        if has_history {
            game.transaction("Wound", |objects| objects.set_property(ann, "health", 5_u32))
                .unwrap();
        }
        let (before, first) = (game.saved(root), game[ann].anything);

        game.write("shop.toml", "objects.Candle.class = 'Lamp'");
        game.reload_file("shop.toml").unwrap();
        assert!(!game[ann].anything.is_valid(&*game));
        assert_eq!(game.saved(root), before);
        game.reload_file("farm.toml").unwrap();
        assert_eq!(game.saved(root).matches("Torch").count(), 2);

        game.write("shop.toml", "objects.Torch.class = 'Lamp'");
        game.reload_file("shop.toml").unwrap();
        let torch = game.load_object("shop.toml#Torch").unwrap();
        assert_eq!([game[ann].anything, game[scout].anything], [torch; 2]);
        assert_eq!(game.saved(root), before);
        while game.undo_label().is_some_and(|label| label != "Wound") {
            game.undo().unwrap();
        }
        assert_eq!(game[ann].anything == first, has_history);
        assert_eq!(game.saved(root), before);
    }
}

#[test]
fn a_reference_waits_for_a_subobject_that_its_class_has_lost() {
    let (mut game, _, ann) = guarded_farm();
    game.write(
        "inn.toml",
        "objects.Di = { class = 'Keeper', values.anything = { ref = 'Cy/Horn', file = 'farm.toml' } }",
    );
    let inn = game.load("inn.toml");
    let before = game.saved(inn);
    reload(&mut game, &GUARD.replace("subobjects.Horn.class = 'Lamp'", ""));
    assert_eq!(game.saved(inn), before);
    reload(&mut game, GUARD);
    let horn = game.at(game.outer(ann).unwrap(), "Cy/Horn");
    assert_eq!(game[game.at::<Keeper>(inn, "Di")].anything, horn);
}

#[test]
fn a_class_moves_to_another_file_in_any_order() {
    let class =
        |speed| format!("classes.Guard = {{ parent = 'Keeper', defaults.speed = {speed} }}");
    for order in [["old", "new"], ["new", "old"], ["old", "farm"], ["farm", "old"]] {
        let (mut game, is_new_loaded) = (Game::new(), order.contains(&"new"));
        game.write("old.toml", &class(1));
        game.write("new.toml", "");
        game.write("farm.toml", "imports = ['old.toml']\nobjects.Ann.class = 'Guard'");
        let root = game.load("farm.toml");
        is_new_loaded.then(|| game.load("new.toml"));

        game.write("new.toml", &class(2));
        game.write("farm.toml", "imports = ['new.toml']\nobjects.Ann.class = 'Guard'");
        let error = game.reload_file(if is_new_loaded { "new.toml" } else { "farm.toml" });
        assert!(error.unwrap_err().to_string().contains("is defined already, by `old.toml`"));
        game.write("old.toml", "");
        for file in order {
            game.reload_file(format!("{file}.toml")).unwrap();
        }
        let ann = game.at::<Keeper>(root, "Ann");
        assert_eq!(game[ann].speed, 2.0, "{order:?}");
        assert_eq!(game.file_of(game.archetype(ann).unwrap()), Some("new.toml"));
        game.save_with(Save::to("old.toml")).unwrap();
        assert!(!game.text("old.toml").contains("Guard"));
    }
}

#[test]
fn a_reload_brings_back_what_undone_reloads_had_changed() {
    let version = |number: u32| {
        format!(
            "[classes.Guard]
            parent = 'Keeper'
            defaults.speed = {number}
            properties.rank{number}.type = 'i32'
            [objects]
            Ann = {{ class = 'Guard', values.stats.luck = {number} }}
            Guest{number}.class = 'Lamp'"
        )
    };
    for (undos, redos) in [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)] {
        let mut game = Game::new();
        game.write("guard.toml", &version(1));
        let root = game.load("guard.toml");
        let ann = game.at::<Keeper>(root, "Ann");
        game.transaction("Wound", |objects| objects.set_property(ann, "health", 5_u32)).unwrap();
        reload(&mut game, &version(2));
        reload(&mut game, &version(3));
        (0..undos).for_each(|_| _ = game.undo().unwrap());
        (0..redos).for_each(|_| _ = game.redo().unwrap());
        game.transaction("Wound", |objects| objects.set_property(ann, "health", 4_u32)).unwrap();

        assert_eq!(reload(&mut game, &version(3)), [""; 0]);
        assert_eq!((game[ann].speed, game[ann].stats.luck, game[ann].health), (3.0, 3, 4));
        assert_eq!(game.get_property::<i32>(ann, "rank3"), Ok(0));
        assert_eq!(game.names(root), ["Ann", "Guest3"]);
    }
}

#[test]
fn a_destroyed_template_is_reloaded_until_a_save_takes_it_out() {
    let mut game = Game::new();
    game.write("lamps.toml", "templates.Torch.class = 'Lamp'");
    let destroy_torch = |game: &mut Game| {
        let torch = game.load_object::<Lamp>("lamps.toml#Torch").unwrap();
        game.try_destroy(torch).unwrap();
    };
    destroy_torch(&mut game);
    game.reload_file("lamps.toml").unwrap();
    assert!(game.find::<Lamp>("Torch").is_some());

    destroy_torch(&mut game);
    game.save_with(Save::to("lamps.toml")).unwrap();
    game.reload_file("lamps.toml").unwrap();
    assert!(game.find::<Lamp>("Torch").is_none() && !game.text("lamps.toml").contains("Torch"));
}

#[test]
fn reloading_what_a_file_has_missed_mends_that_file() {
    for at_first in [None, Some("")] {
        let mut game = Game::new();
        at_first.inspect(|body| game.write("guard.toml", body));
        game.write("farm.toml", "imports = ['guard.toml']\nobjects.Ann.template = 'Captain'");
        let root = game.load_with(Load::file("farm.toml").for_editing()).unwrap().root();
        assert_eq!(
            reload(&mut game, "templates.Captain = { class = 'Keeper', values.speed = 4 }"),
            [""; 0]
        );
        assert_eq!(game[game.at::<Keeper>(root, "Ann")].speed, 4.0);
    }
}
