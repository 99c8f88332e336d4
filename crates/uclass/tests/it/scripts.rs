//! Scripted classes through saves, undo, streaming and the network.

use uclass::prelude::*;
use uclass::{MemoryFiles, Value};

const CLASSES: &str = "format = 2
[classes.Wisp]
parent = 'Actor'
script = 'wisp.luau'
attributes = ['replicated']
properties.glow = { type = 'f32', attributes = ['replicated'] }
properties.log = { type = 'Vec<String>' }
properties.charges = { type = 'u32', default = 3 }
properties.pulses = { type = 'u32' }
";

const MARSH: &str = "format = 2\nimports = ['wisp.toml']\nobjects.First.class = 'Wisp'";

const SCRIPT: &str = "local Wisp = {}
Wisp.functions = {
    flare = { 'power: f32' },
    linger = {}, flicker = {},
    feed = { 'amount: f32', remote = 'server' },
    beg = {},
}
function Wisp:tick(delta)
    if self:has_authority() then self.glow += delta end
end
function Wisp:begin_play() math.random()
    while true do
        wait(1.5)
        self.pulses += math.random(1000)
    end
end
function Wisp:note(text) table.insert(self.log, `{text} at {world.time()}`) end
function Wisp:flare(power)
    stand_in('flare', power)
    local charges, old = self.charges, self.log self.log = { 'lit' }
    self.charges, self.pulses = 0, math.random(1000)
    for charge = 1, charges do
        self:note(`charge {charge} of {power}`)
        wait(1.25)
    end
    self:note(`over after {next_frame() + #old}`)
end
function Wisp:linger() wait(2) self:note('lingered') end
function Wisp:flicker() expendable() wait(2) self:note('flickered') end
function Wisp:feed(amount) self.glow += amount end
function Wisp:beg() self:feed(100) end
return Wisp";

fn files() -> MemoryFiles {
    let files = MemoryFiles::new();
    for (path, text) in [("wisp.toml", CLASSES), ("marsh.toml", MARSH), ("wisp.luau", SCRIPT)] {
        files.insert(path, text);
    }
    files
}

fn store(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects
}

struct Game {
    objects: Box<Objects>,
    world: Obj<World>,
}

impl Game {
    fn new(files: &MemoryFiles) -> Game {
        let mut objects = store(files);
        let world = World::create(&mut objects);
        world.load_level(&mut objects, "marsh.toml").unwrap();
        world.start_play(&mut objects);
        Game { objects, world }
    }

    fn restored(files: &MemoryFiles, path: &str) -> Game {
        let mut objects = store(files);
        let world = World::create(&mut objects);
        assert_eq!(world.restore_game(&mut objects, path).unwrap(), []);
        Game { objects, world }
    }

    fn wisp(&self) -> Obj<Actor> {
        self.world.actors(&self.objects).next().unwrap()
    }

    fn call(&mut self, function: &str, arguments: &[Value]) {
        self.objects.call_function(self.wisp(), function, arguments).unwrap();
    }

    fn play(&mut self, frames: usize) {
        (0..frames).for_each(|_| assert!(self.world.tick(&mut self.objects, 0.5)));
        assert_eq!(self.objects.take_script_errors(), []);
    }

    fn state(&self) -> [Value; 4] {
        ["glow", "log", "charges", "pulses"]
            .map(|name| self.objects.get_value(self.wisp(), name).unwrap())
    }

    fn log(&self) -> Vec<String> {
        self.objects.get_property(self.wisp(), "log").unwrap()
    }
}

#[test]
fn a_game_that_is_saved_in_any_frame_goes_on_as_the_uninterrupted_one() {
    let files = files();
    for (frames, path) in (0..12).zip(["slot.ucb", "slot.toml"].into_iter().cycle()) {
        let mut game = Game::new(&files);
        game.call("flare", &[Value::F32(4.0)]);
        game.play(frames);
        game.world.save_game(&game.objects, path).unwrap();
        let mut restored = Game::restored(&files, path);
        for _ in frames..12 {
            assert_eq!(restored.state(), game.state(), "saved after {frames} frames");
            game.play(1);
            restored.play(1);
        }
        assert_eq!(restored.log().len(), 5);
    }
}

#[test]
fn a_wait_that_nothing_starts_again_fails_the_save_unless_it_is_expendable() {
    let files = files();
    let mut game = Game::new(&files);
    game.call("flicker", &[]);
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    game.call("linger", &[]);
    let error = game.world.save_game(&game.objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("First") && error.contains("wisp.luau:28 "), "{error}");
}

