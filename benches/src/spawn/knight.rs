//! The README's actor: a knight that ticks, with a sword. Bevy clones an entity with one child.

use anyhow::{Context as _, Result, ensure};
use uclass::prelude::*;

use super::actor::Playing;
use super::uclass::Checked;

pub type Knights = Playing<Knight>;

pub const DAMAGE: f32 = 30.0;
pub const HEALTH: f32 = 100.0;

#[derive(UClass, Default)]
struct Sword {
    #[base]
    component: Component,
    damage: f32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Knight {
    #[base]
    actor: Actor,
    sword: Obj<Sword>,
    foe: Obj<Knight>,
    health: f32,
}

impl Construct for Knight {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.sword = init.create_default_subobject("Sword");
        init[self.sword].damage = DAMAGE;
        self.health = HEALTH;
    }
}

#[uoverride]
impl ActorHooks for Knight {
    fn tick(this: &mut This<Self>, delta: f32) {
        let damage = this[this.sword].damage;
        if let Some(foe) = this.foe.get_mut(this) {
            foe.health -= damage * delta;
        }
    }
}

impl Checked for Knight {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        let knight = objects.try_get(instance)?;
        let sword = objects.find_subobject(instance, "Sword").context("a sword is missing")?;
        ensure!(knight.sword == sword, "a knight has another's sword");
        ensure!((knight.health, objects[sword].damage) == (HEALTH, DAMAGE), "a knight differs");
        Ok(())
    }
}
