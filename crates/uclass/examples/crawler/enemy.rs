//! What all enemies do. Their kinds are in `assets/enemies.toml`.

use uclass::prelude::*;

use crate::corridor::nearest;
use crate::hero::Hero;
use crate::host::say;
use crate::item::Item;
use crate::pawn::{Pawn, PawnHooks, PawnMethodsCalls};
use crate::props::Pickup;

pub const REACH: f32 = 2.0;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks, PawnHooks))]
pub struct Enemy {
    #[base]
    pawn: Pawn,
    pub attack: Attack,
    /// What it drops when it dies.
    loot: Vec<RowRef<Item>>,
    pub is_winding_up: bool,
}

#[derive(Property, Clone, Default)]
pub struct Attack {
    /// What the enemy does first, such as "shouts".
    warning: String,
    /// The seconds from the warning to the blow.
    pub wind_up: f32,
    /// What it does then, such as "slams the floor".
    blow: String,
    pub damage: u32,
    deals: Tag,
    /// The seconds from the blow to the next warning.
    pub recovery: f32,
}

#[uoverride]
impl ActorHooks for Enemy {
    fn begin_play(this: &mut This<Self>) {
        this.fight();
    }
}

#[umethods]
impl Enemy {
    #[ufunction]
    fn fight(this: &mut This<Self>) {
        Task::start(this, async |task| {
            loop {
                task.stand_in("fight", ());
                task.until(|this| this.prey().is_some()).await;
                let attack = task.with(|this| this.attack.clone());
                task.with(|this| this.warn());
                task.wait(attack.wind_up).await;
                task.with(|this| this.land_blow());
                task.wait(attack.recovery).await;
            }
        });
    }

    pub fn prey(this: &This<Self>) -> Option<Obj<Hero>> {
        nearest(this, this.handle(), REACH)
    }

    pub fn warn(this: &mut This<Self>) {
        this.is_winding_up = true;
        say(this, format!("The {} {}.", this.label, this.attack.warning));
    }

    pub fn land_blow(this: &mut This<Self>) {
        this.is_winding_up = false;
        say(this, format!("The {} {}.", this.label, this.attack.blow));
        let Attack { damage, deals, .. } = this.attack;
        match this.prey() {
            Some(hero) => hero.hurt(this, damage, deals).expect("the hero was just found"),
            None => say(this, "  It misses."),
        }
    }
}

#[uoverride]
impl PawnHooks for Enemy {
    fn die(this: &mut This<Self>) {
        // With an owner, a spawn goes to the owner's level, and streams out with that.
        let here = Actor::transform(this).unwrap_or_default();
        for item in this.loot.clone() {
            let drop = SpawnParams::<Pickup>::new().transform(here).owner(this.handle());
            this.world().spawn_with(this, drop.set_property("item", item)).expect("it is exposed");
        }
        Self::super_die(this);
    }
}
