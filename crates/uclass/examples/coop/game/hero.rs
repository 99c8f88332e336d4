//! A player's pawn. Its client only gives orders, and the server carries them out.

use uclass::prelude::*;

use super::enemy::{Enemy, EnemyMethodsCalls};
use super::props::{Prop, PropHooksCalls};
use super::{place, say};

const FULL_HEALTH: u32 = 30;
const REACH: f32 = 1.0;
const SPEED: f32 = 6.0;
const SECONDS_PER_DEED: f64 = 0.3;
const FIST_DAMAGE: u32 = 2;

#[derive(UClass, Default)]
#[uclass(replicated, overrides(ActorHooks))]
pub struct Hero {
    #[base]
    actor: Actor,
    #[uproperty(replicated(initial_only), expose_on_spawn)]
    pub label: String,
    #[uproperty(replicated(notify = "feel_health"))]
    pub health: u32,
    /// The other players never learn what is in it.
    #[uproperty(replicated(owner_only))]
    pub bag: Vec<Item>,
    /// The enemy that she fights, or the prop that she walks to.
    #[uproperty(replicated)]
    goal: Obj<Actor>,
    /// The world's time at which she can strike again.
    ready_at: f64,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub enum Item {
    #[default]
    Potion,
    Sword {
        damage: u32,
    },
    Gold(u32),
}

/// A component that a hero gains in play, so that everyone sees what she holds.
#[derive(UClass, Default)]
pub struct Weapon {
    #[base]
    scene: SceneComponent,
    #[uproperty(replicated)]
    damage: u32,
}

impl Construct for Hero {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Body");
        self.health = FULL_HEALTH;
    }
}

#[uoverride]
impl ActorHooks for Hero {
    fn tick(this: &mut This<Self>, delta: f32) {
        if !this.handle().has_authority(this) || !this.goal.is_valid(this) {
            return;
        }
        let way = place(this, this.goal) - place(this, this.handle());
        if way.abs() > REACH {
            let step = way.clamp(-SPEED * delta, SPEED * delta);
            Actor::add_offset(this, [step, 0.0, 0.0]).expect("the step is finite");
        } else if let Some(enemy) = this.goal.cast::<Enemy>(this) {
            this.strike(enemy);
        } else if let Some(prop) = std::mem::take(&mut this.goal).cast::<Prop>(this) {
            prop.touch(this, this.handle()).expect("the prop was just found");
        }
    }
}

#[umethods]
impl Hero {
    /// A client can pass any actor that it sees, so `tick` checks the distance.
    #[ufunction(server)]
    pub fn go_for(this: &mut This<Self>, goal: Obj<Actor>) {
        this.goal = goal;
    }

    #[ufunction(server)]
    pub fn drink(this: &mut This<Self>) {
        if let Some(index) = this.bag.iter().position(|item| *item == Item::Potion) {
            this.bag.remove(index);
            this.health = FULL_HEALTH;
            this.tell("You drink a potion.".into());
        }
    }

    /// Runs on her own client only.
    #[ufunction(client)]
    fn tell(this: &mut This<Self>, line: String) {
        say(this, line);
    }

    /// Runs on each client when her health has changed.
    #[ufunction]
    fn feel_health(this: &mut This<Self>, old: u32) {
        if this.health < old && this.handle().is_locally_owned(this) {
            say(this, format!("You lose {} and have {} left.", old - this.health, this.health));
        }
    }

    /// Nobody dies in this game: she keeps her last point of health.
    pub fn hurt(this: &mut This<Self>, damage: u32) {
        this.health = this.health.saturating_sub(damage).max(1);
    }

    pub fn take(this: &mut This<Self>, item: Item) {
        this.tell(format!("You take: {item:?}."));
        match item {
            Item::Sword { damage } => {
                let weapon = Actor::component::<Weapon>(this).unwrap_or_else(|| {
                    Actor::add_component(this, "Weapon").expect("the name is free")
                });
                this[weapon].damage = damage;
            }
            Item::Potion | Item::Gold(_) => this.bag.push(item),
        }
    }

    fn strike(this: &mut This<Self>, enemy: Obj<Enemy>) {
        let now = this.world().time(this);
        if now >= this.ready_at {
            this.ready_at = now + SECONDS_PER_DEED;
            let weapon = Actor::component::<Weapon>(this);
            let damage = weapon.map_or(FIST_DAMAGE, |weapon| this[weapon].damage);
            enemy.hurt(this, damage, this.handle()).expect("the enemy was just found");
        }
    }
}
