//! A type whose spelling means something else where a derive repeats it.

use uclass_core::prelude::*;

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
