//! Between a [`Datum`] and a value of any property type.

use uclass_asset::tools::{Term, Vocabulary};
use uclass_core::extend::{
    Content, Fields, FieldsMut, OwnedValue, Scalar, View, ViewMut, did_you_mean,
};
use uclass_core::{
    Class, Kind, Obj, Objects, Property, PropertyInfo, TypeInfo, Value, VariantInfo,
};

use crate::budget::BYTES_PER_STEP;
use crate::datum::{Datum, handle};
use crate::error::Fault;
use crate::vm::Vm;

/// The key under which a table has the name of an enum's variant.
pub(crate) const VARIANT: &str = "variant";

/// Up to this, each integer is a Luau number.
const MOST_EXACT: i128 = 1 << 53;

#[inline]
pub(crate) fn exact_number(scalar: Scalar<'_>) -> Option<f64> {
    match scalar {
        Scalar::F32(number) => Some(number.into()),
        Scalar::F64(number) => Some(number),
        Scalar::Int(number @ -0x20_0000_0000_0000..=MOST_EXACT) => Some(number as i64 as f64),
        _ => None,
    }
}

#[inline]
pub(crate) fn whole_number(number: f64) -> Option<i128> {
    let whole = number as i64;
    (whole as f64 == number && i128::from(whole).abs() <= MOST_EXACT).then_some(whole.into())
}

/// The nearest `f32`, unless the number is beyond them all.
#[inline]
pub(crate) fn single(number: f64) -> Option<f32> {
    Some(number as f32).filter(|single| single.is_finite() || !number.is_finite())
}

/// Whether a script sees the type as a `vector`: three `f32`s that people write as a list.
pub(crate) fn is_vector(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Array(item, 3) => item.is::<f32>(),
        Kind::Struct(members @ [_, _, _]) => {
            ty.is_positional() && members.iter().all(|member| member.ty().is::<f32>())
        }
        _ => false,
    }
}

pub(crate) fn is_tuple(members: &[PropertyInfo]) -> bool {
    members.first().is_none_or(|first| first.name() == "0")
}

/// The position of the member that a key names. A tuple's are numbered from one.
pub(crate) fn member_position(members: &[PropertyInfo], key: &Datum) -> Result<usize, Fault> {
    let name = match key {
        Datum::Text(name) => name.clone(),
        Datum::Number(number) => (number - 1.0).to_string(),
        other => return Err(format!("{} names no member", other.describe()).into()),
    };
    let fits = |member: &PropertyInfo| member.name() == name || member.aliases().contains(&&*name);
    members.iter().position(fits).ok_or_else(|| {
        let hint = did_you_mean(&name, members.iter().map(PropertyInfo::name));
        format!("there is no member `{name}`{hint}").into()
    })
}

/// Converts values with a store at hand, and charges the running call for each part.
#[derive(Clone, Copy)]
pub(crate) struct Converter<'a> {
    pub(crate) vm: &'a Vm,
    pub(crate) objects: &'a Objects,
}

