//! Borrowed and owned values whose type is known only at run time.
//!
//! Invariants:
//! 1. A `View`, `ValueMut`, `Run` or `RunMut` points at initialised values of exactly the type that its
//!    `TypeInfo` describes, borrowed as `&` or `&mut` would be for its lifetime.
//! 2. A `TypeInfo`'s `id`, `size`, `ops` and `default` all belong to one type: `Type<T>` sets them.
//! 3. Each field of a `Shape::Struct` lies at its offset, aligned, with its type, and any value of
//!    that type may be written there. Only `struct_type` makes that shape.
//! 4. A `Shape::Handle` type is a transparent wrapper of `RawHandle`. Only `handle_type` makes it.
//! 5. A `SequenceKind::Array` is a Rust array of its item's type. Only `[T; N]` has that kind.
//! 6. A type that has a `number` is the one `IsNumber` with that, and is `Pod`. So, by 3 and 5, one with a
//!    `plain_size` has no padding, and any bytes are a value of it.
//!
//! Every other shape reaches its parts through checked downcasts, in safe code.

#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::Any;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use super::aggregate::{Assemble, assemble};
use super::number::IsNumber;
use super::{Property, PropertyInfo, SequenceKind, Shape, Type, TypeInfo};
use crate::handle::RawHandle;
use crate::{Class, Interface, Obj, Object, UClass, UInterface, Weak};

/// Describes a struct.
///
/// # Safety
/// Each of `fields` must give the offset and the type of a distinct, aligned field of `T`.
#[doc(hidden)]
pub const unsafe fn struct_type<T: Assemble + Clone + Send + Sync + 'static>(
    fields: &'static [PropertyInfo],
    default: Option<fn() -> T>,
) -> Type<T> {
    Type::new(Shape::Struct { fields, assemble: assemble::<T> }).with_default(default)
}

/// Only for the handle types below (4).
const fn handle_type<H: Property + Default, T: UClass>(weak: bool) -> Type<H> {
    Type::new(Shape::Handle { weak, class: Class::native::<T> }).with_default(Some(H::default))
}

impl<T: UClass> Property for Obj<T> {
    const TYPE: Type<Self> = handle_type::<Self, T>(false);
}

impl<T: UClass> Property for Weak<T> {
    const TYPE: Type<Self> = handle_type::<Self, T>(true);
}

impl<I: ?Sized + UInterface> Property for Interface<I> {
    const TYPE: Type<Self> = {
        let mut ty = handle_type::<Self, Object>(false);
        ty.info.is_implemented_by = Some(crate::ClassInfo::implements::<I>);
        ty
    };
}

impl<T> Type<T> {
    /// The bound is what (6) relies on.
    pub(super) const fn number_type(mut self) -> Self
    where
        T: IsNumber,
    {
        self.info.number = Some(T::NUMBER);
        self
    }
}

impl TypeInfo {
    /// The size of a type that is *plain*: an integer, a float, or an array or a struct that holds
    /// plain types and nothing else, not even padding. Such values can be moved as bytes.
    #[inline]
    pub fn plain_size(&self) -> Option<usize> {
        (self.number.is_some() || self.is_plain_aggregate()).then_some(self.size)
    }

    fn is_plain_aggregate(&self) -> bool {
        match self.shape {
            Shape::Struct { fields, .. } => {
                fields.iter().map(|field| field.ty().plain_size()).sum::<Option<usize>>()
                    == Some(self.size)
            }
            Shape::Sequence { kind: SequenceKind::Array(_), item, .. } => {
                item().plain_size().is_some()
            }
            _ => false,
        }
    }

    /// For a handle or an `Option` of one, which is a single word: whether it is weak.
    #[inline]
    pub(crate) fn as_handle_word(&self) -> Option<bool> {
        let shape = match self.shape {
            Shape::Sequence { kind: SequenceKind::Option, item, .. } => item().shape,
            shape => shape,
        };
        match shape {
            Shape::Handle { weak, .. } => Some(weak),
            _ => None,
        }
    }
}

