//! A game that needs no disk, clock or thread, and so runs on the web as it does anywhere.
//!
//! ```sh
//! cargo build -p uclass --example web --target wasm32-unknown-unknown
//! node crates/uclass/examples/web/run.mjs target/wasm32-unknown-unknown/debug/examples/web.wasm
//! ```

use std::error::Error;
use std::time::Duration;

use uclass::prelude::*;
use uclass::{GcBudget, MemoryFiles, StreamBudget};

tags! { GRAIN = "Crop.Grain"; }

#[derive(Property, Clone, Default)]
struct Crop {
    sacks: u32,
    tags: TagSet,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Mill {
    #[base]
    actor: Actor,
    crop: RowRef<Crop>,
    sacks: u32,
}

/// Only the level names it, so discovery has to find it.
#[derive(UClass, Default)]
struct Scarecrow {
    #[base]
    actor: Actor,
}

#[umethods]
impl Mill {
    #[ufunction]
    fn grind(this: &mut This<Self>) {
        Task::start(this, async |task| {
            loop {
                task.stand_in("grind", ());
                task.wait(1.0).await;
                task.with(|this| {
                    let grain = this.crop.get(this).filter(|crop| crop.tags.has(GRAIN));
                    this.sacks += grain.map_or(0, |crop| crop.sacks);
                });
            }
        });
    }
}

#[uoverride]
impl ActorHooks for Mill {
    fn begin_play(this: &mut This<Self>) {
        Mill::grind(this);
    }
}

const CROPS: &str = "row,sacks,tags\nRye,3,Crop.Grain\n";
const FARM: &str = r#"
format = 1
objects.Mill = { class = "Mill", values.crop = "Rye" }
objects.Scarecrow.class = "Scarecrow"
"#;

fn start(files: &MemoryFiles) -> Result<(Box<Objects>, Obj<World>), Box<dyn Error>> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects.load_table::<Crop>("crops.csv")?;
    let world = World::create(&mut objects);
    world.set_streaming_budget(&mut objects, StreamBudget::time(Duration::from_millis(2)));
    world.set_frames_timed(&mut objects, true)?;
    Ok((objects, world))
}

/// Plays for that many quarters of a second, and gives the mill's sacks.
fn play(objects: &mut Objects, world: Obj<World>, frames: u32) -> u32 {
    for _ in 0..frames {
        world.tick(objects, 0.25);
    }
    world.actors::<Mill>(objects).map(|mill| objects[mill].sacks).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    // A page would fetch these.
    let files = MemoryFiles::new();
    files.insert("crops.csv", CROPS);
    files.insert("farm.toml", FARM);

    let (mut objects, world) = start(&files)?;
    world.start_play(&mut objects);
    world.stream_in(&mut objects, "farm.toml")?;
    while world.is_streaming(&objects) {
        world.tick(&mut objects, 0.0);
    }
    assert!(objects.find_class("Scarecrow").is_ok());
    assert_eq!(play(&mut objects, world, 10), 6);

    for slot in ["slot.ucb", "slot.toml"] {
        world.save_game(&objects, slot)?;
        let (mut objects, world) = start(&files)?;
        world.restore_game(&mut objects, slot)?;
        assert_eq!(play(&mut objects, world, 2), 9);
    }

    let garbage = objects.create::<Object>();
    while garbage.is_valid(&objects) {
        objects.collect_step(GcBudget::time(Duration::from_micros(10)));
    }
    assert_eq!(play(&mut objects, world, 2), 9);
    Ok(())
}

#[test]
fn it_plays_saves_and_collects() {
    main().unwrap();
}
