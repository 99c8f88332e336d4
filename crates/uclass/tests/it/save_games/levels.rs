//! Streamed levels, travel and singletons.

use super::*;

#[derive(UClass, Default)]
struct Chest {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    gold: u32,
    #[uproperty(save_game)]
    twin: Obj<Chest>,
    size: u32,
}

#[derive(UClass, Default)]
struct Ledger {
    total: u32,
}

fn game() -> MemoryFiles {
    let chest = "objects.Chest = { class = 'Chest', values.size = 3 }";
    files(&[("map.toml", chest), ("caves/cave.toml", chest), ("shop.toml", chest)])
}

fn level_names(objects: &Objects, world: Obj<World>) -> Vec<String> {
    world.levels(objects).map(|it| objects.name(it).unwrap().to_string()).collect()
}

#[test]
fn the_saved_levels_are_streamed_in_and_the_others_out() {
    let files = game();
    let (mut objects, world) = playing(&files);
    (0..2).for_each(|_| _ = world.load_level(&mut objects, "caves/cave.toml").unwrap());
    let [map, _, deep] = world.actors::<Chest>(&objects).collect::<Vec<_>>()[..] else { panic!() };
    (objects[deep].gold, objects[map].twin) = (5, deep);
    world.save_game(&objects, "/home/saves/slot.toml").unwrap();
    files.insert("moved.toml", text(&files, "/home/saves/slot.toml"));

    for start in STARTS {
        let (mut objects, world) = start(&files);
        world.load_level(&mut objects, "shop.toml").unwrap();
        world.load_level(&mut objects, "caves/cave.toml").unwrap();
        assert_eq!(world.restore_game(&mut objects, "moved.toml").unwrap(), []);
        assert_eq!(level_names(&objects, world), ["map", "cave", "cave_0"]);
        let deep = objects[find::<Chest>(&objects, world, "map/Chest")].twin;
        assert_eq!((deep, objects[deep].gold), (find(&objects, world, "cave_0/Chest"), 5));
        assert!(
            world.actors::<Chest>(&objects).all(|it| it.actor_status(&objects).unwrap().is_playing)
        );
    }
}

#[test]
fn an_actor_that_has_travelled_is_saved_whole() {
    let files = game();
    let (mut objects, world) = playing(&files);
    let chest = find::<Actor>(&objects, world, "map/Chest");
    let shop = objects.load_with(Load::file("shop.toml").level()).unwrap();
    world.travel(&mut objects, shop.root(), &[chest]).unwrap();
    let names = actor_names(&objects, world);
    world.save_game(&objects, "slot.ucb").unwrap();

    let (mut objects, world) = playing(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
    assert_eq!(
        (level_names(&objects, world), actor_names(&objects, world)),
        (vec!["shop".into()], names)
    );
    assert!(world.actors::<Chest>(&objects).all(|it| objects[it].size == 3));
}

#[test]
fn the_hosts_singleton_keeps_its_handle() {
    let files = game();
    let (mut objects, world) = playing(&files);
    let ledger = objects.create::<Ledger>();
    world.set_singleton(&mut objects, ledger).unwrap();
    objects[ledger].total = 9;
    world.save_game(&objects, "slot.ucb").unwrap();

    let (world, ledger) = (World::create(&mut objects), objects.create::<Ledger>());
    world.set_singleton(&mut objects, ledger).unwrap();
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    assert_eq!((world.singleton(&objects), objects[ledger].total), (Some(ledger), 9));
}

#[test]
fn a_patch_to_a_level_shows_in_an_old_save() {
    let files =
        files(&[("map.toml", "objects.Chest.class = 'Chest'\nobjects.Trap.class = 'Chest'")]);
    let (mut objects, world) = playing(&files);
    let chest = find::<Chest>(&objects, world, "map/Chest");
    objects[chest].twin = find(&objects, world, "map/Trap");
    world.save_game(&objects, "slot.ucb").unwrap();

    let chest = "objects.Chest = { class = 'Chest', values = { size = 4, gold = 9 } }";
    files.insert("map.toml", format!("format = 1\nobjects.Door.class = 'Actor'\n{chest}"));
    let (mut objects, world) = empty(&files);
    let warnings = world.restore_game(&mut objects, "slot.ucb").unwrap();
    let [warning] = messages(&warnings)[..] else { panic!("{warnings:?}") };
    assert!(warning.contains("Trap") && warning.contains("no longer has it"), "{warning}");
    assert_eq!(actor_names(&objects, world), ["Door", "Chest"]);
    let chest = &objects[find::<Chest>(&objects, world, "map/Chest")];
    assert_eq!((chest.size, chest.gold, chest.twin), (4, 0, Obj::null()));
}