/// What every property type can do.
pub(super) trait ValueOps: Sync {
    fn type_name(&self) -> &'static str;
    fn clone_value(&self, value: View<'_>) -> OwnedValue;
    fn assign(&self, target: ValueMut<'_>, source: View<'_>);
    fn swap(&self, a: ValueMut<'_>, b: ValueMut<'_>);
    fn layout(&self) -> Layout;
    fn needs_drop(&self) -> bool;
    /// # Safety
    /// `target` must be room for a value of this type.
    unsafe fn clone_to(&self, value: View<'_>, target: NonNull<u8>);
    /// # Safety
    /// `value` must be of this type, and is not used again.
    unsafe fn drop_in_place(&self, value: NonNull<u8>);
}

struct Typed<T>(PhantomData<fn() -> T>);

pub(super) const fn value_ops<T: Clone + Send + Sync + 'static>() -> &'static dyn ValueOps {
    &Typed::<T>(PhantomData)
}

impl<T: Clone + Send + Sync + 'static> ValueOps for Typed<T> {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<T>()
    }

    fn clone_value(&self, value: View<'_>) -> OwnedValue {
        OwnedValue::new(value.expect::<T>().clone(), value.ty)
    }

    fn assign(&self, target: ValueMut<'_>, source: View<'_>) {
        *target.expect::<T>() = source.expect::<T>().clone();
    }

    fn swap(&self, a: ValueMut<'_>, b: ValueMut<'_>) {
        std::mem::swap(a.expect::<T>(), b.expect::<T>());
    }

    fn layout(&self) -> Layout {
        Layout::new::<T>()
    }

    fn needs_drop(&self) -> bool {
        std::mem::needs_drop::<T>()
    }

    unsafe fn clone_to(&self, value: View<'_>, target: NonNull<u8>) {
        // SAFETY: as the caller promises.
        unsafe { target.cast().write(value.expect::<T>().clone()) }
    }

    unsafe fn drop_in_place(&self, value: NonNull<u8>) {
        // SAFETY: as the caller promises.
        unsafe { value.cast::<T>().drop_in_place() }
    }
}

/// A `fn() -> T` with `T` erased.
#[derive(Clone, Copy)]
pub(super) struct DefaultFn {
    function: fn(),
    call: unsafe fn(fn(), &'static TypeInfo) -> OwnedValue,
}

impl DefaultFn {
    pub(super) const fn new<T: Send + Sync + 'static>(function: Option<fn() -> T>) -> Option<Self> {
        unsafe fn call<T: Send + Sync + 'static>(
            erased: fn(),
            ty: &'static TypeInfo,
        ) -> OwnedValue {
            // SAFETY: `new` pairs this instance of `call` with a pointer of this type.
            OwnedValue::new(unsafe { std::mem::transmute::<fn(), fn() -> T>(erased) }(), ty)
        }
        let Some(function) = function else { return None };
        // SAFETY: function pointers share one layout, and this one is called only as what it was.
        let function = unsafe { std::mem::transmute::<fn() -> T, fn()>(function) };
        Some(DefaultFn { function, call: call::<T> })
    }

    pub(super) fn call(self, ty: &'static TypeInfo) -> OwnedValue {
        // SAFETY: the two were paired by `new`.
        unsafe { (self.call)(self.function, ty) }
    }
}

impl TypeInfo {
    /// The default without a box, if this describes `T` and [`TypeInfo::has_blank`].
    #[inline]
    pub(super) fn blank<T: 'static>(&self) -> Option<T> {
        let default = self.default.filter(|_| self.is::<T>() && self.has_blank())?;
        // SAFETY: the function belongs to the type that this describes (2), which is `T`.
        Some(unsafe { std::mem::transmute::<fn(), fn() -> T>(default.function) }())
    }
}

#[cold]
#[track_caller]
fn mismatch(ty: &TypeInfo) -> ! {
    panic!("reflection was given a value that is not a `{ty:?}`")
}

/// A borrowed value of any property type, from [`Objects::view`](crate::Objects::view).
///
/// ```
/// # use uclass_core::extend::{Content, Scalar, View};
/// fn sum(view: View<'_>) -> f64 {
///     match view.read() {
///         Content::Scalar(Scalar::F64(number)) => number,
///         Content::List(items) => items.iter().map(sum).sum(),
///         Content::Struct(fields) => fields.iter().map(|(_, member)| sum(member)).sum(),
///         _ => 0.0,
///     }
/// }
///
/// assert_eq!(sum(View::of(&(1.5, vec![2.0, 3.0]))), 6.5);
/// ```
#[derive(Clone, Copy)]
pub struct View<'a> {
    ptr: NonNull<u8>,
    ty: &'static TypeInfo,
    borrow: PhantomData<&'a ()>,
}

