use uclass_actor::{WorldKind, WorldPhase};
use uclass_core::GcPolicy;

use crate::probe::*;

#[derive(UClass, Default)]
struct Mode {
    champion: Obj<Probe>,
}

#[derive(UClass, Default)]
struct Duel {
    #[base]
    mode: Mode,
}

#[test]
fn queries_find_actors_by_class_and_by_tag_in_level_order() {
    let (mut objects, world) = playing();
    let cave = level_of::<Probe>(&mut objects, &["C"]);
    world.add_level(&mut objects, cave).unwrap();
    let a = spawn::<Dot>(&mut objects, world, "A");
    let b = spawn::<Probe>(&mut objects, world, "B");
    objects[a].tags = vec!["Red".into()];
    objects[b].tags = vec!["Big".into(), "Red".into()];
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["A", "B", "C"]);
    assert_eq!(names(&objects, world.actors::<Probe>(&objects)), ["B", "C"]);
    assert_eq!(names(&objects, world.actors_with_tag::<Actor>(&objects, "Red")), ["A", "B"]);
    assert_eq!(names(&objects, world.actors_with_tag::<Dot>(&objects, "Big")), [""; 0]);
    for actor in world.actors::<Probe>(&objects) {
        actor.destroy(&mut objects);
    }
    assert!(world.actors::<Actor>(&objects).eq([a.upcast()]));
}

#[test]
fn an_object_outside_a_world_has_a_null_world() {
    let (mut objects, world) = playing();
    objects.create::<Probe>();
    assert!(hits().iter().all(|hit| hit.world.is_null()));
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    assert!(hits()[3..].iter().all(|hit| hit.world == world));
    let note = objects.create_with(NewObject::<Mode>::new().subobject_of(hero)).unwrap();
    assert_eq!(note.world(&objects), world);
}

#[test]
fn a_singleton_matches_subclasses_is_traced_and_can_be_replaced() {
    let (mut objects, world) = playing();
    assert_eq!(world.singleton::<Mode>(&objects), None);
    let (duel, hero) = (objects.create::<Duel>(), spawn::<Probe>(&mut objects, world, "Hero"));
    world.set_singleton(&mut objects, duel).unwrap();
    world.set_singleton(&mut objects, hero).unwrap();
    objects.collect_garbage();
    assert_eq!(world.singleton::<Mode>(&objects), Some(duel.upcast()));

    let plain = objects.create::<Mode>();
    world.set_singleton(&mut objects, plain).unwrap();
    objects.collect_garbage();
    assert_eq!((world.singleton::<Mode>(&objects), duel.is_valid(&objects)), (Some(plain), false));
    assert_eq!(world.singleton::<Probe>(&objects), Some(hero));
    let other = World::create(&mut objects);
    assert!(matches!(other.set_singleton(&mut objects, plain), Err(WorldError::NotInWorld { .. })));
}

#[test]
fn playing_in_the_editor_leaves_the_original_untouched() {
    let (mut objects, _) = loaded();
    let editor = World::create_editor(&mut objects);
    let cave = level_of::<Probe>(&mut objects, &["Bat"]);
    editor.add_level(&mut objects, cave).unwrap();
    let (hero, mode) = (spawn::<Probe>(&mut objects, editor, "Hero"), objects.create::<Duel>());
    editor.spawn_with(&mut objects, named::<Dot>("Gizmo").transient()).unwrap();
    objects[mode].champion = hero;
    editor.set_singleton(&mut objects, mode).unwrap();
    assert!(!editor.start_play(&mut objects));
    let before = objects.dump(editor);

    let copy = editor.play_in_editor(&mut objects).unwrap();
    assert_eq!(copy.kind(&objects), Some(WorldKind::PlayInEditor));
    assert_eq!(names(&objects, copy.actors::<Actor>(&objects)), ["Hero", "Bat"]);
    let champion = objects[copy.singleton::<Mode>(&objects).unwrap()].champion;
    assert_eq!(champion.world(&objects), copy);
    objects[champion].power = 99;
    copy.tick(&mut objects, 1.0);
    objects.collect_garbage();
    copy.destroy(&mut objects);
    objects.collect_garbage();

    assert_eq!(objects.dump(editor), before);
    assert_eq!(editor.phase(&objects), Some(WorldPhase::Loaded));
    assert!(hits().iter().all(|hit| hit.world != editor || hit.hook != "begin_play"));
    audit(objects);
}

