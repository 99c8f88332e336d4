//! Levels and files that stream under a budget of work.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass::extend::Resource;
use uclass::prelude::*;
use uclass::{FileSource, LevelRequest, MemoryFiles, StoreOptions, StreamBudget, Streamed};

const TENTS: usize = 30;
const AWAY: Transform = Transform::from_location([100.0, 0.0, 0.0]);

/// How many tents have begun and ended their play.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Census {
    begun: usize,
    ended: usize,
}

impl Resource for Census {}

#[derive(UClass, Default)]
#[uclass(package = "camp", overrides(ActorHooks))]
struct Tent {
    #[base]
    actor: Actor,
    guests: u32,
    neighbour: Obj<Tent>,
    /// A file that it asks for when it begins.
    calls: String,
    /// A level that it sends away then.
    dismisses: String,
    is_torn: bool,
}

impl Construct for Tent {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.root = init.create_default_subobject("Pole");
    }
}

#[uoverride]
impl ActorHooks for Tent {
    fn begin_play(this: &mut This<Self>) {
        this.objects_mut().resource_mut::<Census>().begun += 1;
        assert!(!this.is_torn, "torn");
        let (world, calls, dismisses) = (this.world(), this.calls.clone(), this.dismisses.clone());
        if !calls.is_empty() {
            world.stream_in(this, calls).unwrap();
        }
        if !dismisses.is_empty() {
            world.stream_out(this, &dismisses).unwrap();
        }
    }

    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        this.objects_mut().resource_mut::<Census>().ended += 1;
    }
}

struct Game {
    objects: Box<Objects>,
    world: Obj<World>,
    files: MemoryFiles,
}

impl Game {
    /// With the file `camp.toml`, which ends in `more`.
    fn new(more: &str) -> Game {
        let tent = |at| {
            let next = (at + 1) % TENTS;
            format!(
                "[objects.Tent_{at}]\nclass = 'Tent'\n\
                 values = {{ guests = 2, neighbour = {{ ref = 'Tent_{next}' }} }}\n\
                 subobjects.Pole.values.relative_transform.location = [{at}, 0, 0]\n"
            )
        };
        let (files, tents) = (MemoryFiles::new(), String::from_iter((0..TENTS).map(tent)));
        files.insert("camp.toml", format!("format = 1\n{tents}{more}"));
        files.insert("annex.toml", "format = 1\nobjects.Shed.class = 'Actor'");
        Game::on(files)
    }

    fn on(files: MemoryFiles) -> Game {
        let mut objects = Objects::with_options(StoreOptions::default());
        objects.register::<Tent>().unwrap();
        objects.set_file_source(files.clone());
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        world.set_streaming_budget(&mut objects, StreamBudget::work(8));
        Game { objects, world, files }
    }

    #[track_caller]
    fn ask(&mut self, level: impl Into<LevelRequest>) {
        self.world.stream_in(&mut self.objects, level).unwrap();
    }

    #[track_caller]
    fn dismiss(&mut self, name: &str) {
        self.world.stream_out(&mut self.objects, name).unwrap();
    }

    fn frame(&mut self) {
        assert!(self.world.tick(&mut self.objects, 0.1));
    }

    /// Runs frames until all requests are carried out, and counts them.
    fn settle(&mut self) -> usize {
        let is_over =
            |_: &usize| !self.world.is_streaming(&self.objects) || (self.frame(), false).1;
        (0..10_000).find(is_over).expect("streaming ends")
    }

    fn status(&self, name: &str) -> Streamed<Level> {
        self.world.level_status(&self.objects, name)
    }

    #[track_caller]
    fn tent(&self, level: &str, at: usize) -> Obj<Tent> {
        let level = self.status(level).present().expect("the level is there");
        self.objects.find_subobject(level, &format!("Tent_{at}")).unwrap()
    }

    fn census(&self) -> Census {
        self.objects.resource().copied().unwrap_or_default()
    }

    fn x(&self, actor: Obj<impl IsA<Actor>>) -> f32 {
        actor.actor_transform(&self.objects).unwrap().location[0]
    }

    /// Brings the camp in, empties one tent and destroys another.
    fn visit(&mut self) {
        self.ask("camp.toml");
        self.settle();
        let [emptied, destroyed] = [3, 4].map(|at| self.tent("camp", at));
        self.objects[emptied].guests = 0;
        destroyed.destroy(&mut self.objects);
    }

