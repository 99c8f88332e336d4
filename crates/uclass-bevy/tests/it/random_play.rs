//! Entities match the world after any mix of changes on both sides.

use bevy_ecs::prelude::{ChildOf, Entity, With};
use fastrand::Rng;
use uclass::MemoryFiles;

use super::*;

const CAVE: &str = "format = 2\nobjects.Mine.class = 'Cart'\nobjects.Bat.class = 'Actor'";

fn place(dice: &mut Rng) -> Transform {
    let location = [(); 3].map(|()| f32::from(dice.i8(-20..20)));
    Transform::from_location(location).with_axis_angle([0.0, 1.0, 0.0], dice.f32() * 6.0)
}

/// Some changes are refused, such as a cycle of attachments, and those must leave no trace either.
fn change_store(app: &mut App, dice: &mut Rng, turn: usize) {
    let (objects, world) = game(app);
    let actors: Vec<_> = world.actors::<Actor>(objects).collect();
    let [one, other] = [(); 2].map(|()| dice.choice(&actors).copied().unwrap_or_default());
    let [part, other_part] = [one, other].map(|actor| {
        dice.choice(Vec::from_iter(actor.components::<SceneComponent>(objects))).unwrap_or_default()
    });
    let place = place(dice);
    match dice.u8(..32) {
        0..7 => _ = world.spawn::<Cart>(objects, place),
        7 => _ = world.spawn::<Actor>(objects, place),
        8..11 => _ = one.set_actor_transform(objects, place),
        11 => _ = objects.get_mut(part).map(|part| part.relative_transform = place),
        12..15 => _ = one.attach_to_actor(objects, other, AttachRule::KeepRelative),
        15 if one != other => {
            _ = part.attach_to_component(objects, other_part, AttachRule::KeepWorld)
        }
        16 => _ = part.detach_from_component(objects, AttachRule::KeepWorld),
        17 => _ = one.add_component::<SceneComponent>(objects, format!("Part_{turn}")),
        18 => _ = objects.rename(one, format!("Renamed_{turn}")),
        19 => _ = one.set_life_span(objects, 0.2),
        20 => _ = one.destroy(objects),
        21 => _ = part.destroy(objects),
        22 | 23 => _ = world.stream_in(objects, "cave.toml"),
        24 => _ = world.stream_out(objects, "cave"),
        25 => _ = world.request_save(objects, "save.ucb"),
        26 => _ = world.request_restore(objects, "save.ucb"),
        27 if dice.u8(..4) == 0 => {
            let level = objects.load_with(Load::file("town.toml").level()).unwrap().root();
            _ = world.travel(objects, level, &[one]);
        }
        28 => _ = objects.collect_garbage(),
        _ => {}
    }
}

fn change_entities(app: &mut App, dice: &mut Rng) {
    let ecs = app.world_mut();
    let all: Vec<_> = ecs.query_filtered::<Entity, With<Mirrors>>().iter(ecs).collect();
    let (Some(&one), Some(&other)) = (dice.choice(&all), dice.choice(&all)) else { return };
    let mut ancestors = std::iter::successors(Some(other), |&at| ecs.get(at).map(ChildOf::parent));
    let is_cycle = ancestors.any(|ancestor| ancestor == one);
    let mut one = ecs.entity_mut(one);
    match dice.u8(..10) {
        0..4 => one.get_mut::<EntityTransform>().unwrap().translation.x = dice.i8(-20..20).into(),
        4..7 if !is_cycle => _ = one.insert(ChildOf(other)),
        7 => _ = one.remove::<ChildOf>(),
        8 => one.despawn(),
        _ => {}
    }
}

#[test]
fn entities_match_the_world_through_moves_attachments_streaming_travel_and_restores() {
    let (mut most, mut restores) = (0, 0);
    for seed in 0..6 {
        let (mut app, mut dice, files) = (app(), Rng::with_seed(seed), MemoryFiles::new());
        files.insert("cave.toml", CAVE);
        files.insert("town.toml", CAVE);
        objects(&mut app).set_file_source(files);
        for turn in 0..600 {
            match dice.u8(..8) {
                0..5 => change_store(&mut app, &mut dice, turn),
                5 => change_entities(&mut app, &mut dice),
                _ => most = most.max(update_and_compare(&mut app)),
            }
            let (objects, world) = game(&mut app);
            let outcomes = world.take_request_outcomes(objects);
            restores +=
                outcomes.iter().filter(|done| done.is_restore && done.result.is_ok()).count();
        }
    }
    assert!(most > 15 && restores > 10, "{most} actors, {restores} restores");
}
