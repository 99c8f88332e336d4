//! Undo and redo of template edits and class definitions.

use uclass_core::ClassDefinition;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

/// The CDO, a variant, and instances with and without overrides.
fn fleet(objects: &mut Objects) -> [Obj<Truck>; 4] {
    let derived = template::<Truck>(objects, "Variant");
    let [plain, own] = ["Plain", "Own"].map(|name| spawn(objects, derived, name));
    let front = objects[own].front;
    (objects[own].speed, objects[front].grip) = (9.0, 9.0);
    [objects.cdo(), derived, plain, own]
}

const CHANGES: [fn(&mut Objects); 6] = [
    |objects| _ = edit_cdo::<Truck>(objects, |it| (it.speed, it.link) = (1.0, it.back.upcast())),
    |objects| _ = edit_cdo::<Wheel>(objects, |wheel| wheel.grip = 1.0),
    |objects| {
        _ = edit_cdo::<Truck>(objects, |it| _ = it.add_subobject(named::<Ski>("Ski")).unwrap())
    },
    |objects| _ = edit_cdo::<Truck>(objects, |it| it.remove_subobject(it.front).unwrap()),
    |objects| _ = edit_cdo::<Truck>(objects, |it| it.rename_subobject(it.front, "Fore").unwrap()),
    |objects| {
        let spiked = Class::<Wheel>::of::<SpikedWheel>();
        edit_cdo::<Truck>(objects, |it| _ = it.reclass_subobject(it.front, spiked).unwrap());
    },
];

#[test]
fn every_kind_of_edit_is_undone_and_redone_in_all_that_it_reached() {
    for change in CHANGES {
        let mut objects = store();
        let fleet = fleet(&mut objects);
        assert_round_trip(&mut objects, &fleet, change);
        assert_as_new(&mut objects, fleet[2]);
        objects.undo().unwrap();
        assert_as_new(&mut objects, fleet[2]);
    }
}

#[test]
fn objects_made_since_an_edit_follow_its_undo_and_redo() {
    for change in CHANGES {
        let mut objects = store();
        let fleet = fleet(&mut objects);
        step(&mut objects, change);
        let mut latecomers = Vec::new();
        for travel in [Objects::undo, Objects::redo, Objects::undo] {
            latecomers.push(instance_of(&mut objects, fleet[1]));
            assert!(travel(&mut objects).unwrap().is_some());
            latecomers.iter().for_each(|&late| assert_as_new(&mut objects, late));
        }
    }
}

#[test]
fn an_object_made_since_an_edit_keeps_its_override_through_the_undo() {
    let mut objects = store();
    step(&mut objects, CHANGES[0]);
    let [other, equal] = [(); 2].map(|()| objects.create::<Truck>());
    (objects[other].speed, objects[equal].speed) = (5.0, 0.0);
    objects.undo().unwrap();
    objects.redo().unwrap();
    assert_eq!([other, equal].map(|it| objects[it].speed), [5.0, 0.0]);
}

#[test]
fn applying_an_override_is_undone() {
    let mut objects = store();
    let fleet = fleet(&mut objects);
    assert_round_trip(&mut objects, &fleet, |it| it.apply_to_archetype(fleet[3], "speed").unwrap());
}

#[test]
fn an_edit_is_a_step_of_its_own_only_while_there_is_a_history() {
    let mut objects = store();
    let [_, _, plain, _] = fleet(&mut objects);
    CHANGES[1](&mut objects);
    assert_eq!(objects.undo_label(), None);

    step(&mut objects, |objects| plain.destroy(objects));
    CHANGES[0](&mut objects);
    assert_eq!(objects.undo_label(), Some("Edit template"));
    while objects.undo().unwrap().is_some() {}
    assert_as_new(&mut objects, plain);
}

#[test]
fn a_destroyed_template_comes_back_with_its_instances() {
    let mut objects = store();
    let fleet @ [_, derived, plain, own] = fleet(&mut objects);
    assert_round_trip(&mut objects, &fleet, |objects| {
        [plain, own, derived].into_iter().for_each(|it| objects.try_destroy(it).unwrap());
    });
    objects.undo().unwrap();
    edit(&mut objects, derived, |truck| truck.colour = 3);
    assert_eq!(objects[plain].colour, 3);
}

#[test]
fn a_template_cannot_be_destroyed_for_good_while_a_parked_object_needs_it() {
    let mut objects = store();
    let lorry = template::<Part>(&mut objects, "Lorry");
    let live = spawn(&mut objects, lorry, "Live");
    step(&mut objects, |objects| live.destroy(objects));
    assert_eq!(
        refusal(objects.try_destroy(lorry)),
        "cannot destroy `Lorry`: it is a template, and `Live` was made from it"
    );
}

