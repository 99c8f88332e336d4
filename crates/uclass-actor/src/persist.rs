//! What a save-game system, or a tool for level files, needs of worlds. A game needs none of it.
//!
//! Reflection reaches an actor's properties, but not what its world keeps beside them: the clock,
//! the timers, the order of ticks. A [`Snapshot`] holds that as plain data. A [`Restoration`] puts it
//! back, and starts and ends the objects that the caller makes and removes meanwhile.
//!
//! Objects go by *paths* that the caller chooses, so a snapshot can be checked before they exist.
//!
//! ```
//! use uclass_actor::persist::{Paths, Restoration, Snapshot};
//! # use {uclass_actor::prelude::*, uclass_core::prelude::*};
//!
//! let (mut objects, world) = World::for_test();
//! let level = world.persistent_level(&objects);
//! let spark = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
//! spark.set_life_span(&mut objects, 1.0)?;
//! let (snapshot, _warnings) = Snapshot::take(&objects, world, |object| objects.path(object))?;
//! let [level_path, spark_path] = [objects.path(level), objects.path(spark)].map(Option::unwrap);
//!
//! world.tick(&mut objects, 2.0);
//! assert!(!spark.is_valid(&objects));
//!
//! let mut restoration = Restoration::begin(&mut objects, world, snapshot)?;
//! restoration.advance_world(&mut objects);
//! let spark = objects.create_with(NewObject::<Actor>::new().subobject_of(level))?;
//! restoration.admit(&mut objects, spark.upcast(), &spark_path);
//! let paths = Paths::from([(level_path, level.upcast()), (spark_path, spark.upcast())]);
//! restoration.register_components(&mut objects, &paths);
//! // The saved properties are written here.
//! let report = restoration.finish(&mut objects, &paths, &Paths::new());
//!
//! assert!(report.warnings.is_empty());
//! assert_eq!((world.time(&objects), spark.remaining_life_span(&objects)), (0.0, Some(1.0)));
//! # Ok::<(), WorldError>(())
//! ```

pub use crate::lifecycle::{Restoration, RestoreReport};
pub use crate::scene::migrate_placement;
pub use crate::snapshot::{Findings, Paths, Snapshot};
