use uclass_core::prelude::*;

#[derive(Default)]
struct Mesh;

#[derive(UClass, Default)]
struct Prop {
    #[uproperty(opaque)]
    mesh: Mesh,
    #[uproperty(opaque, save_game)]
    saved: u32,
    #[uproperty(skip, opaque)]
    both: u32,
}

fn main() {}
