use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[derive(UClass, Default)]
struct Shield;

#[derive(UClass, Default)]
struct TwoBases {
    #[base]
    weapon: Weapon,
    #[base]
    shield: Shield,
}

#[derive(UClass, Default)]
struct BaseWithOptions {
    #[base(Weapon)]
    #[uproperty(transient)]
    weapon: Weapon,
}

fn main() {}
