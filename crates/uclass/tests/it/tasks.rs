//! Tasks through save games and levels that stream.

use uclass::prelude::*;
use uclass::{Diagnostic, FileSource, Load, MemoryFiles};

#[derive(UClass, Default)]
#[uclass(package = "cave", overrides(ActorHooks))]
struct Troll {
    #[base]
    actor: Actor,
    log: Vec<String>,
    rage: u32,
    poked: Event<u32>,
    task: TaskHandle,
    /// The seconds that each round of its `begin_play` task waits, one after the other.
    pacing: Vec<f32>,
    broods: bool,
}

fn note(task: &Task<Troll>, line: impl std::fmt::Display) {
    task.with(|this| {
        let time = this.world().time(this);
        this.log.push(format!("{line} at {time}"));
    });
}

#[uoverride]
impl ActorHooks for Troll {
    fn begin_play(this: &mut This<Self>) {
        if this.broods {
            Self::brood(this);
        }
        if let &[first, ref rest @ ..] = &this.pacing[..] {
            let second = rest.first().copied();
            this.task = Task::start(this, async move |task| {
                loop {
                    task.wait(first).await;
                    note(&task, "left");
                    if let Some(second) = second {
                        task.wait(second).await;
                        note(&task, "right");
                    }
                }
            });
        }
    }
}

#[umethods]
impl Troll {
    /// Has every kind of wait, and depends on results that cannot be had again.
    #[ufunction]
    fn attack(this: &mut This<Self>, target: Obj<Troll>) {
        this.task = Task::start(this, async move |task| {
            task.stand_in("attack", target);
            note(&task, "shout");
            let rage = task.with(|this| std::mem::replace(&mut this.rage, 0));
            for _ in 0..rage {
                task.wait(0.75).await;
                note(&task, "slam");
            }
            let poke = || task.event(target, |troll| &troll.poked);
            let poked = task.within(3.0, poke()).await;
            note(&task, format_args!("poked {poked:?}"));
            let club = task.with(|this| {
                let club = this.world().spawn::<Troll>(this, Transform::IDENTITY).unwrap();
                club.swing(this).unwrap();
                this[club].task
            });
            let turn = async {
                let delta = task.next_frame().await;
                note(&task, format_args!("turn {delta}"));
                task.until(|this| this.world().time(this) >= 4.0).await;
                note(&task, "turned");
            };
            task.join(task.wait_for(club), turn).await;
            let last = task.race(poke(), task.wait(1.0)).await;
            note(&task, format_args!("{last:?} after {rage} and {poked:?}"));
        });
    }

    #[ufunction]
    fn swing(this: &mut This<Self>) {
        this.task = Task::start(this, async |task| {
            task.stand_in("swing", ());
            task.wait(2.0).await;
            task.with(Actor::destroy);
        });
    }

    #[ufunction]
    fn brood(this: &mut This<Self>) {
        Task::start(this, async |task| {
            loop {
                task.stand_in("brood", ());
                task.wait(0.5).await;
                note(&task, "sigh");
                task.wait(1.25).await;
                note(&task, "groan");
            }
        });
    }

    #[ufunction]
    fn count(this: &mut This<Self>, from: u32) {
        this.task.cancel(this);
        this.task = Task::start(this, async move |task| {
            for number in from.. {
                task.stand_in("count", number);
                task.wait(1.0).await;
                note(&task, number);
            }
        });
    }

    #[ufunction]
    fn explore(this: &mut This<Self>) {
        Task::start(this, async |task| {
            task.stand_in("explore", ());
            let lost = task.stream_in("nowhere.toml").await;
            note(&task, lost.is_err_and(|error| error.to_string().contains("nowhere.toml")));
            let den = task.stream_in("den.toml").await.unwrap();
            let trolls = task.with(|this| den.level_actors::<Troll>(this).len());
            note(&task, format_args!("{trolls} trolls"));
            task.stream_out("den").await.unwrap();
            let is_there = task.with(|this| den.is_valid(this));
            note(&task, is_there);
        });
    }
}

struct Game {
    objects: Box<Objects>,
    world: Obj<World>,
    files: MemoryFiles,
}

impl Game {
    fn empty(files: &MemoryFiles) -> Game {
        let mut objects = Objects::new();
        objects.set_file_source(files.clone());
        let world = World::create(&mut objects);
        Game { objects, world, files: files.clone() }
    }

    /// The trolls `map/Tom` with those values and `map/Bert`, and `den/Will` in a file.
    fn new(values: &str) -> Game {
        let files = MemoryFiles::new();
        let troll =
            |name| format!("objects.{name} = {{ class = 'Troll', values = {{ {values} }} }}");
        let map = format!("format = 1\n{}\nobjects.Bert.class = 'Troll'", troll("Tom"));
        files.insert("map.toml", map);
        files.insert("den.toml", format!("format = 1\n{}", troll("Will")));
        let mut game = Game::empty(&files);
        let map = game.objects.load_with(Load::file("map.toml").level()).unwrap();
        game.world.travel(&mut game.objects, map.root(), &[]).unwrap();
        game.world.start_play(&mut game.objects);
        game
    }

