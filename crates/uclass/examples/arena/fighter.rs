//! The actors that fight, and their health.
//!
//! The classes name their package, since the editor's example compiles them under another crate name.

use uclass::prelude::*;

use crate::chronicle::Chronicle;
use crate::ground::{approach, distance};
use crate::weapon::{Bow, Sword, Weapon, WeaponMethodsCalls};

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub enum Team {
    #[default]
    Red,
    Blue,
}

/// Walks up to the nearest enemy and attacks it.
#[derive(UClass, Default)]
#[uclass(package = "arena", abstract, overrides(ActorHooks))]
pub struct Fighter {
    #[base]
    actor: Actor,
    #[uproperty(expose_on_spawn)]
    pub team: Team,
    /// Metres a second.
    #[uproperty(config)]
    speed: f32,
    #[uproperty(config)]
    max_health: f32,
    pub health: Obj<Health>,
    weapon: Obj<Weapon>,
    #[uproperty(save_game)]
    target: Obj<Fighter>,
}

// This runs once for each class. A spawn copies the result, and points the copy's `health` and
// `weapon` at its own components.
impl Construct for Fighter {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SphereComponent>("Body");
        self.health = init.create_default_subobject("Health");
        self.weapon = init.create_default_subobject::<Weapon>("Weapon");
    }
}

#[uvirtual(Fighter)]
pub trait FighterHooks {
    /// How much of a hit gets through.
    fn damage_taken(this: &This<Self>, damage: f32) -> f32 {
        damage
    }
}

#[umethods]
impl Fighter {
    /// Takes a hit, and dies of it if no health is left.
    pub fn hurt(this: &mut This<Self>, damage: f32) {
        let (fighter, health) = (this.handle(), this.health);
        let damage = this.damage_taken(damage);
        this[health].points = (this[health].points - damage).max(0.0);
        let left = this[health].points;
        Chronicle::note(this, fighter, format_args!("  hit for {damage}, {left} left"));
        if left == 0.0 {
            fighter.destroy(this);
        }
    }

    /// Null when the other team is gone.
    fn nearest_enemy(this: &This<Self>) -> Obj<Fighter> {
        let enemies = this.world().actors::<Fighter>(this).filter(|&it| this[it].team != this.team);
        let away = |enemy| distance(this, this.handle(), enemy);
        enemies.min_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or_default()
    }
}

#[uoverride]
impl ActorHooks for Fighter {
    fn post_actor_created(this: &mut This<Self>) {
        Chronicle::note(this, this.handle(), "post_actor_created");
    }

    fn on_construction(this: &mut This<Self>) {
        Chronicle::note(this, this.handle(), "on_construction");
        let health = this.health;
        this[health].points = this.max_health;
    }

    fn post_initialize_components(this: &mut This<Self>) {
        Chronicle::note(this, this.handle(), "post_initialize_components");
    }

    fn begin_play(this: &mut This<Self>) {
        Chronicle::note(this, this.handle(), "begin_play");
    }

    fn tick(this: &mut This<Self>, delta: f32) {
        // The handle of a fallen target is stale, so nobody has to clear it.
        if !this.target.is_valid(this) {
            this.target = this.nearest_enemy();
        }
        let (reach, step) = (this[this.weapon].reach, this.speed * delta);
        if approach(this, this.handle(), this.target, reach, step) {
            this.weapon.attack(this, this.target).expect("a fighter keeps its weapon");
        }
    }

    fn end_play(this: &mut This<Self>, reason: EndPlayReason) {
        Chronicle::note(this, this.handle(), format_args!("end_play({reason:?})"));
    }

    fn destroyed(this: &mut This<Self>) {
        Chronicle::note(this, this.handle(), "destroyed");
    }
}

/// Slow and armoured, with a sword.
#[derive(UClass, Default)]
#[uclass(package = "arena", overrides(FighterHooks))]
pub struct Knight {
    #[base]
    fighter: Fighter,
    /// Taken off every hit.
    #[uproperty(config)]
    armour: f32,
}

impl Construct for Knight {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.speed = 2.5;
        self.max_health = 100.0;
        self.armour = 4.0;
    }

    fn override_subobjects(overrides: &mut SubobjectOverrides) {
        overrides.replace_class::<Sword>("Weapon");
    }
}

#[uoverride]
impl FighterHooks for Knight {
    fn damage_taken(this: &This<Self>, damage: f32) -> f32 {
        Self::super_damage_taken(this, (damage - this.armour).max(0.0))
    }
}

/// Quick and frail, with a bow.
#[derive(UClass, Default)]
#[uclass(package = "arena")]
pub struct Archer {
    #[base]
    fighter: Fighter,
}

impl Construct for Archer {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.speed = 3.5;
        self.max_health = 60.0;
    }

    fn override_subobjects(overrides: &mut SubobjectOverrides) {
        overrides.replace_class::<Bow>("Weapon");
    }
}

/// What is left of a fighter. Its hooks show where a component's lifecycle falls in its actor's.
#[derive(UClass, Default)]
#[uclass(package = "arena", overrides(ComponentHooks))]
pub struct Health {
    #[base]
    component: Component,
    #[uproperty(save_game)]
    pub points: f32,
}

#[umethods]
impl Health {
    fn note(this: &mut This<Self>, hook: &str) {
        let fighter = this.handle().owning_actor(this);
        Chronicle::note(this, fighter, format_args!("Health: {hook}"));
    }
}

#[uoverride]
impl ComponentHooks for Health {
    fn on_register(this: &mut This<Self>) {
        this.note("on_register");
    }

    fn initialize_component(this: &mut This<Self>) {
        this.note("initialize_component");
    }

    fn begin_play(this: &mut This<Self>) {
        this.note("begin_play");
    }

    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        this.note("end_play");
    }

    fn on_unregister(this: &mut This<Self>) {
        this.note("on_unregister");
    }
}
