//! What the output looks like, and what else is read.

use std::collections::BTreeMap;

use serde_json::json;
use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Metres(Option<u8>);

#[derive(UClass, Clone, Debug, Default, PartialEq)]
#[uclass(package = "spelling")]
struct Sample {
    small: f32,
    far: f64,
    huge: u64,
    nested: Option<Option<u8>>,
    length: Option<Metres>,
    pair: (u8, char),
    orders: Vec<Order>,
    names: Option<BTreeMap<String, u8>>,
    flags: BTreeMap<bool, u8>,
    cells: BTreeMap<(u8, u8), Name>,
    #[uproperty(with = AsText<std::net::Ipv4Addr>)]
    hosts: BTreeMap<std::net::Ipv4Addr, u8>,
}

#[test]
fn each_type_has_a_spelling_that_every_format_can_hold() {
    let mut objects = store();
    let sample = objects.create::<Sample>();
    objects[sample] = Sample {
        small: 0.1,
        far: f64::NEG_INFINITY,
        huge: u64::MAX,
        nested: Some(None),
        length: Some(Metres(None)),
        pair: (1, 'é'),
        orders: vec![
            Order::Idle,
            Order::Wait(2),
            Order::Move(-1, 1),
            Order::Follow { leader: Obj::null(), gap: 3 },
        ],
        names: Some([("$none".into(), 1)].into()),
        flags: [(true, 1)].into(),
        cells: [((1, 2), "Reef".into())].into(),
        hosts: [([192, 0, 2, 7].into(), 1)].into(),
    };
    let expected = json!({
        "$objects": [{ "path": ".", "class": "spelling.Sample" }],
        "small": 0.1,
        "far": "-inf",
        "huge": "18446744073709551615",
        "nested": { "$some": { "$none": true } },
        "length": { "$some": { "$none": true } },
        "pair": [1, "é"],
        "orders": ["Idle", { "Wait": 2 }, { "Move": [-1, 1] }, { "Follow": { "leader": "", "gap": 3 } }],
        "names": { "$$none": 1 },
        "flags": { "true": 1 },
        "cells": [[[1, 2], "Reef"]],
        "hosts": { "192.0.2.7": 1 },
    });
    assert_eq!(serde_json::to_value(objects.serializable(sample)).unwrap(), expected);
    for format in FORMATS {
        let copy = format.copy(&mut objects, sample);
        assert_eq!(objects[copy], objects[sample]);
    }
}

#[test]
fn null_is_written_on_request_and_toml_then_refuses_it() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    objects[ship].motto = None;
    let json = serde_json::to_value(objects.serializable(ship).with_null()).unwrap();
    assert_eq!(json["motto"], json!(null));
    assert!(toml::to_string(&objects.serializable(ship).with_null()).is_err());
    let copy = objects.deserialize(NewObject::<Ship>::new(), json).unwrap();
    assert_eq!(objects[copy].motto, None);
}

#[test]
fn what_people_write_is_read_too() {
    let mut objects = store();
    let sample = objects.create::<Sample>();
    let json = r#"{ "small": 3, "far": 2, "huge": 18446744073709551615, "nested": 4.0, "length": 5,
        "pair": { "1": "x" }, "flags": [[false, 2]] }"#;
    patch(&mut objects, sample, json).unwrap();
    let expected = Sample {
        small: 3.0,
        far: 2.0,
        huge: u64::MAX,
        nested: Some(Some(4)),
        length: Some(Metres(Some(5))),
        pair: (0, 'x'),
        flags: [(false, 2)].into(),
        ..Sample::default()
    };
    assert_eq!(objects[sample], expected);

    let ron = "(nested: Some(None), length: None, pair: (7, 'y'), flags: { true: 1 })";
    objects.patch(sample, &mut ron::Deserializer::from_str(ron).unwrap()).unwrap();
    let flags = [(true, 1)].into();
    assert_eq!(
        objects[sample],
        Sample { nested: Some(None), length: None, pair: (7, 'y'), flags, ..expected }
    );
}

#[test]
fn aliases_find_classes_properties_members_and_variants() {
    let mut objects = store();
    let json = r#"{ "$objects": [{ "path": ".", "class": "Boat" }], "hands": 4, "size": { "breadth": 2 } }"#;
    let ship = Format::Json.load::<Ship>(&mut objects, json.as_bytes()).unwrap();
    assert_eq!((objects[ship].crew, objects[ship].size.width), (4, 2));
    objects[ship].order = Order::Wait(1);
    patch(&mut objects, ship, r#"{ "order": "Rest" }"#).unwrap();
    assert_eq!(objects[ship].order, Order::Idle);
}

#[derive(UClass, Default)]
struct Galley {
    #[base]
    ship: Ship,
    crew: String,
    sunk: Event<u8>,
}

#[test]
fn a_hidden_property_goes_by_its_base_and_transient_ones_are_left_out() {
    let mut objects = store();
    let galley = objects.create::<Galley>();
    (objects[galley].crew, objects[galley].ship.crew) = ("rowers".into(), 60);
    objects[galley].loads = vec![1.0];
    let json = serde_json::to_value(objects.serializable(galley)).unwrap();
    assert_eq!(
        (&json["crew"], &json["Ship.crew"], json.get("loads")),
        (&json!("rowers"), &json!(60), None)
    );
    for format in FORMATS {
        let copy = format.copy(&mut objects, galley);
        assert_eq!((objects[copy].crew.as_str(), objects[copy].ship.crew), ("rowers", 60));
    }
}
