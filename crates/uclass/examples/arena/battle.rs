//! The host's side: loading the level into a world, and ticking until one team is left.

use std::fmt;
use std::path::Path;

use uclass::prelude::*;

use crate::Result;
use crate::fighter::{Fighter, Team};
use crate::lineup::Lineup;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const TIME_LIMIT_SECONDS: f64 = 120.0;

/// A fight in progress.
#[derive(Clone, Copy)]
pub struct Battle {
    pub world: Obj<World>,
}

/// How a fight ended.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// `None` if time ran out, or nobody came.
    pub winner: Option<Team>,
    seconds: f64,
    /// Each with the health it has left.
    survivors: Vec<(Name, f32)>,
}

impl Battle {
    pub fn start(objects: &mut Objects) -> Result<Battle> {
        let world = World::create(objects);
        let level = objects.load_with(Load::file("arena.toml").level().strict())?;
        world.travel(objects, level.root(), &[])?;
        world.spawn::<Lineup>(objects, Transform::IDENTITY)?;
        world.start_play(objects);
        Ok(Battle { world })
    }

    /// Takes up a saved fight. The save names its level, so an empty world will do.
    pub fn resume(objects: &mut Objects, save: &Path) -> Result<Battle> {
        let world = World::create(objects);
        for warning in world.restore_game(objects, save)? {
            eprintln!("{warning}");
        }
        Ok(Battle { world })
    }

    /// Plays until the world's clock shows `seconds`, or the fight is over.
    pub fn play_until(self, objects: &mut Objects, seconds: f64) {
        while self.world.time(objects) < seconds && self.teams_standing(objects).len() > 1 {
            self.world.tick(objects, FRAME_SECONDS);
        }
    }

    pub fn finish(self, objects: &mut Objects) -> Outcome {
        self.play_until(objects, TIME_LIMIT_SECONDS);
        let survivors = self.world.actors::<Fighter>(objects).filter_map(|fighter| {
            Some((objects.name(fighter)?, objects.get(objects[fighter].health)?.points))
        });
        let outcome = Outcome {
            winner: match self.teams_standing(objects)[..] {
                [team] => Some(team),
                _ => None,
            },
            seconds: self.world.time(objects),
            survivors: survivors.collect(),
        };
        self.world.destroy(objects);
        objects.collect_garbage();
        outcome
    }

    fn teams_standing(self, objects: &Objects) -> Vec<Team> {
        let fighters = || self.world.actors::<Fighter>(objects);
        let stands = |team: &Team| fighters().any(|it| objects[it].team == *team);
        [Team::Red, Team::Blue].into_iter().filter(stands).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(team) => write!(f, "{team:?} wins after {:.2} s", self.seconds)?,
            None => write!(f, "A draw after {:.2} s", self.seconds)?,
        }
        let mut survivors = self.survivors.iter();
        survivors.try_for_each(|(name, health)| write!(f, "\n  {name} stands with {health} health"))
    }
}
