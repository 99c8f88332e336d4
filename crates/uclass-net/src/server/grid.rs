//! Finding the actors that are near a place.

use super::replica::{LINGERING, Slot};
use crate::hash::HashMap;

/// Where an actor is, and how far it is relevant. Most questions of distance need no more of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spot {
    pub(super) slot: Slot,
    pub(super) location: [f32; 3],
    pub(super) distance: f32,
}

impl Spot {
    /// Whether it is near enough to one of the places, for a client that has it already or does not.
    #[inline]
    pub(super) fn is_near(&self, places: &[[f32; 3]], is_seen: bool) -> bool {
        let reach = if is_seen { self.distance * LINGERING } else { self.distance };
        let square = |place: &[f32; 3]| {
            (0..3).map(|axis| (place[axis] - self.location[axis]).powi(2)).sum::<f32>()
        };
        places.iter().any(|place| square(place) <= reach * reach)
    }
}

/// The bits of a class's distance, and a cube of the grid for that distance.
type Cell = (u32, [i32; 3]);

fn cell(distance: f32, location: [f32; 3]) -> Cell {
    (distance.to_bits(), location.map(|axis| (axis / (distance * LINGERING)).floor() as i32))
}

/// A grid for each distance that classes have. Its cubes are so large that all that can be relevant at
/// a place is in that place's cube or a neighbour.
#[derive(Default)]
pub(super) struct Grid {
    distances: Vec<f32>,
    cells: HashMap<Cell, Vec<Spot>>,
    /// For each slot, where in its cell it is.
    positions: Vec<u32>,
}

impl Grid {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(super) fn insert(&mut self, spot: Spot) {
        if !self.distances.contains(&spot.distance) {
            self.distances.push(spot.distance);
        }
        let spots = self.cells.entry(cell(spot.distance, spot.location)).or_default();
        self.positions.resize(self.positions.len().max(spot.slot as usize + 1), 0);
        self.positions[spot.slot as usize] = spots.len() as u32;
        spots.push(spot);
    }

    /// The spot must be in it.
    pub(super) fn remove(&mut self, spot: Spot) {
        let (cell, at) = (cell(spot.distance, spot.location), self.positions[spot.slot as usize]);
        let Some(spots) = self.cells.get_mut(&cell) else { return };
        spots.swap_remove(at as usize);
        if let Some(moved) = spots.get(at as usize) {
            self.positions[moved.slot as usize] = at;
        } else if spots.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// The actors that may be relevant at any of the places, each once.
    pub(super) fn around(
        &self,
        places: impl Iterator<Item = [f32; 3]>,
    ) -> impl Iterator<Item = &Spot> {
        let mut cells = Vec::new();
        for place in places {
            for &distance in &self.distances {
                let (bits, centre) = cell(distance, place);
                let steps = (0..27).map(|at| [at / 9 - 1, at / 3 % 3 - 1, at % 3 - 1]);
                cells.extend(steps.map(|step| {
                    (bits, [0, 1, 2].map(|axis| centre[axis].saturating_add(step[axis])))
                }));
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter().filter_map(|cell| self.cells.get(&cell)).flatten()
    }
}
