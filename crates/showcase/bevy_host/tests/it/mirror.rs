//! Entities that match the actors.

use arena::fighter::Fighter;
use bevy_app::App;
use bevy_ecs::name::Name as EntityName;
use bevy_ecs::prelude::Changed;
use bevy_host::{ActorHandle, Entities, Placement};
use uclass::prelude::*;

use crate::{app, objects};

#[derive(UClass, Default)]
struct Crate {
    #[base]
    actor: Actor,
    weight: u32,
}

impl Construct for Crate {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Root");
    }
}

/// Runs a frame, compares every entity with its actor, and tells how many there are.
#[track_caller]
fn update_and_compare(app: &mut App, world: Obj<World>) -> usize {
    app.update();
    let mut query = app.world_mut().query::<(&ActorHandle, &EntityName, &Placement)>();
    let entities =
        query.iter(app.world()).map(|(actor, name, at)| (actor.0, name.to_string(), at.0));
    let mut entities: Vec<_> = entities.collect();
    let objects = objects(app);
    let describe =
        |it| (it, objects.name(it).unwrap().to_string(), it.actor_transform(objects).unwrap());
    let mut actors: Vec<_> = world.actors::<Actor>(objects).map(describe).collect();
    entities.sort_by_key(|it| it.0);
    actors.sort_by_key(|it| it.0);
    assert_eq!(entities, actors);
    actors.len()
}

#[test]
fn entities_match_the_actors_through_spawns_moves_attachments_streaming_and_destruction() {
    let (mut app, world) = app();
    let mut dice = fastrand::Rng::with_seed(8);
    let cave = objects(&mut app).create::<Level>();
    let _root = cave.root(objects(&mut app));
    cave.place_actor::<Crate>(objects(&mut app), "Bat", Transform::IDENTITY).unwrap();
    let mut most = 0;
    for turn in 0..1500 {
        let objects = objects(&mut app);
        let actors: Vec<_> = world.actors::<Actor>(objects).collect();
        let [one, other] = [(); 2].map(|()| dice.choice(&actors).copied().unwrap_or_default());
        let place = Transform::from_location([(); 3].map(|()| f32::from(dice.i8(..))));
        // Some are refused, such as a cycle of attachments, and those must leave no trace either.
        match dice.u8(..20) {
            0..4 => _ = world.spawn::<Crate>(objects, place),
            4 => _ = world.spawn::<Actor>(objects, place),
            5..10 => _ = one.set_actor_transform(objects, place),
            10..14 => _ = one.attach_to_actor(objects, other, AttachRule::KeepRelative),
            14 => _ = objects.rename(one, format!("Renamed_{turn}")),
            15 => _ = one.set_life_span(objects, 0.05),
            16 => _ = one.destroy(objects),
            17 => _ = one.root_component(objects).map(|root| root.destroy(objects)),
            18 if cave.world(objects).is_null() => world.add_level(objects, cave).unwrap(),
            18 => drop(world.remove_level(objects, cave).unwrap()),
            _ => _ = objects.collect_garbage(),
        }
        if dice.u8(..3) == 0 {
            most = most.max(update_and_compare(&mut app, world));
        }
    }
    assert!(most > 100, "{most}");
}

#[test]
fn streaming_and_travel_change_the_entities_and_a_traveller_keeps_its_own() {
    let (mut app, world) = app();
    let hero = world.spawn::<Actor>(objects(&mut app), Transform::IDENTITY).unwrap();
    world.spawn::<Actor>(objects(&mut app), Transform::IDENTITY).unwrap();
    let cave = objects(&mut app).create::<Level>();
    cave.place_actor::<Actor>(objects(&mut app), "Bat", Transform::IDENTITY).unwrap();
    assert_eq!(update_and_compare(&mut app, world), 2);
    let entity = app.world().resource::<Entities>().of(hero).unwrap();

    world.add_level(objects(&mut app), cave).unwrap();
    assert_eq!(update_and_compare(&mut app, world), 3);
    let _root = world.remove_level(objects(&mut app), cave).unwrap();
    assert_eq!(update_and_compare(&mut app, world), 2);
    world.travel(objects(&mut app), cave, &[hero]).unwrap();
    assert_eq!(update_and_compare(&mut app, world), 2);
    assert_eq!(app.world().resource::<Entities>().of(hero), Some(entity));
}

#[test]
fn bevy_sees_a_changed_placement_only_where_an_actor_moved() {
    let (mut app, world) = app();
    let [moved, weighed] =
        [(); 2].map(|()| world.spawn::<Crate>(objects(&mut app), Transform::IDENTITY).unwrap());
    app.update();
    let changed = |query: bevy_ecs::prelude::Query<&ActorHandle, Changed<Placement>>| {
        query.iter().map(|actor| actor.0).collect::<Vec<_>>()
    };
    let changed = app.world_mut().register_system(changed);
    assert_eq!(app.world_mut().run_system(changed).unwrap().len(), 2);

    objects(&mut app)[weighed].weight = 9;
    moved.set_actor_transform(objects(&mut app), Transform::from_location([1.0; 3])).unwrap();
    app.update();
    assert_eq!(app.world_mut().run_system(changed).unwrap(), [moved.upcast()]);
}

#[test]
fn entities_match_the_actors_in_every_frame_of_the_arena_fight() {
    let (mut app, world) = app();
    world.load_level(objects(&mut app), arena::level_path()).unwrap();
    let fighters = |app: &mut App| world.actors::<Fighter>(objects(app)).len();
    let at_first = fighters(&mut app);
    let most = (0..900).map(|_| update_and_compare(&mut app, world)).max().unwrap();
    assert!(most > at_first, "arrows flew");
    assert!(fighters(&mut app) < at_first, "fighters fell");
}
