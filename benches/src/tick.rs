//! One overridden tick on actors of four classes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bevy_ecs::query::QueryState;

use crate::contest::{Contestant, nanos_each, time};
use crate::payload::Body;

const CLASSES: usize = 4;
const FRAMES: usize = 10;

/// A power of two, so that sums are exact.
const DELTA: f32 = 1.0 / 64.0;

pub fn contestants(count: usize) -> Result<Vec<Contestant>> {
    Ok(vec![uclass(count)?, floor(count), bevy(count)])
}

/// The work of a tick. Each class has a field of its own, so a wrong dispatch shows.
#[inline]
fn advance<const CLASS: usize>(body: &mut Body, delta: f32) {
    body[CLASS] += delta;
}

fn uclass(count: usize) -> Result<Contestant> {
    use uclass::prelude::*;

    #[derive(UClass, Default)]
    struct Ticker {
        #[base]
        actor: Actor,
        body: Body,
    }

    // Classes cannot be generic.
    macro_rules! classes {
        ($($name:ident = $class:literal),*) => {$(
            #[derive(UClass, Default)]
            #[uclass(overrides(ActorHooks))]
            struct $name {
                #[base]
                ticker: Ticker,
            }

            #[uoverride]
            impl ActorHooks for $name {
                fn tick(this: &mut This<Self>, delta: f32) {
                    advance::<$class>(&mut this.body, delta);
                }
            }
        )*};
    }
    classes!(Walker = 0, Swimmer = 1, Flyer = 2, Digger = 3);

    let classes: [Class<Ticker>; CLASSES] = [
        Class::of::<Walker>(),
        Class::of::<Swimmer>(),
        Class::of::<Flyer>(),
        Class::of::<Digger>(),
    ];
    let (mut objects, world) = World::for_test();
    // The classes are spawned mixed, as in a game. Grouping them is the world's job.
    let mut actors = Vec::new();
    for class in (0..CLASSES).cycle().take(count) {
        let params = SpawnParams::<Ticker>::new().class(classes[class]);
        actors.push((class, world.spawn_with(&mut objects, params)?));
    }
    Ok(ticking(
        "uclass",
        count,
        objects,
        move |objects, delta| assert!(world.tick(objects, delta), "the world refused to tick"),
        move |objects| actors.iter().map(|&(class, actor)| (class, objects[actor].body)).collect(),
    ))
}

/// The actor of both peers.
#[derive(bevy_ecs::component::Component, Default)]
struct Mover<const CLASS: usize>(Body);

fn floor(count: usize) -> Contestant {
    trait Tick {
        fn tick(&mut self, delta: f32);
        fn state(&self) -> (usize, Body);
    }

    impl<const CLASS: usize> Tick for Mover<CLASS> {
        fn tick(&mut self, delta: f32) {
            advance::<CLASS>(&mut self.0, delta);
        }

        fn state(&self) -> (usize, Body) {
            (CLASS, self.0)
        }
    }

    fn group<const CLASS: usize>(count: usize) -> impl Iterator<Item = Box<dyn Tick>> {
        (0..count / CLASSES).map(|_| Box::new(Mover::<CLASS>::default()) as _)
    }

    let first_half = group::<0>(count).chain(group::<1>(count));
    let actors: Vec<_> = first_half.chain(group::<2>(count)).chain(group::<3>(count)).collect();
    ticking(
        "floor",
        count,
        actors,
        |actors, delta| actors.iter_mut().for_each(|actor| actor.tick(delta)),
        |actors| actors.iter().map(|actor| actor.state()).collect(),
    )
}

fn bevy(count: usize) -> Contestant {
    use bevy_ecs::world::World;

    /// The query of one class, with no schedule around it.
    struct System<const CLASS: usize>(QueryState<&'static mut Mover<CLASS>>);

    impl<const CLASS: usize> System<CLASS> {
        fn new(world: &mut World, count: usize) -> Self {
            world.spawn_batch((0..count / CLASSES).map(|_| Mover::<CLASS>::default()));
            Self(world.query())
        }

        fn run(&mut self, world: &mut World, delta: f32) {
            self.0.iter_mut(world).for_each(|mut mover| advance::<CLASS>(&mut mover.0, delta));
        }
    }

    fn states<const CLASS: usize>(world: &mut World) -> Vec<(usize, Body)> {
        world.query::<&Mover<CLASS>>().iter(world).map(|mover| (CLASS, mover.0)).collect()
    }

    let mut world = World::new();
    let mut first = System::<0>::new(&mut world, count);
    let mut second = System::<1>::new(&mut world, count);
    let mut third = System::<2>::new(&mut world, count);
    let mut fourth = System::<3>::new(&mut world, count);
    let frame = move |world: &mut World, delta| {
        first.run(world, delta);
        second.run(world, delta);
        third.run(world, delta);
        fourth.run(world, delta);
    };
    ticking("bevy", count, world, frame, |world| {
        [states::<0>(world), states::<1>(world), states::<2>(world), states::<3>(world)].concat()
    })
}

/// `states` gives the class and the body of every actor.
fn ticking<S: 'static>(
    name: &'static str,
    count: usize,
    mut subject: S,
    mut frame: impl FnMut(&mut S, f32) + 'static,
    states: impl Fn(&mut S) -> Vec<(usize, Body)> + 'static,
) -> Contestant {
    let mut clock = 0.0;
    Contestant::new(name, move || {
        let (elapsed, ()) = time(&mut subject, |subject| {
            (0..FRAMES).for_each(|_| frame(subject, black_box(DELTA)));
        });
        clock += FRAMES as f32 * DELTA;

        let states = states(&mut subject);
        ensure!(states.len() == count, "{} actors are left", states.len());
        for (class, body) in states {
            let mut expected = Body::default();
            expected[class] = clock;
            ensure!(body == expected, "an actor of class {class} did not tick once a frame");
        }
        Ok(nanos_each(elapsed, FRAMES * count))
    })
}