    #[track_caller]
    fn assert_visited(&self) {
        assert_eq!(self.objects[self.tent("camp", 3)].guests, 0);
        assert_eq!(self.world.actors::<Tent>(&self.objects).len(), TENTS - 1);
    }
}

#[test]
fn a_level_comes_a_little_in_each_frame_and_survives_collections() {
    let mut game = Game::new("");
    assert!(matches!(game.status("camp"), Streamed::Absent));
    game.ask("camp.toml");
    let mut last = 0.0;
    while let Streamed::Coming(progress) = game.status("camp") {
        assert!((last..=1.0).contains(&progress));
        let (count, begun) = (game.objects.len(), game.census().begun);
        game.frame();
        assert!(game.objects.len() <= count + 18 && game.census().begun <= begun + 8);
        game.objects.collect_garbage();
        last = progress;
    }
    assert!(last > 0.9);
    assert_eq!(game.census(), Census { begun: TENTS, ended: 0 });
    let born = |at| game.tent("camp", at).actor_status(&game.objects).unwrap().creation_time;
    assert_eq!(born(0), born(29), "or a save would have to list each");
    assert_eq!(game.objects[game.tent("camp", 29)].neighbour, game.tent("camp", 0));
}

#[test]
fn a_level_goes_a_little_in_each_frame_and_comes_back_as_it_was() {
    let mut game = Game::new("");
    game.visit();
    let tent = game.tent("camp", 0);
    game.dismiss("camp");
    while let Streamed::Going(_) = game.status("camp") {
        let ended = game.census().ended;
        game.frame();
        assert!(game.census().ended <= ended + 8);
    }
    assert!(matches!(game.status("camp"), Streamed::Absent) && !tent.is_valid(&game.objects));
    assert_eq!(game.census(), Census { begun: TENTS, ended: TENTS });
    game.ask("camp.toml");
    game.settle();
    game.assert_visited();
}

/// Takes its time over each file.
struct Slow(MemoryFiles);

impl FileSource for Slow {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        std::thread::sleep(std::time::Duration::from_millis(50));
        self.0.read(path)
    }
}

#[test]
fn the_frame_of_arrival_does_not_depend_on_the_disk() {
    let [mut fast, mut slow] = [(); 2].map(|()| Game::new(""));
    slow.objects.set_file_source(Slow(slow.files.clone()));
    fast.ask("camp.toml");
    slow.ask("camp.toml");
    assert_eq!(fast.settle(), slow.settle());
}

#[test]
fn any_budget_makes_progress() {
    for budget in [StreamBudget::work(0), StreamBudget::time(std::time::Duration::ZERO)] {
        let mut game = Game::new("");
        game.world.set_streaming_budget(&mut game.objects, budget);
        game.ask("camp.toml");
        while game.world.is_streaming(&game.objects) {
            game.frame();
        }
        assert_eq!(game.census().begun, TENTS);
    }
}

/// Runs `test` after every fifth frame in which the request that `start` makes is not complete.
fn along_the_way(start: fn(&mut Game), test: impl Fn(Game)) {
    for frames in (0..).step_by(5) {
        let mut game = Game::new("");
        start(&mut game);
        (0..frames).for_each(|_| game.frame());
        if !game.world.is_streaming(&game.objects) {
            return assert!(frames > 5);
        }
        test(game);
    }
}

fn start_coming(game: &mut Game) {
    game.ask("camp.toml");
}

fn start_going(game: &mut Game) {
    game.visit();
    game.dismiss("camp");
}

fn start_returning(game: &mut Game) {
    start_going(game);
    game.settle();
    game.ask("camp.toml");
}

#[test]
fn a_cancelled_level_leaves_nothing() {
    let empty = Game::new("").objects.len();
    along_the_way(start_coming, |mut game| {
        game.dismiss("camp");
        game.settle();
        assert!(matches!(game.status("camp"), Streamed::Absent));
        assert_eq!((game.objects.len(), game.census().ended), (empty, game.census().begun));
    });
}

#[test]
fn cancelling_a_return_keeps_what_the_world_remembers() {
    along_the_way(start_returning, |mut game| {
        game.dismiss("camp");
        game.settle();
        assert_eq!(game.world.levels(&game.objects).len(), 1);
        game.ask("camp.toml");
        game.settle();
        game.assert_visited();
    });
}

