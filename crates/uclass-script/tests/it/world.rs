//! Spawning, finding, moving and destroying, and what becomes of both heaps.

use uclass_actor::prelude::*;
use uclass_script::ScriptExt;

use crate::fixture::*;

#[test]
fn a_script_spawns_finds_moves_and_destroys_actors() {
    let (mut game, turret) = Game::running(
        "local other = world.spawn('Sentry', vector.create(1, 0, 0), { shots = 4 })
        other:add_offset(vector.create(0, 2, 0))
        other.tags = { 'foe' }
        assert(other.shots == 4 and other:is_a('Actor') and not other:is_a('Turret'))
        assert(#world.actors('Sentry') == 2 and world.actors('Turret')[1] == self)
        assert(world.actors_with_tag('foe')[1] == other and other:class_name() == 'Sentry')
        local spot = other:location()
        assert(world.actors_in_radius('Sentry', spot, 1)[1] == other and #world.actors_in_radius('Turret', spot, 1) == 0)
        assert(#world.actors_in_box('Actor', vector.zero, spot) == 2 and #world.actors_in_box('Actor', spot, spot) == 1)
        local part = other:create_subobject('Component')
        assert(other:component('Component') == part and part:owning_actor() == other)
        assert(other:subobject(part:name()) == part and tostring(part):find(other:name()))
        self:set_transform({ location = other:location(), scale = vector.one * 2 })
        self.rival = other
        other:destroy()
        assert(not other:is_valid() and self.rival == nil and world.time() == 0)",
    );
    game.call(turret, "run", &[]);
    let transform = turret.actor_transform(&game.objects).unwrap();
    assert_eq!((transform.location, transform.scale), ([1.0, 2.0, 0.0], [2.0; 3]));
    assert_eq!(game.world.actors::<Actor>(&game.objects).len(), 1);
}

#[test]
fn a_script_that_has_destroyed_its_object_still_reaches_the_world() {
    let (mut game, turret) =
        Game::running("self:destroy() world.spawn('Sentry') wait(1) error('never')");
    game.call(turret, "run", &[]);
    game.tick(2.0);
    assert_eq!(game.world.actors::<Sentry>(&game.objects).len(), 1);
}

#[test]
fn both_heaps_return_to_their_size_after_100_000_actors() {
    let (mut game, keeper) = Game::with_turret(
        "Turret.functions = { run = {} }
        function Turret:run()
            local kept = world.spawn('Turret')
            kept:destroy()
            self.alarmed:wait()
            self.log = { tostring(kept:is_valid()) }
            return kept.heat
        end
        function Turret:begin_play()
            if math.random(20) == 1 then
                local cycle = { owner = self, chamber = self.chamber }
                cycle.itself, cycle.again = cycle, function() return cycle end
                self.rival = self
                wait(1000)
                cycle.again()
            end
        end",
    );
    game.call(keeper, "run", &[]);
    let round = |game: &mut Game| {
        let turrets = Vec::from_iter((0..5000).map(|_| game.spawn("Turret")));
        game.objects.collect_garbage();
        assert!(turrets.into_iter().all(|turret| turret.destroy(&mut game.objects)));
        game.tick(0.01);
        game.objects.collect_garbage();
        (game.objects.len(), game.objects.script_memory())
    };
    let (objects_before, (_, bytes_before)) = (game.objects.len(), round(&mut game));
    let (objects, bytes) = (1..20).map(|_| round(&mut game)).last().unwrap();
    assert_eq!(objects, objects_before);
    assert!(bytes <= bytes_before + 4096, "{bytes_before} bytes have become {bytes}");

    keeper.broadcast(&mut game.objects, |own| &own.alarmed, Default::default()).unwrap();
    assert_eq!(game.objects[keeper].log, ["false"]);
    let error = game.objects.take_script_errors().remove(0);
    assert_eq!((error.file(), error.line()), ("turret.luau", 8));
    assert!(error.message().contains("has been destroyed"), "{error}");
}

#[test]
fn a_waiting_function_and_what_a_script_has_stored_outlast_both_collectors() {
    let (mut game, turret) = Game::running(
        "local words, part = { 'still', 'here' }, self:create_subobject('Object')
        wait(1)
        self.log = { table.concat(words, ' '), part:class_name() }",
    );
    game.call(turret, "run", &[]);
    game.objects.collect_garbage();
    game.objects.script_memory();
    game.tick(1.0);
    assert_eq!(game.objects[turret].log, ["still here", "Object"]);
}
