//! No borrow outlives the hook, the loan or the edit that it came from.

use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

fn field_across_a_collection(objects: &mut Objects, weapon: Obj<Weapon>) -> u32 {
    let ammo = &objects[weapon].ammo;
    objects.collect_garbage();
    *ammo
}

fn service_out_of_its_loan(objects: &mut Objects) -> &mut String {
    objects.lend(&mut String::new(), |objects| objects.service_mut::<String>().unwrap())
}

fn service_beside_its_owner(objects: &mut Objects, mut text: String) {
    objects.lend(&mut text, |_| text.clear());
}

fn receiver_out_of_its_hook(objects: &mut Objects, weapon: Obj<Weapon>) {
    uclass_core::__private::call(objects, weapon, |this| this).unwrap().ammo = 1;
}

fn base_beside_its_class(this: &mut This<Weapon>) {
    let base = This::upcast::<Weapon>(this);
    this.ammo = 1;
    base.ammo = 2;
}

fn write_in_a_reading_hook(this: &This<Weapon>) {
    this.objects_mut().collect_garbage();
}

fn main() {}