#[test]
fn the_last_request_counts() {
    for start in [start_going, start_returning] {
        along_the_way(start, |mut game| {
            game.dismiss("camp");
            game.ask("camp.toml");
            game.ask("camp.ucb");
            game.settle();
            game.assert_visited();
        });
    }
}

#[test]
fn a_failed_level_tells_why_and_can_be_tried_again() {
    let mut game = Game::new("");
    start_going(&mut game);
    game.settle();
    let (count, sound) = (game.objects.len(), game.files.read("camp.toml").unwrap());
    let stray = b"[objects.Stray]\nclass = 'Tent'\nvalues.neighbour = { ref = 'Nobody' }";
    game.files.insert("camp.toml", [&sound[..], stray].concat());
    game.ask("camp.toml");
    game.ask("nowhere.toml");
    game.settle();
    for (name, fault) in [("camp", "there is no object `Nobody`"), ("nowhere", "cannot read")] {
        let Streamed::Failed(error) = game.status(name) else { panic!("it has failed") };
        assert!(error.to_string().contains(fault), "{error}");
    }
    assert_eq!(game.objects.len(), count);

    game.files.insert("camp.toml", sound);
    game.ask("camp.toml");
    game.settle();
    game.assert_visited();
}

#[test]
fn a_level_that_the_world_refuses_leaves_nothing() {
    let knot = |own, other| {
        format!(
            "[objects.{own}]\nclass = 'Tent'\nsubobjects.Pole.values.attach_parent = {{ ref = '{other}/Pole' }}\n"
        )
    };
    let mut game = Game::new(&(knot("A", "B") + &knot("B", "A")));
    let count = game.objects.len();
    game.ask("camp.toml");
    game.settle();
    let Streamed::Failed(error) = game.status("camp") else { panic!("it has failed") };
    assert!(error.to_string().contains("cycle"), "{error}");
    assert_eq!((game.objects.len(), game.census().begun), (count, 0));
}

#[test]
fn bad_requests_are_refused() {
    let mut game = Game::new("");
    let camp = || LevelRequest::file("camp.toml");
    let refusal = |game: &mut Game, request| {
        game.world.stream_in(&mut game.objects, request).unwrap_err().to_string()
    };
    assert!(refusal(&mut game, camp().name("a/b")).contains("cannot be called `a/b`"));
    let nowhere = Transform::from_location([f32::NAN; 3]);
    assert!(refusal(&mut game, camp().offset(nowhere)).contains("offset"));
    game.ask(camp());
    for _coming_and_present in 0..2 {
        for other in [camp().offset(AWAY), LevelRequest::file("annex.toml").name("camp")] {
            assert!(refusal(&mut game, other).contains("another file or offset"));
        }
        game.settle();
    }
    let persistent = game.objects.name(game.world.persistent_level(&game.objects)).unwrap();
    assert!(game.world.stream_out(&mut game.objects, &persistent.to_string()).is_err());
    game.world.destroy(&mut game.objects);
    assert!(game.world.stream_in(&mut game.objects, camp()).is_err());
}

#[test]
fn a_remembered_name_is_not_given_to_another_file_or_offset() {
    let mut game = Game::new("");
    start_going(&mut game);
    let camp = LevelRequest::file("camp.toml");
    for other in [camp.clone().offset(AWAY), LevelRequest::file("annex.toml").name("camp")] {
        game.settle();
        game.ask(other);
        game.settle();
        assert!(matches!(game.status("camp"), Streamed::Failed(_)));
    }
    game.ask(camp);
    game.settle();
    game.assert_visited();
}

#[test]
fn a_name_may_be_that_of_an_object_outside_the_world() {
    let mut game = Game::new("");
    let _namesake = game.objects.load_file("camp.toml").unwrap();
    game.visit();
    game.assert_visited();
}

