//! The spans of a frame, and its times by class.

use std::time::Duration;

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

use crate::trace::traced;

const NAP: Duration = Duration::from_millis(1);

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Sloth {
    #[base]
    actor: Actor,
}

#[uoverride]
impl ActorHooks for Sloth {
    fn tick(_: &mut This<Self>, _: f32) {
        tracing::info!("yawn");
        std::thread::sleep(NAP);
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ComponentHooks))]
struct Claw {
    #[base]
    component: Component,
}

#[uoverride]
impl ComponentHooks for Claw {
    fn tick(_: &mut This<Self>, _: f32) {
        tracing::info!("scratch");
    }
}

/// Two sloths, of which one ticks after the other, and a claw in a later group.
fn jungle() -> (Box<Objects>, Obj<World>) {
    let (mut objects, world) = World::for_test();
    let [first, second] =
        [(); 2].map(|()| world.spawn::<Sloth>(&mut objects, Transform::IDENTITY).unwrap());
    second.add_tick_prerequisite(&mut objects, first).unwrap();
    let claw = first.add_component::<Claw>(&mut objects, "Claw").unwrap();
    claw.change_tick_settings(&mut objects, |tick| tick.group = TickGroup::PostPhysics).unwrap();
    let doze = |_: &mut This<Sloth>| {
        tracing::info!("doze");
        std::thread::sleep(NAP);
    };
    world.set_repeating_timer(&mut objects, first, 1.0, doze).unwrap();
    (objects, world)
}

#[test]
fn hooks_run_inside_the_spans_of_their_frame_group_and_class() {
    let (mut objects, world) = jungle();
    let trace = traced(tracing::Level::TRACE, || _ = world.tick(&mut objects, 1.0));
    for line in [
        "frame:group{group=PrePhysics}:class{class=it.Sloth}: it::profiling: yawn",
        "frame:group{group=PostPhysics}:class{class=it.Claw}: it::profiling: scratch",
        "frame:timers: it::profiling: doze",
    ] {
        assert!(trace.contains(line), "{line} is not in\n{trace}");
    }
    let trace = traced(tracing::Level::DEBUG, || _ = world.tick(&mut objects, 1.0));
    assert!(trace.contains("yawn") && !trace.contains("frame:"), "{trace}");
}

#[test]
fn the_last_frame_is_timed_by_class_on_request() {
    let (mut objects, world) = jungle();
    world.tick(&mut objects, 1.0);
    world.set_frames_timed(&mut objects, true).unwrap();
    assert!(world.frame_times(&objects).is_none());

    world.tick(&mut objects, 1.0);
    let times = world.frame_times(&objects).unwrap().clone();
    let mut names: Vec<_> = times.classes.iter().map(|(class, _)| class.to_string()).collect();
    names.sort();
    assert_eq!(names, ["it.Claw", "it.Sloth"]);
    assert!(times.classes.is_sorted_by(|a, b| a.1 >= b.1));
    // A sleep never falls short, so these hold on any machine.
    assert!(times.of::<Sloth>() >= 2 * NAP && times.timers >= NAP);
    let parts = times.of::<Sloth>() + times.of::<Claw>() + times.timers + times.streaming;
    assert!(times.total >= parts + times.collection);
    assert!(times.to_string().lines().any(|line| line.ends_with("ms  it.Sloth")), "{times}");

    // A frame that the host runs group by group counts once it is over.
    world
        .actors::<Sloth>(&objects)
        .for_each(|sloth| _ = sloth.set_tick_enabled(&mut objects, false));
    world.begin_frame(&mut objects, 1.0).unwrap();
    world.tick_group(&mut objects, TickGroup::PostPhysics).unwrap();
    assert_eq!(world.frame_times(&objects), Some(&times));
    world.tick_group(&mut objects, TickGroup::PostUpdateWork).unwrap();
    assert_eq!(world.frame_times(&objects).unwrap().classes.len(), 1);

    world.set_frames_timed(&mut objects, false).unwrap();
    assert!(world.frame_times(&objects).is_none());
}