impl<'a> View<'a> {
    /// # Safety
    /// Invariant 1 must hold.
    #[inline]
    pub(crate) unsafe fn from_raw(ptr: NonNull<u8>, ty: &'static TypeInfo) -> Self {
        View { ptr, ty, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn new(value: &'a dyn Any, ty: &'static TypeInfo) -> Self {
        if value.type_id() != ty.id {
            mismatch(ty)
        }
        View { ptr: NonNull::from(value).cast(), ty, borrow: PhantomData }
    }

    /// The value's type.
    #[inline]
    pub fn ty(self) -> &'static TypeInfo {
        self.ty
    }

    /// The value, if it is a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: the value is a `T` (1, 2).
        self.ty.is::<T>().then(|| unsafe { self.ptr.cast().as_ref() })
    }

    #[inline]
    pub(super) fn expect<T: 'static>(self) -> &'a T {
        self.downcast().unwrap_or_else(|| mismatch(self.ty))
    }

    /// As `expect`. Where the type's `number` has just been matched, its check costs nothing.
    #[inline(always)]
    pub(super) fn number<N: IsNumber>(self) -> N {
        if self.ty.number != Some(N::NUMBER) {
            mismatch(self.ty)
        }
        // SAFETY: the value is an `N` (1, 6).
        unsafe { self.ptr.cast().read() }
    }

    /// Its memory, in the machine's byte order, if its type is [plain](TypeInfo::plain_size). The
    /// order of a struct's members there is the compiler's choice.
    #[inline]
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        Run { first: self, len: 1 }.as_bytes()
    }

    /// A clone of the value.
    pub fn to_owned_value(self) -> OwnedValue {
        self.ty.ops.clone_value(self)
    }

    /// The member at `index` of a struct.
    #[inline]
    pub(crate) fn member(self, index: usize) -> View<'a> {
        let Shape::Struct { fields, .. } = self.ty.shape else { mismatch(self.ty) };
        // SAFETY: the field is there (3), and shares the borrow.
        unsafe { Self::from_raw(self.ptr.add(fields[index].decl.offset), fields[index].ty()) }
    }

    /// The elements, if this is an array.
    #[inline]
    pub(super) fn as_array(self) -> Option<Run<'a>> {
        let Shape::Sequence { kind: SequenceKind::Array(len), item, .. } = self.ty.shape else {
            return None;
        };
        // They start where the array does (5).
        Some(Run { first: View { ty: item(), ..self }, len })
    }

    /// The bits of a strong or weak handle.
    #[inline]
    pub(crate) fn handle(self) -> RawHandle {
        let Shape::Handle { .. } = self.ty.shape else { mismatch(self.ty) };
        // SAFETY: the value is a `RawHandle` (4).
        unsafe { self.ptr.cast().read() }
    }
}

/// An exclusive borrow of a property value.
pub(crate) struct ValueMut<'a> {
    shared: View<'a>,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> ValueMut<'a> {
    /// # Safety
    /// Invariant 1 must hold.
    #[inline]
    pub(crate) unsafe fn from_raw(ptr: NonNull<u8>, ty: &'static TypeInfo) -> Self {
        ValueMut { shared: View { ptr, ty, borrow: PhantomData }, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn new(value: &'a mut dyn Any, ty: &'static TypeInfo) -> Self {
        if (*value).type_id() != ty.id {
            mismatch(ty)
        }
        // SAFETY: the type was just checked, and the borrow is `value`'s.
        unsafe { Self::from_raw(NonNull::from(value).cast(), ty) }
    }

    #[inline]
    pub(crate) fn ty(&self) -> &'static TypeInfo {
        self.shared.ty
    }

    #[inline]
    pub(crate) fn as_ref(&self) -> View<'_> {
        self.shared
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut { shared: self.shared, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn downcast<T: 'static>(self) -> Option<&'a mut T> {
        // SAFETY: the value is a `T` (1, 2), and `self` is consumed.
        self.ty().is::<T>().then(|| unsafe { self.shared.ptr.cast().as_mut() })
    }

    #[inline]
    pub(super) fn expect<T: 'static>(self) -> &'a mut T {
        let ty = self.ty();
        self.downcast().unwrap_or_else(|| mismatch(ty))
    }

    /// See [`View::number`].
    #[inline(always)]
    pub(super) fn set_number<N: IsNumber>(self, number: N) {
        self.shared.number::<N>();
        // SAFETY: the value is an `N`, as was just checked, and is borrowed exclusively (1).
        unsafe { self.shared.ptr.cast().write(number) }
    }

    /// Its memory, if its type is plain.
    #[inline]
    pub(super) fn into_bytes(self) -> Option<&'a mut [u8]> {
        RunMut(Run { first: self.shared, len: 1 }, PhantomData).into_bytes()
    }

    /// Overwrites this with a clone of `source`.
    #[inline]
    pub(crate) fn assign(self, source: View<'_>) {
        self.ty().ops.assign(self, source);
    }

    /// Exchanges two values of one type. It runs no user code, so it cannot fail halfway.
    #[inline]
    pub(crate) fn swap(self, other: &mut OwnedValue) {
        self.ty().ops.swap(self, other.as_mut());
    }

    #[inline]
    pub(crate) fn member(self, index: usize) -> ValueMut<'a> {
        ValueMut { shared: self.shared.member(index), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn handle(self) -> &'a mut RawHandle {
        let Shape::Handle { .. } = self.ty().shape else { mismatch(self.ty()) };
        // SAFETY: the value is a `RawHandle` (4), and any bits make a valid typed handle.
        unsafe { self.shared.ptr.cast().as_mut() }
    }
}

/// A shared borrow of adjacent values of one type.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    first: View<'a>,
    len: usize,
}

