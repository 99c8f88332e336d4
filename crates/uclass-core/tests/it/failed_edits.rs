//! An edit, a definition or an undo applies whole or not at all.

use std::cell::Cell;

use uclass_core::prelude::*;
use uclass_core::{Edit, Error};

use crate::fixture::*;
use crate::garage::*;
use crate::gc_fixtures::{panic_on_purpose, survive};

thread_local! {
    /// How many more clones of a `Brittle` succeed.
    static CLONES_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    /// Whether the clones after the one that panics do so too.
    static STAYS_BROKEN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Property, Default)]
struct Brittle {
    number: u32,
}

impl Clone for Brittle {
    fn clone(&self) -> Self {
        let left = CLONES_LEFT.get();
        let after_the_last = STAYS_BROKEN.get().then_some(0);
        CLONES_LEFT.set(left.and_then(|left| left.checked_sub(1).or(after_the_last)));
        if left == Some(0) {
            panic_on_purpose();
        }
        Brittle { number: self.number }
    }
}

#[derive(UClass, Default)]
#[uclass(package = "failed_edits")]
struct Vase {
    #[base]
    wheel: Wheel,
    glaze: Brittle,
}

#[derive(UClass, Default)]
#[uclass(package = "failed_edits")]
struct Float {
    #[base]
    truck: Truck,
    cargo: Vec<Brittle>,
}

/// The CDO, a variant, and instances with and without overrides.
fn fleet(objects: &mut Objects) -> [Obj<Float>; 4] {
    let cdo = objects.cdo::<Float>();
    let derived = variant(objects, cdo, "Variant");
    let [plain, own] = ["Plain", "Own"].map(|name| spawn(objects, derived, name));
    let back = objects[own].back;
    (objects[own].speed, objects[back].grip) = (9.0, 9.0);
    take_log();
    [cdo, derived, plain, own]
}

fn change_everything(float: &mut Edit<'_, Float>) -> Result<(), Error> {
    let (front, back) = (float.front, float.back);
    float.speed = 1.0;
    float.cargo.push(Brittle { number: 1 });
    float.set_property(front, "radius", 2.0_f32)?;
    let vase = float.add_subobject(named::<Vase>("Vase"))?;
    float[vase].glaze.number = 2;
    float.rename_subobject(front, "Fore")?;
    float.remove_subobject(back)?;
    float.reclass_subobject(front, Class::<Wheel>::of::<Vase>())?;
    float.cargo.push(Brittle { number: 3 });
    Ok(())
}

/// Asserts that the fleet is as `before`, also to the collector and to its plans, and still works.
#[track_caller]
fn assert_untouched(objects: &mut Objects, fleet: [Obj<Float>; 4], before: &str) {
    assert_eq!(take_log(), [""; 0]);
    let _roots = fleet.map(|float| float.root(objects));
    objects.collect_garbage();
    assert_eq!(state_of(objects, &fleet), before);
    assert_as_new(objects, fleet[2]);
    fleet[0].edit_template(objects, change_everything).unwrap();
    assert_eq!(names_in(objects, fleet[2]), ["Fore", "Vase"]);
}

#[test]
fn an_edit_whose_closure_fails_changes_nothing() {
    let mut objects = store();
    let fleet = fleet(&mut objects);
    let before = state_of(&objects, &fleet);
    let outcome = fleet[0].edit_template(&mut objects, |float| {
        change_everything(float)?;
        float.set_property(float.handle(), "speed", "fast")
    });
    assert_eq!(refusal(outcome), "`speed` has type `f32`, not `&str`");
    assert_untouched(&mut objects, fleet, &before);
}

#[test]
fn an_edit_whose_closure_panics_changes_nothing() {
    let mut objects = store();
    let fleet = fleet(&mut objects);
    let before = state_of(&objects, &fleet);
    let doomed = |float: &mut Edit<'_, Float>| {
        change_everything(float)?;
        panic_on_purpose()
    };
    assert!(survive(|| fleet[0].edit_template(&mut objects, doomed)).is_none());
    assert_untouched(&mut objects, fleet, &before);
}

