//! A whole program that must keep compiling, unchanged, against every release.

#![forbid(unsafe_code)]
use uclass::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    #[base]
    component: Component,
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn fire(this: &mut This<Self>, power: f32) -> bool {
        this.ammo > 0 && {
            this.ammo -= 1;
            power > 0.0
        }
    }
}

#[derive(UClass, Default)] // overrides nothing, so it needs no impl block
struct Rifle {
    #[base]
    weapon: Weapon,
}

#[derive(UClass, Default)]
#[uclass(overrides(WeaponHooks))]
struct Shotgun {
    #[base]
    rifle: Rifle,
    wielder: Obj<Fighter>,
}

#[uoverride]
impl WeaponHooks for Shotgun {
    fn fire(this: &mut This<Self>, power: f32) -> bool {
        let wielder = this.wielder;
        this[wielder].health -= 1.0; // the caller is in the middle of its own hook
        Self::super_fire(this, power * 2.0)
    }
}

#[derive(UClass, Default)]
struct Fighter {
    #[base]
    actor: Actor,
    #[uproperty(config)]
    health: f32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Hero {
    #[base]
    fighter: Fighter,
    gun: Obj<Weapon>,
    #[uproperty(transient)]
    shots: u32,
}

impl Construct for Hero {
    // runs once, for the CDO
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let gun = init.create_default_subobject::<Shotgun>("Gun");
        init[gun].ammo = 2;
        init[gun].wielder = init.handle().upcast();
        self.gun = gun.upcast();
        self.health = 100.0;
    }
}

#[uoverride]
impl ActorHooks for Hero {
    fn begin_play(this: &mut This<Self>) {
        Self::super_begin_play(this);
        while let Ok(true) = this.gun.fire(this, 1.0) {
            this.shots += 1
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut objects = Objects::new();
    let world = World::create(&mut objects);
    world.start_play(&mut objects);

    let first = world.spawn::<Hero>(&mut objects, Transform::IDENTITY)?;
    assert_eq!((objects[first].shots, objects[first].health), (2, 97.0));

    let pending = world.spawn_deferred::<Hero>(&mut objects, Transform::IDENTITY)?;
    objects[pending.handle()].health = 10.0;
    let second = pending.finish(&mut objects, Transform::IDENTITY)?;
    assert_eq!(objects[second].health, 7.0);
    assert_ne!(objects[first].gun, objects[second].gun);

    let gun = objects[first].gun;
    first.destroy(&mut objects);
    assert!(objects.get(first).is_none() && objects.get(gun).is_none());
    world.tick(&mut objects, 1.0 / 60.0);
    objects.collect_garbage();
    assert!(objects.get(second).is_some());
    Ok(())
}
