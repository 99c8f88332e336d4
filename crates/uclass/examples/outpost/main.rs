//! A game whose enemies are only TOML and Luau, and which picks up an edit of a script while it runs.
//!
//! `cargo run -p uclass --example outpost --features script,watch` plays a temporary copy of the files beside this
//! one, and edits that copy itself. With a folder as its argument, it plays that for a minute in real time
//! and leaves the editing to you.

use std::error::Error;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use uclass::prelude::*;
use uclass::{Folder, Watcher};

const FILES: [(&str, &str); 5] = [
    ("outpost.toml", include_str!("data/outpost.toml")),
    ("raider.luau", include_str!("data/raider.luau")),
    ("sapper.luau", include_str!("data/sapper.luau")),
    ("camp.luau", include_str!("data/camp.luau")),
    ("steering.luau", include_str!("data/steering.luau")),
];

const DELTA: f32 = 1.0 / 20.0;

/// What the enemies attack: the one class that is written in Rust.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Tower {
    #[base]
    actor: Actor,
    damage_taken: u32,
    kills: u32,
}

#[umethods]
impl Tower {
    #[ufunction]
    fn take_damage(this: &mut This<Self>, amount: u32) {
        this.damage_taken += amount;
    }
}

/// What a tower can shoot. Only scripts implement it.
#[uinterface]
trait Target {
    /// Tells whether that has killed it.
    #[ufunction]
    fn hit(this: &mut This<Self>, damage: u32) -> bool;
}

#[uoverride]
impl ActorHooks for Tower {
    fn begin_play(this: &mut This<Self>) {
        let shoot = |this: &mut This<Self>| {
            let oldest = this.world().actors_with_interface::<dyn Target>(this).first().copied();
            if oldest.is_some_and(|target| target.hit(this, 4) == Ok(true)) {
                this.kills += 1;
            }
        };
        this.world()
            .set_repeating_timer(this, this.handle(), 1.0, shoot)
            .expect("it is in a world");
    }
}

struct Game {
    objects: Box<Objects>,
    world: Obj<World>,
    tower: Obj<Tower>,
    watcher: Watcher,
}

impl Game {
    fn open(folder: &Path) -> Result<Game, Box<dyn Error>> {
        let mut objects = Objects::new();
        objects.set_file_source(Folder::new(folder));
        let world = World::create(&mut objects);
        world.load_level(&mut objects, "outpost.toml")?;
        world.start_play(&mut objects);
        let tower = world.actors(&objects).next().ok_or("the level has no tower")?;
        Ok(Game { objects, world, tower, watcher: Watcher::new()? })
    }

    /// Tells whether a file has been reloaded.
    fn frame(&mut self) -> bool {
        let reloads = self.watcher.apply(&mut self.objects);
        reloads.iter().for_each(|reload| println!("{reload}"));
        self.world.tick(&mut self.objects, DELTA);
        self.objects.take_script_errors().iter().for_each(|error| eprintln!("{error}"));
        reloads.iter().any(|reload| reload.outcome.is_ok())
    }

    /// Plays for so many seconds, and gives the damage that the tower has taken in those.
    fn play(&mut self, seconds: f32, pause: Duration) -> u32 {
        let before = self.objects[self.tower].damage_taken;
        for _ in 0..(seconds / DELTA).round() as u32 {
            self.frame();
            thread::sleep(pause);
        }
        let Tower { damage_taken, kills, .. } = self.objects[self.tower];
        let enemies = self.world.actors_with_interface::<dyn Target>(&self.objects).len();
        println!(
            "The tower has taken {damage_taken} damage and killed {kills}; {enemies} enemies are left"
        );
        damage_taken - before
    }
}

/// Gives the damage of twenty seconds before and after an edit that makes the enemies flee.
fn play_with_an_edit() -> Result<[u32; 2], Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
    let mut game = Game::open(folder.path())?;
    let before = game.play(20.0, Duration::ZERO);

    let raider = folder.path().join("raider.luau");
    fs::write(
        &raider,
        fs::read_to_string(&raider)?.replace("local BRAVE = true", "local BRAVE = false"),
    )?;
    // The watcher looks at the disk by the clock, so these frames take their real time.
    let is_reloaded = (0..400).any(|_| {
        thread::sleep(Duration::from_secs_f32(DELTA));
        game.frame()
    });
    if !is_reloaded {
        return Err("the edit was not picked up".into());
    }
    // A sapper whose fuse is burning finishes on the old code.
    game.play(3.0, Duration::ZERO);
    Ok([before, game.play(20.0, Duration::ZERO)])
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(folder) = std::env::args_os().nth(1) {
        let mut game = Game::open(folder.as_ref())?;
        (0..30).for_each(|_| _ = game.play(2.0, Duration::from_secs_f32(DELTA)));
        return Ok(());
    }
    match play_with_an_edit()? {
        [before, 0] if before > 0 => {
            println!("The enemies did {before} damage before the edit, and none after it");
            Ok(())
        }
        damage => Err(format!("the edit has not stopped the attack: {damage:?}").into()),
    }
}

#[test]
fn the_enemies_attack_until_their_script_is_edited() {
    let [before, after] = play_with_an_edit().unwrap();
    assert!(before >= 20 && after == 0, "{before} and then {after}");
}
