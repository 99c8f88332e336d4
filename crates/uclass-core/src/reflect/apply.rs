//! Writing a neutral [`Value`] into a typed one.

use std::fmt;

use super::view_mut::wrong_sort;
use super::{FieldsMut, Freeform, OwnedValue, PropertyInfo, Scalar, Value, ValueMut, ViewMut};
use crate::handle::RawHandle;
use crate::suggest::{hint, nearest_name};
use crate::{Class, Error, Kind, TypeInfo};

/// What only a store can say about a value.
pub(crate) trait Resolver {
    fn class_named(&self, name: &str, base: Class) -> Result<Class, String>;
    fn check_reference(&self, handle: RawHandle, class: Class) -> Result<(), String>;
}

/// Why a value does not fit the type that it was to be written to.
#[derive(Clone, Debug)]
pub struct Misfit {
    /// The way to the part at fault, such as `.stats[2]`.
    pub(crate) path: String,
    pub(crate) reason: String,
    /// The position in the outermost array, list, set or map on the path.
    pub(crate) element: Option<usize>,
}

impl Misfit {
    pub(super) fn inside(mut self, step: fmt::Arguments<'_>) -> Misfit {
        self.path.insert_str(0, &step.to_string());
        self
    }

    pub(super) fn in_element(self, at: usize, label: &dyn fmt::Display) -> Misfit {
        Misfit { element: Some(at), ..self.inside(format_args!("[{label}]")) }
    }

    /// As an [`Error::InvalidValue`] of the value at the path `property`.
    pub fn at(self, property: &str) -> Error {
        Error::InvalidValue { path: format!("{property}{}", self.path), reason: self.reason }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.trim_start_matches('.') {
            "" => f.write_str(&self.reason),
            path => write!(f, "`{path}`: {}", self.reason),
        }
    }
}

impl std::error::Error for Misfit {}

impl From<String> for Misfit {
    #[cold]
    fn from(reason: String) -> Misfit {
        Misfit { path: String::new(), reason, element: None }
    }
}

/// Writes `value` over `target`. A failure may leave `target` half changed, so callers pass a copy.
pub(crate) fn apply(target: ValueMut<'_>, value: &Value, by: &dyn Resolver) -> Result<(), Misfit> {
    write(ViewMut::existing(target), value, by)
}

/// Makes a new value of type `ty`.
pub(crate) fn build(
    ty: &'static TypeInfo,
    value: &Value,
    by: &dyn Resolver,
) -> Result<OwnedValue, Misfit> {
    OwnedValue::build(ty, |target| write(target, value, by))
}

pub(crate) fn write(target: ViewMut<'_>, value: &Value, by: &dyn Resolver) -> Result<(), Misfit> {
    let ty = target.ty();
    let members = |target: &mut FieldsMut<'_>,
                   fields: &[PropertyInfo],
                   given: &[(String, Value)]| {
        given.iter().try_for_each(|(name, value)| {
            let at = child_named(fields, name, |field| (field.name(), field.aliases()))
                .map_err(|nearest| format!("`{ty:?}` has no member `{name}`{}", hint(&nearest)))?;
            write(target.field(at), value, by)
                .map_err(|misfit| misfit.inside(format_args!(".{name}")))
        })
    };
    match (ty.kind(), value) {
        (Kind::Freeform, _) => target.set(Scalar::Freeform(&Freeform::new(value.clone()))),
        (Kind::Class(_), Value::Text(name)) if name.is_empty() => {
            target.set(Scalar::Class(Class::null()))
        }
        (Kind::Class(base), Value::Text(name)) => {
            target.set(Scalar::Class(by.class_named(name, base)?))
        }
        (Kind::Obj(class) | Kind::Weak(class), Value::Ref(object)) => {
            by.check_reference(object.raw, class)?;
            target.set(Scalar::Ref(*object))
        }
        (Kind::Option(_), Value::Option(None)) => target.set_none(),
        (Kind::Option(_), Value::Option(Some(inner))) => {
            target.set_some(|content| write(content, inner, by))
        }
        (Kind::Option(_), _) => {
            Err(wrong_sort(ty, &format!("{}; wrap it in `Value::Option`", value.sort())))
        }
        (Kind::Struct(fields), Value::Struct(given)) => {
            target.set_fields(|target| members(target, fields, given))
        }
        (Kind::Enum(variants), Value::Variant(name, given)) => {
            let at = child_named(variants, name, |variant| (variant.name(), variant.aliases()))
                .map_err(|nearest| format!("`{ty:?}` has no variant `{name}`{}", hint(&nearest)))?;
            target.set_variant(at, |target| members(target, variants[at].fields(), given))
        }
        (Kind::Enum(_), Value::Text(_)) => {
            Err(wrong_sort(ty, "text; name a variant with `Value::Variant`"))
        }
        (Kind::Array(_, len), Value::List(given)) if given.len() > len => {
            Err(format!("the array holds {len} elements, but {} were given", given.len()).into())
        }
        (Kind::Array(..) | Kind::List(_) | Kind::Set(_), Value::List(given)) => {
            target.set_items(|items| {
                items.push_many(given.len(), |at, item| {
                    write(item, &given[at], by).map_err(|misfit| misfit.in_element(at, &at))
                })
            })
        }
        (Kind::Map(..), Value::Map(given)) => target.set_items(|entries| {
            given.iter().enumerate().try_for_each(|(at, (key, value))| {
                let inserted =
                    entries.insert(|k, v| write(k, key, by).and_then(|()| write(v, value, by)));
                inserted.map_err(|misfit| misfit.in_element(at, key))
            })
        }),
        (_, &Value::Bool(flag)) => target.set(Scalar::Bool(flag)),
        (_, &Value::Int(int)) => target.set(Scalar::Int(int)),
        (_, &Value::F32(float)) => target.set(Scalar::F32(float)),
        (_, &Value::F64(float)) => target.set(Scalar::F64(float)),
        (_, Value::Text(text)) => target.set(Scalar::Text(text)),
        _ => Err(wrong_sort(ty, value.sort())),
    }
}

/// The position of the member or variant with that name or alias, or else the nearest name.
pub(crate) fn child_named<'a, T>(
    children: &'a [T],
    name: &str,
    names: impl Fn(&'a T) -> (&'a str, &'a [&'a str]),
) -> Result<usize, Option<&'a str>> {
    let by_alias = || children.iter().position(|child| names(child).1.contains(&name));
    let found = children.iter().position(|child| names(child).0 == name).or_else(by_alias);
    found.ok_or_else(|| nearest_name(name, children.iter().map(|child| names(child).0)))
}
