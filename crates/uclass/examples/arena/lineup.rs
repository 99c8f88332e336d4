//! Reserves, which config chooses and a timer sends in.

use uclass::prelude::*;

use crate::fighter::{Archer, Fighter, Team};

/// Who joins each side once the fight is under way.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Lineup {
    #[base]
    actor: Actor,
    #[uproperty(config)]
    red: Vec<Class<Fighter>>,
    #[uproperty(config)]
    blue: Vec<Class<Fighter>>,
}

impl Construct for Lineup {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.blue = vec![Class::of::<Archer>()];
    }
}

#[uoverride]
impl ActorHooks for Lineup {
    fn begin_play(this: &mut This<Self>) {
        // By name, since a save game cannot hold a closure.
        let timer = this.world().set_function_timer(this, this.handle(), 4.0, "send_in");
        timer.expect("`send_in` is a function without parameters");
    }
}

#[umethods]
impl Lineup {
    #[ufunction]
    fn send_in(this: &mut This<Self>) {
        let sides = [(Team::Red, -14.0, this.red.clone()), (Team::Blue, 14.0, this.blue.clone())];
        for (team, x, classes) in sides {
            for (row, class) in classes.into_iter().enumerate() {
                let place = Transform::from_location([x, 3.0 * row as f32, 0.0]);
                let params =
                    SpawnParams::new().class(class).transform(place).set_property("team", team);
                if let Err(error) = this.world().spawn_with(this, params) {
                    eprintln!("warning: a fighter of `[Lineup]` stays away: {error}");
                }
            }
        }
    }
}
