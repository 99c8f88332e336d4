//! From value text to the [`Value`] of a property's type.
//!
//! Members that the text omits are left out of the result, and core keeps their values. Only the
//! elements that an index skips cannot be left out, which is why `current` is handed down.

use uclass_core::{Kind, Obj, PropertyInfo, TypeInfo, Value, VariantInfo};

use super::scalar::is_quoted_or_macro;
use super::syntax::{Form, Item, Node};
use super::{Collection, Unknown};
use crate::excerpt::excerpt;
use crate::names::{self, Named};

/// Reads all of `text` as a `ty`, for a place that holds `current` or else the type's default.
pub(crate) fn read(
    text: &str,
    ty: &'static TypeInfo,
    current: Option<&Value>,
) -> Result<Value, String> {
    let verbatim = is_text(ty) && !is_quoted_or_macro(text);
    let node = if verbatim { Node::bare(text) } else { Node::parse(text)? };
    convert(&node, ty, current)
}

/// Whether unquoted `text` stands for no value.
pub(crate) fn is_none(text: &str) -> bool {
    text.is_empty() || text.eq_ignore_ascii_case("None")
}

fn is_text(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(inner) => is_text(inner),
        kind => matches!(kind, Kind::String | Kind::Name | Kind::Char),
    }
}

/// A reference to an object of the file becomes that object's number, as a [`Value::Int`]. A variant or
/// a member that the type lacks becomes an [`Unknown`].
pub(crate) fn convert(
    node: &Node<'_>,
    ty: &'static TypeInfo,
    current: Option<&Value>,
) -> Result<Value, String> {
    if let Some(collection) = Collection::of(ty) {
        return collection.convert(node, current);
    }
    Ok(match ty.kind() {
        Kind::Bool => Value::Bool(node.bool()?),
        Kind::Int { min, max } => Value::Int(node.int(min, max)?),
        Kind::F32 => Value::F32(node.float()?),
        Kind::F64 => Value::F64(node.float()?),
        Kind::Char => Value::Text(node.char()?.into()),
        Kind::Name if is_none(node.source) => Value::Text("None".into()),
        Kind::String | Kind::Name => Value::Text(node.text()?.into()),
        Kind::Soft(_) => Value::Text(node.path()?.into()),
        Kind::Class(_) => Value::Text(node.path()?.trim_start_matches("/Script/").into()),
        Kind::Obj(_) | Kind::Weak(_) if is_none(node.word()) => Value::Ref(Obj::null()),
        Kind::Obj(_) | Kind::Weak(_) if let Some(target) = node.target => {
            Value::Int(target as i128)
        }
        Kind::Obj(_) | Kind::Weak(_) => {
            return Err(node.expected("`None`") + "; only a `Soft` property can name an object");
        }
        Kind::Option(_) if is_none(node.source) => Value::Option(None),
        Kind::Option(inner) => {
            let current = match current {
                Some(Value::Option(held)) => held.as_deref(),
                _ => None,
            };
            Value::Option(Some(Box::new(convert(node, inner, current)?)))
        }
        Kind::Struct(fields) => Value::Struct(structure(node, ty, fields, current)?),
        Kind::Enum(variants) => variant(node, ty, variants, current)?,
        Kind::Freeform => super::freeform::convert(node)?,
        _ => return Err(format!("a `{}` has no value text", ty.name())),
    })
}

type Members = Vec<(String, Value)>;

fn structure(
    node: &Node<'_>,
    ty: &'static TypeInfo,
    fields: &[PropertyInfo],
    current: Option<&Value>,
) -> Result<Members, String> {
    if let Some(items) = node.items() {
        let default = if current.is_none() { ty.default_value() } else { None };
        return match current.or(default.as_ref()) {
            Some(Value::Struct(held)) => members(items, ty, fields, held),
            _ => members(items, ty, fields, &[]),
        };
    }
    match scalar_newtype(fields) {
        Some(field) => Ok(vec![(field.name().into(), convert(node, field.ty(), None)?)]),
        None => Err(node.expected(format_args!("a `{}` in parentheses", ty.name()))),
    }
}

pub(crate) fn is_tuple(fields: &[PropertyInfo]) -> bool {
    fields.first().is_some_and(|field| field.name().starts_with(|c: char| c.is_ascii_digit()))
}

