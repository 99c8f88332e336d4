//! A save takes along the objects that the game refers to, and that are in no level and no file.

use super::*;

#[derive(UClass, Default)]
struct Relic {
    charges: u32,
    #[uproperty(save_game)]
    rarity: u32,
    socketed: Obj<Relic>,
    bearer: Obj<Pedlar>,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Pedlar {
    #[base]
    actor: Actor,
    /// It comes before `pack`, so the save meets the weak reference first.
    favourite: Weak<Relic>,
    pack: Vec<Obj<Relic>>,
    elsewhere: Obj<Actor>,
}

#[uoverride]
impl ActorHooks for Pedlar {
    fn begin_play(this: &mut This<Self>) {
        let first = this.objects_mut().create::<Relic>();
        this.pack.push(first);
    }
}

fn market() -> MemoryFiles {
    let pedlar = "objects.Pedlar.class = 'Pedlar'";
    files(&[("map.toml", pedlar), ("stall.toml", pedlar)])
}

fn give(objects: &mut Objects, pedlar: Obj<Pedlar>, charges: u32) -> Obj<Relic> {
    let relic = objects.create::<Relic>();
    (objects[relic].charges, objects[relic].bearer) = (charges, pedlar);
    objects[pedlar].pack.push(relic);
    relic
}

fn pack(objects: &Objects, pedlar: Obj<Pedlar>) -> Vec<(String, u32)> {
    let describe = |&relic: &Obj<Relic>| (objects.path(relic).unwrap(), objects[relic].charges);
    objects[pedlar].pack.iter().map(describe).collect()
}

#[test]
fn an_inventory_of_created_items_comes_back_whole() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = market();
        let (mut objects, world) = playing(&files);
        let pedlar = find::<Pedlar>(&objects, world, "map/Pedlar");
        let (sword, gem) = (give(&mut objects, pedlar, 3), objects.create::<Relic>());
        // The world has a level of that name.
        objects.rename(sword, "map").unwrap();
        (objects[sword].socketed, objects[gem].socketed, objects[gem].charges) = (gem, sword, 8);
        objects[pedlar].favourite = gem.downgrade();
        let saved = pack(&objects, pedlar);
        assert_eq!(world.save_game(&objects, slot).unwrap(), []);
        objects[sword].charges = 0;
        give(&mut objects, pedlar, 5);

        for (mut objects, world) in [(objects, world), empty(&files), playing(&files)] {
            assert_eq!(world.restore_game(&mut objects, slot).unwrap(), []);
            objects.collect_garbage();
            let pedlar = find::<Pedlar>(&objects, world, "map/Pedlar");
            assert_eq!(pack(&objects, pedlar), saved);
            let sword = objects[pedlar].pack[1];
            let gem = objects[sword].socketed;
            assert_eq!((objects[gem].charges, objects[gem].socketed), (8, sword));
            assert_eq!(objects[pedlar].favourite.upgrade(&objects), Some(gem));
            assert_eq!(objects[sword].bearer, pedlar);
            assert_eq!(
                objects.top_level().filter_map(|object| object.cast::<Relic>(&objects)).count(),
                3
            );
        }
    }
}

#[test]
fn an_item_that_only_an_absent_level_has_is_saved() {
    let files = market();
    let (mut objects, world) = playing(&files);
    let stall = world.load_level(&mut objects, "stall.toml").unwrap().root();
    let pedlar = find(&objects, world, "stall/Pedlar");
    give(&mut objects, pedlar, 4);
    let saved = pack(&objects, pedlar);
    drop(world.remove_level(&mut objects, stall).unwrap());
    world.tick(&mut objects, 0.1);
    objects.collect_garbage();
    world.save_game(&objects, "slot.ucb").unwrap();

    let (mut objects, world) = empty(&files);
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    objects.collect_garbage();
    world.load_level(&mut objects, "stall.toml").unwrap();
    let pedlar = find(&objects, world, "stall/Pedlar");
    assert_eq!(pack(&objects, pedlar), saved);
    assert_eq!(objects[objects[pedlar].pack[1]].bearer, pedlar);
}

#[test]
fn an_item_keeps_its_handle_only_if_the_program_has_held_it_since_the_save() {
    let files = market();
    let (mut objects, world) = playing(&files);
    let pedlar = find(&objects, world, "map/Pedlar");
    let [shared, private] = [1, 2].map(|charges| give(&mut objects, pedlar, charges));
    let _shared = shared.root(&mut objects);
    world.save_game(&objects, "slot.ucb").unwrap();
    let _private = private.root(&mut objects);
    (objects[shared].charges, objects[private].charges) = (10, 20);

    world.restore_game(&mut objects, "slot.ucb").unwrap();
    let [_, first, second] = objects[pedlar].pack[..] else { panic!("three were saved") };
    assert_eq!((first, objects[shared].charges, objects[shared].bearer), (shared, 1, pedlar));
    assert_eq!((objects[second].charges, objects[private].charges), (2, 20));
}

#[test]
fn a_marked_property_of_a_made_object_is_saved_at_its_default() {
    let files = market();
    let (objects, world) = playing(&files);
    world.save_game(&objects, "slot.toml").unwrap();
    assert!(text(&files, "slot.toml").contains("rarity = 0"));
}

#[test]
fn an_actor_of_another_world_fails_the_save() {
    let files = market();
    let (mut objects, world) = playing(&files);
    let other = World::create(&mut objects);
    let pedlar = find::<Pedlar>(&objects, world, "map/Pedlar");
    objects[pedlar].elsewhere = other.spawn(&mut objects, HERE).unwrap();
    let error = world.save_game(&objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("`elsewhere` refers to") && error.contains("in no file"), "{error}");
}
