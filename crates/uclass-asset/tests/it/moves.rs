//! Renaming and moving saved objects, without breaking the files that name them.

use uclass_asset::{FileExt, Load, Save};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, lines, messages};
use crate::random_documents::Random;

/// `camp.toml` has the lamp `Tent/Torch`, which `guard.toml` refers to. `hill.toml` is empty.
fn camp() -> (Game, Obj, Obj<Lamp>) {
    let mut game = Game::new();
    game.write(
        "camp.toml",
        "[objects.Tent]\nclass = 'Object'
         [objects.Tent.subobjects.Torch]\nclass = 'Lamp'\nvalues.brightness = 7",
    );
    game.write("far/hill.toml", "");
    write_guard(&game, "guard.toml", "camp.toml", "Tent/Torch");
    let root = game.load("camp.toml");
    let torch = game.at(root, "Tent/Torch");
    (game, root, torch)
}

fn write_guard(game: &Game, name: &str, file: &str, path: &str) {
    let values =
        format!("anything = {{ ref = '{path}', file = '{file}' }}, home = '{file}#{path}'");
    game.write(name, &format!("objects.Guard = {{ class = 'Keeper', values = {{ {values} }} }}"));
}

/// Where a new process finds the target of a guard's reference, which its soft path must lead to too.
#[track_caller]
fn target(game: &Game, guard: &str) -> String {
    let place = |game: &Game, object: Obj| game.path(object).unwrap();
    let mut first = game.restart();
    let root = first.load_with(Load::file(guard).strict()).unwrap().root();
    let keeper = &first[first.at::<Keeper>(root, "Guard")];
    assert_eq!(keeper.home.resolve(&*first), Some(keeper.anything));
    let mut second = game.restart();
    let loaded = second.load_object(keeper.home.path()).unwrap();
    assert_eq!(place(&second, loaded), place(&first, keeper.anything));
    place(&second, loaded)
}

