//! Save games for an engine that keeps state beside its objects, such as a clock or a physics world.
//!
//! [`save_game`] writes that state with the tree. [`restore_game`] makes an [`Engine`] from it, which
//! has its say in each step of the restore. A world's methods of the same names are built on these.
//!
//! ```
//! use uclass_asset::engine::{self, Engine, Finished, Paths};
//! use uclass_asset::{FileExt, Load, MemoryFiles};
//! use uclass_core::prelude::*;
//!
//! /// Starts the clock again when the objects have their saved values.
//! struct Resume<'a> { clock: &'a mut f64, saved: f64 }
//!
//! impl Engine for Resume<'_> {
//!     fn finish(&mut self, _: &mut Objects, _: &Paths, _: &Paths) -> Finished {
//!         *self.clock = self.saved;
//!         Finished::default()
//!     }
//! }
//!
//! let mut objects = Objects::new();
//! objects.set_file_source(MemoryFiles::new());
//! let (root, mut clock) = (objects.create::<Object>(), 2.5_f64);
//! engine::save_game(&objects, root, "slot.ucb", |_| Ok((clock, Vec::new())))?;
//!
//! clock = 9.0;
//! engine::restore_game(&mut objects, root, Load::file("slot.ucb"), |_, saved| {
//!     Ok(Resume { clock: &mut clock, saved })
//! })?;
//! assert_eq!(clock, 2.5);
//! # Ok::<(), uclass_asset::FileError>(())
//! ```

use std::path::Path;

use uclass_core::extend::{OwnedValue, View};
use uclass_core::{Obj, Objects, Property, TypeInfo};

pub use crate::load::{Engine, Findings, Finished, Loading, Paths, dismantle};
use crate::{Data, Diagnostic, FileError, Load, Reference, diagnostic, load, save};

/// Saves the tree at `root` as [`SaveGameExt::save_game`](crate::SaveGameExt::save_game) does, with
/// the state that `take_state` gives, and returns the warnings that it gives.
///
/// Handles in the state are saved as null. It names an object by its path, which the argument of
/// `take_state` tells for each object that is saved.
///
/// # Errors
/// As that method, and if `take_state` fails. The old file stays whole.
pub fn save_game<S: Property>(
    objects: &Objects,
    root: Obj,
    path: impl AsRef<Path>,
    take_state: impl FnOnce(&dyn Fn(Obj) -> Option<String>) -> Result<(S, Vec<String>), String>,
) -> Result<Vec<Diagnostic>, FileError> {
    let mut warnings = Vec::new();
    save::save_game(objects, root, path.as_ref(), |path_of| {
        let state;
        (state, warnings) = take_state(path_of)?;
        Data::from_view(View::of(&state), |_| Reference::default()).map(Some)
    })?;
    Ok(diagnostic::logged_warnings(&path.as_ref().to_string_lossy(), warnings))
}

/// Restores the tree at `root` as [`SaveGameExt::restore_game`](crate::SaveGameExt::restore_game)
/// does, with the engine that `start` makes from the saved state, and returns the warnings.
///
/// # Errors
/// As that method, if the save has no state of the type `S`, and if `start` or [`Engine::check`]
/// refuses it. The tree is unchanged.
///
/// # Panics
/// If a hook or the engine does. A hook's panic goes on when the restore is complete.
pub fn restore_game<S: Property, E: Engine>(
    objects: &mut Objects,
    root: Obj,
    save: Load,
    start: impl FnOnce(&Objects, S) -> Result<E, String>,
) -> Result<Vec<Diagnostic>, FileError> {
    let start = |objects: &Objects, state: OwnedValue| {
        Ok(Box::new(start(objects, state.into_inner())?) as Box<dyn Engine>)
    };
    load::restore_game(objects, root, save, Some((TypeInfo::of::<S>(), Box::new(start))))
}
