//! Old saves in a game that has changed, and the saves that are made from those.

use super::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Pony {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    neighs: u32,
    #[uproperty(save_game)]
    friend: Obj<Pony>,
    leader: Obj<Pony>,
    hitches: Vec<Obj<SceneComponent>>,
    ticks: u32,
}

impl Construct for Pony {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Back");
    }
}

#[uoverride]
impl ActorHooks for Pony {
    fn tick(this: &mut This<Self>, _: f32) {
        this.ticks += 1;
    }
}

#[umethods]
impl Pony {
    #[ufunction]
    fn neigh(this: &mut This<Self>) {
        this.neighs += 1;
    }
}

fn patch(files: &MemoryFiles, path: &str, text: &str) {
    files.insert(path, format!("format = 1\n{text}"));
}

fn restored(files: &MemoryFiles, slot: &str) -> (Box<Objects>, Obj<World>, Vec<Diagnostic>) {
    let (mut objects, world) = empty(files);
    let warnings = world.restore_game(&mut objects, slot).unwrap();
    (objects, world, warnings)
}

fn at(x: f32) -> Transform {
    Transform::from_location([x, 0.0, 0.0])
}

fn place(objects: &Objects, world: Obj<World>, path: &str) -> Transform {
    find::<Actor>(objects, world, path).actor_transform(objects).unwrap()
}

fn spawn(objects: &mut Objects, world: Obj<World>, class: &str, name: &str) -> Obj<Actor> {
    let class = objects.find_class(class).unwrap().cast::<Actor>(objects).unwrap();
    world.spawn_with(objects, SpawnParams::new().class(class).name(name)).unwrap()
}

#[test]
fn an_actor_outlasts_saves_that_were_made_without_its_class() {
    const CLASS: &str = "classes.Shetland.parent = 'Pony'";
    const PLACED: &str = "imports = ['breeds.toml']\nobjects.Tiny.class = 'Shetland'";
    for map in ["", PLACED] {
        let files = files(&[("map.toml", map), ("breeds.toml", CLASS)]);
        let (mut objects, world) = playing(&files);
        if map.is_empty() {
            objects.load_file("breeds.toml").unwrap();
            spawn(&mut objects, world, "Shetland", "Tiny");
        }
        let tiny = find::<Pony>(&objects, world, "map/Tiny");
        tiny.set_actor_transform(&mut objects, at(5.0)).unwrap();
        world.set_function_timer(&mut objects, tiny, 2.0, "neigh").unwrap();
        tiny.set_life_span(&mut objects, 64.0).unwrap();
        world.save_game(&objects, "slot.toml").unwrap();

        patch(&files, "breeds.toml", "");
        for _ in 0..2 {
            let (mut objects, world, warnings) = restored(&files, "slot.toml");
            assert!(messages(&warnings).iter().any(|it| it.contains("Shetland")), "{warnings:?}");
            world.tick(&mut objects, 4.0);
            assert_eq!(world.save_game(&objects, "slot.toml").unwrap(), []);
        }

        patch(&files, "breeds.toml", CLASS);
        let (mut objects, world, warnings) = restored(&files, "slot.toml");
        assert_eq!(warnings, []);
        assert_eq!(actor_names(&objects, world), ["Tiny"]);
        assert_eq!(place(&objects, world, "map/Tiny"), at(5.0));
        let tiny = find::<Pony>(&objects, world, "map/Tiny");
        // A level's placeholder is an actor, and ages.
        assert_eq!(
            tiny.remaining_life_span(&objects),
            Some(if map.is_empty() { 64.0 } else { 56.0 })
        );
        for expected in [(1, 0), (2, 1)] {
            world.tick(&mut objects, 1.5);
            assert_eq!((objects[tiny].ticks, objects[tiny].neighs), expected);
        }
    }
}