    fn troll(&self, path: &str) -> Obj<Troll> {
        self.objects.find_subobject(self.world, path).unwrap()
    }

    fn log(&self, path: &str) -> Vec<String> {
        self.objects[self.troll(path)].log.clone()
    }

    fn play(&mut self, frames: u32) {
        (0..frames).for_each(|_| assert!(self.world.tick(&mut self.objects, 0.25)));
    }

    fn poke(&mut self, path: &str, force: u32) {
        self.troll(path).broadcast(&mut self.objects, |troll| &troll.poked, force).unwrap();
    }

    fn save_error(&self) -> String {
        self.world.save_game(&self.objects, "slot.toml").unwrap_err().to_string()
    }

    /// Saves, and restores in a new store or in this one.
    fn reload(&mut self, slot: &str, is_new: bool) -> Vec<Diagnostic> {
        assert_eq!(self.world.save_game(&self.objects, slot).unwrap(), []);
        if is_new {
            *self = Game::empty(&self.files);
        }
        self.world.restore_game(&mut self.objects, slot).unwrap()
    }

    fn set_den(&mut self, is_in: bool) {
        match is_in {
            true => self.world.stream_in(&mut self.objects, "den.toml").unwrap(),
            false => self.world.stream_out(&mut self.objects, "den").unwrap(),
        }
        assert!(self.world.finish_streaming(&mut self.objects));
    }
}

/// Tom's log after 40 frames, which must be the same with a restore after any one frame, or after each.
fn same_through_restores(values: &str, direct: impl Fn(&mut Game, u32)) -> Vec<String> {
    let run = |reloads: &dyn Fn(u32) -> bool, slot, is_new| {
        let mut game = Game::new(values);
        for frame in 0..40 {
            if reloads(frame) {
                assert_eq!(game.reload(slot, is_new), [], "frame {frame}");
            }
            direct(&mut game, frame);
            game.play(1);
        }
        game.log("map/Tom")
    };
    let expected = run(&|_| false, "", false);
    for at in 0..40 {
        assert_eq!(run(&|frame| frame == at, "slot.ucb", true), expected, "frame {at}");
    }
    assert_eq!(run(&|_| true, "slot.toml", true), expected);
    assert_eq!(run(&|_| true, "slot.ucb", false), expected);
    expected
}

#[test]
fn a_task_with_a_stand_in_has_the_same_outcome_whenever_the_game_is_saved() {
    let log = same_through_restores("rage = 2", |game, frame| match frame {
        0 => {
            let (tom, bert) = (game.troll("map/Tom"), game.troll("map/Bert"));
            tom.attack(&mut game.objects, bert).unwrap();
        }
        10 => game.poke("map/Bert", 5),
        _ => {}
    });
    let expected = "shout at 0, slam at 0.75, slam at 1.5, poked Some(5) at 2.5, turn 0.25 at 2.75, \
        turned at 4, Second(()) after 2 and Some(5) at 5.5";
    assert_eq!(log.join(", "), expected);
}

#[test]
fn start_up_and_stand_ins_that_are_named_again_keep_their_order_and_deadlines() {
    let log = same_through_restores("pacing = [1.75], broods = true", |game, frame| {
        if frame == 20 {
            game.troll("map/Tom").count(&mut game.objects, 7).unwrap();
        }
    });
    assert_eq!(log[..4], ["sigh at 0.5", "groan at 1.75", "left at 1.75", "sigh at 2.25"]);
    assert_eq!(log.last().unwrap(), "11 at 10");
    assert_eq!(log.iter().filter(|line| line.starts_with("left")).count(), 2);
}

#[test]
fn a_task_awaits_streaming() {
    let mut game = Game::new("");
    game.troll("map/Tom").explore(&mut game.objects).unwrap();
    game.play(8);
    assert_eq!(game.log("map/Tom"), ["true at 0.75", "1 trolls at 1.25", "false at 1.5"]);
}

#[test]
fn a_wait_for_streaming_ends_in_the_same_frame_after_a_restore() {
    let log = same_through_restores("", |game, frame| {
        if frame == 0 {
            game.troll("map/Tom").explore(&mut game.objects).unwrap();
        }
    });
    let lines: Vec<_> = log.iter().map(|line| line.split(" at ").next().unwrap()).collect();
    assert_eq!(lines, ["true", "1 trolls", "false"]);
}

#[test]
fn a_task_awaits_a_soft_reference_and_hears_of_a_cancelled_request() {
    let mut game = Game::new("");
    let (tom, will) = (game.troll("map/Tom"), Soft::<Troll>::new("den.toml#Will"));
    let soft = will.clone();
    let fetch = async move |task: Task<Troll>| {
        let error = task.stream_soft(&soft).await.unwrap_err();
        note(&task, error.to_string().contains("cancelled"));
        let will = task.stream_soft(&soft).await.unwrap();
        let name = task.with(|this| this.objects().name(will).unwrap().to_string());
        note(&task, name);
    };
    game.world.start_task(&mut game.objects, tom, fetch).unwrap();
    game.world.cancel_soft(&mut game.objects, &will);
    game.play(3);
    assert_eq!(game.log("map/Tom"), ["true at 0.25", "Will at 0.75"]);
}

