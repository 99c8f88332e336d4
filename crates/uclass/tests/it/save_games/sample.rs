//! The save game of each released format, which must always be restored whole.

use uclass::{Document, Folder, NetRole};

use super::*;

#[derive(UClass, Default)]
#[uclass(package = "mill", overrides(ActorHooks))]
struct Gear {
    #[base]
    actor: Actor,
    teeth: u32,
    #[uproperty(save_game)]
    turns: u32,
    #[uproperty(save_game)]
    drives: Obj<Gear>,
    #[uproperty(save_game)]
    turning: TimerHandle,
}

impl Construct for Gear {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Axle");
    }
}

#[uoverride]
impl ActorHooks for Gear {
    fn tick(this: &mut This<Self>, delta: f32) {
        let name = this.objects().name(this.handle()).unwrap();
        let log = this.world().singleton::<Log>(this).unwrap();
        this[log].ticks.push(format!("{name} {delta}"));
    }
}

#[umethods]
impl Gear {
    #[ufunction]
    fn turn(this: &mut This<Self>) {
        this.turns += 1;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "mill")]
struct Log {
    miller: String,
    #[uproperty(transient)]
    ticks: Vec<String>,
}

fn version_1() -> Folder {
    Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../uclass-asset/tests/samples/v1"))
}

#[test]
fn both_formats_of_version_1_say_the_same() {
    let [text, binary] =
        ["mill-save.toml", "mill-save.ucb"].map(|it| Document::read(&version_1(), it));
    assert_eq!(text.unwrap(), binary.unwrap());
}

#[test]
fn version_1_is_restored_whole() {
    for path in ["mill-save.toml", "mill-save.ucb"] {
        let mut objects = Objects::new();
        objects.set_file_source(version_1());
        let world = World::create(&mut objects);
        let objects = &mut *objects;
        assert_eq!(world.restore_game_with(objects, Load::file(path).strict()).unwrap(), []);
        assert_eq!(actor_names(objects, world), ["Wheel", "Stone", "Gear_0"]);
        assert_eq!((world.time(objects), world.is_paused(objects)), (1.5, true));

        let [wheel, stone, cog] =
            ["mill/Wheel", "mill/Stone", "mill/Gear_0"].map(|it| find::<Gear>(objects, world, it));
        let facts = |it: Obj<Gear>| (objects[it].teeth, objects[it].turns, objects[it].drives);
        assert_eq!([wheel, stone, cog].map(facts), [(40, 2, cog), (12, 0, wheel), (7, 0, stone)]);
        assert!(wheel.attached_actors(objects).eq([cog.upcast(), stone.upcast()]));
        assert_eq!(stone.actor_transform(objects).unwrap().location, [3.0, 0.0, 0.0]);
        let status = cog.actor_status(objects).unwrap();
        assert_eq!((status.creation_time, status.net_role), (1.0, NetRole::Proxy));
        assert_eq!(cog.remaining_life_span(objects), Some(1.5));
        assert_eq!(world.remaining_time(objects, objects[wheel].turning), Some(0.5));
        let brake = find::<Component>(objects, world, "mill/Stone/Brake");
        assert!(brake.is_component_playing(objects));
        let log = world.singleton::<Log>(objects).unwrap();
        assert_eq!(objects[log].miller, "Ann");

        world.set_paused(objects, false).unwrap();
        world.tick(objects, 1.5);
        assert_eq!(objects[log].ticks, ["Stone 2", "Gear_0 1.5", "Wheel 1.5"]);
        assert_eq!((objects[wheel].turns, cog.is_valid(objects)), (4, false));
        let next = world.spawn::<Gear>(objects, HERE).unwrap();
        assert_eq!(objects.name(next).unwrap(), "Gear_2");
    }
}