impl<'a> Run<'a> {
    #[inline]
    pub(super) fn new<T: 'static>(items: &'a [T], ty: &'static TypeInfo) -> Self {
        if !ty.is::<T>() {
            mismatch(ty)
        }
        let first = View { ptr: NonNull::from(items).cast(), ty, borrow: PhantomData };
        Run { first, len: items.len() }
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// At most `limit` of them, from position `start` on.
    #[inline]
    pub(super) fn slice(self, start: usize, limit: usize) -> Self {
        let start = start.min(self.len);
        // SAFETY: that is inside the slice or just past it, and the stride is the type's size (2).
        let ptr = unsafe { self.first.ptr.add(start * self.first.ty.size) };
        Run { first: View { ptr, ..self.first }, len: limit.min(self.len - start) }
    }

    #[inline]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = View<'a>> + Clone {
        // SAFETY: the index is inside the slice, whose stride is the type's size (2).
        (0..self.len).map(move |index| unsafe {
            View::from_raw(self.first.ptr.add(index * self.first.ty.size), self.first.ty)
        })
    }

    /// Their memory, if their type is plain.
    #[inline]
    pub(super) fn as_bytes(self) -> Option<&'a [u8]> {
        let size = self.first.ty.plain_size()? * self.len;
        // SAFETY: the values lie side by side (1), and all their bytes are initialised (6).
        Some(unsafe { slice::from_raw_parts(self.first.ptr.as_ptr(), size) })
    }

    /// The items and whether they are weak, if each is a handle or an `Option` of one.
    #[inline]
    pub(crate) fn as_handle_words(self) -> Option<(&'a [Option<RawHandle>], bool)> {
        let weak = self.first.ty.as_handle_word()?;
        // SAFETY: both are laid out as `Option<RawHandle>`, a transparent `NonZeroU64` (4).
        Some((unsafe { slice::from_raw_parts(self.first.ptr.cast().as_ptr(), self.len) }, weak))
    }
}

/// An exclusive borrow of adjacent values of one type. It yields each once.
pub(crate) struct RunMut<'a>(Run<'a>, PhantomData<&'a mut ()>);

