use uclass_core::prelude::*;

trait Greets {}

#[derive(UClass, Default)]
#[uclass(overrides(Greets))]
struct Hero;

fn main() {}
