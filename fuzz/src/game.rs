//! Classes with a property of every shape.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::Ipv4Addr;

use uclass::prelude::*;
use uclass::{MemoryFiles, StoreOptions};

#[derive(Property, Clone, Default)]
pub struct Stats {
    luck: i32,
    #[uproperty(alias = "brains")]
    wit: f32,
    slots: [u8; 2],
}

#[derive(Property, Clone, Default)]
pub struct Metres(f32);

#[derive(Property, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mood {
    #[default]
    Calm,
    #[uproperty(alias = "Cross")]
    Angry,
}

#[derive(Property, Clone, Default)]
pub enum Plan {
    #[default]
    Rest,
    Wait(f64),
    Visit {
        target: Obj,
        stats: Stats,
    },
    Repeat(u8, Box<Plan>),
    Steps(Vec<Plan>),
}

#[derive(UClass, Default)]
#[uclass(package = "farm")]
pub struct Lamp {
    #[base]
    scene: SceneComponent,
    #[uproperty(config)]
    glow: f32,
    keeper: Obj<Keeper>,
}

#[derive(UClass, Default)]
#[uclass(package = "farm", alias = "Farmer")]
pub struct Keeper {
    #[base]
    actor: Actor,
    #[uproperty(config, alias = "hp")]
    health: u32,
    #[uproperty(config)]
    awake: bool,
    #[uproperty(config)]
    speed: f32,
    #[uproperty(config)]
    wide: (u64, i128, f64),
    #[uproperty(config)]
    letter: char,
    #[uproperty(config)]
    motto: String,
    #[uproperty(config)]
    title: Name,
    #[uproperty(config)]
    reach: Metres,
    #[uproperty(config)]
    mood: Mood,
    #[uproperty(config)]
    plan: Plan,
    #[uproperty(config)]
    stats: Stats,
    #[uproperty(config)]
    pair: [Stats; 2],
    #[uproperty(config)]
    route: Vec<Stats>,
    #[uproperty(config)]
    grid: Vec<Vec<i8>>,
    #[uproperty(config)]
    maybe: Option<Option<String>>,
    #[uproperty(config)]
    moods: BTreeSet<Mood>,
    #[uproperty(config)]
    prices: HashMap<String, u32>,
    #[uproperty(config)]
    plans: BTreeMap<i32, Plan>,
    #[uproperty(config)]
    heir: Class<Keeper>,
    #[uproperty(config)]
    home: Soft,
    #[uproperty(config, with = AsText<Ipv4Addr>)]
    peers: Vec<Ipv4Addr>,
    lamp: Obj<Lamp>,
    friends: Vec<Obj>,
    watched: Weak,
    #[uproperty(transient)]
    scratch: u32,
}

impl Construct for Keeper {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.health = 100;
        self.lamp = init.create_default_subobject("Lamp");
        init[self.lamp].keeper = init.handle();
        init.create_default_subobject::<Object>("Bag");
    }
}

#[umethods]
impl Keeper {
    /// For a saved timer to call.
    #[ufunction]
    fn rest(this: &mut This<Self>) {
        this.awake = !this.awake;
    }
}

/// It hides a property of its base.
#[derive(UClass, Default)]
#[uclass(package = "farm")]
pub struct Warden {
    #[base]
    keeper: Keeper,
    #[uproperty(config)]
    health: f32,
}

/// A store with these classes, and with no way to the disk.
pub fn store(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::with_options(StoreOptions::default().salt(1));
    objects.set_file_source(files.clone());
    objects
}

/// Files for an input to import and refer to.
pub fn files() -> MemoryFiles {
    let files = MemoryFiles::new();
    files.insert("parts.toml", include_str!("../seeds/toml/parts.toml"));
    files.insert("yard.toml", include_str!("../seeds/toml/level.toml"));
    files
}
