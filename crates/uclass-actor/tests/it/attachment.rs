use crate::probe::*;

fn turned(x: f32) -> Transform {
    at(x, 0.0, 0.0).with_axis_angle([0.0, 0.0, 1.0], 90_f32.to_radians())
}

/// A turned, doubled horse at x = 10, and a rider at x = 1.
fn horse_and_rider() -> (Box<Objects>, Obj<World>, Obj<Probe>, Obj<Probe>) {
    let (mut objects, world) = playing();
    let horse = named("Horse").transform(turned(10.0).with_scale([2.0; 3]));
    let horse = world.spawn_with(&mut objects, horse).unwrap();
    let rider =
        world.spawn_with(&mut objects, named("Rider").transform(at(1.0, 0.0, 0.0))).unwrap();
    (objects, world, horse, rider)
}

#[test]
fn a_world_transform_is_composed_down_the_tree() {
    let (mut objects, _, horse, _) = horse_and_rider();
    let arm = objects[horse].arm;
    objects[arm].relative_transform = at(1.0, 0.0, 0.0);
    let expected = turned(10.0).with_location([10.0, 2.0, 0.0]).with_scale([2.0; 3]);
    assert_near(arm.world_transform(&objects), expected);

    arm.set_world_transform(&mut objects, at(3.0, 4.0, 5.0)).unwrap();
    assert_near(arm.world_transform(&objects), at(3.0, 4.0, 5.0));
    assert!(arm.set_world_transform(&mut objects, at(f32::NAN, 0.0, 0.0)).is_err());
    assert!(horse.set_actor_transform(&mut objects, at(f32::NAN, 0.0, 0.0)).is_err());
    assert_near(arm.world_transform(&objects), at(3.0, 4.0, 5.0));
}

#[test]
fn attaching_keeps_the_relative_or_the_world_transform_or_snaps() {
    let on_horse = turned(10.0).with_scale([2.0; 3]);
    for (rule, expected) in [
        (AttachRule::KeepRelative, on_horse.with_location([10.0, 2.0, 0.0])),
        (AttachRule::KeepWorld, at(1.0, 0.0, 0.0)),
        (AttachRule::SnapToTarget, on_horse),
    ] {
        let (mut objects, _, horse, rider) = horse_and_rider();
        rider.attach_to_actor(&mut objects, horse, rule).unwrap();
        assert_near(rider.actor_transform(&objects), expected);
        assert!(horse.attached_actors(&objects).eq([rider.upcast()]));
        let children = objects[horse].body.attach_children(&objects);
        assert!(children.eq([objects[horse].arm.upcast(), objects[rider].body.upcast()]));

        rider.detach_from_actor(&mut objects, AttachRule::KeepWorld).unwrap();
        assert_near(rider.actor_transform(&objects), expected);
        assert_eq!(
            (horse.attached_actors(&objects).len(), rider.attach_parent_actor(&objects)),
            (0, None)
        );
    }
}

#[test]
fn keeping_the_world_transform_holds_under_uneven_scales() {
    let (mut objects, _, horse, rider) = horse_and_rider();
    let (body, arm) = (objects[horse].body, objects[horse].arm);
    objects[body].relative_transform.scale = [1.0, 2.0, 3.0];
    objects[arm].relative_transform = turned(1.0).with_scale([4.0, 1.0, 0.5]);
    objects[rider].body.attach_to_component(&mut objects, arm, AttachRule::KeepWorld).unwrap();
    assert_near(rider.actor_transform(&objects), at(1.0, 0.0, 0.0));
}

#[test]
fn a_cycle_is_an_error_and_changes_nothing() {
    let (mut objects, _, horse, rider) = horse_and_rider();
    rider.attach_to_actor(&mut objects, horse, AttachRule::KeepWorld).unwrap();
    let (body, riders_arm) = (objects[horse].body, objects[rider].arm);
    for parent in [body, riders_arm] {
        let result = body.attach_to_component(&mut objects, parent, AttachRule::SnapToTarget);
        assert!(matches!(result, Err(WorldError::AttachmentCycle { .. })));
    }
    assert!(objects[body].attach_parent().is_null());
    assert_near(horse.actor_transform(&objects), turned(10.0).with_scale([2.0; 3]));
}

#[test]
fn a_cycle_that_is_written_directly_hangs_nothing() {
    let (mut objects, world, horse, _) = horse_and_rider();
    let (body, arm) = (objects[horse].body, objects[horse].arm);
    objects[body].setup_attachment(arm);
    assert!(arm.world_transform(&objects).is_some());
    let copy = world.play_in_editor(&mut objects).unwrap();
    assert!(
        copy.actors::<Probe>(&objects).all(|it| objects[it].arm.is_component_playing(&objects))
    );
    assert!(body.destroy(&mut objects));
    audit(objects);
}