#[test]
fn a_template_or_class_that_has_got_instances_since_cannot_be_taken_back() {
    type Make = fn(&mut Objects) -> Obj<Truck>;
    let ways: [(Make, &str); 2] = [
        (|objects| template(objects, "Lorry"), "Lorry"),
        (
            |objects| {
                let class = define(objects, below("Crane"));
                objects.cdo_of(class).unwrap()
            },
            "Default__data.Crane",
        ),
    ];
    for (make, name) in ways {
        let mut objects = store();
        let made = step(&mut objects, make);
        let live = spawn(&mut objects, made, "Live");
        let before = state_of(&objects, &[made, live]);
        let text = format!("cannot take back `{name}`: `Live` was made from it since");
        assert_eq!(refusal(objects.undo()), text);
        assert_eq!(state_of(&objects, &[made, live]), before);

        live.destroy(&mut objects);
        assert_eq!(
            (objects.undo(), made.is_valid(&objects)),
            (Ok(Some(Default::default())), false)
        );
    }
}

#[test]
fn a_definition_is_undone_and_redone() {
    let mut objects = store();
    let (class, live) = step(&mut objects, |objects| {
        let class = define(objects, below::<Truck>("Crane").property(property("reach", 8_u8)));
        (class, spawn_class(objects, class, "Live"))
    });
    objects.undo().unwrap();
    objects.collect_garbage();
    assert!(objects.find_class("Crane").is_err() && !live.is_valid(&objects));
    assert!(objects.create_with(NewObject::new().class(class)).is_err());

    objects.redo().unwrap();
    assert_eq!(read::<u8>(&objects, live, "reach"), 8);
    assert_as_new(&mut objects, live);
}

fn runner<T: IsA<Part>>() -> ClassDefinition<Part> {
    ClassDefinition::new("data.Runner", Class::of::<T>())
}

#[test]
fn a_redefinition_is_undone_with_the_overrides_that_it_lost() {
    for new in [runner::<Wheel>, runner::<Ski>] {
        let mut objects = store();
        let class = define(&mut objects, runner::<Wheel>().property(property("wear", 1_u8)));
        let subclass = define(&mut objects, ClassDefinition::new("data.Sprinter", class));
        let yard = objects.create::<Part>();
        let live = objects.create_with(named("Live").class(subclass).subobject_of(yard)).unwrap();
        objects[yard].link = live.upcast();
        objects.set_property(live, "wear", 2_u8).unwrap();

        assert_round_trip(&mut objects, &[yard], |objects| {
            redefine(objects, new().property(property("wax", "red".to_owned())));
        });
        objects.undo().unwrap();
        assert_eq!(read::<u8>(&objects, live, "wear"), 2);
    }
}

#[test]
fn an_object_made_since_a_redefinition_follows_its_undo_and_redo() {
    let mut objects = store();
    let class = define(&mut objects, runner::<Wheel>().property(property("wear", 1_u8)));
    step(&mut objects, |objects| redefine(objects, runner::<Wheel>()));
    let late = spawn_class(&mut objects, class, "Late");
    objects.undo().unwrap();
    assert_eq!(read::<u8>(&objects, late, "wear"), 1);

    step(&mut objects, |objects| redefine(objects, runner::<Ski>()));
    let later = spawn_class(&mut objects, class, "Later");
    objects.undo().unwrap();
    assert_eq!(read::<u8>(&objects, objects.find::<Wheel>("Later").unwrap(), "wear"), 1);
    objects.redo().unwrap();
    assert_eq!(objects.find::<Ski>("Later").unwrap().upcast::<Object>(), later.upcast());
}

#[test]
fn undo_and_redo_report_replaced_handles_and_what_newer_objects_lose() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    let plain: Obj = objects[truck].front.upcast();
    step(&mut objects, CHANGES[5]);
    let spiked: Obj = objects[truck].front.upcast();
    let late = objects.create_with(named::<Truck>("Late")).unwrap();
    objects.set_property(objects[late].front, "spikes", 3_u32).unwrap();

    let report = objects.undo().unwrap().unwrap();
    assert!(report.replaced().contains(&(spiked, plain)));
    let lost: Vec<_> = report.lost_overrides().iter().map(ToString::to_string).collect();
    assert_eq!(lost, ["`Late/Front` lost `spikes` = 3"]);

    let report = objects.redo().unwrap().unwrap();
    assert!(report.replaced().contains(&(plain, spiked)));
    assert_eq!(read::<u32>(&objects, objects[late].front, "spikes"), 3);
}
