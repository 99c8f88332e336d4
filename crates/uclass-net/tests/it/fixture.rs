//! The classes and the set-up that the tests share.

use std::collections::{BTreeMap, HashMap};

use uclass::extend::Resource;
use uclass::prelude::*;
use uclass::{MemoryFiles, StoreOptions};
use uclass_net::{ClientId, LinkConditions, NetExt, ServerConfig, ServerEvent, Simulation};

pub const PERFECT: LinkConditions =
    LinkConditions { loss: 0.0, duplication: 0.0, latency: 0.0, jitter: 0.0 };
pub const BAD: LinkConditions = LinkConditions::BAD;

/// What the hooks and functions of one store have done.
#[derive(Default)]
struct Log(Vec<String>);

impl Resource for Log {}

pub fn log<T: UClass>(this: &mut This<T>, line: impl Into<String>) {
    this.objects_mut().resource_mut::<Log>().0.push(line.into());
}

pub fn take_log(objects: &mut Objects) -> Vec<String> {
    std::mem::take(&mut objects.resource_mut::<Log>().0)
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub might: i32,
    pub title: String,
}

#[derive(UClass, Default)]
#[uclass(replicated, overrides(ActorHooks))]
pub struct Pawn {
    #[base]
    pub actor: Actor,
    #[uproperty(replicated)]
    pub label: u32,
    #[uproperty(replicated(notify = "health_changed"))]
    pub health: i32,
    #[uproperty(replicated)]
    pub stats: Stats,
    #[uproperty(replicated)]
    pub scores: Vec<u32>,
    #[uproperty(replicated)]
    pub bag: BTreeMap<String, Stats>,
    #[uproperty(replicated)]
    pub blob: Vec<u8>,
    #[uproperty(replicated(notify = "target_changed"))]
    pub target: Obj<Pawn>,
    #[uproperty(replicated)]
    pub friends: Vec<Weak<Pawn>>,
    #[uproperty(replicated)]
    pub ranks: HashMap<Obj<Pawn>, u8>,
    #[uproperty(replicated)]
    pub favourite: Obj,
    #[uproperty(replicated(owner_only))]
    pub secret: String,
    #[uproperty(replicated(skip_owner))]
    pub aim: f32,
    #[uproperty(replicated(initial_only))]
    pub birth: u32,
    #[uproperty(replicated(quantize = 0.25))]
    pub heading: [f32; 2],
    pub plan: String,
}

impl Construct for Pawn {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.health = 100;
        let root = init.create_default_subobject::<SceneComponent>("Root");
        let hand = init.create_default_subobject::<SceneComponent>("Hand");
        init[hand].setup_attachment(root);
        init.create_default_subobject::<Lamp>("Lamp");
    }
}

#[uoverride]
impl ActorHooks for Pawn {
    fn begin_play(this: &mut This<Self>) {
        log(this, format!("begin {} with {}", this.label, this.health));
    }

    fn end_play(this: &mut This<Self>, reason: EndPlayReason) {
        log(this, format!("end {} {reason:?}", this.label));
    }
}

#[umethods]
impl Pawn {
    #[ufunction]
    fn health_changed(this: &mut This<Self>, old: i32) {
        log(this, format!("health {old} to {}, might {}", this.health, this.stats.might));
    }

    #[ufunction]
    fn target_changed(this: &mut This<Self>) {
        log(this, format!("target {:?}", label_of(this.objects(), this.target)));
    }

    #[ufunction(server)]
    pub fn ask(this: &mut This<Self>, number: u32) {
        log(this, format!("ask {number}"));
    }

    #[ufunction(server, unreliable)]
    pub fn steer(this: &mut This<Self>, angle: f32) {
        log(this, format!("steer {angle}"));
    }

    #[ufunction(server)]
    pub fn greet(this: &mut This<Self>, other: Obj<Pawn>, word: Name, bytes: Vec<u8>) {
        log(this, format!("greet {:?} {word} {}", label_of(this.objects(), other), bytes.len()));
    }

    #[ufunction(client)]
    pub fn tell(this: &mut This<Self>, number: u32) {
        log(this, format!("tell {number}"));
    }

    #[ufunction(client)]
    pub fn point_at(this: &mut This<Self>, other: Obj<Pawn>) {
        log(this, format!("point at {:?}", label_of(this.objects(), other)));
    }

    #[ufunction(multicast)]
    pub fn shout(this: &mut This<Self>, number: u32) {
        log(this, format!("shout {} {number}", this.label));
    }

    #[ufunction(multicast, unreliable)]
    pub fn mutter(this: &mut This<Self>, number: u32) {
        log(this, format!("mutter {} {number}", this.label));
    }
}

pub fn label_of(objects: &Objects, pawn: Obj<Pawn>) -> Option<u32> {
    objects.get(pawn).map(|pawn| pawn.label)
}

/// A pawn that is relevant only nearby.
#[derive(UClass, Default)]
#[uclass(replicated(distance = 10.0))]
pub struct Scout {
    #[base]
    pub pawn: Pawn,
}

#[derive(UClass, Default)]
#[uclass(replicated(owner_only))]
pub struct Diary {
    #[base]
    pub pawn: Pawn,
}

#[derive(UClass, Default)]
#[uclass(overrides(ComponentHooks))]
pub struct Lamp {
    #[base]
    pub component: Component,
    #[uproperty(replicated)]
    pub oil: u32,
}

#[uoverride]
impl ComponentHooks for Lamp {
    fn begin_play(this: &mut This<Self>) {
        if this.oil > 0 {
            log(this, format!("lamp begins with {}", this.oil));
        }
    }
}