#[test]
fn a_destroyed_placeholder_leaves_nothing_in_the_next_save() {
    let files = files(&[("map.toml", ""), ("breeds.toml", "classes.Shetland.parent = 'Pony'")]);
    let (mut objects, world) = playing(&files);
    objects.load_file("breeds.toml").unwrap();
    spawn(&mut objects, world, "Shetland", "Tiny");
    world.save_game(&objects, "slot.toml").unwrap();

    patch(&files, "breeds.toml", "");
    let (mut objects, world, _) = restored(&files, "slot.toml");
    find::<Object>(&objects, world, "map/Tiny").destroy(&mut objects);
    world.save_game(&objects, "slot.toml").unwrap();
    let slot = text(&files, "slot.toml");
    assert!(!slot.contains("Tiny") && !slot.contains("breeds"), "{slot}");
}

#[test]
fn a_new_root_takes_the_saved_place() {
    const MAP: &str = "imports = ['props.toml']
        objects.Post = { class = 'Post', values.rootless_transform.location = [1, 0, 0] }";
    let files = files(&[("map.toml", MAP), ("props.toml", "classes.Post.parent = 'Actor'")]);
    let (mut objects, world) = playing(&files);
    find::<Actor>(&objects, world, "map/Post").set_actor_transform(&mut objects, at(50.0)).unwrap();
    spawn(&mut objects, world, "Post", "Spawned")
        .set_actor_transform(&mut objects, at(7.0))
        .unwrap();
    world.save_game(&objects, "old.ucb").unwrap();

    let class = "classes.Post = { parent = 'Actor', subobjects.Mesh.class = 'SceneComponent' }";
    patch(&files, "props.toml", class);
    for start in STARTS {
        let (mut objects, world) = start(&files);
        for slot in ["old.ucb", "old.ucb", "new.ucb"] {
            assert_eq!(world.restore_game(&mut objects, slot).unwrap(), []);
            let places = ["map/Post", "map/Spawned"].map(|it| place(&objects, world, it));
            assert_eq!(places, [at(50.0), at(7.0)]);
            world.save_game(&objects, "new.ucb").unwrap();
        }
    }

    patch(&files, "props.toml", &class.replace("Mesh", "Model"));
    let (_, _, warnings) = restored(&files, "new.ucb");
    let names_it = |it: &&str| it.contains("map/Post` has the new root `Model`");
    assert!(messages(&warnings).iter().any(names_it), "{warnings:?}");
}

#[test]
fn unmarked_references_follow_an_actor_that_was_renamed_in_play() {
    const MAP: &str = "objects.Ann.class = 'Pony'
        objects.Bob = { class = 'Pony', values = { leader = { ref = 'Ann' }, hitches = [{ ref = 'Ann/Back' }] } }";
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = playing(&files);
    objects.rename(find::<Pony>(&objects, world, "map/Ann"), "Queen").unwrap();
    spawn(&mut objects, world, "Pony", "Ann");
    world.save_game(&objects, "slot.toml").unwrap();

    // Each round restores the save of the one before.
    for start in STARTS {
        let (mut objects, world) = start(&files);
        for _ in 0..2 {
            assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
            let bob = &objects[find::<Pony>(&objects, world, "map/Bob")];
            assert_eq!(bob.leader, find(&objects, world, "map/Queen"));
            assert_eq!(bob.hitches, [find(&objects, world, "map/Queen/Back")]);
        }
        world.save_game(&objects, "slot.toml").unwrap();
    }
}

