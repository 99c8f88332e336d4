//! Radius and box queries and spawn collision give what a full scan gives, whatever the index has been through.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use uclass_core::extend::ChangeReader;

use crate::probe::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Buoy {
    #[base]
    actor: Actor,
    drift: f32,
}

impl Construct for Buoy {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let root = init.create_default_subobject::<SceneComponent>("Root");
        let float = init.create_default_subobject::<SphereComponent>("Float");
        init[float].setup_attachment(root);
        init[float].relative_transform.location = [2.0, 0.0, 0.0];
    }
}

#[uoverride]
impl ActorHooks for Buoy {
    fn tick(this: &mut This<Self>, _: f32) {
        if this.drift != 0.0 {
            let step = [this.drift, 0.0, 0.0];
            _ = Actor::add_offset(this, step);
            compare(this.objects(), this.world(), Actor::location(this).unwrap(), 4.0);
        }
    }
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn point(&mut self) -> [f32; 3] {
        [self.below(60) as f32, self.below(60) as f32, self.below(2) as f32]
    }

    fn pick<T>(&mut self, all: impl Iterator<Item = Obj<T>>) -> Obj<T> {
        let all = Vec::from_iter(all);
        all.get(self.below(all.len().max(1))).copied().unwrap_or_default()
    }
}

fn distance(one: [f32; 3], other: [f32; 3]) -> f64 {
    (0..3).map(|axis| (f64::from(one[axis]) - f64::from(other[axis])).powi(2)).sum::<f64>().sqrt()
}

/// Tells how many actors were in the radius.
#[track_caller]
fn compare(objects: &Objects, world: Obj<World>, centre: [f32; 3], radius: f32) -> usize {
    let all = world.actors::<Actor>(objects).map(|own| (own, own.actor_location(objects).unwrap()));
    let all: Vec<_> = all.filter(|(_, at)| at.iter().all(|at| at.is_finite())).collect();
    let scan = |test: &dyn Fn([f32; 3]) -> bool| {
        Vec::from_iter(all.iter().filter(|(_, at)| test(*at)).map(|&(actor, _)| actor))
    };
    let [min, max] = [-radius, radius].map(|offset| centre.map(|at| at + offset));
    let boxed = scan(&|at| (0..3).all(|axis| (min[axis]..=max[axis]).contains(&at[axis])));
    assert_eq!(Vec::from_iter(world.actors_in_box::<Actor>(objects, min, max)), boxed);
    let near = scan(&|at| distance(at, centre) <= radius.into());
    assert_eq!(Vec::from_iter(world.actors_in_radius::<Actor>(objects, centre, radius)), near);
    near.len()
}

/// Spawns a buoy with its float at `centre` unless that is blocked, and tells whether it was.
#[track_caller]
fn compare_collision(objects: &mut Objects, world: Obj<World>, centre: [f32; 3]) -> bool {
    let actors = world.actors::<Actor>(objects);
    let mut spheres = actors.flat_map(|actor| actor.components::<SphereComponent>(objects));
    let is_blocked = spheres.any(|sphere| {
        let apart = distance(sphere.world_transform(objects).unwrap().location, centre);
        let counts = objects[sphere].blocks && sphere.is_component_registered(objects);
        counts && apart < f64::from(objects[sphere].radius) + 0.5 - 1e-4
    });
    let params = SpawnParams::<Buoy>::new().transform(at(centre[0] - 2.0, centre[1], centre[2]));
    let spawned = world.spawn_with(objects, params.collision(CollisionHandling::FailIfBlocked));
    assert_eq!(matches!(spawned, Err(WorldError::Blocked { .. })), is_blocked, "{centre:?}");
    is_blocked
}

/// Makes one change, which may be refused, and gives the actor that it was about.
fn change(
    objects: &mut Objects,
    world: Obj<World>,
    bay: Obj<Level>,
    dice: &mut Dice,
) -> Obj<Actor> {
    // Most changes go to a few actors, so that they meet.
    let [one, other] = [(); 2].map(|()| {
        let count = [8, usize::MAX][dice.below(2)];
        dice.pick(world.actors::<Actor>(objects).rev().take(count))
    });
    let [part, other_part] =
        [one, other].map(|own| dice.pick(own.components::<SceneComponent>(objects)));
    let place = Transform::from_location(dice.point());
    match dice.below(24) {
        0 => return world.spawn::<Buoy>(objects, place).unwrap().upcast(),
        1 => return world.spawn::<Actor>(objects, place).unwrap(),
        2..5 => _ = one.set_actor_transform(objects, place),
        5 | 6 => _ = objects.get_mut(part).map(|part| part.relative_transform = place),
        7 => _ = objects.set_property(part, "relative_transform.location", place.location),
        8 => {
            let bad = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX][dice.below(4)];
            _ = objects.get_mut(part).map(|part| part.relative_transform.location[0] = bad);
        }
        9 | 10 => _ = one.attach_to_actor(objects, other, AttachRule::SnapToTarget),
        11 => _ = part.attach_to_component(objects, other_part, AttachRule::KeepRelative),
        12 => _ = part.detach_from_component(objects, AttachRule::KeepRelative),
        13 => _ = one.add_component::<SphereComponent>(objects, format!("S{}", dice.below(9))),
        14 => _ = part.destroy(objects),
        15 => _ = one.destroy(objects),
        16 => _ = objects.rename(one, format!("Named{}", dice.below(999))),
        17 => _ = objects.reparent_unique(one, dice.pick(world.levels(objects))),
        18 => _ = one.component::<SphereComponent>(objects).map(|own| objects[own].radius += 1.0),
        19 => {
            _ = one.cast::<Buoy>(objects).map(|own| objects[own].drift = 1.0 - objects[own].drift)
        }
        20 if objects.is_recording() => {}
        20 if bay.world(objects).is_null() => _ = world.add_level(objects, bay),
        20 => _ = world.remove_level(objects, bay),
        21 => {
            // A parent that is in no actor.
            let anchor = objects.create::<SceneComponent>();
            _ = objects.get_mut(part).map(|part| part.setup_attachment(anchor));
        }
        22 => {
            let parent = objects.get(part).map(SceneComponent::attach_parent).unwrap_or_default();
            _ = objects.get_mut(parent).map(|parent| parent.relative_transform = place);
        }
        _ => _ = objects.collect_garbage(),
    }
    one
}

