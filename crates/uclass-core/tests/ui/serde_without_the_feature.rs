use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Trap {
    #[uproperty(serde)]
    damage: std::ops::Range<u32>,
    #[uproperty(serde, with = AsText<u8>)]
    charges: u8,
}

fn main() {}
