//! Where worlds meet files: levels, their streaming, and save games. Use it through the `uclass` crate.

#![forbid(unsafe_code)]

mod level_memory;
mod levels;
mod save_games;
mod streaming;

pub use levels::{LoadLevelExt, WorldFileExt};
pub use save_games::{RequestOutcome, WorldSaveExt};
pub use streaming::{LevelRequest, StreamBudget, Streamed, TaskStreamExt, WorldStreamExt};
