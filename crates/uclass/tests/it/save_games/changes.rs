//! A save holds all that play changed, and what play did not change follows the files.

use super::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Orc {
    #[base]
    actor: Actor,
    health: u32,
    speed: f32,
    #[uproperty(save_game)]
    level: u32,
    loot: Vec<u32>,
    chief: Obj<Orc>,
    fell: Event<u32>,
    #[uproperty(transient)]
    health_at_begin: u32,
    #[uproperty(skip)]
    begins: u32,
}

impl Construct for Orc {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Body");
    }
}

#[uoverride]
impl ActorHooks for Orc {
    fn begin_play(this: &mut This<Self>) {
        (this.health_at_begin, this.begins) = (this.health, this.begins + 1);
        this.health = 50;
    }
}

#[umethods]
impl Orc {
    #[ufunction]
    fn mourn(this: &mut This<Self>, by: u32) {
        this.level += by;
    }
}

fn map(values: &str, x: u32) -> String {
    let body = format!("subobjects.Body.values.relative_transform.location = [{x}, 0, 0]");
    let orc =
        |name: &str| format!("[objects.{name}]\nclass = 'Orc'\nvalues = {{ {values} }}\n{body}\n");
    orc("Idle") + &orc("Busy")
}

fn orc(objects: &Objects, world: Obj<World>, name: &str) -> Obj<Orc> {
    find(objects, world, &format!("map/{name}"))
}

