//! What a world remembers of the levels that stream out, and the references into those.

use uclass::Travel;

use super::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Vault {
    #[base]
    actor: Actor,
    gold: u32,
    exits: u32,
    link: Obj<Actor>,
    weak: Weak<Actor>,
    soft: Soft<Actor>,
    opened: Event<u32>,
}

#[uoverride]
impl ActorHooks for Vault {
    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        this.exits += 1;
    }
}

#[umethods]
impl Vault {
    #[ufunction]
    fn fill(this: &mut This<Self>, gold: u32) {
        this.gold += gold;
    }
}

const CAVE: &str = "root.class = 'Level'
    objects.Safe = { class = 'Vault', values = { gold = 50, soft = 'cave.toml#Bat', link.ref = 'Bat' } }
    objects.Bat.class = 'Actor'";
const MAP: &str =
    "objects.Door = { class = 'Vault', values.link = { ref = 'Safe', file = 'cave.toml' } }";

fn game() -> (MemoryFiles, Box<Objects>, Obj<World>) {
    let files = files(&[("map.toml", MAP), ("cave.toml", CAVE), ("town.toml", "")]);
    let (objects, world) = playing(&files);
    (files, objects, world)
}

fn enter(objects: &mut Objects, world: Obj<World>) -> (Obj<Level>, Obj<Vault>) {
    let cave = world.load_level(objects, "cave.toml").unwrap().root();
    (cave, objects.find_subobject(cave, "Safe").unwrap())
}

fn leave(objects: &mut Objects, world: Obj<World>, level: Obj<Level>) {
    drop(world.remove_level(objects, level).unwrap());
    world.tick(objects, 0.0);
    assert!(!level.is_valid(objects));
}