#[test]
fn a_patched_function_starts_over_from_its_stand_in() {
    let files = files();
    let mut game = Game::new(&files);
    game.call("flare", &[Value::F32(4.0)]);
    game.play(3);
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    files.insert(
        "wisp.luau",
        SCRIPT.replace("local charges, old = self.charges,", "self:name() local charges, old = 1,"),
    );
    let mut restored = Game::restored(&files, "slot.ucb");
    restored.play(6);
    assert_eq!(restored.log(), ["lit", "charge 1 of 4 at 1.5", "over after 3.5 at 3.5"]);
}

#[test]
fn a_waiting_function_goes_on_with_its_new_object_when_its_level_is_back() {
    let mut game = Game::new(&files());
    game.call("linger", &[]);
    game.play(2);
    let before = game.wisp();
    game.world.stream_out(&mut game.objects, "marsh").unwrap();
    game.play(4);
    game.objects.collect_garbage();
    game.world.load_level(&mut game.objects, "marsh.toml").unwrap();
    game.play(4);
    assert_ne!(game.wisp(), before);
    assert!(matches!(&game.log()[..], [only] if only.starts_with("lingered")), "{:?}", game.log());
}

#[test]
fn random_numbers_go_on_as_they_were_when_a_level_is_back() {
    let (mut stayed, mut left) = (Game::new(&files()), Game::new(&files()));
    for _ in 0..4 {
        [&mut stayed, &mut left].into_iter().for_each(|game| game.play(4));
        assert_eq!(left.state(), stayed.state());
        left.world.stream_out(&mut left.objects, "marsh").unwrap();
        left.world.finish_streaming(&mut left.objects);
        left.play(3);
        left.world.load_level(&mut left.objects, "marsh.toml").unwrap();
    }
    assert_ne!(left.state()[3], Value::Int(0));
}

/// Plays a subclass of `parent` whose script has these functions, with a save in each frame that allows one.
/// Gives the log, and the number of saves.
#[track_caller]
fn restores_alike(parent: &str, functions: &str) -> (Vec<String>, usize) {
    let files = files();
    let marsh = format!(
        "{}\n[classes.Spark]\nparent = '{parent}'\nscript = 'spark.luau'\n\
         [classes.Ember]\nparent = 'Actor'\nscript = 'ember.luau'\nproperties.log.type = 'Vec<String>'",
        MARSH.replace("'Wisp'", "'Spark'")
    );
    files.insert("marsh.toml", marsh);
    let class = |functions: &str| {
        let note = "local function note(self, text) table.insert(self.log, text) end";
        format!("local Class = {{}} {note}\n{functions}\nreturn Class")
    };
    let base = "Class.functions = { burn = {} }
        function Class:burn() stand_in('burn') note(self, 'lit') wait(2) note(self, 'out') end
        function Class:begin_play() wait(1) note(self, 'warm') end";
    files.insert("ember.luau", class(base));
    files.insert("spark.luau", class(functions));
    let play = |frames| {
        let mut game = Game::new(&files);
        game.call("burn", &[]);
        game.play(frames);
        game
    };
    let (log, mut saves) = (play(8).log(), 0);
    for frames in 0..8 {
        let game = play(frames);
        if game.world.save_game(&game.objects, "slot.ucb").is_ok() {
            let mut restored = Game::restored(&files, "slot.ucb");
            restored.play(8 - frames);
            assert_eq!(restored.log(), log, "saved after {frames} frames");
            saves += 1;
        }
    }
    (log, saves)
}

#[derive(UClass, Default)]
struct Torch {
    #[base]
    actor: Actor,
    log: Vec<String>,
}

#[uvirtual(Torch)]
trait TorchHooks {
    #[ufunction]
    fn burn(this: &mut This<Self>) {
        Task::start(this, async |task| {
            task.stand_in("burn", ());
            task.with(|this| this.log.push("lit".into()));
            task.wait(2.0).await;
            task.with(|this| this.log.push("out".into()));
        });
    }
}

