//! Whether replacing one actor costs more in a large level than in a small one.

use anyhow::{Result, ensure};
use uclass::prelude::*;

use crate::contest::{Contestant, nanos_each, time};
use crate::payload::{self, Body};

const REPLACEMENTS: usize = 10_000;

#[derive(UClass, Default)]
struct Prop {
    #[base]
    actor: Actor,
    body: Body,
}

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![replacing("level_1m", 1_000_000)?, replacing("level_1k", 1_000)?])
}

/// The victims are random, as the newest actor is the one that any list removes quickly.
fn replacing(name: &'static str, size: usize) -> Result<Contestant> {
    let (mut objects, world) = World::for_test();
    let spawn = move |objects: &mut Objects| world.spawn::<Prop>(objects, Transform::IDENTITY);
    let mut actors = (0..size).map(|_| spawn(&mut objects)).collect::<Result<Vec<_>, _>>()?;
    let mut rng = payload::rng();

    Ok(Contestant::new(name, move || {
        let (elapsed, outcome) = time(&mut objects, |objects| -> Result<()> {
            for _ in 0..REPLACEMENTS {
                let victim = &mut actors[rng.usize(..size)];
                victim.destroy(objects);
                *victim = spawn(objects)?;
            }
            Ok(())
        });
        outcome?;

        let dropped = objects.collect_garbage().dropped;
        ensure!(dropped == REPLACEMENTS, "{dropped} actors were dropped");
        let in_level = world.actors::<Prop>(&objects).count();
        ensure!(in_level == size, "the level holds {in_level} actors");
        ensure!(actors.iter().all(|actor| actor.is_valid(&objects)), "a wrong actor is gone");
        Ok(nanos_each(elapsed, REPLACEMENTS))
    }))
}
