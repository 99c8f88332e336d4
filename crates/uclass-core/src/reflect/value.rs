//! Property values without their Rust types.

use std::cmp::Ordering;
use std::fmt;

use super::{Content, Entries, Fields, Scalar, View};
use crate::Obj;

/// A property's value in a form that needs no Rust type, for editors, consoles and file formats.
///
/// [`Kind`](crate::Kind) tells which variant stands for which type. When a value is written to a
/// property:
///
/// - members that a `Struct` or an unchanged `Variant` leaves out keep their values, and so do the
///   elements past the end of a short `List` for an array;
/// - lists, sets and maps are replaced whole, and their new elements start from their default;
/// - numbers convert when nothing is lost.
///
/// Floats compare by their bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// Any integer.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string, name, character, soft path or class name.
    Text(String),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// An array, list or set. A set is read in sorted order, unless it keeps one of its own.
    List(Vec<Value>),
    /// The keys and values of a map, read in sorted order unless it keeps one of its own.
    Map(Vec<(Value, Value)>),
    /// The members of a struct or tuple, by name.
    Struct(Vec<(String, Value)>),
    /// An enum's variant and its fields, by name.
    Variant(String, Vec<(String, Value)>),
    /// A strong or weak reference.
    Ref(Obj),
}

impl Value {
    pub(crate) fn of(value: View<'_>) -> Value {
        let members = |fields: Fields<'_>| {
            fields.iter().map(|(field, member)| (field.name().into(), Value::of(member))).collect()
        };
        let sorted = |entries: Entries<'_>| {
            let mut pairs = Vec::with_capacity(entries.len());
            entries.for_each(|key, value| pairs.push((Value::of(key), Value::of(value))));
            if !entries.keeps_order() {
                pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
            pairs
        };
        match value.read() {
            Content::Scalar(scalar) => scalar.into(),
            Content::Option(content) => Value::Option(content.map(Value::of).map(Box::new)),
            Content::List(items) => Value::List(items.iter().map(Value::of).collect()),
            Content::Set(keys) => {
                Value::List(sorted(keys).into_iter().map(|(key, _)| key).collect())
            }
            Content::Map(entries) => Value::Map(sorted(entries)),
            Content::Struct(fields) => Value::Struct(members(fields)),
            Content::Variant(_, variant, fields) => {
                Value::Variant(variant.name().into(), members(fields))
            }
            Content::Adapted(proxy) => Value::of(proxy.view()),
        }
    }

    /// A total order in which only identical values are equal.
    pub fn total_cmp(&self, other: &Value) -> Ordering {
        fn each<T>(a: &[T], b: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Ordering {
            let difference = a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|it| it.is_ne());
            difference.unwrap_or(a.len().cmp(&b.len()))
        }
        let members = |a: &[(String, Value)], b: &[(String, Value)]| {
            each(a, b, |a, b| a.0.cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)))
        };
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::F32(a), Value::F32(b)) => a.total_cmp(b),
            (Value::F64(a), Value::F64(b)) => a.total_cmp(b),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Option(a), Value::Option(b)) => {
                each(a.as_slice(), b.as_slice(), |a, b| a.total_cmp(b))
            }
            (Value::List(a), Value::List(b)) => each(a, b, Value::total_cmp),
            (Value::Map(a), Value::Map(b)) => {
                each(a, b, |a, b| a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)))
            }
            (Value::Struct(a), Value::Struct(b)) => members(a, b),
            (Value::Variant(a, a_fields), Value::Variant(b, b_fields)) => {
                a.cmp(b).then_with(|| members(a_fields, b_fields))
            }
            (Value::Ref(a), Value::Ref(b)) => a.cmp(b),
            _ => self.sort().cmp(other.sort()),
        }
    }

    /// The variant, as an error message names it.
    pub(super) fn sort(&self) -> &'static str {
        match self {
            Value::Bool(_) => "a bool",
            Value::Int(_) => "an integer",
            Value::F32(_) => "an f32",
            Value::F64(_) => "an f64",
            Value::Text(_) => "text",
            Value::Option(_) => "an option",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Struct(_) => "a struct",
            Value::Variant(..) => "a variant",
            Value::Ref(_) => "a reference",
        }
    }

    /// Displays the value, with `spell` giving the text of each reference.
    pub(crate) fn display_with<'a>(
        &'a self,
        spell: &'a dyn Fn(Obj) -> String,
    ) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| self.write(f, spell))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, spell: &dyn Fn(Obj) -> String) -> fmt::Result {
        let show = |value: &Value| value.display_with(spell).to_string();
        let members = |members: &[(String, Value)]| {
            if members.first().is_none_or(|(name, _)| name == "0") {
                format!("({})", join(members.iter().map(|(_, value)| show(value))))
            } else {
                let named = members.iter().map(|(name, value)| format!("{name}: {}", show(value)));
                format!("{{ {} }}", join(named))
            }
        };
        match self {
            Value::Bool(value) => write!(f, "{value}"),
            Value::Int(value) => write!(f, "{value}"),
            Value::F32(value) => write!(f, "{value:?}"),
            Value::F64(value) => write!(f, "{value:?}"),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::Option(None) => f.write_str("None"),
            Value::Option(Some(value)) => write!(f, "Some({})", show(value)),
            Value::List(items) => write!(f, "[{}]", join(items.iter().map(show))),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(k, v)| format!("{} => {}", show(k), show(v)));
                write!(f, "{{{}}}", join(entries))
            }
            Value::Struct(fields) => f.write_str(&members(fields)),
            Value::Variant(name, fields) => match fields.first() {
                None => f.write_str(name),
                Some((first, _)) if first == "0" => write!(f, "{name}{}", members(fields)),
                Some(_) => write!(f, "{name} {}", members(fields)),
            },
            Value::Ref(object) => f.write_str(&spell(*object)),
        }
    }
}

impl From<Scalar<'_>> for Value {
    fn from(scalar: Scalar<'_>) -> Value {
        match scalar {
            Scalar::Bool(flag) => Value::Bool(flag),
            Scalar::Int(int) => Value::Int(int),
            Scalar::F32(float) => Value::F32(float),
            Scalar::F64(float) => Value::F64(float),
            Scalar::Char(char) => Value::Text(char.into()),
            Scalar::Text(text) => Value::Text(text.into()),
            Scalar::Name(name) => Value::Text(name.text().into()),
            Scalar::Class(class) => Value::Text(class.qualified_name().into()),
            Scalar::Ref(object) => Value::Ref(object),
            Scalar::Freeform(freeform) => freeform
                .value()
                .map_or_else(|reason| Value::Text(format!("<{reason}>")), Value::clone),
        }
    }
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.total_cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// For people to read, much as Rust would write it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &|object| format!("{:?}", object.raw))
    }
}
