//! Editing scripts and classes while their objects play.

use uclass_asset::tools::stored_files;
use uclass_core::Value;

use crate::fixture::*;

#[test]
fn a_reload_changes_behaviour_and_keeps_state() {
    let (mut game, turret) = Game::with_turret("function Turret:begin_play() self.heat = 5 end");
    for (body, heat, native_ticks) in [
        (
            "function Turret:tick() self.heat += self:step() end function Turret:step() return 1 end",
            6.0,
            0,
        ),
        (
            "function Turret:tick() self.heat += self:step() end function Turret:step() return 10 end",
            16.0,
            0,
        ),
        ("", 16.0, 1),
    ] {
        game.edit("turret.luau", &script(body)).unwrap();
        game.tick(1.0);
        assert_eq!((game.heat(turret), game.objects[turret].native_ticks), (heat, native_ticks));
    }
    game.edit(
        "turret.luau",
        &script(
            "Turret.functions = { new = { returns = 'u8' } } function Turret:new() return 7 end",
        ),
    )
    .unwrap();
    assert_eq!(game.call(turret, "new", &[]), Value::Int(7));
}

#[test]
fn a_faulty_edit_changes_nothing() {
    let good =
        "function Turret:tick() self.heat += self:step() end function Turret:step() return 1 end";
    let (mut game, turret) = Game::with_turret(good);
    for bad in [
        "function (",
        "error('no')",
        "function Turret:tikc() end function Turret:step() return 9 end",
    ] {
        assert!(game.edit("turret.luau", &script(bad)).is_err());
        game.tick(1.0);
    }
    assert_eq!(game.heat(turret), 3.0);
}

#[test]
fn a_shared_module_runs_once_and_its_reload_reaches_all_that_require_it() {
    let mut game = Game::unloaded(
        "local rules, same = require('./lib/rules'), require('lib/../lib/rules.luau')
        assert(rules == same)
        function Turret:tick() self.heat += rules.step end",
    );
    game.files.insert("lib/rules.luau", "return { step = require('./base') * 2 }");
    game.files.insert("lib/base.luau", "return 1");
    game.load("turret.toml").unwrap();
    assert!(stored_files(&game.objects).any(|(path, _)| path == "lib/base.luau"));
    let turret = game.spawn("Turret");
    game.tick(1.0);
    game.edit("lib/base.luau", "return 10").unwrap();
    game.tick(1.0);
    let error = game.edit("lib/base.luau", "return {}").unwrap_err();
    assert_eq!(error.diagnostics()[0].file(), "lib/rules.luau");
    game.tick(1.0);
    assert_eq!(game.heat(turret), 42.0);
}

#[test]
fn a_reload_adds_a_list_property_and_each_object_gets_its_own() {
    let (mut game, first) = Game::running("self.heat += 1 table.insert(self.targets, 3)");
    let second = game.spawn("Turret");
    game.failure(first);
    let added = "properties.targets = { type = 'Vec<i32>', default = [1, 2] }";
    game.edit(
        "turret.toml",
        &TURRET.replace("properties.heat", &format!("{added}\nproperties.heat")),
    )
    .unwrap();
    game.call(first, "run", &[]);
    let third = game.spawn("Turret");
    let targets = [first, second, third]
        .map(|own| game.objects.get_property::<Vec<i32>>(own, "targets").unwrap());
    assert_eq!((targets, game.heat(first)), ([vec![1, 2, 3], vec![1, 2], vec![1, 2]], 2.0));
}

#[test]
fn a_class_that_is_given_a_faulty_script_keeps_the_one_it_had() {
    let (mut game, turret) = Game::with_turret("function Turret:tick() self.heat += 1 end");
    game.files.insert("other.luau", "return 5");
    let other = TURRET.replace("turret.luau", "other.luau");
    assert!(game.edit("turret.toml", &other).is_err());
    game.tick(1.0);
    game.files.insert("other.luau", script("function Turret:tick() self.heat += 10 end"));
    game.edit("turret.toml", &other).unwrap();
    game.tick(1.0);
    assert_eq!(game.heat(turret), 11.0);
}

#[test]
fn a_waiting_function_finishes_on_the_old_code() {
    let version =
        |word| format!("function Turret:begin_play() wait(1) self.log = {{ '{word}' }} end");
    let (mut game, old) = Game::with_turret(&version("old"));
    game.edit("turret.luau", &script(&version("new"))).unwrap();
    let new = game.spawn("Turret");
    game.tick(1.0);
    assert_eq!([old, new].map(|turret| game.objects[turret].log.concat()), ["old", "new"]);
}
