//! Tasks in a running world. Those in saves and absent levels are tested with the files.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Bard {
    #[base]
    actor: Actor,
    log: Vec<String>,
    cue: Event<u32>,
    heckle: Event<u32>,
    is_ready: bool,
    ticks: u32,
}

#[uoverride]
impl ActorHooks for Bard {
    fn tick(this: &mut This<Self>, _: f32) {
        this.ticks += 1;
    }
}

fn say(task: &Task<Bard>, line: impl std::fmt::Display) {
    task.with(|this| {
        let time = this.world().time(this);
        this.log.push(format!("{line} at {time}"));
    });
}

struct Stage {
    objects: Box<Objects>,
    world: Obj<World>,
    bard: Obj<Bard>,
}

impl Stage {
    fn new() -> Stage {
        let (mut objects, world) = World::for_test();
        let bard = world.spawn(&mut objects, Transform::IDENTITY).unwrap();
        Stage { objects, world, bard }
    }

    fn spawn(&mut self) -> Obj<Bard> {
        self.world.spawn(&mut self.objects, Transform::IDENTITY).unwrap()
    }

    fn start<F>(&mut self, body: impl FnOnce(Task<Bard>) -> F) -> TaskHandle
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.world.start_task(&mut self.objects, self.bard, body).unwrap()
    }

    /// Starts a task that waits for ever, and holds `held`.
    fn hold(&mut self, object: Obj<impl UClass>, held: impl Send + 'static) -> TaskHandle {
        let started = self.world.start_task(&mut self.objects, object, async move |_| {
            let _held = held;
            pending::<()>().await;
        });
        started.unwrap()
    }

    fn play(&mut self, seconds: u32) {
        (0..seconds).for_each(|_| assert!(self.world.tick(&mut self.objects, 1.0)));
    }

    fn cue(&mut self, number: u32) {
        self.bard.broadcast(&mut self.objects, |bard| &bard.cue, number).unwrap();
    }

    fn log(&self) -> &[String] {
        &self.objects[self.bard].log
    }
}

#[test]
fn a_task_runs_at_once_up_to_a_wait_and_outlives_its_handle() {
    let mut stage = Stage::new();
    stage.start(async |task| {
        say(&task, "shout");
        task.wait(2.0).await;
        say(&task, "slam");
    });
    assert_eq!(stage.log(), ["shout at 0"]);
    stage.objects.collect_garbage();
    stage.play(3);
    assert_eq!(stage.log(), ["shout at 0", "slam at 2"]);
}

#[test]
fn waits_for_time_end_among_the_timers_by_deadline_and_then_by_start() {
    let mut stage = Stage::new();
    stage.start(async |task| {
        task.until(|_| true).await;
        say(&task, "condition");
    });
    for (name, seconds) in [("late", 0.75), ("first", 0.5), ("second", 0.5)] {
        stage.start(async move |task| {
            task.wait(seconds).await;
            say(&task, name);
        });
    }
    let timer = |this: &mut This<Bard>| this.log.push("timer".into());
    stage.world.set_timer(&mut stage.objects, stage.bard, 0.6, timer).unwrap();
    stage.play(1);
    assert_eq!(stage.log(), ["first at 1", "second at 1", "timer", "late at 1", "condition at 1"]);
}

#[test]
fn a_duration_waits_as_long_as_its_seconds() {
    let mut stage = Stage::new();
    stage.start(async |task| {
        task.wait(Duration::from_secs(2)).await;
        say(&task, "waited");
        let outcome = task.within(Duration::from_millis(2500), task.wait(Duration::MAX)).await;
        say(&task, format!("{outcome:?}"));
    });
    stage.play(6);
    assert_eq!(stage.log(), ["waited at 2", "None at 5"]);
}

#[test]
fn a_loop_of_empty_waits_takes_a_frame_for_each() {
    let mut stage = Stage::new();
    stage.start(async |task| {
        loop {
            task.wait(-1.0).await;
            say(&task, "round");
        }
    });
    stage.play(2);
    assert_eq!(stage.log(), ["round at 1", "round at 2"]);
}

#[test]
fn the_next_frame_is_never_this_one_or_a_paused_one() {
    let mut stage = Stage::new();
    stage.world.begin_frame(&mut stage.objects, 1.0).unwrap();
    stage.start(async |task| {
        loop {
            let delta = task.next_frame().await;
            say(&task, delta);
        }
    });
    stage.world.tick(&mut stage.objects, 0.5);
    stage.world.tick(&mut stage.objects, 0.0);
    stage.world.set_paused(&mut stage.objects, true).unwrap();
    stage.play(2);
    assert_eq!(stage.log(), ["0.5 at 1.5", "0 at 1.5"]);
}

#[test]
fn a_condition_is_checked_once_a_frame_and_may_borrow() {
    let mut stage = Stage::new();
    stage.start(async |task| {
        let mut checks = 0;
        let has_ticked = |this: &This<Bard>| {
            checks += 1;
            this.ticks == 3
        };
        task.until(has_ticked).await;
        say(&task, checks);
    });
    stage.play(5);
    assert_eq!(stage.log(), ["3 at 3"]);
}

