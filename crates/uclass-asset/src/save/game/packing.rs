//! Packing a tree that has been taken out, and then destroying it.

use std::sync::Arc;

use uclass_core::extend::{ChangeReader, OwnedValue};
use uclass_core::{Obj, ObjectChange, Objects};

use super::{Game, Part};
use crate::absent::{self, Memory, Redirect, Remembered, Search};
use crate::engine::dismantle;
use crate::instances::Instances;
use crate::load::Slice;
use crate::save_game::{Baselines, Engine};
use crate::{FileError, tree};

/// How many of the root's subobjects one part has.
const OBJECTS_A_PART: usize = 128;

/// Puts what play has changed in a tree into its [`Remembered`], notes which of its objects are
/// referred to from outside, and destroys it.
pub struct Packing {
    remembered: Obj<Remembered>,
    tree: Obj,
    engine: &'static dyn Engine,
    step: Step,
    /// From the first pause on, since the game may then write through a reference into the tree.
    reader: Option<ChangeReader>,
}

enum Step {
    Write(Box<Packer>),
    Search(Search),
    Destroy,
}

/// Writes the parts of a [`Memory`].
struct Packer {
    game: Game,
    /// The last of the root's subobjects that has been written, or null.
    last: Obj,
}

impl Packing {
    /// For a stand-in whose tree is still whole.
    pub fn new(
        objects: &Objects,
        remembered: Obj<Remembered>,
        engine: &'static dyn Engine,
    ) -> Packing {
        let tree = objects.get(remembered).map(Remembered::tree).unwrap_or_default();
        let step = Step::Write(Box::new(Packer::new(objects, remembered, engine)));
        Packing { remembered, tree, engine, step, reader: None }
    }

    /// Works until `should_stop` says so, and tells whether the tree is gone. `before_destroying` is
    /// called once, with the whole tree, when the stand-in has all of it.
    ///
    /// # Errors
    /// If the tree has something that no save game can hold. It stays whole then.
    pub fn step(
        &mut self,
        objects: &mut Objects,
        redirect: Redirect,
        before_destroying: &mut dyn FnMut(&mut Objects),
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<bool, FileError> {
        if !matches!(self.step, Step::Destroy) {
            if objects.get(self.remembered).is_none_or(|stand_in| !stand_in.tree.is_valid(objects))
            {
                return Ok(true);
            } else if !self.pack(objects, redirect, &mut Slice::until(should_stop))? {
                self.reader.get_or_insert_with(|| ChangeReader::new(objects));
                return Ok(false);
            }
            before_destroying(objects);
            (objects[self.remembered].tree, self.reader) = (Obj::null(), None);
            Baselines::forget(objects, self.tree);
            Instances::forget(objects, self.tree);
        }
        Ok(dismantle(objects, self.tree, should_stop))
    }

    fn pack(
        &mut self,
        objects: &mut Objects,
        redirect: Redirect,
        slice: &mut Slice,
    ) -> Result<bool, FileError> {
        let scope = objects.outer(self.remembered).unwrap_or_default();
        if self.has_changed(objects) {
            // At once, or a game that writes in each frame would never see the end.
            objects[self.remembered].memory = pack(objects, self.remembered, "", self.engine)?;
            self.step = Step::Search(Search::into_tree(objects, self.tree, scope));
            return self.pack(objects, redirect, &mut Slice::unlimited());
        }
        if let Step::Write(packer) = &mut self.step {
            // Between steps its links are properties, and so follow their targets.
            let mut memory = std::mem::take(&mut objects[self.remembered].memory);
            let outcome = packer.step(objects, self.tree, "", &mut memory, slice);
            objects[self.remembered].memory = memory;
            if !outcome? {
                return Ok(false);
            }
            self.step = Step::Search(Search::into_tree(objects, self.tree, scope));
        }
        let Step::Search(search) = &mut self.step else { return Ok(true) };
        if !search.step(objects, slice) {
            return Ok(false);
        }
        std::mem::take(search).note_departure(objects, scope, redirect);
        self.step = Step::Destroy;
        Ok(true)
    }

    fn has_changed(&mut self, objects: &mut Objects) -> bool {
        let changes =
            self.reader.iter().flat_map(|reader| reader.read(objects)).collect::<Vec<_>>();
        let is_inside = |object| tree::outwards(objects, object).last() == Some(self.tree);
        let was_written = |gone| matches!(&self.step, Step::Write(packer) if packer.last == gone);
        changes.into_iter().any(|change| match change {
            ObjectChange::Created(object) | ObjectChange::Changed(object) => is_inside(object),
            ObjectChange::Destroyed(object) => was_written(object),
            _ => false,
        })
    }
}

impl std::fmt::Debug for Packing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Packing").field("tree", &self.tree).finish_non_exhaustive()
    }
}

