use uclass_core::prelude::*;

#[derive(Default)]
struct Weapon;

#[derive(UClass, Default)]
struct Rifle {
    #[base]
    weapon: Weapon,
}

fn main() {}
