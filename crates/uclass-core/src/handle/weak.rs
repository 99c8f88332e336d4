//! The weak handle.

use std::fmt;
use std::marker::PhantomData;

use super::{Obj, RawHandle};
use crate::{Context, IsA, Object, UClass};

/// A handle that instancing redirects like an [`Obj`], but that does not keep its target alive.
#[doc(alias = "TWeakObjectPtr")]
#[repr(transparent)]
pub struct Weak<T = Object> {
    pub(crate) raw: RawHandle,
    class: PhantomData<fn() -> T>,
}

super::by_value!(Weak, raw, Copy);

impl<T> Weak<T> {
    #[inline]
    pub(crate) const fn from_raw(raw: RawHandle) -> Self {
        Weak { raw, class: PhantomData }
    }

    /// The handle that refers to nothing.
    #[inline]
    pub const fn null() -> Self {
        Weak::from_raw(RawHandle::NULL)
    }

    /// Whether this is the null handle. A stale handle is not null.
    #[inline]
    pub const fn is_null(self) -> bool {
        self.raw.is_null()
    }

    /// As [`Obj::to_bits`], and the same number for the same object.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.raw.to_public_bits()
    }

    /// As [`Obj::from_bits`].
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Weak::from_raw(RawHandle::from_public_bits(bits))
    }
}

impl<T: UClass> Weak<T> {
    /// A strong handle, if the object still exists.
    #[inline]
    pub fn upgrade(self, cx: &(impl Context + ?Sized)) -> Option<Obj<T>> {
        Some(Obj::from_raw(self.raw)).filter(|object| object.is_valid(cx))
    }

    /// The same handle, typed as a base class.
    #[inline]
    pub const fn upcast<B: UClass>(self) -> Weak<B>
    where
        T: IsA<B>,
    {
        Weak::from_raw(self.raw)
    }
}

impl<T: UClass> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weak<{}>({:?})", T::__native().name(), self.raw)
    }
}
