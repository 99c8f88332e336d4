//! Whole frames, the collector's default slices included, while a large level streams in and out.

use std::time::Duration;

use anyhow::{Result, ensure};
use uclass::prelude::*;
use uclass::{MemoryFiles, StreamBudget};

use super::{FILE, LEVEL, check, forest, new_game, play};
use crate::contest::{Contestant, millis, percentile, time};

const ACTORS: usize = 50_000;
const BUDGET: Duration = Duration::from_millis(2);

/// How often a round brings the level in and takes it out. From the second time on the world
/// remembers it, and has the last one's objects to collect.
const VISITS: usize = 3;

pub fn contestants() -> Result<Vec<Contestant>> {
    let files = forest(ACTORS)?;
    Ok(vec![
        Contestant::new("uclass", move || round(&files)),
        Contestant::new("floor", || Ok(millis(BUDGET))),
    ])
}

/// The 99th percentile of the frames, in milliseconds.
fn round(files: &MemoryFiles) -> Result<f64> {
    let ((mut objects, world), mut frames) = (new_game(files), Vec::new());
    world.set_streaming_budget(&mut objects, StreamBudget::time(BUDGET));
    for visit in 0..VISITS {
        world.stream_in(&mut objects, FILE)?;
        run_frames(&mut objects, world, &mut frames);
        check(&objects, world, ACTORS, visit > 0)?;
        play(&mut objects, world)?;
        world.stream_out(&mut objects, LEVEL)?;
        run_frames(&mut objects, world, &mut frames);
        ensure!(objects.len() < 100, "{} objects are left", objects.len());
    }
    Ok(percentile(&mut frames, 99))
}

/// Leaves out the short frames, which only wait for the file and would water the percentile down.
fn run_frames(objects: &mut Objects, world: Obj<World>, frames: &mut Vec<f64>) {
    while world.is_streaming(objects) {
        let (elapsed, _) = time(objects, |objects| world.tick(objects, 1.0 / 60.0));
        if elapsed < BUDGET / 2 {
            std::thread::sleep(BUDGET);
        } else {
            frames.push(millis(elapsed));
        }
    }
}
