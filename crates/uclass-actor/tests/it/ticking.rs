use TickGroup::*;
use uclass_core::{ClassDefinition, StoreOptions};

use crate::probe::*;

/// Ticks as another native class than its base.
#[derive(UClass, Default)]
struct Slow {
    #[base]
    dot: Dot,
}

impl Construct for Slow {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.initial_tick.group = PostPhysics;
        self.initial_tick.interval = 0.3;
    }
}

fn dots<const N: usize>(names: [&str; N]) -> (Box<Objects>, Obj<World>, [Obj<Dot>; N]) {
    let (mut objects, world) = playing();
    let dots = names.map(|name| spawn(&mut objects, world, name));
    log();
    (objects, world, dots)
}

/// Who ticks in one frame, in order.
fn frame(objects: &mut Objects, world: Obj<World>) -> String {
    log();
    assert!(world.tick(objects, 1.0));
    let ticks = log_of(&["tick"]);
    ticks.iter().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
}

fn set_group(objects: &mut Objects, dot: Obj<Dot>, group: TickGroup) {
    dot.change_tick_settings(objects, |tick| tick.group = group).unwrap();
}

#[test]
fn groups_run_in_order_with_timers_before_the_last() {
    let (mut objects, world, dots) = dots(["D", "C", "B", "A"]);
    for (dot, group) in dots.into_iter().zip([PostUpdateWork, PostPhysics, DuringPhysics]) {
        set_group(&mut objects, dot, group);
    }
    world.set_timer(&mut objects, dots[0], 0.5, |_| mark("timer")).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(log(), ["A tick(1)", "B tick(1)", "C tick(1)", "timer mark", "D tick(1)"]);
}

#[test]
fn the_host_can_run_the_groups_one_by_one() {
    let (mut objects, world, [_, b, c]) = dots(["A", "B", "C"]);
    set_group(&mut objects, b, DuringPhysics);
    set_group(&mut objects, c, PostUpdateWork);
    let refusal =
        |objects: &mut Objects, group| world.tick_group(objects, group).unwrap_err().to_string();
    assert_eq!(refusal(&mut objects, PrePhysics), "cannot tick `World_0`: no frame has begun");

    world.begin_frame(&mut objects, 0.5).unwrap();
    world.tick_group(&mut objects, PrePhysics).unwrap();
    assert_eq!(log(), ["A tick(0.5)"]);
    assert!(refusal(&mut objects, PrePhysics).ends_with("has run that group already"));
    spawn::<Dot>(&mut objects, world, "Late");
    world.tick_group(&mut objects, PostPhysics).unwrap();
    assert_eq!(log_of(&["tick"]), ["B tick(0.5)"]);

    world.begin_frame(&mut objects, 2.0).unwrap();
    assert_eq!(log(), ["C tick(0.5)"]);
    world.tick_group(&mut objects, PostUpdateWork).unwrap();
    assert_eq!(log(), ["A tick(2)", "Late tick(2)", "B tick(2)", "C tick(2)"]);
    assert_eq!(world.time(&objects), 2.5);
}

#[test]
fn a_bad_delta_and_a_tick_inside_a_hook_do_nothing() {
    let (mut objects, world, _) = dots(["A"]);
    for delta in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(!world.tick(&mut objects, delta));
        assert!(matches!(
            world.begin_frame(&mut objects, delta),
            Err(WorldError::InvalidTime { .. })
        ));
    }
    in_hooks(move |objects, _| assert!(!world.tick(objects, 1.0)));
    spawn::<Dot>(&mut objects, world, "B");
    assert_eq!(frame(&mut objects, world), "A B");
    assert_eq!(world.time(&objects), 1.0);
    in_hooks(|_, _| {});
}

#[test]
fn nothing_ticks_and_no_time_passes_before_play() {
    let (mut objects, world) = loaded();
    spawn::<Probe>(&mut objects, world, "A");
    world.initialize_actors(&mut objects);
    assert_eq!((frame(&mut objects, world), world.time(&objects)), (String::new(), 0.0));
}

#[test]
fn the_order_in_a_group_goes_by_class_and_not_by_registration() {
    let run = |register_first: bool| {
        playing();
        let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
        if register_first {
            objects.create::<Part>();
            objects.create::<Probe>();
        }
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        spawn::<Dot>(&mut objects, world, "A");
        spawn::<Probe>(&mut objects, world, "P");
        spawn::<Dot>(&mut objects, world, "B");
        frame(&mut objects, world)
    };
    // The arm is attached to the body, which puts it after all that waits for nothing.
    assert_eq!([run(false), run(true)], ["A B P/Body P P/Arm"; 2]);
}

