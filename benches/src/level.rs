//! Whether replacing one actor costs more in a large level than in a small one.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use uclass::prelude::*;

use crate::contest::{Contestant, nanos_each, time};
use crate::payload::{self, Body};

/// A round replaces this many actors, in waves.
const REPLACEMENTS: usize = 10_000;
const WAVE: usize = 1_000;

#[derive(UClass, Default)]
struct Prop {
    #[base]
    actor: Actor,
    body: Body,
}

/// Which actors a wave replaces. Never just the newest, which any list removes quickly.
#[derive(Clone, Copy)]
enum Victims {
    /// From all over the level, so that in a large one each is a few cache misses.
    Scattered,
    /// Neighbours from a random part of the level, in random order, and read just before.
    Cached,
}

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![
        replacing("level_1m", 1_000_000, Victims::Scattered)?,
        replacing("level_1k", 1_000, Victims::Scattered)?,
        replacing("cached_1m", 1_000_000, Victims::Cached)?,
        replacing("cached_1k", 1_000, Victims::Cached)?,
    ])
}

fn replacing(name: &'static str, size: usize, victims: Victims) -> Result<Contestant> {
    let (mut objects, world) = World::for_test();
    let spawn = move |objects: &mut Objects| world.spawn::<Prop>(objects, Transform::IDENTITY);
    let mut actors = (0..size).map(|_| spawn(&mut objects)).collect::<Result<Vec<_>, _>>()?;
    let mut rng = payload::rng();

    Ok(Contestant::new(name, move || {
        let mut total = Duration::ZERO;
        for _ in 0..REPLACEMENTS / WAVE {
            let wave = victims.choose(&objects, &actors, &mut rng);
            let (elapsed, outcome) = time(&mut objects, |objects| -> Result<()> {
                for &victim in &wave {
                    actors[victim].destroy(objects);
                    actors[victim] = spawn(objects)?;
                }
                Ok(())
            });
            outcome?;
            total += elapsed;
        }

        let dropped = objects.collect_garbage().dropped;
        ensure!(dropped == REPLACEMENTS, "{dropped} actors were dropped");
        let in_level = world.actors::<Prop>(&objects).count();
        ensure!(in_level == size, "the level holds {in_level} actors");
        ensure!(actors.iter().all(|actor| actor.is_valid(&objects)), "a wrong actor is gone");
        Ok(nanos_each(total, REPLACEMENTS))
    }))
}

impl Victims {
    /// Positions in `actors`.
    fn choose(
        self,
        objects: &Objects,
        actors: &[Obj<Prop>],
        rng: &mut fastrand::Rng,
    ) -> Vec<usize> {
        match self {
            Victims::Scattered => (0..WAVE).map(|_| rng.usize(..actors.len())).collect(),
            Victims::Cached => {
                let first = WAVE * rng.usize(..actors.len() / WAVE);
                for &actor in &actors[first..first + WAVE] {
                    let fields = objects[actor].owner;
                    black_box((fields, objects.outer(actor), actor.actor_status(objects)));
                }
                let mut wave: Vec<_> = (first..first + WAVE).collect();
                rng.shuffle(&mut wave);
                wave
            }
        }
    }
}
