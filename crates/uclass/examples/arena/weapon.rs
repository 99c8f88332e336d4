//! Weapons, which are components, and the arrows that a bow spawns.

use uclass::prelude::*;

use crate::fighter::{Fighter, FighterMethodsCalls};
use crate::ground::approach;

/// Strikes whatever is within reach, and then needs time to recover.
#[derive(UClass, Default)]
#[uclass(package = "arena", overrides(ComponentHooks))]
pub struct Weapon {
    #[base]
    component: Component,
    #[uproperty(config)]
    damage: f32,
    /// In metres.
    #[uproperty(config)]
    pub reach: f32,
    /// Seconds between strikes.
    #[uproperty(config)]
    cooldown: f32,
    #[uproperty(save_game)]
    ready_in: f32,
}

#[uvirtual(Weapon)]
pub trait WeaponHooks {
    /// Deals the weapon's damage to `target`.
    fn strike(this: &mut This<Self>, target: Obj<Fighter>) {
        target.hurt(this, this.damage).expect("a target within reach is alive");
    }
}

#[umethods]
impl Weapon {
    /// Strikes, if the weapon has recovered.
    pub fn attack(this: &mut This<Self>, target: Obj<Fighter>) {
        if this.ready_in <= 0.0 {
            this.ready_in = this.cooldown;
            this.strike(target);
        }
    }
}

#[uoverride]
impl ComponentHooks for Weapon {
    fn tick(this: &mut This<Self>, delta: f32) {
        this.ready_in -= delta;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "arena")]
pub struct Sword {
    #[base]
    weapon: Weapon,
}

impl Construct for Sword {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.damage = 24.0;
        self.reach = 1.5;
        self.cooldown = 1.0;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "arena", overrides(WeaponHooks))]
pub struct Bow {
    #[base]
    weapon: Weapon,
}

impl Construct for Bow {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.damage = 15.0;
        self.reach = 9.0;
        self.cooldown = 1.25;
    }
}

#[uoverride]
impl WeaponHooks for Bow {
    fn strike(this: &mut This<Self>, target: Obj<Fighter>) {
        let archer = this.handle().owning_actor(this);
        let arrow = SpawnParams::<Arrow>::new()
            .transform(archer.actor_transform(this).unwrap_or_default())
            .instigator(archer)
            .set_property("target", target)
            .set_property("damage", this.damage);
        this.world().spawn_with(this, arrow).expect("nothing blocks an arrow");
    }
}

/// Follows its target until it hits, the target falls, or its life span ends.
#[derive(UClass, Default)]
#[uclass(package = "arena", overrides(ActorHooks))]
struct Arrow {
    #[base]
    actor: Actor,
    /// Metres a second.
    #[uproperty(config)]
    speed: f32,
    #[uproperty(expose_on_spawn)]
    damage: f32,
    #[uproperty(expose_on_spawn)]
    target: Obj<Fighter>,
}

impl Construct for Arrow {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.speed = 20.0;
        self.initial_life_span = 3.0;
    }
}

#[uoverride]
impl ActorHooks for Arrow {
    fn tick(this: &mut This<Self>, delta: f32) {
        const HIT_RADIUS: f32 = 0.5;
        if approach(this, this.handle(), this.target, HIT_RADIUS, this.speed * delta) {
            this.target.hurt(this, this.damage).expect("a target within reach is alive");
            this.handle().destroy(this);
        } else if !this.target.is_valid(this) {
            this.handle().destroy(this);
        }
    }
}
