//! What a save-game system, a level streamer or a tool for level files needs of worlds. A game needs
//! none of it.
//!
//! | To | Use |
//! |---|---|
//! | Record what a world keeps beside its objects' properties: the clock, timers, the order of ticks | [`Snapshot`] |
//! | Start saved objects without doing their start-up twice | [`restore`], [`Resumption`] |
//! | Remember the levels that stream out | [`Keeper`], [`Paused`] |
//! | Spread a level's entry or exit over frames | [`LevelEntry`], [`LevelExit`] |
//!
//! The caller saves and makes the objects. This one puts the very same ones back:
//!
//! ```
//! use uclass_actor::persist::{self, Resumption, Snapshot};
//! # use {uclass_actor::prelude::*, uclass_core::prelude::*};
//!
//! let (mut objects, world) = World::for_test();
//! let level = world.persistent_level(&objects);
//! let spark = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
//! spark.set_life_span(&mut objects, 1.0)?;
//! let (snapshot, _warnings) = Snapshot::take(&objects, world)?;
//! world.tick(&mut objects, 0.5);
//!
//! assert!(snapshot.check(&objects, world).errors.is_empty());
//! let report = persist::restore(&mut objects, world, |_objects| {
//!     // The saved properties are written here.
//!     Resumption { snapshot, made: vec![level.upcast(), spark.upcast()], ..Resumption::default() }
//! })?;
//!
//! assert!(report.warnings.is_empty());
//! assert_eq!((world.time(&objects), spark.remaining_life_span(&objects)), (0.0, Some(1.0)));
//! # Ok::<(), WorldError>(())
//! ```

pub use crate::lifecycle::{
    Keeper, LevelEntry, LevelExit, Paused, RestoreReport, Resumption, has_keeper,
    redirect_references, restore, set_keeper,
};
pub use crate::scene::{as_loaded, migrate_placement};
pub use crate::snapshot::{Findings, PathSnapshot, Snapshot};
pub use crate::spawn::abandoned_spawns;
pub use crate::tick::saved::Closures;
