//! Asks at compile time whether a concrete type implements a trait.
//!
//! An inherent item exists only when its bound holds, and then shadows the item of [`Fallback`].

use std::marker::PhantomData;

use crate::construct::Constructor;
use crate::functions::{OneFamilyWithFunctions, OneUmethodsBlockWithFunctions};
use crate::{Construct, FunctionInfo};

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

impl<T: OneUmethodsBlockWithFunctions> Probe<T> {
    pub const METHODS: &'static [FunctionInfo] = T::FUNCTIONS;
}

impl<T: OneFamilyWithFunctions> Probe<T> {
    pub const HOOKS: &'static [FunctionInfo] = T::FUNCTIONS;
}

#[doc(hidden)]
pub trait Fallback<T> {
    const PLAIN: bool = false;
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
}

impl<T> Fallback<T> for Probe<T> {}
