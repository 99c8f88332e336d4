//! An object with the types that a game's data has, and few plain floats side by side.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uclass::Property;

use super::Sample;

/// The texts that the names are drawn from.
pub const NAMES: [&str; 8] =
    ["Raiders", "Settlers", "Merchants", "Wardens", "Archer", "Pikeman", "Scout", "Healer"];

/// `N` is how a contestant holds a name. A plain `Mixed` has its position in [`NAMES`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixed<N = usize> {
    pub id: u16,
    pub ammunition: u16,
    pub health: f64,
    pub experience: f64,
    pub faction: N,
    pub profession: N,
    pub stance: Stance,
    pub order: Order,
    pub cooldown: Option<f32>,
    pub squad: Option<u16>,
    pub inventory: BTreeMap<u32, u16>,
    pub route: Vec<Waypoint>,
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Stance {
    #[default]
    Standing,
    Crouching,
    Prone,
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Order {
    #[default]
    Idle,
    Guard {
        post: u16,
        radius: f32,
    },
    Wait(f64),
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub wait: f32,
}

impl<N> Mixed<N> {
    pub fn with_names<M>(self, convert: impl Fn(N) -> M) -> Mixed<M> {
        Mixed {
            id: self.id,
            ammunition: self.ammunition,
            health: self.health,
            experience: self.experience,
            faction: convert(self.faction),
            profession: convert(self.profession),
            stance: self.stance,
            order: self.order,
            cooldown: self.cooldown,
            squad: self.squad,
            inventory: self.inventory,
            route: self.route,
        }
    }
}

/// Past the end of [`NAMES`] for a text that is not there, which fails the check.
pub fn position_of(name: &str) -> usize {
    NAMES.iter().position(|&known| known == name).unwrap_or(NAMES.len())
}

impl Sample for Mixed {
    fn numbered(number: usize) -> Mixed {
        let float = |index: usize| (number + index) as f32 * 0.37 + 1000.0;
        let short = |index: usize| (number + index + 1) as u16;
        let waypoint = |first| Waypoint {
            x: float(first),
            y: float(first + 1),
            z: float(first + 2),
            wait: float(first + 3),
        };
        let guard = Order::Guard { post: short(2), radius: float(0) };
        Mixed {
            id: short(0),
            ammunition: short(1),
            health: number as f64 * 0.37 + 1.1,
            experience: number as f64 * 1.9 + 0.3,
            faction: number % 4,
            profession: 4 + number % 4,
            stance: [Stance::Crouching, Stance::Prone][number % 2],
            order: [guard, Order::Wait(number as f64 + 0.1)][number % 2],
            cooldown: Some(float(1)),
            squad: Some(short(3)),
            inventory: (0..4).map(|slot| ((number + 100 * slot) as u32, short(slot))).collect(),
            route: (0..32).step_by(4).map(waypoint).collect(),
        }
    }

    fn order(&self) -> Option<u32> {
        Some(self.id.into())
    }
}
