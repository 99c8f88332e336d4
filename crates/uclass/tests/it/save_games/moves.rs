//! An actor or a level keeps its identity when play, an editor or a patch moves it.

use uclass::{IniConfig, Travel};

use super::*;

#[derive(UClass, Default)]
struct Goat {
    #[base]
    actor: Actor,
    milk: u32,
    mate: Obj<Goat>,
}

/// Spawns a goat into the persistent level.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Herder {
    #[base]
    actor: Actor,
}

#[uoverride]
impl ActorHooks for Herder {
    fn begin_play(this: &mut This<Self>) {
        let kid = this.world().spawn::<Goat>(this, HERE).unwrap();
        this[kid].milk = 50;
    }
}

const BARN: &str = "objects.Nanny = { class = 'Goat', values.milk = 10 }
    objects.Billy = { class = 'Goat', values.mate.ref = 'Nanny' }";

fn farm() -> (MemoryFiles, Box<Objects>, Obj<World>) {
    let hut = "objects.Herder.class = 'Herder'";
    let files =
        files(&[("map.toml", ""), ("barn.toml", BARN), ("pen.toml", ""), ("hut.toml", hut)]);
    let (objects, world) = playing(&files);
    (files, objects, world)
}

fn enter(objects: &mut Objects, world: Obj<World>, file: &str) {
    world.stream_in(objects, file).unwrap();
    world.finish_streaming(objects);
    let status = world.level_status(objects, file);
    assert!(status.present().is_some(), "{status:?}");
}

fn leave(objects: &mut Objects, world: Obj<World>, level: &str) {
    world.stream_out(objects, level).unwrap();
    world.finish_streaming(objects);
    assert!(world.level_status(objects, level).present().is_none());
}