/// From properties.
impl Converter<'_> {
    pub(crate) fn copy_of(self, value: &impl Property) -> Result<Datum, Fault> {
        self.copy(View::of(value))
    }

    /// A deep copy. References to objects that are gone become nil.
    pub(crate) fn copy(self, view: View<'_>) -> Result<Datum, Fault> {
        let list = |items: &mut dyn Iterator<Item = View<'_>>| {
            let items = items.map(|item| self.vm.spend(1).and_then(|()| self.copy(item)));
            items.collect::<Result<Vec<_>, _>>()
        };
        let copy = match view.read() {
            Content::Scalar(scalar) => return self.scalar(scalar, view.ty()),
            Content::Option(content) => {
                return content.map_or(Ok(Datum::Nil), |own| self.copy(own));
            }
            Content::Adapted(proxy) => return self.copy(proxy.view()),
            Content::List(items) => list(&mut items.iter())?,
            Content::Set(entries) => list(&mut entries.sorted().map(|(key, _)| key))?,
            Content::Map(entries) => {
                let keys = list(&mut entries.sorted().map(|(key, _)| key))?;
                let values = list(&mut entries.sorted().map(|(_, value)| value))?;
                return Ok(Datum::Table(keys.into_iter().zip(values).collect()));
            }
            Content::Struct(_) if view.ty().is::<()>() => return Ok(Datum::Nil),
            Content::Struct(fields) if is_vector(view.ty()) => {
                list(&mut fields.iter().map(|(_, member)| member))?
            }
            Content::Struct(fields) => return self.members(fields).map(Datum::Table),
            Content::Variant(_, variant, fields) => {
                let (name, mut members) =
                    (Datum::Text(variant.name().into()), self.members(fields)?);
                if members.is_empty() {
                    return Ok(name);
                }
                members.push((Datum::Text(VARIANT.into()), name));
                return Ok(Datum::Table(members));
            }
            _ => return Err(unsupported(view.ty())),
        };
        Ok(match copy[..] {
            [Datum::Number(x), Datum::Number(y), Datum::Number(z)] if is_vector(view.ty()) => {
                Datum::Vector([x as f32, y as f32, z as f32])
            }
            _ => Datum::List(copy),
        })
    }

    /// Charges for a clone or a comparison of the value, which Rust does four parts to a step.
    pub(crate) fn pay_for(self, view: View<'_>) -> Result<(), Fault> {
        self.vm.spend(parts(view) / 4)
    }

    fn members(self, fields: Fields<'_>) -> Result<Vec<(Datum, Datum)>, Fault> {
        let saved = fields.iter().filter(|(member, _)| member.ty().is_saved());
        saved.map(|(member, value)| Ok((member_key(member), self.copy(value)?))).collect()
    }

    fn scalar(self, scalar: Scalar<'_>, ty: &TypeInfo) -> Result<Datum, Fault> {
        Ok(match scalar {
            Scalar::Bool(value) => Datum::Bool(value),
            Scalar::Int(_) | Scalar::F32(_) | Scalar::F64(_) => {
                let too_large =
                    || format!("{} is too large for a Luau number", Value::from(scalar));
                Datum::Number(exact_number(scalar).ok_or_else(too_large)?)
            }
            Scalar::Ref(object) if object.is_valid(self.objects) => Datum::object(object),
            Scalar::Ref(_) => Datum::Nil,
            Scalar::Class(class) if class.is_null() => Datum::Nil,
            Scalar::Freeform(freeform) => freeform_copy(freeform.value()?),
            other => match Value::from(other) {
                Value::Text(text) => {
                    self.vm.spend(text.len() / BYTES_PER_STEP)?;
                    Datum::Text(text)
                }
                _ => return Err(unsupported(ty)),
            },
        })
    }
}

fn parts(view: View<'_>) -> usize {
    1 + match view.read() {
        Content::Scalar(Scalar::Text(text)) => text.len() / (BYTES_PER_STEP / 4),
        Content::Option(Some(content)) => parts(content),
        Content::Adapted(proxy) => parts(proxy.view()),
        Content::List(items) => items.iter().map(parts).sum(),
        Content::Set(entries) | Content::Map(entries) => {
            let mut sum = 0;
            entries.for_each(|key, value| sum += parts(key) + parts(value));
            sum
        }
        Content::Struct(fields) | Content::Variant(_, _, fields) => {
            fields.iter().map(|(_, member)| parts(member)).sum()
        }
        _ => 0,
    }
}

/// The key under which a table has the member.
pub(crate) fn member_key(member: &PropertyInfo) -> Datum {
    let numbered = member.name().parse::<u32>().map(|at| Datum::Number(f64::from(at) + 1.0));
    numbered.unwrap_or_else(|_| Datum::Text(member.name().into()))
}

fn freeform_copy(value: &Value) -> Datum {
    let named = |(name, value): &(String, Value)| (Datum::Text(name.clone()), freeform_copy(value));
    match value {
        &Value::Bool(value) => Datum::Bool(value),
        &Value::Int(number) => Datum::Number(number as f64),
        &Value::F32(number) => Datum::Number(number.into()),
        &Value::F64(number) => Datum::Number(number),
        Value::Text(text) => Datum::Text(text.clone()),
        Value::Option(Some(content)) => freeform_copy(content),
        Value::List(items) => Datum::List(items.iter().map(freeform_copy).collect()),
        Value::Map(entries) => Datum::Table(
            entries.iter().map(|(key, value)| (freeform_copy(key), freeform_copy(value))).collect(),
        ),
        Value::Struct(members) => Datum::Table(members.iter().map(named).collect()),
        Value::Variant(name, members) if members.is_empty() => Datum::Text(name.clone()),
        Value::Variant(name, members) => {
            let name = (Datum::Text(VARIANT.into()), Datum::Text(name.clone()));
            Datum::Table(members.iter().map(named).chain([name]).collect())
        }
        _ => Datum::Nil,
    }
}

