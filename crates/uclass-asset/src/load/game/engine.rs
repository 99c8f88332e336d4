//! The part that an engine, such as a world of actors, takes in a restore.

use std::collections::BTreeMap;

use uclass_core::extend::OwnedValue;
use uclass_core::{Class, Obj, Objects, Root, TypeInfo};

use crate::{Diagnostic, FileError, FileExt, Load};

/// Restored objects by their paths in the save game. The root's is `/`, and the others start inside
/// it, as `Cave/Chest` does.
pub type Paths = BTreeMap<String, Obj>;

/// The type of an engine's saved state, and what makes the engine from a value of that.
pub(crate) type EngineStart<'e> = (
    &'static TypeInfo,
    Box<dyn FnOnce(&Objects, OwnedValue) -> Result<Box<dyn Engine + 'e>, String> + 'e>,
);

/// What an engine finds wrong with its saved state.
#[derive(Debug, Default)]
pub struct Findings {
    /// These stop the restore.
    pub errors: Vec<String>,
    /// These stop only a [strict](Load::strict) one.
    pub warnings: Vec<String>,
}

/// What an engine has to say at the end of a restore.
#[derive(Debug, Default)]
pub struct Finished {
    /// For the restore to return with its own.
    pub warnings: Vec<String>,
    /// The properties to which the engine has given a value in place of a saved one that could not be
    /// applied. That one is dropped, where a later save would otherwise write it back.
    pub superseded: Vec<(Obj, &'static str)>,
}

/// An engine's say in one [restore](crate::engine::restore_game).
///
/// The methods are declared in the order of the restore's steps, but `remove` and `admit` come again
/// after `start`, for the objects further inside. After `begin`, `finish` follows whatever happens.
/// The defaults are right for objects that are nothing but their properties.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub trait Engine {
    /// Makes fresh objects of `file`, whose root is to be at `path`, and returns that with the warnings.
    ///
    /// # Errors
    /// If the file does not load, which stops the restore.
    fn load(
        &self,
        objects: &mut Objects,
        file: &str,
        path: &str,
    ) -> Result<(Root, Vec<Diagnostic>), FileError> {
        let loaded = objects.load_with(Load::file(file).fresh())?;
        Ok((loaded.root, loaded.warnings))
    }

    /// Checks the saved state against the saved objects, before any changes. `class_at` gives the
    /// class that the object at a path will have.
    fn check(&self, objects: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        Findings::default()
    }

    /// The checks have passed, and the objects are about to change.
    fn begin(&mut self, objects: &mut Objects) {}

    /// Destroys objects that the save does not have.
    fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        doomed.iter().for_each(|object| _ = object.destroy(objects));
    }

    /// Starts an object that has just been made or loaded. One that was made has its saved values,
    /// except for those that refer to objects yet to be made.
    fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {}

    /// The root's own subobjects are there. What is inside those is still as it was.
    fn start(&mut self, objects: &mut Objects) {}

    /// All objects are there. It is the last chance to run hooks, as the saved values come next.
    fn settle(&mut self, objects: &mut Objects, paths: &Paths) {}

    /// All values are in place, and the engine takes on its own state. `placeholders` are the objects
    /// that stand for ones which the program lacks.
    fn finish(&mut self, objects: &mut Objects, paths: &Paths, placeholders: &Paths) -> Finished {
        Finished::default()
    }
}

/// For objects that are nothing but their properties.
pub(super) struct NoEngine;

impl Engine for NoEngine {}
