//! Native classes for scripts to derive from, and a game that plays such scripts.

use std::collections::BTreeMap;

use uclass_actor::prelude::*;
use uclass_asset::{Diagnostic, FileError, FileExt, MemoryFiles};
use uclass_core::Value;
use uclass_core::prelude::*;
use uclass_data::{RowRef, TagSet, tags};
use uclass_script::{ScriptError, ScriptExt};

tags! {
    pub FIRE = "Damage.Fire";
    pub FROST = "Damage.Frost";
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Shell {
    pub weight: f32,
    pub marks: Vec<u8>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub enum Stance {
    #[default]
    Idle,
    Watching {
        range: f32,
    },
}

#[derive(Property, Clone, Debug, Default)]
pub struct Ammo {
    pub price: u32,
}

/// Guards a gate.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Sentry {
    #[base]
    pub actor: Actor,
    pub native_ticks: u32,
    #[uproperty(expose_on_spawn)]
    pub shots: u32,
    pub log: Vec<String>,
    pub chamber: Shell,
    pub rack: Vec<Shell>,
    pub spare: Option<Shell>,
    pub stock: BTreeMap<String, u32>,
    pub stance: Stance,
    pub aim: [f32; 3],
    pub rival: Obj<Sentry>,
    pub allies: Vec<Obj<Sentry>>,
    pub wounds: TagSet,
    pub ammo: RowRef<Ammo>,
    pub alarmed: Event<(u32, String)>,
    pub serial: u64,
    #[uproperty(read_only)]
    pub rank: u8,
}

#[uoverride]
impl ActorHooks for Sentry {
    fn tick(this: &mut This<Self>, _: f32) {
        this.native_ticks += 1;
    }
}

#[uvirtual(Sentry)]
pub trait SentryHooks {
    #[ufunction]
    fn damage(this: &This<Self>, distance: f32) -> f32 {
        let _ = this;
        100.0 / distance
    }

    #[ufunction]
    fn reload(this: &mut This<Self>, depth: u32) {}
}

#[umethods]
impl Sentry {
    /// Fires that many rounds.
    #[ufunction]
    pub fn fire(this: &mut This<Self>, rounds: u32) -> u32 {
        this.shots += rounds;
        this.shots
    }

    #[ufunction]
    fn is_spent(this: &This<Self>) -> bool {
        this.shots > 9
    }

    #[ufunction]
    fn relay(this: &mut This<Self>, depth: u32) {
        this.reload(depth);
    }

    #[ufunction]
    fn misfire(_this: &mut This<Self>) {
        panic!("misfire");
    }

    #[ufunction]
    fn sweep(this: &mut This<Self>) {
        this.objects_mut().collect_garbage();
    }
}

#[uinterface]
pub trait Usable {
    #[ufunction]
    fn interact(this: &mut This<Self>, strength: u32) -> String;
}

pub const TURRET: &str = r#"format = 2
[classes.Turret]
parent = "Sentry"
script = "turret.luau"
properties.heat = { type = "f32", default = 0.0 }
"#;

/// A script whose `body` starts on its second line.
pub fn script(body: &str) -> String {
    format!("local Turret = {{}}\n{}\nreturn Turret\n", body.trim())
}

pub struct Game {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    pub files: MemoryFiles,
}

impl Game {
    /// Has the files of the class `Turret`, and has not loaded them.
    pub fn unloaded(body: &str) -> Game {
        let ((mut objects, world), files) = (World::for_test(), MemoryFiles::new());
        files.insert("turret.toml", TURRET);
        files.insert("turret.luau", script(body));
        objects.set_file_source(files.clone());
        Game { objects, world, files }
    }

    pub fn with_turret(body: &str) -> (Game, Obj<Sentry>) {
        let mut game = Game::unloaded(body);
        game.load("turret.toml").unwrap();
        let turret = game.spawn("Turret");
        (game, turret)
    }

    /// A turret whose function `run` has these lines, from the third of its script on.
    pub fn running(lines: &str) -> (Game, Obj<Sentry>) {
        Game::with_turret(&format!(
            "Turret.functions = {{ run = {{}} }} function Turret:run()\n{}\nend",
            lines.trim()
        ))
    }

    pub fn load(&mut self, path: &str) -> Result<Vec<Diagnostic>, FileError> {
        self.objects.load_file(path).map(|loaded| loaded.warnings().to_vec())
    }

    pub fn edit(&mut self, path: &str, text: &str) -> Result<(), FileError> {
        self.files.insert(path, text);
        self.objects.reload_file(path).map(drop)
    }

    pub fn spawn(&mut self, class: &str) -> Obj<Sentry> {
        let class = self.objects.find_class(class).unwrap().cast(&self.objects).unwrap();
        self.world.spawn_with(&mut self.objects, SpawnParams::new().class(class)).unwrap()
    }

    /// Runs a frame, in which no script may fail.
    #[track_caller]
    pub fn tick(&mut self, delta: f32) {
        self.world.tick(&mut self.objects, delta);
        self.assert_no_errors();
    }

    #[track_caller]
    pub fn assert_no_errors(&mut self) {
        let errors =
            Vec::from_iter(self.objects.take_script_errors().iter().map(ToString::to_string));
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }

    #[track_caller]
    pub fn call(&mut self, object: Obj<Sentry>, name: &str, arguments: &[Value]) -> Value {
        self.objects
            .call_function(object, name, arguments)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    /// The first error of a call of `run`, which must fail.
    #[track_caller]
    pub fn failure(&mut self, object: Obj<Sentry>) -> ScriptError {
        assert!(self.objects.call_function(object, "run", &[]).is_err());
        self.objects.take_script_errors().remove(0)
    }

    pub fn heat(&self, object: Obj<Sentry>) -> f32 {
        self.objects.get_property(object, "heat").unwrap()
    }
}

/// Runs the lines on two turrets, since a member's second use takes another way than its first.
#[track_caller]
pub fn run(lines: &str) -> (Game, Obj<Sentry>) {
    let (mut game, first) = Game::running(lines);
    let second = game.spawn("Turret");
    for turret in [first, second] {
        game.call(turret, "run", &[]);
    }
    (game, second)
}

/// Checks that a line fails at its place, with a message that has `expected`.
#[track_caller]
pub fn refuses(line: &str, expected: &str) {
    let (mut game, turret) = Game::running(line);
    for _ in 0..2 {
        let error = game.failure(turret);
        assert!(error.message().contains(expected), "`{line}` gave: {error}");
        assert_eq!((error.file(), error.line()), ("turret.luau", 3), "{error}");
    }
}
