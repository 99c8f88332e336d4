//! What an object chose for itself outlasts edits that hide it, and their undo.

use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

#[test]
fn destroying_a_subobject_makes_no_override_of_the_reference_to_it() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    objects[truck].front.destroy(&mut objects);
    assert!(overrides(&objects, truck).is_empty());

    edit_cdo::<Truck>(&mut objects, |it| it.front = it.back);
    assert_eq!(objects[truck].front, objects[truck].back);
}

#[test]
fn a_subobject_that_an_edit_took_for_its_copy_outlasts_the_undo() {
    let mut objects = store();
    let (cdo, truck) = (objects.cdo::<Truck>(), objects.create::<Truck>());
    let spare = objects.create_with(named::<Wheel>("Spare").subobject_of(truck)).unwrap();
    assert_round_trip(&mut objects, &[truck], |objects| _ = attach::<Wheel>(objects, cdo, "Spare"));
    objects.undo().unwrap();
    assert_eq!(inner::<Wheel>(&objects, truck, "Spare"), spare);
}

#[test]
fn a_name_that_the_template_took_too_outlasts_the_undo() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    let front = objects[truck].front;
    objects.rename(front, "Fore").unwrap();
    step(&mut objects, |objects| {
        edit_cdo::<Truck>(objects, |it| it.rename_subobject(it.front, "Fore").unwrap())
    });
    objects.undo().unwrap();
    assert_eq!(name_of(&objects, front), "Fore");
}

#[test]
fn a_reference_that_an_edit_made_stale_is_good_again_after_the_undo() {
    let mut objects = store();
    let (cdo, truck) = (objects.cdo::<Truck>(), objects.create::<Truck>());
    objects[truck].front = objects[cdo].front;
    step(&mut objects, |objects| edit(objects, cdo, |it| it.remove_subobject(it.front).unwrap()));
    objects.undo().unwrap();
    assert_eq!(objects[truck].front, objects[cdo].front);
}

#[test]
fn a_value_written_after_following_an_edit_outlasts_the_undo() {
    let mut objects = store();
    let [plain, tuned] = [(); 2].map(|()| objects.create::<Truck>());
    step(&mut objects, |objects| edit_cdo::<Truck>(objects, |it| it.speed = 2.0));
    objects[tuned].speed = 7.0;
    objects.undo().unwrap();
    assert_eq!((objects[plain].speed, objects[tuned].speed), (0.0, 7.0));
}

#[test]
fn an_undo_swaps_names_back_in_a_newer_object() {
    let mut objects = store();
    step(&mut objects, |objects| {
        edit_cdo::<Truck>(objects, |it| {
            for (wheel, name) in [(it.front, "Spare"), (it.back, "Front"), (it.front, "Back")] {
                it.rename_subobject(wheel, name).unwrap();
            }
        })
    });
    let truck = objects.create::<Truck>();
    assert!(objects.undo().unwrap().is_some());
    assert_eq!(name_of(&objects, objects[truck].front), "Front");
}

#[test]
fn an_undo_does_not_revive_an_object_whose_replacement_was_destroyed() {
    let mut objects = store();
    let class = define(&mut objects, below::<Wheel>("Runner"));
    let runner = spawn_class(&mut objects, class, "Runner");
    let report = step(&mut objects, |objects| redefine(objects, below::<Ski>("Runner")));
    let (_, ski) = *report.replaced().iter().find(|(old, _)| *old == runner.upcast()).unwrap();
    ski.destroy(&mut objects);
    objects.undo().unwrap();
    assert!(objects.is_empty());
}

#[test]
fn a_subobject_that_a_redefinition_renames_keeps_its_overrides_and_its_former_name() {
    let mut objects = store();
    let class = define(&mut objects, below::<Truck>("Van"));
    let van = spawn_class(&mut objects, class, "Van");
    let front = objects[van].front;
    objects[front].grip = 3.0;
    assert_round_trip(&mut objects, &[van], |objects| {
        let renamed = objects
            .redefine_class(below::<Truck>("Van"), |it| it.rename_subobject(it.front, "Fore"));
        assert!(renamed.unwrap().orphans().is_empty());
    });
    assert_eq!((objects[van].front, objects[front].grip), (front, 3.0));
    assert_eq!(name_of(&objects, front), "Fore");
    assert_eq!(objects.former_names(front), [Name::from("Front")]);
}

#[test]
fn an_inherited_reference_into_a_nested_template_ends_with_its_target_there() {
    let mut objects = store();
    let yard = template::<Part>(&mut objects, "Yard");
    let truck = attach::<Truck>(&mut objects, yard, "Truck");
    edit(&mut objects, yard, |it| it.link = it[truck].front.upcast());
    let live = spawn(&mut objects, yard, "Live");
    let front = inner::<Wheel>(&objects, live, "Truck/Front");
    objects[front].grip = 3.0;

    edit_cdo::<Truck>(&mut objects, |it| it.remove_subobject(it.front).unwrap());
    assert!(front.is_valid(&objects) && !objects[live].link.is_valid(&objects));
    assert!(overrides(&objects, live).is_empty());
}

#[test]
fn a_destroyed_subobject_stays_away_when_its_original_is_renamed_and_replaced_at_once() {
    let mut objects = store();
    let class = define(&mut objects, below::<Truck>("Van"));
    let van = spawn_class(&mut objects, class, "Van");
    objects[van].front.destroy(&mut objects);
    let redefined = objects.redefine_class(below::<Truck>("Van"), |it| {
        it.rename_subobject(it.front, "Fore")?;
        it.reclass_subobject(it.front, Class::<Wheel>::of::<SpikedWheel>()).map(drop)
    });
    redefined.unwrap();
    assert_eq!(objects.subobjects(van).collect::<Vec<_>>(), [objects[van].back.upcast()]);
}