fn unsupported(ty: &TypeInfo) -> Fault {
    format!("scripts cannot use a `{ty:?}` in this way").into()
}

/// To properties.
impl Converter<'_> {
    pub(crate) fn build(self, ty: &'static TypeInfo, datum: &Datum) -> Result<OwnedValue, Fault> {
        OwnedValue::build(ty, |target| self.write(target, datum))
    }

    /// Writes over `target`. Members that a table leaves out keep their values.
    pub(crate) fn write(self, target: ViewMut<'_>, datum: &Datum) -> Result<(), Fault> {
        let ty = target.ty();
        self.vm.spend(1)?;
        let scalar = match (ty.kind(), datum) {
            (_, Datum::Place(place)) => {
                let source = self.objects.view(handle(place.object), &place.path)?;
                let copy = self.copy(source)?;
                // A clone also has the parts that a script cannot see.
                if std::ptr::eq(source.ty(), ty) {
                    target.assign(source);
                    return Ok(());
                }
                return self.write(target, &copy);
            }
            (Kind::Option(_), Datum::Nil) => return Ok(target.set_none()?),
            (Kind::Option(_), _) => return target.set_some(|content| self.write(content, datum)),
            (Kind::Bool, &Datum::Bool(value)) => Scalar::Bool(value),
            (Kind::F32, &Datum::Number(number)) => Scalar::F32(
                single(number).ok_or_else(|| format!("{number:e} is too large for an `f32`"))?,
            ),
            (Kind::F64, &Datum::Number(number)) => Scalar::F64(number),
            (Kind::String, &Datum::Number(seconds)) if ty.is_duration() => Scalar::F64(seconds),
            (Kind::Int { .. }, &Datum::Number(number)) => {
                Scalar::Int(whole_number(number).ok_or_else(|| mismatch(ty, datum))?)
            }
            (Kind::Char | Kind::String | Kind::Name | Kind::Soft(_), Datum::Text(text)) => {
                return Ok(target.set(Scalar::Text(&self.term(ty, text)?))?);
            }
            (Kind::Obj(_) | Kind::Weak(_), Datum::Nil) => Scalar::Ref(Obj::null()),
            (Kind::Obj(_) | Kind::Weak(_), &Datum::Object(object)) => {
                self.class_of(handle(object))?;
                return Ok(target.set_value(&Value::Ref(handle(object)), self.objects)?);
            }
            (Kind::Class(_), Datum::Nil) => Scalar::Class(Class::null()),
            (Kind::Class(_), Datum::Text(name)) => {
                return Ok(target.set_value(&Value::Text(name.clone()), self.objects)?);
            }
            (Kind::Struct([]), Datum::Nil) => return Ok(()),
            (Kind::Array(_, 3) | Kind::Struct([_, _, _]), Datum::Vector(parts)) => {
                let parts = parts.map(|part| Datum::Number(part.into()));
                return self.write(target, &Datum::List(parts.into()));
            }
            (kind, Datum::List(_) | Datum::Table(_) | Datum::Text(_)) => {
                return self.write_parts(target, kind, datum);
            }
            _ => return Err(mismatch(ty, datum)),
        };
        Ok(target.set(scalar)?)
    }

    fn write_parts(self, target: ViewMut<'_>, kind: Kind, datum: &Datum) -> Result<(), Fault> {
        let ty = target.ty();
        match (kind, datum) {
            (Kind::Array(_, len), Datum::List(items)) if items.len() != len => {
                Err(format!("expected {len} elements, found {}", items.len()).into())
            }
            (Kind::Array(..) | Kind::List(_) | Kind::Set(_), Datum::List(items)) => target
                .set_items(|list| {
                    items.iter().zip(1..).try_for_each(|(item, at)| {
                        list.push(|element| inside(at, self.write(element, item)))
                    })
                }),
            (Kind::List(_), Datum::Table(all)) => {
                let items = self.with_holes(all)?.ok_or_else(|| mismatch(ty, datum))?;
                self.write_parts(target, kind, &Datum::List(items))
            }
            (Kind::Map(..), Datum::List(_) | Datum::Table(_)) => target.set_items(|map| {
                entries(datum).try_for_each(|(key, value)| {
                    map.insert(|new_key, new_value| {
                        self.write(new_key, &key)?;
                        self.write(new_value, value)
                    })
                })
            }),
            (Kind::Struct(members), Datum::List(items)) if items.len() == members.len() => target
                .set_fields(|fields| {
                    let mut parts = items.iter().zip(members).enumerate();
                    parts.try_for_each(|(at, (item, member))| {
                        inside(member.name(), self.write(fields.field(at), item))
                    })
                }),
            (Kind::Struct(members), Datum::List(_) | Datum::Table(_)) => {
                target.set_fields(|fields| self.write_members(fields, members, entries(datum)))
            }
            (Kind::Enum(variants), Datum::Text(name)) => {
                target.set_variant(variant_position(variants, name)?, |_| Ok(()))
            }
            (Kind::Enum(variants), Datum::Table(all)) => {
                let is_name = |key: &Datum| matches!(key, Datum::Text(key) if key == VARIANT);
                let Some((_, Datum::Text(name))) = all.iter().find(|(key, _)| is_name(key)) else {
                    return Err(format!("a table for a `{ty:?}` needs a `{VARIANT}`").into());
                };
                let at = variant_position(variants, name)?;
                let given = entries(datum).filter(|(key, _)| !is_name(key));
                target.set_variant(at, |fields| {
                    self.write_members(fields, variants[at].fields(), given)
                })
            }
            _ => Err(mismatch(ty, datum)),
        }
    }

    /// The elements of a list that has nil among them, as one of objects does once some are destroyed.
    /// `None` if a key is no position.
    fn with_holes(self, entries: &[(Datum, Datum)]) -> Result<Option<Vec<Datum>>, Fault> {
        let mut items = Vec::new();
        for (key, value) in entries {
            let position = if let Datum::Number(key) = *key { whole_number(key) } else { None };
            let Some(at) = position.and_then(|position| usize::try_from(position - 1).ok()) else {
                return Ok(None);
            };
            self.vm.spend(at.saturating_sub(items.len()))?;
            items.resize(items.len().max(at + 1), Datum::Nil);
            items[at] = value.clone();
        }
        Ok(Some(items))
    }

    fn write_members<'d>(
        self,
        fields: &mut FieldsMut<'_>,
        members: &[PropertyInfo],
        mut given: impl Iterator<Item = (Datum, &'d Datum)>,
    ) -> Result<(), Fault> {
        given.try_for_each(|(key, value)| {
            let at = member_position(members, &key)?;
            inside(members[at].name(), self.write(fields.field(at), value))
        })
    }

    /// Checks text that has to name something, such as a tag or a row.
    fn term(self, ty: &TypeInfo, text: &str) -> Result<String, Fault> {
        match ty.attribute::<Vocabulary>().map(|vocabulary| (vocabulary.0)(self.objects, text)) {
            None | Some(Term::Known) => Ok(text.into()),
            Some(Term::Renamed(text)) => Ok(text),
            Some(Term::Unknown(reason) | Term::Refused(reason)) => Err(reason.into()),
        }
    }
}

