//! Writing a value of any property type in place.
//!
//! A new element of a list may be of a type with no default to start from. So a [`ViewMut`] can also
//! stand for a value that is yet to be made, and the same calls make it from its parts.

mod fields;
mod items;

use std::fmt;

pub use fields::FieldsMut;
pub use items::ItemsMut;
use items::refill;

use super::{Misfit, OwnedValue, Scalar, SequenceKind, Shape, TypeInfo, ValueMut, View};
use crate::Name;

/// A value of any property type, borrowed for writing. Ask [`TypeInfo::kind`] which method fits.
///
/// The methods look through boxes and adapters. One that fails may leave the value half written; see
/// [`Objects::view_mut`](crate::Objects::view_mut) for writing all or nothing.
///
/// ```
/// # use uclass_core::{TypeInfo, extend::{Misfit, OwnedValue, Scalar}};
/// let scores = OwnedValue::build(TypeInfo::of::<Vec<u16>>(), |list| {
///     list.set_items(|items| (1..=3).try_for_each(|n| items.push(|item| item.set(Scalar::Int(n)))))
/// })?;
/// assert_eq!(scores.view().downcast::<Vec<u16>>(), Some(&vec![1, 2, 3]));
/// # Ok::<(), Misfit>(())
/// ```
pub struct ViewMut<'a>(Place<'a>);

enum Place<'a> {
    Existing(ValueMut<'a>),
    /// A value of that type is to be made, and left there.
    Missing(&'static TypeInfo, &'a mut Option<OwnedValue>),
}

/// A caller's closure without its type of error, which `erased` keeps aside.
pub(crate) type Fill<'f> = &'f mut dyn FnMut(ViewMut<'_>) -> Filled;
/// The error is `None` if it is the caller's own.
pub(crate) type Filled<T = ()> = Result<T, Option<Box<Misfit>>>;

/// Lets code that is not generic run `write`.
#[inline]
fn erased<T, E: From<Misfit>>(
    write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    run: impl FnOnce(Fill<'_>) -> Filled<T>,
) -> Result<T, E> {
    let (mut write, mut error) = (Some(write), None);
    let filled = run(&mut |target| {
        write.take().map_or(Ok(()), |write| write(target)).map_err(|own| kept(&mut error, own))
    });
    filled.map_err(|misfit| reunite(misfit, error))
}

#[cold]
fn kept<E>(aside: &mut Option<E>, error: E) -> Option<Box<Misfit>> {
    *aside = Some(error);
    None
}

#[cold]
fn reunite<E: From<Misfit>>(misfit: Option<Box<Misfit>>, own: Option<E>) -> E {
    own.unwrap_or_else(|| (*misfit.expect("a failure has a cause")).into())
}

/// A new `T`, of the type `ty`, as `fill` writes it.
#[inline]
pub(super) fn make<T: 'static>(ty: &'static TypeInfo, fill: Fill<'_>) -> Filled<T> {
    match ty.blank::<T>() {
        Some(mut value) => fill(ViewMut::existing(ValueMut::new(&mut value, ty))).map(|()| value),
        None => make_owned(ty, fill).map(OwnedValue::into_inner),
    }
}

fn make_owned(ty: &'static TypeInfo, fill: Fill<'_>) -> Filled<OwnedValue> {
    let mut made = None;
    fill(ViewMut(Place::Missing(ty, &mut made)))?;
    made.map_or_else(|| default_of(ty), Ok).map_err(|misfit| Some(misfit.into()))
}

fn default_of(ty: &'static TypeInfo) -> Result<OwnedValue, Misfit> {
    ty.new_default().ok_or_else(|| format!("it is missing, and `{ty:?}` has no default").into())
}

#[cold]
pub(super) fn wrong_sort(ty: &TypeInfo, found: &str) -> Misfit {
    format!("expected `{ty:?}`, found {found}").into()
}

impl OwnedValue {
    /// A new value of the type `ty`. What `write` leaves out starts from its default.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if it leaves out something that has no default.
    pub fn build<E: From<Misfit>>(
        ty: &'static TypeInfo,
        write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    ) -> Result<OwnedValue, E> {
        erased(write, |fill| make_owned(ty, fill))
    }

    /// Borrows it for writing.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::existing(self.as_mut())
    }
}