#[umethods]
impl Lamp {
    #[ufunction(server)]
    pub fn fill(this: &mut This<Self>, oil: u32) {
        this.oil = oil;
    }
}

/// A subobject that is no component.
#[derive(UClass, Default)]
pub struct Gem {
    #[uproperty(replicated)]
    pub carats: u32,
}

pub fn files() -> MemoryFiles {
    let files = MemoryFiles::new();
    files.insert(
        "hall.toml",
        r#"
        format = 1
        objects.Wall.class = "Actor"
        objects.Guard = { class = "Pawn", values = { label = 1001, health = 70, target = { ref = "Cook" } } }
        objects.Cook.class = "Pawn"
        objects.Cook.values.label = 1002
        objects.Cook.subobjects.Ring = { class = "Gem", values = { carats = 3 } }
        objects.Spy = { class = "Scout", values = { label = 1003 } }
        "#,
    );
    files.insert(
        "cave.toml",
        "format = 1\nobjects.Bat = { class = 'Pawn', values = { label = 2001 } }",
    );
    files.insert(
        "things.toml",
        r#"
        format = 1
        templates.Captain = { class = "Pawn", values = { health = 250, plan = "Lead" } }
        objects.Ruby = { class = "Gem", values = { carats = 9 } }
        "#,
    );
    files
}

pub fn store_with(options: StoreOptions, files: MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::with_options(options);
    objects.set_file_source(files);
    objects
}

pub fn store() -> Box<Objects> {
    store_with(StoreOptions::default(), files())
}

pub fn serve_in(mut objects: Box<Objects>, config: ServerConfig) -> Simulation {
    let world = World::create(&mut objects);
    world.start_play(&mut objects);
    Simulation::new(objects, world, config).unwrap()
}

/// A server with a client on each of those links, which have joined.
pub fn game(links: &[LinkConditions]) -> Simulation {
    let mut game = serve_in(store(), ServerConfig::default());
    for &link in links {
        game.join(store(), link).unwrap();
    }
    game.agree();
    game
}

pub trait Game {
    /// Settles, and checks that no side has had an error.
    fn agree(&mut self);
    fn spawn<T: IsA<Pawn> + IsA<Actor>>(&mut self, label: u32, x: f32) -> Obj<Pawn>;
    fn give(&mut self, pawn: Obj<Pawn>, client: usize);
    /// The server's pawn with that label.
    fn pawn(&self, label: u32) -> Obj<Pawn>;
    /// A client's pawn with that label, if it has one.
    fn find(&self, client: usize, label: u32) -> Option<Obj<Pawn>>;
    fn copy(&self, client: usize, label: u32) -> &Pawn;
    fn log(&mut self, client: usize) -> Vec<String>;
    fn bytes_sent(&self, client: usize) -> u64;
    /// The bytes that the first client is sent for a change, besides those that any packet has.
    fn cost(&mut self, change: impl FnOnce(&mut Objects)) -> u64;
    fn id(&self, client: usize) -> ClientId;
}

impl Game for Simulation {
    #[track_caller]
    fn agree(&mut self) {
        if let Err(fault) = self.settle() {
            panic!("{fault}\n{:?}", self.events);
        }
        let errors: Vec<_> =
            self.events.iter().filter(|event| matches!(event, ServerEvent::Error(_))).collect();
        assert!(errors.is_empty(), "{errors:?}");
        for side in &mut self.clients {
            let errors = side.client.take_errors();
            assert!(errors.is_empty(), "{errors:?}");
        }
    }

    fn spawn<T: IsA<Pawn> + IsA<Actor>>(&mut self, label: u32, x: f32) -> Obj<Pawn> {
        let place = Transform::from_location([x, 0.0, 0.0]);
        let pending = self.world.spawn_deferred::<T>(&mut self.objects, place).unwrap();
        self.objects[pending.handle().upcast::<Pawn>()].label = label;
        pending.finish(&mut self.objects, place).unwrap().upcast()
    }

    fn give(&mut self, pawn: Obj<Pawn>, client: usize) {
        pawn.set_owning_client(&mut self.objects, Some(self.clients[client].id)).unwrap();
    }

    fn pawn(&self, label: u32) -> Obj<Pawn> {
        self.world
            .actors::<Pawn>(&self.objects)
            .find(|&pawn| self.objects[pawn].label == label)
            .unwrap()
    }

    fn find(&self, client: usize, label: u32) -> Option<Obj<Pawn>> {
        let side = &self.clients[client];
        side.world.actors::<Pawn>(&side.objects).find(|&pawn| side.objects[pawn].label == label)
    }

    #[track_caller]
    fn copy(&self, client: usize, label: u32) -> &Pawn {
        &self.clients[client].objects[self.find(client, label).unwrap()]
    }

    fn log(&mut self, client: usize) -> Vec<String> {
        take_log(&mut self.clients[client].objects)
    }

    fn bytes_sent(&self, client: usize) -> u64 {
        self.server.connection_stats(self.id(client)).unwrap().bytes_sent
    }

    fn cost(&mut self, change: impl FnOnce(&mut Objects)) -> u64 {
        let total = |game: &Simulation| {
            game.server.class_stats().iter().map(|class| class.bytes_sent).sum::<u64>()
        };
        self.agree();
        let before = total(self);
        change(&mut self.objects);
        self.agree();
        total(self) - before
    }

    fn id(&self, client: usize) -> ClientId {
        self.clients[client].id
    }
}

/// A xorshift generator.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % end
    }

    pub fn pick<T: Copy + Default>(&mut self, all: impl Iterator<Item = T>) -> T {
        let all: Vec<_> = all.collect();
        all.get(self.below(all.len().max(1))).copied().unwrap_or_default()
    }
}
