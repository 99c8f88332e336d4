//! Timing spawns into a playing world.

use std::fmt;
use std::time::{Duration, Instant};

use uclass::prelude::*;

const ROUNDS: usize = 5;
const SPAWNS_PER_ROUND: u32 = 10_000;

pub struct SpawnRate {
    class: Class<Actor>,
    components: usize,
    median_round: Duration,
}

/// Times whole spawns of a `T`, from the copy of its template through `begin_play`.
pub fn measure<T: IsA<Actor>>(objects: &mut Objects) -> Result<SpawnRate, WorldError> {
    let mut rounds = [Duration::ZERO; ROUNDS];
    for round in &mut rounds {
        let world = World::create(objects);
        world.start_play(objects);
        let start = Instant::now();
        for _ in 0..SPAWNS_PER_ROUND {
            world.spawn::<T>(objects, Transform::IDENTITY)?;
        }
        *round = start.elapsed();
        world.destroy(objects);
        objects.collect_garbage();
    }
    rounds.sort();
    let components = objects.cdo::<T>().components::<Component>(objects).len();
    Ok(SpawnRate { class: Class::of::<T>(), components, median_round: rounds[ROUNDS / 2] })
}

impl fmt::Display for SpawnRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SpawnRate { class, components, median_round } = self;
        let per_second = f64::from(SPAWNS_PER_ROUND) / median_round.as_secs_f64();
        let build = if cfg!(debug_assertions) { ", in a debug build" } else { "" };
        write!(
            f,
            "{per_second:.0} actors a second: {class} with {components} components, through \
             begin_play\n  (median of {ROUNDS} rounds of {SPAWNS_PER_ROUND}{build})"
        )
    }
}
