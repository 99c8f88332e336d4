use uclass_actor::WorldPhase;

use crate::probe::*;

fn first<T: IsA<Actor>>(objects: &Objects, level: Obj<Level>) -> Obj<T> {
    level.level_actors(objects).next().unwrap()
}

#[test]
fn a_level_added_early_goes_as_far_as_the_world_has_come() {
    let (mut objects, world) = loaded();
    let level = level_of::<Dot>(&mut objects, &["Bat"]);
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(log().last().unwrap(), "Bat on_construction");
    spawn::<Dot>(&mut objects, world, "Hero");
    world.start_play(&mut objects);
    assert_eq!(
        log_of(&["post_initialize_components", "begin_play"]),
        [
            "Hero post_initialize_components",
            "Bat post_initialize_components",
            "Hero begin_play",
            "Bat begin_play"
        ]
    );
}

#[test]
fn post_load_sees_the_values_and_references_that_the_level_was_built_with() {
    let (mut objects, world) = playing();
    let level = objects.create::<Level>();
    let [gate, switch] = ["Gate", "Switch"]
        .map(|name| level.place_actor::<Probe>(&mut objects, name, at(2.0, 0.0, 0.0)).unwrap());
    (objects[gate].friend, objects[switch].power) = (switch, 5);
    in_hook("Gate", "post_load", move |objects, hit| {
        assert_eq!(hit.actor.actor_transform(objects), Some(at(2.0, 0.0, 0.0)));
        mark(objects[objects[gate].friend].power.to_string());
    });
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(log_of(&["mark"]), ["5 mark"]);
    assert!(level.place_actor::<Dot>(&mut objects, "Late", HERE).is_err());
}

#[test]
fn a_copy_of_a_level_is_neither_loaded_nor_constructed_twice() {
    let (mut objects, world) = playing();
    let level = level_of::<Dot>(&mut objects, &["Bat"]);
    world.add_level(&mut objects, level).unwrap();
    log();
    let copy = objects.duplicate(level).unwrap();
    world.add_level(&mut objects, copy).unwrap();
    let hooks = ["post_load", "on_construction", "begin_play"];
    assert_eq!(log_of(&hooks), ["Bat post_load", "Bat begin_play"]);
    audit(objects);
}

#[test]
fn a_level_that_is_out_keeps_its_values_and_lives_as_long_as_its_guard() {
    let (mut objects, world) = playing();
    let level = level_of::<Probe>(&mut objects, &["Bat"]);
    world.add_level(&mut objects, level).unwrap();
    let bat = first::<Probe>(&objects, level);
    objects[bat].power = 3;
    objects.collect_garbage();

    let guard = world.remove_level(&mut objects, level).unwrap();
    objects.collect_garbage();
    log();
    world.tick(&mut objects, 1.0);
    assert_eq!(log(), [""; 0]);
    assert_eq!((objects[bat].power, bat.world(&objects)), (3, Obj::null()));
    assert_eq!((world.actors::<Actor>(&objects).len(), world.levels(&objects).len()), (0, 1));
    drop(guard);
    objects.collect_garbage();
    assert!(!bat.is_valid(&objects));
    audit(objects);
}

#[test]
fn a_level_can_move_to_another_world_whatever_its_name() {
    let (mut objects, world) = playing();
    let other = World::create(&mut objects);
    other.start_play(&mut objects);
    let level = level_of::<Dot>(&mut objects, &["Bat"]);
    objects.rename(level, "Level").unwrap();
    world.add_level(&mut objects, level).unwrap();
    assert!(matches!(other.add_level(&mut objects, level), Err(WorldError::AlreadyInWorld { .. })));
    assert!(matches!(other.remove_level(&mut objects, level), Err(WorldError::NotInWorld { .. })));

    let _guard = world.remove_level(&mut objects, level).unwrap();
    other.add_level(&mut objects, level).unwrap();
    log();
    world.tick(&mut objects, 1.0);
    other.tick(&mut objects, 2.0);
    assert_eq!(log(), ["Bat tick(2)"]);
}

#[test]
fn the_persistent_level_cannot_be_removed() {
    let (mut objects, world) = playing();
    let level = world.persistent_level(&objects);
    let error = world.remove_level(&mut objects, level).unwrap_err();
    assert_eq!(error.to_string(), "cannot remove `World_0/Level`: it is the persistent level");
}

#[test]
fn destroying_a_streamed_level_removes_it_from_the_world() {
    let (mut objects, world) = playing();
    let level = level_of::<Dot>(&mut objects, &["A", "B"]);
    world.add_level(&mut objects, level).unwrap();
    log();
    assert!(level.destroy(&mut objects));
    let ends = ["A end_play(RemovedFromWorld)", "B end_play(RemovedFromWorld)"];
    assert_eq!(log(), [ends, ["A destroyed", "B destroyed"]].concat());
    assert_eq!(world.levels(&objects).len(), 1);
}

