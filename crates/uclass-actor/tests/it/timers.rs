use std::sync::{Arc, OnceLock};

use crate::probe::*;

fn with_clockwork() -> (Box<Objects>, Obj<World>, Obj<Actor>) {
    let (mut objects, world) = playing();
    let actor = spawn(&mut objects, world, "Clockwork");
    (objects, world, actor)
}

/// The marks of one frame.
fn run(objects: &mut Objects, world: Obj<World>, delta: f32) -> String {
    assert!(world.tick(objects, delta));
    log_of(&["mark"]).join(" ").replace(" mark", "")
}

#[test]
fn timers_fire_once_and_earliest_first() {
    let (mut objects, world, actor) = with_clockwork();
    let [late, ..] = [(2.0, "late"), (1.0, "first"), (1.0, "second")].map(|(seconds, name)| {
        world.set_timer(&mut objects, actor, seconds, move |_| mark(name)).unwrap()
    });
    assert_eq!(run(&mut objects, world, 0.5), "");
    assert_eq!(world.remaining_time(&objects, late), Some(1.5));
    assert_eq!(run(&mut objects, world, 5.0), "first second late");
    assert_eq!(run(&mut objects, world, 5.0), "");
    assert_eq!(world.remaining_time(&objects, late), None);
}

#[test]
fn a_repeating_timer_neither_drifts_nor_misses_a_period() {
    let (mut objects, world, actor) = with_clockwork();
    world.set_repeating_timer(&mut objects, actor, 0.3, |_| mark("r")).unwrap();
    let frames: Vec<_> = (0..300).map(|_| run(&mut objects, world, 0.1)).collect();
    assert!(frames.chunks(3).all(|three| three == ["", "", "r"]));
    assert_eq!(run(&mut objects, world, 1.0), "r r r");
}

#[test]
fn a_frame_ends_whatever_its_timers_do() {
    fn again(this: &mut This<Actor>) {
        mark("again");
        this.world().set_timer(this, this.handle(), 0.0, again).unwrap();
    }
    let (mut objects, world, actor) = with_clockwork();
    world.set_timer(&mut objects, actor, 0.0, again).unwrap();
    assert_eq!([(); 2].map(|()| run(&mut objects, world, 0.01)), ["again"; 2]);

    let (mut objects, world, actor) = with_clockwork();
    for period in [1e-6, 1e-30] {
        let timer = world.set_repeating_timer(&mut objects, actor, period, |_| mark("r")).unwrap();
        world.tick(&mut objects, 1e6);
        assert!((2..=1001).contains(&log().len()));
        assert!(world.cancel_timer(&mut objects, timer));
    }
}

#[test]
fn a_timer_can_be_cancelled_also_by_itself() {
    let (mut objects, world, actor) = with_clockwork();
    let never = world.set_timer(&mut objects, actor, 1.0, |_| mark("never")).unwrap();
    let own = Arc::new(OnceLock::new());
    let inner = Arc::clone(&own);
    let cancel_itself = move |this: &mut This<Actor>| {
        mark("once");
        assert!(this.world().cancel_timer(this, *inner.get().unwrap()));
    };
    own.set(world.set_repeating_timer(&mut objects, actor, 1.0, cancel_itself).unwrap()).unwrap();
    let other = World::create(&mut objects);
    assert!(!other.cancel_timer(&mut objects, never));
    assert!(world.cancel_timer(&mut objects, never) && !world.cancel_timer(&mut objects, never));
    assert!(!world.cancel_timer(&mut objects, TimerHandle::default()));
    assert_eq!(run(&mut objects, world, 9.0), "once");
}

#[test]
fn a_timer_ends_with_its_object_and_keeps_it_from_nothing() {
    let (mut objects, world, actor) = with_clockwork();
    let loose = objects.create::<Object>();
    let timer = world.set_repeating_timer(&mut objects, actor, 1.0, |_| mark("actor")).unwrap();
    world.set_repeating_timer(&mut objects, loose, 1.0, |_| mark("loose")).unwrap();
    assert_eq!(run(&mut objects, world, 1.0), "actor loose");
    actor.destroy(&mut objects);
    objects.collect_garbage();
    assert_eq!(world.remaining_time(&objects, timer), None);
    assert_eq!(run(&mut objects, world, 1.0), "");
}

#[test]
fn the_timers_of_destroyed_objects_do_not_pile_up() {
    let (mut objects, world) = playing();
    let captured = Arc::new(());
    for _ in 0..1000 {
        let (actor, held) = (spawn::<Actor>(&mut objects, world, "Brief"), Arc::clone(&captured));
        world.set_timer(&mut objects, actor, 1e9, move |_| drop(held)).unwrap();
        actor.destroy(&mut objects);
    }
    assert!(Arc::strong_count(&captured) < 100);
}

