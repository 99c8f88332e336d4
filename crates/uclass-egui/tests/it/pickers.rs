//! References and classes.

use egui::Key;
use uclass_actor::prelude::*;
use uclass_core::prelude::*;

use crate::host::{Engine, Host, Tram};

#[test]
fn a_reference_is_picked_among_the_objects_of_its_class_in_its_own_world() {
    let mut host = Host::new();
    let other = World::create(host.objects());
    other.spawn_with(host.objects(), SpawnParams::<Tram>::new().name("Far")).unwrap();
    host.objects().create_template(NewObject::<Tram>::new().name("Model")).unwrap();
    host.click("follows");
    assert!(host.shows("Level/Red") && host.shows("Model"));
    assert!(!host.shows("Level/Far") && !host.shows("Level/Red/Engine"));
    host.click("Level/Blue");
    assert_eq!(host.tram().follows, host.blue);
    assert!(!host.shows("Level/Red"), "the list has closed");

    host.click("follows");
    host.click("None");
    assert!(host.tram().follows.is_null());
    assert_eq!(host.undo_all().len(), 2);
}

#[test]
fn weak_and_soft_references_and_classes_are_found_by_search() {
    let mut host = Host::new();
    for (name, words) in [("rival", "blue"), ("Pick depot", "blue"), ("part", "engine")] {
        host.click(name);
        host.harness.event(egui::Event::Text(words.into()));
        host.press(Key::Enter);
    }
    let (tram, objects) = (host.tram(), &host.harness.state().objects);
    assert_eq!(tram.rival.upgrade(objects), Some(host.blue));
    assert_eq!(tram.depot.resolve(objects), Some(host.blue));
    assert_eq!(tram.part, Class::of::<Engine>());

    host.enter("depot", "Elsewhere/Shed");
    assert_eq!(host.tram().depot.path(), "Elsewhere/Shed");
}

#[test]
fn a_template_is_offered_no_live_object() {
    let mut host = Host::new();
    host.objects().create_with(NewObject::<Tram>::new().name("Stray")).unwrap();
    let cdo = host.objects().cdo::<Tram>();
    host.select(cdo.upcast());
    host.click("follows");
    assert!(!host.shows("Stray") && !host.shows("Level/Red"));
    host.click("Default__Tram");
    assert_eq!(host.tram().follows, host.red);
}
