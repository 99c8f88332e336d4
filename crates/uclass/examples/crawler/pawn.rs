//! What the hero and her enemies share: they can be hurt, and die.

use uclass::prelude::*;

use crate::host::say;

#[derive(UClass, Default)]
pub struct Pawn {
    #[base]
    actor: Actor,
    pub label: String,
    pub health: u32,
    /// Damage of these kinds, and of the kinds below them, is halved.
    pub resists: TagSet,
    pub died: Event<()>,
}

#[uvirtual(Pawn)]
pub trait PawnHooks {
    fn resistances(this: &This<Self>) -> TagSet {
        this.resists.clone()
    }

    fn die(this: &mut This<Self>) {
        say(this, format!("The {} dies.", this.label));
        this.handle().broadcast(this, |pawn| &pawn.died, ()).expect("the bindings were checked");
        Actor::destroy(this);
    }
}

#[umethods]
impl Pawn {
    pub fn hurt(this: &mut This<Self>, damage: u32, kind: Tag) {
        let resists = this.resistances().iter().any(|resisted| kind.matches(resisted));
        let (damage, how) =
            if resists { (damage / 2, "resists, loses") } else { (damage, "loses") };
        this.health = this.health.saturating_sub(damage);
        say(this, format!("  The {} {how} {damage} and has {} left.", this.label, this.health));
        if this.health == 0 {
            this.die();
        }
    }
}
