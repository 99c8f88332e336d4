//! Writing a neutral [`Value`] into a typed one.

use super::aggregate::AssembleFn;
use super::{
    BoxedValue, PropertyInfo, SequenceKind, Shape, TypeInfo, Value, ValueMut, VariantInfo,
};
use crate::handle::RawHandle;
use crate::suggest::{hint, nearest};
use crate::{Class, Error, Kind};

/// What only a store can say about a value.
pub(crate) trait Resolver {
    fn class_named(&self, name: &str, base: Class) -> Result<Class, String>;
    fn check_reference(&self, handle: RawHandle, class: Class) -> Result<(), String>;
}

/// Where inside a value, and why, it does not fit its type.
pub(crate) struct Misfit {
    pub(crate) path: String,
    pub(crate) reason: String,
    /// The position in the outermost array, list, set or map on the path.
    pub(crate) element: Option<usize>,
}

impl Misfit {
    fn inside(mut self, step: std::fmt::Arguments<'_>) -> Misfit {
        self.path.insert_str(0, &step.to_string());
        self
    }

    fn in_element(self, at: usize, label: &dyn std::fmt::Display) -> Misfit {
        Misfit { element: Some(at), ..self.inside(format_args!("[{label}]")) }
    }

    pub(crate) fn at(self, property: &str) -> Error {
        Error::InvalidValue { path: format!("{property}{}", self.path), reason: self.reason }
    }
}

impl From<String> for Misfit {
    fn from(reason: String) -> Misfit {
        Misfit { path: String::new(), reason, element: None }
    }
}

fn wrong_sort(ty: &TypeInfo, value: &Value) -> Misfit {
    let remedy = match (ty.kind(), value) {
        (Kind::Option(_), _) => "; wrap it in `Value::Option`",
        (Kind::Enum(_), Value::Text(_)) => "; name a variant with `Value::Variant`",
        _ => "",
    };
    format!("expected `{ty:?}`, found {}{remedy}", value.sort()).into()
}

/// Writes `value` over `target`. A failure may leave `target` half changed, so callers pass a copy.
pub(crate) fn apply(
    mut target: ValueMut<'_>,
    value: &Value,
    resolver: &dyn Resolver,
) -> Result<(), Misfit> {
    let ty = target.ty();
    match (ty.shape, value) {
        (Shape::Scalar(ops), _) => {
            if !ops.set(target, value, resolver)? {
                return Err(wrong_sort(ty, value));
            }
        }
        (Shape::Handle { class, .. }, Value::Ref(object)) => {
            resolver.check_reference(object.raw, class())?;
            *target.handle() = object.raw;
        }
        (Shape::Struct { .. }, Value::Struct(members)) => apply_fields(target, members, resolver)?,
        (Shape::Enum { variants, ops }, Value::Variant(name, members))
            if variant_named(ty, variants, name)? == ops.variant(target.as_ref()) =>
        {
            apply_fields(target, members, resolver)?;
        }
        (Shape::Sequence { kind: SequenceKind::Boxed, .. }, _) => {
            apply(target.item(0).expect("a box holds one item"), value, resolver)?;
        }
        (Shape::Sequence { kind: SequenceKind::Option, .. }, Value::Option(Some(inner)))
            if target.as_ref().item_count() == 1 =>
        {
            apply(target.item(0).expect("the option is `Some`"), inner, resolver)?;
        }
        (Shape::Sequence { kind: SequenceKind::Array(len), .. }, Value::List(items)) => {
            for (at, item) in items.iter().enumerate() {
                let element = target.reborrow().item(at).ok_or_else(|| too_many(len, items))?;
                apply(element, item, resolver).map_err(|it| it.in_element(at, &at))?;
            }
        }
        (Shape::Proxy { ops, .. }, _) => {
            let mut proxy = ops.proxy(target.as_ref());
            apply(proxy.as_mut(), value, resolver)?;
            target.swap(&mut ops.restore(ty, proxy)?);
        }
        _ => target.swap(&mut build(ty, value, resolver)?),
    }
    Ok(())
}

fn too_many(len: usize, items: &[Value]) -> Misfit {
    format!("the array holds {len} elements, but {} were given", items.len()).into()
}

fn apply_fields(
    mut target: ValueMut<'_>,
    members: &[(String, Value)],
    resolver: &dyn Resolver,
) -> Result<(), Misfit> {
    for (name, value) in members {
        let at = field_named(target.ty(), target.as_ref().fields(), name)?;
        apply(target.reborrow().field(at), value, resolver)
            .map_err(|misfit| misfit.inside(format_args!(".{name}")))?;
    }
    Ok(())
}

