//! A save game of two levels that format 1 has stored, which must keep the meaning that it had.
//!
//! The game behind `harbour-save` ran for three seconds. After the first:
//!
//! - `Tea` got another `price`, which is marked, and another `weight`, which is not.
//! - `Fish` was destroyed, and `Salt` renamed to `Pepper` and given a `weight`.
//! - `Silk` was spawned from the template `Crate`, with a life span of six seconds.
//! - `Wool` got the component `Label` and a timer that calls `haggle` every four seconds.
//! - `Rum` was attached to `Tea`, which is in the other level, and made to tick after `Wool`.
//! - The singleton `Ledger` was made, and the crane's `Hook` got a `price`.

use uclass::prelude::*;
use uclass::{Document, Folder};

#[derive(UClass, Default)]
#[uclass(package = "harbour", overrides(ActorHooks))]
struct Cargo {
    #[base]
    actor: Actor,
    weight: u32,
    #[uproperty(save_game)]
    price: u32,
    #[uproperty(save_game)]
    beside: Obj<Cargo>,
}

impl Construct for Cargo {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Box");
    }
}

#[uoverride]
impl ActorHooks for Cargo {
    fn tick(this: &mut This<Self>, _: f32) {
        let name = this.objects().name(this.handle()).unwrap().to_string();
        if let Some(ledger) = this.world().singleton::<Ledger>(this) {
            this[ledger].ticks.push(name);
        }
    }
}

#[umethods]
impl Cargo {
    #[ufunction]
    fn haggle(this: &mut This<Self>) {
        this.price += 10;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "harbour", overrides(ActorHooks))]
struct Crane {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    lifts: u32,
    /// Set by `begin_play`, and not saved.
    hook: Obj<Cargo>,
    /// As `hook`.
    is_powered: bool,
}

#[uoverride]
impl ActorHooks for Crane {
    fn begin_play(this: &mut This<Self>) {
        let (world, crane) = (this.world(), this.handle());
        this.is_powered = true;
        this.hook = world.spawn_with(this, SpawnParams::<Cargo>::new().name("Hook")).unwrap();
        world.set_repeating_timer(this, crane, 2.0, |this| this.lifts += 1).unwrap();
    }
}

#[derive(UClass, Default)]
#[uclass(package = "harbour")]
struct Ledger {
    dues: u32,
    #[uproperty(transient)]
    ticks: Vec<String>,
}

const SAVES: [&str; 2] = ["harbour-save.toml", "harbour-save.ucb"];

fn version_1() -> Folder {
    Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../uclass-asset/tests/samples/v1"))
}

/// Runs `check` on a new world that is restored from each format.
fn for_each_restore(check: impl Fn(&mut Objects, Obj<World>)) {
    for path in SAVES {
        let mut objects = Objects::new();
        objects.set_file_source(version_1());
        let world = World::create(&mut objects);
        assert_eq!(world.restore_game_with(&mut objects, Load::file(path).strict()).unwrap(), []);
        check(&mut objects, world);
    }
}

#[track_caller]
fn find<T: UClass>(objects: &Objects, world: Obj<World>, path: &str) -> Obj<T> {
    objects.find_subobject(world, path).unwrap_or_else(|| panic!("there is no `{path}`"))
}

#[test]
fn both_formats_say_the_same() {
    let [text, binary] = SAVES.map(|path| Document::read(&version_1(), path).unwrap());
    assert_eq!(text, binary);
}

#[test]
fn the_actors_of_both_levels_are_there_once() {
    for_each_restore(|objects, world| {
        let path = |actor| objects.path(actor).unwrap().split_once('/').unwrap().1.to_owned();
        let mut paths = Vec::from_iter(world.actors::<Actor>(objects).map(path));
        paths.sort();
        let quay = ["quay/Crane", "quay/Hook", "quay/Pepper", "quay/Silk", "quay/Tea"];
        assert_eq!(paths, [&quay[..], &["ship/Rum", "ship/Wool"]].concat());
    });
}

#[test]
fn a_placed_actor_has_only_its_marked_values_and_any_other_has_all() {
    for_each_restore(|objects, world| {
        let all = ["quay/Tea", "quay/Pepper", "quay/Silk", "quay/Hook", "ship/Rum", "ship/Wool"];
        let all = all.map(|path| find::<Cargo>(objects, world, path));
        let values = all.map(|cargo| (objects[cargo].weight, objects[cargo].price));
        assert_eq!(values, [(20, 6), (21, 0), (3, 90), (0, 1), (35, 0), (20, 2)]);

        let [tea, pepper, silk, hook, rum, wool] = all;
        assert_eq!([tea, silk, wool].map(|cargo| objects[cargo].beside), [rum, tea, pepper]);
        let template = objects.load_object::<Cargo>("quay.toml#Crate").unwrap();
        assert_eq!(objects.archetype(silk), Some(template.upcast()));
        let crane = &objects[find::<Crane>(objects, world, "quay/Crane")];
        assert_eq!((crane.lifts, crane.hook, crane.is_powered), (1, hook, true));
        assert_eq!(objects[world.singleton::<Ledger>(objects).unwrap()].dues, 12);
    });
}

#[test]
fn components_and_attachments_are_back() {
    for_each_restore(|objects, world| {
        assert!(find::<Component>(objects, world, "ship/Wool/Label").is_component_playing(objects));
        let [tea, rum] = ["quay/Tea", "ship/Rum"].map(|path| find::<Actor>(objects, world, path));
        assert!(tea.attached_actors(objects).eq([rum]));
        assert_eq!(rum.actor_transform(objects).unwrap().location, [4.0, 0.0, 1.0]);
    });
}

#[test]
fn timers_life_spans_and_ticks_go_on() {
    for_each_restore(|objects, world| {
        let crane = find::<Crane>(objects, world, "quay/Crane");
        let [silk, wool] =
            ["quay/Silk", "ship/Wool"].map(|path| find::<Cargo>(objects, world, path));
        assert_eq!((world.time(objects), silk.remaining_life_span(objects)), (3.0, Some(4.0)));

        let each_second = [(); 4].map(|()| {
            world.tick(objects, 1.0);
            (objects[crane].lifts, objects[wool].price, silk.is_valid(objects))
        });
        assert_eq!(each_second, [(2, 2, true), (2, 12, true), (3, 12, true), (3, 12, false)]);
        let ticks = &objects[world.singleton::<Ledger>(objects).unwrap()].ticks;
        assert_eq!(ticks[..6], ["Hook", "Tea", "Pepper", "Wool", "Silk", "Rum"]);
    });
}
