//! Nothing but properties outlives a call, and nothing that a script sees follows an address.

use crate::fixture::*;

#[test]
fn an_assignment_to_a_variable_that_outlives_the_call_fails_the_load_at_its_line() {
    let constants = "local _ = { 1.5, true, vector.one, { a = 1, b = 'c' }, { d = print } }";
    for (before, assignment) in [
        ("local count = 0", "function Turret:tick() count += 1 end"),
        ("local last", "function Turret:tick() pcall(function() last = self end) end"),
        (
            "local a, b = 1, 2 function Turret:tick()",
            "return function() return a, function() b = 0 end end end",
        ),
        ("local n = 0", "local function bump() n += 1 end function Turret:tick() bump() end"),
        ("local n = 0", "Turret.moves = { [{ function() n = 1 end }] = true }"),
        ("local n = 0", "Turret.moves = setmetatable({}, { __index = function() n = 1 end })"),
        (
            "local function counter() local n = 0",
            "return function() n += 1 end end Turret.id = counter()",
        ),
        (&format!("local n = 0 function Turret:tick() {}", constants.repeat(150)), "n = 1 end"),
    ] {
        let body = format!("{before}{}{assignment}", "\n".repeat(300));
        let error = Game::unloaded(&body).load("turret.toml").unwrap_err();
        let fault = &error.diagnostics()[0];
        assert!(
            fault.message().contains("keep state in a property"),
            "`{assignment}` gave: {error}"
        );
        assert_eq!((fault.file(), fault.position().unwrap().0), ("turret.luau", 302), "{error}");
    }
}

#[test]
fn state_that_another_file_has_made_fails_the_load_too() {
    let mut game = Game::unloaded("Turret.id = require('./ids').counter()");
    let counter = "return { counter = function()\nlocal n = 0\nreturn function() n += 1 end end }";
    game.files.insert("ids.luau", counter);
    let error = game.load("turret.toml").unwrap_err();
    let fault = &error.diagnostics()[0];
    assert_eq!((fault.file(), fault.position().unwrap().0), ("ids.luau", 3), "{error}");

    for (body, expected) in [
        ("Turret.word = ('a b'):gmatch('%a')", "keeps an iterator"),
        ("local luck = math.random()", "top level"),
    ] {
        let error = Game::unloaded(body).load("turret.toml").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_write_to_a_table_of_a_file_is_an_error_that_points_to_properties() {
    for write in [
        "seen[self] = true",
        "table.insert(seen.inner, 1)",
        "rawset(getmetatable(seen), 'x', 1)",
        "table.clear(seen)",
        "rules.limits.most = 0",
        "rules.note(1)",
    ] {
        let mut game = Game::unloaded(&format!(
            "local rules, seen = require('./rules'), table.freeze(setmetatable({{ inner = {{}} }}, {{}}))
            Turret.functions = {{ run = {{}} }} function Turret:run()
                {write}
            end"
        ));
        let rules =
            "local notes = {}\n\n\nreturn { limits = {}, note = function(n) notes[n] = n end }";
        game.files.insert("rules.luau", rules);
        game.load("turret.toml").unwrap();
        let turret = game.spawn("Turret");
        let error = game.failure(turret);
        assert!(
            error.message().contains("keep state in a property") && error.line() == 4,
            "{error}"
        );
    }
}

#[test]
fn a_top_level_computes_its_constants_and_a_call_has_variables_of_its_own() {
    let (mut game, turret) = Game::with_turret(
        "local squares, total, is_odd = {}, 0, nil
        local function add(n) total += n end
        for n = 1, 3 do squares[n] = n * n add(n) end
        local function is_even(n) return n == 0 or is_odd(n - 1) end
        function is_odd(n) return n > 0 and is_even(n - 1) end
        local function counter() local n = 0 return function() n += 1 return n end end
        function Turret:tick()
            local count, copy, sum = counter(), table.clone(squares), 0
            copy[3] += count() + count()
            table.foreach(copy, function(_, n) sum += n end)
            self.shots = if is_even(total) then sum + total else 0
        end",
    );
    (0..2).for_each(|_| game.tick(1.0));
    assert_eq!(game.objects[turret].shots, 1 + 4 + 12 + 6);
}

#[test]
fn every_kind_of_loop_takes_the_keys_in_one_order() {
    let (game, turret) = run("local all = { 'x', 'y', [7] = 1, [0] = 1, [1.5] = 1, b = 1, a = 1, [true] = 1 }
        all[false], all[vector.create(0, 1, 0)], all[vector.create(0, 0, 1)], all[self] = 1, 1, 1, 1
        all[self] = nil
        local text = ''
        local function note(key) text ..= `{key};` end
        local function done() table.insert(self.log, text) text = '' end
        for key in all do note(key) end done()
        for key in pairs(all) do note(key) end done()
        for key in function(...) for _ = 1, 2 do end return next(...) end, all do note(key) end done()
        table.foreach(all, note) done()
        setmetatable(all, { __metatable = false })
        for key in next, all do note(key) all[key] = nil end done()
        assert(next(all) == nil)");
    assert_eq!(game.objects[turret].log, ["1;2;7;0;1.5;a;b;false;true;0, 0, 1;0, 1, 0;"; 5]);
}

#[test]
fn loops_work_as_in_luau() {
    let (game, turret) = run(r#"local each_0, queue, text = error, { 1, 2, 3 }, ''
        for at, n in queue do if at == 1 then queue[2], queue[4] = nil, 4 end text ..= n end
        for _, n in setmetatable({}, { __iter = function() return ipairs({ 5 }) end }) do text ..= n end
        for n in setmetatable({}, { __call = function(_, most, n) return if n < most then n + 1 else nil end }), 7, 5 do
            text ..= n
        end
        --[=[ for a in ]] ' ]=] -- for b in "
        for--[[ in ]]_, n in{ 'for \' in', "do", [==[ in ]] ]==] }-- do
        do text ..= `\u{3c}\{{(function() for _, m in { n } do return `{m}` end end)()}for c in` end
        self.log = { text }"#);
    let expected = "134567<{for ' infor c in<{dofor c in<{ in ]] for c in";
    assert_eq!(game.objects[turret].log, [expected]);
    refuses("for _ in 5 do end", "iterate over a number");
    refuses("for _ in pairs(nil) do end", "table expected, got nil");
}

#[test]
fn no_loop_goes_through_keys_that_have_only_addresses() {
    for key in ["self", "{}", "print", "self.chamber"] {
        for pass in [
            "for _ in all do end",
            "for _ in pairs(all) do end",
            "next(all, 1)",
            "table.foreach(all, function() end)",
        ] {
            refuses(&format!("local all = {{ 1, [{key}] = 1 }} {pass}"), "keep them in a list");
        }
    }
    // Also after text that only looks like the start of a string or a loop.
    refuses("--[[ \" ]] local _ = `{'`'}` .. '[[' for _ in { [self] = 1 } do end", "in a list");
}

#[test]
fn a_script_sees_neither_addresses_nor_the_collector() {
    let (game, turret) = run("local named = setmetatable({}, { __tostring = function() return 'named' end })
        self.log = { tostring({}), tostring(print), `{1} { {} } {named} {print}`, string.format('%*', {}) }");
    assert_eq!(game.objects[turret].log, ["table", "function", "1 table named function", "table"]);
    refuses("setmetatable({}, { __mode = 'k' })", "no weak tables");
}