#[test]
fn a_failed_edit_is_neither_a_step_nor_in_a_class_first_used_during_it() {
    let mut objects = store();
    objects.transaction("Create", |it| it.create_with(named::<Part>("Bolt"))).unwrap();
    let outcome = objects.cdo::<Wheel>().edit_template(&mut objects, |wheel| {
        wheel.grip = 1.0;
        wheel.add_subobject(named::<Truck>("Toy")).map(drop)
    });
    assert!(matches!(outcome, Err(Error::TemplateCycle { .. })));
    let truck = objects.create::<Truck>();
    assert_eq!(objects[objects[truck].front].grip, 0.0);
    assert_eq!(objects.undo_label(), Some("Create"));
}

/// Makes the first clone in `action` panic, then the second, and so on until it succeeds.
fn at_every_clone(
    prepare: impl Fn(&mut Objects, [Obj<Float>; 4]),
    action: impl Fn(&mut Objects, Obj<Float>),
    check: impl Fn(&mut Objects, [Obj<Float>; 4], &str),
) {
    for stays_broken in [false, true] {
        STAYS_BROKEN.set(stays_broken);
        let mut failures = 0;
        loop {
            let mut objects = store();
            let fleet = fleet(&mut objects);
            prepare(&mut objects, fleet);
            take_log();
            let before = state_of(&objects, &fleet);
            CLONES_LEFT.set(Some(failures));
            let outcome = survive(|| action(&mut objects, fleet[0]));
            CLONES_LEFT.set(None);
            if outcome.is_some() {
                break;
            }
            check(&mut objects, fleet, &before);
            failures += 1;
        }
        assert!(failures > 3, "only {failures} clones were made");
    }
}

fn load(objects: &mut Objects, cdo: Obj<Float>) {
    edit(objects, cdo, |float| float.cargo.push(Brittle::default()));
}

#[test]
fn a_clone_that_panics_at_any_point_of_an_edit_changes_nothing() {
    let action = |objects: &mut Objects, cdo: Obj<Float>| {
        cdo.edit_template(objects, change_everything).unwrap();
    };
    at_every_clone(|_, _| {}, action, assert_untouched);
    at_every_clone(|objects, fleet| load(objects, fleet[0]), action, assert_untouched);
}

#[test]
fn a_clone_that_panics_at_any_point_of_a_redefinition_changes_nothing() {
    let definition = |number| below::<Vase>("Urn").property(property("lid", Brittle { number }));
    at_every_clone(
        |objects, fleet| {
            let urn = define(objects, definition(1));
            edit(objects, fleet[1], |it| _ = it.reclass_subobject(it.back, urn).unwrap());
        },
        |objects, _| _ = redefine(objects, definition(2).property(property("age", 3_u8))),
        |objects, fleet, before| {
            assert_eq!(state_of(objects, &fleet), before);
            assert_as_new(objects, fleet[2]);
            redefine(objects, definition(4));
            assert_eq!(read::<u32>(objects, objects[fleet[3]].back, "lid.number"), 4);
        },
    );
}

#[test]
fn a_clone_that_panics_at_any_point_of_an_undo_leaves_the_step() {
    at_every_clone(
        |objects, fleet| {
            load(objects, fleet[0]);
            let step = |it: &mut Objects| fleet[0].edit_template(it, change_everything);
            objects.transaction("Decorate", step).unwrap();
            for name in ["Late1", "Late2", "Late3", "Late4"] {
                spawn(objects, fleet[1], name);
            }
        },
        |objects, _| assert!(objects.undo().unwrap().is_some()),
        |objects, fleet, before| {
            assert_eq!(state_of(objects, &fleet), before);
            assert!(objects.undo().unwrap().is_some());
            assert_eq!(names_in(objects, fleet[2]), ["Front", "Back"]);
            assert_as_new(objects, objects.find::<Float>("Late4").unwrap());
        },
    );
}
