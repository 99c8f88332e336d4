//! Overrides, bases, interfaces and declared functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass_actor::prelude::*;
use uclass_core::Value;
use uclass_core::prelude::*;
use uclass_script::ScriptExt;

use crate::fixture::*;

#[test]
fn a_script_overrides_a_hook_and_calls_its_native_base() {
    let (mut game, turret) = Game::with_turret(
        "function Turret:tick(delta)
            self:super_tick(delta)
            self.heat += delta
            self:fire(2)
        end",
    );
    (0..3).for_each(|_| game.tick(0.5));
    let sentry = &game.objects[turret];
    assert_eq!((sentry.native_ticks, sentry.shots, game.heat(turret)), (3, 6, 1.5));
}

#[test]
fn a_script_implements_an_interface() {
    let (mut game, turret) = Game::with_turret(
        "Turret.implements = { 'Usable' }
        function Turret:interact(strength)
            assert(self:implements('Usable') and world.actors_with_interface('Usable')[1] == self)
            return `turned {strength}`
        end",
    );
    let usable = Interface::<dyn Usable>::cast(&game.objects, turret).unwrap();
    assert_eq!(usable.interact(&mut game.objects, 3).unwrap(), "turned 3");
}

#[test]
fn scripts_get_the_lifecycle() {
    let hooks = ["post_init_properties", "on_construction", "begin_play", "end_play", "destroyed"];
    let body = hooks.map(|hook| {
        format!("function Turret:{hook}(reason) table.insert((self.rival or self).log, `{hook} {{reason}}`) end")
    });
    let (mut game, turret) = Game::with_turret(&body.join("\n"));
    let (start, witness) = (game.objects[turret].log.clone(), game.spawn("Sentry"));
    game.objects[turret].rival = witness;
    turret.destroy(&mut game.objects);
    assert_eq!(
        [start, game.objects[witness].log.clone()].concat(),
        [
            "post_init_properties nil",
            "on_construction nil",
            "begin_play nil",
            "end_play Destroyed",
            "destroyed nil"
        ]
    );
}

#[test]
fn scripts_derive_from_each_other() {
    let (mut game, _) = Game::with_turret(
        "Turret.functions = { vent = { 'amount: f32', returns = 'f32' } }
        function Turret:vent(amount) return amount + self:bonus() end
        function Turret:bonus() return 1 end
        function Turret:tick(delta) self:super_tick(delta) self.heat += self:vent(10) end",
    );
    let class = "format = 2\nimports = ['turret.toml']\n[classes.Flak]\nparent = 'Turret'\nscript = 'flak.luau'";
    game.files.insert("flak.toml", class);
    game.files.insert(
        "flak.luau",
        "local Turret, Flak = require('./turret'), {}
        function Flak:vent(amount) return 2 * self:super_vent(amount) end
        function Flak:bonus() return Turret.bonus(self) + 4 end
        function Flak:tick(delta) self:super_tick(delta) self.heat += 0.5 end
        return Flak",
    );
    assert_eq!(game.load("flak.toml").unwrap(), []);
    let flak = game.spawn("Flak");
    game.tick(1.0);
    assert_eq!((game.heat(flak), game.objects[flak].native_ticks), (30.5, 1));
}

#[test]
fn a_script_is_a_component() {
    let mut game = Game::unloaded("function Turret:tick(delta) self:owning_actor().shots += 1 end");
    let classes = "format = 2
        [classes.Feeder]
        parent = 'Component'
        script = 'turret.luau'
        [classes.Gun]
        parent = 'Sentry'
        subobjects.Feed.class = 'Feeder'";
    game.files.insert("gun.toml", classes);
    game.load("gun.toml").unwrap();
    let gun = game.spawn("Gun");
    game.tick(1.0);
    assert_eq!(game.objects[gun].shots, 1);
}

