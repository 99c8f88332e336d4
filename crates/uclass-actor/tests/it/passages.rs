//! Levels that leave and come back, at once and in slices, and what a world tells its keeper.

use uclass_actor::persist::{
    Keeper, LevelEntry, LevelExit, Paused, RestoreReport, Resumption, Snapshot, set_keeper,
};
use uclass_core::ObjectName;

use crate::persist::Bell;
use crate::probe::*;

/// Logs its calls, and has a paused level return as if it had been through a file.
struct Memory;

impl Keeper for Memory {
    fn entering(
        &self,
        objects: &mut Objects,
        _: Obj<World>,
        level: Obj<Level>,
    ) -> Result<Option<Resumption>, String> {
        mark("entering");
        if objects.name(level).is_some_and(|name| name == "Broken") {
            return Err("its memory is damaged".into());
        }
        Ok(Paused::take(objects, level).map(|paused| Resumption {
            snapshot: paused.snapshot().clone(),
            made: tree(objects, level),
            closures: paused.into_closures(),
            ..Resumption::default()
        }))
    }

    fn resumed(&self, _: &mut Objects, _: Obj<World>, _: Obj<Level>, report: RestoreReport) {
        assert_eq!(report.warnings, [""; 0]);
        mark("resumed");
    }

    fn left(&self, objects: &mut Objects, _: Obj<World>, level: Obj<Level>, name: ObjectName) {
        assert!(Paused::of(objects, level).is_some());
        mark(format!("left({name})"));
    }

    fn ending(&self, _: &mut Objects, _: Obj<World>, _: Obj<Level>, _: &[Obj<Actor>]) {
        mark("ending");
    }

    fn travelling(&self, _: &mut Objects, _: Obj<World>, remembers: bool) {
        mark(format!("travelling({remembers})"));
    }
}

/// A playing world with a keeper, and a level called `Cave` in it.
fn with_cave<T: IsA<Actor>>(actors: &[&str]) -> (Box<Objects>, Obj<World>, Obj<Level>) {
    let (mut objects, world) = playing();
    set_keeper(&mut objects, Memory);
    let cave = level_of::<T>(&mut objects, actors);
    objects.rename(cave, "Cave").unwrap();
    (objects, world, cave)
}

fn find<T: UClass>(objects: &Objects, level: Obj<Level>, name: &str) -> Obj<T> {
    objects.find_subobject(level, name).unwrap()
}

/// Runs the smallest slices to their end with `between` after each, and checks their progress.
macro_rules! run_slices {
    ($passage:expr, $objects:expr, $between:expr) => {{
        let (mut passage, mut progress) = ($passage.unwrap(), 0.0);
        while !passage.step($objects, &mut || true) {
            assert!((progress..1.0).contains(&passage.progress()));
            progress = passage.progress();
            $between(&mut *$objects);
        }
        assert_eq!(passage.progress(), 1.0);
    }};
}

fn leave_and_return(objects: &mut Objects, world: Obj<World>, level: Obj<Level>, is_sliced: bool) {
    let _guard = level.root(objects);
    if is_sliced {
        let frame = |objects: &mut Objects| assert!(world.tick(objects, 0.0));
        run_slices!(LevelExit::begin(objects, world, level), objects, frame);
        run_slices!(LevelEntry::begin(objects, world, level), objects, frame);
    } else {
        drop(world.remove_level(objects, level).unwrap());
        world.add_level(objects, level).unwrap();
    }
}

#[test]
fn slices_run_the_same_hooks_in_the_same_order_and_one_actor_at_a_time() {
    let (mut objects, world) = playing();
    let level = level_of::<Probe>(&mut objects, &["A", "B", "C"]);
    log();
    world.add_level(&mut objects, level).unwrap();
    let _guard = world.remove_level(&mut objects, level).unwrap();
    let at_once = log();

    let level = level_of::<Probe>(&mut objects, &["A", "B", "C"]);
    log();
    let mut sliced = Vec::new();
    let mut take = |_: &mut Objects| {
        let slice = log();
        assert!(slice.iter().all(|hook| hook[..1] == slice[0][..1]), "{slice:?}");
        sliced.extend(slice);
    };
    run_slices!(LevelEntry::begin(&mut objects, world, level), &mut objects, take);
    run_slices!(LevelExit::begin(&mut objects, world, level), &mut objects, take);
    assert_eq!(sliced, at_once);
}

