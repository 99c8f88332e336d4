use std::ffi::OsString;

use uclass::prelude::*;
use uclass::{IniConfig, MemoryFiles};

use crate::args::Args;
use crate::battle::{Battle, Outcome};
use crate::fighter::Team;

fn store(ini: &str) -> Box<Objects> {
    let mut config = IniConfig::new();
    config.add_text("test.ini", ini).unwrap();
    let (objects, report) = crate::new_store(config).unwrap();
    assert_eq!(report.unknown_keys(), []);
    objects
}

fn fight(ini: &str) -> Outcome {
    let mut objects = store(ini);
    Battle::start(&mut objects).unwrap().finish(&mut objects)
}

#[test]
fn every_run_ends_the_same_way() {
    assert_eq!(fight(""), fight(""));
}

#[test]
fn config_decides_the_fight() {
    assert_eq!(fight("").winner, Some(Team::Red));
    assert_eq!(fight(include_str!("longbows.ini")).winner, Some(Team::Blue));
    assert_eq!(fight("[Weapon]\nDamage=0").winner, None);
}

#[test]
fn a_fight_ends_the_same_way_from_a_save_at_any_moment() {
    let files = MemoryFiles::new();
    files.insert("arena.toml", include_str!("arena.toml"));
    files.insert("enemies.toml", include_str!("enemies.toml"));
    for ini in ["", include_str!("longbows.ini")] {
        let new_store = || {
            let mut objects = store(ini);
            objects.set_file_source(files.clone());
            objects
        };
        let mut objects = new_store();
        let battle = Battle::start(&mut objects).unwrap();
        let save = |moment: u8| {
            let slot =
                format!("{moment}.{}", if moment.is_multiple_of(2) { "toml" } else { "ucb" });
            battle.play_until(&mut objects, 0.37 * f64::from(moment));
            assert_eq!(battle.world.save_game(&objects, &slot).unwrap(), []);
            slot
        };
        let slots: Vec<_> = (0..30).map(save).collect();
        let outcome = battle.finish(&mut objects);
        assert_eq!(outcome, fight(ini));
        for slot in slots {
            let mut objects = new_store();
            let resumed = Battle::resume(&mut objects, slot.as_ref()).unwrap();
            assert_eq!(resumed.finish(&mut objects), outcome, "from {slot}");
        }
    }
}

#[test]
fn the_report_has_every_part() {
    let ini = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena/longbows.ini");
    let mut report = Vec::new();
    crate::play(&Args { config_files: vec![ini.into()], ..Args::default() }, &mut report).unwrap();
    let report = String::from_utf8(report).unwrap();
    let mut rest = report.as_str();
    for part in [
        "2 action mappings, 2 axis mappings",
        "RefLink            health, weapon, target",
        "s  begin_play",
        "s  end_play(Destroyed)",
        "Blue wins",
        "restored in a new store\n  Blue wins",
        "Knight with 3 components",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{report}")).1;
    }
}

#[test]
fn config_files_keep_their_order_and_mistakes_are_named() {
    let parse = |line: &str| Args::parse(line.split(' ').map(OsString::from));
    let config_files = vec!["a".into(), "b".into()];
    assert_eq!(parse("--config a --config=b"), Ok(Args { config_files, ..Args::default() }));
    assert_eq!(parse("--config"), Err("`--config` needs a file".into()));
    let both = parse("--save a.ucb --resume b.ucb");
    assert_eq!(both, Err("`--save` and `--resume` exclude each other".into()));
    assert_eq!(parse("a.ini"), Err("unexpected argument `a.ini`".into()));
}
