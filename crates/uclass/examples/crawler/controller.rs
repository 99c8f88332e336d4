//! Turns the player's input into the deeds of a pawn.

use uclass::prelude::*;

use crate::hero::{Hero, HeroMethodsCalls};
use crate::host::{Command, Host};

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Controller {
    #[base]
    actor: Actor,
    pawn: Obj<Hero>,
}

#[umethods]
impl Controller {
    pub fn possess(this: &mut This<Self>, pawn: Obj<Hero>) {
        this.pawn = pawn;
    }

    pub fn release(this: &mut This<Self>) {
        this.pawn = Obj::null();
    }
}

#[uoverride]
impl ActorHooks for Controller {
    fn tick(this: &mut This<Self>, delta: f32) {
        let Some(host) = this.objects().service::<Host>() else { return };
        let pawn = this.pawn;
        // A call fails while there is no pawn, or a dead one. Input does nothing then.
        _ = match host.command {
            Command::Wait => Ok(()),
            Command::Advance => pawn.walk(this, delta),
            Command::Retreat => pawn.walk(this, -delta),
            Command::Strike => pawn.strike(this),
            Command::Drink => pawn.drink(this),
        };
    }
}
