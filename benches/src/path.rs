//! Setting a nested field through a path that was resolved once.

use std::hint::black_box;

use anyhow::{Result, anyhow, ensure};
use bevy_reflect::{GetPath, ParsedPath, Reflect};
use uclass::{Class, Objects, Property, UClass};

use crate::contest::{Contestant, nanos_each, time};

const PATH: &str = "a.b.c";
const WRITES: u32 = 1_000_000;

#[derive(UClass, Reflect, Default)]
#[reflect(no_auto_register)]
struct Reflected {
    before: u32,
    a: Outer,
}

#[derive(Property, Reflect, Clone, Default)]
#[reflect(no_auto_register)]
struct Outer {
    before: u32,
    b: Inner,
}

#[derive(Property, Reflect, Clone, Default)]
#[reflect(no_auto_register)]
struct Inner {
    before: u32,
    c: u32,
}

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![uclass()?, bevy()?])
}

fn uclass() -> Result<Contestant> {
    let mut objects = Objects::new();
    let target = objects.create::<Reflected>();
    let path = objects.resolve_path(Class::of::<Reflected>(), PATH)?;
    Ok(writing(
        "uclass",
        objects,
        move |objects, value| {
            objects.set_property(target, &path, value).expect("the path leads to a u32");
        },
        move |objects| objects[target].a.b.c,
    ))
}

/// Bevy writes to a bare value, so it pays for no entity lookup.
fn bevy() -> Result<Contestant> {
    let path = ParsedPath::parse_static(PATH).map_err(|error| anyhow!("{error}"))?;
    Ok(writing(
        "bevy",
        Reflected::default(),
        move |target, value| *target.path_mut(&path).expect("the path leads to a u32") = value,
        |target| target.a.b.c,
    ))
}

fn writing<S: 'static>(
    name: &'static str,
    mut subject: S,
    set: impl Fn(&mut S, u32) + 'static,
    get: impl Fn(&S) -> u32 + 'static,
) -> Contestant {
    Contestant::new(name, move || {
        let start = get(&subject);
        let (elapsed, ()) = time(&mut subject, |subject| {
            for value in start..start + WRITES {
                set(black_box(subject), value + 1);
            }
        });
        ensure!(get(&subject) == start + WRITES, "{PATH} does not hold the last value written");
        Ok(nanos_each(elapsed, WRITES as usize))
    })
}
