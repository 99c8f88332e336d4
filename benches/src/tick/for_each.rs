//! Writing one field of every object of a class, which has four subclasses.

use super::{CLASSES, advance, ticking};
use crate::contest::Contestant;
use crate::payload::Body;

pub fn contestants(count: usize) -> Vec<Contestant> {
    vec![uclass(count), floor(count), hecs(count), bevy(count)]
}

fn uclass(count: usize) -> Contestant {
    use uclass::prelude::*;

    #[derive(UClass, Default)]
    struct Thing {
        body: Body,
    }

    macro_rules! subclasses {
        ($($name:ident),*) => {{
            $(
                #[derive(UClass, Default)]
                struct $name {
                    #[base]
                    thing: Thing,
                }
            )*
            [$((|objects| objects.create::<$name>().upcast()) as fn(&mut Objects) -> Obj<Thing>),*]
        }};
    }
    let makers: [_; CLASSES] = subclasses!(Rock, Tree, Bush, Fence);

    let mut objects = Objects::new();
    let things = Vec::from_iter(makers.iter().cycle().take(count).map(|make| make(&mut objects)));
    ticking(
        "uclass",
        count,
        objects,
        |objects, delta| {
            objects.iter_mut::<Thing>().for_each(|(_, thing)| advance::<0>(&mut thing.body, delta));
        },
        move |objects| things.iter().map(|&thing| (0, objects[thing].body)).collect(),
    )
}

fn floor(count: usize) -> Contestant {
    ticking(
        "floor",
        count,
        vec![Body::default(); count],
        |bodies, delta| bodies.iter_mut().for_each(|body| advance::<0>(body, delta)),
        |bodies| bodies.iter().map(|&body| (0, body)).collect(),
    )
}

/// What a subclass is to the peers.
#[derive(bevy_ecs::component::Component)]
struct Kind<const CLASS: usize>;

fn hecs(count: usize) -> Contestant {
    fn add<const CLASS: usize>(world: &mut hecs::World, count: usize) {
        world.spawn_batch((0..count / CLASSES).map(|_| (Body::default(), Kind::<CLASS>)));
    }

    let mut world = hecs::World::new();
    [add::<0>, add::<1>, add::<2>, add::<3>].iter().for_each(|add| add(&mut world, count));
    ticking(
        "hecs",
        count,
        world,
        |world, delta| {
            world.query_mut::<&mut Body>().into_iter().for_each(|body| advance::<0>(body, delta));
        },
        |world| world.query_mut::<&Body>().into_iter().map(|&body| (0, body)).collect(),
    )
}

fn bevy(count: usize) -> Contestant {
    use bevy_ecs::world::World;

    #[derive(bevy_ecs::component::Component, Default)]
    struct Thing(Body);

    fn add<const CLASS: usize>(world: &mut World, count: usize) {
        world.spawn_batch((0..count / CLASSES).map(|_| (Thing::default(), Kind::<CLASS>)));
    }

    let mut world = World::new();
    [add::<0>, add::<1>, add::<2>, add::<3>].iter().for_each(|add| add(&mut world, count));
    let mut things = world.query::<&mut Thing>();
    ticking(
        "bevy",
        count,
        world,
        move |world, delta| {
            things.iter_mut(world).for_each(|mut thing| advance::<0>(&mut thing.0, delta));
        },
        |world| world.query::<&Thing>().iter(world).map(|thing| (0, thing.0)).collect(),
    )
}
