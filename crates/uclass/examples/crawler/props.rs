//! The things in a level that do something when the hero comes to them.

use uclass::prelude::*;

use crate::hero::Hero;
use crate::host::{Host, say};
use crate::item::Item;
use crate::mode::{GameMode, GameModeMethodsCalls};

#[derive(UClass, Default)]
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
    #[uproperty(expose_on_spawn)]
    item: RowRef<Item>,
}

#[uoverride]
impl PropHooks for Pickup {
    fn touch(this: &mut This<Self>, hero: Obj<Hero>) {
        let item = this.item.clone();
        let Some(row) = item.get(this) else { return };
        let news = format!("The hero takes the {}.", row.label);
        say(this, news);
        this[hero].bag.push(item);
        Actor::destroy(this);
    }
}

/// Saves the game, once.
#[derive(UClass, Default)]
#[uclass(overrides(PropHooks))]
pub struct Checkpoint {
    #[base]
    prop: Prop,
}

#[uoverride]
impl PropHooks for Checkpoint {
    fn touch(this: &mut This<Self>, _: Obj<Hero>) {
        let Some(host) = this.objects().service::<Host>() else { return };
        let path = host.checkpoint.clone();
        this.world().request_save(this, path).expect("the world is in play");
        say(this, "The hero reaches a checkpoint.");
        Actor::destroy(this);
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(PropHooks))]
pub struct Stairs {
    #[base]
    prop: Prop,
    /// The next level, or none for the way out.
    to: Option<String>,
    /// What one of the hero's items has to be, if they are locked.
    key: Option<TagQuery>,
}

#[uoverride]
impl PropHooks for Stairs {
    fn touch(this: &mut This<Self>, hero: Obj<Hero>) {
        if let Some(key) = &this.key
            && !this[hero].items(this.objects()).any(|item| key.matches(&item.tags))
        {
            return say(this, "The stairs are locked.");
        }
        let mode = GameMode::of(this.objects(), this.world());
        match this.to.clone() {
            Some(level) => mode.enter(this, level),
            None => mode.win(this),
        }
        .expect("the mode stays");
    }
}