impl<'a> ViewMut<'a> {
    #[inline]
    pub(crate) fn existing(value: ValueMut<'a>) -> Self {
        ViewMut(Place::Existing(value))
    }

    /// The value's type.
    #[inline]
    pub fn ty(&self) -> &'static TypeInfo {
        match &self.0 {
            Place::Existing(value) => value.ty(),
            Place::Missing(ty, _) => ty,
        }
    }

    /// The value, if it exists already and is a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a mut T> {
        if let Place::Existing(value) = self.0 { value.downcast() } else { None }
    }

    /// Makes the value a clone of `source`.
    ///
    /// # Panics
    /// If that has another type.
    #[inline]
    pub fn assign(self, source: View<'_>) {
        match self.0 {
            Place::Existing(value) => value.assign(source),
            Place::Missing(ty, room) => *room = Some(ty.ops.clone_value(source)),
        }
    }

    /// Exchanges the value with `other`, which runs no user code. One that is yet to be made becomes
    /// a clone.
    ///
    /// # Panics
    /// If that has another type.
    #[inline]
    pub fn swap(self, other: &mut OwnedValue) {
        match self.0 {
            Place::Existing(value) => value.swap(other),
            Place::Missing(..) => self.assign(other.view()),
        }
    }

    /// Sets a value without parts. Numbers convert when nothing is lost, and text fits every type
    /// that [`Value::Text`](crate::Value::Text) stands for but a class.
    ///
    /// It has no store to ask, so check yourself that a reference or a class is of the class that
    /// the [`Kind`](crate::Kind) names. One that is not acts as a stale one, and fails a save.
    ///
    /// # Errors
    /// If it does not fit the type, or is a new name past [the limit](Name::set_outside_limit).
    #[inline(always)]
    pub fn set(mut self, scalar: Scalar<'_>) -> Result<(), Misfit> {
        if let Place::Existing(value) = &mut self.0 {
            match (value.ty().number, value.ty().shape, scalar) {
                (_, Shape::Handle { .. }, Scalar::Ref(object)) => {
                    *value.reborrow().handle() = object.raw;
                    return Ok(());
                }
                (_, Shape::Scalar(ops), Scalar::Name(_)) => {
                    return ops.set(value.reborrow(), scalar);
                }
                (Some(number), ..) if number.set(value.reborrow(), scalar) => return Ok(()),
                _ => {}
            }
        }
        self.convert(scalar)
    }

    fn convert(self, scalar: Scalar<'_>) -> Result<(), Misfit> {
        self.unwrapped(|target| match (target.ty().shape, scalar) {
            (Shape::Scalar(ops), Scalar::Text(text)) if target.ty().is::<Name>() => {
                ops.set(target.or_default()?, Scalar::Name(Name::from_outside(text)?))
            }
            (Shape::Scalar(ops), _) => ops.set(target.or_default()?, scalar),
            (Shape::Handle { .. }, Scalar::Ref(object)) => {
                *target.or_default()?.handle() = object.raw;
                Ok(())
            }
            _ => Err(wrong_sort(target.ty(), scalar.sort())),
        })
    }

    /// Sets a [plain](TypeInfo::plain_size) value from its memory, as [`View::as_bytes`] gives that.
    ///
    /// # Errors
    /// If the type is not plain, or has another size.
    #[inline]
    pub fn set_bytes(self, bytes: &[u8]) -> Result<(), Misfit> {
        let ty = self.ty();
        let room = self.or_default()?.into_bytes().filter(|room| room.len() == bytes.len());
        room.ok_or_else(|| wrong_sort(ty, &format!("{} bytes", bytes.len())))?
            .copy_from_slice(bytes);
        Ok(())
    }

    /// Empties an `Option`.
    ///
    /// # Errors
    /// If it is no `Option`.
    #[inline]
    pub fn set_none(self) -> Result<(), Misfit> {
        self.unwrapped(|target| {
            let Shape::Sequence { kind: SequenceKind::Option, ops, .. } = target.ty().shape else {
                return Err(wrong_sort(target.ty(), "an option"));
            };
            ops.refill(target.or_default()?, &mut |_| {});
            Ok(())
        })
    }

    /// Has `write` change the content of an `Option`, which is made if there is none.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if it is no `Option`.
    #[inline]
    pub fn set_some<E: From<Misfit>>(
        self,
        write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.unwrapped(|target| {
            let Shape::Sequence { kind: SequenceKind::Option, item, ops } = target.ty().shape
            else {
                return Err(wrong_sort(target.ty(), "an option").into());
            };
            let mut option = target.or_default()?;
            let Some((content, is_new)) = ops.content_or_blank(option.reborrow(), item()) else {
                return refill(option, |items| items.push(write));
            };
            let outcome = write(ViewMut::existing(content));
            if outcome.is_err() && is_new {
                ops.refill(option, &mut |_| {});
            }
            outcome
        })
    }

    /// Has `write` change members of a struct or a tuple. The others keep their values.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if it is no struct, or is new and lacks a member that has no
    /// default.
    #[inline]
    pub fn set_fields<E: From<Misfit>>(
        self,
        write: impl FnOnce(&mut FieldsMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.set_members(None, write)
    }

    /// Makes an enum the variant at that position of [`Kind::Enum`](crate::Kind::Enum), and has `write`
    /// change its fields. Unless it was that variant already, they start from their defaults.
    ///
    /// # Errors
    /// As for [`ViewMut::set_fields`], and if there is no such variant.
    #[inline]
    pub fn set_variant<E: From<Misfit>>(
        self,
        variant: usize,
        write: impl FnOnce(&mut FieldsMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.set_members(Some(variant), write)
    }

    #[inline]
    fn set_members<E: From<Misfit>>(
        self,
        variant: Option<usize>,
        write: impl FnOnce(&mut FieldsMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.unwrapped(|target| {
            let mut fields = FieldsMut::open(target, variant)?;
            write(&mut fields)?;
            Ok(fields.close()?)
        })
    }

    /// Gives `write` what lies inside any boxes and adapters.
    #[inline]
    fn unwrapped<E: From<Misfit>>(
        self,
        write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.ty().shape {
            Shape::Proxy { .. } | Shape::Sequence { kind: SequenceKind::Boxed, .. } => {
                erased(write, |fill| self.unwrap(fill))
            }
            _ => write(self),
        }
    }

    fn unwrap(mut self, fill: Fill<'_>) -> Filled {
        let ty = self.ty();
        let new = match (ty.shape, &mut self.0) {
            (Shape::Proxy { proxy, ops }, place) => {
                let proxy = if let Place::Existing(value) = place {
                    let mut proxy = ops.proxy(value.as_ref());
                    proxy.view_mut().unwrap(fill).map(|()| proxy)
                } else {
                    make_owned(proxy(), &mut |inner| inner.unwrap(fill))
                };
                ops.restore(ty, proxy?).map_err(|reason| Some(Box::new(reason.into())))?
            }
            (Shape::Sequence { kind: SequenceKind::Boxed, item, ops }, place) => {
                if let Place::Existing(value) = place {
                    let content = value.reborrow().item(0).expect("a box holds one item");
                    return ViewMut::existing(content).unwrap(fill);
                }
                ops.collect(ty, vec![make_owned(item(), &mut |inner| inner.unwrap(fill))?])
            }
            _ => return fill(self),
        };
        self.put(new);
        Ok(())
    }

    fn put(self, mut new: OwnedValue) {
        match self.0 {
            Place::Existing(value) => value.swap(&mut new),
            Place::Missing(_, room) => *room = Some(new),
        }
    }

    #[inline]
    fn or_default(self) -> Result<ValueMut<'a>, Misfit> {
        match self.0 {
            Place::Existing(value) => Ok(value),
            Place::Missing(ty, room) => Ok(room.insert(default_of(ty)?).as_mut()),
        }
    }
}

impl fmt::Debug for ViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ViewMut").field(self.ty()).finish()
    }
}
