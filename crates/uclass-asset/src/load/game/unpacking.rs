//! Applying a packed tree to a new load of its file.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property, UClass};

use super::restored::{Listed, Restored};
use super::stage::{Kind, Stage, parse_part};
use crate::FileError;
use crate::absent::Remembered;
use crate::load::Slice;
use crate::load::gather::ParsedFile;
use crate::save_game::{Engine, key};

/// Gives a fresh load of a file what a [`Remembered`] has of an earlier one. It changes nothing else, so
/// to give up is to drop it and destroy that load.
pub struct Unpacking {
    remembered: Obj<Remembered>,
    root: Obj,
    engine: &'static dyn Engine,
    parsed: Vec<ParsedFile>,
    stage: Option<Box<Stage>>,
}

impl Unpacking {
    /// The stand-in's tree must be packed.
    pub fn new(
        remembered: Obj<Remembered>,
        root: Obj<impl UClass>,
        engine: &'static dyn Engine,
    ) -> Unpacking {
        Unpacking { remembered, root: retype(root), engine, parsed: Vec::new(), stage: None }
    }

    /// Works until `should_stop` says so, and tells whether it is done.
    ///
    /// # Errors
    /// If the stand-in is gone or damaged, or needs a file that does not load.
    pub fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<bool, FileError> {
        let slice = &mut Slice::until(should_stop);
        let memory =
            &objects.try_get(self.remembered).map_err(|error| FileError::about("", error))?.memory;
        let (name, links) =
            (format!("what is remembered of {}", memory.file), memory.links.clone());
        let stage = match &mut self.stage {
            Some(stage) => stage,
            stage => {
                while let Some(part) = memory.parts.get(self.parsed.len()) {
                    let parsed = self.parsed.push_mut(parse_part(&name, &part.0)?);
                    if slice.is_over_after(parsed.packed.nodes.len() / 8) {
                        return Ok(false);
                    }
                }
                if self.parsed.is_empty() {
                    return Err(FileError::about(&name, "it is empty"));
                }
                let stage = stage.insert(Box::new(Stage::new(
                    objects,
                    std::mem::take(&mut self.parsed),
                    false,
                    self.engine,
                )?));
                stage.set_top(self.root, Kind::Placed);
                // The restore could not check them, and an error now would shut the tree out for good.
                stage.spares_values = true;
                stage
            }
        };
        // Their targets may have left or come back since the last step.
        stage.set_links(&links);
        stage.run(objects, slice).ok_or_else(|| FileError::new(stage.take_faults()))
    }

    /// Does what is left, and gives the engine's [state](Engine::state) with the rest.
    ///
    /// # Errors
    /// As [`step`](Self::step), and if that state is no `S`.
    ///
    /// # Panics
    /// If a hook does.
    pub fn finish<S: Property>(
        mut self,
        objects: &mut Objects,
    ) -> Result<(Option<S>, Listed, Restored), FileError> {
        self.step(objects, &mut || false)?;
        let mut stage = self.stage.expect("a step that does not stop makes the stage");
        let state = stage.read_state(objects, key::STATE);
        if stage.faults.has_errors() {
            return Err(FileError::new(stage.take_faults()));
        }
        let (listed, restored) = stage.into_restored(objects, |object| object);
        Ok((state, listed, restored))
    }
}

impl std::fmt::Debug for Unpacking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Unpacking").field("root", &self.root).finish_non_exhaustive()
    }
}
