//! Types whose spelling means something else where a derive repeats it.

use uclass_core::prelude::*;

// The table is a `static`, in which `Self` has to be spelt out.
macro_rules! two_faced {
    (Self, $inside:ty, $outside:ty) => { $inside };
    ($name:ident, $inside:ty, $outside:ty) => { $outside };
}

#[derive(UClass, Default)]
struct Copied {
    field: two_faced!(Self, u64, String),
}

#[derive(UClass, Default)]
struct Coerced {
    field: two_faced!(Self, Reference, String),
    #[uproperty(skip)]
    skipped: u8,
}

type Reference = Box<&'static String>;

// `__B` is also the parameter of the derive's `IsA` impl.
struct __B;

#[derive(UClass, Default)]
struct Small;

#[derive(UClass, Default)]
struct Large([u64; 32]);

trait Pick {
    type Class;
}

impl Pick for __B {
    type Class = Small;
}

impl<T: UClass> Pick for T {
    type Class = Large;
}

#[derive(UClass, Default)]
struct Captured(#[base] <__B as Pick>::Class);

fn main() {}
