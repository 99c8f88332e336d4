//! Scripts that would never end.

use uclass_actor::prelude::*;
use uclass_script::{ScriptBudget, ScriptError, ScriptExt};

use crate::fixture::*;

/// Ticks a turret that runs `line`, between two that do not. Gives its error and how far it has come.
#[track_caller]
fn runaway(line: &str, budget: ScriptBudget) -> (ScriptError, u32) {
    let (mut game, before) = Game::with_turret(&format!(
        "function Turret:tick() if self.heat == 0 then self.shots += 1 return end
            {line}
            self.heat = 0
        end
        function Turret:reload(depth) self:relay(depth) end"
    ));
    game.objects.set_script_budget(budget);
    let (culprit, after) = (game.spawn("Turret"), game.spawn("Turret"));
    game.objects.set_property(culprit, "heat", 1.0_f32).unwrap();
    game.world.tick(&mut game.objects, 0.1);
    assert_eq!([before, after].map(|other| game.objects[other].shots), [1, 1]);
    assert_eq!(game.heat(culprit), 1.0, "`{line}` went on");
    assert!(game.objects.script_memory() < 1 << 20);
    let error = game.objects.take_script_errors().remove(0);
    assert_eq!(error.file(), "turret.luau", "{error}");
    (error, game.objects[culprit].shots)
}

#[track_caller]
fn ends_with(line: &str, budget: ScriptBudget, expected: &str) {
    let first = runaway(line, budget);
    assert!(
        first.0.message().contains(expected) && first.0.line() == 3,
        "`{line}` gave: {}",
        first.0
    );
    assert_eq!(first, runaway(line, budget), "`{line}` does not repeat");
}

#[test]
fn the_default_budgets_end_loops_recursion_and_allocation() {
    let default = ScriptBudget::default();
    ends_with("while true do end", default, "1000000 steps");
    ends_with("local function deeper() return 1 + deeper() end deeper()", default, "budget of 256");
    ends_with(
        "local all = {} while true do all[#all + 1] = table.create(1e5) end",
        default,
        "memory",
    );
}

#[test]
fn an_endless_loop_ends_wherever_it_is() {
    for line in [
        "while true do self.shots += 1 end",
        "pcall(function() while true do end end)",
        "while true do pcall(function() while true do self.shots += 1 end end) end",
        "xpcall(error, function() while true do end end)",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "tostring(setmetatable({}, { __tostring = function() repeat until false end }))",
        "string.find(string.rep('a', 40), string.rep('a*', 20) .. 'b')",
        "string.rep('(', 400000):find('%b()')",
        "string.find(string.rep('a', 2e5), string.rep('a', 1e5) .. 'b', 1, true)",
        "local long = string.rep('1', 2e5) for _ = 1, 100 do tonumber(long) end",
        "local long = string.rep('1', 2e5) for _ = 1, 100 do utf8.len(long) end",
        "local long = string.rep('1', 2e5) for _ = 1, 100 do long:split(long) end",
        "table.move({}, 1, 2e9, 1)",
        "while true do table.insert(self.log, 'more') end",
        "while true do world.spawn('Sentry') end",
        "local wide = {} for _ = 1, 40 do wide = { wide, wide } end pcall(function() self.rack = wide end)",
    ] {
        ends_with(line, ScriptBudget::default().steps(5000), "5000 steps");
    }
}

/// Each line makes something large within the budget, and then works on it in a few hundred steps.
#[test]
fn a_step_that_passes_over_much_costs_as_much() {
    let text = "local a = string.rep('1', 1e6) local b = a .. '2'";
    let (empty, many) = ("local t = table.create(1e5)", "local t = table.create(5e4, 1)");
    let scattered = "local t = {} for at = 2, 4000 do t[at * 1e4] = '' end";
    let marks = "self.chamber.marks = table.create(4000, 1)";
    for (large, work) in [
        (text, "local _ = a < b"),
        (text, "local _ = a + 0"),
        (text, "local _ = b:sub(1, -2)"),
        (text, "local _ = a:byte(1, 9e4)"),
        (text, "table.sort({ a, b })"),
        ("local a = string.rep(' ', 1e5)", "string.packsize(a)"),
        ("local a = string.rep('1', 4e3)", "utf8.codepoint(a, 1, -1) utf8.codepoint(a, 1, -1)"),
        (empty, "next(t)"),
        (empty, "for _ in t do end"),
        (empty, "for _ in pairs(t) do end"),
        (empty, "table.foreach(t, print)"),
        (empty, "table.maxn(t)"),
        (empty, "table.clear(t)"),
        (empty, "self.log = t"),
        (empty, "local _ = unpack(t, 1, 1e5)"),
        (many, "math.max(table.unpack(t))"),
        (many, "table.insert(t, '1', 1)"),
        (scattered, "table.find(t, 1, 2)"),
        (marks, "self.chamber = { weight = 1 }"),
        (marks, "local _ = self.chamber == self.chamber.marks"),
        (marks, "tostring(self.chamber)"),
    ] {
        let (mut game, turret) =
            Game::running(&format!("{large} self.heat = 1 for _ = 1, 400 do {work} end"));
        game.objects.set_script_budget(ScriptBudget::default().steps(30_000));
        assert!(game.objects.call_function(turret, "run", &[]).is_err(), "`{work}` was free");
        let error = game.objects.take_script_errors().remove(0);
        assert!(
            error.message().contains("30000 steps") && game.heat(turret) == 1.0,
            "`{work}`: {error}"
        );
    }
}