/// Packs the tree of a stand-in at once, and changes nothing. Errors name the file `path`.
pub(super) fn pack(
    objects: &Objects,
    remembered: Obj<Remembered>,
    path: &str,
    engine: &'static dyn Engine,
) -> Result<Memory, FileError> {
    let mut memory = Memory { file: objects[remembered].file().into(), ..Memory::default() };
    let mut packer = Packer::new(objects, remembered, engine);
    packer.step(objects, objects[remembered].tree, path, &mut memory, &mut Slice::unlimited())?;
    Ok(memory)
}

impl Packer {
    fn new(objects: &Objects, remembered: Obj<Remembered>, engine: &'static dyn Engine) -> Packer {
        let tree = objects.get(remembered).map(Remembered::tree).unwrap_or_default();
        let mut game =
            Game::new(objects, tree, objects.outer(remembered).unwrap_or_default(), engine);
        game.part = Some(Part { is_first: true, ..Part::default() });
        Packer { game, last: Obj::null() }
    }

    /// Tells whether it has written the last part.
    fn step(
        &mut self,
        objects: &Objects,
        root: Obj,
        path: &str,
        memory: &mut Memory,
        slice: &mut Slice,
    ) -> Result<bool, FileError> {
        if !self.game.originals.step(objects, slice) {
            return Ok(false);
        }
        let path = if path.is_empty() { memory.file.clone() } else { path.into() };
        if self.part().is_first {
            *memory = Memory { file: std::mem::take(&mut memory.file), ..Memory::default() };
            memory.moved = self.game.moved(objects, root);
        }
        self.part().outside.get_mut().links = std::mem::take(&mut memory.links);
        let outcome = self.write_parts(objects, root, &path, memory, slice);
        let outside = self.part().outside.get_mut();
        (memory.links, memory.classes) =
            (std::mem::take(&mut outside.links), outside.classes.clone());
        outcome
    }

    fn part(&mut self) -> &mut Part {
        self.game.part.get_or_insert_default()
    }

    fn write_parts(
        &mut self,
        objects: &Objects,
        root: Obj,
        path: &str,
        memory: &mut Memory,
        slice: &mut Slice,
    ) -> Result<bool, FileError> {
        loop {
            let next = tree::subobjects_after(objects, root, self.last);
            let next: Vec<_> = next
                .filter(|&object| tree::is_saved(objects, object))
                .take(OBJECTS_A_PART)
                .collect();
            let is_last = next.len() < OBJECTS_A_PART;
            let count = tree::descendants(objects, next.iter().copied()).count();
            (self.last, self.part().objects) = (next.last().copied().unwrap_or_default(), next);

            let state: Option<OwnedValue> = match is_last {
                true => self
                    .game
                    .engine
                    .state(objects, root, &mut Vec::new())
                    .map_err(|fault| FileError::about(path, fault))?,
                false => None,
            };
            let mut bytes = self
                .game
                .encode(objects, root, path, |saver| self.game.table(saver, state.as_ref()))?;
            bytes.shrink_to_fit();
            memory.parts.push(absent::Part(Arc::new(bytes)));
            self.part().is_first = false;
            if is_last || slice.is_over_after(count) {
                return Ok(is_last);
            }
        }
    }
}
