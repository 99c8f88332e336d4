//! Finding the actors that are near a place.

use super::replica::{LINGERING, Slot};
use crate::hash::HashMap;

/// The bits of a class's distance, and a cube of the grid for that distance.
pub(super) type Cell = (u32, [i32; 3]);

/// A grid for each distance that classes have. Its cubes are so large that all that can be relevant at
/// a place is in that place's cube or a neighbour.
#[derive(Default)]
pub(super) struct Grid {
    distances: Vec<f32>,
    cells: HashMap<Cell, Vec<Slot>>,
}

impl Grid {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(super) fn cell(distance: f32, location: [f32; 3]) -> Cell {
        (distance.to_bits(), location.map(|axis| (axis / (distance * LINGERING)).floor() as i32))
    }

    pub(super) fn insert(&mut self, cell: Cell, slot: Slot) {
        let distance = f32::from_bits(cell.0);
        if !self.distances.contains(&distance) {
            self.distances.push(distance);
        }
        self.cells.entry(cell).or_default().push(slot);
    }

    pub(super) fn remove(&mut self, cell: Cell, slot: Slot) {
        let Some(slots) = self.cells.get_mut(&cell) else { return };
        if let Some(at) = slots.iter().position(|&other| other == slot) {
            slots.swap_remove(at);
        }
        if slots.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// The actors that may be relevant at any of the places, each once.
    pub(super) fn around(
        &self,
        places: impl Iterator<Item = [f32; 3]>,
    ) -> impl Iterator<Item = Slot> {
        let mut cells = Vec::new();
        for place in places {
            for &distance in &self.distances {
                let (bits, centre) = Grid::cell(distance, place);
                let steps = (0..27).map(|at| [at / 9 - 1, at / 3 % 3 - 1, at % 3 - 1]);
                cells.extend(steps.map(|step| {
                    (bits, [0, 1, 2].map(|axis| centre[axis].saturating_add(step[axis])))
                }));
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter().filter_map(|cell| self.cells.get(&cell)).flatten().copied()
    }
}
