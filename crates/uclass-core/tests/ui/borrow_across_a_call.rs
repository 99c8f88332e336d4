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
struct Hero {
    gun: Obj<Weapon>,
    kills: Vec<u32>,
}

#[uvirtual(Hero)]
trait HeroHooks {
    fn own_field(this: &mut This<Self>) {
        let first = &this.kills[0];
        let _ = this.gun.fire(this, 1.0);
        println!("{first}");
    }

    fn other_object(this: &mut This<Self>) {
        let gun = this.gun;
        let ammo = &mut this[gun].ammo;
        gun.destroy(this);
        *ammo = 0;
    }

    fn changes_while_shared(this: &This<Self>) {
        let _ = this.gun.fire(this, 1.0);
    }
}

fn main() {}
