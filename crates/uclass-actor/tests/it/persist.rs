//! The `persist` module without files. Whole save games are tested in the `uclass` crate.

use uclass_actor::persist::{PathSnapshot as Snapshot, Paths, Restoration, migrate_placement};

use crate::probe::*;

fn snapshot_of(objects: &Objects, world: Obj<World>) -> Snapshot {
    Snapshot::take(objects, world, |object| objects.path(object)).unwrap().0
}

#[test]
fn a_faulty_snapshot_is_refused_and_leaves_the_world_ticking() {
    let (mut objects, world) = loaded();
    let error = Restoration::begin(&mut objects, world, Snapshot::default()).unwrap_err();
    assert!(error.to_string().ends_with("a world needs a level"), "{error}");
    assert!(world.tick(&mut objects, 1.0));
}

#[test]
fn a_world_cannot_go_back_to_before_its_play() {
    let (mut objects, world) = loaded();
    let snapshot = snapshot_of(&objects, world);
    world.start_play(&mut objects);
    let error = Restoration::begin(&mut objects, world, snapshot).unwrap_err();
    assert!(error.to_string().contains("before it had come as far"), "{error}");
    assert!(world.tick(&mut objects, 1.0));
}

#[test]
fn checking_asks_for_the_class_of_each_level() {
    let (objects, world) = playing();
    let snapshot = snapshot_of(&objects, world);
    assert_eq!(snapshot.levels(), ["World_0/Level"]);
    assert!(snapshot.check(&objects, |_| Some(Class::of::<Level>())).errors.is_empty());
    let findings = snapshot.check(&objects, |_| Some(Class::of::<Actor>()));
    assert_eq!(findings.errors, ["the save has no level `World_0/Level` in its world"]);
}

#[test]
fn a_world_does_not_tick_until_its_restoration_is_finished() {
    let (mut objects, world) = playing();
    world.tick(&mut objects, 0.5);
    let snapshot = snapshot_of(&objects, world);
    world.tick(&mut objects, 2.0);

    let mut restoration = Restoration::begin(&mut objects, world, snapshot).unwrap();
    assert!(!world.tick(&mut objects, 1.0));
    let level = world.persistent_level(&objects);
    restoration.admit(&mut objects, level.upcast(), "World_0/Level");
    restoration.finish(&mut objects, &Paths::new(), &Paths::new());
    assert!(world.tick(&mut objects, 1.0));
    assert_eq!(world.time(&objects), 1.5);
    assert!(world.levels(&objects).eq([level]));
}

#[test]
fn a_placement_from_before_the_root_moves_to_the_root_once() {
    let mut objects = Objects::new();
    let actor = objects.create::<Probe>();
    objects.set_property(actor, "rootless_transform", at(4.0, 0.0, 0.0)).unwrap();
    for _ in 0..2 {
        migrate_placement(&mut objects, actor.upcast());
        assert_eq!(actor.actor_transform(&objects), Some(at(4.0, 0.0, 0.0)));
        assert_eq!(objects[actor].rootless_transform(), Transform::IDENTITY);
    }
}