fn through_a_save(
    files: &MemoryFiles,
    objects: &Objects,
    world: Obj<World>,
) -> (Box<Objects>, Obj<World>) {
    assert_eq!(world.save_game(objects, "slot.toml").unwrap(), []);
    let (mut objects, world) = empty(files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    (objects, world)
}

#[test]
fn a_level_comes_back_as_it_left_however_long_it_was_away() {
    for saves in 0..3 {
        let (files, mut objects, mut world) = game();
        let (cave, safe) = enter(&mut objects, world);
        objects[safe].gold = 0;
        find::<Actor>(&objects, world, "cave/Bat").destroy(&mut objects);
        let torch = SpawnParams::<Actor>::new().name("Torch").level(cave);
        world.spawn_with(&mut objects, torch).unwrap().set_life_span(&mut objects, 5.0).unwrap();
        world.tick(&mut objects, 2.0);
        leave(&mut objects, world, cave);
        world.tick(&mut objects, 100.0);
        for _ in 0..saves {
            (objects, world) = through_a_save(&files, &objects, world);
        }

        let (_, safe) = enter(&mut objects, world);
        assert_eq!(actor_names(&objects, world), ["Door", "Safe", "Torch"]);
        assert_eq!((objects[safe].gold, objects[safe].exits), (0, 1));
        assert_eq!(
            find::<Actor>(&objects, world, "cave/Torch").remaining_life_span(&objects),
            Some(3.0)
        );
    }
}

#[test]
fn a_level_starts_afresh_after_it_is_destroyed_forgotten_or_left_behind() {
    let travel = |objects: &mut Objects, world: Obj<World>, travel: Travel| {
        let town = objects.load_with(Load::file("town.toml").level()).unwrap();
        world.travel_with(objects, town.root(), travel).unwrap();
    };
    for (way, gold) in [("destroy", 50), ("forget", 50), ("travel", 50), ("travel and remember", 0)]
    {
        let (_, mut objects, world) = game();
        let (cave, safe) = enter(&mut objects, world);
        objects[safe].gold = 0;
        match way {
            "destroy" => objects.try_destroy(cave).unwrap(),
            "travel and remember" => travel(&mut objects, world, Travel::new().remember_levels()),
            _ => leave(&mut objects, world, cave),
        }
        match way {
            "forget" => assert!(world.forget_level(&mut objects, "cave.toml")),
            "travel" => travel(&mut objects, world, Travel::new()),
            _ => {}
        }
        let (_, safe) = enter(&mut objects, world);
        assert_eq!(objects[safe].gold, gold, "{way}");
        if let Some(door) = objects.find_subobject::<Vault>(world, "map/Door") {
            assert_eq!(objects[door].link, safe.upcast(), "{way}");
        }
    }
}

#[test]
fn a_level_stays_whole_while_its_guard_is_held_and_is_saved_as_it_is_then() {
    let (files, mut objects, world) = game();
    let (cave, safe) = enter(&mut objects, world);
    let guard = world.remove_level(&mut objects, cave).unwrap();
    world.tick(&mut objects, 1.0);
    objects[safe].gold = 3;
    let (mut restored, other_world) = through_a_save(&files, &objects, world);
    let (_, other_safe) = enter(&mut restored, other_world);
    assert_eq!(restored[other_safe].gold, 3);

    world.add_level(&mut objects, guard.handle()).unwrap();
    assert_eq!(
        (objects.path(safe).unwrap().as_str(), objects[safe].gold),
        ("World_0/cave/Safe", 3)
    );
    assert!(!world.forget_level(&mut objects, "cave.toml"));
}

#[test]
fn a_reference_to_a_level_does_not_load_it_and_leads_there_when_it_comes() {
    let (files, mut objects, mut world) = game();
    for _ in 0..2 {
        let door = find::<Vault>(&objects, world, "map/Door");
        assert!(!objects[door].link.is_null() && !objects[door].link.is_valid(&objects));
        assert_eq!(objects.files(), ["map.toml"]);
        (objects, world) = through_a_save(&files, &objects, world);
    }
    let (_, safe) = enter(&mut objects, world);
    assert_eq!(objects[find::<Vault>(&objects, world, "map/Door")].link, safe.upcast());
}

#[test]
fn references_of_every_kind_wait_for_a_placed_or_a_spawned_actor() {
    for (name, saves) in [("Safe", 0), ("Safe", 2), ("New", 0), ("New", 2)] {
        let (files, mut objects, mut world) = game();
        let (cave, _) = enter(&mut objects, world);
        world
            .spawn_with(&mut objects, SpawnParams::<Vault>::new().name("New").level(cave))
            .unwrap();
        let [door, target] = ["map/Door".into(), format!("cave/{name}")]
            .map(|path: String| find::<Vault>(&objects, world, &path));
        (objects[door].link, objects[door].weak) =
            (target.upcast(), target.upcast::<Actor>().downgrade());
        (objects[target].link, objects[target].gold) = (door.upcast(), 0);
        Event::bind(&mut objects, door, |door| &mut door.opened, target, "fill").unwrap();
        leave(&mut objects, world, cave);
        objects.rename(door, "Gate").unwrap();
        objects.collect_garbage();
        for _ in 0..saves {
            (objects, world) = through_a_save(&files, &objects, world);
        }

        enter(&mut objects, world);
        let [door, target] = ["map/Gate".into(), format!("cave/{name}")]
            .map(|path: String| find::<Vault>(&objects, world, &path));
        door.broadcast(&mut objects, |door| &door.opened, 4).unwrap();
        assert_eq!(
            (objects[door].link, objects[door].weak.upgrade(&objects)),
            (target.upcast(), Some(target.upcast()))
        );
        assert_eq!((objects[target].link, objects[target].gold), (door.upcast(), 4));
    }
}

#[test]
fn each_instance_of_a_room_keeps_its_own_references_and_soft_paths() {
    let (files, mut objects, world) = game();
    let [(first, _), (second, safe)] = [(); 2].map(|()| enter(&mut objects, world));
    let door = find::<Vault>(&objects, world, "map/Door");
    objects[door].weak = safe.upcast::<Actor>().downgrade();
    [second, first].into_iter().for_each(|level| leave(&mut objects, world, level));
    let (mut objects, world) = through_a_save(&files, &objects, world);

    (0..2).for_each(|_| _ = enter(&mut objects, world));
    let (objects, world) = through_a_save(&files, &objects, world);
    let door = &objects[find::<Vault>(&objects, world, "map/Door")];
    for (room, outside) in [("cave", door.link), ("cave_0", door.weak.upgrade(&objects).unwrap())] {
        let (safe, bat) = (
            find::<Vault>(&objects, world, &format!("{room}/Safe")),
            find(&objects, world, &format!("{room}/Bat")),
        );
        assert_eq!((objects[safe].link, objects[safe].soft.resolve(&objects)), (bat, Some(bat)));
        assert_eq!(outside, safe.upcast());
    }
}

#[test]
fn two_worlds_of_one_store_keep_their_references_to_themselves() {
    let (_, mut objects, first) = game();
    let (_, first_safe) = enter(&mut objects, first);
    let second = World::create(&mut objects);
    second.load_level(&mut objects, "map.toml").unwrap();
    let doors = [first, second].map(|world| find::<Vault>(&objects, world, "map/Door"));
    assert!(!objects[doors[1]].link.is_valid(&objects));
    let (_, second_safe) = enter(&mut objects, second);
    assert_eq!(doors.map(|door| objects[door].link), [first_safe, second_safe].map(Obj::upcast));
}

#[test]
fn a_files_reference_finds_an_actor_that_has_moved_to_another_level() {
    let late =
        "objects.Late = { class = 'Vault', values.link = { ref = 'Bat', file = 'cave.toml' } }";
    for [cave_is_out, town_is_out] in [[false, false], [true, false], [false, true], [true, true]] {
        let (files, mut objects, world) = game();
        files.insert("late.toml", format!("format = 1\n{late}"));
        let ((cave, _), town) = (
            enter(&mut objects, world),
            world.load_level(&mut objects, "town.toml").unwrap().root(),
        );
        objects.reparent(find::<Actor>(&objects, world, "cave/Bat"), town).unwrap();
        cave_is_out.then(|| leave(&mut objects, world, cave));
        town_is_out.then(|| leave(&mut objects, world, town));
        let (mut objects, world) = through_a_save(&files, &objects, world);

        world.load_level(&mut objects, "late.toml").unwrap();
        town_is_out.then(|| world.load_level(&mut objects, "town.toml").unwrap());
        cave_is_out.then(|| enter(&mut objects, world));
        let links = ["late/Late", "cave/Safe"]
            .map(|path| objects[find::<Vault>(&objects, world, path)].link);
        assert_eq!(
            links,
            [find::<Actor>(&objects, world, "town/Bat"); 2],
            "{cave_is_out} {town_is_out}"
        );
        assert!(objects.find_subobject::<Actor>(world, "cave/Bat").is_none());
    }
}

#[test]
fn a_soft_path_loads_no_second_copy_of_a_level_that_has_streamed_out() {
    let (_, mut objects, world) = game();
    let (cave, _) = enter(&mut objects, world);
    let _guard = world.remove_level(&mut objects, cave).unwrap();
    assert_eq!(Soft::<Actor>::new("cave.toml#Bat").resolve(&objects), None);
    let error = objects.load_object::<Actor>("cave.toml#Bat").unwrap_err().to_string();
    assert!(error.contains("has streamed out"), "{error}");
}

#[test]
fn an_editor_keeps_a_reference_into_a_level_that_it_has_closed() {
    for destroys in [true, false] {
        let files = files(&[("map.toml", MAP), ("cave.toml", CAVE)]);
        let mut objects = Objects::new();
        objects.set_file_source(files.clone());
        let world = World::create_editor(&mut objects);
        let (map, (cave, _)) = (
            world.load_level(&mut objects, "map.toml").unwrap().root(),
            enter(&mut objects, world),
        );
        if destroys {
            objects.try_destroy(cave).unwrap()
        } else {
            drop(world.remove_level(&mut objects, cave))
        }
        objects.collect_garbage();
        objects.save_file(map, "map.toml").unwrap();
        assert!(text(&files, "map.toml").contains("ref = 'Safe', file = 'cave.toml'"));

        let (_, safe) = enter(&mut objects, world);
        assert_eq!(objects[find::<Vault>(&objects, world, "map/Door")].link, safe.upcast());
    }
}

#[test]
fn a_closure_timer_waits_with_its_level_and_still_fails_a_save() {
    let (_, mut objects, world) = game();
    let (cave, safe) = enter(&mut objects, world);
    world.set_timer(&mut objects, safe, 2.0, |this| this.gold = 1).unwrap();
    leave(&mut objects, world, cave);
    let error = world.save_game(&objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("Safe") && error.contains("memory.rs"), "{error}");

    world.tick(&mut objects, 10.0);
    let (_, safe) = enter(&mut objects, world);
    let golds = [(); 2].map(|()| (world.tick(&mut objects, 1.0), objects[safe].gold).1);
    assert_eq!(golds, [50, 1]);
}

#[test]
fn a_large_level_is_remembered_in_a_few_bytes_for_each_untouched_actor() {
    let vault = |at| {
        format!(
            "objects.V_{at} = {{ class = 'Vault', values = {{ gold = {at}, link.ref = 'V_0' }} }}\n"
        )
    };
    let files = files(&[("map.toml", ""), ("cave.toml", &String::from_iter((0..1000).map(vault)))]);
    let (mut objects, world) = playing(&files);
    let cave = world.load_level(&mut objects, "cave.toml").unwrap().root();
    let [first, last] = ["cave/V_0", "cave/V_999"].map(|path| find::<Vault>(&objects, world, path));
    objects[first].link = last.upcast();
    leave(&mut objects, world, cave);
    world.save_game(&objects, "slot.ucb").unwrap();
    // Each has a changed value from its `end_play`, and Base64 adds a third.
    assert!(
        files.read("slot.ucb").unwrap().len() < 60 * 1000,
        "{}",
        files.read("slot.ucb").unwrap().len()
    );

    world.load_level(&mut objects, "cave.toml").unwrap();
    let [first, last] = ["cave/V_0", "cave/V_999"].map(|path| find::<Vault>(&objects, world, path));
    assert_eq!([first, last].map(|vault| objects[vault].link), [last.upcast(), first.upcast()]);
    assert!(world.actors::<Vault>(&objects).map(|vault| objects[vault].gold).eq(0..1000));
}