#[test]
fn an_override_that_calls_its_base_and_waits_runs_once_across_a_restore() {
    let burn = |first: &str, seconds: f32| {
        format!(
            "function Class:burn() {first} self:super_burn() wait({seconds}) note(self, 'tail') end"
        )
    };
    let (saved, log) =
        ("stand_in('burn')", |words: &str| Vec::from_iter(words.split(' ').map(String::from)));
    assert_eq!(restores_alike("Torch", &burn(saved, 0.5)), (log("lit tail out"), 8));
    assert_eq!(restores_alike("Torch", &burn("", 0.5)), (log("lit tail out"), 7));
    assert_eq!(restores_alike("Ember", &burn(saved, 0.5)), (log("lit tail warm out"), 8));
    assert_eq!(restores_alike("Ember", &burn(saved, 3.0)), (log("lit warm out tail"), 8));
    assert_eq!(restores_alike("Ember", &burn("", 0.5)), (log("lit tail warm out"), 7));
    for (seconds, expected) in [(0.5, "lit tail warm out"), (3.0, "lit warm out tail")] {
        let start = burn("", seconds).replace("burn", "begin_play");
        assert_eq!(restores_alike("Ember", &start), (log(expected), 8));
    }
}

#[cfg(feature = "net")]
#[test]
fn a_scripted_class_is_saved_restored_undone_and_replicated() {
    use uclass::net::{LinkConditions, ServerConfig, Simulation};

    let files = files();
    let mut game = Game::new(&files);
    game.play(4);
    game.world.save_game(&game.objects, "slot.ucb").unwrap();

    let mut game = Game::restored(&files, "slot.ucb");
    let (wisp, glow) =
        (game.wisp(), |objects: &Objects, wisp| objects.get_property::<f32>(wisp, "glow").unwrap());
    assert_eq!(glow(&game.objects, wisp), 2.0);

    game.objects.transaction("Beg", |objects| objects.call_function(wisp, "beg", &[])).unwrap();
    assert_eq!(glow(&game.objects, wisp), 102.0);
    game.objects.undo().unwrap();
    assert_eq!(glow(&game.objects, wisp), 2.0);

    let mut network = Simulation::new(game.objects, game.world, ServerConfig::default()).unwrap();
    network.join(store(&files), LinkConditions::BAD).unwrap();
    network.settle().unwrap();
    wisp.set_owning_client(&mut network.objects, Some(network.clients[0].id)).unwrap();
    network.settle().unwrap();
    let client = &mut network.clients[0];
    let copy = client.world.actors::<Actor>(&client.objects).next().unwrap();
    assert_eq!(glow(&client.objects, copy), 2.0);

    // The client's script calls a function that runs on the server.
    client.objects.call_function(copy, "beg", &[]).unwrap();
    assert_eq!(glow(&client.objects, copy), 2.0);
    network.settle().unwrap();
    assert_eq!([glow(&network.objects, wisp), glow(&network.clients[0].objects, copy)], [102.0; 2]);
}

#[test]
fn a_level_whose_script_was_faulty_streams_in_once_that_is_mended() {
    let (files, (mut objects, world)) = (files(), World::for_test());
    objects.set_file_source(files.clone());
    for (script, actors) in [("oops(", 0), (SCRIPT, 1)] {
        files.insert("wisp.luau", script);
        world.stream_in(&mut objects, uclass::LevelRequest::file("marsh.toml")).unwrap();
        while let uclass::Streamed::Coming(_) = world.level_status(&objects, "marsh") {
            world.tick(&mut objects, 0.5);
        }
        assert_eq!(world.actors::<Actor>(&objects).len(), actors);
        assert_eq!(objects.find_class("game.Wisp").is_ok(), actors == 1);
    }
}

#[test]
fn a_patch_that_only_moves_the_first_wait_restores_with_no_warning() {
    let files = files();
    let mut game = Game::new(&files);
    game.play(2);
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    files.insert("wisp.luau", format!("-- A wisp.\n{SCRIPT}"));
    let mut restored = Game::restored(&files, "slot.ucb");
    [&mut game, &mut restored].into_iter().for_each(|game| game.play(1));
    assert_eq!(restored.state(), game.state());

    game.call("linger", &[]);
    let refusal = game.world.save_game(&game.objects, "slot.ucb").unwrap_err().to_string();
    assert!(refusal.contains("call `stand_in` with the name of a declared function"), "{refusal}");
}

#[test]
fn a_helper_that_a_waiting_loop_calls_follows_a_reload() {
    let script = |pulses: u32| {
        format!(
            "local Wisp = {{}}
            function Wisp:begin_play() while true do wait(0.5) self:step() end end
            function Wisp:step() self.pulses = {pulses} end
            return Wisp"
        )
    };
    let files = files();
    files.insert("wisp.luau", script(1));
    let mut game = Game::new(&files);
    game.play(2);
    files.insert("wisp.luau", script(2));
    game.objects.reload_file("wisp.luau").unwrap();
    game.play(1);
    assert_eq!(game.objects.get_property::<u32>(game.wisp(), "pulses"), Ok(2));
}