#[test]
fn a_plain_duplicate_of_a_world_is_a_world() {
    let (mut objects, world) = playing();
    spawn::<Probe>(&mut objects, world, "Hero");
    let copy = objects.duplicate(world).unwrap();
    objects.collect_garbage();
    assert_eq!(copy.phase(&objects), Some(WorldPhase::Loaded));
    let hero = copy.actors::<Probe>(&objects).next().unwrap();
    assert!(objects[hero].arm.is_component_registered(&objects));
    copy.start_play(&mut objects);
    assert!(hero.actor_status(&objects).unwrap().is_playing);
    audit(objects);
}

#[test]
fn worlds_in_one_store_are_independent() {
    let (mut objects, first) = playing();
    let second = World::create(&mut objects);
    second.start_play(&mut objects);
    spawn::<Dot>(&mut objects, first, "A");
    spawn::<Dot>(&mut objects, second, "B");
    log();
    first.tick(&mut objects, 2.0);
    assert_eq!((first.time(&objects), second.time(&objects)), (2.0, 0.0));
    first.destroy(&mut objects);
    second.tick(&mut objects, 1.0);
    assert_eq!(log(), ["A tick(2)", "A end_play(Quit)", "A destroyed", "B tick(1)"]);
}

#[test]
fn a_world_keeps_its_actors_and_a_destroyed_one_keeps_nothing() {
    let (mut objects, world) = playing();
    spawn::<Probe>(&mut objects, world, "Hero");
    objects.collect_garbage();
    let baseline = objects.len();
    let other = world.play_in_editor(&mut objects).unwrap();
    objects.collect_garbage();
    assert_eq!(objects.len(), baseline + 5);
    other.destroy(&mut objects);
    objects.collect_garbage();
    assert_eq!(objects.len(), baseline);
}

#[test]
fn each_frame_runs_the_collection_policy() {
    let (mut objects, world) = playing();
    let litter = objects.create::<Mode>();
    (0..100).for_each(|_| assert!(world.tick(&mut objects, 1.0)));
    assert!(litter.is_valid(&objects));
    objects.set_gc_policy(Some(GcPolicy::default().interval(std::time::Duration::from_secs(1))));
    (0..100).for_each(|_| assert!(world.tick(&mut objects, 1.0)));
    assert!(!litter.is_valid(&objects));
}

#[test]
fn overwriting_whole_structs_does_not_corrupt_the_world() {
    let (mut objects, world) = playing();
    let [hero, rider] = ["Hero", "Rider"].map(|it| spawn::<Probe>(&mut objects, world, it));
    rider.attach_to_actor(&mut objects, hero, AttachRule::KeepWorld).unwrap();
    let (level, body) = (world.persistent_level(&objects), objects[rider].body);
    objects[body] = Part::default();
    objects[hero] = Probe::default();
    objects[level] = Level::default();
    objects[world] = World::default();
    objects.collect_garbage();
    log();

    assert!(world.start_play(&mut objects) && world.tick(&mut objects, 1.0));
    assert_eq!(log().len(), 6);
    assert_eq!(hero.attached_actors(&objects).len(), 0);
    hero.destroy(&mut objects);
    assert_eq!(log().len(), 10);
    audit(objects);
}

#[test]
fn nothing_in_a_world_can_be_reparented_out_of_it() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    let (level, arm) = (world.persistent_level(&objects), objects[hero].arm);
    for object in [level.upcast::<Object>(), hero.upcast(), arm.upcast()] {
        let result = objects.reparent(object, Obj::<Object>::null());
        assert!(matches!(result, Err(Error::Refused { .. })));
    }
}