#[test]
fn streaming_out_pauses_timers_and_life_spans() {
    let (mut objects, world) = playing();
    let level = objects.create::<Level>();
    let bat = level.place_actor::<Probe>(&mut objects, "Bat", HERE).unwrap();
    objects[bat].initial_life_span = 3.0;
    world.add_level(&mut objects, level).unwrap();
    let arm = objects[bat].arm;
    world.set_timer(&mut objects, arm, 2.0, |_| mark("rings")).unwrap();
    world.tick(&mut objects, 1.0);
    let _guard = world.remove_level(&mut objects, level).unwrap();
    assert!(world.set_timer(&mut objects, arm, 1.0, |_| {}).is_err());
    assert_eq!(run(&mut objects, world, 10.0), "");
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(run(&mut objects, world, 0.5), "");
    assert_eq!(run(&mut objects, world, 1.0), "rings");
    assert_eq!(bat.remaining_life_span(&objects), Some(0.5));
}

#[test]
fn a_bad_time_or_object_is_refused() {
    let (mut objects, world, actor) = with_clockwork();
    for seconds in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(world.set_timer(&mut objects, actor, seconds, |_| {}).is_err());
        assert!(actor.set_life_span(&mut objects, seconds).is_err());
    }
    let error = world.set_repeating_timer(&mut objects, actor, 0.0, |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "0 seconds cannot be a timer's period");
    let other = World::create(&mut objects);
    assert!(matches!(
        other.set_timer(&mut objects, actor, 1.0, |_| {}),
        Err(WorldError::NotInWorld { .. })
    ));
}

#[derive(UClass, Default)]
struct Bell {
    #[base]
    actor: Actor,
    ringing: TimerHandle,
}

#[umethods]
impl Bell {
    #[ufunction]
    fn ring(_this: &mut This<Self>) {
        mark("ring");
    }

    #[ufunction]
    fn silence(this: &mut This<Self>) {
        assert!(this.world().cancel_timer(this, this.ringing));
    }

    #[ufunction]
    fn tune(_this: &mut This<Self>, _pitch: f32) {}
}

#[test]
fn a_timer_calls_a_function_by_name() {
    let (mut objects, world) = playing();
    let bell = spawn::<Bell>(&mut objects, world, "Bell");
    objects[bell].ringing =
        world.set_repeating_function_timer(&mut objects, bell, 1.0, "ring").unwrap();
    world.set_timer(&mut objects, bell, 1.0, |_| mark("closure")).unwrap();
    world.set_function_timer(&mut objects, bell, 2.5, "silence").unwrap();
    assert_eq!(run(&mut objects, world, 9.0), "ring closure ring");
    assert_eq!(run(&mut objects, world, 9.0), "");
}

#[test]
fn a_timers_function_is_checked_when_it_is_set() {
    let (mut objects, world) = playing();
    let bell = spawn::<Bell>(&mut objects, world, "Bell");
    let mut refusal = |seconds, function| {
        let timer = world.set_repeating_function_timer(&mut objects, bell, seconds, function);
        timer.unwrap_err().to_string()
    };
    assert!(refusal(1.0, "rign").contains("`ring`"));
    assert!(refusal(1.0, "tune").contains("tune(_pitch: f32)"));
    assert_eq!(refusal(0.0, "ring"), "0 seconds cannot be a timer's period");
    bell.destroy(&mut objects);
    assert!(world.set_function_timer(&mut objects, bell, 1.0, "ring").is_err());
}

#[test]
fn a_repeating_timer_goes_on_after_it_panics() {
    let (mut objects, world, actor) = with_clockwork();
    world.set_repeating_timer(&mut objects, actor, 1.0, |_| fail()).unwrap();
    world.set_repeating_timer(&mut objects, actor, 1.0, |_| mark("other")).unwrap();
    for _ in 0..2 {
        assert!(fails(|| world.tick(&mut objects, 1.0)));
        assert_eq!(log(), ["other mark"]);
    }
}

#[test]
fn a_life_span_starts_with_play_and_ends_in_destruction() {
    let (mut objects, world) = loaded();
    let spark = spawn::<Dot>(&mut objects, world, "Spark");
    objects[spark].initial_life_span = 2.0;
    world.tick(&mut objects, 5.0);
    assert_eq!(spark.remaining_life_span(&objects), None);
    world.start_play(&mut objects);
    log();
    world.tick(&mut objects, 1.0);
    world.tick(&mut objects, 1.0);
    let end = ["Spark end_play(Destroyed)", "Spark destroyed"];
    assert_eq!(log(), [["Spark tick(1)"; 2], end].concat());
}

#[test]
fn a_life_span_can_be_set_again_or_cleared_at_any_time() {
    for hook in ["on_construction", "begin_play", "tick"] {
        for (seconds, survives) in [(0.0, true), (9.0, true), (1.0, false)] {
            let (mut objects, world) = playing();
            in_hooks(move |objects, hit| {
                if hit.hook == "post_actor_created" {
                    objects[hit.actor].initial_life_span = 3.0;
                } else if hit.hook == hook && world.time(objects) < 1.0 {
                    hit.actor.set_life_span(objects, seconds).unwrap();
                }
            });
            let spark = spawn::<Dot>(&mut objects, world, "Spark");
            world.tick(&mut objects, 0.5);
            world.tick(&mut objects, if survives { 5.0 } else { 1.0 });
            assert_eq!(spark.is_valid(&objects), survives, "{seconds} in {hook}");
        }
    }
}
