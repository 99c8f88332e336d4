//! The things in a room that do something when a hero comes to them. Only the server touches them.

use uclass::prelude::*;

use super::hero::{Hero, HeroMethodsCalls, Item};

#[derive(UClass, Default)]
#[uclass(replicated)]
pub struct Prop {
    #[base]
    actor: Actor,
}

#[uvirtual(Prop)]
pub trait PropHooks {
    fn touch(this: &mut This<Self>, hero: Obj<Hero>);
}

#[derive(UClass, Default)]
#[uclass(overrides(PropHooks))]
pub struct Pickup {
    #[base]
    prop: Prop,
    #[uproperty(replicated(initial_only), expose_on_spawn)]
    item: Item,
}

#[uoverride]
impl PropHooks for Pickup {
    fn touch(this: &mut This<Self>, hero: Obj<Hero>) {
        let item = this.item.clone();
        hero.take(this, item).expect("the hero has just come");
        Actor::destroy(this);
    }
}

/// Gives each hero half of the gold that is left.
#[derive(UClass, Default)]
#[uclass(overrides(PropHooks))]
pub struct Chest {
    #[base]
    prop: Prop,
    #[uproperty(replicated)]
    pub gold: u32,
    #[uproperty(replicated)]
    pub opened_by: Vec<Obj<Hero>>,
}

#[uoverride]
impl PropHooks for Chest {
    fn touch(this: &mut This<Self>, hero: Obj<Hero>) {
        if !this.opened_by.contains(&hero) {
            let share = this.gold / 2;
            this.gold -= share;
            this.opened_by.push(hero);
            hero.take(this, Item::Gold(share)).expect("the hero has just come");
        }
    }
}
