//! Files of each released format, which must always open.

use uclass_asset::{Document, FileExt, Folder, UnknownData};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, Mood, Stats};

fn version_1() -> Folder {
    Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/v1"))
}

#[test]
fn both_formats_of_version_1_say_the_same() {
    for name in ["farm", "parts"] {
        let [text, binary] =
            ["toml", "ucb"].map(|it| Document::read(&version_1(), format!("{name}.{it}")));
        assert_eq!(text.unwrap(), binary.unwrap());
    }
}

#[test]
fn version_1_opens_whole() {
    for path in ["farm.toml", "farm.ucb"] {
        let mut game = Game::new();
        game.set_file_source(version_1());
        let (root, warnings) = game.load_with_warnings(path);
        assert!(warnings.len() == 1 && warnings[0].contains("farm.Geyser"), "{warnings:?}");
        assert!(game[root.cast::<Lamp>(&*game).unwrap()].lit);
        assert_eq!(game.names(root), ["Ann_7", "Porch", "Faithful"]);

        let (ann, pen) = (
            game.at::<Keeper>(root, "Ann_7"),
            game.load_object::<Object>("parts.toml#Pen").unwrap(),
        );
        assert_eq!(game.names(ann), ["Crook", "Torch", "Note"]);
        let keeper = &game[ann];
        assert_eq!(
            (keeper.speed, keeper.mood, keeper.stats.wit, keeper.lucky_number),
            (2.5, Mood::Calm, 9, None)
        );
        assert_eq!(keeper.prices, [("ref".into(), 1), ("hay π".into(), 300)].into());
        assert_eq!(keeper.route, [Stats { luck: -1, wit: 2 }, Stats::default()]);
        assert_eq!(
            (keeper.watched.upgrade(&*game), keeper.home.resolve(&*game)),
            (Some(pen), Some(pen))
        );
        assert_eq!((keeper.anything, keeper.lamp), (game.at(ann, "Note"), game.at(ann, "Torch")));
        assert_eq!(Some(keeper.heir), game.class_of(ann));
        assert_eq!(game.get_property(ann, "flock"), Ok(3_u32));
        assert_eq!(
            (game.get_property(ann, "ledger"), game.get_property(ann, "pen")),
            (Ok(u64::MAX), Ok(pen))
        );
        let tally =
            game.get_property::<Vec<f64>>(ann, "tally").unwrap().into_iter().map(f64::to_bits);
        let expected =
            [0.1 + 0.2, -0.0, f64::NAN, f64::NEG_INFINITY, f64::from_bits(0x7ff8 << 48 | 1)];
        assert!(tally.eq(expected.map(f64::to_bits)));

        let brightness = |path| game[game.at::<Lamp>(root, path)].brightness;
        assert_eq!(
            ["Ann_7/Crook", "Ann_7/Note", "Porch", "Faithful"].map(brightness),
            [4.0, 0.1, 0.1, 7.0]
        );
        assert!(game[keeper.lamp].lit && !game.is_owned(keeper.anything));
        let unknown = UnknownData::of(&*game, game.at::<Lamp>(root, "Faithful")).unwrap();
        let values: Vec<_> =
            game[unknown].values(&*game).map(|(name, data)| format!("{name} = {data}")).collect();
        assert_eq!(values, ["state = { Erupting = { heights = [1.5, 2.25] } }"]);
    }
}

#[test]
fn version_2_opens_whole() {
    let samples = || Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples"));
    let paths = ["v2/barn.toml", "v2/barn.ucb"];
    let [text, binary] = paths.map(|path| Document::read(&samples(), path).unwrap());
    assert_eq!(text, binary);
    for path in paths {
        let mut game = Game::new();
        game.set_file_source(samples());
        for former in ["Lantern", "Attic/Lantern"] {
            let lantern = game.load_object::<Lamp>(&format!("{path}#{former}")).unwrap();
            assert_eq!(game[lantern].brightness, 3.0);
        }
        let ann = game.load_object::<Keeper>(&format!("{path}#Ann")).unwrap();
        assert_eq!((game.file_of(ann), game[ann].speed), (Some("v1/farm.toml"), 2.5));
    }
}
