//! A walk through nine cells that stream in and out. Halfway the game is saved, and a second process
//! resumes it. Both must end alike.
//!
//! ```text
//! cargo run -p uclass --example open_world
//! ```
//!
//! `map.rs` asks for the cells around the walker. She empties chests, leaves cairns, and pulls a lever
//! in the village that opens a gate in the keep, long after both have streamed out.

#![forbid(unsafe_code)]

mod actors;
mod map;

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};

use uclass::Folder;
use uclass::prelude::*;

use actors::Walker;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The village and the keep are both out by then.
const SAVE_AFTER_STOPS: usize = 6;

/// The village's chest, one in each meadow, and the treasure behind the gate. None fills up again.
const ALL_COINS: u32 = 3 + 7 * 5 + 100;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const MOST_FRAMES: usize = 10_000;

fn main() -> Result {
    let mut objects = Objects::new();
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/open_world");
    objects.set_file_source(Folder::new(assets));
    let world = World::create(&mut objects);
    match &Vec::from_iter(env::args_os().skip(1))[..] {
        [] => play(&mut objects, world),
        [flag, slot] if flag == "--resume" => resume(&mut objects, world, slot.as_ref()),
        _ => Err("usage: open_world [--resume SAVE]".into()),
    }
}

fn play(objects: &mut Objects, world: Obj<World>) -> Result {
    let folder = tempfile::tempdir()?;
    let slot = folder.path().join("halfway.ucb");
    world.start_play(objects);
    let walker = world.spawn::<Walker>(objects, Transform::IDENTITY)?;
    walk_until(objects, walker, |walker| walker.diary.len() == SAVE_AFTER_STOPS)?;
    world.request_save(objects, &slot)?;
    world.tick(objects, FRAME_SECONDS);
    world.take_request_outcomes(objects).into_iter().try_for_each(|save| save.result.map(drop))?;
    let diary = walk_to_the_end(objects, walker)?;
    print!("{diary}");

    let mut second = Command::new(env::current_exe()?);
    let resumed = second.arg("--resume").arg(&slot).stderr(Stdio::inherit()).output()?;
    let resumed_diary = String::from_utf8(resumed.stdout)?;
    if !resumed.status.success() || resumed_diary != diary {
        return Err(format!("the second process ended otherwise:\n{resumed_diary}").into());
    }
    println!("A second process resumed after stop {SAVE_AFTER_STOPS}, and ended the same way.");
    Ok(())
}

fn resume(objects: &mut Objects, world: Obj<World>, slot: &Path) -> Result {
    world.restore_game(objects, slot)?;
    let walker = world.actors::<Walker>(objects).next().ok_or("the save has no walker")?;
    print!("{}", walk_to_the_end(objects, walker)?);
    Ok(())
}

/// Gives her diary.
fn walk_to_the_end(objects: &mut Objects, walker: Obj<Walker>) -> Result<String> {
    walk_until(objects, walker, Walker::has_arrived)?;
    let Walker { coins, diary, .. } = &objects[walker];
    let diary = format!("{}\nShe has {coins} coins.\n", diary.join("\n"));
    if *coins == ALL_COINS { Ok(diary) } else { Err(format!("{diary}That is wrong.").into()) }
}

fn walk_until(objects: &mut Objects, walker: Obj<Walker>, is_there: fn(&Walker) -> bool) -> Result {
    for _ in 0..MOST_FRAMES {
        if is_there(&objects[walker]) {
            return Ok(());
        }
        walker.world(objects).tick(objects, FRAME_SECONDS);
    }
    Err("the walker is stuck".into())
}
