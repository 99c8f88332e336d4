use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn by_self(&mut self) {}
    fn nothing() {}
    fn by_value(this: This<Self>) {}
    fn by_class(this: &mut This<Weapon>) {}
    fn fire(this: &mut This<Self>) {}
}

#[derive(UClass, Default)]
#[uclass(overrides(WeaponHooks))]
struct Rifle {
    #[base]
    weapon: Weapon,
}

#[uoverride]
impl WeaponHooks for Rifle {
    fn fire(&mut self) {}
}

#[umethods]
impl Weapon {
    fn reload(_this: &mut This<Weapon>) {}
}

fn main() {
    let _ = Weapon::reload;
}
