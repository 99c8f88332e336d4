//! Reading and writing properties at any depth.

use uclass_data::DataExt;

use crate::fixture::*;

#[test]
fn structs_lists_and_options_are_written_in_place() {
    let (game, turret) = run("self.chamber.weight += 2
        self.rack = { { weight = 1 }, self.chamber }
        table.insert(self.rack[2].marks, 7)
        self.rack[2].marks[2] = 8
        self.rack[2].marks[1] += 10
        assert(self.spare == nil and self.rack[3] == nil and #self.rack == 2)
        self.spare = table.remove(self.rack, 1)
        self.spare.weight *= 5
        local shell = self.rack[1]
        shell.weight = 3");
    let sentry = &game.objects[turret];
    assert_eq!(sentry.chamber, Shell { weight: 2.0, marks: vec![] });
    assert_eq!(sentry.rack, [Shell { weight: 3.0, marks: vec![17, 8] }]);
    assert_eq!(sentry.spare, Some(Shell { weight: 5.0, marks: vec![] }));
}

#[test]
fn the_table_library_and_loops_work_on_lists() {
    let (game, turret) = run("self.log = { 'c', 'a' }
        table.insert(self.log, 1, 'b')
        table.sort(self.log)
        assert(table.concat(self.log) == 'abc' and table.find(self.log, 'c') == 3)
        local copy, seen = table.clone(self.log), ''
        for at, text in self.log do seen ..= at .. text end
        for _, text in ipairs(self.log) do seen ..= text end
        table.clear(self.log)
        assert(table.remove(self.log) == nil and #copy == 3)
        self.log[1] = seen");
    assert_eq!(game.objects[turret].log, ["1a2b3cabc"]);
}

#[test]
fn a_list_may_shrink_in_a_loop_and_hold_destroyed_objects() {
    let (game, turret) = run("self.chamber.marks = { 1, 2, 3, 4 }
        for at, mark in self.chamber.marks do
            if mark % 2 == 0 then table.remove(self.chamber.marks, at) end
        end
        self.allies = { world.spawn('Sentry'), self }
        self.allies[1]:destroy()
        self.allies = table.clone(self.allies)
        assert(self.allies[1] == nil and table.find(self.allies, self) == 2)");
    assert_eq!(game.objects[turret].chamber.marks, [1, 3]);
}

#[test]
fn a_place_that_is_assigned_over_keeps_its_old_value() {
    let (game, turret) = run("self.rack = { { weight = 1, marks = { 5 } }, { weight = 2 } }
        local marks = self.rack[1].marks
        self.rack[1], self.rack[2] = self.rack[2], self.rack[1]
        assert(marks[1] == 5 and #self.rack[1].marks == 0)

        self.log = { 'a', 'b' }
        local queue = self.log
        self.log = {}
        table.insert(queue, 'c')
        for _, text in queue do table.insert(self.log, text:upper()) end
        local same = self.log
        self.log = same
        table.insert(same, table.concat(queue))
        assert(#queue == 3 and self == self and self ~= world.spawn('Sentry'))");
    let sentry = &game.objects[turret];
    assert_eq!(
        sentry.rack,
        [Shell { weight: 2.0, marks: vec![] }, Shell { weight: 1.0, marks: vec![5] }]
    );
    assert_eq!(sentry.log, ["A", "B", "C", "abc"]);
}

#[test]
fn maps_take_any_key() {
    let (game, turret) = run(r#"self.stock = { bolts = 1, gone = 2 }
        self.stock['a "b" [c]'] = 5
        self.stock['a "b" [c]'] += 1
        self.stock.gone = nil
        assert(self.stock.gone == nil and #self.stock == 2)
        for name, count in pairs(self.stock) do table.insert(self.log, name .. count) end"#);
    assert_eq!(game.objects[turret].log, [r#"a "b" [c]6"#, "bolts1"]);
}

#[test]
fn enums_vectors_and_references() {
    let (game, turret) = run("assert(self.stance == 'Idle' and self.rival == nil)
        self.stance = { variant = 'Watching', range = 4 }
        assert(self.stance.variant == 'Watching')
        self.stance.range += 1
        self.aim += vector.create(1, 2, 3)
        self.rival = self
        self.rival.rival.shots = self.aim.z
        assert(({ [self] = true })[self.rival] and typeof(self) == 'Object')");
    let sentry = &game.objects[turret];
    assert_eq!(sentry.stance, Stance::Watching { range: 5.0 });
    assert_eq!((sentry.aim, sentry.rival, sentry.shots), ([1.0, 2.0, 3.0], turret, 3));
}

#[test]
fn one_line_reaches_members_of_any_class_and_tables_too() {
    let (game, turret) = run("local other, plain = world.spawn('Sentry'), { shots = 0 }
        for _, own in { self, other, self, other, plain, self, other } do own.shots += 1 end
        for _, name in { 'shots', 'heat', 'shots', 'heat' } do self[name] += other.shots + plain.shots end");
    assert_eq!((game.objects[turret].shots, game.heat(turret)), (11, 8.0));
}

#[test]
fn tags_and_rows() {
    let (mut game, turret) = Game::running(
        "assert(self.wounds:add('Damage.Fire') and not self.wounds:add('Damage.Fire'))
        assert(self.wounds:has('Damage') and not self.wounds:has_exact('Damage'))
        assert(self.wounds:matches('Damage.Fire & !Damage.Frost') and self.wounds[1] == 'Damage.Fire')
        assert(data.tag_matches('Damage.Frost', 'Damage'))
        self.ammo = data.row_names('Ammo')[2]
        self.shots = data.row('Ammo', self.ammo).price
        assert(not pcall(function() self.ammo = 'Slugs' end))
        assert(not pcall(function() data.row('Ammo', 'Slug').price = 0 end))",
    );
    game.files.insert("ammo.csv", "row,price\nBolt,2\nSlug,9\n");
    game.objects.load_table::<Ammo>("ammo.csv").unwrap();
    game.call(turret, "run", &[]);
    let sentry = &game.objects[turret];
    assert!(sentry.wounds.has_exact(FIRE) && !sentry.wounds.has(FROST));
    assert_eq!((sentry.ammo.name(), sentry.shots), ("Slug", 9));
}

#[test]
fn a_wrong_name_is_an_error_with_the_nearest() {
    refuses("self.haet = 1", "`Turret` has no property `haet`; did you mean `heat`?");
    refuses("self.temperature = 1", "declare it");
    refuses("local _ = self.shot", "did you mean `shots`?");
    refuses("self:fier(1)", "did you mean `fire`?");
    refuses("self.chamber.wieght = 1", "did you mean `weight`?");
    refuses("self.chamber = { wieght = 1 }", "did you mean `weight`?");
    refuses("self.stance = 'Idel'", "did you mean `Idle`?");
    refuses("self.wounds:add('Damage.Fier')", "did you mean `Damage.Fire`?");
    refuses("self.wounds = { 'Damage.Fier' }", "did you mean `Damage.Fire`?");
    refuses("self.alarmed:bnid(self, 'run')", "did you mean `bind`?");
    refuses("world.spwan('Turret')", "did you mean `spawn`?");
    refuses("world.spawn('Turet')", "did you mean `Turret`?");
    refuses("wiat(1)", "did you mean `wait`?");
    refuses("count = 1", "`count` is not declared");
}

#[test]
fn a_wrong_value_is_an_error_that_names_the_place() {
    refuses("self.heat = 'hot'", "`heat`: expected `f32`, found the string \"hot\"");
    refuses("self.heat = 1 self.heat = 1e300", "`heat`: 1e300 is too large for an `f32`");
    refuses("self.chamber = { weight = -1e39 }", "`weight`: -1e39 is too large");
    refuses("self.shots = 1e300", "found the number 1e300");
    refuses("self.shots = 1.5", "expected `u32`, found the number 1.5");
    refuses("self.shots = -1", "shots");
    refuses("self.shots = nil", "found nil");
    refuses("self.rival = self:outer()", "Sentry");
    refuses("self.rank = 2", "`rank` is read-only");
    refuses("self.rack[2] = {}", "no position from 1 to 1");
    refuses("self.log = { print }", "cannot hold a function");
    refuses("local loop = {} loop[1] = loop self.rack = loop", "contains itself");
    refuses("self:fire('many')", "`fire`: `rounds`: expected `u32`");
    refuses("self:fire(1, 2)", "takes 1");
    refuses("self.fire(1)", "with a colon");
    refuses("self:tick(1)", "super_tick");
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let (game, turret) = run("self.log = { 'kept' }
        self.shots = 3
        assert(not pcall(function() self.log = { 'new', 5 } end))
        self.heat = math.huge
        assert(not pcall(function() self.heat = -1e300 end) and self.heat == math.huge)
        assert(not pcall(function() self.shots = 2 ^ 40 end))");
    assert_eq!(
        (&game.objects[turret].log[..], game.objects[turret].shots),
        (&["kept".into()][..], 3)
    );
}

#[test]
fn an_integer_that_a_number_would_round_is_refused() {
    let (mut game, turret) = run("self.serial += 1");
    game.objects[turret].serial = u64::MAX - 7;
    assert!(game.failure(turret).message().contains("too large"));
    assert_eq!(game.objects[turret].serial, u64::MAX - 7);
}
