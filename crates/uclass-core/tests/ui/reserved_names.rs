use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn handle(this: &mut This<Self>) {}
    fn destroy(this: &mut This<Self>) {}
    fn super_charge(this: &mut This<Self>) {}
}

#[umethods]
impl Weapon {
    fn world(this: &This<Self>) {}
    fn cast(this: &mut This<Self>) {}
}

fn main() {}