impl<'a> Converter<'a> {
    pub(crate) fn class_of(self, object: Obj) -> Result<&'a uclass_core::ClassInfo, Fault> {
        let gone = "the object has been destroyed; ask `is_valid()` before using one that was kept";
        Ok(self.objects.class_info_of(object).ok_or(gone)?)
    }
}

/// The keys and values of a table.
fn entries(table: &Datum) -> impl Iterator<Item = (Datum, &Datum)> {
    let (items, pairs) = match table {
        Datum::List(items) => (&items[..], &[][..]),
        Datum::Table(pairs) => (&[][..], &pairs[..]),
        _ => (&[][..], &[][..]),
    };
    let numbered = (1_u32..).map(|at| Datum::Number(at.into())).zip(items);
    numbered.chain(pairs.iter().map(|(key, value)| (key.clone(), value)))
}

fn variant_position(variants: &[VariantInfo], name: &str) -> Result<usize, Fault> {
    let fits = |variant: &VariantInfo| variant.name() == name || variant.aliases().contains(&name);
    variants.iter().position(fits).ok_or_else(|| {
        let hint = did_you_mean(name, variants.iter().map(VariantInfo::name));
        format!("there is no variant `{name}`{hint}").into()
    })
}

fn mismatch(ty: &TypeInfo, datum: &Datum) -> Fault {
    format!("expected `{ty:?}`, found {}", datum.describe()).into()
}

/// Puts the name of a part before its fault.
pub(crate) fn inside<T>(
    part: impl std::fmt::Display,
    outcome: Result<T, Fault>,
) -> Result<T, Fault> {
    outcome.map_err(|fault| format!("`{part}`: {fault}").into())
}