#[test]
fn a_rider_stays_where_it_was_when_its_mount_is_gone() {
    const MOUNT: &str = "objects.Mount.class = 'Pony'";
    for rider in ["", "objects.Rider.class = 'Pony'"] {
        let map = format!("{MOUNT}\n{rider}");
        let files = files(&[("map.toml", &map)]);
        let (mut objects, world) = playing(&files);
        if rider.is_empty() {
            spawn(&mut objects, world, "Pony", "Rider");
        }
        let [mount, actor] =
            ["map/Mount", "map/Rider"].map(|it| find::<Actor>(&objects, world, it));
        mount.set_actor_transform(&mut objects, at(100.0)).unwrap();
        actor.set_actor_transform(&mut objects, at(101.0)).unwrap();
        actor.attach_to_actor(&mut objects, mount, AttachRule::KeepWorld).unwrap();
        world.save_game(&objects, "slot.toml").unwrap();

        patch(&files, "map.toml", rider);
        let (objects, world, warnings) = restored(&files, "slot.toml");
        assert_eq!(place(&objects, world, "map/Rider"), at(101.0));
        let names_it = |it: &&str| it.contains("map/Rider/Back` is detached");
        assert!(messages(&warnings).iter().any(names_it), "{warnings:?}");
        world.save_game(&objects, "slot.toml").unwrap();

        patch(&files, "map.toml", &map);
        let (objects, world, warnings) = restored(&files, "slot.toml");
        assert_eq!(warnings, []);
        let places = ["map/Mount", "map/Rider"].map(|it| place(&objects, world, it));
        assert_eq!(places, [at(100.0), at(101.0)]);
    }
}

#[test]
fn an_old_save_follows_the_aliases_of_placed_actors() {
    let map = "objects = { Ann.class = 'Pony', Bob.class = 'Pony', Cid.class = 'Pony' }";
    let files = files(&[("map.toml", map)]);
    let (mut objects, world) = playing(&files);
    let [ann, bob, cid] =
        ["map/Ann", "map/Bob", "map/Cid"].map(|it| find::<Pony>(&objects, world, it));
    (objects[ann].neighs, objects[bob].friend) = (3, ann);
    world.set_function_timer(&mut objects, ann, 1.0, "neigh").unwrap();
    cid.destroy(&mut objects);
    world.save_game(&objects, "slot.ucb").unwrap();

    let map = "objects.Anna = { class = 'Pony', aliases = ['Ann'] }
        objects.Bob = { class = 'Pony', values.leader = { ref = 'Ann' } }
        objects.Sid = { class = 'Pony', aliases = ['Cid'] }";
    patch(&files, "map.toml", map);
    for start in STARTS {
        let (mut objects, world) = start(&files);
        for _ in 0..2 {
            assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
            assert_eq!(actor_names(&objects, world), ["Anna", "Bob"]);
            let [anna, bob] = ["map/Anna", "map/Bob"].map(|it| find::<Pony>(&objects, world, it));
            world.tick(&mut objects, 1.5);
            let Pony { friend, leader, .. } = objects[bob];
            assert_eq!((objects[anna].neighs, friend, leader), (4, anna, anna));
            anna.destroy(&mut objects);
        }
    }
}

#[test]
fn an_alias_does_not_take_an_actor_from_its_own_entry() {
    let files = files(&[("map.toml", "objects = { Bob.class = 'Pony', Zoe.class = 'Pony' }")]);
    let (mut objects, world) = playing(&files);
    let zoe = find::<Pony>(&objects, world, "map/Zoe");
    objects[zoe].neighs = 2;
    world.save_game(&objects, "slot.ucb").unwrap();

    patch(&files, "map.toml", "objects.Zoe = { class = 'Pony', aliases = ['Bob'] }");
    let (objects, world, warnings) = restored(&files, "slot.ucb");
    assert!(messages(&warnings).iter().any(|it| it.contains("Bob")), "{warnings:?}");
    assert_eq!(objects[find::<Pony>(&objects, world, "map/Zoe")].neighs, 2);
}

#[test]
fn the_aliases_of_a_placed_actor_are_saved_with_its_level_and_not_with_a_duplicate() {
    let files = files(&[("map.toml", "objects.Anna = { class = 'Pony', aliases = ['Ann'] }")]);
    let (mut objects, _) = empty(&files);
    let map = objects.load_file("map.toml").unwrap().root();
    let anna = objects.find_subobject::<Pony>(map, "Anna").unwrap();
    assert_eq!(objects.load_object::<Pony>("map.toml#Ann").unwrap(), anna);
    objects.duplicate(anna).unwrap();
    objects.save_file(map, "map.toml").unwrap();
    let saved = text(&files, "map.toml");
    assert_eq!(
        (saved.matches("Pony").count(), saved.matches("aliases").count()),
        (2, 1),
        "{saved}"
    );
}