#[test]
fn actors_can_come_and_go_between_the_slices_of_an_entry() {
    for disturbed in 0..40 {
        let (mut objects, world) = playing();
        let level = level_of::<Probe>(&mut objects, &["A", "B", "C"]);
        let mut slices = 0..;
        let mut disturb = |objects: &mut Objects| {
            if slices.next() == Some(disturbed) {
                find::<Actor>(objects, level, "C").destroy(objects);
                world.spawn_with(objects, named::<Probe>("New").level(level)).unwrap();
                find::<Actor>(objects, level, "A").destroy(objects);
            }
            world.tick(objects, 1.0);
            objects.collect_garbage();
        };
        run_slices!(LevelEntry::begin(&mut objects, world, level), &mut objects, disturb);
        let mut actors = level.level_actors::<Actor>(&objects);
        assert!(actors.all(|actor| actor.actor_status(&objects).unwrap().is_playing));
        audit(objects);
    }
}

#[test]
fn an_entry_can_be_cancelled_or_overtaken_after_any_slice() {
    for (slices, way) in (0..30).flat_map(|slices| (0..4).map(move |way| (slices, way))) {
        let (mut objects, world, cave) = with_cave::<Probe>(&["A", "B"]);
        let mut entry = LevelEntry::begin(&mut objects, world, cave).unwrap();
        (0..slices).for_each(|_| _ = entry.step(&mut objects, &mut || true));
        let next = objects.create::<Level>();
        match way {
            0 => assert!(cave.destroy(&mut objects)),
            1 => drop(world.remove_level(&mut objects, cave).unwrap()),
            2 => world.travel(&mut objects, next, &[]).unwrap(),
            _ => {
                let is_over = entry.progress() == 1.0;
                run_slices!(entry.cancel(&mut objects), &mut objects, |_: &mut Objects| {});
                assert_eq!(Paused::of(&objects, cave).is_some(), is_over);
                entry = LevelEntry::begin(&mut objects, world, next).unwrap();
            }
        }
        assert!(entry.step(&mut objects, &mut || false));
        assert!(
            world.actors::<Actor>(&objects).len() == 0 && Snapshot::take(&objects, world).is_ok()
        );
        audit(objects);
    }
}

#[test]
fn a_return_that_is_cancelled_loses_nothing() {
    for slices in 0..40 {
        let (mut objects, world, cave) = with_cave::<Dot>(&["Bat"]);
        world.add_level(&mut objects, cave).unwrap();
        let bat = find::<Dot>(&objects, cave, "Bat");
        bat.set_life_span(&mut objects, 5.0).unwrap();
        let _guard = world.remove_level(&mut objects, cave).unwrap();
        let mut entry = LevelEntry::begin(&mut objects, world, cave).unwrap();
        (0..slices).for_each(|_| _ = entry.step(&mut objects, &mut || true));
        run_slices!(entry.cancel(&mut objects), &mut objects, |_: &mut Objects| {});
        world.add_level(&mut objects, cave).unwrap();
        assert_eq!(bat.remaining_life_span(&objects), Some(5.0));
    }
}

#[test]
fn a_world_cannot_be_saved_while_a_level_is_half_way() {
    let (mut objects, world, cave) = with_cave::<Dot>(&["Bat"]);
    let refused = |objects: &mut Objects| {
        let error = Snapshot::take(objects, world).unwrap_err().to_string();
        assert_eq!(error, "cannot save `World_0/Cave`: it is half way into or out of its world");
    };
    run_slices!(LevelEntry::begin(&mut objects, world, cave), &mut objects, refused);
    run_slices!(LevelExit::begin(&mut objects, world, cave), &mut objects, refused);
    assert!(Snapshot::take(&objects, world).is_ok());
}

#[test]
fn a_returning_level_keeps_its_values_and_gets_no_second_spawn_in_any_level() {
    for is_sliced in [false, true] {
        let (mut objects, world, cave) = with_cave::<Probe>(&["Mob"]);
        let mob = find::<Probe>(&objects, cave, "Mob");
        in_hook("Mob", "begin_play", move |objects, _| {
            let brain = world.spawn(objects, HERE).unwrap();
            (objects[mob].power, objects[mob].friend) = (100, brain);
            world.spawn_with(objects, named::<Dot>("Pet").level(cave)).unwrap();
        });
        world.tick(&mut objects, 1.0);
        world.add_level(&mut objects, cave).unwrap();
        find::<Dot>(&objects, cave, "Pet").destroy(&mut objects);
        objects[mob].power = 7;
        mob.change_tick_settings(&mut objects, |tick| tick.interval = 2.0).unwrap();
        world.tick(&mut objects, 1.0);
        let state = |objects: &Objects| {
            let own = (objects[mob].power, objects[mob].friend, mob.actor_status(objects));
            (tree(objects, world), own, mob.tick_settings(objects))
        };
        let before = state(&objects);
        for _ in 0..2 {
            leave_and_return(&mut objects, world, cave, is_sliced);
            assert_eq!(state(&objects), before);
        }
        log();
        world.tick(&mut objects, 2.0);
        assert_eq!(log().iter().filter(|hook| hook.starts_with("Mob")).count(), 3);
    }
}

