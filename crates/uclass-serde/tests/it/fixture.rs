//! The formats and the classes that the tests share.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;
use uclass_core::StoreOptions;
use uclass_core::prelude::*;
use uclass_serde::{SerdeError, SerdeExt};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    /// With the keys of every table in reverse order.
    ReversedJson,
    Ron,
    Toml,
    Postcard,
}

pub const FORMATS: [Format; 5] =
    [Format::Json, Format::ReversedJson, Format::Ron, Format::Toml, Format::Postcard];

impl Format {
    pub fn write(self, value: &impl Serialize) -> Vec<u8> {
        match self {
            Format::Json => serde_json::to_vec(value).unwrap(),
            Format::ReversedJson => reversed(&serde_json::to_value(value).unwrap()).into(),
            Format::Ron => ron::to_string(value).unwrap().into(),
            Format::Toml => toml::to_string(value).unwrap().into(),
            Format::Postcard => postcard::to_stdvec(value).unwrap(),
        }
    }

    pub fn load<T: IsA<T>>(
        self,
        objects: &mut Objects,
        bytes: &[u8],
    ) -> Result<Obj<T>, SerdeError> {
        let (new, text) = (NewObject::<T>::new(), || str::from_utf8(bytes).unwrap());
        match self {
            Format::Json | Format::ReversedJson => {
                objects.deserialize(new, &mut serde_json::Deserializer::from_slice(bytes))
            }
            Format::Ron => {
                objects.deserialize(new, &mut ron::Deserializer::from_str(text()).unwrap())
            }
            Format::Toml => objects.deserialize(new, toml::Deserializer::parse(text()).unwrap()),
            Format::Postcard => {
                objects.deserialize(new, &mut postcard::Deserializer::from_bytes(bytes))
            }
        }
    }

    /// Writes the tree and reads it back into the same store. The copy must write the same bytes.
    #[track_caller]
    pub fn copy<T: IsA<T>>(self, objects: &mut Objects, root: Obj<T>) -> Obj<T> {
        let bytes = self.write(&objects.serializable(root));
        let text = String::from_utf8_lossy(&bytes);
        let copy =
            self.load(objects, &bytes).unwrap_or_else(|error| panic!("{self:?}: {error}\n{text}"));
        let again = self.write(&objects.serializable(copy));
        assert!(again == bytes, "{self:?}:\n{text}\n{}", String::from_utf8_lossy(&again));
        copy
    }
}

fn reversed(json: &serde_json::Value) -> String {
    use serde_json::Value::{Array, Object};
    match json {
        Array(items) => format!("[{}]", items.iter().map(reversed).collect::<Vec<_>>().join(",")),
        Object(table) => {
            let entry = |(key, value)| format!("{}:{}", serde_json::json!(key), reversed(value));
            format!("{{{}}}", table.iter().rev().map(entry).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

pub fn store() -> Box<Objects> {
    Objects::with_options(StoreOptions::default())
}

pub fn json(objects: &Objects, root: Obj<impl UClass>) -> String {
    serde_json::to_string(&objects.serializable(root)).unwrap()
}

pub fn patch(objects: &mut Objects, root: Obj<impl UClass>, json: &str) -> Result<(), SerdeError> {
    objects.patch(root, &mut serde_json::Deserializer::from_str(json))
}

/// The error's text, without the position that JSON adds.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T, SerdeError>) -> String {
    result.unwrap_err().to_string().split(" at line ").next().unwrap().into()
}

pub fn pins(objects: &Objects, object: Obj<impl UClass>) -> Vec<String> {
    let overrides = objects.overrides(object).unwrap().into_iter();
    overrides.filter(|own| own.is_pinned).map(|own| own.path).collect()
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    #[uproperty(alias = "breadth")]
    pub width: u8,
    pub height: u8,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub enum Order {
    #[default]
    #[uproperty(alias = "Rest")]
    Idle,
    Wait(u32),
    Move(i8, i8),
    Follow {
        leader: Obj<Ship>,
        gap: u8,
    },
}

#[derive(UClass, Default)]
pub struct Sail {
    pub area: f32,
    pub ship: Weak<Ship>,
}

#[derive(UClass, Default)]
#[uclass(alias = "Boat", overrides(ObjectHooks))]
pub struct Ship {
    #[uproperty(alias = "hands")]
    pub crew: u32,
    pub size: Size,
    pub order: Order,
    pub cargo: Vec<Size>,
    pub motto: Option<String>,
    pub sail: Obj<Sail>,
    pub others: Vec<Obj>,
    pub friends: HashSet<Obj>,
    pub debts: HashMap<(Weak, u8), i32>,
    pub ranks: BTreeMap<Obj, u8>,
    pub kind: Class<Sail>,
    /// The sail's area at each `post_load`.
    #[uproperty(transient)]
    pub loads: Vec<f32>,
}

impl Construct for Ship {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.sail = init.create_default_subobject("Sail");
        init[self.sail].area = 10.0;
        self.motto = Some("Onward".into());
    }
}

#[uoverride]
impl ObjectHooks for Ship {
    fn post_load(this: &mut This<Self>) {
        let area = this.sail.get(this).map_or(0.0, |sail| sail.area);
        this.loads.push(area);
    }
}

pub fn add<T: UClass>(objects: &mut Objects, outer: Obj<impl UClass>, name: &str) -> Obj<T> {
    objects.create_with(NewObject::<T>::new().subobject_of(outer).name(name)).unwrap()
}
