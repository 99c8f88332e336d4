//! From a serde type to its proxy.

use serde::ser::{self, Serialize, Serializer};
use uclass_core::Value;

use super::{BYTES, Error, INT, MAP, MARKS};
use crate::spelling::{self, SOME};

pub(super) struct Sink;

type Made = Result<Value, Error>;

fn table(key: &str, value: Value) -> Value {
    Value::Struct(vec![(key.into(), value)])
}

fn in_variant(variant: Option<&str>, content: Value) -> Value {
    match variant {
        Some(variant) => table(&MARKS.escape(variant), content),
        None => content,
    }
}

/// Whether `C` is a collection of that name, from any crate. Serde shows a `HashSet` as it does a `Vec`,
/// and a `HashMap` as it does a map that keeps an order, so only the name tells them apart.
fn is_called<C>(name: &str) -> bool {
    let path = std::any::type_name::<C>().split('<').next().unwrap_or_default();
    path.rsplit("::").next() == Some(name)
}

macro_rules! integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, int: $type) -> Made {
            let narrow = TryInto::<i64>::try_into(int);
            Ok(narrow.map_or_else(|_| table(INT, Value::Text(int.to_string())), |int| Value::Int(int.into())))
        }
    )*};
}

impl Serializer for Sink {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeTupleStruct = List;
    type SerializeTupleVariant = List;
    type SerializeMap = Map;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn serialize_bool(self, flag: bool) -> Made {
        Ok(Value::Bool(flag))
    }

    fn serialize_f32(self, float: f32) -> Made {
        Ok(Value::F64(spelling::widen(float)))
    }

    fn serialize_f64(self, float: f64) -> Made {
        Ok(Value::F64(float))
    }

    fn serialize_char(self, char: char) -> Made {
        Ok(Value::Text(char.into()))
    }

    fn serialize_str(self, text: &str) -> Made {
        Ok(Value::Text(text.into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Made {
        Ok(table(BYTES, Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())))
    }

    fn serialize_none(self) -> Made {
        Ok(Value::Option(None))
    }

    fn serialize_some<T: ?Sized + Serialize>(self, content: &T) -> Made {
        let content = content.serialize(Sink)?;
        let looks_empty = match &content {
            Value::Option(_) => true,
            Value::Struct(members) => matches!(&members[..], [(key, _)] if key == SOME),
            _ => false,
        };
        Ok(if looks_empty { table(SOME, content) } else { content })
    }

    fn serialize_unit(self) -> Made {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Made {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Made {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: ?Sized + Serialize>(self, _: &str, content: &T) -> Made {
        content.serialize(Sink)
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        content: &T,
    ) -> Made {
        Ok(in_variant(Some(variant), content.serialize(Sink)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<List, Error> {
        Ok(List::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<List, Error> {
        Ok(List { variant: Some(variant), items: Vec::new() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Map, Error> {
        Ok(Map::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Fields, Error> {
        Ok(Fields::default())
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Fields, Error> {
        Ok(Fields { variant: Some(variant), members: Vec::new() })
    }

    fn collect_seq<C: IntoIterator<Item: Serialize>>(self, items: C) -> Made {
        let mut list = List::default();
        items.into_iter().try_for_each(|item| list.push(&item))?;
        if is_called::<C>("HashSet") {
            list.items.sort_by(Value::total_cmp);
        }
        Ok(Value::List(list.items))
    }

    fn collect_map<K: Serialize, V: Serialize, C: IntoIterator<Item = (K, V)>>(
        self,
        entries: C,
    ) -> Made {
        let mut map = Map {
            keeps_order: is_called::<C>("IndexMap") || is_called::<C>("LinkedHashMap"),
            ..Map::default()
        };
        for (key, value) in entries {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)?;
        }
        ser::SerializeMap::end(map)
    }
}

#[derive(Default)]
pub(super) struct List {
    variant: Option<&'static str>,
    items: Vec<Value>,
}

impl List {
    fn push(&mut self, item: &(impl ?Sized + Serialize)) -> Result<(), Error> {
        let at = self.items.len();
        self.items
            .push(item.serialize(Sink).map_err(|error| error.inside(format_args!("[{at}]")))?);
        Ok(())
    }
}

macro_rules! lists {
    ($($sort:ident::$method:ident)*) => {$(
        impl ser::$sort for List {
            type Ok = Value;
            type Error = Error;

            fn $method<T: ?Sized + Serialize>(&mut self, item: &T) -> Result<(), Error> {
                self.push(item)
            }

            fn end(self) -> Made {
                Ok(in_variant(self.variant, Value::List(self.items)))
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field
    SerializeTupleVariant::serialize_field
}

#[derive(Default)]
pub(super) struct Fields {
    variant: Option<&'static str>,
    members: Vec<(String, Value)>,
}

macro_rules! structs {
    ($($sort:ident)*) => {$(
        impl ser::$sort for Fields {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: ?Sized + Serialize>(&mut self, name: &'static str, member: &T) -> Result<(), Error> {
                let member = member.serialize(Sink).map_err(|error| error.inside(format_args!(".{name}")))?;
                self.members.push((MARKS.escape(name).into(), member));
                Ok(())
            }

            fn end(self) -> Made {
                Ok(in_variant(self.variant, Value::Struct(self.members)))
            }
        }
    )*};
}

structs!(SerializeStruct SerializeStructVariant);

/// Sorted by key, unless its type is known to have an order of its own.
#[derive(Default)]
pub(super) struct Map {
    keeps_order: bool,
    entries: Vec<(Value, Value)>,
    key: Option<Value>,
}

impl ser::SerializeMap for Map {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), Error> {
        self.key = Some(key.serialize(Sink)?);
        Ok(())
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Error> {
        let key = self.key.take().ok_or_else(|| ser::Error::custom("a value has no key"))?;
        let value = value.serialize(Sink).map_err(|error| error.inside(format_args!("[{key}]")))?;
        self.entries.push((key, value));
        Ok(())
    }

    fn end(mut self) -> Made {
        if !self.keeps_order {
            self.entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let name = |(key, _): &(Value, Value)| match key {
            Value::Text(name) => Some(MARKS.escape(name).into_owned()),
            _ => None,
        };
        // A table in a file has its keys in order, and each only once.
        let names = self.entries.iter().map(name).collect::<Option<Vec<_>>>();
        let names = names.filter(|_| self.entries.is_sorted_by(|a, b| a.0.total_cmp(&b.0).is_lt()));
        let entries = self.entries.into_iter();
        Ok(match names {
            Some(names) => {
                Value::Struct(names.into_iter().zip(entries.map(|(_, value)| value)).collect())
            }
            None => table(
                MAP,
                Value::List(entries.map(|(key, value)| Value::List(vec![key, value])).collect()),
            ),
        })
    }
}
