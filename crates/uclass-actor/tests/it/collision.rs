use CollisionHandling::*;
use uclass_actor::{SpawnCollision, SpawnQuery};

use crate::probe::*;

/// A sphere of radius one.
#[derive(UClass, Default)]
struct Ball {
    #[base]
    actor: Actor,
    shape: Obj<SphereComponent>,
}

impl Construct for Ball {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.shape = init.create_default_subobject("Shape");
        init[self.shape].radius = 1.0;
    }
}

/// A cube from -1 to 1, below a plain root, that refuses a blocked place.
#[derive(UClass, Default)]
struct Cube {
    #[base]
    actor: Actor,
}

impl Construct for Cube {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let root = init.create_default_subobject::<SceneComponent>("Root");
        let shape = init.create_default_subobject::<BoxComponent>("Shape");
        init[shape].setup_attachment(root);
        init[shape].relative_transform.scale = [2.0; 3];
        self.spawn_collision = FailIfBlocked;
    }
}

fn fits<Old: IsA<Actor>, New: IsA<Actor>>(old: Transform, new: Transform) -> bool {
    let (mut objects, world) = playing();
    world.spawn::<Old>(&mut objects, old).unwrap();
    let params = SpawnParams::<New>::new().transform(new).collision(FailIfBlocked);
    world.spawn_with(&mut objects, params).is_ok()
}

