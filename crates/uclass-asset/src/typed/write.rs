//! Spelling a value as data.

use uclass_core::{Kind, Obj, PropertyInfo, TypeInfo, Value};

use super::{NAN_PREFIX, is_newtype, is_tuple};
use crate::{Data, Reference};

type Spell<'a> = &'a mut dyn FnMut(Obj) -> Reference;

/// How a file spells `value`, with `spell` giving each reference.
///
/// The value alone decides nearly all of it. Its type tells a set from a list, the keys of an empty
/// map, and the members that are never saved.
pub(crate) fn data_of(ty: Option<&'static TypeInfo>, value: &Value, spell: Spell<'_>) -> Data {
    let kind = ty.map(TypeInfo::kind);
    let (item, mapped) = match kind {
        Some(Kind::Option(it) | Kind::Array(it, _) | Kind::List(it) | Kind::Set(it)) => {
            (Some(it), None)
        }
        Some(Kind::Map(key, mapped)) => (Some(key), Some(mapped)),
        _ => (None, None),
    };
    match value {
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(int) => {
            i64::try_from(*int).map_or_else(|_| Data::Text(int.to_string()), Data::Int)
        }
        Value::F32(float) if float.is_nan() && float.abs().to_bits() != f32::NAN.to_bits() => {
            Data::Text(format!("{NAN_PREFIX}{:08x}", float.to_bits()))
        }
        Value::F64(float) if float.is_nan() && float.abs().to_bits() != f64::NAN.to_bits() => {
            Data::Text(format!("{NAN_PREFIX}{:016x}", float.to_bits()))
        }
        Value::F32(float) => Data::from(*float),
        Value::F64(float) => Data::Float(*float),
        Value::Text(text) => Data::Text(text.clone()),
        Value::Ref(target) => Data::Ref(spell(*target)),
        Value::Option(None) => Data::None,
        Value::Option(Some(inner)) if is_option(inner) => {
            Data::List(vec![data_of(item, inner, spell)])
        }
        Value::Option(Some(inner)) => data_of(item, inner, spell),
        Value::List(items) => {
            let mut items: Vec<_> = items.iter().map(|it| data_of(item, it, spell)).collect();
            // A set of references comes in the order of its handles, which differs between runs.
            if matches!(kind, Some(Kind::Set(_))) {
                items.sort();
            }
            Data::List(items)
        }
        Value::Map(entries) => map_data(item, mapped, entries, spell),
        Value::Struct(members) => {
            let fields = if let Some(Kind::Struct(fields)) = kind { fields } else { &[] };
            members_data(fields, members, spell)
        }
        Value::Variant(name, members) if members.is_empty() => Data::Text(name.clone()),
        Value::Variant(name, members) => {
            let variants = if let Some(Kind::Enum(variants)) = kind { variants } else { &[] };
            let fields = variants.iter().find(|it| it.name() == name).map(|it| it.fields());
            let members = members_data(fields.unwrap_or_default(), members, spell);
            Data::Table([(name.clone(), members)].into())
        }
        _ => unreachable!("this crate and core are released together"),
    }
}

/// As `can_be_none` for its type.
fn is_option(value: &Value) -> bool {
    match value {
        Value::Option(_) => true,
        Value::Struct(members) if is_newtype(members.iter().map(|it| it.0.as_str())) => {
            is_option(&members[0].1)
        }
        _ => false,
    }
}

fn map_data(
    key: Option<&'static TypeInfo>,
    mapped: Option<&'static TypeInfo>,
    entries: &[(Value, Value)],
    spell: Spell<'_>,
) -> Data {
    let pair = |(k, v): &(Value, Value)| (data_of(key, k, spell), data_of(mapped, v, spell));
    let mut pairs: Vec<_> = entries.iter().map(pair).collect();
    let has_text_keys = match key {
        Some(key) => matches!(key.kind(), Kind::String | Kind::Name),
        None => entries.iter().all(|(key, _)| matches!(key, Value::Text(_))),
    };
    if has_text_keys {
        let member = |(key, value): (Data, Data)| (key.as_str().unwrap_or_default().into(), value);
        return Data::Table(pairs.into_iter().map(member).collect());
    }
    pairs.sort();
    Data::List(pairs.into_iter().map(|(key, value)| Data::List(vec![key, value])).collect())
}

fn members_data(fields: &[PropertyInfo], members: &[(String, Value)], spell: Spell<'_>) -> Data {
    let members = members.iter().filter_map(|(name, value)| {
        let ty = fields.iter().find(|field| field.name() == name).map(PropertyInfo::ty);
        ty.is_none_or(|ty| ty.is_saved()).then(|| (name.clone(), data_of(ty, value, spell)))
    });
    struct_data(members.collect(), true)
}

/// A struct from its members in their declared order. Only a whole tuple can be a list.
pub(crate) fn struct_data(mut members: Vec<(String, Data)>, is_whole: bool) -> Data {
    let names = || members.iter().map(|(name, _)| name.as_str());
    if is_whole && is_newtype(names()) {
        members.remove(0).1
    } else if is_whole && is_tuple(names()) {
        Data::List(members.into_iter().map(|(_, data)| data).collect())
    } else {
        Data::Table(members.into_iter().collect())
    }
}
