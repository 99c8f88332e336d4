//! Tests of what the `uclass` crate joins, through its public API.

#![cfg(feature = "files")]

mod levels;
mod reloading;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod save_games;
#[cfg(feature = "watch")]
mod watching;
