//! Numbers, text, transforms and names.

use egui::Key;
use egui_kittest::kittest::NodeT;
use uclass_actor::prelude::*;

use crate::host::{Host, Timetable};

#[test]
fn each_entry_is_one_step_and_tells_the_object() {
    let mut host = Host::new();
    host.enter("speed", "12.5");
    host.enter("mass", "0.1");
    host.enter("seats", "40");
    host.enter("line", "7");
    host.enter("motto", "Mind the gap");
    host.click("lit");
    let tram = host.tram();
    assert_eq!((tram.speed, tram.mass, tram.seats, tram.line), (12.5, 0.1, 40, '7'));
    assert_eq!((&*tram.motto, tram.lit, tram.edits), ("Mind the gap", true, 6));

    let steps = ["lit", "motto", "line", "seats", "mass", "speed"].map(|it| format!("Set {it}"));
    assert_eq!(host.undo_all(), steps);
    assert_eq!(host.control("speed").value().unwrap(), "10");
}

#[test]
fn one_drag_is_one_step_and_stops_at_the_end_of_the_range() {
    let mut host = Host::new();
    host.drag("speed", 50.0);
    assert_eq!(host.tram().speed, 20.0);
    assert!(host.tram().edits > 2, "the object follows during the drag");
    host.drag("speed", 250.0);
    assert_eq!(host.tram().speed, 50.0);

    host.objects().undo().unwrap();
    assert_eq!(host.tram().speed, 20.0);
    assert_eq!((host.undo_all().len(), host.tram().speed), (1, 10.0));
}

#[test]
fn a_typed_number_is_brought_into_range_and_one_from_code_is_left() {
    let mut host = Host::new();
    host.change(|tram| tram.speed = 80.0);
    assert_eq!(host.tram().speed, 80.0);
    host.enter("speed", "-3");
    assert_eq!(host.tram().speed, 0.0);
}

#[test]
fn looking_into_a_field_changes_nothing() {
    let mut host = Host::new();
    host.change(|tram| (tram.speed, tram.mass, tram.serial) = (80.123_46, f64::NAN, u64::MAX));
    for name in ["speed", "mass", "serial", "seats", "motto", "Name"] {
        host.click(name);
        host.press(Key::Enter);
    }
    for name in ["seats", "motto"] {
        host.write(name, "9");
        host.press(Key::Escape);
    }
    assert_eq!(host.undo_all(), [""; 0]);
}

#[test]
fn numbers_that_a_drag_cannot_hold_are_typed_exactly() {
    let mut host = Host::new();
    for serial in [u64::MAX - 1, u64::MAX - 2, 5] {
        host.enter("serial", &serial.to_string());
        assert_eq!(host.tram().serial, serial);
    }
    host.enter("mass", "NaN");
    assert!(host.tram().mass.is_nan());
    host.enter("mass", "2");
    assert_eq!(host.tram().mass, 2.0);
}

#[test]
fn an_arrow_key_steps_an_integer() {
    let mut host = Host::new();
    host.click("seats");
    [Key::ArrowDown, Key::ArrowUp, Key::ArrowUp].into_iter().for_each(|key| host.press(key));
    assert_eq!(host.tram().seats, 2);
}

#[test]
fn bad_input_is_explained_and_changes_nothing() {
    let mut host = Host::new();
    for (name, text, error) in [
        ("seats", "300", "cannot set `seats`: 300 is outside 0..=255"),
        ("seats", "1.5", "cannot set `seats`: `1.5` is not a whole number"),
        ("speed", "fast", "cannot set `speed`: `fast` is not a number"),
    ] {
        host.enter(name, text);
        assert!(host.shows(error), "{error}");
    }
    host.enter("Name", "Blue");
    assert_eq!(host.undo_all(), [""; 0]);
    assert!(host.control("age").accesskit_node().is_disabled());
}

#[test]
fn text_that_is_being_typed_goes_to_its_own_object_when_another_is_selected() {
    for name in ["motto", "seats"] {
        let mut host = Host::new();
        host.write(name, "7");
        host.click("Blue");
        let blue = host.blue;
        assert_eq!(host.harness.state().selection, blue.upcast());
        assert!(host.tram().motto == "7" || host.tram().seats == 7, "{name}");
        assert_eq!(host.objects()[blue].edits, 0);
    }
}

#[test]
fn an_actor_is_moved_turned_in_degrees_and_renamed() {
    let mut host = Host::new();
    host.enter("relative_transform.location[1]", "4");
    host.enter("relative_transform.rotation[2]", "90");
    host.enter("Name", "Scarlet");
    let red = host.red;
    let [x, y, _] = red.actor_transform(host.objects()).unwrap().transform_point([1.0, 0.0, 0.0]);
    assert!(x.abs() < 1e-5 && (y - 5.0).abs() < 1e-5, "{x} {y}");
    assert_eq!(host.objects().name(red).unwrap(), "Scarlet");

    host.enter("relative_transform.rotation[1]", "120");
    let shown =
        [0, 1, 2].map(|at| host.control(&format!("relative_transform.rotation[{at}]")).value());
    assert_eq!(shown.map(Option::unwrap), ["0°", "120°", "90°"]);
}

#[test]
fn a_member_of_an_adapted_type_is_set_through_the_whole() {
    let mut host = Host::new();
    host.change(|tram| tram.timetable = Timetable(6, 22));
    host.click("Inside timetable");
    host.enter("timetable.1", "23");
    assert_eq!(host.tram().timetable, Timetable(6, 23));
}

#[test]
fn properties_have_categories_tooltips_and_a_search() {
    let mut host = Host::new();
    host.click("Motion");
    assert!(!host.shows("Speed") && host.shows("Seats"));

    host.write("Search properties", "SPEED");
    assert!(host.shows("Speed") && !host.shows("Seats"));
    egui_kittest::kittest::Queryable::get_by_label(&host.harness, "Speed").hover();
    host.harness.run_steps(8);
    assert!(host.shows("Metres a second.") && host.shows("From 0 to 50"));
}

#[test]
fn durations_paths_ranges_and_numbers_that_are_not_zero_are_edited() {
    use std::collections::BTreeSet;
    use std::num::NonZero;
    use std::ops::RangeInclusive;
    use std::path::PathBuf;
    use std::time::Duration;

    use uclass_core::prelude::*;

    #[derive(UClass, Default)]
    struct Signal {
        delay: Duration,
        sound: PathBuf,
        hours: Vec<RangeInclusive<u8>>,
        tracks: BTreeSet<NonZero<u8>>,
    }

    let mut host = Host::new();
    let signal = host.objects().create::<Signal>();
    host.select(signal.upcast());
    host.enter("delay", "1m 30s");
    host.enter("delay", "-2");
    assert!(host.shows("cannot set `delay`: `-2` is no duration: it is negative"));
    host.enter("sound", "bell.ogg");
    host.click("Add to hours");
    host.click("Inside hours[0]");
    host.enter("hours[0].end", "9");
    host.click("Add to tracks");
    host.click("Add to tracks");

    let signal = &host.objects()[signal];
    assert_eq!((signal.delay.as_secs(), signal.sound.to_str()), (90, Some("bell.ogg")));
    assert_eq!(signal.hours, [0..=9]);
    assert!(signal.tracks.iter().map(|track| track.get()).eq([1, 2]));
}
