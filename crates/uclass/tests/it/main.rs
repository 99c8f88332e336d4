//! Tests of what the `uclass` crate joins, through its public API.

#![cfg(feature = "files")]

mod levels;
#[cfg(feature = "watch")]
mod watching;
