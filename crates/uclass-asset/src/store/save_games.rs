//! The methods that a store gets for save games.

use std::path::Path;

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, UClass};

use super::sealed::Sealed;
use crate::load::Staged;
use crate::save_game::NoEngine;
use crate::{Diagnostic, FileError, Load, save, tree};

/// The methods of a store that save and restore the state of a tree of objects. A world has methods
/// of the same names on its handle.
///
/// ```
/// # use {uclass_asset::{FileExt, Load, MemoryFiles, SaveGameExt}, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// struct Quest { reward: u32, #[uproperty(save_game)] is_done: bool }
///
/// let files = MemoryFiles::new();
/// files.insert("quests.toml", "format = 1\nobjects.Rats = { class = 'Quest', values.reward = 5 }");
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
///
/// let played = objects.load_with(Load::file("quests.toml").fresh())?;
/// let rats = objects.find_subobject::<Quest>(played.root(), "Rats").unwrap();
/// objects[rats].is_done = true;
/// objects.save_game(played.root(), "slot.ucb")?;
///
/// let fresh = objects.load_with(Load::file("quests.toml").fresh())?;
/// objects.restore_game(fresh.root(), "slot.ucb")?;
/// let rats = objects.find_subobject::<Quest>(fresh.root(), "Rats").unwrap();
/// assert!(objects[rats].is_done);
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
pub trait SaveGameExt: Sealed {
    /// Saves what has become of `root` and the objects inside it: all that differs from the files
    /// that they came from, and the `save_game` properties whether they differ or not.
    ///
    /// It returns the warnings, as a world's method does; at present only a world has any.
    ///
    /// # Errors
    /// As [`save_file`](crate::FileExt::save_file), if `root` is a world or in one, and if the file
    /// that is there is no save game. The old file stays whole.
    fn save_game(
        &self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// Makes the objects inside `root` what they were in a save game, and returns the warnings.
    ///
    /// If the saved root came from a file, `root` must be a load of that.
    ///
    /// # Errors
    /// If the save has an error or does not fit `root`, if that is a world or in one, and while a
    /// transaction is open. The whole save is checked first, so the tree is unchanged.
    ///
    /// # Panics
    /// If a hook does, once the restore is complete.
    fn restore_game(
        &mut self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// As [`restore_game`](Self::restore_game), for a [`strict`](Load::strict) restore or for a
    /// [document](Load::document).
    ///
    /// # Errors
    /// As that, and if a strict restore has a warning.
    fn restore_game_with(
        &mut self,
        root: Obj<impl UClass>,
        save: Load,
    ) -> Result<Vec<Diagnostic>, FileError>;
}

impl SaveGameExt for Objects {
    fn save_game(
        &self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        let root = retype(root);
        check_plain(self, root, path.as_ref())?;
        save::save_game(self, root, path.as_ref(), &NoEngine)
    }

    fn restore_game(
        &mut self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        self.restore_game_with(root, Load::file(path))
    }

    fn restore_game_with(
        &mut self,
        root: Obj<impl UClass>,
        save: Load,
    ) -> Result<Vec<Diagnostic>, FileError> {
        let root = retype(root);
        check_plain(self, root, save.path())?;
        let staged = Staged::new(self, root, save, &NoEngine)?;
        let (_, _, restored) = staged.accept(self)?.commit(self, ());
        Ok(restored.finish(self, Vec::new()))
    }
}

/// Refuses a tree whose state is not all in its properties.
fn check_plain(objects: &Objects, root: Obj, path: &Path) -> Result<(), FileError> {
    if !tree::has_fixed_objects(objects, root) {
        return Ok(());
    }
    let root = objects.path(root).unwrap_or_default();
    let fault = format!("`{root}` is a world or in one: call the world's method of that name");
    Err(FileError::about(&path.to_string_lossy(), fault))
}
