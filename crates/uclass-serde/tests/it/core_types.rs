//! Serde's traits for `Name`, `Value` and `Transform`.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use uclass_actor::Transform;
use uclass_core::{Name, Obj, Object, Value};

use crate::fixture::store;

#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + Debug + PartialEq>(value: T) {
    let table = std::collections::BTreeMap::from([("value".to_owned(), value)]);
    assert_eq!(table, serde_json::from_str(&serde_json::to_string(&table).unwrap()).unwrap());
    assert_eq!(table, ron::from_str(&ron::to_string(&table).unwrap()).unwrap());
    assert_eq!(table, toml::from_str(&toml::to_string(&table).unwrap()).unwrap());
    assert_eq!(table, postcard::from_bytes(&postcard::to_stdvec(&table).unwrap()).unwrap());
}

#[test]
fn a_name_is_its_text() {
    assert_eq!(serde_json::to_string(&Name::new("Gun_07")).unwrap(), r#""Gun_07""#);
    [Name::NONE, Name::new("Gun_7"), Name::new("é")].into_iter().for_each(assert_survives);
}

#[test]
fn a_transform_is_its_parts_which_default_to_the_identity() {
    let moved = Transform::from_location([1.0, 2.0, 0.1]);
    assert_survives(moved.with_scale([2.0; 3]));
    assert_eq!(serde_json::from_str::<Transform>(r#"{ "location": [1, 2, 0.1] }"#).unwrap(), moved);
    assert!(serde_json::from_str::<Transform>(r#"{ "position": [1, 2, 3] }"#).is_err());
}

#[test]
fn a_value_keeps_its_variants() {
    let some = |value| Value::Option(Some(Box::new(value)));
    let members =
        vec![("a".to_owned(), some(Value::Option(None))), ("b".to_owned(), Value::F32(0.1))];
    assert_survives(Value::List(vec![
        Value::Map(vec![
            (Value::Int(-3), Value::Bool(true)),
            (Value::Text("x".into()), Value::F64(1.0)),
        ]),
        Value::Struct(members.clone()),
        Value::Variant("Idle".into(), members),
        Value::Int(i128::MIN),
        Value::Ref(Obj::null()),
    ]));
}

#[test]
fn a_value_with_a_reference_is_refused() {
    let error = serde_json::to_string(&Value::Ref(store().create::<Object>())).unwrap_err();
    assert!(error.to_string().contains("only a null reference"));
    assert!(serde_json::from_str::<Value>(r#"{ "Ref": "/Port" }"#).is_err());
}