#[test]
fn each_name_that_an_object_was_saved_with_leads_to_it() {
    let (mut game, root, torch) = camp();
    game.rename(torch, "Never saved").unwrap();
    game.rename(torch, "Flare").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    write_guard(&game, "later.toml", "camp.toml", "Tent/Flare");
    game.rename(torch, "Beacon").unwrap();
    let tent = game.outer(torch).unwrap();
    game.rename(tent, "Hut").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    assert_eq!(["guard.toml", "later.toml"].map(|it| target(&game, it)), ["camp/Hut/Beacon"; 2]);
    let text = game.text("camp.toml");
    assert!(text.starts_with("format = 1") && text.contains(r#"["Torch", "Flare"]"#), "{text}");

    game.rename(torch, "Torch").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    assert!(game.text("camp.toml").contains(r#"aliases = ["Flare", "Beacon"]"#));
}

#[test]
fn a_renamed_subobject_that_had_no_entry_is_found() {
    let mut game = Game::new();
    game.write("camp.toml", "objects.Ann.class = 'Keeper'");
    write_guard(&game, "guard.toml", "camp.toml", "Ann/Spare");
    let root = game.load("camp.toml");
    let spare = game.at::<Lamp>(root, "Ann/Spare");
    game.rename(spare, "Second").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    assert_eq!(target(&game, "guard.toml"), "camp/Ann/Second");
}

#[test]
fn a_name_belongs_to_the_last_object_that_had_it() {
    let (mut game, root, torch) = camp();
    game.rename(torch, "Flare").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    let tent = game.outer(torch).unwrap();
    let newcomer = game.add::<Lamp>(tent, "Torch");
    game.save_file(root, "camp.toml").unwrap();
    assert!(!game.text("camp.toml").contains("aliases"));
    game.rename(newcomer, "Candle").unwrap();
    game.save_file(root, "camp.toml").unwrap();
    assert_eq!(target(&game, "guard.toml"), "camp/Tent/Candle");
}

#[test]
fn each_name_that_a_template_was_saved_with_leads_to_it() {
    let mut game = Game::new();
    game.write("parts.toml", "templates.First = { class = 'Lamp', values.lit = true }");
    game.write(
        "a.toml",
        "imports = ['parts.toml']\nobjects.A.template = 'First'\nobjects.B.template = 'Second'",
    );
    let template = game.load_object::<Lamp>("parts.toml#First").unwrap();
    for name in ["Second", "Third"] {
        game.rename(template, name).unwrap();
        game.save_with(Save::to("parts.toml")).unwrap();
    }
    let mut game = game.restart();
    let root = game.load("a.toml");
    assert!(["A", "B"].into_iter().all(|name| game[game.at::<Lamp>(root, name)].lit));
}

#[test]
fn an_object_that_leaves_its_outer_is_forwarded_until_it_is_back() {
    let (mut game, root, torch) = camp();
    let tent = game.outer(torch).unwrap();
    game.reparent(torch, root).unwrap();
    game.save_file(root, "camp.toml").unwrap();
    let text = game.text("camp.toml");
    assert!(lines(&text).ends_with(&["[moved]", r#""Tent/Torch" = { ref = "Torch" }"#]), "{text}");
    assert_eq!((lines(&text)[0], &*target(&game, "guard.toml")), ("format = 2", "camp/Torch"));

    game.reparent(torch, tent).unwrap();
    game.save_file(root, "camp.toml").unwrap();
    assert_eq!(target(&game, "guard.toml"), "camp/Tent/Torch");
    assert!(!game.text("camp.toml").contains("\"Tent/Torch\" ="));
}

#[test]
fn an_object_is_followed_into_another_file_whichever_is_saved_first() {
    for order in [[0, 1], [1, 0]] {
        let (mut game, camp, torch) = camp();
        let (hill, tent) = (game.load("far/hill.toml"), game.outer(torch).unwrap());
        game.reparent(tent, hill).unwrap();
        let files = [(camp, "camp.toml"), (hill, "far/hill.toml")];
        let [first, second] = order.map(|at| files[at]);
        game.save_file(first.0, first.1).unwrap();
        if first.0 == camp {
            game.rename(tent, "Hut").unwrap();
        }
        game.save_file(second.0, second.1).unwrap();
        let outer = if first.0 == camp { "Hut" } else { "Tent" };
        assert_eq!(target(&game, "guard.toml"), format!("hill/{outer}/Torch"));

        assert_eq!(game.text("camp.toml").matches("hill.toml").count(), 1);

        // The old file does not need the new one.
        let mut game = game.restart();
        game.load("camp.toml");
        assert_eq!(game.files(), ["camp.toml"]);
        let ahead = Load::file("guard.toml").read_ahead(&game.files).unwrap();
        let root = game.load_with(ahead).unwrap().root();
        let found = game[game.at::<Keeper>(root, "Guard")].anything;
        assert_eq!(game.file_of(found), Some("far/hill.toml"));
    }
}

#[test]
fn hand_written_moves_that_lead_in_a_circle_end() {
    let mut game = Game::new();
    game.files.insert("camp.toml", "format = 2\nmoved.A = { ref = 'B' }\nmoved.B = { ref = 'A' }");
    write_guard(&game, "guard.toml", "camp.toml", "A");
    let (_, warnings) = game.load_with_warnings("guard.toml");
    assert!(warnings[0].contains("there is no object"), "{warnings:?}");
    let error = game.load_object::<Object>("camp.toml#A").unwrap_err();
    assert_eq!(messages(error.diagnostics()), ["camp.toml: the moves of `A` lead in a circle"]);
}

/// Names are never used twice, so every path that was ever saved has one meaning.
#[test]
fn every_saved_path_keeps_leading_to_its_object() {
    const FILES: [&str; 2] = ["a.toml", "b.ucb"];
    for seed in (0..40).chain([225]) {
        let (mut random, mut game, mut promised) = (Random::new(seed), Game::new(), Vec::new());
        let roots = [game.root(), game.root()];
        let mut lamps = Vec::new();
        for number in 0..6 {
            let lamp = game.add::<Lamp>(roots[number % 2], &format!("L{number}"));
            game[lamp].brightness = number as f32;
            lamps.push(lamp);
        }
        for round in 0..6 {
            for at in if random.one_in(2) { [0, 1] } else { [1, 0] } {
                game.save_file(roots[at], FILES[at]).unwrap();
            }
            for &lamp in &lamps {
                let path = game.path(lamp).unwrap();
                let path =
                    format!("{}#{}", game.file_of(lamp).unwrap(), path.split_once('/').unwrap().1);
                promised.push((path, game[lamp].brightness));
            }
            for step in 0..2 {
                let lamp = lamps[random.below(6)];
                let outer =
                    lamps.get(random.below(12)).map_or(roots[random.below(2)], |it| it.upcast());
                match random.one_in(3) {
                    true => game.rename(lamp, format!("R{round}x{step}").as_str()).unwrap(),
                    // One that would lie inside itself stays.
                    false => _ = game.reparent(lamp, outer),
                }
            }
        }
        let mut game = game.restart();
        for (path, brightness) in promised {
            let lamp = game
                .load_object::<Lamp>(&path)
                .unwrap_or_else(|error| panic!("{seed} {path}: {error}"));
            assert_eq!(game[lamp].brightness, brightness, "seed {seed}, {path}");
        }
    }
}

#[test]
fn an_object_that_is_listed_as_moved_but_is_still_there_is_reported() {
    let (game, ..) = camp();
    let moved = "\n[moved]\n'Tent/Torch' = { ref = 'Torch' }\nWell = { ref = 'Tent' }\n";
    game.files.insert("camp.toml", game.text("camp.toml").replacen("= 1", "= 2", 1) + moved);
    let loaded = game.restart().load_file("camp.toml").unwrap();
    let [warning] = loaded.warnings() else { panic!("{:?}", loaded.warnings()) };
    assert!(warning.message().starts_with("`Tent/Torch` is listed as moved but is still here"));
    assert!(format!("{warning:#}").contains("'Tent/Torch' = { ref = 'Torch' }"), "{warning:#}");
    assert!(game.restart().load_with(Load::file("camp.toml").strict()).is_err());
}
