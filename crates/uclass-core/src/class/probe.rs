//! Asks at compile time whether a concrete type implements a trait.
//!
//! An inherent item exists only when its bound holds, and then shadows the item of [`Fallback`].

use std::marker::PhantomData;

use crate::Construct;
use crate::construct::Constructor;

#[derive(Debug)]
#[doc(hidden)]
pub struct Probe<T>(PhantomData<T>);

impl<T: Copy> Probe<T> {
    pub const PLAIN: bool = true;

    #[inline(always)]
    pub fn copy(value: &T) -> T {
        *value
    }
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T: Construct> Probe<T> {
    pub const CONSTRUCT: Option<Constructor> = Some(Constructor::of::<T>());
}

#[doc(hidden)]
pub trait Fallback<T> {
    const PLAIN: bool = false;
    const DEFAULT: Option<fn() -> T> = None;
    const CONSTRUCT: Option<Constructor> = None;

    #[inline(always)]
    fn copy(value: &T) -> T
    where
        T: Clone,
    {
        value.clone()
    }
}

impl<T> Fallback<T> for Probe<T> {}
