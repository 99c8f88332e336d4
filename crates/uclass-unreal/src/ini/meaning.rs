//! Telling when two texts spell the same value, as `1` and `1.0` do.

use uclass_core::{Kind, PropertyInfo, TypeInfo, Value};

use crate::value_text::Unknown;

/// Text that equal values of the type share, whichever members they leave to `default` or else to
/// their type's.
pub(super) fn meaning(value: &Value, ty: &'static TypeInfo, default: Option<&Value>) -> String {
    let parts: Vec<_> = match (value, ty.kind()) {
        (Value::Option(Some(inner)), Kind::Option(ty)) => vec![meaning(inner, ty, None)],
        (Value::List(items), Kind::Array(ty, _) | Kind::List(ty) | Kind::Set(ty)) => {
            items.iter().map(|item| meaning(item, ty, None)).collect()
        }
        (Value::Map(entries), Kind::Map(key_type, value_type)) => {
            let pair = |(key, value): &(Value, Value)| {
                [meaning(key, key_type, None), meaning(value, value_type, None)]
            };
            entries.iter().flat_map(pair).collect()
        }
        (Value::Struct(given), Kind::Struct(fields)) => {
            match default.cloned().or_else(|| ty.default_value()) {
                Some(Value::Struct(defaults)) => members(given, fields, &defaults),
                _ => members(given, fields, &[]),
            }
        }
        (Value::Variant(name, given), Kind::Enum(variants)) => {
            let variant = variants.iter().find(|variant| variant.name() == name);
            let fields = variant.map_or(&[][..], |variant| variant.fields());
            [vec![name.clone()], members(given, fields, &[])].concat()
        }
        // A file may leave out the package.
        (Value::Text(class), Kind::Class(_)) => class.rsplit('.').take(1).map(Into::into).collect(),
        _ => return format!("{value:?}"),
    };
    format!("({})", parts.join(","))
}

type Members = [(String, Value)];

fn members(given: &Members, fields: &[PropertyInfo], defaults: &Members) -> Vec<String> {
    let member = |field: &PropertyInfo| {
        let [given, default] = [given, defaults].map(|members| {
            members.iter().find(|(name, _)| name == field.name()).map(|(_, value)| value)
        });
        given.or(default).map(|value| meaning(value, field.ty(), default)).unwrap_or_default()
    };
    let unknown = given.iter().filter_map(|(name, value)| Some((name, Unknown::of(value)?)));
    let unknown = unknown.map(|(name, part)| format!("{name}={}", part.source));
    fields.iter().map(member).chain(unknown).collect()
}
