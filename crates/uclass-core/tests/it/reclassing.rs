//! Changing the class of a template's subobject.

use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

fn spiked() -> Class<Wheel> {
    Class::of::<SpikedWheel>()
}

fn ski() -> Class<Part> {
    Class::of::<Ski>()
}

#[test]
fn another_native_class_replaces_each_copy_and_redirects_references() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let (live, watcher) = (spawn(&mut objects, lorry, "Live"), objects.create::<Part>());
    let [original, old] = [lorry, live].map(|truck| objects[truck].front);
    let cap = add::<Part>(&mut objects, old, "Cap");
    objects[watcher].link = old.upcast();
    objects.set_property(old, "grip", 9.0_f32).unwrap();
    take_log();

    let mut returned = Obj::null();
    let report = edit(&mut objects, lorry, |truck| {
        returned = truck.reclass_subobject(original, spiked()).unwrap();
    });
    let new = inner::<SpikedWheel>(&objects, live, "Front");
    assert_eq!(
        report.replaced(),
        [(original.upcast(), returned.upcast()), (old.upcast(), new.upcast())]
    );
    assert!(!old.is_valid(&objects) && !original.is_valid(&objects));
    assert_eq!((objects[lorry].front, objects[live].front), (returned, new.upcast()));
    assert_eq!((objects[watcher].link, objects.outer(cap)), (new.upcast(), Some(new.upcast())));
    assert_eq!((objects[new].grip, objects[new].radius, objects[new].spikes), (9.0, 3.0, 12));
    assert_eq!(overrides(&objects, new), ["grip!"]);
    assert_eq!(names_in(&objects, live), ["Front", "Back"]);
    let started: Vec<_> = take_log().into_iter().filter(|it| it.starts_with("init")).collect();
    assert_eq!(started, ["init Live/Front"]);
}

#[test]
fn a_subobject_that_one_edit_adds_and_reclasses_is_initialised_once() {
    let mut objects = store();
    let sledge = template::<Part>(&mut objects, "Sledge");
    spawn(&mut objects, sledge, "Live");
    take_log();
    edit(&mut objects, sledge, |sledge| {
        let runner = sledge.add_subobject(named::<Wheel>("Runner")).unwrap();
        sledge.add_subobject(named::<Part>("Strap").subobject_of(runner)).unwrap();
        sledge.reclass_subobject(runner, ski()).unwrap();
    });
    assert_eq!(take_log(), ["init Live/Runner/Strap", "init Live/Runner", "edit Live"]);
}

#[test]
fn a_root_guard_keeps_the_replacement_alive() {
    let mut objects = store();
    let live = objects.create::<Truck>();
    let _root = objects[live].front.root(&mut objects);
    edit_cdo::<Truck>(&mut objects, |it| _ = it.reclass_subobject(it.front, spiked()).unwrap());
    objects.collect_garbage();
    assert!(objects[live].front.cast::<SpikedWheel>(&objects).is_some());
}

#[test]
fn a_class_with_the_same_native_class_keeps_every_handle() {
    let mut objects = store();
    let slick = define(&mut objects, below::<Wheel>("Slick").property(property("wear", 5_u32)));
    let live = objects.create::<Truck>();
    let front = objects[live].front;
    let report = edit_cdo::<Truck>(&mut objects, |truck| {
        assert_eq!(truck.reclass_subobject(truck.front, slick), Ok(truck.front));
    });
    assert!(report.replaced().is_empty());
    assert_eq!((objects.class_of(front), read(&objects, front, "wear")), (Some(slick), 5_u32));
    assert_as_new(&mut objects, live);
}

