//! The host's side: making a world, spawning the teams, and ticking until one is left.

use std::fmt;

use uclass::prelude::*;

use crate::fighter::{Archer, Fighter, Knight, Team};

const FRAMES_PER_SECOND: u16 = 60;
const TIME_LIMIT_SECONDS: u16 = 120;

/// Who fights. Config can name other classes for either side.
#[derive(UClass, Default)]
struct Lineup {
    #[uproperty(config)]
    red: Vec<Class<Fighter>>,
    #[uproperty(config)]
    blue: Vec<Class<Fighter>>,
}

impl Construct for Lineup {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        let (knight, archer) = (Class::of::<Knight>(), Class::of::<Archer>());
        self.red = vec![knight, knight, knight];
        self.blue = vec![archer, knight, archer, archer];
    }
}

/// How a fight ended.
#[derive(Debug, PartialEq)]
pub struct Battle {
    /// `None` if time ran out, or nobody came.
    pub winner: Option<Team>,
    pub first_fallen: Option<Name>,
    seconds: f64,
    /// Each with the health it has left.
    survivors: Vec<(Name, f32)>,
}

impl Battle {
    pub fn fight(objects: &mut Objects) -> Result<Battle, WorldError> {
        let world = World::create(objects);
        let fighters = spawn_teams(objects, world)?;
        world.start_play(objects);

        let mut first_fallen = None;
        for _ in 0..TIME_LIMIT_SECONDS * FRAMES_PER_SECOND {
            if teams_standing(objects, world).len() < 2 {
                break;
            }
            world.tick(objects, 1.0 / f32::from(FRAMES_PER_SECOND));
            let fallen = fighters.iter().find(|(fighter, _)| !fighter.is_valid(objects));
            first_fallen = first_fallen.or(fallen.map(|&(_, name)| name));
        }

        let survivors = fighters.iter().filter_map(|&(fighter, name)| {
            Some((name, objects[objects.get(fighter)?.health].points))
        });
        let battle = Battle {
            winner: match teams_standing(objects, world)[..] {
                [team] => Some(team),
                _ => None,
            },
            first_fallen,
            seconds: world.time(objects),
            survivors: survivors.collect(),
        };
        world.destroy(objects);
        objects.collect_garbage();
        Ok(battle)
    }
}

/// Lines the teams up facing each other. The names outlast the handles of those who fall.
fn spawn_teams(
    objects: &mut Objects,
    world: Obj<World>,
) -> Result<Vec<(Obj<Fighter>, Name)>, WorldError> {
    let lineup = objects.cdo::<Lineup>();
    let Lineup { red, blue } = &objects[lineup];
    let mut fighters = Vec::new();
    for (team, x, classes) in [(Team::Red, -10.0, red.clone()), (Team::Blue, 10.0, blue.clone())] {
        for (row, class) in classes.into_iter().enumerate() {
            let place = Transform::from_location([x, 3.0 * row as f32, 0.0]);
            let params = SpawnParams::new().class(class).transform(place).set("team", team);
            let fighter = world.spawn_with(objects, params)?;
            fighters.push((fighter, objects.name(fighter).unwrap_or_default()));
        }
    }
    Ok(fighters)
}

fn teams_standing(objects: &Objects, world: Obj<World>) -> Vec<Team> {
    let stands = |team: &Team| world.actors::<Fighter>(objects).any(|it| objects[it].team == *team);
    [Team::Red, Team::Blue].into_iter().filter(stands).collect()
}

impl fmt::Display for Battle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(team) => write!(f, "{team:?} wins after {:.2} s", self.seconds)?,
            None => write!(f, "A draw after {:.2} s", self.seconds)?,
        }
        let mut survivors = self.survivors.iter();
        survivors.try_for_each(|(name, health)| write!(f, "\n  {name} stands with {health} health"))
    }
}
