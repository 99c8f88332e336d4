//! What authors are told.

use uclass_actor::prelude::*;
use uclass_asset::Severity;
use uclass_script::ScriptExt;

use crate::fixture::*;

#[test]
fn an_error_is_reported_with_its_stack_and_the_frame_goes_on() {
    let (mut game, first) = Game::with_turret(
        "local function aim(target)
            return target.x
        end
        function Turret:tick() self.shots += 1 aim(nil) end",
    );
    let second = game.spawn("Turret");
    assert!(game.world.tick(&mut game.objects, 0.1));
    assert_eq!([first, second].map(|turret| game.objects[turret].shots), [1, 1]);
    let [error] = &game.objects.take_script_errors()[..] else { panic!("one error was expected") };
    let expected = format!(
        "turret.luau:3: attempt to index nil with 'x'\n    in `aim` at turret.luau:3\n    in `tick` at turret.luau:5\n    on `{}`",
        game.objects.path(first).unwrap()
    );
    assert_eq!((error.to_string(), error.count()), (expected, 2));
}

#[test]
fn a_failure_is_listed_once_however_deep_it_is_nested() {
    for fault in ["error('jam')", "while true do end"] {
        let (mut game, turret) = Game::with_turret(&format!(
            "Turret.functions = {{ dig = {{ 'depth: u32' }} }}
            function Turret:dig(depth)
                if depth > 0 then self:dig(depth - 1) end
                {fault}
            end
            function Turret:tick() self:dig(3) end"
        ));
        (0..2).for_each(|_| _ = game.world.tick(&mut game.objects, 0.1));
        assert!(game.objects.call_function(turret, "dig", &[uclass_core::Value::Int(2)]).is_err());
        let errors = game.objects.take_script_errors();
        assert_eq!(Vec::from_iter(errors.iter().map(|own| (own.line(), own.count()))), [(5, 3)]);
    }
}

#[test]
fn pcall_gets_the_games_refusal_as_a_string_with_its_place() {
    let (game, turret) = run("self.log = { select(2, pcall(function() self.haet = 1 end)) }");
    assert!(game.objects[turret].log[0].starts_with("turret.luau:3: `Turret` has no property"));
}

#[test]
fn an_error_of_a_library_is_at_the_scripts_line() {
    let (mut game, turret) = Game::running("table.concat({ {} })");
    let error = game.failure(turret).to_string();
    assert!(error.starts_with("turret.luau:3: invalid value"), "{error}");
}

#[test]
fn a_result_of_the_wrong_type_is_an_error() {
    let (mut game, turret) = Game::with_turret("function Turret:damage() return 'lots' end");
    assert_eq!(turret.damage(&game.objects, 1.0), Ok(0.0));
    let error = game.objects.take_script_errors().remove(0);
    assert!(
        error.to_string().starts_with("turret.luau:2: `its result`: expected `f32`"),
        "{error}"
    );
}

#[test]
fn a_faulty_script_fails_the_load_at_its_line_and_a_mended_one_loads() {
    for (body, expected) in [
        ("function Turret:tick( end", "Expected identifier"),
        ("error('not today')", "not today"),
        (
            "function Turret:tikc() end",
            "`Sentry` has no hook `tikc` to override; did you mean `tick`?",
        ),
        ("function Turret:on_death() self:super_on_death() end", "no hook `on_death`"),
        ("function Turret:fire() end", "shared method"),
        ("function Turret:heat() end", "is a property"),
        ("Turret.implements = { 'Useable' }", "did you mean `Usable`?"),
        ("Turret.functions = { vent = {} }", "no such function"),
        ("Turret.functions = { 'vent' }", "a table for each function"),
        ("Turret.functions = { tick = {} } function Turret:tick() end", "without declaring it"),
        ("Turret.functions = { vent = { 'by: f23' } } function Turret:vent() end", "no type `f23`"),
        (
            "Turret.functions = { vent = { retruns = 'f32' } } function Turret:vent() end",
            "`returns`?",
        ),
        ("require('./missing')", "cannot require `missing.luau`"),
        ("require('./turret')", "requires itself"),
        ("world.time()", "top level"),
        ("wait(1)", "top level"),
    ] {
        let mut game = Game::unloaded(body);
        let error = game.load("turret.toml").unwrap_err();
        let fault = &error.diagnostics()[0];
        assert!(fault.message().contains(expected), "`{body}` gave: {error}");
        assert_eq!(
            (fault.file(), fault.position().map(|(line, _)| line)),
            ("turret.luau", Some(2)),
            "{error}"
        );
        assert!(game.objects.find_class("Turret").is_err());

        game.files.insert("turret.luau", script(""));
        game.load("turret.toml").unwrap();
    }
}

#[test]
fn a_function_that_overrides_nothing_and_is_never_called_is_a_warning() {
    let body = "function Turret:on_death() end\nfunction Turret:cool() end\nfunction Turret:tick() self:cool() end";
    let [warning] = &Game::unloaded(body).load("turret.toml").unwrap()[..] else {
        panic!("one was expected")
    };
    assert_eq!((warning.severity(), warning.position()), (Severity::Warning, Some((2, 1))));
    assert!(warning.message().contains("no hook `on_death`"));
}

#[test]
fn what_is_left_open_is_reported_at_the_last_line() {
    let mut game = Game::unloaded("");
    game.files.insert("turret.luau", "local Turret = {}\nprint(\n\n");
    let error = game.load("turret.toml").unwrap_err();
    assert_eq!(error.diagnostics()[0].position().map(|(line, _)| line), Some(2), "{error}");
}

#[test]
fn a_script_may_be_saved_as_windows_does() {
    let text = script(
        "function Turret:tick()\n-- for a in\nfor _, line in { [[é\nb]] } do self.log = { line } end\nerror('jam') end",
    );
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [windows.into_bytes(), wide] {
        let mut game = Game::unloaded("");
        game.files.insert("turret.luau", bytes);
        game.load("turret.toml").unwrap();
        let turret = game.spawn("Turret");
        game.world.tick(&mut game.objects, 0.1);
        assert_eq!(game.objects[turret].log, ["é\nb"]);
        assert_eq!(game.objects.take_script_errors()[0].line(), 6);
    }
}

#[test]
fn a_missing_script_and_one_that_returns_no_table_fail_the_load() {
    let mut game = Game::unloaded("");
    game.files.insert("turret.luau", "local Turret = {}");
    assert!(game.load("turret.toml").unwrap_err().to_string().contains("`return Turret`"));
    game.files.insert("turret.toml", TURRET.replace("turret.luau", "none.luau"));
    assert!(game.load("turret.toml").unwrap_err().to_string().contains("none.luau"));
}