#[test]
fn a_level_that_is_leaving_takes_no_spawns() {
    let (mut objects, world) = playing();
    let level = level_of::<Dot>(&mut objects, &["Bat"]);
    world.add_level(&mut objects, level).unwrap();
    in_hook("Bat", "end_play", move |objects, hit| {
        let refused = world.spawn_with(objects, SpawnParams::<Dot>::new().level(level));
        assert!(matches!(refused, Err(WorldError::TornDown { .. })));
        world.spawn_with(objects, named::<Dot>("Loot").owner(hit.actor)).unwrap();
    });
    let _guard = world.remove_level(&mut objects, level).unwrap();
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["Loot"]);
}

#[test]
fn kept_actors_travel_with_their_handles_ticks_and_timers() {
    let (mut objects, world) = playing();
    let (old, cave) =
        (world.persistent_level(&objects), level_of::<Dot>(&mut objects, &["Pet", "Bat"]));
    world.add_level(&mut objects, cave).unwrap();
    let (pet, horse) = (first::<Dot>(&objects, cave), spawn::<Probe>(&mut objects, world, "Horse"));
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    horse.set_actor_transform(&mut objects, at(3.0, 0.0, 0.0)).unwrap();
    hero.attach_to_actor(&mut objects, horse, AttachRule::SnapToTarget).unwrap();
    world.set_timer(&mut objects, hero, 1.0, |_| mark("timer")).unwrap();

    let next = level_of::<Dot>(&mut objects, &["Hero"]);
    world.travel(&mut objects, next, &[hero.upcast(), pet.upcast(), hero.upcast()]).unwrap();
    objects.collect_garbage();
    assert!(!old.is_valid(&objects) && !cave.is_valid(&objects) && !horse.is_valid(&objects));
    assert!(world.levels(&objects).eq([next]));
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["Hero", "Hero_0", "Pet"]);
    assert_eq!(hero.actor_status(&objects).unwrap().level, next);
    assert_eq!(hero.actor_transform(&objects), Some(at(3.0, 0.0, 0.0)));

    log();
    world.tick(&mut objects, 1.0);
    let log = log();
    assert!(
        ["Hero_0 tick(1)", "Pet tick(1)", "timer mark"]
            .iter()
            .all(|it| log.contains(&it.to_string()))
    );
    audit(objects);
}

#[test]
fn a_travel_with_a_wrong_argument_changes_nothing() {
    let (mut objects, world) = playing();
    let hero = spawn::<Dot>(&mut objects, world, "Hero");
    let (home, next) = (world.persistent_level(&objects), level_of::<Dot>(&mut objects, &["Bat"]));
    let outsider = first::<Actor>(&objects, next);
    log();
    assert!(matches!(
        world.travel(&mut objects, next, &[outsider]),
        Err(WorldError::NotInWorld { .. })
    ));
    assert!(matches!(
        world.travel(&mut objects, home, &[]),
        Err(WorldError::AlreadyInWorld { .. })
    ));
    assert!(world.travel(&mut objects, Obj::<Level>::null(), &[]).is_err());
    assert!(log().is_empty() && hero.is_valid(&objects));
}

#[test]
fn a_transition_asked_for_in_a_start_up_hook_waits_for_the_running_operation() {
    let (mut objects, world) = loaded();
    for name in ["A", "B"] {
        spawn::<Dot>(&mut objects, world, name);
    }
    in_hook("A", "begin_play", move |objects, _| {
        let next = level_of::<Dot>(objects, &["Next"]);
        world.travel(objects, next, &[]).unwrap();
        objects.collect_garbage();
    });
    world.start_play(&mut objects);
    let ends = ["A end_play(LevelTransition)", "B end_play(LevelTransition)"];
    let expected = [&["A begin_play", "B begin_play"][..], &ends, &["Next begin_play"]].concat();
    assert_eq!(log_of(&["begin_play", "end_play"]), expected);
}

#[test]
fn a_transition_asked_for_in_a_tick_is_immediate() {
    let (mut objects, world) = playing();
    for name in ["A", "B"] {
        spawn::<Dot>(&mut objects, world, name);
    }
    in_hook("A", "tick", move |objects, _| {
        assert_eq!(world.phase(objects), Some(WorldPhase::Playing));
        world.destroy(objects);
        assert_eq!(world.phase(objects), None);
    });
    world.tick(&mut objects, 1.0);
    assert_eq!(
        log_of(&["tick", "end_play"]),
        ["A tick(1)", "A end_play(Quit)", "B end_play(Quit)"]
    );
}

#[test]
fn a_map_that_always_travels_on_cannot_hang_the_host() {
    let (mut objects, world) = playing();
    in_hook("Loop", "begin_play", move |objects, _| {
        let next = level_of::<Dot>(objects, &["Loop"]);
        world.travel(objects, next, &[]).unwrap();
    });
    assert!(world.spawn_with(&mut objects, named::<Dot>("Loop")).is_err());
    log();
    assert!(world.tick(&mut objects, 1.0));
    assert!(!log_of(&["begin_play"]).is_empty());
    audit(objects);
}

#[test]
fn levels_cannot_change_inside_a_transaction() {
    let (mut objects, world) = loaded();
    let level = objects.create::<Level>();
    let error = objects.transaction("Load", |it| world.add_level(it, level)).unwrap_err();
    assert!(error.to_string().contains("a transaction is open"));
    assert_eq!(world.levels(&objects).len(), 1);
}
