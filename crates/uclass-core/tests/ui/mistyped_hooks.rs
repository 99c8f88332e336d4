use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn fire(this: &mut This<Self>, power: f32) {}
    fn aim(this: &mut This<Self>, angle: f32) {}
    fn range(this: &This<Self>) -> f32;
}

#[derive(UClass, Default)]
#[uclass(overrides(WeaponHooks))]
struct Rifle {
    #[base]
    weapon: Weapon,
}

#[uoverride]
impl WeaponHooks for Rifle {
    fn fire(this: &mut This<Self>, _: u32) {}
    fn aim(this: &mut This<Self>) {}
    fn range(this: &mut This<Self>) -> f32 {
        1.0
    }
}

fn main() {}
