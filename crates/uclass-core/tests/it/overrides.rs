//! What counts as an override, and listing, reverting and applying one.

use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

const NONE: [&str; 0] = [];

#[test]
fn a_direct_write_is_an_override_for_as_long_as_it_differs() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    assert_eq!(overrides(&objects, truck), NONE);
    objects[truck].speed = 1.0;
    assert_eq!(overrides(&objects, truck), ["speed"]);
    objects[truck].speed = 0.0;
    assert_eq!(overrides(&objects, truck), NONE);
}

#[test]
fn a_write_from_a_hook_is_an_override() {
    let mut objects = store();
    let part = objects.create::<Part>();
    part.during_hook(&mut objects, &mut |this| this.colour = 3).unwrap();
    edit_cdo::<Part>(&mut objects, |part| part.colour = 1);
    assert_eq!(objects[part].colour, 3);
}

#[test]
fn setting_through_reflection_pins_even_the_default() {
    let mut objects = store();
    let [typed, neutral, untouched] = [(); 3].map(|()| objects.create::<Truck>());
    objects.set_property(typed, "speed", 0.0_f32).unwrap();
    objects.set_value(neutral, "speed", &Value::Int(0)).unwrap();
    assert_eq!(overrides(&objects, typed), ["speed!"]);

    edit_cdo::<Truck>(&mut objects, |truck| truck.speed = 4.0);
    assert_eq!([typed, neutral, untouched].map(|it| objects[it].speed), [0.0, 0.0, 4.0]);
}

#[test]
fn a_set_that_fails_pins_nothing() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    objects.set_property(truck, "speed", 1_u8).unwrap_err();
    objects.set_value(truck, "speed", &Value::Bool(true)).unwrap_err();
    objects.set_property(truck, "stops[3]", 1_u32).unwrap_err();
    assert_eq!(overrides(&objects, truck), NONE);
}

#[test]
fn a_templates_pin_shields_its_instances_and_is_not_theirs() {
    let mut objects = store();
    let parked = template::<Truck>(&mut objects, "Parked");
    edit(&mut objects, parked, |edit| edit.set_property(parked, "speed", 0.0_f32).unwrap());
    let live = instance_of(&mut objects, parked);
    edit_cdo::<Truck>(&mut objects, |truck| truck.speed = 4.0);
    assert_eq!((objects[live].speed, overrides(&objects, live).len()), (0.0, 0));

    edit(&mut objects, parked, |truck| truck.speed = 1.0);
    assert_eq!(objects[live].speed, 1.0);
}

#[test]
fn struct_members_count_separately() {
    let mut objects = store();
    let [written, set, named, whole] = [(); 4].map(|()| objects.create::<Truck>());
    objects[written].size.width = 9;
    objects.set_property(set, "size.width", 0_u32).unwrap();
    let only_height = Value::Struct(vec![("height".into(), Value::Int(0))]);
    objects.set_value(named, "size", &only_height).unwrap();
    objects.set_property(whole, "size", Size::default()).unwrap();
    assert_eq!(overrides(&objects, whole), ["size.width!", "size.height!"]);
    let asked = ["size", "size.width", "size.height"].map(|it| objects.is_overridden(written, it));
    assert_eq!(asked, [Ok(true), Ok(true), Ok(false)]);

    edit_cdo::<Truck>(&mut objects, |truck| truck.size = Size { width: 1, height: 2 });
    let sizes = [written, set, named, whole].map(|it| objects[it].size);
    assert_eq!(sizes.map(|it| (it.width, it.height)), [(9, 2), (0, 2), (1, 0), (0, 0)]);
}

#[derive(UClass, Default)]
#[uclass(package = "overrides")]
struct Ledger {
    list: Vec<u32>,
    set: std::collections::HashSet<u32>,
    map: std::collections::HashMap<u32, u32>,
}

