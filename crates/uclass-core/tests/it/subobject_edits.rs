//! Adding, removing and renaming a template's subobjects.

use uclass_core::Role;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

/// A template, a variant of it, and an instance of the variant.
fn family<T: IsA<T>>(objects: &mut Objects) -> [Obj<T>; 3] {
    let base = template::<T>(objects, "Base");
    let derived = variant(objects, base, "Variant");
    let live = spawn(objects, derived, "Live");
    take_log();
    [base, derived, live]
}

#[test]
fn an_added_subobject_reaches_variants_and_instances_with_its_values_and_references() {
    let mut objects = store();
    let [base, derived, live] = family::<Truck>(&mut objects);
    edit(&mut objects, base, |truck| {
        let spare = truck.add_subobject(named::<Wheel>("Spare")).unwrap();
        truck.add_subobject(named::<Part>("Cap").subobject_of(spare)).unwrap();
        truck[spare].radius = 2.0;
        truck[spare].link = truck.front.upcast();
        truck.link = spare.upcast();
    });
    assert_eq!(take_log(), ["init Live/Spare/Cap", "init Live/Spare", "edit Live"]);
    for truck in [derived, live] {
        let spare = inner::<Wheel>(&objects, truck, "Spare");
        assert_eq!(names_in(&objects, truck), ["Front", "Back", "Spare"]);
        assert_eq!((objects[spare].radius, objects[truck].link), (2.0, spare.upcast()));
        assert_eq!(objects[spare].link, objects[truck].front.upcast());
        assert!(overrides(&objects, spare).is_empty() && objects.is_owned(spare));
        assert_eq!(objects.is_template(spare), truck == derived);
    }
    assert_as_new(&mut objects, live);
}

#[test]
fn instancing_again_reuses_subobjects_and_keeps_those_made_at_run_time() {
    let mut objects = store();
    let [base, _, live] = family::<Truck>(&mut objects);
    let (front, flag) = (objects[live].front, add::<Part>(&mut objects, live, "Flag"));
    attach::<Wheel>(&mut objects, base, "Spare");
    assert_eq!(names_in(&objects, live), ["Front", "Back", "Spare", "Flag"]);
    assert_eq!((inner(&objects, live, "Front"), inner(&objects, live, "Flag")), (front, flag));
}

#[test]
fn an_instance_keeps_its_own_order_of_subobjects() {
    let mut objects = store();
    let [base, _, live] = family::<Truck>(&mut objects);
    objects.reparent(objects[live].front, live).unwrap();
    edit(&mut objects, base, |truck| truck.rename_subobject(truck.back, "Aft").unwrap());
    assert_eq!(names_in(&objects, live), ["Aft", "Front"]);
}

#[test]
fn an_instances_own_subobject_of_that_name_and_class_becomes_the_copy() {
    let mut objects = store();
    let [base, _, live] = family::<Truck>(&mut objects);
    let own = add::<Wheel>(&mut objects, live, "Spare");
    objects[own].grip = 9.0;
    let spare = attach::<Wheel>(&mut objects, base, "Spare");
    edit(&mut objects, spare, |wheel| (wheel.radius, wheel.grip) = (2.0, 1.0));
    assert_eq!(inner(&objects, live, "Spare"), own);
    assert_eq!((objects[own].radius, objects[own].grip), (2.0, 9.0));
}

#[test]
fn a_name_clash_anywhere_refuses_the_change_and_the_edit_may_go_on() {
    let mut objects = store();
    let all @ [base, _, live] = family::<Truck>(&mut objects);
    add::<Ski>(&mut objects, live, "Spare");
    let before = state_of(&objects, &all);
    edit(&mut objects, base, |truck| {
        let front = truck.front;
        for (name, outer) in [("Back", "Base"), ("Spare", "Live")] {
            let text = format!("the name `{name}` is taken in `{outer}`");
            assert_eq!(refusal(truck.add_subobject(named::<Wheel>(name))), text);
            assert_eq!(refusal(truck.rename_subobject(front, name)), text);
        }
    });
    assert_eq!(state_of(&objects, &all), before);

    edit(&mut objects, base, |truck| {
        truck.speed = 1.0;
        truck.add_subobject(named::<Wheel>("Spare")).unwrap_err();
        truck.colour = 2;
    });
    assert_eq!((objects[live].speed, objects[live].colour), (1.0, 2));
}

#[test]
fn an_abstract_class_or_an_invalid_name_cannot_be_added() {
    let mut objects = store();
    edit_cdo::<Truck>(&mut objects, |truck| {
        assert_eq!(
            refusal(truck.add_subobject(named::<Sketch>("Plan"))),
            "class `Sketch` is abstract: create one of its subclasses"
        );
        let front = truck.front;
        let added = refusal(truck.add_subobject(named::<Part>("a/b")));
        assert!(added.starts_with("\"a/b\" cannot be a name: "), "{added}");
        assert_eq!(refusal(truck.rename_subobject(front, "a/b")), added);
    });
}

