//! Moving an actor to another level with `reparent`.

use uclass_actor::persist::{LevelEntry, LevelExit};
use uclass_core::Error;

use crate::probe::*;

fn add_level(objects: &mut Objects, world: Obj<World>, names: &[&str]) -> Obj<Level> {
    let level = level_of::<Probe>(objects, names);
    world.add_level(objects, level).unwrap();
    level
}

fn inside(objects: &Objects, level: Obj<Level>, name: &str) -> Obj<Probe> {
    objects.find_subobject(level, name).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<(), Error>, reason: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.ends_with(reason), "{message}");
}

#[test]
fn an_actor_changes_level_without_a_hook_and_outlives_its_old_one() {
    let (mut objects, world) = playing();
    let west = add_level(&mut objects, world, &["Barrel"]);
    let east = add_level(&mut objects, world, &["Cart"]);
    let (barrel, cart) = (inside(&objects, west, "Barrel"), inside(&objects, east, "Cart"));
    barrel.attach_to_actor(&mut objects, cart, AttachRule::KeepWorld).unwrap();
    barrel.add_tick_prerequisite(&mut objects, cart).unwrap();
    barrel.set_life_span(&mut objects, 9.0).unwrap();
    let arm = objects[barrel].arm;
    world.set_timer(&mut objects, arm, 1.0, |_| mark("fuse")).unwrap();
    log();

    objects.reparent(barrel, east).unwrap();
    assert_eq!(log(), [""; 0]);
    assert!(west.destroy(&mut objects));
    objects.collect_garbage();
    assert_eq!(barrel.actor_status(&objects).unwrap().level, east);
    assert_eq!(barrel.attach_parent_actor(&objects), Some(cart.upcast()));
    log();
    world.tick(&mut objects, 1.0);
    let log = log();
    let turn = |start: &str| log.iter().position(|line| line.starts_with(start)).unwrap();
    assert!(
        turn("Cart tick") < turn("Barrel tick") && turn("Barrel tick") < turn("fuse"),
        "{log:?}"
    );
    assert_eq!(barrel.remaining_life_span(&objects), Some(8.0));

    let _kept = world.remove_level(&mut objects, east).unwrap();
    assert!(barrel.world(&objects).is_null());
    audit(objects);
}

#[test]
fn an_actor_can_move_itself_as_it_begins_play() {
    let (mut objects, world) = playing();
    let home = world.persistent_level(&objects);
    in_hook("Nomad", "begin_play", move |objects, hit| objects.reparent(hit.object, home).unwrap());
    let camp = add_level(&mut objects, world, &["First", "Nomad", "Last"]);
    assert_eq!(log_of(&["begin_play"]).iter().filter(|line| !line.contains('/')).count(), 3);
    assert_eq!(names(&objects, camp.level_actors::<Probe>(&objects)), ["First", "Last"]);
    assert!(inside(&objects, home, "Nomad").actor_status(&objects).unwrap().is_playing);
    audit(objects);
}

#[test]
fn a_move_that_cannot_be_made_says_why_and_changes_nothing() {
    let (mut objects, world) = playing();
    let west = add_level(&mut objects, world, &["Barrel"]);
    let east = add_level(&mut objects, world, &["Barrel"]);
    let (barrel, home) = (inside(&objects, west, "Barrel"), world.persistent_level(&objects));
    let (loose, elsewhere) = (objects.create::<Level>(), World::create(&mut objects));
    let foreign = elsewhere.persistent_level(&objects);

    assert!(matches!(objects.reparent(barrel, east), Err(Error::NameTaken { .. })));
    assert_refused(objects.reparent(barrel, world), "only move to another level of that world");
    assert_refused(objects.reparent(barrel, loose), "that level is in no world");
    assert_refused(objects.reparent(barrel, foreign), "that level is in another world");
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    assert_refused(objects.reparent(pending.handle(), east), "as far as its world has");

    let mut entry = LevelEntry::begin(&mut objects, world, loose).unwrap();
    assert_refused(
        objects.reparent(barrel, loose),
        "that level is half way into or out of the world",
    );
    assert!(entry.step(&mut objects, &mut || false));
    let mut exit = LevelExit::begin(&mut objects, world, east).unwrap();
    assert!(!exit.step(&mut objects, &mut || true));
    assert_refused(objects.reparent(barrel, east), "that level is leaving the world");
    let mut exit = LevelExit::begin(&mut objects, world, west).unwrap();
    assert!(!exit.step(&mut objects, &mut || true));
    assert_refused(objects.reparent(barrel, home), "its level is leaving the world");
    assert_eq!(objects.outer(barrel), Some(west.upcast()));
}

fn editor() -> (Box<Objects>, Obj<World>, [Obj<Level>; 2], Obj<Probe>) {
    let (mut objects, _) = loaded();
    let world = World::create_editor(&mut objects);
    let west = add_level(&mut objects, world, &["Crate", "Barrel", "Sack"]);
    let east = add_level(&mut objects, world, &[]);
    let barrel = inside(&objects, west, "Barrel");
    objects.transaction("Move", |objects| objects.reparent(barrel, east)).unwrap();
    (objects, world, [west, east], barrel)
}

#[test]
fn a_move_is_undone_and_redone() {
    let (mut objects, world, [west, east], barrel) = editor();
    log();
    objects.undo().unwrap();
    assert_eq!(names(&objects, west.level_actors::<Probe>(&objects)), ["Crate", "Barrel", "Sack"]);
    objects.redo().unwrap();
    assert_eq!(barrel.actor_status(&objects).unwrap().level, east);
    assert_eq!(world.actors::<Probe>(&objects).len(), 3);
    assert_eq!(log_of(&["on_register", "on_unregister"]), [""; 0]);
    audit(objects);
}

#[test]
fn an_undo_takes_an_actor_out_of_the_world_if_its_old_level_has_left_and_a_redo_brings_it_back() {
    let (mut objects, world, [west, _], barrel) = editor();
    let _kept = world.remove_level(&mut objects, west).unwrap();
    log();
    objects.undo().unwrap();
    assert_eq!(log_of(&["on_unregister"]).len(), 2);
    assert_eq!(world.actors::<Probe>(&objects).len(), 0);
    objects.redo().unwrap();
    assert_eq!(log_of(&["on_register"]).len(), 2);
    assert!(world.actors::<Probe>(&objects).eq([barrel]));
    audit(objects);
}

#[test]
fn an_actor_can_move_to_a_level_where_its_name_is_taken() {
    let (mut objects, world) = playing();
    let west = add_level(&mut objects, world, &["Barrel"]);
    let east = add_level(&mut objects, world, &["Barrel"]);
    let barrel = inside(&objects, west, "Barrel");
    assert_refused(objects.reparent_unique(barrel, world), "another level of that world");
    objects.reparent_unique(barrel, east).unwrap();
    assert_eq!(names(&objects, east.level_actors::<Probe>(&objects)), ["Barrel", "Barrel_0"]);
    audit(objects);
}