#[test]
fn rust_events_and_timers_call_a_declared_function() {
    let (mut game, turret) = Game::with_turret(
        "Turret.functions = { note = { 'level: u32', 'cause: String', doc = 'Keeps a log.' } }
        function Turret:note(level, cause) table.insert(self.log, `{cause} {level}`) end
        function Turret:begin_play()
            self.alarmed:bind(self, 'note')
            self:set_timer(1, 'note', 3, 'timer')
            world.cancel_timer(self:set_repeating_timer(1, 'note', 0, 'never'))
            self.alarmed:broadcast(0, 'script')
        end",
    );
    let note = game.objects.class_info_of(turret).unwrap().function("note").unwrap();
    assert_eq!(
        (&*note.to_string(), note.doc()),
        ("note(level: u32, cause: String)", "Keeps a log.")
    );
    game.call(turret, "note", &[Value::Int(1), Value::Text("call".into())]);
    turret.broadcast(&mut game.objects, |own| &own.alarmed, (2, "event".into())).unwrap();
    game.tick(1.0);
    assert_eq!(game.objects[turret].log, ["script 0", "call 1", "event 2", "timer 3"]);
}

#[test]
fn calls_nest_both_ways() {
    let (mut game, turret) = Game::with_turret(
        "function Turret:reload(depth)
            self.shots += 1
            if depth > 0 then self:relay(depth - 1) end
            self:sweep()
            self.heat += 1
        end",
    );
    turret.reload(&mut game.objects, 9).unwrap();
    game.assert_no_errors();
    assert_eq!((game.objects[turret].shots, game.heat(turret)), (10, 10.0));
}

#[test]
fn a_hook_that_only_reads_runs_on_any_thread_and_cannot_write() {
    let (mut game, turret) = Game::with_turret(
        "function Turret:damage(distance)
            if distance == 1 then self.heat = 1 end
            if distance == 2 then self:fire(1) end
            return if self:is_spent() then 0 else self:super_damage(distance) + self.heat + 1
        end",
    );
    let objects = &*game.objects;
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads
                .spawn(|| (0..200).for_each(|_| assert_eq!(turret.damage(objects, 4.0), Ok(26.0))));
        }
    });
    assert_eq!([1.0, 2.0].map(|distance| turret.damage(objects, distance)), [Ok(0.0); 2]);
    let errors = game.objects.take_script_errors();
    assert!(
        errors.len() == 2 && errors.iter().all(|error| error.message().contains("may only read"))
    );
    assert_eq!((game.heat(turret), game.objects[turret].shots), (0.0, 0));
}

#[test]
fn a_panic_passes_through_scripts_and_their_pcalls() {
    let (mut game, turret) = Game::with_turret(
        "function Turret:reload(depth)
            if depth == 9 then self.heat = 9 return end
            pcall(function() if depth > 0 then self:relay(depth - 1) else self:misfire() end end)
            self.heat = 1
        end",
    );
    let panic = catch_unwind(AssertUnwindSafe(|| turret.reload(&mut game.objects, 2))).unwrap_err();
    assert_eq!((panic.downcast_ref(), game.heat(turret)), (Some(&"misfire"), 0.0));
    turret.reload(&mut game.objects, 9).unwrap();
    assert_eq!(game.heat(turret), 9.0);
}

#[test]
fn code_defines_a_scripted_class() {
    let mut game = Game::unloaded("function Turret:begin_play() self:fire(4) end");
    let class =
        ClassDefinition::<Sentry>::new("game.Coded", Class::of::<Sentry>()).script("turret.luau");
    let class = game.objects.define_class(class, |_| Ok(())).unwrap();
    assert!(game.world.spawn_with(&mut game.objects, SpawnParams::new().class(class)).is_err());
    game.objects.load_scripts().unwrap();
    let coded = game.spawn("Coded");
    assert_eq!(game.objects[coded].shots, 4);
}

#[test]
fn a_write_is_undone_with_its_transaction() {
    let (mut game, turret) = run("self.heat += 2 table.insert(self.rack, { weight = 1 })");
    game.objects.transaction("Run", |objects| objects.call_function(turret, "run", &[])).unwrap();
    assert_eq!((game.heat(turret), game.objects[turret].rack.len()), (4.0, 2));
    game.objects.undo().unwrap();
    assert_eq!((game.heat(turret), game.objects[turret].rack.len()), (2.0, 1));
}
