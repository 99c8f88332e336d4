//! Attachment under parents that are mirrored, or scaled to nothing.

use proptest::prelude::*;

use crate::probe::*;

const SIZES: [f32; 3] = [2.0, 3.0, 4.0];

fn turned() -> impl Strategy<Value = Transform> {
    let axis = (0.1_f32..1.0, -1.0_f32..1.0, -1.0_f32..1.0);
    (axis, -3.0_f32..3.0, prop::array::uniform3(-5.0_f32..5.0)).prop_map(
        |(axis, angle, location)| {
            Transform::from_location(location).with_axis_angle(axis.into(), angle)
        },
    )
}

/// Its scale has one size along all axes, so that nothing below it is sheared.
fn mirrored() -> impl Strategy<Value = Transform> {
    (turned(), 0.5_f32..2.0, any::<[bool; 3]>()).prop_map(|(transform, size, flips)| {
        transform.with_scale(flips.map(|flip| if flip { -size } else { size }))
    })
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn composing_moves_a_point_as_each_transform_does_in_turn(
        child in mirrored(),
        parent in mirrored(),
        point in prop::array::uniform3(-5.0_f32..5.0),
    ) {
        let child = child.with_scale([0, 1, 2].map(|axis| child.scale[axis] * SIZES[axis]));
        let expected = parent.transform_point(child.transform_point(point));
        let actual = child.then(parent).transform_point(point);
        assert_near(Some(Transform::from_location(actual)), Transform::from_location(expected));
        assert_near(Some(child.then(parent).relative_to(parent)), child);
    }
}

#[test]
fn a_door_in_a_mirrored_house_swings_the_other_way() {
    let (mut objects, world) = playing();
    let mirror = HERE.with_scale([1.0, -1.0, 1.0]);
    let house: Obj<Probe> = world.spawn(&mut objects, mirror).unwrap();
    let door = objects[house].arm;
    objects[door].relative_transform = HERE.with_axis_angle([0.0, 0.0, 1.0], 1.0);
    let expected = mirror.with_axis_angle([0.0, 0.0, 1.0], -1.0);
    assert_near(door.world_transform(&objects), expected);
    door.detach_from_component(&mut objects, AttachRule::KeepWorld).unwrap();
    assert_near(door.world_transform(&objects), expected);
}

fn gem() -> Transform {
    at(1.0, 2.0, 3.0).with_scale(SIZES)
}

/// A box at x = 10 with that scale, and a gem that is not attached to it yet.
fn box_and_gem(scale: [f32; 3]) -> (Box<Objects>, Obj<Probe>, Obj<Probe>) {
    let (mut objects, world) = playing();
    let container = world.spawn(&mut objects, at(10.0, 0.0, 0.0).with_scale(scale)).unwrap();
    let gem = world.spawn(&mut objects, gem()).unwrap();
    (objects, container, gem)
}

const COLLAPSED: [[f32; 3]; 4] = [[0.0; 3], [1e-40; 3], [1.0, 0.0, 1.0], [-0.0, 1.0, 0.0]];

#[test]
fn what_is_attached_to_a_parent_of_zero_scale_is_in_place_when_that_grows() {
    for scale in COLLAPSED {
        let (mut objects, container, child) = box_and_gem(scale);
        let lid = objects[container].arm;
        objects[child].body.attach_to_component(&mut objects, lid, AttachRule::KeepWorld).unwrap();
        container.set_actor_transform(&mut objects, at(10.0, 0.0, 0.0)).unwrap();
        assert_eq!(child.actor_transform(&objects), Some(gem()));
    }
}

#[test]
fn what_leaves_a_parent_of_zero_scale_keeps_its_size_and_its_offset() {
    for (scale, destroy) in COLLAPSED.into_iter().flat_map(|scale| [(scale, false), (scale, true)])
    {
        let (mut objects, container, child) = box_and_gem(scale);
        child.attach_to_actor(&mut objects, container, AttachRule::KeepRelative).unwrap();
        if destroy {
            container.destroy(&mut objects);
        } else {
            child.detach_from_actor(&mut objects, AttachRule::KeepWorld).unwrap();
        }
        assert_eq!(child.actor_transform(&objects), Some(gem().with_location([11.0, 2.0, 3.0])));
    }
}

#[test]
fn a_child_that_has_zero_scale_itself_keeps_it() {
    let (mut objects, hidden, parent) = box_and_gem([0.0; 3]);
    hidden.attach_to_actor(&mut objects, parent, AttachRule::KeepWorld).unwrap();
    hidden.detach_from_actor(&mut objects, AttachRule::KeepWorld).unwrap();
    assert_near(hidden.actor_transform(&objects), at(10.0, 0.0, 0.0).with_scale([0.0; 3]));
}

#[test]
fn moving_a_child_changes_nothing_along_an_axis_without_scale() {
    for nothing in [0.0, 1e-42] {
        let (mut objects, container, child) = box_and_gem([2.0, nothing, 1.0]);
        child.attach_to_actor(&mut objects, container, AttachRule::KeepRelative).unwrap();
        child.set_actor_transform(&mut objects, at(20.0, 7.0, 7.0)).unwrap();
        let relative = objects[objects[child].body].relative_transform;
        assert_eq!(relative, at(5.0, 2.0, 7.0).with_scale([0.5, 3.0, 1.0]));
    }
}

#[test]
fn the_children_of_a_destroyed_root_of_zero_scale_keep_their_layout() {
    let (mut objects, container, _) = box_and_gem([0.0; 3]);
    let hinge = container.add_component::<Part>(&mut objects, "Hinge").unwrap();
    objects[hinge].relative_transform = gem();
    objects[container].body.destroy(&mut objects);
    assert_eq!(container.actor_transform(&objects), Some(at(10.0, 0.0, 0.0)));
    assert_eq!(objects[hinge].relative_transform, gem());
}

#[test]
fn constructing_again_under_a_parent_of_zero_scale_keeps_the_placement() {
    let (mut objects, container, _) = box_and_gem([0.0; 3]);
    in_hook("Built", "on_construction", |objects, hit| {
        hit.actor.add_component::<SceneComponent>(objects, "Root").unwrap();
    });
    let world = container.world(&objects);
    let built = world.spawn_with(&mut objects, named::<Dot>("Built").transform(gem())).unwrap();
    built.attach_to_actor(&mut objects, container, AttachRule::KeepRelative).unwrap();
    // The new root has another name, so it does not get the old one's attachment.
    in_hook("Built", "on_construction", |objects, hit| {
        hit.actor.add_component::<SceneComponent>(objects, "Other").unwrap();
    });
    built.rerun_construction(&mut objects).unwrap();
    assert_eq!(built.actor_transform(&objects), Some(gem().with_location([11.0, 2.0, 3.0])));
}
