use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[derive(UClass, Default)]
struct Rifle {
    weapon: Weapon,
}

fn main() {}