#[test]
fn ticking_can_be_switched_off_and_on() {
    let (mut objects, world) = playing();
    in_hook("P", "begin_play", |objects, hit| hit.actor.set_tick_enabled(objects, false).unwrap());
    let probe = spawn::<Probe>(&mut objects, world, "P");
    objects[probe].arm.set_tick_enabled(&mut objects, false).unwrap();
    assert_eq!(frame(&mut objects, world), "P/Body");
    probe.set_tick_enabled(&mut objects, true).unwrap();
    probe.set_tick_enabled(&mut objects, true).unwrap();
    assert_eq!(frame(&mut objects, world), "P/Body P");
}

#[test]
fn in_a_frame_switching_off_counts_at_once_and_other_changes_from_the_next() {
    let (mut objects, world, [a, b, c, _]) = dots(["A", "B", "C", "D"]);
    in_hook("A", "tick", move |objects, _| {
        b.set_tick_enabled(objects, false).unwrap();
        set_group(objects, a, PostUpdateWork);
        set_group(objects, c, PostPhysics);
    });
    assert_eq!(frame(&mut objects, world), "A C D");
    assert_eq!(frame(&mut objects, world), "D C A");
}

#[test]
fn with_an_interval_the_delta_is_the_time_since_the_last_tick() {
    let (mut objects, world) = playing();
    let slow = spawn::<Slow>(&mut objects, world, "S");
    let mut ticks = |deltas: &[f32]| {
        deltas.iter().for_each(|&delta| assert!(world.tick(&mut objects, delta)));
        log_of(&["tick"])
    };
    assert_eq!(ticks(&[0.1, 0.1]), [""; 0]);
    assert_eq!(ticks(&[0.1]), ["S tick(0.3)"]);
    assert_eq!(ticks(&[0.25, 0.25, 0.25]), ["S tick(0.5)"]);

    slow.change_tick_settings(&mut objects, |tick| tick.interval = 0.0).unwrap();
    world.tick(&mut objects, 0.25);
    world.tick(&mut objects, 0.25);
    assert_eq!(log(), ["S tick(0.5)", "S tick(0.25)"]);
    assert!(slow.change_tick_settings(&mut objects, |tick| tick.interval = -1.0).is_err());
    assert_eq!(slow.tick_settings(&objects).unwrap().interval, 0.0);
}

#[test]
fn a_pause_stops_the_clock_timers_and_all_but_the_ticks_that_allow_it() {
    let (mut objects, world, [a, b]) = dots(["A", "B"]);
    b.change_tick_settings(&mut objects, |tick| tick.while_paused = true).unwrap();
    a.set_life_span(&mut objects, 0.5).unwrap();
    world.set_paused(&mut objects, true).unwrap();
    assert_eq!((frame(&mut objects, world), world.time(&objects)), ("B".into(), 0.0));
    assert!(world.is_paused(&objects) && a.is_valid(&objects));
    world.set_paused(&mut objects, false).unwrap();
    assert_eq!(frame(&mut objects, world), "A B");
    assert!(!a.is_valid(&objects));
}

#[test]
fn prerequisites_order_ticks_and_pull_them_into_later_groups() {
    let (mut objects, world, [a, b, c, d]) = dots(["A", "B", "C", "D"]);
    a.add_tick_prerequisite(&mut objects, b).unwrap();
    b.add_tick_prerequisite(&mut objects, c).unwrap();
    set_group(&mut objects, d, DuringPhysics);
    assert_eq!(frame(&mut objects, world), "C B A D");
    set_group(&mut objects, c, PostPhysics);
    assert_eq!(frame(&mut objects, world), "D C B A");
    b.set_tick_enabled(&mut objects, false).unwrap();
    assert_eq!(frame(&mut objects, world), "D C A");
    b.destroy(&mut objects);
    assert_eq!(frame(&mut objects, world), "A D C");
    a.add_tick_prerequisite(&mut objects, d).unwrap();
    assert_eq!(frame(&mut objects, world), "D A C");
    assert!(
        a.remove_tick_prerequisite(&mut objects, d) && !a.remove_tick_prerequisite(&mut objects, d)
    );
    assert_eq!(frame(&mut objects, world), "A D C");
}

#[test]
fn actors_and_components_can_wait_for_each_other_from_before_play() {
    let (mut objects, world) = loaded();
    let probe = spawn::<Probe>(&mut objects, world, "P");
    let (body, arm) = (objects[probe].body, objects[probe].arm);
    body.add_tick_prerequisite(&mut objects, probe).unwrap();
    probe.add_tick_prerequisite(&mut objects, arm).unwrap();
    world.start_play(&mut objects);
    assert_eq!(frame(&mut objects, world), "P/Arm P P/Body");
}