#[test]
fn an_offset_moves_what_hangs_from_nothing_and_is_no_change_of_play() {
    let more = "[objects.Awning]\nclass = 'Tent'\nsubobjects.Pole.values.attach_parent = { ref = 'Tent_5/Pole' }
        [objects.Flag]\nclass = 'Actor'\nvalues.rootless_transform.location = [7, 0, 0]";
    let mut game = Game::new(more);
    game.ask("camp.toml");
    game.ask(LevelRequest::file("camp.toml").name("outpost").offset(AWAY));
    game.settle();
    let places = |game: &Game, level| {
        let level = game.status(level).present().unwrap();
        ["Tent_1", "Tent_2", "Awning", "Flag"]
            .map(|name| game.x(game.objects.find_subobject::<Actor>(level, name).unwrap()))
    };
    assert_eq!(places(&game, "camp"), [1.0, 2.0, 5.0, 7.0]);
    assert_eq!(places(&game, "outpost"), [101.0, 102.0, 105.0, 107.0]);
    assert_eq!(game.objects[game.tent("outpost", 0)].neighbour, game.tent("outpost", 1));

    // To where the file has it, which a save must not take for no change.
    let (moved, place) = (game.tent("outpost", 2), Transform::from_location([2.0, 0.0, 0.0]));
    moved.set_actor_transform(&mut game.objects, place).unwrap();
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    let file = String::from_utf8(game.files.read("camp.toml").unwrap()).unwrap();
    game.files.insert("camp.toml", file.replace("[1, 0, 0]", "[-1, 0, 0]"));
    let mut patched = Game::on(game.files.clone());
    patched.world.restore_game(&mut patched.objects, "slot.ucb").unwrap();
    assert_eq!(places(&patched, "outpost"), [99.0, 2.0, 105.0, 107.0]);
}

#[test]
fn hooks_can_ask_for_levels_and_cancel_their_own() {
    let mut game = Game::new(
        "[objects.Last]\nclass = 'Tent'\nvalues = { calls = 'annex.toml', dismisses = 'camp' }",
    );
    game.ask("camp.toml");
    game.settle();
    assert!(matches!(game.status("camp"), Streamed::Absent));
    assert!(game.status("annex").present().is_some());
    assert_eq!(game.census(), Census { begun: TENTS + 1, ended: TENTS + 1 });
}

#[test]
fn finishing_carries_out_what_hooks_ask_for_too() {
    let mut game = Game::new("[objects.Last]\nclass = 'Tent'\nvalues.calls = 'annex.toml'");
    game.ask("camp.toml");
    assert!(game.world.finish_streaming(&mut game.objects));
    assert_eq!(game.world.levels(&game.objects).len(), 3);
}

#[test]
fn streaming_goes_on_after_a_hook_has_panicked() {
    let mut game = Game::new("[objects.Torn]\nclass = 'Tent'\nvalues.is_torn = true");
    game.ask("camp.toml");
    assert!(catch_unwind(AssertUnwindSafe(|| game.settle())).is_err());
    game.settle();
    assert!(game.status("camp").present().is_some());
}

#[test]
fn a_save_at_any_point_gives_the_frames_of_the_game_that_went_on() {
    for start in [start_coming, start_going, start_returning] {
        along_the_way(start, |mut game| {
            game.ask("annex.toml");
            game.world.request_save(&mut game.objects, "slot.ucb").unwrap();
            game.frame();
            let mut resumed = Game::on(game.files.clone());
            resumed.world.restore_game(&mut resumed.objects, "slot.ucb").unwrap();
            let [went_on, resumed] = [game, resumed].map(|mut game| {
                let frames = game.settle();
                assert!(game.status("annex").present().is_some());
                game.ask("camp.toml");
                let frames = [frames, game.settle()];
                let tents = game.world.actors::<Tent>(&game.objects);
                (frames, Vec::from_iter(tents.map(|tent| game.objects[tent].guests)))
            });
            assert_eq!(went_on, resumed);
        });
    }
}

#[test]
fn a_save_between_frames_gives_the_same_frames_unless_the_level_is_half_way_in() {
    along_the_way(start_returning, |mut game| {
        game.ask("annex.toml");
        game.frame();
        if let Err(error) = game.world.save_game(&game.objects, "slot.ucb") {
            assert_eq!(game.world.levels(&game.objects).len(), 2, "{error}");
            return assert!(error.to_string().contains("request_save"), "{error}");
        }
        let mut resumed = Game::on(game.files.clone());
        resumed.world.restore_game(&mut resumed.objects, "slot.ucb").unwrap();
        assert_eq!(resumed.settle(), game.settle());
        resumed.assert_visited();
    });
}