#[test]
fn attaching_needs_two_roots_in_one_world() {
    let (mut objects, world, horse, _) = horse_and_rider();
    let dot = spawn::<Dot>(&mut objects, world, "Dot");
    let error = dot.attach_to_actor(&mut objects, horse, AttachRule::KeepWorld).unwrap_err();
    assert_eq!(error.to_string(), "cannot attach `World_0/Level/Dot`: it has no scene component");
    let other = World::create(&mut objects);
    let stranger = spawn::<Probe>(&mut objects, other, "Stranger");
    let result = stranger.attach_to_actor(&mut objects, horse, AttachRule::KeepWorld);
    assert!(matches!(result, Err(WorldError::NotInWorld { .. })));
}

#[test]
fn an_attached_actor_outlives_its_parent_where_it_is() {
    for destroy_only_the_component in [false, true] {
        let (mut objects, _, horse, rider) = horse_and_rider();
        let arm = objects[horse].arm;
        objects[rider]
            .body
            .attach_to_component(&mut objects, arm, AttachRule::KeepRelative)
            .unwrap();
        let before = rider.actor_transform(&objects).unwrap();
        if destroy_only_the_component {
            arm.destroy(&mut objects)
        } else {
            horse.destroy(&mut objects)
        };
        objects.collect_garbage();
        assert_near(rider.actor_transform(&objects), before);
        assert_eq!(rider.attach_parent_actor(&objects), None);
    }
}

#[test]
fn destroying_a_component_moves_none_of_its_children() {
    let (mut objects, _, horse, _) = horse_and_rider();
    let (body, arm) = (objects[horse].body, objects[horse].arm);
    objects[arm].relative_transform = at(1.0, 0.0, 0.0);
    let [hand, tail] =
        ["Hand", "Tail"].map(|it| horse.add_component::<Part>(&mut objects, it).unwrap());
    hand.attach_to_component(&mut objects, arm, AttachRule::KeepRelative).unwrap();
    let before = [hand, tail].map(|it| it.world_transform(&objects).unwrap());

    arm.destroy(&mut objects);
    assert_eq!(objects[hand].attach_parent(), body.upcast());
    body.destroy(&mut objects);
    assert_eq!(horse.root_component(&objects), Some(hand.upcast()));
    assert_eq!(objects[tail].attach_parent(), hand.upcast());
    assert_near(hand.world_transform(&objects), before[0]);
    assert_near(tail.world_transform(&objects), before[1]);
}

#[test]
fn attachments_carry_over_into_a_copy_of_the_world() {
    let (mut objects, world, horse, rider) = horse_and_rider();
    rider.attach_to_actor(&mut objects, horse, AttachRule::KeepWorld).unwrap();
    let copy = world.play_in_editor(&mut objects).unwrap();
    let [horse, rider] = copy.actors::<Probe>(&objects).collect::<Vec<_>>()[..] else { panic!() };
    assert!(horse.attached_actors(&objects).eq([rider.upcast()]));
    horse.destroy(&mut objects);
    assert_near(rider.actor_transform(&objects), at(1.0, 0.0, 0.0));
}

#[test]
fn streaming_out_undoes_only_attachments_that_cross_the_levels_edge() {
    let (mut objects, world, horse, rider) = horse_and_rider();
    let level = level_of::<Probe>(&mut objects, &["Cart", "Crate"]);
    world.add_level(&mut objects, level).unwrap();
    let [cart, load] = level.level_actors::<Probe>(&objects).collect::<Vec<_>>()[..] else {
        panic!()
    };
    for (child, parent) in [(cart, horse), (load, cart), (rider, cart)] {
        child.attach_to_actor(&mut objects, parent, AttachRule::KeepWorld).unwrap();
    }
    let _guard = world.remove_level(&mut objects, level).unwrap();
    let parents = [cart, load, rider].map(|it| it.attach_parent_actor(&objects));
    assert_eq!(parents, [None, Some(cart.upcast()), None]);
    assert_near(rider.actor_transform(&objects), at(1.0, 0.0, 0.0));
    assert_near(cart.actor_transform(&objects), HERE);
}

#[test]
fn a_very_long_chain_needs_no_stack() {
    let (mut objects, world) = playing();
    let actor = spawn::<Actor>(&mut objects, world, "Rope");
    let mut last = Obj::<SceneComponent>::null();
    for _ in 0..50_000 {
        let link =
            objects.create_with(NewObject::<SceneComponent>::new().subobject_of(actor)).unwrap();
        objects[link].relative_transform = at(1.0, 0.0, 0.0);
        objects[link].setup_attachment(std::mem::replace(&mut last, link));
    }
    last.register_component(&mut objects).unwrap();
    assert_eq!(last.world_transform(&objects), Some(at(50_000.0, 0.0, 0.0)));
    assert!(actor.root_component(&objects).unwrap().is_component_registered(&objects));
}
