//! Stands in for a person at the keys. Like one, it only looks at the game, and is in no save.

use uclass::prelude::*;

use crate::Result;
use crate::corridor::nearest;
use crate::enemy::{self, Enemy};
use crate::game::Game;
use crate::hero::{self, Hero};
use crate::host::Command;
use crate::item::POTION;
use crate::mode::State;

const LOW_HEALTH: u32 = 10;
const HEAVY_BLOW: u32 = 10;
const PATIENCE_SECONDS: f64 = 300.0;

#[derive(Clone, Default)]
pub struct Player {
    /// One death teaches the player to step back from heavy blows.
    has_died: bool,
}

impl Player {
    /// Plays one frame, and tells what happened in it.
    pub fn play_frame(&mut self, game: &mut Game) -> Result<Vec<String>> {
        match game.state() {
            State::Broken(error) => Err(error.as_str().into()),
            State::Lost if self.has_died || !game.host.checkpoint.exists() => {
                Err("The game is lost.".into())
            }
            State::Lost => {
                self.has_died = true;
                game.restore(&game.host.checkpoint.clone())?;
                Ok(vec!["\nThe player goes back to the checkpoint, and will dodge now.\n".into()])
            }
            _ if game.world.time(&game.objects) > PATIENCE_SECONDS => {
                Err("The player is stuck, and gives up.".into())
            }
            _ => game.frame(self.choose(&game.objects, game.world)),
        }
    }

    fn choose(&self, objects: &Objects, world: Obj<World>) -> Command {
        let Some(hero) = world.actors::<Hero>(objects).next() else { return Command::Wait };
        let enemy_within =
            |reach| nearest::<Enemy>(objects, hero, reach).map(|near| &objects[near]);
        let fears = |enemy: &Enemy| {
            self.has_died && enemy.is_winding_up && enemy.attack.damage >= HEAVY_BLOW
        };
        let has_potion = objects[hero].items(objects).any(|item| item.tags.has(POTION));

        if enemy_within(enemy::REACH).is_some_and(fears) {
            Command::Retreat
        } else if enemy_within(enemy::REACH + 1.0).is_some_and(fears) {
            Command::Wait
        } else if objects[hero].health <= LOW_HEALTH && has_potion {
            Command::Drink
        } else if enemy_within(hero::REACH).is_some() {
            Command::Strike
        } else {
            Command::Advance
        }
    }
}