/// Where a ball asked for at x = 1 ends up.
fn try_ball(objects: &mut Objects, world: Obj<World>, params: SpawnParams<Ball>) -> Option<f32> {
    match world.spawn_with(objects, params.transform(at(1.0, 0.0, 0.0))) {
        Ok(ball) => {
            let x = ball.actor_transform(objects).unwrap().location[0];
            ball.destroy(objects);
            Some((x * 100.0).round() / 100.0)
        }
        Err(WorldError::Blocked { .. }) => None,
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn spheres_and_boxes_block_only_where_they_overlap() {
    let diamond = HERE.with_axis_angle([0.0, 0.0, 1.0], 45_f32.to_radians());
    assert!(!fits::<Ball, Ball>(HERE, HERE));
    assert!(!fits::<Ball, Ball>(HERE, at(1.4, 1.4, 0.0)));
    assert!(fits::<Ball, Ball>(HERE, at(1.5, 1.5, 0.0)));
    assert!(fits::<Ball, Ball>(HERE, at(2.0, 0.0, 0.0)), "touching is not blocking");
    assert!(!fits::<Ball, Ball>(HERE.with_scale([3.0; 3]), at(3.9, 0.0, 0.0)));

    assert!(!fits::<Cube, Ball>(HERE, HERE) && !fits::<Ball, Cube>(HERE, HERE));
    assert!(!fits::<Cube, Ball>(HERE, at(1.6, 1.6, 0.0)));
    assert!(
        fits::<Cube, Ball>(HERE, at(1.8, 1.8, 0.0)) && fits::<Ball, Cube>(at(1.8, 1.8, 0.0), HERE)
    );
    assert!(!fits::<Cube, Ball>(diamond, at(2.3, 0.0, 0.0)));

    assert!(
        !fits::<Cube, Cube>(HERE, at(1.9, 1.9, 1.9)) && fits::<Cube, Cube>(HERE, at(2.3, 0.0, 0.0))
    );
    assert!(!fits::<Cube, Cube>(diamond, at(2.3, 0.0, 0.0)));
    assert!(fits::<Cube, Cube>(diamond, at(1.9, 1.9, 0.0)));
    assert!(fits::<Ball, Dot>(HERE, HERE));
}

#[test]
fn two_boxes_that_only_an_edge_pair_separates_do_not_block() {
    let ridge = |axis| HERE.with_axis_angle(axis, 45_f32.to_radians());
    let (below, above) = (ridge([1.0, 0.0, 0.0]), ridge([0.0, 1.0, 0.0]));
    assert!(fits::<Cube, Cube>(below, above.with_location([0.0, 0.0, 2.9])));
    assert!(!fits::<Cube, Cube>(below, above.with_location([0.0, 0.0, 2.8])));
}

#[test]
fn each_handling_spawns_adjusts_or_fails() {
    let (mut objects, world) = playing();
    world.spawn::<Ball>(&mut objects, HERE).unwrap();
    let all = [AlwaysSpawn, AdjustOrSpawn, AdjustOrFail, FailIfBlocked];
    let outcomes = |objects: &mut Objects, params: SpawnParams<Ball>| {
        all.map(|handling| try_ball(objects, world, params.clone().collision(handling)))
    };
    assert_eq!(outcomes(&mut objects, SpawnParams::new()), [Some(1.0), Some(2.0), Some(2.0), None]);

    // Between two balls, each pushes it into the other.
    world.spawn::<Ball>(&mut objects, at(2.5, 0.0, 0.0)).unwrap();
    assert_eq!(outcomes(&mut objects, SpawnParams::new()), [Some(1.0), Some(1.0), None, None]);
    assert_eq!(outcomes(&mut objects, SpawnParams::new().no_fail()), [Some(1.0); 4]);
}

#[test]
fn an_adjusted_actor_is_free_even_far_from_the_origin() {
    let (mut objects, world) = playing();
    let far = at(123_456.0, -98_765.0, 4_321.0);
    world.spawn::<Cube>(&mut objects, far).unwrap();
    let near = far.with_location([123_457.3, -98_763.9, 4_321.2]);
    let params = SpawnParams::<Ball>::new().transform(near).collision(AdjustOrFail);
    let ball = world.spawn_with(&mut objects, params.clone()).unwrap();
    let adjusted = ball.actor_transform(&objects).unwrap();
    ball.destroy(&mut objects);
    assert!(
        world.spawn_with(&mut objects, params.transform(adjusted).collision(FailIfBlocked)).is_ok()
    );
}

#[test]
fn the_class_decides_unless_the_parameters_do() {
    let (mut objects, world) = playing();
    world.spawn::<Cube>(&mut objects, HERE).unwrap();
    let error = world.spawn::<Cube>(&mut objects, HERE).unwrap_err();
    assert_eq!(error.to_string(), "cannot spawn a `Cube` at [0.0, 0.0, 0.0]: the place is blocked");
    assert_eq!(world.actors::<Cube>(&objects).len(), 1);
    assert!(
        world.spawn_with(&mut objects, SpawnParams::<Cube>::new().collision(AlwaysSpawn)).is_ok()
    );
}

#[test]
fn triggers_and_other_worlds_do_not_block() {
    let (mut objects, world) = playing();
    let other = World::create(&mut objects);
    other.spawn::<Ball>(&mut objects, HERE).unwrap();
    let trigger = world.spawn::<Ball>(&mut objects, HERE).unwrap();
    objects[trigger].shape.get_mut(&mut objects).unwrap().blocks = false;
    assert!(world.spawn::<Cube>(&mut objects, HERE).is_ok());
}

#[test]
fn finish_asks_again_and_the_actor_does_not_block_itself() {
    let (mut objects, world) = playing();
    let first = world.spawn_deferred::<Cube>(&mut objects, HERE).unwrap();
    let second = world.spawn_deferred::<Cube>(&mut objects, at(9.0, 0.0, 0.0)).unwrap();
    assert!(first.finish(&mut objects, HERE).is_ok());
    assert!(matches!(second.finish(&mut objects, HERE), Err(WorldError::Blocked { .. })));
    assert_eq!(world.actors::<Cube>(&objects).len(), 1);
}

#[test]
fn the_hosts_physics_answers_through_the_trait() {
    struct Wall(f32);
    struct Physics;

    impl SpawnCollision for Physics {
        fn is_blocked(&self, objects: &Objects, query: &SpawnQuery) -> bool {
            query.transform.location[0] < objects.service::<Wall>().unwrap().0
        }

        fn find_free_location(&self, objects: &Objects, _: &SpawnQuery) -> Option<[f32; 3]> {
            Some([objects.service::<Wall>()?.0, 0.0, 0.0])
        }
    }

    let (mut objects, world) = playing();
    world.set_spawn_collision(&mut objects, Physics).unwrap();
    let copy = world.play_in_editor(&mut objects).unwrap();
    objects.lend(&mut Wall(8.0), |objects| {
        assert_eq!(try_ball(objects, world, SpawnParams::new().collision(FailIfBlocked)), None);
        assert_eq!(try_ball(objects, copy, SpawnParams::new().collision(AdjustOrFail)), Some(8.0));
    });
}