#[test]
fn the_template_itself_is_no_subobject() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    edit(&mut objects, lorry, |edit| {
        let text = |action| format!("cannot {action} `Lorry`: it is no subobject");
        assert_eq!(refusal(edit.remove_subobject(lorry)), text("remove"));
        assert_eq!(refusal(edit.rename_subobject(lorry, "Van")), text("rename"));
        let as_ski = Class::<Ski>::of::<Ski>();
        assert_eq!(refusal(edit.reclass_subobject(lorry, as_ski)), text("reclass"));
    });
}

#[derive(UClass, Default)]
#[uclass(package = "subobject_edits", only_for(client))]
struct Headlight;

#[test]
fn an_added_subobject_that_the_role_does_not_need_stays_in_templates() {
    let mut objects = store_for(Role::Server);
    let [base, derived, live] = family::<Part>(&mut objects);
    edit(&mut objects, base, |part| {
        part.link = part.add_subobject(named::<Headlight>("Light")).unwrap().upcast();
    });
    assert_eq!(objects[derived].link, inner(&objects, derived, "Light"));
    assert!(names_in(&objects, live).is_empty() && objects[live].link.is_null());
    assert!(overrides(&objects, live).is_empty());
}

#[test]
fn a_removed_subobject_goes_everywhere_and_references_to_it_become_null() {
    let mut objects = store();
    let all @ [base, _, live] = family::<Truck>(&mut objects);
    let fronts = all.map(|truck| objects[truck].front);
    let report = edit(&mut objects, base, |truck| truck.remove_subobject(fronts[0]).unwrap());
    assert_eq!(take_log(), ["edit Live"]);
    assert!(report.orphans().is_empty() && fronts.iter().all(|it| !it.is_valid(&objects)));
    for truck in all {
        assert_eq!(names_in(&objects, truck), ["Back"]);
        assert!(objects[truck].front.is_null());
    }
    assert_as_new(&mut objects, live);
    add::<Part>(&mut objects, live, "Front");
}

#[test]
fn a_subobject_that_a_variant_removed_or_an_instance_destroyed_stays_away() {
    let mut objects = store();
    let [base, derived, live] = family::<Truck>(&mut objects);
    let (front, back) = (objects[derived].front, objects[live].back);
    edit(&mut objects, derived, |truck| truck.remove_subobject(front).unwrap());
    back.destroy(&mut objects);

    edit(&mut objects, base, |truck| {
        let (front, back) = (truck.front, truck.back);
        truck.rename_subobject(front, "Fore").unwrap();
        truck.rename_subobject(back, "Aft").unwrap();
        truck.add_subobject(named::<Wheel>("Spare")).unwrap();
    });
    assert_eq!(names_in(&objects, derived), ["Aft", "Spare"]);
    assert_eq!(names_in(&objects, live), ["Spare"]);
}

/// A chest whose variant recolours the lid and has a latch under it. Gives the base's lid too.
fn chests(objects: &mut Objects) -> ([Obj<Part>; 3], Obj<Part>) {
    let all @ [base, derived, _] = family::<Part>(objects);
    let lid = attach::<Part>(objects, base, "lid");
    let own_lid = inner::<Part>(objects, derived, "lid");
    edit(objects, derived, |chest| {
        chest[own_lid].colour = 7;
        chest.add_subobject(named::<Part>("latch").subobject_of(own_lid)).unwrap();
    });
    (all, lid)
}

#[test]
fn a_variants_edits_follow_a_renamed_subobject() {
    let mut objects = store();
    let ([base, derived, live], lid) = chests(&mut objects);
    let lids = [derived, live].map(|chest| inner::<Part>(&objects, chest, "lid"));
    edit(&mut objects, base, |chest| chest.rename_subobject(lid, "cover").unwrap());
    for (chest, lid) in [derived, live].into_iter().zip(lids) {
        assert_eq!(names_in(&objects, chest), ["cover"]);
        assert_eq!((inner(&objects, chest, "cover"), objects[lid].colour), (lid, 7));
        assert_eq!(names_in(&objects, lid), ["latch"]);
    }
    assert_as_new(&mut objects, live);
}

#[test]
fn a_variants_edits_of_a_removed_subobject_are_reported_and_kept() {
    let mut objects = store();
    let ([base, derived, live], lid) = chests(&mut objects);
    let [orphan, copy] = [derived, live].map(|chest| inner::<Part>(&objects, chest, "lid"));
    let report = edit(&mut objects, base, |chest| chest.remove_subobject(lid).unwrap());

    assert_eq!(report.orphans(), [orphan.upcast()]);
    assert!(names_in(&objects, base).is_empty());
    assert_eq!((objects[copy].colour, names_in(&objects, copy)), (7, vec!["latch".into()]));
    assert_eq!(objects.archetype(orphan), Some(objects.cdo::<Part>().upcast()));

    let _root = live.root(&mut objects);
    objects.collect_garbage();
    edit(&mut objects, orphan, |lid| lid.colour = 8);
    assert_eq!(objects[copy].colour, 8);
    assert_as_new(&mut objects, live);
}

