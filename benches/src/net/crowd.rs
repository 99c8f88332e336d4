//! 100 clients among 50,000 actors, of which each sees about one in a hundred, with default settings.
//!
//! The contestant `world` is the same game with no server.

use std::collections::HashMap;

use anyhow::{Context as _, Result, ensure};
use uclass::net::{ClientId, ServerConfig};
use uclass::prelude::*;

use super::loopback::{DELTA, Loopback};
use crate::contest::{Contestant, millis, time};

const ACTORS: usize = 50_000;
const CLIENTS: usize = 100;
/// The first actors walk, and the first of those are the players'.
const WALKERS: usize = ACTORS / 10;
/// The side of the square that they start in, in metres.
const SIDE: f32 = 2000.0;
const SIGHT: f32 = 110.0;
const SPEED: f32 = 6.0;
const FRAMES_IN_A_ROUND: usize = 60;

#[derive(UClass, Default)]
#[uclass(replicated(distance = SIGHT))]
struct Villager {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    number: u32,
    #[uproperty(replicated)]
    health: u32,
}

/// An actor, and how far it goes in a frame.
type Walker = (Obj<Villager>, [f32; 3]);

/// Milliseconds for a frame of the server.
pub fn frame() -> Result<Vec<Contestant>> {
    let (objects, world, walkers) = village()?;
    let mut loopback = serve(objects, world, &walkers)?;
    let served = Contestant::new("uclass", move || play(&mut loopback, world, &walkers));

    let (mut objects, world, walkers) = village()?;
    let alone = Contestant::new("world", move || {
        let (elapsed, walked) = time(&mut *objects, |objects| {
            (0..FRAMES_IN_A_ROUND).try_for_each(|_| {
                walk(objects, &walkers)?;
                world.tick(objects, DELTA);
                anyhow::Ok(())
            })
        });
        walked.map(|()| millis(elapsed) / FRAMES_IN_A_ROUND as f64)
    });
    Ok(vec![served, alone])
}

/// The megabytes on the server's heap after a second of play. They are the same in every round.
pub fn memory() -> Result<Vec<Contestant>> {
    let before = alloc_metrics::thread_metrics();
    let megabytes = || (alloc_metrics::thread_metrics() - before).allocated_bytes as f64 / 1e6;
    let (objects, world, walkers) = village()?;
    let alone = megabytes();
    let mut loopback = serve(objects, world, &walkers)?;
    play(&mut loopback, world, &walkers)?;
    loopback.clients = Vec::new();
    let served = megabytes();
    Ok(vec![
        Contestant::new("uclass", move || Ok(served)),
        Contestant::new("world", move || Ok(alone)),
    ])
}

fn village() -> Result<(Box<Objects>, Obj<World>, Vec<Walker>)> {
    let ((mut objects, world), mut random) = (World::for_test(), fastrand::Rng::with_seed(1));
    let mut walkers = Vec::new();
    for number in 0..ACTORS as u32 {
        let place = Transform::from_location([random.f32() * SIDE, random.f32() * SIDE, 0.0]);
        let villager = world.spawn::<Villager>(&mut objects, place)?;
        (objects[villager].number, objects[villager].health) = (number, 1 + number % 100);
        if walkers.len() < WALKERS {
            let (sine, cosine) = (random.f32() * std::f32::consts::TAU).sin_cos();
            walkers.push((villager, [cosine * SPEED * DELTA, sine * SPEED * DELTA, 0.0]));
        }
    }
    Ok((objects, world, walkers))
}

fn serve(objects: Box<Objects>, world: Obj<World>, walkers: &[Walker]) -> Result<Loopback> {
    let mut loopback = Loopback::new(objects, world, ServerConfig::default(), CLIENTS)?;
    loopback.settle()?;
    for (number, (player, _)) in (0..).zip(&walkers[..CLIENTS]) {
        player.set_owning_client(&mut loopback.objects, Some(ClientId(number)))?;
    }
    loopback.settle()?;
    Ok(loopback)
}

fn walk(objects: &mut Objects, walkers: &[Walker]) -> Result<()> {
    Ok(walkers.iter().try_for_each(|&(walker, step)| walker.add_actor_offset(objects, step))?)
}

/// Gives the mean time of a round's frames.
fn play(loopback: &mut Loopback, world: Obj<World>, walkers: &[Walker]) -> Result<f64> {
    let mut total = 0.0;
    for _ in 0..FRAMES_IN_A_ROUND {
        total += millis(loopback.frame(|objects| walk(objects, walkers))?.elapsed);
    }
    check(loopback, world)?;
    Ok(total / FRAMES_IN_A_ROUND as f64)
}

/// Each client has all that is well in sight as it is now, and nothing that is well out of sight.
fn check(loopback: &Loopback, world: Obj<World>) -> Result<()> {
    let truth = villagers(&loopback.objects, world)?;
    for (player, remote) in (0..).zip(&loopback.clients) {
        let (seen, (_, [x, y, _])) = (villagers(&remote.objects, remote.world)?, truth[&player]);
        for (number, state @ (_, place)) in &truth {
            let distance = (place[0] - x).hypot(place[1] - y);
            let is_right = match seen.get(number) {
                Some(copy) => copy == state && distance < SIGHT * 1.5,
                None => distance > SIGHT * 0.95,
            };
            ensure!(is_right, "client {player} is wrong about actor {number}, {distance} m away");
        }
    }
    Ok(())
}

/// The health and the place of each, by its number.
fn villagers(objects: &Objects, world: Obj<World>) -> Result<HashMap<u32, (u32, [f32; 3])>> {
    let entry = |villager: Obj<Villager>| {
        let place = villager.actor_location(objects).context("an actor has no place")?;
        Ok((objects[villager].number, (objects[villager].health, place)))
    };
    world.actors(objects).map(entry).collect()
}