#[test]
fn a_long_string_costs_the_same_wherever_it_comes_from() {
    let literal = format!("'{}'", "1".repeat(1 << 20));
    for (top, source) in [
        ("", &*literal),
        ("local LONG = string.rep('1', 2 ^ 20)", "LONG"),
        ("local LONG = require('./long')", "LONG"),
        ("", "self.log[1]"),
        ("", "given"),
    ] {
        let mut game = Game::unloaded(&format!(
            "{top} Turret.functions = {{ run = {{ 'given: String' }} }}
            function Turret:run(given) local long = {source} next_frame() for _ = 1, 5000 do end return long end"
        ));
        game.files.insert("long.luau", format!("return {literal}"));
        game.load("turret.toml").unwrap();
        let turret = game.spawn("Turret");
        game.objects[turret].log = vec![literal.clone()];
        let given = if source == "given" { &literal } else { "" };
        game.call(turret, "run", &[uclass_core::Value::Text(given.into())]);
        game.world.tick(&mut game.objects, 0.1);
        let errors = game.objects.take_script_errors();
        assert!(errors[0].message().contains("at 257 for each"), "{}", errors[0]);
    }
}

#[test]
fn a_script_that_fills_the_memory_fails_and_the_others_go_on() {
    let (mut game, modest) = Game::with_turret(
        "function Turret:tick()
            local all = {}
            for at = 1, 40 do all[at] = table.create(1000) end
            self.shots += 1
        end",
    );
    game.files.insert("hog.toml", TURRET.replace("Turret", "Hog").replace("turret", "hog"));
    let hoard = "function Turret:tick() local kept = table.create(3000) wait(1e6) return kept end";
    game.files.insert("hog.luau", script(hoard));
    game.load("hog.toml").unwrap();
    game.objects.set_script_budget(ScriptBudget::default().memory(2 << 20));
    game.spawn("Hog");
    (0..200).for_each(|_| _ = game.world.tick(&mut game.objects, 0.1));
    assert_eq!(game.objects[modest].shots, 200);
    let errors = game.objects.take_script_errors();
    assert!(!errors.is_empty());
    assert!(errors.iter().all(|own| own.file() == "hog.luau" && own.message().contains("memory")));
    assert!(game.objects.script_memory() < 5 << 19);
}

#[test]
fn endless_recursion_ends_inside_pcall_and_through_the_game() {
    ends_with(
        "local function deeper() pcall(deeper) end deeper()",
        ScriptBudget::default().depth(50),
        "budget of 50",
    );
    let (error, _) = runaway("pcall(self.relay, self, 0)", ScriptBudget::default());
    assert!(error.message().contains("budget of 256") && error.line() == 6, "{error}");
}

#[test]
fn endless_allocation_ends_inside_pcall_and_in_one_step() {
    for line in [
        "local all = {} while true do self.shots += 1 all[#all + 1] = string.rep('x', 1000) .. #all end",
        "pcall(function() local all = {} while true do all[#all + 1] = table.create(1000) end end)",
        "string.rep('x', 1e9)",
        "pcall(string.rep, 'x', 1e9)",
        "xpcall(function() return table.create(6e7) end, function() end)",
    ] {
        ends_with(line, ScriptBudget::default().memory(2 << 20), "2097152 bytes");
    }
}

#[test]
fn garbage_does_not_count_and_each_call_and_each_wait_gets_new_steps() {
    let (mut game, turret) = Game::with_turret(
        "local function work() for _ = 1, 500 do local _ = table.create(100) end end
        function Turret:tick() work() end
        function Turret:begin_play() while true do work() next_frame() self.shots += 1 end end",
    );
    game.objects.set_script_budget(ScriptBudget::default().steps(6000).memory(1 << 20));
    (0..20).for_each(|_| game.tick(0.1));
    assert_eq!(game.objects[turret].shots, 20);
}

#[test]
fn an_endless_top_level_fails_the_load() {
    let error = Game::unloaded("while true do end").load("turret.toml").unwrap_err();
    let fault = &error.diagnostics()[0];
    assert_eq!((fault.file(), fault.position()), ("turret.luau", Some((2, 1))));
    assert!(fault.message().contains("steps"));
}
