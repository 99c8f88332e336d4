use uclass_core::prelude::*;

#[derive(UClass)]
struct Hero {
    health: f32,
}

fn main() {}
