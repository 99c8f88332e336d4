//! What all enemies do. Their kinds are in `assets/enemies.toml`.

use uclass::prelude::*;

use super::hero::{Hero, HeroMethodsCalls, Item};
use super::props::Pickup;
use super::say;

const SECONDS_PER_BLOW: f32 = 0.5;

#[derive(UClass, Default)]
#[uclass(replicated, overrides(ActorHooks))]
pub struct Enemy {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    health: u32,
    /// Whoever has struck it last.
    #[uproperty(replicated)]
    prey: Obj<Hero>,
    // Both sides have these from the files.
    label: String,
    damage: u32,
    loot: Vec<Item>,
}

#[uoverride]
impl ActorHooks for Enemy {
    fn begin_play(this: &mut This<Self>) {
        if !this.handle().has_authority(this) {
            return;
        }
        Task::start(this, async |task| {
            task.until(|this| this.prey.is_valid(this)).await;
            task.with(|this| this.roar());
            loop {
                // This fails if her player has left, and then the blow misses.
                task.with(|this| _ = this.prey.hurt(this, this.damage));
                task.wait(SECONDS_PER_BLOW).await;
            }
        });
    }
}

#[umethods]
impl Enemy {
    /// Only a sound, so it does not matter if a client misses it.
    #[ufunction(multicast, unreliable)]
    fn roar(this: &mut This<Self>) {
        say(this, format!("The {} roars.", this.label));
    }

    pub fn hurt(this: &mut This<Self>, damage: u32, by: Obj<Hero>) {
        (this.health, this.prey) = (this.health.saturating_sub(damage), by);
        if this.health > 0 {
            return;
        }
        say(this, format!("{} slays the {}.", this[by].label, this.label));
        // With an owner, a spawn goes to the owner's level, and streams out with that.
        let here = Actor::transform(this).unwrap_or_default();
        for item in this.loot.clone() {
            let drop = SpawnParams::<Pickup>::new().transform(here).owner(this.handle());
            this.world().spawn_with(this, drop.set_property("item", item)).expect("it is exposed");
        }
        Actor::destroy(this);
    }
}
