use uclass_core::prelude::*;

#[derive(Property)]
struct Slot {
    ammo: u32,
}

fn main() {}
