//! Plays a uclass world in a Bevy app. Use it as `uclass::bevy`, with the feature `bevy-0_20`.
//!
//! | To | Start at |
//! |---|---|
//! | Play a world, and reach it from systems | [`UclassPlugin`], [`Game`] |
//! | Go from an entity to its object, and back | [`Mirrors`], [`ObjectEntities`] |
//! | Give a class's entities their own components | [`ClassAppExt`] |
//! | Load levels as assets | [`LevelFile`], [`LevelState`], [`FileReloaded`] |
//! | Order systems against the world's frame | [`UclassSystems`], [`sync_entities`] |
//!
//! The manual's page is `docs/bevy.md`.

#![forbid(unsafe_code)]

mod classes;
mod files;
mod plugin;
mod sync;

pub use classes::{ClassAppExt, ClassEntities, Mirrored};
pub use files::{AssetFiles, FileReloaded, GameFile, LevelFile, LevelState};
pub use plugin::{Game, UclassPlugin, UclassSystems};
pub use sync::{Mirrors, ObjectEntities, sync_entities};

/// What an app's systems need. None of these names is in the prelude of Bevy or of uclass.
pub mod prelude {
    pub use crate::{
        ClassAppExt, Game, LevelFile, LevelState, Mirrors, ObjectEntities, UclassPlugin,
        UclassSystems,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
