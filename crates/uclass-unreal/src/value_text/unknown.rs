//! The variants and members in value text that its type does not have.
//!
//! They cost only themselves. A conversion puts a stand-in into the [`Value`] for each, which T3D
//! turns into unknown data and config leaves out.

use uclass_core::{Kind, PropertyInfo, TypeInfo, Value};

/// The name of the variant that is a stand-in. No Rust variant has it.
const STAND_IN: &str = "(unknown)";

/// What a stand-in holds.
pub(crate) struct Unknown<'a> {
    /// The text of the variant, or of the member's value.
    pub(crate) source: &'a str,
    pub(crate) reason: &'a str,
}

impl<'a> Unknown<'a> {
    pub(super) fn stand_in(source: &str, reason: String) -> Value {
        Value::Variant(STAND_IN.into(), vec![(source.into(), Value::Text(reason))])
    }

    /// `None` unless the value is a stand-in.
    pub(crate) fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Variant(name, held) if name == STAND_IN => match &held[..] {
                [(source, Value::Text(reason))] => Some(Unknown { source, reason }),
                _ => None,
            },
            _ => None,
        }
    }

    /// The first stand-in in the value, at any depth.
    pub(crate) fn first_in(value: &'a Value) -> Option<Self> {
        Self::of(value).or_else(|| match value {
            Value::Option(inner) => Self::first_in(inner.as_deref()?),
            Value::List(items) => items.iter().find_map(Self::first_in),
            Value::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).find_map(Self::first_in)
            }
            Value::Struct(members) | Value::Variant(_, members) => {
                members.iter().find_map(|(_, member)| Self::first_in(member))
            }
            _ => None,
        })
    }
}

/// The value without its stand-ins, for a place that holds `current`. `None` if nothing is left.
pub(crate) fn known(value: Value, ty: &'static TypeInfo, current: Option<&Value>) -> Option<Value> {
    Unknown::of(&value).is_none().then_some(())?;
    Some(match (value, ty.kind()) {
        (Value::Option(Some(inner)), Kind::Option(ty)) => {
            let held = if let Some(Value::Option(held)) = current { held.as_deref() } else { None };
            Value::Option(Some(Box::new(known(*inner, ty, held)?)))
        }
        (Value::List(items), Kind::Array(ty, _)) => {
            let held = if let Some(Value::List(held)) = current { &held[..] } else { &[] };
            let element = |(at, item)| {
                let held: Option<&Value> = held.get::<usize>(at);
                known(item, ty, held).or_else(|| held.cloned()).or_else(|| ty.default_value())
            };
            Value::List(items.into_iter().enumerate().map(element).collect::<Option<_>>()?)
        }
        (Value::List(items), Kind::List(ty) | Kind::Set(ty)) => {
            Value::List(items.into_iter().filter_map(|item| known(item, ty, None)).collect())
        }
        (Value::Map(entries), Kind::Map(key_type, ty)) => {
            let entry = |(key, value)| Some((known(key, key_type, None)?, known(value, ty, None)?));
            Value::Map(entries.into_iter().filter_map(entry).collect())
        }
        (Value::Struct(given), Kind::Struct(fields)) => {
            let held = if let Some(Value::Struct(held)) = current { &held[..] } else { &[] };
            Value::Struct(known_members(given, fields, held)?)
        }
        (Value::Variant(name, given), Kind::Enum(variants)) => {
            let variant = variants.iter().find(|variant| variant.name() == name)?;
            Value::Variant(name, known_members(given, variant.fields(), &[])?)
        }
        (value, _) => value,
    })
}

/// `None` if a member that is lost has nothing to take its place.
fn known_members(
    given: Vec<(String, Value)>,
    fields: &[PropertyInfo],
    held: &[(String, Value)],
) -> Option<Vec<(String, Value)>> {
    let mut members = Vec::new();
    for (name, value) in given {
        let Some(field) = fields.iter().find(|field| field.name() == name) else { continue };
        let held = held.iter().find(|(other, _)| *other == name).map(|(_, held)| held);
        match known(value, field.ty(), held) {
            Some(value) => members.push((name, value)),
            None if held.is_none() && field.ty().default_value().is_none() => return None,
            None => {}
        }
    }
    Some(members)
}
