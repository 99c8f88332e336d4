//! Saving and restoring a game, beside loading its level into a playing world.

use anyhow::Result;
use uclass::MemoryFiles;
use uclass::prelude::*;

use super::{FILE, check, forest, new_game, play};
use crate::contest::{Contestant, millis, time};

const ACTORS: usize = 10_000;
const SLOT: &str = "slot.ucb";

pub fn save() -> Result<Vec<Contestant>> {
    let files = forest(ACTORS)?;
    let level = level(files.clone());
    let save = move || {
        let elapsed = save_played_game(&files)?;
        restore_into_new_store(&files).map(|_| elapsed)
    };
    Ok(vec![Contestant::new("uclass", save), level])
}

pub fn restore() -> Result<Vec<Contestant>> {
    let files = forest(ACTORS)?;
    let level = level(files.clone());
    save_played_game(&files)?;
    Ok(vec![Contestant::new("uclass", move || restore_into_new_store(&files)), level])
}

fn level(files: MemoryFiles) -> Contestant {
    Contestant::new("level", move || {
        let (mut objects, world) = new_game(&files);
        let (elapsed, loaded) = time(&mut *objects, |objects| world.load_level(objects, FILE));
        loaded?;
        check(&objects, world, ACTORS, false)?;
        Ok(millis(elapsed))
    })
}

/// Gives the milliseconds of the save, which is the game's first.
fn save_played_game(files: &MemoryFiles) -> Result<f64> {
    let (mut objects, world) = new_game(files);
    world.load_level(&mut objects, FILE)?;
    play(&mut objects, world)?;
    let (elapsed, saved) = time(&mut *objects, |objects| world.save_game(objects, SLOT));
    saved?;
    Ok(millis(elapsed))
}

/// Gives the milliseconds of the restore.
fn restore_into_new_store(files: &MemoryFiles) -> Result<f64> {
    let (mut objects, world) = new_game(files);
    let (elapsed, restored) = time(&mut *objects, |objects| world.restore_game(objects, SLOT));
    restored?;
    check(&objects, world, ACTORS, true)?;
    Ok(millis(elapsed))
}
