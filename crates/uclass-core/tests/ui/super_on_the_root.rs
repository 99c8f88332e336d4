use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn fire(this: &mut This<Self>) {
        Self::super_fire(this);
    }
}

fn main() {}
