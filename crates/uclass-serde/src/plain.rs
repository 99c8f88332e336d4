//! A [`Value`] that no type describes, as the tables and lists of a readable format.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};
use uclass_core::Value;

use crate::adapter;
use crate::spelling::{self, Marks, NONE};

/// With no type to go by, the text `"inf"` would stay text.
const FLOAT: &str = "$float";
const MARKS: Marks = Marks(&[NONE, FLOAT]);

/// Null is written as a unit. TOML refuses that, whereas it drops a `None` without a word.
pub(crate) fn none<S: Serializer>(has_null: bool, serializer: S) -> Result<S::Ok, S::Error> {
    if has_null { serializer.serialize_unit() } else { serializer.collect_map([(NONE, true)]) }
}

/// How many levels the value has, with one to spare for a mark.
pub(crate) fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Option(content) => content.as_deref().map(depth),
        Value::List(items) => items.iter().map(depth).max(),
        Value::Map(entries) => {
            entries.iter().map(|(key, value)| 1 + depth(key).max(depth(value))).max()
        }
        Value::Struct(members) => members.iter().map(|(_, member)| depth(member)).max(),
        Value::Variant(_, members) => members.iter().map(|(_, member)| 1 + depth(member)).max(),
        _ => None,
    };
    1 + deepest.unwrap_or(1)
}

/// Writes the content of a [`Freeform`](uclass_core::extend::Freeform).
pub(crate) struct Plain<'a> {
    pub(crate) value: &'a Value,
    pub(crate) has_null: bool,
}

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part = |value| Plain { value, has_null: self.has_null };
        match self.value {
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(int) => match i64::try_from(*int) {
                Ok(int) => serializer.serialize_i64(int),
                Err(_) => serializer.serialize_i128(*int),
            },
            Value::F32(float) => {
                Plain { value: &Value::F64(spelling::widen(*float)), ..*self }.serialize(serializer)
            }
            Value::F64(float) if float.is_finite() => serializer.serialize_f64(*float),
            Value::F64(float) => serializer.collect_map([(FLOAT, spelling::spell_f64(*float))]),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Option(None) => none(self.has_null, serializer),
            Value::Option(Some(content)) => part(content).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter().map(part)),
            Value::Map(entries) => serializer
                .collect_seq(entries.iter().map(|(key, value)| vec![part(key), part(value)])),
            Value::Struct(members) => serializer.collect_map(
                members.iter().map(|(name, member)| (MARKS.escape(name), part(member))),
            ),
            Value::Variant(name, fields) if fields.is_empty() => serializer.serialize_str(name),
            Value::Variant(name, fields) => {
                let fields = Plain { value: &Value::Struct(fields.clone()), ..*self };
                serializer.collect_map([(MARKS.escape(name), fields)])
            }
            other => Err(serde::ser::Error::custom(format_args!("{other} has no spelling"))),
        }
    }
}

/// Reads whatever the input shows.
#[derive(Clone, Copy)]
pub(crate) struct Anything {
    /// How many more levels may follow.
    pub(crate) room: usize,
    /// Marks are left as they are, for [`adapter::Source`] to give the same input again.
    pub(crate) is_verbatim: bool,
}

impl Anything {
    /// Reads a table whose first key has been taken already.
    pub(crate) fn table<'de, A: MapAccess<'de>>(
        self,
        first: Option<String>,
        mut table: A,
    ) -> Result<Value, A::Error> {
        let (mut members, mut next) = (Vec::new(), first);
        while let Some(key) = next {
            members.push((key, table.next_value_seed(self)?));
            next = table.next_key_seed(Key { is_readable: true })?;
        }
        match (&members[..], self.is_verbatim) {
            ([(key, Value::Bool(true))], false) if key == NONE => return Ok(Value::Option(None)),
            ([(key, Value::Text(text))], false)
                if key == FLOAT
                    && let Some(float) = spelling::parse_f64(text) =>
            {
                return Ok(Value::F64(float));
            }
            _ => {}
        }
        for (key, _) in members.iter_mut().filter(|(key, _)| key.starts_with('$')) {
            *key = if self.is_verbatim {
                adapter::MARKS.escape(key).into()
            } else {
                MARKS.unescape(key).into()
            };
        }
        Ok(Value::Struct(members))
    }
}

impl<'de> DeserializeSeed<'de> for Anything {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let room =
            self.room.checked_sub(1).ok_or_else(|| de::Error::custom(spelling::too_deep()))?;
        input.deserialize_any(Anything { room, ..self })
    }
}

macro_rules! visit_as {
    ($($method:ident($type:ty) => $variant:ident;)*) => {$(
        fn $method<E>(self, given: $type) -> Result<Value, E> {
            Ok(Value::$variant(given.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Anything {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bool, a number, text, a list or a table")
    }

    visit_as! {
        visit_bool(bool) => Bool;
        visit_i64(i64) => Int;
        visit_u64(u64) => Int;
        visit_i128(i128) => Int;
        visit_f64(f64) => F64;
        visit_str(&str) => Text;
    }

    fn visit_f32<E>(self, float: f32) -> Result<Value, E> {
        Ok(Value::F64(spelling::widen(float)))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<Value, D::Error> {
        self.deserialize(content)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element_seed(self).transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        self.table(table.next_key_seed(Key { is_readable: true })?, table)
    }
}

/// Reads the key of a table as text, also where the format lets it be a number or a bool.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub(crate) is_readable: bool,
}

impl<'de> DeserializeSeed<'de> for Key {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<String, D::Error> {
        if self.is_readable { input.deserialize_any(self) } else { input.deserialize_str(self) }
    }
}

macro_rules! visit_key {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E>(self, key: $type) -> Result<String, E> {
            Ok(key.to_string())
        }
    )*};
}

impl Visitor<'_> for Key {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    visit_key!(visit_str(&str) visit_bool(bool) visit_i64(i64) visit_u64(u64));
}