#[test]
fn overrides_carry_over_by_name_and_the_rest_are_reported() {
    let mut objects = store();
    let sledge = template::<Part>(&mut objects, "Sledge");
    let runner = attach::<Wheel>(&mut objects, sledge, "Runner");
    let live = spawn(&mut objects, sledge, "Live");
    let old = inner::<Wheel>(&objects, live, "Runner");
    (objects[old].grip, objects[old].radius) = (9.0, 2.5);

    let report = edit(&mut objects, sledge, |it| _ = it.reclass_subobject(runner, ski()).unwrap());
    assert_eq!(objects[inner::<Ski>(&objects, live, "Runner")].grip, 9.0);
    let [lost] = report.lost_overrides() else { panic!("{report:?}") };
    assert_eq!(lost.value, Value::F32(2.5));
    assert_eq!(lost.to_string(), "`Live/Runner` lost `radius` = 2.5");
}

#[test]
fn a_variants_own_choice_of_class_outlasts_edits_of_the_base() {
    let mut objects = store();
    let winter = template::<Truck>(&mut objects, "Winter");
    edit(&mut objects, winter, |it| _ = it.reclass_subobject(it.front, spiked()).unwrap());
    let live = spawn(&mut objects, winter, "Live");
    let cdo = objects.cdo::<Truck>();
    attach::<Part>(&mut objects, cdo, "Horn");
    assert_eq!(names_in(&objects, live), ["Front", "Back", "Horn"]);
    assert_eq!(objects.class_of(objects[live].front), Some(spiked()));
}

#[test]
fn a_subobject_that_a_variant_reclasses_follows_its_class_instead_of_the_base() {
    let mut objects = store();
    let winter = template::<Truck>(&mut objects, "Winter");
    edit(&mut objects, winter, |it| _ = it.reclass_subobject(it.front, spiked()).unwrap());
    edit_cdo::<Truck>(&mut objects, |truck| {
        let front = truck.front;
        truck[front].grip = 4.0;
    });
    edit_cdo::<SpikedWheel>(&mut objects, |wheel| wheel.colour = 5);
    let front = &objects[objects[winter].front];
    assert_eq!((front.grip, front.colour), (0.0, 5));
}

#[test]
fn a_class_that_a_reference_cannot_hold_is_refused() {
    let mut objects = store();
    let trucks = [objects.cdo::<Truck>(), objects.create()];
    let before = state_of(&objects, &trucks);
    edit(&mut objects, trucks[0], |truck| {
        assert_eq!(
            refusal(truck.reclass_subobject(truck.front, ski())),
            "cannot set `Default__Truck.front`: expected class `Wheel`, found `Ski`"
        );
    });
    assert_eq!(state_of(&objects, &trucks), before);
}

#[test]
fn an_object_cannot_be_replaced_while_its_hook_runs() {
    let mut objects = store();
    let trucks @ [cdo, live] = [objects.cdo::<Truck>(), objects.create()];
    let before = state_of(&objects, &trucks);
    let mut attempt = |this: &mut This<Part>| {
        let outcome =
            cdo.edit_template(this, |it| it.reclass_subobject(it.front, spiked()).map(drop));
        log(refusal(outcome));
    };
    take_log();
    objects[live].front.during_hook(&mut objects, &mut attempt).unwrap();
    assert_eq!(
        take_log(),
        ["cannot change the native class of `Truck_0/Front`: one of its hooks is running"]
    );
    assert_eq!(state_of(&objects, &trucks), before);
}

#[test]
fn an_abstract_null_or_cyclic_class_is_refused() {
    let mut objects = store();
    edit_cdo::<Truck>(&mut objects, |truck| {
        let mut attempt = |class: Class| refusal(truck.reclass_subobject(truck.front, class));
        assert_eq!(attempt(Class::null()), "the class is null");
        assert_eq!(
            attempt(Class::of::<Sketch>()),
            "class `Sketch` is abstract: create one of its subclasses"
        );
        assert_eq!(
            attempt(Class::of::<Truck>()),
            "a template cannot contain or derive from itself: Truck -> Truck"
        );
    });
}

#[test]
fn the_subobject_that_is_being_edited_cannot_be_reclassed() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let front = objects[lorry].front;
    edit(&mut objects, front, |wheel| {
        assert_eq!(
            refusal(wheel.reclass_subobject(front, spiked())),
            "cannot reclass `Lorry/Front`: it is being edited; edit its outer instead"
        );
    });
}
