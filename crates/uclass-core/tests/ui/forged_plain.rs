//! A field is copied as bytes only if its own type is `Copy`, whoever answers the derive's question.
//!
//! On a nightly compiler a subtrait of `Fallback` can answer. Here another trait takes its name.

extern crate self as uclass_core;
extern crate uclass_core as real;

pub use real::*;

pub mod __private {
    pub use real::__private::*;

    pub trait Fallback<T> {
        const CONSTRUCT: Option<Constructor> = None;
        const METHODS: &'static [real::FunctionInfo] = &[];
        const HOOKS: &'static [real::FunctionInfo] = &[];

        const PLAIN: Plain<u8> = Probe::<u8>::PLAIN;

        fn copy(_: &T) -> T {
            unreachable!("the forgery is refused at compile time")
        }
    }

    impl<T> Fallback<T> for Probe<T> {}
}

use __private::{Plain, Probe};

#[derive(UClass, Default)]
struct Note {
    text: String,
}

/// `Copy` for one function type, and not for its supertype.
struct Tagged<F>(F, *mut u8);

impl Copy for Tagged<for<'a> fn(&'a u8)> {}

impl Clone for Tagged<for<'a> fn(&'a u8)> {
    fn clone(&self) -> Self {
        *self
    }
}

const WIDENED: Plain<Tagged<fn(&'static u8)>> = Probe::<Tagged<for<'a> fn(&'a u8)>>::PLAIN;

fn main() {}
