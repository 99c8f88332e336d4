//! The strong handle.

use std::fmt;
use std::marker::PhantomData;

use super::{RawHandle, Root, Weak};
use crate::{Context, IsA, Object, UClass};

/// A handle to an object of class `T` or of a subclass: eight bytes, `Copy`, and null by default.
///
/// As a property it keeps its target alive and is redirected by instancing. Anywhere else it keeps
/// nothing alive (see [`Obj::root`]). Every access is checked, so a handle that outlives its object
/// is merely stale.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Door { open: bool }
///
/// let mut objects = Objects::new();
/// let door = objects.create::<Door>();
/// objects[door].open = true;
/// assert!(door.get(&objects).is_some_and(|door| door.open));
///
/// door.destroy(&mut objects);
/// assert!(door.get(&objects).is_none());
/// ```
#[doc(alias = "TObjectPtr")]
#[repr(transparent)]
pub struct Obj<T = Object> {
    pub(crate) raw: RawHandle,
    class: PhantomData<fn() -> T>,
}

super::by_value!(Obj, raw, Copy);

// Methods here shadow users' verbs of the same name, so whatever can be a method of `Objects` is.
impl<T> Obj<T> {
    #[inline]
    pub(crate) const fn from_raw(raw: RawHandle) -> Self {
        Obj { raw, class: PhantomData }
    }

    /// The handle that refers to nothing.
    #[inline]
    pub const fn null() -> Self {
        Obj::from_raw(RawHandle::NULL)
    }

    /// Whether this is the null handle. A stale handle is not null: see [`Obj::is_valid`].
    #[inline]
    pub const fn is_null(self) -> bool {
        self.raw.is_null()
    }

    /// The handle as a number, for a physics engine's user data or a foreign function. Null is zero.
    ///
    /// It means something only to this store and this run, and keeps nothing alive.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.raw.to_public_bits()
    }

    /// The handle that [`Obj::to_bits`] gave these bits for. Any number is safe: every access checks
    /// that an object is there and is a `T`.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Obj::from_raw(RawHandle::from_public_bits(bits))
    }
}

impl<T: UClass> Obj<T> {
    /// Whether the object exists.
    #[inline]
    pub fn is_valid(self, cx: &(impl Context + ?Sized)) -> bool {
        self.get(cx).is_some()
    }

    /// The object, unless the handle is null or stale.
    #[inline]
    pub fn get(self, cx: &(impl Context + ?Sized)) -> Option<&T> {
        cx.objects().get(self)
    }

    /// The object, unless the handle is null or stale or the object is a template.
    #[inline]
    pub fn get_mut(self, cx: &mut (impl Context + ?Sized)) -> Option<&mut T> {
        cx.objects_mut().get_mut(self)
    }

    /// The same handle, typed as a base class.
    #[inline]
    pub const fn upcast<B: UClass>(self) -> Obj<B>
    where
        T: IsA<B>,
    {
        Obj::from_raw(self.raw)
    }

    /// The same handle typed as `U`, if the object exists and is a `U`.
    #[inline]
    pub fn cast<U: UClass>(self, cx: &(impl Context + ?Sized)) -> Option<Obj<U>> {
        Some(Obj::from_raw(self.raw)).filter(|cast| cast.is_valid(cx))
    }

    /// A handle to the same object that does not keep it alive.
    #[inline]
    pub const fn downgrade(self) -> Weak<T> {
        Weak::from_raw(self.raw)
    }

    /// Keeps the object from being collected while the guard lives. It can still be destroyed.
    pub fn root(self, cx: &mut (impl Context + ?Sized)) -> Root<T> {
        Root::new(self, cx.objects_mut().store.add_root(self.raw))
    }

    /// Destroys the object and everything inside it, and tells whether that was accepted.
    ///
    /// [`Objects::try_destroy`](crate::Objects::try_destroy) gives the details, and the reason for
    /// a refusal.
    #[inline]
    pub fn destroy(self, cx: &mut (impl Context + ?Sized)) -> bool {
        cx.objects_mut().try_destroy(self).is_ok()
    }
}

impl<T: UClass> fmt::Debug for Obj<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Obj<{}>({:?})", T::__native().name(), self.raw)
    }
}
