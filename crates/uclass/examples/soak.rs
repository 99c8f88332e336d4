//! Spawns and destroys ten million actors, and fails unless the heap stays flat.
//!
//! Nothing here asks for a collection: the world runs the store's policy on each tick.
//!
//! ```text
//! cargo run --release -p uclass --example soak
//! ```

#![forbid(unsafe_code)]

use std::alloc::System;
use std::collections::VecDeque;
use std::error::Error;

use alloc_metrics::MetricAlloc;
use uclass::GcPolicy;
use uclass::prelude::*;

#[global_allocator]
static ALLOCATOR: MetricAlloc<System> = MetricAlloc::new(System);

const ACTORS: usize = 10_000_000;
const POPULATION: usize = 2_000;
const SPAWNS_PER_FRAME: usize = 200;
const STAGES: usize = 10;
/// How far a later stage's peak may lie above that of the first two. Slices are timed, so peaks vary.
const TOLERANCE: f64 = 1.25;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Goblin {
    #[base]
    actor: Actor,
    age: f32,
    /// Never destroyed: only the collector can find that it is garbage.
    loot: Obj<Loot>,
}

#[derive(UClass, Default)]
struct Loot {
    finder: Obj<Goblin>,
    coins: Vec<u32>,
}

impl Construct for Goblin {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.root = init.create_default_subobject::<SceneComponent>("Body");
        self.tags.push("Enemy".into());
    }
}

#[uoverride]
impl ActorHooks for Goblin {
    fn begin_play(this: &mut This<Self>) {
        let loot = this.objects_mut().create::<Loot>();
        this[loot] = Loot { finder: this.handle(), coins: vec![1, 2, 5] };
        this.loot = loot;
    }

    fn tick(this: &mut This<Self>, delta: f32) {
        this.age += delta;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut objects = Objects::new();
    objects.set_gc_policy(Some(GcPolicy::default()));
    let world = World::create(&mut objects);
    world.start_play(&mut objects);

    let mut goblins = VecDeque::new();
    let mut peaks = [0; STAGES];
    for number in 0..ACTORS {
        let params = SpawnParams::<Goblin>::new();
        let params = match number % 3 {
            0 => params,
            1 => params.unique_name("Scout"),
            _ => params.name(format!("Chief_{number}")),
        };
        let goblin = world.spawn_with(&mut objects, params)?;
        if number % 4 == 0 {
            // It goes long before this, and its timer must go with it.
            goblin.set_life_span(&mut objects, 3600.0)?;
        }
        goblins.push_back(goblin);
        if goblins.len() > POPULATION
            && !goblins.pop_front().is_some_and(|it| it.destroy(&mut objects))
        {
            return Err("a goblin in play was collected".into());
        }

        if (number + 1) % SPAWNS_PER_FRAME == 0 {
            let peak = &mut peaks[number / (ACTORS / STAGES)];
            *peak = alloc_metrics::thread_metrics().allocated_bytes.max(*peak);
            world.tick(&mut objects, 1.0 / 60.0);
            if (number + 1) % (ACTORS / STAGES) == 0 {
                println!("{:>8} actors: the heap peaked at {} KiB", number + 1, *peak / 1024);
            }
        }
    }

    if !goblins.iter().all(|&goblin| objects[goblin].loot.is_valid(&objects)) {
        return Err("the loot of a goblin in play was collected".into());
    }
    let early = peaks[0].max(peaks[1]);
    match peaks.iter().find(|&&peak| peak as f64 > early as f64 * TOLERANCE) {
        Some(peak) => Err(format!("the heap grew from {early} to {peak} bytes").into()),
        None => Ok(()),
    }
}
