//! Actors are objects like any other.

use uclass_actor::prelude::*;
use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[derive(UClass, Default)]
struct Buoy {
    #[base]
    actor: Actor,
    depth: u8,
}

#[derive(UClass, Default)]
struct Barge {
    #[base]
    buoy: Buoy,
    hull: Obj<SceneComponent>,
}

impl Construct for Barge {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.hull = init.create_default_subobject("Hull");
    }
}

#[test]
fn a_spawned_actor_is_read_back_and_added_to_its_world() {
    let (mut objects, world) = World::for_test();
    let place = Transform::from_location([1.0, 2.0, 3.0]);
    let spawned = [
        world.spawn::<Buoy>(&mut objects, place).unwrap(),
        world.spawn::<Barge>(&mut objects, place).unwrap().upcast(),
    ];
    for buoy in spawned {
        patch(&mut objects, buoy, r#"{ "depth": 4 }"#).unwrap();
        let json = serde_json::to_value(objects.serializable(buoy)).unwrap();
        let new = NewObject::<Buoy>::new().subobject_of(objects.outer(buoy).unwrap());
        let copy = objects.deserialize(new, json).unwrap();
        world.add_actor(&mut objects, copy).unwrap();
        assert_eq!((objects[copy].depth, copy.actor_transform(&objects).unwrap()), (4, place));
    }
}

#[test]
fn a_world_is_refused_and_its_level_is_read_back() {
    let (mut objects, world) = World::for_test();
    world.spawn::<Buoy>(&mut objects, Transform::IDENTITY).unwrap();
    let (written, count) = (json(&objects, world), objects.len());
    let error = refusal(Format::Json.load::<World>(&mut objects, written.as_bytes()));
    assert!(error.contains("a world cannot be deserialized"), "{error}");
    assert_eq!(objects.len(), count);

    let written = json(&objects, world.persistent_level(&objects));
    let level = Format::Json.load::<Level>(&mut objects, written.as_bytes()).unwrap();
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(world.actors::<Buoy>(&objects).len(), 2);
}

#[test]
fn input_that_is_refused_leaves_no_name_behind() {
    let (mut objects, world) = World::for_test();
    let buoy = world.spawn::<Buoy>(&mut objects, Transform::IDENTITY).unwrap();
    let input = r#"{ "tags": ["RefusedBySerde"], "depth": -1 }"#;
    assert!(patch(&mut objects, buoy, input).is_err());
    assert!(Format::Json.load::<Buoy>(&mut objects, input.as_bytes()).is_err());
    assert!(!Name::is_known("RefusedBySerde"));
    patch(&mut objects, buoy, r#"{ "tags": ["TakenBySerde"] }"#).unwrap();
    assert_eq!(objects[buoy].tags, ["TakenBySerde"]);
}

#[test]
fn neither_a_patch_nor_reflection_can_make_a_cycle_of_attachments() {
    let (mut objects, world) = World::for_test();
    let barge = world.spawn::<Barge>(&mut objects, Transform::IDENTITY).unwrap();
    let mast = barge.add_component::<SceneComponent>(&mut objects, "Mast").unwrap();
    let model = objects.create_template(NewObject::<Barge>::new().template(barge)).unwrap();
    for root in [barge, model] {
        let before = json(&objects, root);
        let cycle = r#"{ "depth": 4, "./Hull": { "attach_parent": "./Mast" } }"#;
        let error = refusal(patch(&mut objects, root, cycle));
        assert!(error.contains("a cycle of attachments"), "{error}");
        assert_eq!(json(&objects, root), before);
    }
    let hull = objects[barge].hull;
    assert!(objects.set_property(hull, "attach_parent", mast).is_err());
    assert!(objects[hull].attach_parent().is_null());

    // Only the result counts.
    let swap = r#"{ "./Hull": { "attach_parent": "./Mast" }, "./Mast": { "attach_parent": "" } }"#;
    for root in [barge, model] {
        patch(&mut objects, root, swap).unwrap();
        let parent = objects[objects[root].hull].attach_parent();
        assert_eq!(objects.find_subobject(root, "Mast"), Some(parent));
    }
}
