//! The frames after a restore are those of the uninterrupted game.

use super::hive::{Hive, MAP};
use super::*;

const FRAMES: usize = 45;

fn begin(objects: &mut Objects, world: Obj<World>, seed: u64) {
    let hive = objects.create::<Hive>();
    objects[hive].seed = seed;
    world.set_singleton(objects, hive).unwrap();
    world.start_play(objects);
}

/// All that can be seen of that frame.
fn play(objects: &mut Objects, world: Obj<World>, frame: usize) -> Vec<String> {
    world.tick(objects, 0.05 + 0.03 * (frame % 4) as f32);
    if [20, 22].contains(&frame) {
        world.set_paused(objects, frame == 20).unwrap();
    }
    let hive = world.singleton::<Hive>(objects).unwrap();
    let mut log = std::mem::take(&mut objects[hive].log);
    log.push(format!("{} dead, {:?}", objects[hive].deaths, actor_names(objects, world)));
    log
}

fn slot(frame: usize) -> String {
    format!("saves/{frame}.{}", ["toml", "ucb"][frame % 2])
}

/// Plays a whole game, and saves it before each frame.
fn record(seed: u64) -> (MemoryFiles, Box<Objects>, Obj<World>, Vec<Vec<String>>) {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = loaded(&files);
    begin(&mut objects, world, seed);
    let save_and_play = |frame| {
        assert_eq!(world.save_game(&objects, slot(frame)).unwrap(), []);
        play(&mut objects, world, frame)
    };
    let frames = (0..FRAMES).map(save_and_play).collect();
    (files, objects, world, frames)
}

#[track_caller]
fn resume(objects: &mut Objects, world: Obj<World>, from: usize, frames: &[Vec<String>]) {
    assert_eq!(world.restore_game(objects, slot(from)).unwrap(), []);
    objects.collect_garbage();
    for (frame, expected) in frames.iter().enumerate().skip(from) {
        assert_eq!(play(objects, world, frame), *expected, "frame {frame}, restored at {from}");
    }
}

#[test]
fn a_game_goes_on_the_same_in_a_new_store_from_any_frame() {
    for seed in 0..3 {
        let (files, _, _, frames) = record(seed);
        assert!(frames.concat().iter().any(|line| line.ends_with("crumbles")));
        for from in 0..FRAMES {
            let way = (from + seed as usize) % 3;
            let (mut objects, world) = if way == 0 { empty(&files) } else { loaded(&files) };
            if way == 2 {
                begin(&mut objects, world, 99);
            }
            resume(&mut objects, world, from, &frames);
        }
    }
}

#[test]
fn a_game_goes_on_the_same_in_the_world_that_has_played_on() {
    let (_, mut objects, world, frames) = record(7);
    for from in [40, 3, 25, 44, 0, 12] {
        resume(&mut objects, world, from, &frames);
    }
}

#[test]
fn a_restored_game_saves_to_the_same_bytes() {
    let (files, ..) = record(1);
    for frame in (0..FRAMES).step_by(4) {
        let (mut objects, world) = empty(&files);
        world.restore_game(&mut objects, slot(frame)).unwrap();
        world.save_game(&objects, format!("again/{frame}.toml")).unwrap();
        assert_eq!(text(&files, &format!("again/{frame}.toml")), text(&files, &slot(frame)));
    }
}

#[test]
fn a_world_that_plays_in_an_editor_is_saved_like_any_other() {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, editor) = loaded(&files);
    let hive = objects.create::<Hive>();
    editor.set_singleton(&mut objects, hive).unwrap();
    let world = editor.play_in_editor(&mut objects).unwrap();
    (0..15).for_each(|frame| _ = play(&mut objects, world, frame));
    world.save_game(&objects, slot(0)).unwrap();
    let frames: Vec<_> = (0..15).map(|frame| play(&mut objects, world, frame)).collect();

    let (mut objects, world) = empty(&files);
    resume(&mut objects, world, 0, &frames);
}
