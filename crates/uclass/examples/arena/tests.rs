use std::ffi::OsString;

use uclass::IniConfig;
use uclass::prelude::*;

use crate::args::Command;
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
fn the_report_has_every_part() {
    let ini = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena/longbows.ini");
    let mut report = Vec::new();
    crate::play(&[ini.into()], &mut report).unwrap();
    let report = String::from_utf8(report).unwrap();
    let mut rest = report.as_str();
    for part in [
        "2 action mappings, 2 axis mappings",
        "RefLink            health, weapon, target",
        "s  begin_play",
        "s  end_play(Destroyed)",
        "Blue wins",
        "Knight with 3 components",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{report}")).1;
    }
}

#[test]
fn config_files_keep_their_order_and_mistakes_are_named() {
    let parse = |line: &str| Command::parse(line.split(' ').map(OsString::from));
    let config_files = vec!["a".into(), "b".into()];
    assert_eq!(parse("--config a --config=b"), Ok(Command::Play { config_files }));
    assert_eq!(parse("--config"), Err("`--config` needs a file".into()));
    assert_eq!(parse("a.ini"), Err("unexpected argument `a.ini`".into()));
}
