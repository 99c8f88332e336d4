//! A sample of everything that the macros accept.
//!
//! `cargo xtask codegen` writes its expansion beside it. The tests of xtask compile it, as a user of
//! the facade with strict lints, so generated code that would warn in a user's crate fails here.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms)]
#![deny(unreachable_pub, unused_qualifications, unused_results, trivial_casts)]
#![deny(clippy::pedantic, clippy::undocumented_unsafe_blocks)]

use std::net::Ipv4Addr;

use uclass::prelude::*;

/// Some of one thing.
#[derive(Property, Clone, Debug, Default)]
#[uproperty(default)]
pub struct Stack<T> {
    item: T,
    #[uproperty(range = 1..=99)]
    count: u8,
}

/// How a weapon is set to fire.
#[derive(Property, Clone, Debug, Default)]
pub enum Trigger {
    /// Fires nothing.
    #[default]
    #[uproperty(alias = "Off")]
    Safe,
    /// Fires that many rounds, and counts them.
    Burst(u8, #[uproperty(skip)] u8),
}

/// Anything that fires.
#[derive(UClass, Debug, Default)]
#[uclass(abstract, package = "Armoury", alias = "Gun")]
pub struct Weapon {
    /// Rounds left.
    #[uproperty(config, save_game, category = "Ammo", range = 0.., alias = "rounds")]
    ammo: u32,
    spare: Vec<Stack<Name>>,
    trigger: Trigger,
}

/// What differs between weapons.
#[uvirtual(Weapon)]
pub trait WeaponHooks {
    /// Returns whether a round was fired.
    fn fire(this: &mut This<Self>, target: Obj<Object>) -> bool {
        this.ammo > 0 && target.is_valid(this)
    }

    /// How far it reaches.
    #[ufunction]
    fn range(this: &This<Self>) -> f32;

    /// The magazine is full again.
    fn on_reloaded(this: &mut This<Self>) {}
}

#[umethods]
impl Weapon {
    /// Fills the magazine.
    #[ufunction]
    pub fn reload(this: &mut This<Self>, rounds: u32) {
        this.ammo = rounds;
        this.on_reloaded();
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(WeaponHooks), only_for(server))]
struct Turret {
    #[base]
    weapon: Weapon,
    #[uproperty(with = AsText<Ipv4Addr>)]
    operator: Option<Ipv4Addr>,
    #[uproperty(skip)]
    shots: u32,
}

#[uoverride]
impl WeaponHooks for Turret {
    fn fire(this: &mut This<Self>, target: Obj<Object>) -> bool {
        this.shots += 1;
        Self::super_fire(this, target)
    }

    fn range(this: &This<Self>) -> f32 {
        40.0
    }
}

/// A private family that nothing calls.
#[uvirtual(Turret)]
trait TurretHooks {
    fn on_idle(this: &mut This<Self>) {}
}

/// Anything that can be mended.
#[uinterface]
pub trait Repairable {
    /// Returns the parts left over.
    #[ufunction]
    fn repair(this: &mut This<Self>, parts: u32) -> u32;
}
