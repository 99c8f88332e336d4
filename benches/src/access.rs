//! Reading one field by handle, in random order.

use std::hint::black_box;

use anyhow::ensure;
use bevy_ecs::component::Component;
use slotmap::SlotMap;
use uclass::{Objects, UClass};

use crate::contest::{Contestant, nanos_each, time};
use crate::payload::{self, Body};

/// A round reads all objects again until it has made this many reads.
const READS: usize = 1_000_000;

pub fn contestants(count: usize) -> Vec<Contestant> {
    vec![uclass(count), floor(count), hecs(count), bevy(count)]
}

fn uclass(count: usize) -> Contestant {
    #[derive(UClass, Default)]
    struct Readable {
        body: Body,
    }

    let mut objects = Objects::new();
    let create = |body| {
        let handle = objects.create::<Readable>();
        objects[handle].body = body;
        handle
    };
    let handles = bodies(count).map(create).collect();
    reading("uclass", handles, move |handles| {
        sum(handles, |handle| objects.get(handle).map(|readable| &readable.body))
    })
}

fn floor(count: usize) -> Contestant {
    let mut map = SlotMap::new();
    let handles = bodies(count).map(|body| map.insert(body)).collect();
    reading("floor", handles, move |handles| sum(handles, |handle| map.get(handle)))
}

fn hecs(count: usize) -> Contestant {
    let mut world = hecs::World::new();
    let handles = bodies(count).map(|body| world.spawn((body,))).collect();
    reading("hecs", handles, move |handles| {
        let view = world.view_mut::<&Body>();
        sum(handles, |handle| view.get(handle))
    })
}

fn bevy(count: usize) -> Contestant {
    #[derive(Component)]
    struct Plain(Body);

    let mut world = bevy_ecs::world::World::new();
    let handles = bodies(count).map(|body| world.spawn(Plain(body)).id()).collect();
    let mut state = world.query::<&Plain>();
    reading("bevy", handles, move |handles| {
        let query = state.query(&world);
        sum(handles, |handle| query.get(handle).ok().map(|plain| &plain.0))
    })
}

/// Each object's first field is its own, so that reading the wrong object changes the sum.
fn bodies(count: usize) -> impl Iterator<Item = Body> {
    (0..count).map(|index| {
        let mut body = payload::body();
        body[0] = index as f32;
        body
    })
}

#[inline]
fn sum<'a, H: Copy>(handles: &[H], get: impl Fn(H) -> Option<&'a Body>) -> u64 {
    handles.iter().filter_map(|&handle| get(handle)).map(|body| u64::from(body[0].to_bits())).sum()
}

fn reading<H: 'static>(
    name: &'static str,
    mut handles: Vec<H>,
    mut pass: impl FnMut(&[H]) -> u64 + 'static,
) -> Contestant {
    payload::rng().shuffle(&mut handles);
    let (count, repeats) = (handles.len(), READS.div_ceil(handles.len()));
    let expected =
        repeats as u64 * bodies(count).map(|body| u64::from(body[0].to_bits())).sum::<u64>();
    Contestant::new(name, move || {
        let mut passes = || (0..repeats).map(|_| pass(black_box(&handles))).sum::<u64>();
        // The other contestants have just filled the caches with their own objects.
        black_box(passes());
        let (elapsed, total) = time(&mut passes, |passes| passes());
        ensure!(total == expected, "the fields add up to {total} instead of {expected}");
        Ok(nanos_each(elapsed, repeats * count))
    })
}