/// The only field of a type like `Meters(f32)`, which needs no parentheses.
pub(super) fn scalar_newtype(fields: &[PropertyInfo]) -> Option<&PropertyInfo> {
    // A type that contains itself could otherwise be unwrapped for ever, reading no text.
    let is_scalar = |ty: &TypeInfo| {
        Collection::of(ty).is_none() && !matches!(ty.kind(), Kind::Struct(_) | Kind::Option(_))
    };
    fields.first().filter(|only| fields.len() == 1 && is_tuple(fields) && is_scalar(only.ty()))
}

fn variant(
    node: &Node<'_>,
    ty: &'static TypeInfo,
    variants: &[VariantInfo],
    current: Option<&Value>,
) -> Result<Value, String> {
    let (written, items) = match &node.form {
        Form::Call(name, items) => (*name, items.as_slice()),
        _ => (node.word(), &[][..]),
    };
    let unqualified = written.rsplit_once("::").map_or(written, |(_enum, name)| name);
    let is_name = unqualified.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && unqualified.chars().all(|c| c.is_alphanumeric() || c == '_');
    let variant = match find("variant", unqualified, ty, variants) {
        Err(reason) if is_name => return Ok(Unknown::stand_in(node.source, reason)),
        found => found?,
    };
    let held = match current {
        Some(Value::Variant(name, held)) if name == variant.name() => held.as_slice(),
        _ => &[],
    };
    Ok(Value::Variant(variant.name().into(), members(items, ty, variant.fields(), held)?))
}

fn members(
    items: &[Item<'_>],
    owner: &TypeInfo,
    fields: &[PropertyInfo],
    held: &[(String, Value)],
) -> Result<Members, String> {
    let (mut given, mut unknown) = (Members::new(), Members::new());
    for (position, item) in items.iter().enumerate() {
        let field = match item.name {
            Some(written) => match find("member", written, owner, fields) {
                Err(reason) if !fields.is_empty() && !is_tuple(fields) => {
                    let key = item.index.map_or(written.into(), |at| format!("{written}[{at}]"));
                    unknown.push((key, Unknown::stand_in(item.value.source, reason)));
                    continue;
                }
                found => found?,
            },
            None if is_tuple(fields) || fields.is_empty() => {
                fields.get(position).ok_or_else(|| item.value.expected("no more members"))?
            }
            None => return Err(item.value.expected("`Member=Value`")),
        };
        let written = item.name.unwrap_or(field.name());
        let is_field = |(name, _): &(String, Value)| name == field.name();
        let earlier = given.iter().position(is_field).map(|at| given.swap_remove(at).1);
        let current = held.iter().find(|it| is_field(it)).map(|(_, value)| value);
        let value = match (item.index, earlier) {
            (None, None) => convert(&item.value, field.ty(), current),
            (None, Some(_)) => Err("it is given twice".into()),
            (Some(index), earlier) => array_element(&item.value, index, field, earlier, current),
        };
        let value = value.map_err(|reason| format!("in {}: {reason}", excerpt(written)))?;
        given.push((field.name().into(), value));
    }
    given.append(&mut unknown);
    Ok(given)
}

/// The array that results from the member `Field[index]=node`.
fn array_element(
    node: &Node<'_>,
    index: usize,
    field: &PropertyInfo,
    earlier: Option<Value>,
    current: Option<&Value>,
) -> Result<Value, String> {
    let Some(array @ Collection::Array(item, _)) = Collection::of(field.ty()) else {
        return Err("only a member that is a fixed array takes an index".into());
    };
    let mut elements = match earlier {
        Some(Value::List(elements)) => elements,
        _ => Vec::new(),
    };
    array.pad(&mut elements, index, current)?;
    let value = convert(node, item, array.held(index, current))?;
    match elements.get_mut(index) {
        Some(element) => *element = value,
        None => elements.push(value),
    }
    Ok(Value::List(elements))
}

fn find<'a, T: Named>(
    sort: &str,
    written: &str,
    owner: &TypeInfo,
    candidates: &'a [T],
) -> Result<&'a T, String> {
    const LISTED: usize = 8;
    names::find(written, candidates).ok_or_else(|| {
        let hint = match names::nearest(written, candidates) {
            Some(nearest) => format!("; did you mean `{nearest}`?"),
            None if (1..=LISTED).contains(&candidates.len()) => {
                let names: Vec<_> = candidates.iter().map(T::name).collect();
                format!("; it has `{}`", names.join("`, `"))
            }
            None => String::new(),
        };
        format!("expected a {sort} of `{}`, found {}{hint}", owner.name(), excerpt(written))
    })
}