#[test]
fn what_end_play_takes_down_begin_play_builds_again() {
    for is_sliced in [false, true] {
        let (mut objects, world, cave) = with_cave::<Dot>(&["Monk_1", "Monk_2"]);
        let bell = cave.place_actor::<Bell>(&mut objects, "Bell", HERE).unwrap();
        in_hooks(move |objects, hit| match hit.hook {
            "begin_play" => {
                objects[bell].heard += 1;
                objects[bell].tags.push("Visited".into());
                Event::bind(objects, bell, |bell| &mut bell.rung, bell, "hear").unwrap();
                objects[hit.actor].owner = world.spawn(objects, HERE).unwrap();
            }
            "end_play" => {
                objects[bell].heard -= 1;
                objects[bell].rung.remove(bell, "hear");
                objects[hit.actor].owner.destroy(objects);
            }
            _ => {}
        });
        world.add_level(&mut objects, cave).unwrap();
        leave_and_return(&mut objects, world, cave, is_sliced);
        assert_eq!((objects[bell].heard, objects[bell].tags.len()), (2, 2));
        assert!(objects[bell].rung.contains(bell, "hear"));
        assert!(
            cave.level_actors::<Dot>(&objects).all(|monk| objects[monk].owner.is_valid(&objects))
        );
        assert_eq!(world.actors::<Actor>(&objects).len(), 5);
    }
}

#[test]
fn what_play_does_between_the_slices_of_a_return_stays() {
    let (mut objects, world, cave) = with_cave::<Probe>(&["A", "B"]);
    let a = find::<Probe>(&objects, cave, "A");
    world.add_level(&mut objects, cave).unwrap();
    let _guard = world.remove_level(&mut objects, cave).unwrap();
    in_hook("B", "begin_play", move |objects, _| objects[a].power = 0);
    let mut slices = 0;
    let mut play = |objects: &mut Objects| {
        objects[a].power += 1;
        slices += 1;
    };
    run_slices!(LevelEntry::begin(&mut objects, world, cave), &mut objects, play);
    assert_eq!(objects[a].power, slices);
}

#[test]
fn a_level_that_has_stayed_in_memory_claims_and_holds_nothing() {
    let (mut objects, world) = playing();
    let level = level_of::<Probe>(&mut objects, &["Mob"]);
    let mob = find::<Probe>(&objects, level, "Mob");
    in_hook("Mob", "begin_play", move |objects, _| {
        objects[mob].power += 1;
        world.spawn_with(objects, named::<Actor>("Brain")).unwrap();
        mob.add_component::<SceneComponent>(objects, "Gun").unwrap();
    });
    world.add_level(&mut objects, level).unwrap();
    let before = tree(&objects, world);
    leave_and_return(&mut objects, world, level, false);
    assert_eq!((tree(&objects, world), objects[mob].power), (before, 2));
}

#[test]
fn attachments_to_other_levels_come_back_unless_the_child_has_moved_on() {
    let (mut objects, world, cave) = with_cave::<Probe>(&["Lift", "Bat"]);
    world.add_level(&mut objects, cave).unwrap();
    let [lift, bat] = ["Lift", "Bat"].map(|name| find::<Probe>(&objects, cave, name));
    let [hero, idle, busy] =
        ["Hero", "Idle", "Busy"].map(|name| spawn::<Probe>(&mut objects, world, name));
    for (child, parent) in [(bat, hero), (idle, lift), (busy, lift)] {
        child.attach_to_actor(&mut objects, parent, AttachRule::SnapToTarget).unwrap();
    }
    let _guard = world.remove_level(&mut objects, cave).unwrap();
    assert_eq!([bat, idle].map(|child| child.attach_parent_actor(&objects)), [None, None]);
    for mover in [hero, busy] {
        mover.set_actor_transform(&mut objects, at(4.0, 0.0, 0.0)).unwrap();
    }
    world.add_level(&mut objects, cave).unwrap();
    assert_eq!(bat.actor_transform(&objects), Some(at(4.0, 0.0, 0.0)));
    assert_eq!(names(&objects, lift.attached_actors(&objects)), ["Idle"]);
}

