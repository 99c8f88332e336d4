//! The say that an engine, such as a world of actors, has in saving and restoring its objects.

use uclass_core::extend::OwnedValue;
use uclass_core::{Obj, Objects};

use crate::{Load, Values};

/// What an engine knows about its objects and reflection does not. The defaults are right for objects
/// that are nothing but their properties.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub trait Engine: Sync {
    /// Whether it has any [state](Self::state). Only such an engine can restore a save that has some.
    fn has_state(&self) -> bool {
        true
    }

    /// What the engine keeps beside the objects, for the root of a save game or for a
    /// [remembered](crate::engine::Remembered) tree. Its handles are saved as references.
    ///
    /// # Errors
    /// Why that cannot be saved, which fails the save.
    fn state(
        &self,
        objects: &Objects,
        root: Obj,
        warnings: &mut Vec<String>,
    ) -> Result<Option<OwnedValue>, String> {
        Ok(None)
    }

    /// The objects in `root` that are as good as destroyed, and that a save leaves out.
    fn left_out(&self, objects: &Objects, root: Obj) -> Vec<Obj> {
        Vec::new()
    }

    /// A save has what differs from the file. For a property that the engine changes after each load,
    /// that is the wrong question, so this calls `set_saved` with its name and whether to save it.
    fn overrule(&self, objects: &Objects, object: Obj, set_saved: &mut dyn FnMut(&str, bool)) {}

    /// How to load `file`, whose root a restore puts at `path`. `table` is the save's `save_game`.
    fn load(&self, file: &str, path: &str, table: &Values) -> Load {
        Load::file(file)
    }

    /// A restore has loaded a file, and is about to change the objects.
    fn loaded(&self, objects: &mut Objects, root: Obj) {}

    /// Gets each object that a file has directly in its root. The root has its saved values, and the
    /// object not yet.
    fn place(&self, objects: &mut Objects, object: Obj) {}

    /// Whether the engine runs the object's start-up again after a restore. If so, the object loses its
    /// `transient` properties, skipped fields and transient subobjects, as it would in a new process.
    fn restarts(&self, objects: &Objects, object: Obj) -> bool {
        false
    }

    /// The old object `kept` has got the content of `staged`, which is about to be destroyed.
    fn handle_kept(&self, objects: &mut Objects, staged: Obj, kept: Obj) {}
}

/// For objects that are nothing but their properties.
pub(crate) struct NoEngine;

impl Engine for NoEngine {
    fn has_state(&self) -> bool {
        false
    }
}