#[test]
fn a_task_hears_each_broadcast_of_its_event_alone_and_in_the_order_of_starts() {
    let mut stage = Stage::new();
    let (bard, other) = (stage.bard, stage.spawn());
    for (name, delay) in [("a", 2.0), ("b", 1.0)] {
        stage.start(async move |task| {
            task.wait(delay).await;
            loop {
                let number = task.event(bard, |bard| &bard.cue).await;
                say(&task, format_args!("{name}{number}"));
            }
        });
    }
    stage.play(2);
    bard.broadcast(&mut stage.objects, |bard| &bard.heckle, 8).unwrap();
    other.broadcast(&mut stage.objects, |bard| &bard.cue, 9).unwrap();
    stage.cue(1);
    stage.cue(2);
    assert_eq!(stage.log(), ["a1 at 2", "b1 at 2", "a2 at 2", "b2 at 2"]);
}

#[test]
fn a_task_hears_its_own_broadcast_once_it_waits() {
    let mut stage = Stage::new();
    let bard = stage.bard;
    stage.start(async move |task| {
        let call = async {
            task.wait(1.0).await;
            task.with(|this| bard.broadcast(this, |bard| &bard.cue, 4).unwrap());
        };
        let (heard, ()) = task.join(task.event(bard, |bard| &bard.cue), call).await;
        say(&task, heard);
    });
    stage.play(1);
    assert_eq!(stage.log(), ["4 at 1"]);
}

#[test]
fn a_race_drops_its_loser_and_a_join_waits_for_both() {
    let mut stage = Stage::new();
    let bard = stage.bard;
    stage.start(async move |task| {
        let cue = || task.event(bard, |bard| &bard.cue);
        assert_eq!(task.race(task.wait(2.0), cue()).await, Winner::Second(7));
        assert_eq!(task.race(task.wait(3.0), task.wait(3.0)).await, Winner::First(()));
        say(&task, "tie");
        assert_eq!(task.within(1.0, cue()).await, None);
        task.join(task.wait(2.0), task.wait(1.0)).await;
        say(&task, "both");
    });
    stage.cue(7);
    stage.play(5);
    stage.cue(8);
    stage.play(2);
    assert_eq!(stage.log(), ["tie at 3", "both at 6"]);
}

#[test]
fn a_wait_for_a_task_ends_however_that_does() {
    let mut stage = Stage::new();
    let (actor, host, plain) = (stage.spawn(), stage.spawn(), stage.objects.create::<Object>());
    let [part, inner] = [host, actor]
        .map(|owner| owner.add_component::<Component>(&mut stage.objects, "Part").unwrap());
    let _root = plain.root(&mut stage.objects);
    let others = [
        ("none", TaskHandle::default()),
        ("finished", stage.start(async |task| task.wait(2.0).await)),
        ("cancelled", stage.hold(host, ())),
        ("actor", stage.hold(actor, ())),
        ("inner", stage.hold(inner, ())),
        ("part", stage.hold(part, ())),
        ("plain", stage.hold(plain, ())),
    ];
    for (name, other) in others {
        stage.start(async move |task| {
            task.wait_for(other).await;
            say(&task, name);
        });
    }
    stage.play(2);
    assert!(others[2].1.cancel(&mut stage.objects));
    assert!(!others[2].1.cancel(&mut stage.objects));
    for object in [actor.upcast(), part.upcast(), plain] {
        stage.play(1);
        object.destroy(&mut stage.objects);
    }
    stage.play(1);
    let ends =
        "none at 1, finished at 2, cancelled at 3, actor at 4, inner at 4, part at 5, plain at 6";
    assert_eq!(stage.log().join(", "), ends);
}

#[test]
fn a_long_chain_of_tasks_ends_in_one_frame() {
    let mut stage = Stage::new();
    let mut last = stage.start(async |task| task.wait(2.0).await);
    for _ in 0..2000 {
        last = stage.start(async move |task| task.wait_for(last).await);
    }
    stage.play(1);
    assert!(last.is_running(&stage.objects));
    stage.play(1);
    assert!(!last.is_running(&stage.objects));
}

#[test]
fn a_waiting_task_is_not_polled() {
    let mut stage = Stage::new();
    let (bard, other, polls) = (stage.bard, stage.spawn(), Arc::new(AtomicU32::new(0)));
    let (endless, counter) = (stage.hold(other, ()), Arc::clone(&polls));
    stage.start(async move |task| {
        let notice = task.until_notified("ready", |this| this.is_ready);
        let cue = task.event(bard, |bard| &bard.cue);
        let mut all = pin!(
            task.race(task.race(task.wait(1e3), cue), task.race(task.wait_for(endless), notice))
        );
        poll_fn(|context| {
            counter.fetch_add(1, Ordering::Relaxed);
            all.as_mut().poll(context)
        })
        .await;
        say(&task, "over");
    });
    stage.play(1);
    let before = polls.load(Ordering::Relaxed);
    stage.objects[bard].is_ready = true;
    stage.world.notify_tasks(&mut stage.objects, "other");
    stage.play(20);
    assert_eq!(polls.load(Ordering::Relaxed), before);

    stage.world.notify_tasks(&mut stage.objects, "ready");
    stage.play(1);
    assert_eq!(stage.log(), ["over at 22"]);
}

