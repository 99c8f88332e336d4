//! The cells of the world, and which of them are to be in play.

use uclass::prelude::*;
use uclass::{FileError, LevelRequest};

/// A column and a row.
pub type Cell = [i32; 2];

const CELL_SIZE: f32 = 100.0;

/// The level of each cell, by row.
const MAP: [[&str; 3]; 3] =
    [["village", "meadow", "meadow"], ["keep", "meadow", "meadow"], ["meadow", "meadow", "meadow"]];

pub fn centre([column, row]: Cell) -> [f32; 3] {
    [column as f32 * CELL_SIZE, row as f32 * CELL_SIZE, 0.0]
}

pub fn cell_at([x, y, _]: [f32; 3]) -> Cell {
    [x, y].map(|along| (along / CELL_SIZE).round() as i32)
}

/// The name by which the world knows the cell's level.
pub fn name([column, row]: Cell) -> String {
    format!("{}-{column}-{row}", MAP[row as usize][column as usize])
}

/// Asks for `here` and the cells beside it, and lets the others go. Asking again does no harm.
pub fn stream_around(
    objects: &mut Objects,
    world: Obj<World>,
    here: Cell,
) -> Result<(), FileError> {
    for (row, levels) in (0..).zip(MAP) {
        for (column, level) in (0..).zip(levels) {
            let cell = [column, row];
            if here[0].abs_diff(column) + here[1].abs_diff(row) <= 1 {
                let request = LevelRequest::file(format!("{level}.toml")).name(name(cell));
                world.stream_in(objects, request.offset(Transform::from_location(centre(cell))))?;
            } else {
                world.stream_out(objects, &name(cell))?;
            }
        }
    }
    Ok(())
}