fn play(seed: u8, is_editor: bool) -> (usize, usize) {
    let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let (mut store, mut world) = World::for_test();
    let objects = &mut *store;
    if is_editor {
        world = World::create_editor(objects);
    }
    let (bay, other_reader) = (objects.create::<Level>(), ChangeReader::new(objects));
    let _bay = bay.root(objects);
    for number in 0..150 {
        let place = Transform::from_location(dice.point());
        match number % 15 {
            0 => _ = bay.place_actor::<Buoy>(objects, format!("B{number}"), place).unwrap(),
            _ => _ = world.spawn::<Buoy>(objects, place).unwrap(),
        }
    }
    let (mut found, mut blocked) = (0, 0);
    world.index_actors(objects);
    for _ in 0..350 {
        let mut actor = Obj::null();
        match dice.below(16) {
            0 => _ = world.tick(objects, 0.1),
            1 | 2 => world.index_actors(objects),
            3 => _ = other_reader.read(objects),
            4 | 5 if is_editor => _ = objects.undo(),
            6 if is_editor => _ = objects.redo(),
            _ if is_editor => {
                let edit =
                    |objects: &mut Objects| Ok::<_, ()>(change(objects, world, bay, &mut dice));
                actor = objects.transaction("Edit", edit).unwrap();
            }
            _ => actor = change(objects, world, bay, &mut dice),
        }
        // Also where an attached actor, or any other, has ended up.
        let below = dice.pick(actor.attached_actors(objects));
        let newest = dice.pick(world.actors::<Actor>(objects).rev().take(8));
        for actor in [actor, below, newest] {
            let centre = actor.actor_location(objects).filter(|at| at[0].abs() < 1e6);
            found += compare(objects, world, centre.unwrap_or_else(|| dice.point()), 6.0);
        }
        if !is_editor && dice.below(4) == 0 {
            let sphere = actor.component::<SphereComponent>(objects).unwrap_or_default();
            let centre = sphere.world_transform(objects).map(|own| own.location);
            let centre = centre.filter(|at| at[0].abs() < 1e6).unwrap_or_else(|| dice.point());
            blocked += usize::from(compare_collision(objects, world, centre));
        }
    }
    (found, blocked)
}

#[test]
fn queries_and_collision_match_a_scan_in_play() {
    for seed in 0..3 {
        let (found, blocked) = play(seed, false);
        assert!(found > 2000 && blocked > 20, "{found} found, {blocked} blocked");
    }
}

#[test]
fn queries_match_a_scan_through_undo_and_redo() {
    for seed in 3..6 {
        assert!(play(seed, true).0 > 2000);
    }
}

#[test]
fn limits_may_be_infinite_and_those_that_enclose_nothing_find_nothing() {
    let (mut objects, world) = World::for_test();
    let buoys = [0.0, 5.0].map(|x| world.spawn::<Buoy>(&mut objects, at(x, 0.0, 9.0)).unwrap());
    world.spawn::<Actor>(&mut objects, HERE).unwrap();
    let far = f32::INFINITY;
    assert!(world.actors_in_radius::<Buoy>(&objects, [0.0; 3], far).eq(buoys));
    assert!(world.actors_in_box::<Buoy>(&objects, [5.0, -far, -far], [far; 3]).eq([buoys[1]]));
    for (centre, radius) in [(0.0, -20.0), (0.0, f32::NAN), (f32::NAN, 20.0), (far, 20.0)] {
        assert_eq!(world.actors_in_radius::<Actor>(&objects, [centre; 3], radius).len(), 0);
    }
    assert_eq!(world.actors_in_box::<Actor>(&objects, [20.0; 3], [-20.0; 3]).len(), 0);
}

#[test]
fn an_adjusted_spawn_lands_where_it_does_without_an_index() {
    let fill = |is_indexed: bool| {
        let (mut objects, world) = World::for_test();
        for number in 0..200_u8 {
            let place = at(f32::from(number % 20) * 1.25, f32::from(number / 20) * 1.5, 0.0);
            world.spawn::<Buoy>(&mut objects, place).unwrap();
        }
        is_indexed.then(|| world.index_actors(&mut objects));
        // Too few for the world to build an index by itself.
        [0.3, 4.1, 7.7, 12.0].map(|x| {
            let params = SpawnParams::<Buoy>::new().transform(at(x, 3.2, 0.1));
            let buoy =
                world.spawn_with(&mut objects, params.collision(CollisionHandling::AdjustOrFail));
            buoy.unwrap().actor_location(&objects).unwrap()
        })
    };
    assert_eq!(fill(true), fill(false));
}
