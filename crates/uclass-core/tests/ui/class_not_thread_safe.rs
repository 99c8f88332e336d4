use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Hero {
    #[uproperty(skip)]
    cache: std::cell::Cell<u32>,
}

fn main() {}