#[test]
fn what_a_task_holds_is_dropped_with_its_handle_its_object_or_its_world() {
    let mut stage = Stage::new();
    let (held, actor, plain) = (Arc::new(()), stage.spawn(), stage.objects.create::<Object>());
    let cancelled = stage.hold(stage.bard, Arc::clone(&held));
    stage.hold(actor, Arc::clone(&held));
    stage.hold(plain, Arc::clone(&held));
    stage.hold(stage.bard, Arc::clone(&held));

    cancelled.cancel(&mut stage.objects);
    assert_eq!(Arc::strong_count(&held), 4);
    actor.destroy(&mut stage.objects);
    assert_eq!(Arc::strong_count(&held), 3);
    plain.destroy(&mut stage.objects);
    stage.objects.collect_garbage();
    assert_eq!(Arc::strong_count(&held), 2);
    stage.world.destroy(&mut stage.objects);
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn a_task_keeps_alive_only_what_it_roots() {
    let mut stage = Stage::new();
    let [loose, rooted, own] = [(); 3].map(|()| stage.objects.create::<Object>());
    let root = rooted.root(&mut stage.objects);
    let holder = stage.hold(stage.bard, (loose, root));
    let on_garbage = stage.hold(own, ());
    stage.objects.collect_garbage();
    assert_eq!(
        [loose, rooted, own].map(|object| object.is_valid(&stage.objects)),
        [false, true, false]
    );
    assert!(!on_garbage.is_running(&stage.objects));

    holder.cancel(&mut stage.objects);
    stage.objects.collect_garbage();
    assert!(!rooted.is_valid(&stage.objects));
}

#[test]
fn a_task_that_destroys_its_object_goes_on_to_its_next_wait() {
    let mut stage = Stage::new();
    let (witness, victim) = (stage.bard, stage.spawn());
    let started = stage.world.start_task(&mut stage.objects, victim, async move |task| {
        task.with(Actor::destroy);
        task.with(|this| {
            this.ticks = 9;
            let last_words = this.ticks.to_string();
            this[witness].log.push(last_words);
        });
        task.wait(0.0).await;
        unreachable!("its object is gone");
    });
    stage.play(2);
    assert!(!started.unwrap().is_running(&stage.objects));
    assert_eq!(stage.log(), ["9"]);
}

fn panic_of(work: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap()
}

#[test]
fn a_panic_ends_its_task_and_goes_on_when_the_frame_is_finished() {
    let mut stage = Stage::new();
    let failing = stage.start(async |task| {
        task.wait(1.0).await;
        task.with::<()>(|_| panic!("out of tune"));
    });
    stage.start(async move |task| {
        task.wait_for(failing).await;
        say(&task, "encore");
    });
    assert_eq!(panic_of(|| stage.play(1)), "out of tune");
    assert_eq!(stage.log(), ["encore at 1"]);
    assert!(!failing.is_running(&stage.objects));
    stage.play(1);
}

#[test]
fn misuse_is_explained() {
    let mut stage = Stage::new();
    let mut escaped = None;
    stage.start(|task| {
        escaped = Some(task);
        pending()
    });
    let nested = panic_of(|| _ = stage.start(async |task| task.with(|_| task.with(|_| ()))));
    for text in [nested, panic_of(|| escaped.unwrap().with(|_| ()))] {
        assert!(text.contains("works only in its own `async` code"), "{text}");
    }
    let text = panic_of(|| _ = stage.start(async |task| task.stand_in("sing", ())));
    assert!(text.contains("`sing` cannot stand in for a task"), "{text}");
    let text = panic_of(|| _ = stage.start(async |task| task.wait(f32::NAN).await));
    assert!(text.contains("NaN"), "{text}");

    let homeless = stage.objects.create::<Bard>();
    let refused = stage.world.start_task(&mut stage.objects, homeless, async |_| unreachable!());
    assert!(matches!(refused, Err(WorldError::NotInWorld { .. })));
    let start = |this: &mut This<Bard>| Task::start(this, async |_| unreachable!());
    assert_eq!(stage.objects.with_this(homeless, start), Some(TaskHandle::default()));
}

#[test]
fn another_librarys_future_is_polled_in_the_frame_after_it_wakes() {
    let mut stage = Stage::new();
    let slot = Arc::new(Mutex::new(None::<Waker>));
    let shared = Arc::clone(&slot);
    stage.start(async move |task| {
        poll_fn(|context| match shared.lock().unwrap().replace(context.waker().clone()) {
            Some(_) => Poll::Ready(()),
            None => Poll::Pending,
        })
        .await;
        say(&task, "woken");
    });
    stage.play(2);
    let waker = slot.lock().unwrap().clone().unwrap();
    std::thread::spawn(|| waker.wake()).join().unwrap();
    stage.play(1);
    assert_eq!(stage.log(), ["woken at 3"]);
}
