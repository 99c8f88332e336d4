//! Asks at compile time whether a concrete type implements a trait.
//!
//! An inherent item exists only when its bound holds, and then shadows the item of [`Fallback`].
//!
//! A trait of the user's can win over `Fallback`, so no answer is taken on trust. `PLAIN` is a
//! witness, `copy` and `DEFAULT` are safe functions of the right type, a `CONSTRUCT` checks the class
//! of its object, and so does each function in `METHODS` and `HOOKS`.

use std::marker::PhantomData;

use crate::construct::Constructor;
use crate::functions::{OneFamilyWithFunctions, OneUmethodsBlockWithFunctions};
use crate::{Construct, FunctionInfo};

#[derive(Debug)]
#[doc(hidden)]
pub struct Probe<T>(PhantomData<T>);

/// Says whether exactly `T` may be copied as bytes. Only a `T: Copy` has one that says yes.
#[derive(Debug)]
#[doc(hidden)]
pub struct Plain<T> {
    is_copy: bool,
    /// Invariant, because a type can be `Copy` while its supertype is not.
    of: PhantomData<fn(T) -> T>,
}

impl<T> Plain<T> {
    pub const fn is_copy(self) -> bool {
        self.is_copy
    }
}

impl<T: Copy> Probe<T> {
    pub const PLAIN: Plain<T> = Plain { is_copy: true, of: PhantomData };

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

impl<T: OneUmethodsBlockWithFunctions> Probe<T> {
    pub const METHODS: &'static [FunctionInfo] = T::FUNCTIONS;
}

impl<T: OneFamilyWithFunctions> Probe<T> {
    pub const HOOKS: &'static [FunctionInfo] = T::FUNCTIONS;
}

#[doc(hidden)]
pub trait Fallback<T> {
    const PLAIN: Plain<T> = Plain { is_copy: false, of: PhantomData };
    const DEFAULT: Option<fn() -> T> = None;
    const CONSTRUCT: Option<Constructor> = None;
    const METHODS: &'static [FunctionInfo] = &[];
    const HOOKS: &'static [FunctionInfo] = &[];

    #[inline(always)]
    fn copy(value: &T) -> T
    where
        T: Clone,
    {
        value.clone()
    }

    fn debug_hash(_: &T) -> u64 {
        0
    }

    fn outline(_: &T) -> u64 {
        0
    }
}

impl<T> Fallback<T> for Probe<T> {}
