//! Writing a value of any property type in place.
//!
//! A new element of a list may be of a type with no default to start from. So a [`ViewMut`] can also
//! stand for a value that is yet to be made, and the same calls make it from its parts.

use std::fmt;

use super::erased::RunMut;
use super::sequence::Growing;
use super::{
    Misfit, OwnedValue, Parts, PropertyInfo, Scalar, SequenceKind, Shape, TypeInfo, ValueMut, View,
};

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
    /// the [`Kind`](crate::Kind) names. One that is not acts as a stale one.
    ///
    /// # Errors
    /// If it does not fit the type.
    #[inline(always)]
    pub fn set(mut self, scalar: Scalar<'_>) -> Result<(), Misfit> {
        if let Place::Existing(value) = &mut self.0 {
            match (value.ty().number, value.ty().shape, scalar) {
                (_, Shape::Handle { .. }, Scalar::Ref(object)) => {
                    *value.reborrow().handle() = object.raw;
                    return Ok(());
                }
                (Some(number), ..) if number.set(value.reborrow(), scalar) => return Ok(()),
                _ => {}
            }
        }
        self.convert(scalar)
    }

    fn convert(self, scalar: Scalar<'_>) -> Result<(), Misfit> {
        self.unwrapped(|target| match (target.ty().shape, scalar) {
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
            let Shape::Sequence { kind: SequenceKind::Option, .. } = target.ty().shape else {
                return Err(wrong_sort(target.ty(), "an option").into());
            };
            let mut option = target.or_default()?;
            match option.reborrow().item(0) {
                Some(content) => write(ViewMut::existing(content)),
                None => refill(option, |items| items.push(write)),
            }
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

    /// Empties a list, a set or a map, and has `write` fill it. In an array it writes over the
    /// elements from the first on, and the rest keep their values.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if it is none of those.
    #[inline]
    pub fn set_items<E: From<Misfit>>(
        self,
        write: impl FnOnce(&mut ItemsMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.unwrapped(|target| match target.ty().shape {
            Shape::Sequence { kind: SequenceKind::List, .. } => refill(target.or_default()?, write),
            Shape::Sequence { kind: SequenceKind::Array(len), item, ops } => {
                let (ty, mut made) = (target.ty(), Vec::new());
                if matches!(target.0, Place::Existing(_)) || ty.has_blank() {
                    return write(&mut ItemsMut(
                        item(),
                        Sink::Array(RunMut::of_array(target.or_default()?)),
                    ));
                }
                write(&mut ItemsMut(item(), Sink::NewArray(&mut made, len)))?;
                while made.len() < len {
                    let at = made.len();
                    made.push(default_of(item()).map_err(|misfit| misfit.in_element(at, &at))?);
                }
                target.put(ops.collect(ty, made));
                Ok(())
            }
            Shape::Keyed { key, ops, .. } => {
                let mut map = target.or_default()?;
                ops.clear(map.reborrow());
                write(&mut ItemsMut(key(), Sink::Keyed(map)))
            }
            _ => Err(wrong_sort(target.ty(), "a list").into()),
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

/// Empties a list or an option, and has `write` fill it.
#[inline]
fn refill<E>(
    list: ValueMut<'_>,
    write: impl FnOnce(&mut ItemsMut<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let Shape::Sequence { item, ops, .. } = list.ty().shape else { unreachable!("callers check") };
    let (mut write, mut outcome) = (Some(write), Ok(()));
    ops.refill(list, &mut |items| {
        if let Some(write) = write.take() {
            outcome = write(&mut ItemsMut(item(), Sink::List(items)));
        }
    });
    outcome
}

/// The members of a struct or a variant that is being written.
pub struct FieldsMut<'a> {
    target: ViewMut<'a>,
    variant: usize,
    fields: &'static [PropertyInfo],
    /// The members so far, if some have no default to start from. Otherwise they are written in place.
    loose: Option<Vec<Option<OwnedValue>>>,
}

impl<'a> FieldsMut<'a> {
    /// The member at that position of the declaration, skipped fields apart.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn field(&mut self, index: usize) -> ViewMut<'_> {
        match (&mut self.loose, &mut self.target.0) {
            (None, Place::Existing(value)) => {
                ViewMut::existing(value.reborrow().field_as(index, &self.fields[index]))
            }
            (loose, _) => {
                let room = &mut loose.as_mut().expect("a missing value has loose members")[index];
                ViewMut(Place::Missing(self.fields[index].ty(), room))
            }
        }
    }

    #[inline]
    fn open(target: ViewMut<'a>, variant: Option<usize>) -> Result<Self, Misfit> {
        if let (Shape::Struct { fields, .. }, None, Place::Existing(_)) =
            (target.ty().shape, variant, &target.0)
        {
            return Ok(FieldsMut { target, variant: 0, fields, loose: None });
        }
        FieldsMut::open_other(target, variant)
    }

    fn open_other(mut target: ViewMut<'a>, variant: Option<usize>) -> Result<Self, Misfit> {
        let ty = target.ty();
        let (fields, variant) = match (ty.shape, variant) {
            (Shape::Struct { fields, .. }, None) => (fields, 0),
            (Shape::Enum { variants, .. }, Some(at)) if at < variants.len() => {
                (variants[at].fields(), at)
            }
            (_, None) => return Err(wrong_sort(ty, "a struct")),
            (_, Some(at)) => return Err(wrong_sort(ty, &format!("variant number {at}"))),
        };
        let can_start = || fields.iter().all(|field| field.ty().has_blank());
        let start = match (ty.shape, &mut target.0) {
            (Shape::Enum { ops, .. }, Place::Existing(value)) => {
                let is_ready = ops.variant(value.as_ref()) == variant
                    || can_start() && ops.set(value.reborrow(), variant, Parts::blank(fields));
                let loose = (!is_ready).then(|| fields.iter().map(|_| None).collect());
                return Ok(FieldsMut { target, variant, fields, loose });
            }
            _ if ty.has_blank() => ty.new_default(),
            _ => can_start().then(|| ty.assemble(variant, Parts::blank(fields))).flatten(),
        };
        Ok(match (start, target.0) {
            (Some(start), Place::Missing(_, room)) => {
                FieldsMut { target: room.insert(start).view_mut(), variant, fields, loose: None }
            }
            (_, place) => {
                let loose = Some(fields.iter().map(|_| None).collect());
                FieldsMut { target: ViewMut(place), variant, fields, loose }
            }
        })
    }

    #[inline]
    fn close(self) -> Result<(), Misfit> {
        if self.loose.is_some() { self.assemble() } else { Ok(()) }
    }

    fn assemble(self) -> Result<(), Misfit> {
        let members = self.loose.into_iter().flatten().zip(self.fields).map(|(given, field)| {
            let member = given.map_or_else(|| default_of(field.ty()), Ok);
            member.map_err(|misfit| misfit.inside(format_args!(".{}", field.name())))
        });
        let ty = self.target.ty();
        let made = ty.assemble(self.variant, Parts::new(members.collect::<Result<_, _>>()?));
        self.target
            .put(made.ok_or_else(|| format!("a skipped field of `{ty:?}` has no `Default`"))?);
        Ok(())
    }
}

/// An array, a list, a set or a map that is being filled.
pub struct ItemsMut<'a>(&'static TypeInfo, Sink<'a>);

enum Sink<'a> {
    List(&'a mut dyn Growing),
    /// The elements that are yet to be written.
    Array(RunMut<'a>),
    /// The elements so far of an array that has no default to start from, and its length.
    NewArray(&'a mut Vec<OwnedValue>, usize),
    Keyed(ValueMut<'a>),
}

impl ItemsMut<'_> {
    /// Makes room in a list for that many more elements. Do not pass on a number from untrusted input.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        if let Sink::List(list) = &mut self.1 {
            list.reserve(count);
        }
    }

    /// Has `write` give the next element of an array, a list or a set.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if an array is full or this is a map.
    #[inline]
    pub fn push<E: From<Misfit>>(
        &mut self,
        write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        erased(write, |fill| self.push_erased(fill))
    }

    /// As [`ItemsMut::push`] for each position up to `count`, but faster. It takes the memory for all of
    /// them first, so do not pass on a number from untrusted input.
    ///
    /// # Errors
    /// As for `push`. The elements from the one that failed on may be there as defaults.
    #[inline]
    pub fn push_many<E: From<Misfit>>(
        &mut self,
        count: usize,
        mut write: impl FnMut(usize, ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.grow(count) {
            Some(run) => {
                run.enumerate().try_for_each(|(at, item)| write(at, ViewMut::existing(item)))
            }
            None => (0..count).try_for_each(|at| self.push(|item| write(at, item))),
        }
    }

    /// The next `count` elements, if they can be written in place.
    #[inline]
    fn grow(&mut self, count: usize) -> Option<RunMut<'_>> {
        match &mut self.1 {
            Sink::List(list) => list.grow(self.0, count),
            Sink::Array(rest) => rest.split_off(count),
            Sink::NewArray(..) | Sink::Keyed(_) => None,
        }
    }

    #[inline]
    fn push_erased(&mut self, fill: Fill<'_>) -> Filled {
        const FULL: &str = "the array is full";
        let refuse = |reason: &str| Err(Some(Box::new(String::from(reason).into())));
        match &mut self.1 {
            Sink::List(list) => list.push(self.0, fill),
            Sink::Array(rest) => {
                rest.next().map_or_else(|| refuse(FULL), |next| fill(ViewMut::existing(next)))
            }
            Sink::NewArray(made, len) if made.len() < *len => {
                make_owned(self.0, fill).map(|element| made.push(element))
            }
            Sink::NewArray(..) => refuse(FULL),
            Sink::Keyed(set) if set.ty().is_set() => {
                set.ty().keyed_ops().insert(set.reborrow(), &mut |key, _| fill(key))
            }
            Sink::Keyed(_) => refuse("a map takes keys and values"),
        }
    }

    /// Appends to an array or a list the [plain](TypeInfo::plain_size) elements whose memory is `bytes`.
    /// If they are of another type, or do not fit, it does nothing and returns `false`.
    #[inline]
    #[must_use]
    pub fn push_bytes(&mut self, bytes: &[u8]) -> bool {
        let size = self.0.plain_size().filter(|&size| size > 0 && bytes.len().is_multiple_of(size));
        let room = size.and_then(|size| self.grow(bytes.len() / size)?.into_bytes());
        room.map(|room| room.copy_from_slice(bytes)).is_some()
    }

    /// Has `write` give a key and its value, and puts them into a map. They replace an equal key's.
    ///
    /// # Errors
    /// Those of `write`, after which nothing is inserted, and a [`Misfit`] if this is no map or set.
    pub fn insert<E: From<Misfit>>(
        &mut self,
        write: impl FnOnce(ViewMut<'_>, ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Sink::Keyed(map) = &mut self.1 else {
            return Err(Misfit::from(String::from("only a map takes keys and values")).into());
        };
        let (mut write, mut error) = (Some(write), None);
        let inserted = map.ty().keyed_ops().insert(map.reborrow(), &mut |key, value| {
            let written = write.take().map_or(Ok(()), |write| write(key, value));
            written.map_err(|own| kept(&mut error, own))
        });
        inserted.map_err(|misfit| reunite(misfit, error))
    }
}

impl fmt::Debug for ViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ViewMut").field(self.ty()).finish()
    }
}

impl fmt::Debug for FieldsMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FieldsMut").field(&self.fields).finish()
    }
}

impl fmt::Debug for ItemsMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ItemsMut").field(self.0).finish()
    }
}
