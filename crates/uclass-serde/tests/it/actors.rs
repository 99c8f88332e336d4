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