fn resumed(
    files: &MemoryFiles,
    objects: &Objects,
    world: Obj<World>,
) -> (Box<Objects>, Obj<World>) {
    assert_eq!(world.save_game(objects, "slot.toml").unwrap(), []);
    let (mut objects, world) = empty(files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    (objects, world)
}

fn milk(objects: &Objects, world: Obj<World>) -> Vec<u32> {
    world.actors::<Goat>(objects).map(|goat| objects[goat].milk).collect()
}

/// Gives `Nanny` one milk, and moves her to the pen.
fn move_nanny(objects: &mut Objects, world: Obj<World>) -> Obj<Goat> {
    ["barn.toml", "pen.toml"].iter().for_each(|file| enter(objects, world, file));
    let nanny = find::<Goat>(objects, world, "barn/Nanny");
    objects[nanny].milk = 1;
    objects.reparent(nanny, find::<Level>(objects, world, "pen")).unwrap();
    nanny
}

#[test]
fn an_actor_exists_once_when_its_first_level_starts_afresh() {
    for case in 0..8 {
        let [is_destroyed, pen_is_away, is_saved] = [1, 2, 4].map(|bit| case & bit != 0);
        let (files, mut objects, mut world) = farm();
        move_nanny(&mut objects, world);
        if is_destroyed {
            assert!(find::<Level>(&objects, world, "barn").destroy(&mut objects));
        } else {
            leave(&mut objects, world, "barn");
            assert!(world.forget_level(&mut objects, "barn"));
        }
        pen_is_away.then(|| leave(&mut objects, world, "pen"));
        if is_saved {
            (objects, world) = resumed(&files, &objects, world);
        }
        ["barn.toml", "pen.toml"].iter().for_each(|file| enter(&mut objects, world, file));

        for (objects, world) in [resumed(&files, &objects, world), (objects, world)] {
            let [nanny, billy] =
                ["pen/Nanny", "barn/Billy"].map(|path| find::<Goat>(&objects, world, path));
            assert_eq!(world.actors::<Goat>(&objects).len(), 2, "case {case}");
            assert_eq!((objects[nanny].milk, objects[billy].mate), (1, nanny), "case {case}");
        }
    }
}

#[test]
fn a_level_that_starts_afresh_has_its_actor_again_once_that_is_gone() {
    let (_, mut objects, world) = farm();
    let nanny = move_nanny(&mut objects, world);
    find::<Level>(&objects, world, "barn").destroy(&mut objects);
    nanny.destroy(&mut objects);
    enter(&mut objects, world, "barn.toml");
    assert_eq!(milk(&objects, world), [10, 0]);
}

#[test]
fn a_placed_traveller_does_not_meet_itself() {
    let (_, mut objects, world) = farm();
    let mut keep = Vec::new();
    for file in ["barn.toml", "pen.toml", "barn.toml", "barn.toml"] {
        let level = objects.load_with(Load::file(file).level()).unwrap().root();
        world.travel_with(&mut objects, level, Travel::new().keep(keep.clone())).unwrap();
        keep = vec![objects.find_subobject::<Actor>(level, "Nanny").unwrap()];
    }
    assert_eq!(world.actors::<Goat>(&objects).len(), 2);
}

#[test]
fn a_soft_path_follows_an_actor_that_play_has_moved() {
    let (files, mut objects, world) = farm();
    let (nanny, soft) = (move_nanny(&mut objects, world), Soft::<Goat>::new("barn.toml#Nanny"));
    assert_eq!(soft.resolve(&objects), Some(nanny));
    leave(&mut objects, world, "barn");
    assert_eq!(soft.resolve(&objects), Some(nanny));
    let (mut objects, world) = resumed(&files, &objects, world);
    assert_eq!(soft.resolve(&objects), Some(find(&objects, world, "pen/Nanny")));
    leave(&mut objects, world, "pen");
    assert_eq!(soft.resolve(&objects), None);
}

#[test]
fn a_returning_spawner_does_not_set_up_its_actor_in_another_level_again() {
    let (_, mut objects, world) = farm();
    enter(&mut objects, world, "hut.toml");
    let kid = world.actors::<Goat>(&objects).next().unwrap();
    objects[kid].milk = 5;
    leave(&mut objects, world, "hut.toml");
    enter(&mut objects, world, "hut.toml");
    assert_eq!(milk(&objects, world), [5]);
}

#[test]
fn a_world_that_plays_in_an_editor_remembers_its_levels_with_their_unsaved_edits() {
    let (files, mut objects, _) = farm();
    let editor = World::create_editor(&mut objects);
    enter(&mut objects, editor, "barn.toml");
    let [nanny, billy] =
        ["barn/Nanny", "barn/Billy"].map(|path| find::<Goat>(&objects, editor, path));
    objects[billy].milk = 6;
    let world = editor.play_in_editor(&mut objects).unwrap();
    let played = find::<Goat>(&objects, world, "barn/Nanny");
    objects[played].milk = 1;
    leave(&mut objects, world, "barn");
    assert_eq!(objects[nanny].milk, 10);

    for (mut objects, world) in [resumed(&files, &objects, world), (objects, world)] {
        enter(&mut objects, world, "barn.toml");
        assert_eq!(milk(&objects, world), [1, 6]);
    }
}

#[test]
fn the_level_of_a_renamed_file_is_found_under_both_names() {
    for is_away in [false, true] {
        let (files, mut objects, world) = farm();
        enter(&mut objects, world, "barn.toml");
        let nanny = find::<Goat>(&objects, world, "barn/Nanny");
        objects[nanny].milk = 1;
        is_away.then(|| leave(&mut objects, world, "barn"));
        world.save_game(&objects, "slot.ucb").unwrap();

        files.insert("maps/stable.toml", format!("format = 1\n{BARN}"));
        let (mut objects, world) = empty(&files);
        let mut config = IniConfig::new();
        let line = r#"+FileRedirects=(OldName="barn.toml",NewName="maps/stable.toml")"#;
        config.add_text("Game.ini", &format!("[CoreRedirects]\n{line}")).unwrap();
        objects.load_config(config).unwrap();
        assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
        for (file, name) in [("maps/stable.toml", "stable"), ("barn.toml", "barn")] {
            enter(&mut objects, world, file);
            assert_eq!(milk(&objects, world), [1, 0]);
            leave(&mut objects, world, name);
            assert_eq!(world.actors::<Goat>(&objects).len(), 0);
        }
    }
}

#[test]
fn a_destroyed_actor_stays_so_when_one_patch_removes_it_and_the_next_puts_it_back() {
    let (files, mut objects, world) = farm();
    enter(&mut objects, world, "barn.toml");
    find::<Goat>(&objects, world, "barn/Billy").destroy(&mut objects);
    files.insert("barn.toml", "format = 1\nobjects.Nanny.class = 'Goat'");
    let (objects, world) = resumed(&files, &objects, world);
    files.insert("barn.toml", format!("format = 1\n{BARN}"));
    let (objects, world) = resumed(&files, &objects, world);
    assert_eq!(actor_names(&objects, world), ["Nanny"]);
}

#[test]
fn a_remembered_level_comes_back_after_a_patch_has_changed_a_type() {
    let pen = |ty| {
        let class = format!("classes.Ram = {{ parent = 'Goat', properties.horns.type = '{ty}' }}");
        format!("format = 1\n{class}\nobjects.Ram.class = 'Ram'")
    };
    let (files, mut objects, world) = farm();
    files.insert("pen.toml", pen("u32"));
    enter(&mut objects, world, "pen.toml");
    let ram = find::<Goat>(&objects, world, "pen/Ram");
    objects.set_property(ram, "horns", 2_u32).unwrap();
    objects[ram].milk = 3;
    leave(&mut objects, world, "pen");
    files.insert("pen.toml", pen("String"));
    let (mut objects, world) = resumed(&files, &objects, world);
    enter(&mut objects, world, "pen.toml");
    assert_eq!(milk(&objects, world), [3]);
}

#[test]
fn a_save_warns_of_a_level_that_is_held_outside_the_world_and_has_no_file() {
    let (_, mut objects, world) = farm();
    let level = objects.create_with(NewObject::<Level>::new().name("maze")).unwrap();
    world.add_level(&mut objects, level).unwrap();
    let guard = world.remove_level(&mut objects, level).unwrap();
    let warnings = world.save_game(&objects, "slot.ucb").unwrap();
    assert!(messages(&warnings)[0].contains("the level `maze` is not saved"), "{warnings:?}");
    drop(guard);
    assert_eq!(world.save_game(&objects, "slot.ucb").unwrap(), []);
}

#[test]
fn what_a_soft_path_has_loaded_of_a_level_gives_way_to_the_live_actors() {
    for case in 0..4 {
        let [is_streamed, is_saved] = [1, 2].map(|bit| case & bit != 0);
        let (files, mut objects, mut world) = farm();
        let soft = Soft::<Goat>::new("barn.toml#Nanny");
        if is_streamed {
            world.stream_soft(&mut objects, &soft).unwrap();
            world.finish_streaming(&mut objects);
        }
        let suitor =
            world.spawn_with(&mut objects, SpawnParams::<Goat>::new().name("Suitor")).unwrap();
        objects[suitor].mate = soft.load(&mut objects).unwrap();
        if is_saved {
            (objects, world) = resumed(&files, &objects, world);
        }
        enter(&mut objects, world, "barn.toml");

        let [nanny, suitor] =
            ["barn/Nanny", "map/Suitor"].map(|path| find::<Goat>(&objects, world, path));
        assert_eq!(
            (soft.resolve(&objects), objects[suitor].mate),
            (Some(nanny), nanny),
            "case {case}"
        );
    }
}
