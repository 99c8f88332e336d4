//! Applying input to objects that exist.

use uclass_core::prelude::*;
use uclass_core::{ObjectChange, Value};
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[test]
fn only_what_is_named_changes_and_it_is_pinned_as_by_set_value() {
    let mut objects = store();
    let [ship, twin] = [(); 2].map(|()| objects.create::<Ship>());
    for ship in [ship, twin] {
        (objects[ship].size.height, objects[ship].cargo) =
            (9, vec![Size { width: 1, height: 1 }; 2]);
    }
    let json = r#"{ "crew": 0, "size": { "width": 2 }, "cargo": [{ "width": 5 }], "./Sail": { "area": 1 } }"#;
    patch(&mut objects, ship, json).unwrap();
    let width = |width| Value::Struct(vec![("width".into(), Value::Int(width))]);
    for (path, value) in
        [("crew", Value::Int(0)), ("size", width(2)), ("cargo", Value::List(vec![width(5)]))]
    {
        objects.set_value(twin, path, &value).unwrap();
    }
    assert_eq!(objects[ship].size, Size { width: 2, height: 9 });
    assert_eq!(objects[ship].cargo, [Size { width: 5, height: 0 }]);
    assert_eq!(objects.overrides(ship), objects.overrides(twin));
    assert_eq!(pins(&objects, ship), ["crew", "size.width", "cargo"]);
    assert_eq!((objects[objects[ship].sail].area, objects[ship].loads.len()), (1.0, 0));
}

#[test]
fn a_variant_keeps_the_fields_that_are_left_out_unless_it_changes() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    patch(&mut objects, ship, r#"{ "order": { "Follow": { "leader": "." } } }"#).unwrap();
    patch(&mut objects, ship, r#"{ "order": { "Follow": { "gap": 2 } } }"#).unwrap();
    assert_eq!(objects[ship].order, Order::Follow { leader: ship, gap: 2 });
}

#[test]
fn a_late_fault_changes_nothing_and_nobody_hears_of_a_change() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    let before = json(&objects, ship);
    objects.set_change_feed(true);
    for end in [r#""motto": 3 }"#, r#""motto": "#, r#""./Mast": {} }"#] {
        patch(&mut objects, ship, &format!(r#"{{ "crew": 5, "./Sail": {{ "area": 1 }}, {end}"#))
            .unwrap_err();
        assert_eq!((json(&objects, ship), objects.drain_changes()), (before.clone(), vec![]));
    }
    patch(&mut objects, ship, r#"{ "crew": 5 }"#).unwrap();
    assert_eq!(objects.drain_changes(), [ObjectChange::Changed(ship.upcast())]);
}

#[test]
fn it_is_undone_with_its_transaction_and_makes_no_step_by_itself() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    patch(&mut objects, ship, r#"{ "crew": 1 }"#).unwrap();
    let before = json(&objects, ship);
    assert_eq!(objects.undo_label(), None);
    let change = r#"{ "crew": 5, "motto": null, "./Sail": { "area": 1 } }"#;
    objects.transaction("Patch", |objects| patch(objects, ship, change)).unwrap();
    let after = json(&objects, ship);
    objects.undo().unwrap();
    assert_eq!(json(&objects, ship), before);
    objects.redo().unwrap();
    assert_eq!((json(&objects, ship), objects[ship].motto.as_ref()), (after, None));
}

#[test]
fn on_a_template_it_is_an_edit_that_reaches_the_instances() {
    let mut objects = store();
    let (ship, cdo) = (objects.create::<Ship>(), objects.cdo::<Ship>());
    patch(
        &mut objects,
        cdo,
        r#"{ "size": { "height": 4 }, "others": ["./Sail"], "./Sail": { "area": 1 } }"#,
    )
    .unwrap();
    let sail = objects[ship].sail;
    assert_eq!(
        (objects[ship].size.height, objects[ship].others[0], objects[sail].area),
        (4, sail.upcast(), 1.0)
    );

    let source = objects[cdo].sail;
    patch(&mut objects, source, r#"{ "area": 2 }"#).unwrap();
    assert_eq!(objects[sail].area, 2.0);
}

#[test]
fn a_whole_tree_is_a_patch_for_one_with_the_same_subobjects() {
    let mut objects = store();
    let [model, ship] = [(); 2].map(|()| objects.create::<Ship>());
    (objects[model].crew, objects[model].others) = (8, vec![objects[model].sail.upcast()]);
    let bytes = postcard::to_stdvec(&objects.serializable(model)).unwrap();
    objects.patch(ship, &mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    assert_eq!((objects[ship].crew, objects[ship].others[0]), (8, objects[ship].sail.upcast()));

    add::<Object>(&mut objects, model, "Flag");
    let json = json(&objects, model);
    assert_eq!(
        refusal(patch(&mut objects, ship, &json)),
        "at `./Flag`: there is no object at `./Flag`"
    );
}

#[test]
fn a_key_that_is_a_path_is_told_how_to_be_written() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    for (json, advice) in [
        (r#"{ "size.width": 2 }"#, r#"write `{ "size": { "width": .. } }`"#),
        (r#"{ "cargo[0].width": 2 }"#, "give the whole of `cargo`"),
    ] {
        let error = refusal(patch(&mut objects, ship, json));
        assert!(error.ends_with(&format!("; a key is not a path, so {advice}")), "{error}");
    }
}
