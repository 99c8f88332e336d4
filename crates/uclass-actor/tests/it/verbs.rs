//! The short forms of verbs, and changing one part of an actor's transform.

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Vase {
    #[base]
    actor: Actor,
    shards: u32,
}

impl Construct for Vase {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.root = init.create_default_subobject("Foot");
    }
}

impl Vase {
    fn destroy(&mut self) {
        self.shards += 1;
    }
}

#[test]
fn a_short_form_shadows_no_method() {
    let (mut objects, world) = World::for_test();
    let vase = world.spawn::<Vase>(&mut objects, Transform::IDENTITY).unwrap();
    objects.with_this(vase, |this| {
        this.destroy();
        assert!(this.shards == 1 && vase.is_valid(this));

        let lid = Actor::add_component::<SphereComponent>(this, "Lid").unwrap();
        assert_eq!(Actor::component::<SphereComponent>(this), Some(lid));
        assert_eq!(this.objects_mut().with_this(lid, Component::destroy), Some(true));
        Actor::set_location(this, [1.0, 2.0, 3.0]).unwrap();
        assert_eq!(Actor::location(this), Some([1.0, 2.0, 3.0]));
        assert!(Actor::destroy(this));
    });
    assert!(!vase.is_valid(&objects));
}

#[test]
fn setting_one_part_of_a_transform_leaves_the_bits_of_the_others() {
    let (mut objects, world) = World::for_test();
    let tilted = Transform::from_location([0.1, 0.2, 0.3]).with_axis_angle([1.0, 2.0, 3.0], 0.7);
    let [shelf, vase] =
        [(); 2].map(|()| world.spawn::<Vase>(&mut objects, tilted.with_scale([0.3; 3])).unwrap());
    vase.attach_to_actor(&mut objects, shelf, AttachRule::KeepRelative).unwrap();
    let is_near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4);
    let start = vase.actor_transform(&objects).unwrap();

    vase.set_actor_location(&mut objects, [5.0, 0.0, 0.0]).unwrap();
    vase.add_actor_offset(&mut objects, [0.0, 2.0, 0.0]).unwrap();
    let location = vase.actor_location(&objects).unwrap();
    assert!(is_near(&location, &[5.0, 2.0, 0.0]));
    assert_eq!(vase.actor_transform(&objects), Some(start.with_location(location)));

    vase.set_actor_rotation(&mut objects, [0.0, 0.0, 0.0, 1.0]).unwrap();
    vase.set_actor_scale(&mut objects, [2.0; 3]).unwrap();
    assert!(is_near(&vase.actor_rotation(&objects).unwrap(), &[0.0, 0.0, 0.0, 1.0]));
    assert!(is_near(&vase.actor_scale(&objects).unwrap(), &[2.0; 3]));

    let refused = vase.set_actor_location(&mut objects, [f32::NAN; 3]);
    assert!(matches!(refused, Err(WorldError::InvalidTransform { .. })));
    assert_eq!(vase.actor_location(&objects), Some(location));
}
