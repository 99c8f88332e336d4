//! Serde's traits for [`Name`] and [`Value`].

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{Name, Obj, Value};

/// As its text.
impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
        Name::from_outside(&String::deserialize(input)?).map_err(de::Error::custom)
    }
}

/// As the enum that it is, such as `{ "Int": 3 }`. A reference that is not null is an error, since
/// only a store can name its target.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Tagged::serialize(self, serializer)
    }
}

/// Values that nest more than 128 deep are an error, so that input cannot overflow the stack.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });
        let _restore = scopeguard::guard(DEPTH.replace(DEPTH.get() + 1), |depth| DEPTH.set(depth));
        if DEPTH.get() > 128 {
            return Err(de::Error::custom("values nest more than 128 deep"));
        }
        Tagged::deserialize(input)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Value", rename = "Value")]
enum Tagged {
    Bool(bool),
    Int(#[serde(serialize_with = "to_int", deserialize_with = "from_int")] i128),
    F32(f32),
    F64(f64),
    Text(String),
    Option(#[serde(serialize_with = "to_list", deserialize_with = "from_list")] Option<Box<Value>>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(String, Value)>),
    Variant(String, Vec<(String, Value)>),
    Ref(#[serde(serialize_with = "to_null", deserialize_with = "from_null")] Obj),
}

/// In a readable format an integer beyond `i64` is text, since TOML has none.
fn to_int<S: Serializer>(&int: &i128, serializer: S) -> Result<S::Ok, S::Error> {
    match i64::try_from(int) {
        _ if !serializer.is_human_readable() => serializer.serialize_i128(int),
        Ok(narrow) => serializer.serialize_i64(narrow),
        Err(_) => serializer.serialize_str(&int.to_string()),
    }
}

fn from_int<'de, D: Deserializer<'de>>(input: D) -> Result<i128, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an integer, or its digits as text")]
    enum Readable {
        Narrow(i64),
        Wide(String),
    }
    if !input.is_human_readable() {
        return i128::deserialize(input);
    }
    match Readable::deserialize(input)? {
        Readable::Narrow(int) => Ok(int.into()),
        Readable::Wide(digits) => digits.parse().map_err(de::Error::custom),
    }
}

/// An option is a list of one or none, since TOML has no null.
fn to_list<S: Serializer>(content: &Option<Box<Value>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(content)
}

fn from_list<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Box<Value>>, D::Error> {
    match Vec::deserialize(input)? {
        list if list.len() > 1 => Err(de::Error::invalid_length(list.len(), &"one value or none")),
        mut list => Ok(list.pop()),
    }
}

const ONLY_NULL: &str =
    "a `Value` can hold only a null reference here; serialize its object instead";

fn to_null<S: Serializer>(target: &Obj, serializer: S) -> Result<S::Ok, S::Error> {
    if target.is_null() { serializer.serialize_str("") } else { Err(ser::Error::custom(ONLY_NULL)) }
}

fn from_null<'de, D: Deserializer<'de>>(input: D) -> Result<Obj, D::Error> {
    String::deserialize(input)?
        .is_empty()
        .then(Obj::null)
        .ok_or_else(|| de::Error::custom(ONLY_NULL))
}
