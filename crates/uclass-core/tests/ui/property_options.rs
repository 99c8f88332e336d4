use uclass_core::prelude::*;

#[derive(Property, Clone)]
#[uproperty(transient)]
struct Slot {
    #[uproperty(config)]
    ammo: u32,
}

#[derive(Property, Clone)]
enum Mood {
    #[uproperty(skip)]
    Calm,
    #[uproperty(alias = "Calm")]
    Angry,
}

fn main() {}