#[test]
fn lists_sets_and_maps_count_whole() {
    let mut objects = store();
    edit_cdo::<Ledger>(&mut objects, |it| {
        (it.list, it.set, it.map) = (vec![1, 2], [1, 2].into(), [(1, 1), (2, 2)].into());
    });
    let [own, follower] = [(); 2].map(|()| objects.create::<Ledger>());
    objects.set_property(own, "list[0]", 9_u32).unwrap();
    objects[own].set.remove(&1);
    objects[own].map.remove(&1);
    objects[follower].set = [2, 1].into();
    assert_eq!(overrides(&objects, own), ["list!", "set", "map"]);

    edit_cdo::<Ledger>(&mut objects, |it| {
        it.list[1] = 3;
        it.set.insert(3);
        it.map.insert(2, 3);
    });
    let Ledger { list, set, map } = &objects[own];
    assert_eq!((list, set, map), (&vec![9, 2], &[2].into(), &[(2, 2)].into()));
    assert_as_new(&mut objects, follower);
}

#[test]
fn floats_compare_by_bits() {
    let mut objects = store();
    edit_cdo::<Wheel>(&mut objects, |wheel| wheel.radius = f32::NAN);
    let wheel = objects.create::<Wheel>();
    objects[wheel].grip = -0.0;
    assert_eq!(overrides(&objects, wheel), ["grip"]);
}

#[test]
fn references_compare_through_the_instancing_map() {
    let mut objects = store();
    let (truck, cdo) = (objects.create::<Truck>(), objects.cdo::<Truck>());
    assert_ne!(objects[truck].front, objects[cdo].front);
    objects[truck].back = objects[cdo].back;
    assert_eq!(overrides(&objects, truck), ["back"]);

    objects.revert(truck, "back").unwrap();
    assert_eq!(objects[truck].back, inner(&objects, truck, "Back"));
}

#[test]
fn a_transient_property_is_never_an_override_and_an_edit_leaves_its_own_value() {
    let mut objects = store();
    let [driven, parked] = [(); 2].map(|()| objects.create::<Truck>());
    objects.set_property(driven, "fuel", 3_u32).unwrap();
    edit_cdo::<Truck>(&mut objects, |truck| truck.fuel = 50);
    assert_eq!((objects[driven].fuel, objects[parked].fuel), (3, 50));
    assert_eq!(overrides(&objects, driven), NONE);
    assert_eq!(objects.is_overridden(driven, "fuel"), Ok(false));
}

#[test]
fn a_copy_of_a_live_object_has_its_archetype_and_overrides() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let source = instance_of(&mut objects, lorry);
    let front = objects[source].front;
    objects.set_property(source, "speed", 0.0_f32).unwrap();
    objects.set_property(front, "grip", 0.0_f32).unwrap();
    objects[source].size.width = 9;

    let duplicate = objects.duplicate(source).unwrap();
    let copies = [duplicate, instance_of(&mut objects, source), template_of(&mut objects, source)];
    edit(&mut objects, lorry, |truck| (truck.speed, truck.colour) = (1.0, 1));
    for copy in copies {
        assert_eq!(objects.archetype(copy), Some(lorry.upcast()));
        assert_eq!(overrides(&objects, copy), ["speed!", "size.width"]);
        assert_eq!(overrides(&objects, objects[copy].front), ["grip!"]);
        assert_eq!((objects[copy].speed, objects[copy].colour), (0.0, 1));
    }
}

#[test]
fn pins_end_with_their_object() {
    let mut objects = store();
    for _ in 0..3 {
        let part = objects.create::<Part>();
        assert_eq!(overrides(&objects, part), NONE);
        objects.set_property(part, "colour", 0_u32).unwrap();
        objects.collect_garbage();
    }
}

#[test]
fn a_reverted_value_is_the_archetypes_and_follows_it_again() {
    let mut objects = store();
    edit_cdo::<Truck>(&mut objects, |truck| truck.size.width = 1);
    let truck = objects.create::<Truck>();
    objects.set_property(truck, "size", Size { width: 8, height: 9 }).unwrap();
    take_log();

    objects.revert(truck, "size.width").unwrap();
    assert_eq!(objects[truck].size, Size { width: 1, height: 9 });
    assert_eq!(take_log(), ["edit Truck_0"]);
    edit_cdo::<Truck>(&mut objects, |truck| truck.size = Size { width: 2, height: 2 });
    assert_eq!(objects[truck].size, Size { width: 2, height: 9 });
}

