//! Unreal's object model for Rust engines: reflected classes with inheritance, templates that
//! instance whole object trees, an actor lifecycle and a garbage collector, all in safe Rust.
//!
//! ```
//! use uclass::prelude::*;
//!
//! #[derive(UClass, Default)]
//! #[uclass(overrides(ActorHooks))]
//! struct Torch { #[base] actor: Actor, fuel: f32 }
//!
//! #[uoverride]
//! impl ActorHooks for Torch {
//!     fn tick(this: &mut This<Self>, delta: f32) {
//!         this.fuel -= delta;
//!     }
//! }
//!
//! let (mut objects, world) = World::for_test();
//! let torch = world.spawn::<Torch>(&mut objects, Transform::IDENTITY)?;
//! world.tick(&mut objects, 0.5);
//! assert_eq!(objects[torch].fuel, -0.5);
//! # Ok::<(), WorldError>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Declare classes and hooks | [`macro@UClass`], [`Construct`], [`macro@uvirtual`], [`This`] |
//! | Create and reach objects | [`Objects`], [`Obj`], [`NewObject`] |
//! | Spawn and tick actors | [`World`], [`Actor`], [`Component`] |
//! | Write behaviour that takes time | [`Task`] |
//! | Inspect and set properties | [`ClassInfo`], [`PropertyPath`], [`Value`] |
//! | Change templates, and undo | [`Obj::edit_template`], [`ClassDefinition`], [`Objects::transaction`] |
//! | Load and save | `FileExt`, `WorldFileExt`, `WorldStreamExt`, `Document` |
//! | Collect garbage | [`Objects::collect_garbage`], [`GcPolicy`], [`Root`] |
//!
//! The manual is in the `docs` folder of the repository.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `linkme` (default) | Discovery of classes, through the linker |
//! | `inventory` | Discovery for the targets that linkme lacks |
//! | `files` (default) | Classes, levels and save games in TOML and binary files |
//! | `data` (default) | Gameplay tags and data tables |
//! | `unreal` (default) | Unreal's INI config and T3D files |
//! | `script` | Classes whose behaviour is written in Luau. It needs a C++ compiler |
//! | `serde` | Objects in any serde format, patches, and `#[uproperty(serde)]` |
//! | `net` | The module `net`, which replicates a world from a server to its clients |
//! | `bevy-0_20` | The module `bevy`, a plugin that plays a world in an app of that Bevy version |
//! | `watch` | `Watcher`, which reloads files that change on disk |
//! | `rayon-1` | Parallel loops and ticks run on rayon's threads, and its `ThreadPool` is a [`ThreadPool`] |
//! | `glam-0_33`, `glam-0_34` | That version of glam's types as properties, and conversions of `Transform` |
//! | `indexmap-2`, `smallvec-1`, `uuid-1` | `IndexMap` and `IndexSet`, `SmallVec`, and `Uuid` as properties |

#![forbid(unsafe_code)]

#[cfg(doctest)]
mod manual;
#[cfg(feature = "watch")]
mod watcher;

pub use uclass_actor::*;
#[cfg(feature = "files")]
pub use uclass_asset::*;
#[cfg(feature = "bevy-0_20")]
#[doc(inline)]
pub use uclass_bevy as bevy;
#[doc(hidden)]
pub use uclass_core::__private;
pub use uclass_core::*;
#[cfg(feature = "data")]
pub use uclass_data::*;
#[cfg(feature = "files")]
pub use uclass_levels::*;
#[cfg(feature = "net")]
#[doc(inline)]
pub use uclass_net as net;
#[cfg(feature = "script")]
pub use uclass_script::*;
#[cfg(feature = "serde")]
pub use uclass_serde::*;
#[cfg(feature = "unreal")]
pub use uclass_unreal::*;
#[cfg(feature = "watch")]
pub use watcher::{Reload, Watcher};

/// What nearly every file that declares or uses classes needs.
pub mod prelude {
    pub use uclass_actor::prelude::*;
    #[cfg(feature = "files")]
    pub use uclass_asset::{FileExt, Load, Save, SaveGameExt, SoftExt};
    pub use uclass_core::prelude::*;
    #[cfg(feature = "data")]
    pub use uclass_data::{DataExt, RowRef, Tag, TagQuery, TagSet, tags};
    #[cfg(feature = "net")]
    pub use uclass_net::NetExt;
    #[cfg(feature = "script")]
    pub use uclass_script::ScriptExt;

    #[cfg(feature = "files")]
    pub use crate::{LoadLevelExt, TaskStreamExt, WorldFileExt, WorldSaveExt, WorldStreamExt};
}