#[test]
fn what_play_changed_wins_over_a_patch_and_the_rest_follows_it() {
    let files = files(&[("map.toml", &map("speed = 1, level = 1, loot = [1]", 10))]);
    let (mut objects, world) = playing(&files);
    let busy = orc(&objects, world, "Busy");
    (objects[busy].speed, objects[busy].loot) = (0.0, Vec::new());
    busy.set_actor_transform(&mut objects, HERE).unwrap();
    world.save_game(&objects, "slot.ucb").unwrap();

    files
        .insert("map.toml", format!("format = 1\n{}", map("speed = 2, level = 2, loot = [2]", 40)));
    for start in STARTS {
        let (mut objects, world) = start(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
        let facts = ["Idle", "Busy"].map(|name| {
            let handle = orc(&objects, world, name);
            let Orc { speed, level, loot, .. } = &objects[handle];
            (*speed, *level, loot.clone(), handle.actor_transform(&objects).unwrap().location[0])
        });
        assert_eq!(facts, [(2.0, 1, vec![2], 40.0), (0.0, 1, vec![], 0.0)]);
    }
}

#[test]
fn a_value_that_play_has_put_back_to_the_files_outlasts_begin_play() {
    let files = files(&[("map.toml", &map("health = 7", 0))]);
    let (mut objects, world) = playing(&files);
    let busy = orc(&objects, world, "Busy");
    objects[busy].health = 7;
    world.save_game(&objects, "slot.ucb").unwrap();

    let (mut objects, world) = empty(&files);
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    let healths = ["Idle", "Busy"].map(|name| &objects[orc(&objects, world, name)]);
    assert_eq!(healths.map(|orc| (orc.health_at_begin, orc.health)), [(50, 50), (7, 7)]);
}

#[test]
fn a_quickload_keeps_handles_and_nothing_of_the_future() {
    let files = files(&[("map.toml", &map("speed = 1", 0))]);
    let (mut objects, world) = playing(&files);
    let (placed, spawned) =
        (orc(&objects, world, "Busy"), world.spawn::<Orc>(&mut objects, HERE).unwrap());
    objects[placed].chief = spawned;
    world.save_game(&objects, "slot.ucb").unwrap();

    for one in [placed, spawned] {
        (objects[one].speed, objects[one].health_at_begin, objects[one].begins) = (9.0, 9, 9);
        Event::bind(&mut objects, one, |orc| &mut orc.fell, one, "mourn").unwrap();
        one.add_component::<Component>(&mut objects, "Scar").unwrap();
    }
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    let facts = [placed, spawned].map(|one| {
        one.broadcast(&mut objects, |orc| &orc.fell, 1).unwrap();
        let Orc { speed, level, health_at_begin, begins, .. } = objects[one];
        (speed, level, health_at_begin, begins, objects.subobjects(one).count())
    });
    assert_eq!(facts, [(1.0, 0, 50, 1, 1), (0.0, 0, 50, 1, 1)]);
    assert_eq!((objects[placed].chief, placed.world(&objects)), (spawned, world));
}

#[test]
fn a_files_reference_stays_with_its_target_when_another_object_takes_the_name() {
    let follower = "objects.Follower = { class = 'Orc', values.chief.ref = 'Busy' }";
    for follows_the_new_one in [false, true] {
        let files = files(&[("map.toml", &format!("{follower}\n{}", map("speed = 1", 0)))]);
        let (mut objects, world) = playing(&files);
        objects.rename(orc(&objects, world, "Busy"), "Retired").unwrap();
        let heir = world.spawn_with(&mut objects, SpawnParams::<Orc>::new().name("Busy")).unwrap();
        if follows_the_new_one {
            let follower = orc(&objects, world, "Follower");
            objects[follower].chief = heir;
        }
        world.save_game(&objects, "slot.toml").unwrap();

        let (mut objects, world) = empty(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        let chief = orc(&objects, world, if follows_the_new_one { "Busy" } else { "Retired" });
        assert_eq!(objects[orc(&objects, world, "Follower")].chief, chief);
    }
}

#[test]
fn a_class_that_code_has_defined_comes_with_the_save() {
    for is_streamed_out in [false, true] {
        let files = files(&[("map.toml", ""), ("cave.toml", "")]);
        let (mut objects, world) = playing(&files);
        let definition = uclass::ClassDefinition::<Orc>::new("game.Warlord", Class::of::<Orc>());
        let class = objects.define_class(definition, |_| Ok(())).unwrap();
        let cave = world.load_level(&mut objects, "cave.toml").unwrap().root();
        world.spawn_with(&mut objects, SpawnParams::<Orc>::new().class(class).level(cave)).unwrap();
        if is_streamed_out {
            drop(world.remove_level(&mut objects, cave).unwrap());
            world.tick(&mut objects, 0.1);
        }
        world.save_game(&objects, "slot.ucb").unwrap();

        let (mut objects, world) = empty(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
        is_streamed_out.then(|| world.load_level(&mut objects, "cave.toml").unwrap());
        let classes =
            world.actors::<Orc>(&objects).map(|orc| objects.class_of(orc).unwrap().to_string());
        assert_eq!(Vec::from_iter(classes), ["game.Warlord"]);
    }
}

#[test]
fn an_actor_whose_template_is_gone_waits_for_it_to_come_back() {
    let kit = "templates.Chief = { class = 'Orc', values.speed = 3 }";
    let files = files(&[("map.toml", ""), ("kit.toml", kit)]);
    let (mut objects, world) = playing(&files);
    let template = objects.load_object::<Orc>("kit.toml#Chief").unwrap();
    let chief = world
        .spawn_with(&mut objects, SpawnParams::<Orc>::new().template(template).name("Boss"))
        .unwrap();
    objects[chief].loot = vec![4];
    world.save_game(&objects, "slot.toml").unwrap();

    files.insert("kit.toml", "format = 1");
    let (mut objects, world) = empty(&files);
    let warnings = world.restore_game(&mut objects, "slot.toml").unwrap();
    assert!(messages(&warnings)[0].contains("there is no template `Chief`"), "{warnings:?}");
    world.save_game(&objects, "slot.toml").unwrap();

    files.insert("kit.toml", format!("format = 1\n{kit}"));
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    let boss = &objects[orc(&objects, world, "Boss")];
    assert_eq!((boss.speed, &*boss.loot), (3.0, &[4][..]));
}

fn edit_speed(objects: &mut Objects, template: Obj<Orc>, speed: f32) {
    let edit = |orc: &mut uclass::Edit<Orc>| {
        orc.speed = speed;
        Ok(())
    };
    template.edit_template(objects, edit).unwrap();
}

#[test]
fn a_restore_has_the_template_edits_of_its_save_and_no_later_ones() {
    let kit = "templates.Chief = { class = 'Orc', values = { speed = 3, level = 2 } }";
    let map =
        "imports = ['kit.toml']\nobjects.Boss.template = 'Chief'\nobjects.Grunt.class = 'Orc'";
    let files = files(&[("map.toml", map), ("kit.toml", kit)]);
    let speeds = |objects: &mut Objects, world| {
        let new = World::create(objects).spawn::<Orc>(objects, HERE).unwrap();
        [orc(objects, world, "Boss"), orc(objects, world, "Grunt"), new]
            .map(|orc| objects[orc].speed)
    };
    let (mut objects, world) = playing(&files);
    world.save_game(&objects, "before.ucb").unwrap();
    let (chief, cdo) = (objects.load_object("kit.toml#Chief").unwrap(), objects.cdo::<Orc>());
    edit_speed(&mut objects, chief, 5.0);
    edit_speed(&mut objects, cdo, 1.0);
    world.save_game(&objects, "after.toml").unwrap();
    edit_speed(&mut objects, chief, 9.0);

    for (mut objects, world) in [(objects, world), empty(&files), playing(&files)] {
        for (slot, expected) in [("after.toml", [5.0, 1.0, 1.0]), ("before.ucb", [3.0, 0.0, 0.0])] {
            assert_eq!(world.restore_game(&mut objects, slot).unwrap(), []);
            assert_eq!(speeds(&mut objects, world), expected, "{slot}");
        }
    }
}

#[test]
fn a_world_that_a_file_has_made_is_restored_into_another_load_of_that() {
    let files = files(&[]);
    let (mut objects, editor) = empty(&files);
    editor.spawn_with(&mut objects, SpawnParams::<Orc>::new().name("Chief")).unwrap();
    objects.save_file(editor, "realm.toml").unwrap();
    let start = || {
        let (mut objects, _) = empty(&files);
        let world = objects.load_with(Load::file("realm.toml")).unwrap().root();
        let world: Obj<World> = world.cast(&objects).unwrap();
        world.start_play(&mut objects);
        (objects, world)
    };
    let (mut objects, world) = start();
    let chief = world.actors::<Orc>(&objects).next().unwrap();
    objects[chief].health = 7;
    world.save_game(&objects, "slot.toml").unwrap();

    for (mut objects, world) in [(objects, world), start()] {
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        let orcs =
            world.actors::<Orc>(&objects).map(|orc| (objects[orc].health, objects[orc].begins));
        assert_eq!(Vec::from_iter(orcs), [(7, 1)]);
    }
}

#[test]
fn an_old_save_follows_actors_that_a_patch_has_moved_to_another_of_its_levels() {
    let files = files(&[("map.toml", &map("speed = 1", 0)), ("cave.toml", "")]);
    let (mut objects, world) = playing(&files);
    world.load_level(&mut objects, "cave.toml").unwrap();
    let [busy, idle] = ["Busy", "Idle"].map(|name| orc(&objects, world, name));
    objects[busy].loot = vec![4];
    idle.destroy(&mut objects);
    let hunter = world.spawn_with(&mut objects, SpawnParams::<Orc>::new().name("Hunter")).unwrap();
    objects[hunter].chief = busy;
    world.save_game(&objects, "slot.ucb").unwrap();

    let moved = |name: &str| format!("moved.{name} = {{ ref = '{name}', file = 'cave.toml' }}\n");
    files.insert("map.toml", format!("format = 2\n{}{}", moved("Busy"), moved("Idle")));
    files.insert("cave.toml", format!("format = 1\n{}", map("speed = 2", 0)));
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
    let busy = find::<Orc>(&objects, world, "cave/Busy");
    assert_eq!((objects[busy].speed, &*objects[busy].loot), (2.0, &[4][..]));
    assert_eq!(objects[orc(&objects, world, "Hunter")].chief, busy);
    assert_eq!(actor_names(&objects, world), ["Hunter", "Busy"]);
}

#[test]
fn a_files_reference_that_play_has_cleared_stays_so_when_its_target_has_moved() {
    let follower = "objects.Follower = { class = 'Orc', values.chief.ref = 'Busy' }";
    let files = files(&[("map.toml", &format!("{follower}\n{}", map("speed = 1", 0)))]);
    let (mut objects, world) = playing(&files);
    objects.rename(orc(&objects, world, "Busy"), "Retired").unwrap();
    let follower = orc(&objects, world, "Follower");
    objects[follower].chief = Obj::null();
    world.save_game(&objects, "slot.ucb").unwrap();
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    assert!(objects[follower].chief.is_null());
}