#[test]
fn a_saved_handle_cancels_the_restored_task() {
    let mut game = Game::new("");
    game.troll("map/Tom").count(&mut game.objects, 1).unwrap();
    game.play(6);
    let before = game.objects[game.troll("map/Tom")].task;
    game.reload("slot.ucb", false);
    assert!(before.cancel(&mut game.objects));
    game.play(8);
    assert_eq!(game.log("map/Tom"), ["1 at 1"]);
}

#[test]
fn a_task_that_a_restore_would_lose_fails_the_save_unless_it_is_expendable() {
    let mut game = Game::new("");
    let (tom, nap) = (game.troll("map/Tom"), async |task: Task<Troll>| task.wait(1.0).await);
    let (task, line) = (game.world.start_task(&mut game.objects, tom, nap).unwrap(), line!());
    let error = game.save_error();
    assert!(error.contains("/map/Tom`") && error.contains(&format!("tasks.rs:{line}:")), "{error}");
    assert!(game.files.read("slot.toml").is_err());

    task.expendable(&mut game.objects);
    assert_eq!(game.reload("slot.toml", false), []);
    assert!(!task.is_running(&game.objects));
}

#[test]
fn an_endless_task_must_name_its_stand_in_again() {
    let mut game = Game::new("");
    let (tom, bert) = (game.troll("map/Tom"), game.troll("map/Bert"));
    let spin = async move |task: Task<Troll>| {
        task.stand_in("brood", ());
        (0..=10_000).for_each(|_| task.with(|_| ()));
        task.event(bert, |troll| &troll.poked).await;
        task.stand_in("brood", ());
        task.wait(0.5).await;
    };
    game.world.start_task(&mut game.objects, tom, spin).unwrap();
    assert!(game.save_error().contains("too many steps"));
    game.poke("map/Bert", 0);
    assert_eq!(game.reload("slot.ucb", true), []);
}

#[test]
fn a_restore_warns_if_start_up_does_not_bring_a_task_to_its_wait() {
    let mut game = Game::new("pacing = [1.0, 2.0]");
    game.play(6);
    let warnings = game.reload("slot.ucb", true);
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(warning.message().contains("/map/Tom` starts over"), "{warning}");
    game.play(4);
    assert_eq!(game.log("map/Tom"), ["left at 1", "left at 2.5"]);
}

#[test]
fn a_patch_that_changes_or_removes_the_stand_in_costs_only_that_task() {
    let mut game = Game::new("");
    game.troll("map/Tom").brood(&mut game.objects).unwrap();
    game.play(3);
    game.world.save_game(&game.objects, "slot.toml").unwrap();
    let saved = String::from_utf8(game.files.read("slot.toml").unwrap()).unwrap();
    let mut restore = |old: &str, new| {
        assert!(saved.contains(old), "{saved}");
        game.files.insert("slot.toml", saved.replace(old, new));
        let warnings = game.world.restore_game(&mut game.objects, "slot.toml").unwrap();
        game.play(2);
        (warnings, game.log("map/Tom"))
    };
    let (warnings, log) = restore("\"brood\"", "\"sulk\"");
    assert!(warnings[0].message().contains("a task of `map/Tom` is dropped"), "{warnings:?}");
    assert_eq!(log, ["sigh at 0.5"]);
    // The saved task had waited for something else, so this one goes on from its first wait.
    assert_eq!(restore("\"Time\"", "\"Condition\"").1, ["sigh at 0.5", "sigh at 1.25"]);
}

#[test]
fn tasks_stand_still_while_their_level_is_out() {
    for reloads in [false, true] {
        let mut game = Game::new("pacing = [1.0], broods = true");
        game.set_den(true);
        game.play(3);
        game.set_den(false);
        game.play(37);
        if reloads {
            assert_eq!(game.reload("slot.toml", true), []);
        }
        game.set_den(true);
        game.play(4);
        assert_eq!(game.log("den/Will"), ["sigh at 0.5", "left at 10.25", "groan at 11"]);
    }
}

#[test]
fn waits_reach_into_a_level_again_when_it_is_back() {
    let mut game = Game::new("");
    game.set_den(true);
    let (tom, will) = (game.troll("map/Tom"), game.troll("den/Will"));
    let own = game.world.start_task(&mut game.objects, will, async move |task| {
        let (force, ()) = task.join(task.event(will, |troll| &troll.poked), task.wait(1.0)).await;
        note(&task, force);
    });
    let own = own.unwrap();
    let watch = async move |task: Task<Troll>| {
        let force = task.event(will, |troll| &troll.poked);
        let (force, ()) = task.join(force, task.wait_for(own)).await;
        note(&task, force);
    };
    game.world.start_task(&mut game.objects, tom, watch).unwrap().expendable(&mut game.objects);
    game.play(1);
    game.set_den(false);
    game.play(7);
    assert!(game.save_error().contains("den/Will"));

    game.set_den(true);
    game.poke("den/Will", 3);
    game.play(4);
    assert_eq!([game.log("den/Will"), game.log("map/Tom")], [["3 at 2.75"]; 2]);
}