impl<'a> RunMut<'a> {
    #[inline]
    pub(super) fn new<T: 'static>(items: &'a mut [T], ty: &'static TypeInfo) -> Self {
        let (mut run, items) = (Run::new::<T>(&[], ty), NonNull::from(items));
        (run.first.ptr, run.len) = (items.cast(), items.len());
        RunMut(run, PhantomData)
    }

    /// The elements of an array, and none of anything else.
    #[inline]
    pub(super) fn of_array(array: ValueMut<'a>) -> Self {
        RunMut(array.shared.as_array().unwrap_or(Run { first: array.shared, len: 0 }), PhantomData)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len
    }

    /// The handles that are there. Each item must be a handle or an `Option` of one.
    #[inline]
    pub(crate) fn into_handles(self) -> impl Iterator<Item = &'a mut RawHandle> {
        let Run { first, len } = self.0;
        if first.ty.as_handle_word().is_none() {
            mismatch(first.ty)
        }
        // SAFETY: both are laid out as `Option<RawHandle>` (4), and `self` is consumed. The caller cannot
        // make one `None`, which a plain handle could not hold.
        let words: &mut [Option<RawHandle>] =
            unsafe { slice::from_raw_parts_mut(first.ptr.cast().as_ptr(), len) };
        words.iter_mut().flatten()
    }

    /// Splits off the first `count`, if there are that many.
    #[inline]
    pub(super) fn split_off(&mut self, count: usize) -> Option<RunMut<'a>> {
        let front = (count <= self.0.len).then(|| self.0.slice(0, count))?;
        self.0 = self.0.slice(count, usize::MAX);
        Some(RunMut(front, PhantomData))
    }

    /// Their memory, if their type is plain.
    #[inline]
    pub(super) fn into_bytes(self) -> Option<&'a mut [u8]> {
        let size = self.0.first.ty.plain_size()? * self.0.len;
        // SAFETY: they have no padding, any bytes are values of their type (6), and `self` is consumed.
        Some(unsafe { slice::from_raw_parts_mut(self.0.first.ptr.as_ptr(), size) })
    }
}

impl<'a> Iterator for RunMut<'a> {
    type Item = ValueMut<'a>;

    #[inline]
    fn next(&mut self) -> Option<ValueMut<'a>> {
        Some(ValueMut { shared: self.split_off(1)?.0.first, borrow: PhantomData })
    }
}

/// An owned value of any property type.
pub struct OwnedValue {
    value: Box<dyn Any + Send + Sync>,
    ty: &'static TypeInfo,
}

impl OwnedValue {
    pub(crate) fn new<T: Send + Sync + 'static>(value: T, ty: &'static TypeInfo) -> Self {
        if !ty.is::<T>() {
            mismatch(ty)
        }
        OwnedValue { value: Box::new(value), ty }
    }

    /// Borrows it.
    #[inline]
    pub fn view(&self) -> View<'_> {
        // SAFETY: `new` checked the type, and the borrow is `self`'s.
        unsafe { View::from_raw(NonNull::from(&*self.value).cast(), self.ty) }
    }

    #[inline]
    pub(crate) fn as_mut(&mut self) -> ValueMut<'_> {
        // SAFETY: as in `view`.
        unsafe { ValueMut::from_raw(NonNull::from(&mut *self.value).cast(), self.ty) }
    }

    /// The value itself.
    ///
    /// # Panics
    /// If it is no `T`.
    pub fn into_inner<T: 'static>(self) -> T {
        *self.value.downcast().unwrap_or_else(|_| mismatch(self.ty))
    }
}

impl Clone for OwnedValue {
    fn clone(&self) -> Self {
        self.view().to_owned_value()
    }
}

impl<T: Property> Property for Range<T> {
    const TYPE: Type<Self> = {
        let fields = const {
            let end = super::PropertyDecl { ty: TypeInfo::of::<T>, ..super::PropertyDecl::BLANK };
            &[
                super::property(super::PropertyDecl {
                    name: "start",
                    offset: offset_of!(Self, start),
                    ..end
                }),
                super::property(super::PropertyDecl {
                    name: "end",
                    offset: offset_of!(Self, end),
                    ..end
                }),
            ]
        };
        // SAFETY: each offset and type comes from the range's own public field.
        unsafe { struct_type(fields, None) }.positional()
    };
}

impl<T: Property> Assemble for Range<T> {
    fn assemble(_: usize, parts: &mut super::Parts) -> Option<Self> {
        Some(parts.take()?..parts.take()?)
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt)*))*) => {$(
        impl<$($member: Property),*> Property for ($($member,)*) {
            // SAFETY: each offset and type comes from the tuple's own field.
            const TYPE: Type<Self> = unsafe {
                struct_type(const { &[$(super::property(super::PropertyDecl {
                    name: stringify!($index),
                    offset: offset_of!(Self, $index),
                    ty: TypeInfo::of::<$member>,
                    ..super::PropertyDecl::BLANK
                })),*] }, None)
            };
        }

        impl<$($member: Property),*> Assemble for ($($member,)*) {
            fn assemble(_: usize, _parts: &mut super::Parts) -> Option<Self> {
                Some(($(_parts.take::<$member>()?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