/// Makes a new value of type `ty`.
pub(crate) fn build(
    ty: &'static TypeInfo,
    value: &Value,
    resolver: &dyn Resolver,
) -> Result<BoxedValue, Misfit> {
    let element = |ty, at: usize, value| {
        build(ty, value, resolver).map_err(|misfit| misfit.in_element(at, &at))
    };
    let over_default = |mut built: BoxedValue| {
        apply(built.as_mut(), value, resolver)?;
        Ok(built)
    };
    match (ty.shape, value) {
        (Shape::Scalar(_), _) | (Shape::Handle { .. }, Value::Ref(_)) => {
            over_default(ty.own_default().expect("scalars and handles have defaults"))
        }
        (Shape::Struct { fields, assemble }, Value::Struct(members)) => match ty.own_default() {
            Some(default) => over_default(default),
            None => build_fields(ty, (assemble, 0), fields, members, resolver),
        },
        (Shape::Enum { variants, ops }, Value::Variant(name, members)) => {
            let at = variant_named(ty, variants, name)?;
            build_fields(ty, (ops.assemble(), at), variants[at].fields(), members, resolver)
        }
        (Shape::Sequence { kind: SequenceKind::Boxed, item, ops }, _) => {
            Ok(ops.collect(ty, vec![build(item(), value, resolver)?]))
        }
        (Shape::Sequence { kind: SequenceKind::Option, item, ops }, Value::Option(inner)) => {
            let inner = inner.iter().map(|inner| build(item(), inner, resolver));
            Ok(ops.collect(ty, inner.collect::<Result<_, _>>()?))
        }
        (Shape::Sequence { kind, item, ops }, Value::List(items))
            if kind != SequenceKind::Option =>
        {
            if let SequenceKind::Array(len) = kind
                && items.len() > len
            {
                return Err(too_many(len, items));
            }
            let given = items.iter().enumerate().map(|(at, value)| element(item(), at, value));
            let rest = (items.len()..kind.least_len())
                .map(|at| default_of(item()).map_err(|it| it.in_element(at, &at)));
            Ok(ops.collect(ty, given.chain(rest).collect::<Result<_, _>>()?))
        }
        (Shape::Keyed { key, value: None, ops }, Value::List(keys)) => {
            let mut set = ops.empty(ty);
            for (at, given) in keys.iter().enumerate() {
                let unit = BoxedValue::new((), TypeInfo::of::<()>());
                ops.insert(set.as_mut(), element(key(), at, given)?, unit);
            }
            Ok(set)
        }
        (Shape::Keyed { key, value: Some(mapped), ops }, Value::Map(entries)) => {
            let mut map = ops.empty(ty);
            for (at, (given_key, given)) in entries.iter().enumerate() {
                let under_key = |misfit: Misfit| misfit.in_element(at, given_key);
                let key = build(key(), given_key, resolver).map_err(under_key)?;
                let value = build(mapped(), given, resolver).map_err(under_key)?;
                ops.insert(map.as_mut(), key, value);
            }
            Ok(map)
        }
        (Shape::Proxy { proxy, ops }, _) => Ok(ops.restore(ty, build(proxy(), value, resolver)?)?),
        _ => Err(wrong_sort(ty, value)),
    }
}

fn build_fields(
    ty: &'static TypeInfo,
    (assemble, variant): (AssembleFn, usize),
    fields: &[PropertyInfo],
    members: &[(String, Value)],
    resolver: &dyn Resolver,
) -> Result<BoxedValue, Misfit> {
    let mut given = vec![None; fields.len()];
    for (name, value) in members {
        given[field_named(ty, fields, name)?] = Some(value);
    }
    let parts = fields.iter().zip(given).map(|(field, value)| {
        let part = match value {
            Some(value) => build(field.ty(), value, resolver),
            None => default_of(field.ty()),
        };
        part.map_err(|misfit| misfit.inside(format_args!(".{}", field.name())))
    });
    assemble(ty, variant, parts.collect::<Result<_, _>>()?)
        .ok_or_else(|| format!("a skipped field of `{ty:?}` has no `Default`").into())
}

fn default_of(ty: &'static TypeInfo) -> Result<BoxedValue, Misfit> {
    ty.new_default().ok_or_else(|| format!("it is missing, and `{ty:?}` has no default").into())
}

fn field_named(ty: &TypeInfo, fields: &[PropertyInfo], name: &str) -> Result<usize, String> {
    child_named(fields, name, |field| (field.name(), field.aliases()))
        .map_err(|nearest| format!("`{ty:?}` has no member `{name}`{}", hint(&nearest)))
}

fn variant_named(ty: &TypeInfo, variants: &[VariantInfo], name: &str) -> Result<usize, String> {
    child_named(variants, name, |variant| (variant.name(), variant.aliases()))
        .map_err(|nearest| format!("`{ty:?}` has no variant `{name}`{}", hint(&nearest)))
}

/// The position of the member or variant with that name or alias, or else the nearest name.
pub(crate) fn child_named<'a, T>(
    children: &'a [T],
    name: &str,
    names: impl Fn(&'a T) -> (&'a str, &'a [&'a str]),
) -> Result<usize, Option<&'a str>> {
    let by_alias = || children.iter().position(|child| names(child).1.contains(&name));
    let found = children.iter().position(|child| names(child).0 == name).or_else(by_alias);
    found.ok_or_else(|| nearest(name, children.iter().map(|child| names(child).0)))
}
