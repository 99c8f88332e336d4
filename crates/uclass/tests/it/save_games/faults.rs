//! Saves and restores that are refused.

use super::hive::{Hive, MAP};
use super::*;

fn saved() -> MemoryFiles {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = loaded(&files);
    let hive = objects.create::<Hive>();
    world.set_singleton(&mut objects, hive).unwrap();
    world.start_play(&mut objects);
    let [queen, consort] =
        ["map/Queen", "map/Consort"].map(|it| find::<Actor>(&objects, world, it));
    queen.add_tick_prerequisite(&mut objects, consort).unwrap();
    ["slot.toml", "slot.ucb"].iter().for_each(|it| _ = world.save_game(&objects, it).unwrap());
    files
}

/// The error of a restore, which must have left the world as it was.
#[track_caller]
fn refusal(files: &MemoryFiles, save: &str) -> String {
    let (mut objects, world) = empty(files);
    world.spawn::<Actor>(&mut objects, HERE).unwrap();
    let error = world.restore_game(&mut objects, save).unwrap_err().to_string();
    assert_eq!(actor_names(&objects, world), ["Actor_0"]);
    assert!(objects.find::<Level>("map").is_none() && objects.files().is_empty());
    assert_eq!(world.phase(&objects), Some(uclass::WorldPhase::Loaded));
    error
}

#[test]
fn a_save_with_a_fault_names_it_and_changes_nothing() {
    let files = saved();
    let good = text(&files, "slot.toml");
    for (old, new, fault) in [
        ("time = 0.0", "time = -1.0", "-1 seconds cannot be the world's time"),
        ("seconds = 0.7", "seconds = 0.0", "a timer of `map/South` cannot repeat"),
        ("seconds = 0.7", "seconds = 'x'", "expected a number"),
        ("later = { ref = \"map/Queen\" }", "later = { ref = \"map/Consort\" }", "form a cycle"),
        ("[{ ref = \"map\" }]", "[{ ref = \"map/Queen\" }]", "not `uclass.Level`"),
        ("\"map.toml\"", "\"lost.toml\"", "the save needs `lost.toml`"),
        ("beats = 0", "beats = -1", "`beats`: -1 is outside"),
        ("{ ref = \"map/North\" }", "{ ref = \"map\" }", "not `uclass.Actor`"),
    ] {
        assert!(good.contains(old), "no `{old}` in\n{good}");
        files.insert("bad.toml", good.replace(old, new));
        let error = refusal(&files, "bad.toml");
        assert!(error.contains(fault), "no `{fault}` in\n{error}");
    }
}

/// A patch can take the target away, which must not cost the player the save.
#[test]
fn a_reference_to_no_object_is_a_warning_that_only_a_strict_restore_refuses() {
    let files = saved();
    let bad = text(&files, "slot.toml").replace("ref = \"map/North\"", "ref = \"map/Nroth\"");
    files.insert("bad.toml", bad);
    let (mut objects, world) = empty(&files);
    let error = world.restore_game_with(&mut objects, Load::file("bad.toml").strict()).unwrap_err();
    assert!(error.to_string().contains("there is no object `map/Nroth`"), "{error}");
    assert_eq!(actor_names(&objects, world), [""; 0]);

    let warnings = world.restore_game(&mut objects, "bad.toml").unwrap();
    assert!(messages(&warnings)[0].contains("`map/Nroth`"), "{warnings:?}");
}

#[test]
fn a_truncated_binary_save_is_refused() {
    let files = saved();
    let bytes = files.read("slot.ucb").unwrap();
    for length in (0..bytes.len()).step_by(7) {
        files.insert("cut.ucb", &bytes[..length]);
        refusal(&files, "cut.ucb");
    }
}

#[test]
fn a_save_game_and_a_level_are_not_taken_for_each_other() {
    let files = saved();
    assert!(refusal(&files, "map.toml").contains("this is no save game"));
    let (mut objects, world) = empty(&files);
    let error = world.load_level(&mut objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("this is a save game"), "{error}");
    let error = world.save_game(&objects, "map.toml").unwrap_err().to_string();
    assert!(error.contains("is no save game, so it is not replaced"), "{error}");
    assert!(text(&files, "map.toml").ends_with(MAP));

    let error = objects.save_game(world, "plain.ucb").unwrap_err().to_string();
    assert!(error.contains("call the world's method"), "{error}");
    let plain = objects.create::<Object>();
    let error = objects.restore_game(plain, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("the save game of a world"), "{error}");
    objects.save_game(plain, "plain.ucb").unwrap();
    assert!(refusal(&files, "plain.ucb").contains("holds no world"));
}

#[test]
fn a_world_must_be_between_frames_with_no_spawn_pending() {
    let files = files(&[("map.toml", "")]);
    let (mut objects, world) = loaded(&files);
    world.save_game(&objects, "early.ucb").unwrap();
    world.start_play(&mut objects);
    world.restore_game(&mut objects, "early.ucb").unwrap();
    assert_eq!(world.phase(&objects), Some(uclass::WorldPhase::Loaded));
    world.start_play(&mut objects);

    world.save_game(&objects, "slot.ucb").unwrap();
    world.begin_frame(&mut objects, 0.1).unwrap();
    for result in [world.save_game(&objects, "x.ucb"), world.restore_game(&mut objects, "slot.ucb")]
    {
        assert!(result.unwrap_err().to_string().contains("do it between frames"));
    }
    world.tick_group(&mut objects, TickGroup::PostUpdateWork).unwrap();
    let _pending = world.spawn_deferred::<Actor>(&mut objects, HERE).unwrap();
    let error = world.save_game(&objects, "x.ucb").unwrap_err().to_string();
    assert!(error.contains("its deferred spawn is not finished"), "{error}");
}

#[test]
fn a_life_span_of_what_is_no_actor_is_dropped_with_a_warning() {
    let files = files(&[("map.toml", "objects.Torch.class = 'Actor'")]);
    let (mut objects, world) = playing(&files);
    find::<Actor>(&objects, world, "map/Torch").set_life_span(&mut objects, 1.0).unwrap();
    world.save_game(&objects, "slot.toml").unwrap();
    let good = text(&files, "slot.toml");
    for other in ["/", "map"] {
        let owner = |path| format!("object = {{ ref = \"{path}\" }}, timers");
        files.insert("bad.toml", good.replace(&owner("map/Torch"), &owner(other)));
        let (mut objects, world) = empty(&files);
        let warnings = world.restore_game(&mut objects, "bad.toml").unwrap();
        let [warning] = messages(&warnings)[..] else { panic!("{warnings:?}\n{good}") };
        assert!(warning.ends_with("is dropped: only an actor has a life span"), "{warning}");
        world.tick(&mut objects, 2.0);
        assert_eq!(actor_names(&objects, world), ["Torch"]);
    }
}
