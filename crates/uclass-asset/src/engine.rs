//! Saving, restoring and streaming for an engine that keeps state beside its objects, such as a clock
//! or a physics scene. A world's save games and its memory of levels are built on this.
//!
//! An [`Engine`] gives its state to [`save_game`]. A restore has three steps, between which the engine
//! does its own part: the save is [`Staged`] outside the game, [`Accepted`], and [`Restored`].
//!
//! ```
//! use uclass_asset::engine::{self, Engine, Staged};
//! use uclass_asset::{FileExt, Load, MemoryFiles};
//! use uclass_core::extend::{OwnedValue, Resource, View};
//! use uclass_core::prelude::*;
//!
//! #[derive(Default)]
//! struct Clock(f64);
//!
//! impl Resource for Clock {}
//!
//! struct Clockwork;
//!
//! impl Engine for Clockwork {
//!     fn state(&self, objects: &Objects, _: Obj, _: &mut Vec<String>) -> Result<Option<OwnedValue>, String> {
//!         Ok(objects.resource::<Clock>().map(|clock| View::of(&clock.0).to_owned_value()))
//!     }
//! }
//!
//! let mut objects = Objects::new();
//! objects.set_file_source(MemoryFiles::new());
//! let root = objects.create::<Object>();
//! objects.resource_mut::<Clock>().0 = 2.5;
//! engine::save_game(&objects, root, "slot.ucb", &Clockwork)?;
//! objects.resource_mut::<Clock>().0 = 9.0;
//!
//! let mut staged = Staged::new(&mut objects, root, Load::file("slot.ucb"), &Clockwork)?;
//! let time: f64 = staged.state(&objects).unwrap_or_default();
//! let (time, _listed, restored) = staged.accept(&mut objects)?.commit(&mut objects, time);
//! objects.resource_mut::<Clock>().0 = time;
//! restored.finish(&mut objects, Vec::new());
//! assert_eq!(objects.resource_mut::<Clock>().0, 2.5);
//! # Ok::<(), uclass_asset::FileError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load or destroy a tree in slices | [`Loading`], [`dismantle`] |
//! | Take a loaded tree out, and keep what play has changed in it | [`Remembered`], [`Packing`] |
//! | Bring it back | [`Unpacking`] |
//! | Start it afresh without doubling what has moved out | [`Emigrant`] |
//! | Connect the references into and out of a tree that comes in | [`Arrival`] |

use std::path::Path;

use uclass_core::{Obj, Objects};

pub use crate::absent::{Arrival, Redirect, Remembered};
pub use crate::load::{Accepted, Listed, Loading, Restored, Staged, Unpacking, dismantle};
pub use crate::redirects::renamed_files;
pub use crate::save::Packing;
pub use crate::save_game::{Emigrant, Engine};
use crate::{Diagnostic, FileError, save};

/// Whether a [`Root`](uclass_core::Root) keeps this very object.
pub fn is_guarded(objects: &Objects, object: Obj) -> bool {
    crate::tree::is_guarded(objects, object)
}

/// The file of which the tree at `root` is a load, also if it was copied with its outer.
pub fn source_of(objects: &Objects, root: Obj) -> Option<&str> {
    crate::save_game::Baselines::file(objects, root)
}

/// Saves the tree at `root` as [`SaveGameExt::save_game`](crate::SaveGameExt::save_game) does, with the
/// engine's state, and returns the engine's warnings.
///
/// # Errors
/// As that method, and if [`Engine::state`] fails. The old file stays whole.
pub fn save_game(
    objects: &Objects,
    root: Obj,
    path: impl AsRef<Path>,
    engine: &'static dyn Engine,
) -> Result<Vec<Diagnostic>, FileError> {
    save::save_game(objects, root, path.as_ref(), engine)
}
