//! A script in place of a person. It sees only what has reached its own client.

use uclass::prelude::*;

use crate::Result;
use crate::game::{Chest, Enemy, Game, Hero, HeroMethodsCalls, Item, Pickup, nearest};

const THIRSTY_BELOW: u32 = 25;

#[derive(Default)]
pub struct Player {
    /// The last order. It is reliable, so there is no need to repeat it.
    goal: Obj<Actor>,
    /// How many potions were in the bag at the last order to drink.
    potions_then: usize,
}

impl Player {
    pub fn play(&mut self, game: &mut Game) -> Result {
        let is_over = game.is_won();
        let objects = &mut *game.objects;
        let mine = game.world.actors::<Hero>(objects).find(|hero| hero.is_locally_owned(objects));
        let Some(hero) = mine.filter(|_| !is_over) else { return Ok(()) };
        let bag = &objects[hero].bag;
        let potions = bag.iter().filter(|item| **item == Item::Potion).count();
        let has_share = bag.iter().any(|item| matches!(item, Item::Gold(_)));

        let pickup = nearest::<Pickup>(objects, hero).map(Obj::upcast);
        let enemy = nearest::<Enemy>(objects, hero).map(Obj::upcast);
        let chest = nearest::<Chest>(objects, hero).filter(|_| !has_share).map(Obj::upcast);
        let is_thirsty = objects[hero].health < THIRSTY_BELOW && enemy.is_some();
        if is_thirsty && potions > 0 && potions != self.potions_then {
            self.potions_then = potions;
            hero.drink(objects)?;
        }
        if let Some(goal) = pickup.or(enemy).or(chest).filter(|goal| *goal != self.goal) {
            self.goal = goal;
            hero.go_for(objects, goal)?;
        }
        Ok(())
    }
}
