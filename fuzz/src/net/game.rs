//! A game that sends a value of every shape and a message of every kind within a few frames.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use uclass::net::ClientId;
use uclass::prelude::*;
use uclass::{AttachRule, MemoryFiles, StoreOptions};

use crate::required;

pub const FRAMES: u32 = 14;

const HARBOUR: &str = "
format = 1
classes.Barge = { parent = 'Ship', defaults = { hull = 7 } }
objects.Barge.class = 'Barge'
objects.Wreck.class = 'Ship'
";

#[derive(Property, Clone, Default)]
enum Course {
    #[default]
    Anchor,
    Follow(Obj<Ship>),
    Legs(Vec<Course>),
    Drift {
        knots: f64,
        days: Option<u8>,
    },
}

#[derive(Property, Clone, Default)]
struct Papers {
    motto: String,
    port: Name,
    marks: (bool, char, i128, [i16; 2]),
    crew: BTreeMap<String, u64>,
    flags: BTreeSet<i8>,
    sister: Class<Ship>,
    home: Soft,
    watched: Weak,
    #[uproperty(with = AsText<Ipv4Addr>)]
    radios: Vec<Ipv4Addr>,
}

#[derive(UClass, Default)]
struct Sail {
    #[base]
    scene: SceneComponent,
    #[uproperty(replicated(quantize = 0.01))]
    trim: f32,
}

#[derive(UClass, Default)]
#[uclass(replicated(smoothing = 0.1))]
struct Ship {
    #[base]
    actor: Actor,
    #[uproperty(replicated(notify = "creak"))]
    hull: u32,
    #[uproperty(replicated)]
    course: Course,
    #[uproperty(replicated)]
    papers: Papers,
    #[uproperty(replicated(owner_only))]
    cargo: Vec<u32>,
    /// How many calls from a client it has run.
    orders: u32,
}

impl Construct for Ship {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Sail>("Main");
    }
}

#[umethods]
impl Ship {
    #[ufunction(server)]
    fn steer(this: &mut This<Self>, course: Course, papers: Papers) {
        (this.course, this.papers) = (course, papers);
        this.orders += 1;
    }

    #[ufunction(server, unreliable)]
    fn load(this: &mut This<Self>, cargo: Vec<u32>) {
        this.cargo = cargo;
        this.orders += 1;
    }

    #[ufunction(client)]
    fn hail(_this: &mut This<Self>, _from: Obj<Ship>, _words: String) {}

    #[ufunction(multicast, unreliable)]
    fn ring(_this: &mut This<Self>, _bells: u8) {}

    #[ufunction]
    fn creak(_this: &mut This<Self>, _old: u32) {}
}

pub fn empty_world() -> (Box<Objects>, Obj<World>) {
    let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
    required("register", objects.register::<Ship>().and(objects.register::<Sail>()));
    let files = MemoryFiles::new();
    files.insert("harbour.toml", HARBOUR);
    objects.set_file_source(files);
    let world = World::create(&mut objects);
    world.start_play(&mut objects);
    (objects, world)
}

fn papers(ship: Obj<Ship>) -> Papers {
    Papers {
        motto: "Ahoy".into(),
        port: Name::new("Dover"),
        marks: (true, 'é', -1 << 100, [3, -4]),
        crew: [("cook".into(), 1), ("mate".into(), 1 << 40)].into(),
        flags: [-1, 2].into(),
        sister: Class::of::<Ship>(),
        home: Soft::default(),
        watched: ship.upcast::<Object>().downgrade(),
        radios: vec![Ipv4Addr::LOCALHOST],
    }
}

fn course(ship: Obj<Ship>) -> Course {
    Course::Legs(vec![Course::Follow(ship), Course::Drift { knots: 0.5, days: Some(2) }])
}

/// The server's side.
pub struct Host {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    /// The one ship that a client owns.
    ship: Obj<Ship>,
    tender: Obj<Ship>,
}

impl Host {
    pub fn new() -> Host {
        let (mut objects, world) = empty_world();
        let mut spawn = || required("spawn", world.spawn(&mut objects, Transform::IDENTITY));
        let (ship, tender) = (spawn(), spawn());
        Host { objects, world, ship, tender }
    }

    pub fn give_ship_to(&mut self, client: ClientId) {
        required("give a ship", self.ship.set_owning_client(&mut self.objects, Some(client)));
    }

    pub fn play(&mut self, frame: u32) {
        required("play", self.try_to_play(frame));
    }

    fn try_to_play(&mut self, frame: u32) -> Result<(), Box<dyn std::error::Error>> {
        let (objects, world, ship, tender) =
            (&mut *self.objects, self.world, self.ship, self.tender);
        objects[ship].hull = frame;
        match frame {
            0 => (objects[tender].papers, objects[tender].course) = (papers(ship), course(ship)),
            3 => {
                world.stream_in(objects, "harbour.toml")?;
                world.finish_streaming(objects);
                ship.add_actor_offset(objects, [1.0, 2.0, 3.0])?;
            }
            4 => {
                let jib = tender.add_component::<Sail>(objects, "Jib")?;
                objects[jib].trim = 0.25;
                tender.attach_to_actor(objects, ship, AttachRule::KeepWorld)?;
            }
            // Too long for one datagram.
            5 => objects[ship].cargo = (0..300).map(|crate_| crate_ << 20).collect(),
            6 => {
                let placed = Vec::from_iter(world.actors::<Ship>(objects).skip(2));
                objects[placed[0]].course = course(placed[1]);
                placed[1].destroy(objects);
                ship.hail(objects, placed[0], "Ahoy".into())?;
                tender.ring(objects, 8)?;
            }
            7 => {
                objects[ship].cargo.push(1);
                objects[tender].papers.crew.remove("cook");
                objects[tender].papers.marks.3[1] = 9;
                tender.components::<Sail>(objects).for_each(|sail| _ = sail.destroy(objects));
            }
            9 => world.stream_out(objects, "harbour.toml").map(drop)?,
            10 => _ = tender.destroy(objects),
            11 => {
                let level = objects.create::<Level>();
                world.travel(objects, level, &[ship.upcast()])?;
            }
            _ => {}
        }
        self.check();
        Ok(())
    }

    /// No call has reached a ship that its sender does not own.
    pub fn check(&self) {
        let mut others = self.world.actors::<Ship>(&self.objects).filter(|&ship| ship != self.ship);
        assert!(others.all(|ship| self.objects[ship].orders == 0));
    }
}

/// Gives orders to the client's own ship. They may fail, since the server may have lied.
pub fn play_as_guest(objects: &mut Objects, world: Obj<World>, frame: u32) {
    let own = world.actors::<Ship>(objects).find(|ship| ship.is_locally_owned(objects));
    let Some(ship) = own else { return };
    _ = match frame % 4 {
        0 => ship.steer(objects, course(ship), papers(ship)),
        1 => ship.load(objects, vec![1, 1 << 30]),
        // Too long for one datagram.
        2 if frame < 8 => ship.steer(
            objects,
            Course::Anchor,
            Papers { motto: "o".repeat(1200), ..Papers::default() },
        ),
        _ => Ok(()),
    };
}
