//! The part that an engine, such as a world of actors, takes in a restore.

use std::collections::BTreeMap;

use uclass_core::{Class, Obj, Objects, Root, TypeInfo, Value};

use crate::load::{Mode, load};
use crate::{Diagnostic, FileError, Load};

/// The restored objects by their paths in the save game.
pub type Paths = BTreeMap<String, Obj>;

/// What an engine finds wrong with its state.
#[derive(Debug, Default)]
pub struct Findings {
    /// These stop the restore.
    pub errors: Vec<String>,
    /// These stop only a strict one.
    pub warnings: Vec<String>,
}

/// The methods are called in the order in which they are declared. After `begin`, `finish` follows
/// whatever happens.
#[expect(unused_variables, reason = "the defaults are for plain objects")]
pub trait Engine {
    /// The type of the state that it saves, if it has any.
    fn state_type(&self) -> Option<&'static TypeInfo> {
        None
    }

    /// Takes that state as the file has it.
    fn read(&mut self, objects: &Objects, state: &Value) -> Result<(), String> {
        Ok(())
    }

    /// Makes fresh objects of `file`, which are to be at `path`.
    fn load(
        &self,
        objects: &mut Objects,
        file: &str,
        path: &str,
    ) -> Result<(Root, Vec<Diagnostic>), FileError> {
        let loaded = load(objects, Load::file(file).fresh(), Mode::Load)?;
        Ok((loaded.root().root(objects), loaded.warnings().to_vec()))
    }

    /// `class_at` gives the class that the object at a path will have.
    fn check(&self, objects: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        Findings::default()
    }

    /// The checks have passed, and the objects are about to change.
    fn begin(&mut self, objects: &mut Objects) {}

    /// Destroys objects that the save does not have.
    fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        doomed.iter().for_each(|object| _ = object.destroy(objects));
    }

    /// Starts an object that has just been made or loaded.
    fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {}

    /// The root's own subobjects are there. What is inside those is still as it was.
    fn start(&mut self, objects: &mut Objects) {}

    /// All objects are there. It is the last chance to run hooks.
    fn settle(&mut self, objects: &mut Objects, paths: &Paths) {}

    /// All values are in place. `placeholders` are the objects that stand for ones which the program
    /// lacks. Returns warnings.
    fn finish(
        &mut self,
        objects: &mut Objects,
        paths: &Paths,
        placeholders: &Paths,
    ) -> Vec<String> {
        Vec::new()
    }

    /// The properties whose saved values `finish` has given up for good.
    fn superseded(&self) -> Vec<(Obj, &'static str)> {
        Vec::new()
    }
}

/// For objects that are nothing but their properties.
pub(crate) struct NoEngine;

impl Engine for NoEngine {}
