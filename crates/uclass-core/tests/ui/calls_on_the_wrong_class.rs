use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[derive(UClass, Default)]
struct Door;

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn swap_with(this: &mut This<Self>, other: Obj<Weapon>) {}
}

fn main() {
    let mut objects = Objects::new();
    let (weapon, door) = (objects.create::<Weapon>(), objects.create::<Door>());
    let _ = door.swap_with(&mut objects, weapon);
    let _ = weapon.swap_with(&mut objects, door);
    // Only the store runs lifecycle hooks.
    let _ = weapon.post_load(&mut objects);
}
