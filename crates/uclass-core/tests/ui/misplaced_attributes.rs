use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual]
trait NoClass {}

#[uvirtual(Weapon, final)]
trait UnknownOption {}

#[uvirtual(Weapon)]
trait Generic<T> {}

#[uvirtual(Weapon)]
trait WithSupertrait: Clone {}

#[uvirtual(Weapon)]
struct NotATrait;

#[uoverride]
impl Weapon {}

#[umethods]
impl NoClass for Weapon {}

#[umethods("Reloading")]
impl Weapon {}

#[umethods]
impl Weapon {
    pub fn reload(this: &mut This<Self>) {}
    pub(crate) fn jam(this: &mut This<Self>) {}
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Door;

#[uoverride(ObjectHooks)]
impl ObjectHooks for Door {
    const WIDTH: f32 = 1.0;
}

fn main() {}
