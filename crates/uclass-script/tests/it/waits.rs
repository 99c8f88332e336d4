//! Functions that wait. Saving them is tested where worlds meet files, in the crate `uclass`.

use uclass_actor::prelude::*;
use uclass_script::ScriptExt;

use crate::fixture::*;

#[test]
fn a_function_waits_for_time_frames_and_conditions() {
    let (mut game, turret) = Game::running(
        "self.shots = 1
        pcall(wait, 2)
        self.shots = 2
        self.heat = next_frame()
        self.shots = 3
        wait_until(function() return world.time() >= 5 end)
        self.shots = 4",
    );
    game.call(turret, "run", &[]);
    let shots = [(); 5].map(|()| {
        game.tick(1.0);
        game.objects[turret].shots
    });
    assert_eq!((shots, game.heat(turret)), ([1, 2, 3, 3, 4], 1.0));
}

#[test]
fn a_function_waits_for_an_event_with_or_without_a_limit() {
    let (mut game, turret) = Game::running(
        "local _, level, cause = self.alarmed:wait()
        self.log = { `{cause} {level}` }
        table.insert(self.log, tostring(self.alarmed:wait(1)))",
    );
    game.call(turret, "run", &[]);
    game.tick(5.0);
    turret.broadcast(&mut game.objects, |own| &own.alarmed, (2, "smoke".into())).unwrap();
    game.tick(1.0);
    assert_eq!(game.objects[turret].log, ["smoke 2", "false"]);
}

#[test]
fn with_its_actor_gone_a_function_never_resumes() {
    let (mut game, turret) = Game::running("local witness = self.rival wait(1) witness.shots = 1");
    let witness = game.spawn("Sentry");
    game.objects[turret].rival = witness;
    game.call(turret, "run", &[]);
    turret.destroy(&mut game.objects);
    game.tick(2.0);
    assert_eq!(game.objects[witness].shots, 0);
}

#[test]
fn the_caller_of_a_declared_function_goes_on_and_that_of_a_helper_waits() {
    let (mut game, turret) = Game::with_turret(
        "Turret.functions = { declared = {} }
        function Turret:declared() wait(2) table.insert(self.log, 'declared') end
        function Turret:helper() wait(1) end
        function Turret:begin_play()
            self:declared()
            table.insert(self.log, 'at once')
            self:helper()
            table.insert(self.log, 'after the helper')
        end",
    );
    (0..2).for_each(|_| game.tick(1.0));
    assert_eq!(game.objects[turret].log, ["at once", "after the helper", "declared"]);
}

#[test]
fn an_error_after_a_wait_is_reported() {
    let (mut game, turret) = Game::running("wait(1)\nself.haet = 1");
    game.call(turret, "run", &[]);
    game.world.tick(&mut game.objects, 1.0);
    assert_eq!(game.objects.take_script_errors()[0].line(), 4);
}

#[test]
fn a_wait_that_cannot_be_is_an_error_at_its_line() {
    refuses("wait('soon')", "takes seconds");
    refuses("wait(0 / 0)", "takes seconds");
    refuses("stand_in('rnu')", "did you mean `run`");
    refuses("self.heat += 1 stand_in('run')", "call `stand_in` first");
    refuses("self:fire(1) stand_in('run')", "call `stand_in` first");
    run("if self.heat == 0 and not self:is_spent() then stand_in('run') wait(1) end");
    refuses("table.sort({ 1, 2 }, function() wait(1) end)", "yield");
    let (mut game, turret) = Game::with_turret("function Turret:damage() wait(1) end");
    turret.damage(&game.objects, 1.0).unwrap();
    assert!(game.objects.take_script_errors()[0].message().contains("with a result cannot wait"));
}

#[test]
fn a_class_file_declares_events_that_no_rust_class_has() {
    let mut game = Game::unloaded(
        "function Turret:begin_play()
            self.armed:wait()
            local _, heat = self.warmed:wait()
            self.heat = heat
        end
        function Turret:tick()
            self.armed:broadcast()
            self.warmed:broadcast(2.5)
        end",
    );
    let events = "properties.armed.type = 'Event<()>'\nproperties.warmed.type = 'Event<f32>'\n";
    game.files.insert("turret.toml", [TURRET, events].concat());
    assert!(game.load("turret.toml").unwrap().is_empty());
    let turret = game.spawn("Turret");
    game.tick(1.0);
    assert_eq!(game.heat(turret), 2.5);
}
