//! One overridden tick on actors of four classes.

pub mod for_each;
pub mod parallel;

use std::hint::black_box;

use anyhow::{Result, ensure};
use bevy_ecs::entity::Entity;
use bevy_ecs::query::{Changed, QueryState};
use uclass::ObjectChange;
use uclass::extend::ChangeReader;

use crate::contest::{Contestant, nanos_each, time};
use crate::payload::Body;

const CLASSES: usize = 4;
const FRAMES: usize = 10;

/// A power of two, so that sums are exact.
const DELTA: f32 = 1.0 / 64.0;

pub fn contestants(count: usize) -> Result<Vec<Contestant>> {
    Ok(vec![uclass(count, false)?, floor(count), bevy(count, false)])
}

/// After each frame, a reader goes through the handles of the actors that have changed.
pub fn watched(count: usize) -> Result<Vec<Contestant>> {
    Ok(vec![uclass(count, true)?, bevy(count, true)])
}

/// How many handles a reader has seen, and their sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Seen(usize, u64);

impl Seen {
    #[inline]
    fn and(self, handle: u64) -> Seen {
        Seen(self.0 + 1, self.1.wrapping_add(handle))
    }
}

/// The work of a tick. Each class has a field of its own, so a wrong dispatch shows.
#[inline]
fn advance<const CLASS: usize>(body: &mut Body, delta: f32) {
    body[CLASS] += delta;
}

fn uclass(count: usize, is_watched: bool) -> Result<Contestant> {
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
    let all = actors.iter().fold(Seen::default(), |seen, (_, actor)| seen.and(actor.to_bits()));
    let reader = is_watched.then(|| ChangeReader::new(&mut objects));
    let mut changes = Vec::new();
    let frame = move |objects: &mut Box<Objects>, delta| {
        assert!(world.tick(objects, delta), "the world refused to tick");
        if let Some(reader) = &reader {
            let add = |seen: Seen, change: &ObjectChange| match change {
                ObjectChange::Changed(actor) => seen.and(actor.to_bits()),
                _ => seen,
            };
            reader.read_into(objects, &mut changes);
            assert_eq!(changes.iter().fold(Seen::default(), add), all);
        }
    };
    Ok(ticking("uclass", count, objects, frame, move |objects| {
        actors.iter().map(|&(class, actor)| (class, objects[actor].body)).collect()
    }))
}

/// A plain loop over an array for each class.
fn floor(count: usize) -> Contestant {
    fn run<const CLASS: usize>(classes: &mut [Vec<Body>; CLASSES], delta: f32) {
        classes[CLASS].iter_mut().for_each(|body| advance::<CLASS>(body, delta));
    }

    let classes = [(); CLASSES].map(|()| vec![Body::default(); count / CLASSES]);
    let frame = |classes: &mut _, delta| {
        [run::<0>, run::<1>, run::<2>, run::<3>].iter().for_each(|run| run(classes, delta));
    };
    ticking("floor", count, classes, frame, |classes| {
        (0..CLASSES)
            .flat_map(|class| classes[class].iter().map(move |&body| (class, body)))
            .collect()
    })
}

fn bevy(count: usize, is_watched: bool) -> Contestant {
    use bevy_ecs::world::World;

    #[derive(bevy_ecs::component::Component, Default)]
    struct Mover<const CLASS: usize>(Body);

    /// The queries of one class, with no schedule around them.
    struct System<const CLASS: usize> {
        movers: QueryState<&'static mut Mover<CLASS>>,
        changed: QueryState<Entity, Changed<Mover<CLASS>>>,
        all: Seen,
    }

    impl<const CLASS: usize> System<CLASS> {
        fn new(world: &mut World, count: usize) -> Self {
            let all = world
                .spawn_batch((0..count / CLASSES).map(|_| Mover::<CLASS>::default()))
                .fold(Seen::default(), |seen, entity| seen.and(entity.to_bits()));
            System { movers: world.query(), changed: world.query_filtered(), all }
        }

        fn run(&mut self, world: &mut World, delta: f32) {
            self.movers.iter_mut(world).for_each(|mut mover| advance::<CLASS>(&mut mover.0, delta));
        }

        fn read(&mut self, world: &World) {
            let add = |seen: Seen, entity: Entity| seen.and(entity.to_bits());
            assert_eq!(self.changed.iter(world).fold(Seen::default(), add), self.all);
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
        if is_watched {
            first.read(world);
            second.read(world);
            third.read(world);
            fourth.read(world);
            world.clear_trackers();
        }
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
