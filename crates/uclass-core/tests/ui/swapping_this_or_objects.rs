use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

fn swap_receivers(a: &mut This<Weapon>, b: &mut This<Weapon>) {
    std::mem::swap(a, b);
}

fn swap_stores(this: &mut This<Weapon>, other: &mut Objects) {
    std::mem::swap(this.objects_mut(), other);
}

fn main() {}
