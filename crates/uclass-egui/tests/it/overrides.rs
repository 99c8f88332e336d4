//! Marks, revert and apply, templates, and objects in play.

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

use crate::host::{Host, Tram};

#[test]
fn only_an_overridden_member_is_marked_and_reverted() {
    let mut host = Host::new();
    host.click("Inside home");
    assert!(!host.shows("Revert home") && !host.shows("Revert relative_transform.location"));
    host.enter("home.wait", "3");
    assert!(host.shows("Revert home") && !host.shows("Revert home.load"));

    host.enter("home.load", "4");
    host.click("Revert home.wait");
    assert_eq!((host.tram().home.wait, host.tram().home.load), (0, 4));
    assert!(!host.shows("Revert home.wait"));
    host.objects().undo().unwrap();
    assert_eq!(host.tram().home.wait, 3);
}

#[test]
fn a_closed_section_counts_the_overrides_that_it_hides() {
    let mut host = Host::new();
    host.click("Engine");
    host.enter("Engine/power", "90");
    assert!(!host.shows("1 overridden"));
    host.click("Engine");
    assert!(host.shows("1 overridden") && !host.shows("Revert Engine/power"));
    host.undo_all();
    host.settle();
    assert!(!host.shows("1 overridden"));
}

#[test]
fn applying_a_subobjects_value_reaches_the_other_instances() {
    let mut host = Host::new();
    host.click("Engine");
    host.enter("Engine/power", "90");
    host.click("Apply Engine/power");
    let blue = host.blue;
    let engine = host.objects()[blue].engine;
    assert_eq!(host.objects()[engine].power, 90.0);
    assert!(!host.shows("Revert Engine/power"));
    let edited = host.harness.state().edited.last().unwrap().object;
    assert_eq!(Some(edited), host.objects().archetype(engine));

    assert_eq!(host.undo_all(), ["Apply power", "Set power"]);
    assert_eq!(host.objects()[engine].power, 0.0);
}

#[test]
fn instances_follow_a_drag_of_the_class_default_unless_they_override_it() {
    let mut host = Host::new();
    host.enter("speed", "1");
    let (cdo, blue) = (host.objects().cdo::<Tram>(), host.blue);
    host.select(cdo.upcast());
    host.drag("speed", 50.0);
    assert_eq!((host.tram().speed, host.objects()[blue].speed), (1.0, 20.0));
    assert!(!host.shows("Revert speed"), "the base class has no speed to go back to");
    assert_eq!((host.undo_all().len(), host.objects()[blue].speed), (2, 10.0));
}

#[test]
fn the_host_can_add_to_the_step_of_an_edit() {
    let mut host = Host::new();
    host.click("lit");
    let (edited, red) = (host.harness.state().edited[0], host.red);
    let follow_up = |objects: &mut Objects| objects.set_property(red, "seats", 9_u8);
    host.objects().transaction_in(edited.gesture, "More", follow_up).unwrap();
    assert_eq!((host.undo_all(), host.tram().seats), (vec!["Set lit".into()], 0));
}

#[test]
fn an_edit_in_play_stays_out_of_the_history() {
    let mut host = Host::new();
    let world = host.harness.state().world;
    let playing = world.play_in_editor(host.objects()).unwrap();
    let copy = playing.actors::<Tram>(host.objects()).next().unwrap();
    host.select(copy.upcast());
    host.enter("speed", "3");
    assert_eq!((host.objects()[copy].speed, host.tram().speed), (3.0, 10.0));
    assert_eq!(host.undo_all(), [""; 0]);

    playing.destroy(host.objects());
    host.settle();
    assert!(host.shows("Nothing is selected"));
}

#[test]
fn a_property_added_in_data_and_the_one_that_it_hides_are_both_edited() {
    let mut host = Host::new();
    let definition = ClassDefinition::<Tram>::new("game.Express", Class::of::<Tram>())
        .property(PropertyDefinition::new("speed", 1_u32));
    let class = host.objects().define_class(definition, |_| Ok(())).unwrap();
    let express = host.objects().create_with(NewObject::new().class(class)).unwrap();
    host.select(express.upcast());
    host.enter("speed", "2");
    host.enter("Tram.speed", "3");
    assert_eq!(host.objects().get_property::<u32>(express, "speed"), Ok(2));
    assert_eq!(host.objects()[express].speed, 3.0);
    host.click("Revert Tram.speed");
    assert_eq!(host.objects()[express].speed, 10.0);
}
