use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn fire(this: &mut This<Self>, power: f32) {}
}

#[derive(UClass, Default)]
#[uclass(overrides(WeaponHooks))]
struct Rifle {
    #[base]
    weapon: Weapon,
}

impl WeaponHooks for Rifle {
    fn fire(_: &mut This<Self>, _: f32) {}
}

fn main() {}