#[test]
fn an_orphan_keeps_the_values_that_it_inherited() {
    let mut objects = store();
    let [base, _, live] = family::<Truck>(&mut objects);
    let [front, own] = [base, live].map(|truck| objects[truck].front);
    edit(&mut objects, front, |wheel| wheel.radius = 2.0);
    objects.set_property(own, "grip", 0.0_f32).unwrap();
    let report = edit(&mut objects, base, |truck| truck.remove_subobject(front).unwrap());
    assert_eq!(report.orphans(), [own.upcast()]);
    assert_eq!(objects[own].radius, 2.0);
    assert_eq!(overrides(&objects, own), ["radius", "grip!"]);
}

#[test]
fn a_rename_leaves_the_former_names_and_spares_a_copy_with_its_own_name() {
    let mut objects = store();
    let [base, derived, live] = family::<Truck>(&mut objects);
    let renamed = spawn(&mut objects, derived, "Renamed");
    let [front, copy, own] = [base, live, renamed].map(|truck| objects[truck].front);
    objects.rename(own, "Mine").unwrap();
    for name in ["Fore", "Nose"] {
        edit(&mut objects, base, |truck| truck.rename_subobject(front, name).unwrap());
    }
    assert_eq!([name_of(&objects, copy), name_of(&objects, own)], ["Nose", "Mine"]);
    assert_eq!(objects.former_names(copy), ["Fore", "Front"]);

    edit(&mut objects, base, |truck| truck.rename_subobject(front, "Front").unwrap());
    assert_eq!(objects.former_names(copy), ["Nose", "Fore"]);
}

#[test]
fn two_subobjects_can_swap_names_in_one_edit() {
    let mut objects = store();
    let [base, _, live] = family::<Truck>(&mut objects);
    edit(&mut objects, base, |truck| {
        let (front, back) = (truck.front, truck.back);
        for (wheel, name) in [(front, "Spare"), (back, "Front"), (front, "Back")] {
            truck.rename_subobject(wheel, name).unwrap();
        }
    });
    assert_eq!(inner(&objects, live, "Back"), objects[live].front);
    assert_as_new(&mut objects, live);
}

#[test]
fn a_change_of_structure_reaches_a_template_that_is_nested_twice() {
    let mut objects = store();
    let [base, _, live] = family::<Part>(&mut objects);
    let trucks = ["A", "B"].map(|name| attach::<Truck>(&mut objects, base, name));
    let wheel = objects.cdo::<Wheel>();
    attach::<Part>(&mut objects, wheel, "Valve");
    edit_cdo::<Truck>(&mut objects, |truck| truck.remove_subobject(truck.back).unwrap());
    for truck in trucks.into_iter().chain(["A", "B"].map(|it| inner(&objects, live, it))) {
        assert_eq!(names_in(&objects, truck), ["Front"]);
        assert_eq!(names_in(&objects, objects[truck].front), ["Valve"]);
    }
    assert_as_new(&mut objects, live);
}

#[test]
fn a_template_that_would_contain_itself_is_refused_with_the_chain() {
    let mut objects = store();
    let [a, b] = ["A", "B"].map(|name| template::<Part>(&mut objects, name));
    let (of_a, live) = (variant(&mut objects, a, "OfA"), spawn(&mut objects, a, "Live"));
    let nest = |objects: &mut Objects, outer: Obj<Part>, source: Obj<Part>| {
        let new = named::<Part>("Inner").template(source);
        outer.edit_template(objects, |edit| edit.add_subobject(new).map(drop))
    };
    nest(&mut objects, b, a).unwrap();
    let all = [a, b, of_a, live, objects.cdo()];
    let (before, count) = (state_of(&objects, &all), objects.len());

    let cases = [
        (a, a, "A -> A"),
        (a, b, "A -> B -> A"),
        (a, of_a, "A -> OfA -> A"),
        (a, live, "A -> Live -> A"),
        (all[4], a, "Part -> A -> Part"),
    ];
    for (outer, source, chain) in cases {
        let text = format!("a template cannot contain or derive from itself: {chain}");
        assert_eq!(refusal(nest(&mut objects, outer, source)), text);
    }
    assert_eq!((state_of(&objects, &all), objects.len()), (before, count));
}

#[test]
fn a_class_cannot_be_given_a_subobject_whose_class_contains_it() {
    let mut objects = store();
    edit_cdo::<Wheel>(&mut objects, |wheel| {
        assert_eq!(
            refusal(wheel.add_subobject(named::<Truck>("Toy"))),
            "a template cannot contain or derive from itself: Wheel -> Truck -> Wheel"
        );
    });
}