#[test]
fn a_restore_does_not_repeat_what_begin_play_has_asked_for() {
    let mut game = Game::new("[objects.Last]\nclass = 'Tent'\nvalues.calls = 'annex.toml'");
    game.visit();
    game.dismiss("annex");
    game.settle();
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    game.world.restore_game(&mut game.objects, "slot.ucb").unwrap();
    assert!(matches!(game.status("annex"), Streamed::Absent));
}

#[test]
fn streaming_goes_on_after_a_refused_restore() {
    let start: fn(&mut Game) = |game| {
        game.visit();
        game.world.load_level(&mut game.objects, "annex.toml").unwrap();
        game.world.save_game(&game.objects, "slot.ucb").unwrap();
        game.files.insert("annex.toml", "torn");
        game.dismiss("camp");
        game.frame();
        game.ask("camp.toml");
    };
    along_the_way(start, |mut game| {
        game.world.restore_game(&mut game.objects, "slot.ucb").unwrap_err();
        game.settle();
        game.assert_visited();
    });
}

#[test]
fn a_quickload_at_any_point_gives_the_saved_game() {
    let start: fn(&mut Game) = |game| {
        game.visit();
        game.world.save_game(&game.objects, "slot.ucb").unwrap();
        let tent = game.tent("camp", 3);
        game.objects[tent].guests = 9;
        game.dismiss("camp");
        game.frame();
        game.ask("camp.toml");
    };
    along_the_way(start, |mut game| {
        game.world.restore_game(&mut game.objects, "slot.ucb").unwrap();
        assert_eq!(game.settle(), 0);
        game.frame();
        game.assert_visited();
    });
}

#[test]
fn a_restore_drops_the_requests_that_came_after_its_save() {
    let start: fn(&mut Game) = |game| {
        game.world.save_game(&game.objects, "slot.ucb").unwrap();
        game.ask("camp.toml");
    };
    along_the_way(start, |mut game| {
        game.world.restore_game(&mut game.objects, "slot.ucb").unwrap();
        assert_eq!((game.settle(), game.world.levels(&game.objects).len()), (0, 1));
        assert_eq!(game.census().ended, game.census().begun);
    });
}

#[test]
fn a_travel_drops_the_requests() {
    for start in [start_coming, start_going] {
        along_the_way(start, |mut game| {
            let next = game.objects.create::<Level>();
            game.world.travel(&mut game.objects, next, &[]).unwrap();
            assert_eq!((game.settle(), game.world.levels(&game.objects).len()), (0, 1));
            assert_eq!(game.census().ended, game.census().begun);
            game.ask("camp.toml");
            game.settle();
            assert_eq!(game.objects[game.tent("camp", 3)].guests, 2);
        });
    }
}

#[test]
fn a_soft_reference_streams_its_file() {
    let mut game = Game::new("");
    let (world, soft) = (game.world, Soft::<Tent>::new("camp.toml#Tent_7"));
    let count = game.objects.len();
    world.stream_soft(&mut game.objects, &soft).unwrap();
    (0..5).for_each(|_| game.frame());
    assert!(game.objects.len() > count);
    world.cancel_soft(&mut game.objects, &soft);
    game.settle();
    assert!(matches!(world.soft_status(&game.objects, &soft), Streamed::Absent));
    assert_eq!(game.objects.len(), count);

    world.stream_soft(&mut game.objects, &soft).unwrap();
    while let Streamed::Coming(_) = world.soft_status(&game.objects, &soft) {
        assert_eq!(soft.resolve(&game.objects), None);
        game.frame();
    }
    game.objects.collect_garbage();
    let tent = world.soft_status(&game.objects, &soft).present().unwrap();
    assert_eq!((soft.resolve(&game.objects), game.x(tent)), (Some(tent), 7.0));
}

#[test]
fn a_soft_reference_that_leads_nowhere_tells_why() {
    let mut game = Game::new("");
    for (path, fault) in [("camp.toml#Tent_99", "no object"), ("annex.toml#Shed", "Tent")] {
        let soft = Soft::<Tent>::new(path);
        game.world.stream_soft(&mut game.objects, &soft).unwrap();
        game.settle();
        let status = game.world.soft_status(&game.objects, &soft);
        assert!(matches!(&status, Streamed::Failed(error) if error.to_string().contains(fault)));
    }
}
