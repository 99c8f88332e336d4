//! A save game of two levels in each version of the format, which must keep the meaning that it had.
//!
//! The game behind `harbour-save` ran for three seconds. After the first:
//!
//! - `Tea` got another `price`, which is marked, and another `weight`, which is not.
//! - `Fish` was destroyed, and `Salt` renamed to `Pepper` and given a `weight`.
//! - `Silk` was spawned from the template `Crate`, with a life span of six seconds.
//! - `Wool` got the component `Label` and a timer that calls `haggle` every four seconds.
//! - `Rum` was attached to `Tea`, which is in the other level, and made to tick after `Wool`.
//! - The singleton `Ledger` was made, and the crane's `Hook` got a `price`.
//!
//! The game behind the one of format 2 goes on from there, as the last test tells.

use uclass::prelude::*;
use uclass::{Document, FileSource, Folder, MemoryFiles};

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
    bill: Obj<Ledger>,
    sold: Event<u32>,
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

    #[ufunction]
    fn load(this: &mut This<Self>, weight: u32) {
        this.weight += weight;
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

/// The files of the harbour, with the save games of format 2.
fn version_2() -> MemoryFiles {
    let files = MemoryFiles::new();
    let newer =
        Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../uclass-asset/tests/samples/v2"));
    for (folder, paths) in [(version_1(), ["quay.toml", "ship.toml"]), (newer, SAVES)] {
        paths.iter().for_each(|path| files.insert(path, folder.read(path).unwrap()));
    }
    files
}

#[test]
fn format_2_has_all_that_play_changed_and_the_level_that_has_left() {
    let [text, binary] = SAVES.map(|path| Document::read(&version_2(), path).unwrap());
    assert_eq!(text, binary);
    for path in SAVES {
        let objects = &mut *Objects::new();
        objects.set_file_source(version_2());
        let world = World::create(objects);
        assert_eq!(world.restore_game_with(objects, Load::file(path).strict()).unwrap(), []);

        // `Tea` got a weight and a created object, and its event was bound to `Silk`.
        let [tea, silk] = ["quay/Tea", "quay/Silk"].map(|path| find::<Cargo>(objects, world, path));
        assert_eq!((objects[tea].weight, objects[objects[tea].bill].dues), (77, 5));
        tea.broadcast(objects, |cargo| &cargo.sold, 4).unwrap();
        assert_eq!(objects[silk].weight, 7);
        // The template was edited.
        let template = objects.load_object::<Cargo>("quay.toml#Crate").unwrap();
        assert_eq!(objects[template].weight, 25);

        // `Wool` moved to the quay, and `Rum` got a timer with an argument. Then the ship left, and
        // was asked to come back.
        assert_eq!(world.levels(objects).count(), 1);
        assert_eq!(objects[find::<Cargo>(objects, world, "quay/Wool")].price, 2);
        world.finish_streaming(objects);
        let rum = find::<Cargo>(objects, world, "ship/Rum");
        assert!(objects.find_subobject::<Cargo>(world, "ship/Wool").is_none());
        assert!(tea.attached_actors(objects).eq([rum.upcast()]));
        assert_eq!((objects[tea].beside, objects[rum].weight), (rum, 35));
        world.tick(objects, 1.0);
        assert_eq!(objects[rum].weight, 41);
    }
}
