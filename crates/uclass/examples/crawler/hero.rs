//! The player's pawn. She knows nothing of input: a controller tells her what to do.

use uclass::prelude::*;

use crate::corridor::{nearest, place};
use crate::enemy::Enemy;
use crate::host::say;
use crate::item::{Item, POTION, WEAPON};
use crate::pawn::{Pawn, PawnHooks, PawnMethodsCalls};
use crate::props::{Prop, PropHooksCalls};

pub const REACH: f32 = 1.5;
const SPEED: f32 = 3.0;
const SECONDS_PER_DEED: f64 = 1.0;

#[derive(UClass, Default)]
#[uclass(overrides(PawnHooks))]
pub struct Hero {
    #[base]
    pawn: Pawn,
    pub bag: Vec<RowRef<Item>>,
    /// The world's time at which she can strike or drink again.
    ready_at: f64,
}

impl Construct for Hero {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.label = "hero".into();
        self.health = 30;
    }
}

impl Hero {
    pub fn items<'a>(&'a self, objects: &'a Objects) -> impl Iterator<Item = &'a Item> {
        self.bag.iter().filter_map(|item| item.get(objects))
    }
}

#[uoverride]
impl PawnHooks for Hero {
    fn resistances(this: &This<Self>) -> TagSet {
        let mut all = Self::super_resistances(this);
        all.extend(this.items(this.objects()).flat_map(|item| &item.resists));
        all
    }
}

#[umethods]
impl Hero {
    /// Walks for so many seconds, or backwards if they are negative, and touches what she comes to.
    pub fn walk(this: &mut This<Self>, seconds: f32) {
        let from = place(this, this.handle());
        let to = from + SPEED * seconds;
        Actor::set_location(this, [to, 0.0, 0.0]).expect("the place is finite");
        for prop in this.world().actors::<Prop>(this) {
            if (from..to).contains(&place(this, prop)) {
                prop.touch(this, this.handle()).expect("each prop can be touched");
            }
        }
    }

    /// Hits the nearest enemy with her best weapon.
    pub fn strike(this: &mut This<Self>) {
        let Some(enemy) = nearest::<Enemy>(this, this.handle(), REACH) else { return };
        let weapons = this.items(this.objects()).filter(|item| item.tags.has(WEAPON));
        let Some(weapon) = weapons.max_by_key(|weapon| weapon.power).cloned() else { return };
        if this.take_turn() {
            say(this, format!("The hero swings the {}.", weapon.label));
            enemy.hurt(this, weapon.power, weapon.deals).expect("the enemy was just found");
        }
    }

    /// Uses up her first potion.
    pub fn drink(this: &mut This<Self>) {
        let potion = this.bag.iter().enumerate().find_map(|(index, item)| {
            Some((index, item.get(this).filter(|item| item.tags.has(POTION))?.clone()))
        });
        let Some((index, potion)) = potion else { return };
        if this.take_turn() {
            this.bag.remove(index);
            this.health += potion.power;
            say(this, format!("The hero drinks the {} and has {}.", potion.label, this.health));
        }
    }

    /// Whether she is ready for a deed. If so, she is busy for a while.
    fn take_turn(this: &mut This<Self>) -> bool {
        let now = this.world().time(this);
        let is_ready = now >= this.ready_at;
        if is_ready {
            this.ready_at = now + SECONDS_PER_DEED;
        }
        is_ready
    }
}
