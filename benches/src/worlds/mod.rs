//! Streaming a large level, and saving and restoring a game in one.

pub mod saves;
pub mod streaming;

use anyhow::{Context as _, Result, ensure};
use uclass::MemoryFiles;
use uclass::prelude::*;

const FILE: &str = "forest.ucb";
const LEVEL: &str = "forest";

/// Play changes one actor in so many.
const CHANGED_ONE_IN: usize = 10;

/// An actor of four objects.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Pine {
    #[base]
    actor: Actor,
    wood: u32,
    neighbour: Obj<Pine>,
    #[uproperty(transient)]
    times_begun: u32,
}

impl Construct for Pine {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let trunk = init.create_default_subobject::<SceneComponent>("Trunk");
        for name in ["Crown", "Roots"] {
            let part = init.create_default_subobject::<SceneComponent>(name);
            init[part].setup_attachment(trunk);
        }
        self.root = trunk;
    }
}

#[uoverride]
impl ActorHooks for Pine {
    fn begin_play(this: &mut This<Self>) {
        this.times_begun += 1;
    }
}

/// The wood and the place of the pine with that number, as the file has them or as play leaves them.
fn pine_state(number: usize, is_played: bool) -> (u32, Transform) {
    let is_changed = is_played && number.is_multiple_of(CHANGED_ONE_IN);
    let (wood, height) = if is_changed { (0, -1.0) } else { (number as u32 + 1, 0.0) };
    (wood, Transform::from_location([(number % 256) as f32, (number / 256) as f32, height]))
}

/// A level file of that many pines, each with a place, a value and a reference of its own.
fn forest(count: usize) -> Result<MemoryFiles> {
    let (files, mut objects) = (MemoryFiles::new(), Objects::new());
    objects.set_file_source(files.clone());
    let (level, mut last) = (objects.create::<Level>(), Obj::null());
    for number in 0..count {
        let (wood, place) = pine_state(number, false);
        let pine = level.place_actor::<Pine>(&mut objects, format!("Pine_{number}"), place)?;
        (objects[pine].wood, objects[pine].neighbour) = (wood, last);
        last = pine;
    }
    objects.save_file(level, FILE)?;
    Ok(files)
}

/// A new store with a playing world.
fn new_game(files: &MemoryFiles) -> (Box<Objects>, Obj<World>) {
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files.clone());
    (objects, world)
}

/// Changes a value and the place of a tenth of the pines.
fn play(objects: &mut Objects, world: Obj<World>) -> Result<()> {
    for (number, pine) in world.actors::<Pine>(objects).enumerate().step_by(CHANGED_ONE_IN) {
        let (wood, place) = pine_state(number, true);
        objects[pine].wood = wood;
        pine.set_actor_transform(objects, place)?;
    }
    Ok(())
}

fn check(objects: &Objects, world: Obj<World>, count: usize, is_played: bool) -> Result<()> {
    let (pines, mut last) = (world.actors::<Pine>(objects), Obj::null());
    ensure!(pines.len() == count, "the world has {} pines", pines.len());
    for (number, pine) in pines.enumerate() {
        let Pine { wood, neighbour, times_begun, .. } = objects[pine];
        let place = pine.actor_transform(objects).context("a pine has no place")?;
        ensure!((wood, place) == pine_state(number, is_played), "pine {number} has wrong values");
        ensure!(neighbour == last, "pine {number} has a wrong neighbour");
        ensure!(times_begun == 1, "pine {number} has begun {times_begun} times");
        last = pine;
    }
    Ok(())
}