#[test]
fn an_attachment_between_two_absent_levels_comes_back_in_either_order() {
    for returns in [[0, 1], [1, 0]] {
        let (mut objects, world) = playing();
        let levels = [(); 2].map(|()| level_of::<Probe>(&mut objects, &["Link"]));
        levels.iter().for_each(|&level| world.add_level(&mut objects, level).unwrap());
        let [child, parent] = levels.map(|level| find::<Actor>(&objects, level, "Link"));
        child.attach_to_actor(&mut objects, parent, AttachRule::SnapToTarget).unwrap();
        let _guards = levels.map(|level| world.remove_level(&mut objects, level).unwrap());
        returns.iter().for_each(|&at| world.add_level(&mut objects, levels[at]).unwrap());
        assert_eq!(child.attach_parent_actor(&objects), Some(parent));
    }
}

#[test]
fn a_travel_takes_attached_actors_along_and_can_remember_the_old_levels() {
    let (mut objects, world, cave) = with_cave::<Probe>(&["Horse", "Lantern"]);
    world.add_level(&mut objects, cave).unwrap();
    let [horse, lantern] = ["Horse", "Lantern"].map(|name| find::<Probe>(&objects, cave, name));
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    for (child, parent) in [(hero, horse), (lantern, hero)] {
        child.attach_to_actor(&mut objects, parent, AttachRule::KeepWorld).unwrap();
    }
    horse.set_life_span(&mut objects, 2.0).unwrap();
    let (_guard, town) = (cave.root(&mut objects), objects.create::<Level>());
    log();
    let travel = || Travel::new().keep([hero.upcast()]);
    world.travel_with(&mut objects, town, travel().remember_levels()).unwrap();
    let calls = ["left(Level) mark", "left(Cave) mark", "travelling(true) mark", "entering mark"];
    assert_eq!(log_of(&["mark", "destroyed"]), calls);
    assert_eq!(names(&objects, town.level_actors::<Actor>(&objects)), ["Hero", "Lantern"]);
    assert_eq!(lantern.attach_parent_actor(&objects), Some(hero.upcast()));
    assert_eq!(hero.attach_parent_actor(&objects), None);
    hero.set_actor_transform(&mut objects, at(1.0, 0.0, 0.0)).unwrap();
    world.tick(&mut objects, 9.0);

    log();
    world.travel_with(&mut objects, cave, travel()).unwrap();
    let calls = ["ending mark", "travelling(false) mark", "entering mark", "resumed mark"];
    assert_eq!(log_of(&["mark"]), calls);
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["Horse", "Hero", "Lantern"]);
    assert_eq!((horse.remaining_life_span(&objects), town.is_valid(&objects)), (Some(2.0), false));
}

#[test]
fn a_level_that_the_keeper_refuses_stays_out() {
    let (mut objects, world, cave) = with_cave::<Dot>(&["Bat"]);
    objects.rename(cave, "Broken").unwrap();
    let error = world.add_level(&mut objects, cave).unwrap_err();
    assert_eq!(error.to_string(), "cannot add `Broken`: its memory is damaged");
    assert_eq!(LevelEntry::begin(&mut objects, world, cave).unwrap_err(), error);
    assert_eq!((world.levels(&objects).len(), objects.outer(cave)), (1, None));
}

#[test]
fn the_keeper_can_save_and_restore_at_the_edges_of_a_frame() {
    struct Saver;

    impl Keeper for Saver {
        fn frame_begins(&self, objects: &mut Objects, world: Obj<World>) {
            assert!(Snapshot::take(objects, world).is_ok());
            mark(format!("begins({})", world.time(objects)));
        }

        fn frame_ends(&self, objects: &mut Objects, world: Obj<World>) {
            let (snapshot, _) = Snapshot::take(objects, world).unwrap();
            restore_in_place(objects, world, snapshot, |_| {});
            mark(format!("ends({})", world.time(objects)));
        }
    }

    let (mut objects, world) = playing();
    set_keeper(&mut objects, Saver);
    spawn::<Dot>(&mut objects, world, "Dot");
    world.tick(&mut objects, 1.0);
    assert_eq!(log_of(&["mark", "tick"]), ["begins(0) mark", "Dot tick(1)", "ends(1) mark"]);
}
