//! Transactions that join into one step, and revisions.

use std::sync::Arc;

use uclass_core::Gesture;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

fn during(objects: &mut Objects, gesture: Gesture, work: impl FnOnce(&mut Objects)) {
    let work = |objects: &mut Objects| {
        work(objects);
        Ok::<_, ()>(())
    };
    objects.transaction_in(gesture, "Drag", work).unwrap();
}

/// The truck's speed after each undo.
fn speeds_back(objects: &mut Objects, truck: Obj<Truck>) -> Vec<f32> {
    std::iter::from_fn(|| objects.undo().unwrap().map(|_| objects[truck].speed)).collect()
}

#[test]
fn a_gesture_is_one_step_until_another_step_or_an_undo_comes_between() {
    let mut objects = store();
    let (truck, drag) = (objects.create::<Truck>(), Gesture::new());
    let speed_up = |objects: &mut Objects| objects[truck].speed += 1.0;
    let drag_twice = |objects: &mut Objects| (0..2).for_each(|_| during(objects, drag, speed_up));
    drag_twice(&mut objects);
    step(&mut objects, |_| ());
    drag_twice(&mut objects);
    step(&mut objects, speed_up);
    drag_twice(&mut objects);
    during(&mut objects, Gesture::new(), speed_up);
    drag_twice(&mut objects);
    objects.undo().unwrap();
    objects.redo().unwrap();
    drag_twice(&mut objects);
    assert_eq!(speeds_back(&mut objects, truck), [10.0, 8.0, 7.0, 5.0, 4.0, 0.0]);
}

#[test]
fn a_failure_in_a_gesture_takes_back_that_transaction_alone() {
    let mut objects = store();
    let (truck, drag) = (objects.create::<Truck>(), Gesture::new());
    during(&mut objects, drag, |objects| objects[truck].speed = 1.0);
    let failed = objects.transaction_in(drag, "Drag", |objects| {
        objects[truck].speed = 2.0;
        Err::<(), _>("no")
    });
    assert_eq!((failed, objects[truck].speed), (Err("no"), 1.0));
    during(&mut objects, drag, |objects| objects[truck].speed = 3.0);
    assert_eq!(speeds_back(&mut objects, truck), [0.0]);
}

#[test]
fn a_long_gesture_pushes_out_one_old_step_and_holds_one_old_value() {
    #[derive(UClass, Default)]
    struct Sign {
        text: Arc<str>,
    }

    let mut objects = store();
    objects.set_history_limit(2);
    let (sign, drag) = (objects.create::<Sign>(), Gesture::new());
    step(&mut objects, |objects| objects[sign].text = "first".into());
    let texts = ["a", "b", "c"].map(Arc::<str>::from);
    for text in &texts {
        during(&mut objects, drag, |objects| objects[sign].text = text.clone());
    }
    assert_eq!(texts.each_ref().map(Arc::strong_count), [1, 1, 2]);
    while objects.undo().unwrap().is_some() {}
    assert_eq!(&*objects[sign].text, "");
}

#[test]
fn a_gesture_may_override_what_it_has_passed_on() {
    let mut objects = store();
    let (truck, drag) = (objects.create::<Truck>(), Gesture::new());
    during(&mut objects, drag, |it| _ = edit_cdo::<Truck>(it, |truck| truck.speed = 1.0));
    during(&mut objects, drag, |objects| objects[truck].speed = 5.0);
    assert_eq!(speeds_back(&mut objects, truck), [0.0]);
    objects.redo().unwrap();
    assert_eq!(objects[truck].speed, 5.0);
}

#[test]
fn objects_made_during_a_gesture_follow_its_undo_all_the_way() {
    let mut objects = store();
    let drag = Gesture::new();
    let mut trucks = Vec::new();
    for _ in 0..3 {
        during(&mut objects, drag, |it| _ = edit_cdo::<Truck>(it, |truck| truck.speed += 1.0));
        trucks.push(objects.create::<Truck>());
    }
    // Only this cannot join: its entry would leave the truck at the speed that it was made with.
    during(&mut objects, drag, |objects| objects[trucks[0]].speed = 9.0);
    assert_eq!(speeds_back(&mut objects, trucks[0]), [3.0, 0.0]);
    assert!(trucks.iter().all(|&truck| objects[truck].speed == 0.0));
}

#[test]
fn a_gesture_that_pins_and_applies_a_value_gives_it_back() {
    let mut objects = store();
    let (truck, drag) = (objects.create::<Truck>(), Gesture::new());
    objects[truck].speed = 1.0;
    during(&mut objects, drag, |objects| objects.set_property(truck, "speed", 1.0_f32).unwrap());
    during(&mut objects, drag, |objects| objects.apply_to_archetype(truck, "speed").unwrap());
    assert_eq!(speeds_back(&mut objects, truck), [1.0]);
}

#[test]
fn a_revision_comes_back_only_with_its_state() {
    let mut objects = store();
    objects.set_history_limit(1);
    let (truck, drag) = (objects.create::<Truck>(), Gesture::new());
    let mut seen = vec![objects.revision()];
    for gesture in [drag, drag, Gesture::new()] {
        during(&mut objects, gesture, |objects| objects[truck].speed += 1.0);
        assert!(!seen.contains(&objects.revision()));
        seen.push(objects.revision());
    }
    objects.undo().unwrap();
    assert_eq!(objects.revision(), seen[2]);
    objects.redo().unwrap();
    objects.clear_history();
    assert_eq!(objects.revision(), seen[3]);

    step(&mut objects, |objects| objects[truck].speed += 1.0);
    assert!(!seen.contains(&objects.revision()));
}