#[test]
fn a_prerequisite_cycle_is_an_error_that_names_it() {
    let (mut objects, world, [a, b, c]) = dots(["A", "B", "C"]);
    a.add_tick_prerequisite(&mut objects, b).unwrap();
    b.add_tick_prerequisite(&mut objects, c).unwrap();
    let error = c.add_tick_prerequisite(&mut objects, a).unwrap_err().to_string();
    let expected = "tick prerequisites would form a cycle: C after A after B after C";
    assert_eq!(error.replace("World_0/Level/", ""), expected);
    assert!(matches!(
        a.add_tick_prerequisite(&mut objects, a),
        Err(WorldError::PrerequisiteCycle { .. })
    ));
    assert_eq!(frame(&mut objects, world), "C B A");

    let other = World::create(&mut objects);
    let stranger = spawn::<Dot>(&mut objects, other, "Stranger");
    assert!(matches!(
        a.add_tick_prerequisite(&mut objects, stranger),
        Err(WorldError::NotInWorld { .. })
    ));
    assert!(matches!(
        a.add_tick_prerequisite(&mut objects, world),
        Err(WorldError::Refused { .. })
    ));
}

#[test]
fn one_destroyed_in_a_frame_ticks_no_more_and_one_spawned_waits_for_the_next() {
    let (mut objects, world, [_, b, _]) = dots(["A", "B", "C"]);
    in_hook("A", "tick", move |objects, _| {
        if b.destroy(objects) {
            set_group_of_new(objects, world);
        }
    });
    fn set_group_of_new(objects: &mut Objects, world: Obj<World>) {
        let new = spawn(objects, world, "New");
        set_group(objects, new, PostUpdateWork);
    }
    assert_eq!(frame(&mut objects, world), "A C");
    assert_eq!(frame(&mut objects, world), "A C New");
}

#[test]
fn a_level_that_streams_out_in_a_frame_stops_ticking_in_it() {
    let (mut objects, world, _) = dots(["A"]);
    let level = level_of::<Dot>(&mut objects, &["Bat"]);
    world.add_level(&mut objects, level).unwrap();
    in_hook("A", "tick", move |objects, _| {
        let _guard = world.remove_level(objects, level).unwrap();
        world.add_level(objects, level).unwrap();
    });
    assert_eq!(frame(&mut objects, world), "A");
    in_hooks(|_, _| {});
    assert_eq!(frame(&mut objects, world), "A Bat");
}

#[test]
fn the_survivors_of_heavy_churn_tick_once_each_in_spawn_order() {
    let (mut objects, world, _) = dots([]);
    let mut alive = Vec::new();
    for round in 0..40 {
        alive.extend((0..10).map(|_| world.spawn::<Dot>(&mut objects, HERE).unwrap()));
        let mut index = round;
        alive.retain(|dot| {
            index += 1;
            index % 3 == 0 || !dot.destroy(&mut objects)
        });
        if round % 4 == 0 {
            let expected = names(&objects, alive.iter().copied()).join(" ");
            assert_eq!(frame(&mut objects, world), expected);
        }
    }
}

#[test]
fn a_frame_is_finished_though_a_tick_panics() {
    let (mut objects, world, [_, _, c]) = dots(["A", "B", "C"]);
    set_group(&mut objects, c, PostUpdateWork);
    in_hook("A", "tick", |_, _| fail());
    for _ in 0..2 {
        assert!(fails(|| world.tick(&mut objects, 1.0)));
        assert_eq!(log(), ["A tick(1)", "B tick(1)", "C tick(1)"]);
    }
}

#[test]
fn an_edit_of_the_initial_tick_reaches_actors_in_play_and_no_other_edit_reorders_them() {
    let (mut objects, world) = playing();
    let [a, _] = ["A", "B"].map(|name| spawn::<Dot>(&mut objects, world, name));
    objects.set_property(a, "initial_life_span", 1.0_f32).unwrap();
    objects.revert(a, "initial_life_span").unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(log_of(&["tick"]), ["A tick(1)", "B tick(1)"]);

    let cdo = objects.cdo::<Dot>();
    cdo.edit_template(&mut objects, |edit| edit.set_property(cdo, "initial_tick.enabled", false))
        .unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(log(), [""; 0]);
}

#[test]
fn a_class_defined_in_data_spawns_and_ticks_and_can_change_its_native_parent_in_play() {
    let (mut objects, world) = playing();
    let definition = |parent| ClassDefinition::<Actor>::new("game.Imp", parent);
    let imp = objects.define_class(definition(Class::of::<Dot>()), |_| Ok(())).unwrap();
    world.spawn_with(&mut objects, named("Imp").class(imp)).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(log_of(&["tick"]), ["Imp tick(1)"]);

    objects.redefine_class(definition(Class::of::<Probe>()), |_| Ok(())).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(log_of(&["tick"]).len(), 3);
    assert_eq!(names(&objects, world.actors::<Probe>(&objects)), ["Imp"]);
    audit(objects);
}
