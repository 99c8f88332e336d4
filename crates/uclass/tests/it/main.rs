//! Tests of what the `uclass` crate joins, through its public API.

#![cfg(feature = "files")]

mod level_files;
mod levels;
mod names_from_files;
mod profiling;
mod property_types;
mod reloading;
mod reloading_objects;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod save_games;
#[cfg(all(feature = "script", any(feature = "linkme", feature = "inventory")))]
mod scripts;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod spatial;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod stored_saves;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod streaming;
#[cfg(any(feature = "linkme", feature = "inventory"))]
mod tasks;
mod thorough_loads;
#[cfg(feature = "unreal")]
mod undoing_config;
#[cfg(feature = "watch")]
mod watching;
