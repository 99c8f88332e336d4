//! Bad input: what the error says, and that nothing is left of a load.

use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[test]
fn an_error_names_the_path_and_the_cause() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    let cases = [
        (r#"{ "crwe": 1 }"#, "`Ship` has no property `crwe`; did you mean `crew`?"),
        (r#"{ "Sail": {} }"#, "`Ship` has no property `Sail`; did you mean `./Sail`?"),
        (r#"{ "crew": 1, "hands": 2 }"#, "`crew` is given twice"),
        (r#"{ "crew": -1 }"#, "at `crew`: -1 is outside 0..=4294967295"),
        (r#"{ "crew": "many" }"#, "at `crew`: expected `u32`, found text"),
        (r#"{ "crew": null }"#, "at `crew`: expected `u32`, found null"),
        (
            r#"{ "size": [1, 2] }"#,
            "at `size`: expected a table of the members of `Size`, found a list",
        ),
        (r#"{ "size": { "width": 1, "breadth": 1 } }"#, "at `size`: `width` is given twice"),
        (
            r#"{ "cargo": [{}, { "widht": 1 }] }"#,
            "at `cargo[1]`: `Size` has no member `widht`; did you mean `width`?",
        ),
        (r#"{ "cargo": [{ "width": 300 }] }"#, "at `cargo[0].width`: 300 is outside 0..=255"),
        (
            r#"{ "order": "Idel" }"#,
            "at `order`: `Order` has no variant `Idel`; did you mean `Idle`?",
        ),
        (
            r#"{ "order": { "Wait": 1, "Idle": {} } }"#,
            "at `order`: `Wait` stands alone, but `Idle` follows it",
        ),
        (
            r#"{ "order": { "Move": [1] } }"#,
            "at `order`: `Order` has 2 members; give each, or name some in a table",
        ),
        (r#"{ "debts": [[["", 1]]] }"#, "at `debts[0]`: expected a pair of a key and a value"),
        (r#"{ "motto": { "$none": false } }"#, "at `motto`: `$none` can only be true"),
        (r#"{ "sail": "./Sale" }"#, "at `sail`: there is no object at `./Sale`"),
        (
            r#"{ "sail": "./Sial" }"#,
            "at `sail`: there is no object at `./Sial`; did you mean `Sail`?",
        ),
        (r#"{ "sail": "/Port/Sail" }"#, "at `sail`: there is no object at `/Port/Sail`"),
        (r#"{ "sail": "." }"#, "at `sail`: `.` is a `it.Ship`, not a `it.Sail`"),
        (
            r#"{ "ranks": { "Sail": 1 } }"#,
            r#"at `ranks["Sail"]`: "Sail" is not a reference; write "./Sail" for an object in the tree, or "/Sail" for one outside"#,
        ),
        (r#"{ "kind": "Ship" }"#, "at `kind`: `it.Ship` does not derive from `it.Sail`"),
        (r#"{ "./Sail": { "area": true } }"#, "at `./Sail: area`: expected `f32`, found a bool"),
        (
            r#"{ "./Sail": { "area": 1e39 } }"#,
            "at `./Sail: area`: 1e39 does not fit an `f32` exactly",
        ),
        (r#"{ "cargo": [{ "width": 1,"#, "at `cargo[0]`: EOF while parsing a value"),
        ("[]", "invalid type: sequence, expected a table of properties"),
    ];
    let told = cases.map(|(json, _)| refusal(patch(&mut objects, ship, json)));
    for (told, (_, expected)) in told.iter().zip(cases) {
        assert_eq!(told, expected);
    }
    let error = patch(&mut objects, ship, "{\n  \"crew\": true\n}").unwrap_err();
    assert_eq!(
        (error.path(), error.reason()),
        ("crew", "expected `u32`, found a bool at line 2 column 14")
    );
}

#[derive(UClass, Default)]
#[uclass(version = 2)]
struct Chart;

#[test]
fn a_failed_load_leaves_no_objects_and_no_step() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    Format::Json.copy(&mut objects, ship);
    objects.cdo::<Chart>();
    objects.transaction("Earlier", |objects| objects.set_property(ship, "crew", 1_u32)).unwrap();
    let count = objects.len();
    let cases = [
        (
            r#"{ "path": "./A", "class": "Shpi" }"#,
            "",
            "at `./A`: there is no class `Shpi`; did you mean `Ship`?",
        ),
        (r#"{ "path": "./A/B", "class": "Ship" }"#, "", "at `./A/B`: there is no object at `./A`"),
        (r#"{ "path": ".", "class": "Ship" }"#, "", "the path \".\" is listed twice"),
        (
            r#"{ "path": "./A", "clas": "Ship" }"#,
            "",
            "at `$objects[2]`: `Entry` has no member `clas`; did you mean `class`?",
        ),
        (
            r#"{ "path": "./A", "class": "Ship", "archetype": "/Ship_0" }"#,
            "",
            "at `./A`: `/Ship_0` is not a template of the class `it.Ship`",
        ),
        (
            r#"{ "path": "./A", "class": "Chart", "versions": { "it.Chart": 1 } }"#,
            "",
            "at `./A`: it holds version 1 of `it.Chart`, which is at version 2",
        ),
        (
            r#"{ "path": "./A", "class": "Ship", "pinned": ["keel"] }"#,
            "",
            "at `./A`: `Ship` has no property `keel`",
        ),
        (
            r#"{ "path": "./A", "class": "Ship" }"#,
            r#", "./A": { "crew": [] }"#,
            "at `./A: crew`: expected `u32`, found a list",
        ),
    ];
    for (is_template, (entry, values, expected)) in
        [false, true].into_iter().flat_map(|flag| cases.map(|case| (flag, case)))
    {
        let json = format!(
            r#"{{ "$objects": [{{ "path": ".", "class": "Ship", "template": {is_template} }},
                {{ "path": "./Jib", "class": "Sail", "added": true }}, {entry}]{values} }}"#
        );
        assert_eq!(refusal(Format::Json.load::<Ship>(&mut objects, json.as_bytes())), expected);
        assert_eq!((objects.len(), objects.undo_label()), (count, Some("Earlier")), "{json}");
    }
    let json = json(&objects, ship);
    assert_eq!(
        refusal(Format::Json.load::<Sail>(&mut objects, json.as_bytes())),
        "`it.Ship` is not a `it.Sail`"
    );
}

#[test]
fn a_format_that_drops_messages_and_input_out_of_order_still_tell_the_cause() {
    let mut source = store();
    let (ship, port) = (source.create::<Ship>(), source.create::<Object>());
    source[ship].others = vec![port];
    for format in [Format::Postcard, Format::ReversedJson] {
        let error = format
            .load::<Ship>(&mut store(), &format.write(&source.serializable(ship)))
            .unwrap_err();
        assert_eq!(error.to_string(), "at `others[0]`: there is no object at `/Object_0`");
    }
}

#[test]
fn every_cut_and_every_changed_byte_gives_a_tree_or_leaves_nothing() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    objects[ship].others = vec![add(&mut objects, ship, "Flag")];
    let bytes = Format::Postcard.write(&objects.serializable(ship));
    let count = objects.len();
    for at in 0..bytes.len() {
        Format::Postcard.load::<Ship>(&mut objects, &bytes[..at]).unwrap_err();
        for byte in [0, 1, 0x7f, 0xff] {
            let changed = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
            if let Ok(loaded) = Format::Postcard.load::<Ship>(&mut objects, &changed) {
                loaded.destroy(&mut objects);
            }
        }
        assert_eq!(objects.len(), count);
    }
}

#[test]
fn a_stale_root_is_an_error() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    ship.destroy(&mut objects);
    let error = serde_json::to_string(&objects.serializable(ship)).unwrap_err();
    assert_eq!(error.to_string(), "the handle is null or stale");
    assert!(refusal(patch(&mut objects, ship, "{}")).contains("stale"));
}