#[test]
fn reverting_a_templates_value_reaches_its_instances() {
    let mut objects = store();
    let fast = template::<Truck>(&mut objects, "Fast");
    edit(&mut objects, fast, |edit| edit.set_property(fast, "speed", 9.0_f32).unwrap());
    let live = instance_of(&mut objects, fast);
    objects.revert(fast, "speed").unwrap();
    assert_eq!((objects[live].speed, overrides(&objects, fast).len()), (0.0, 0));
}

#[test]
fn an_applied_value_becomes_the_archetypes_and_reaches_the_siblings() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let [source, sibling, own] = [(); 3].map(|()| instance_of(&mut objects, lorry));
    objects.set_property(source, "size", Size { width: 8, height: 9 }).unwrap();
    objects[own].size.width = 1;

    objects.apply_to_archetype(source, "size.width").unwrap();
    let trucks = [objects.cdo(), lorry, source, sibling, own];
    assert_eq!(trucks.map(|it| objects[it].size.width), [0, 8, 8, 8, 1]);
    assert_eq!(objects[sibling].size.height, 0);
    assert_eq!(overrides(&objects, source), ["size.height!"]);
    assert_eq!(overrides(&objects, lorry), ["size.width!"]);
}

#[test]
fn an_applied_reference_leads_to_the_archetypes_counterpart() {
    let mut objects = store();
    let [source, sibling] = [(); 2].map(|()| objects.create::<Truck>());
    let Truck { front, back, .. } = objects[source];
    objects[front].link = back.upcast();
    objects.apply_to_archetype(front, "link").unwrap();
    for truck in [objects.cdo(), source, sibling] {
        assert_eq!(objects[objects[truck].front].link, objects[truck].back.upcast());
    }
}

#[test]
fn a_reference_without_a_counterpart_cannot_be_applied() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    objects[truck].link = add(&mut objects, truck, "Trailer");
    let trees = [truck, objects.cdo()];
    let before = state_of(&objects, &trees);
    assert_eq!(
        refusal(objects.apply_to_archetype(truck, "link")),
        "cannot apply a value of `Truck_0`: it refers to `Truck_0/Trailer`, which the archetype \
         does not have"
    );
    assert_eq!(state_of(&objects, &trees), before);
}

#[test]
fn a_property_that_the_archetype_lacks_can_be_neither_reverted_nor_applied() {
    let mut objects = store();
    let cdo = objects.cdo::<SpikedWheel>();
    assert_eq!(overrides(&objects, cdo), ["radius"]);
    assert_eq!(
        refusal(objects.revert(cdo, "spikes")),
        "cannot revert a value of `Default__SpikedWheel`: its archetype has no `spikes`"
    );
    assert_eq!(
        refusal(objects.apply_to_archetype(cdo, "spikes")),
        "cannot apply a value of `Default__SpikedWheel`: its archetype has no `spikes`"
    );
}

#[test]
fn a_wrong_path_or_a_stale_handle_is_an_error_everywhere() {
    let mut objects = store();
    let [truck, gone] = [(); 2].map(|()| objects.create::<Truck>());
    gone.destroy(&mut objects);
    let misspelt = "`Truck` has no property `sped`; did you mean `speed`?".to_owned();
    for (object, path, text) in [(truck, "sped", misspelt), (gone, "speed", stale_text("Truck"))] {
        assert_eq!(refusal(objects.is_overridden(object, path)), text);
        assert_eq!(refusal(objects.revert(object, path)), text);
        assert_eq!(refusal(objects.apply_to_archetype(object, path)), text);
    }
    assert_eq!(refusal(objects.overrides(gone)), stale_text("Truck"));
}

#[test]
fn edit_value_pins_and_tells_each_live_object_whose_value_it_changed() {
    use uclass_core::Value::Int;
    let mut objects = store();
    let (cdo, [own, plain]) = (objects.cdo::<Part>(), [(); 2].map(|()| objects.create::<Part>()));
    take_log();
    for _ in 0..2 {
        objects.edit_value(own, "colour", &Int(1)).unwrap();
    }
    assert!(objects.edit_value(own, "colour", &Int(-1)).is_err());
    assert_eq!(take_log(), ["edit Part_0"]);
    assert_eq!(overrides(&objects, own), ["colour!"]);

    objects.edit_value(cdo, "colour", &Int(2)).unwrap();
    assert_eq!(take_log(), ["edit Part_1"]);
    assert_eq!([own, plain].map(|it| objects[it].colour), [1, 2]);
}
