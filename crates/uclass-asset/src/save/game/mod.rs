//! Writing a save game. It lists every object, so that a restore can tell those that it never knew.

mod changes;
mod outside;
mod packing;
mod table;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use uclass_core::{Class, Obj, Objects};

use super::saver::Saver;
use super::storing::store;
use crate::absent::{Link, Locator, Memory, Remembered};
use crate::hash::HashMap;
use crate::load::Slice;
use crate::paths::{self, Format};
use crate::registry::{Record, Registry};
use crate::save_game::{Baselines, Engine, Originals};
use crate::{Diagnostic, FileError, Reference, Values, diagnostic, load, tree};

pub(super) use outside::Outsiders;
pub use packing::Packing;

/// What the saver needs to know to write a save game, or a part of a packed tree, and not an ordinary
/// file.
pub(super) struct Game {
    engine: &'static dyn Engine,
    originals: Originals,
    /// The object in which the trees of files lie beside each other, such as a world.
    pub(super) scope: Obj,
    left_out: Vec<Obj>,
    /// `None` in a whole save game.
    part: Option<Part>,
}

/// One part of a packed tree.
#[derive(Default)]
struct Part {
    /// Those of the root's subobjects that it has.
    objects: Vec<Obj>,
    /// Only the first has the root's own values.
    is_first: bool,
    outside: RefCell<Outside>,
}

/// What the parts so far need of the store.
#[derive(Default)]
struct Outside {
    links: Vec<Link>,
    positions: HashMap<Link, usize>,
    classes: Vec<Class>,
}

/// Saves the tree at `root`, and returns the warnings.
pub(crate) fn save_game(
    objects: &Objects,
    root: Obj,
    path: &Path,
    engine: &'static dyn Engine,
) -> Result<Vec<Diagnostic>, FileError> {
    let registry = Registry::of(objects);
    let path = paths::own(&*registry.source, path)?;
    Format::of(&path)?;
    let fault = |message: String| FileError::about(&path, message);
    objects.try_get(root).map_err(|error| fault(error.to_string()))?;
    if objects.is_template(root) {
        return Err(fault("a template has no game to save".into()));
    }
    let mut warnings = Vec::new();
    let state = engine.state(objects, root, &mut warnings).map_err(fault)?;
    let absent = absent_trees(objects, root, &path, engine)?;
    let mut game = Game::new(objects, root, root, engine);
    game.originals.step(objects, &mut Slice::unlimited());

    let bytes = game.encode(objects, root, &path, |saver| {
        let mut table = game.table(saver, state.as_ref());
        table::add_whole(saver, &mut table, &absent, engine.has_state());
        table
    })?;
    check_replaceable(registry, &path)?;
    store(&*registry.source, &path, bytes)?;
    Ok(diagnostic::logged_warnings(&path, warnings))
}

/// The trees that have been taken out of `root`, by name. It packs a copy of those that are still whole.
fn absent_trees(
    objects: &Objects,
    root: Obj,
    path: &str,
    engine: &'static dyn Engine,
) -> Result<BTreeMap<String, (Obj, Memory)>, FileError> {
    let all = objects.subobjects(root).filter_map(|object| object.cast::<Remembered>(objects));
    let memory = |remembered: Obj<Remembered>| {
        let memory = match objects[remembered].tree.is_valid(objects) {
            true => packing::pack(objects, remembered, path, engine)?,
            false => objects[remembered].memory.clone(),
        };
        let name = tree::name(objects, remembered.upcast()).unwrap_or_default();
        Ok((name.to_string(), (remembered.upcast(), memory)))
    };
    all.map(memory).collect()
}

/// Refuses to replace a file that is no save game, so that a mistyped path cannot destroy a level.
fn check_replaceable(registry: &Registry, path: &str) -> Result<(), FileError> {
    if registry.record(path).is_some() || load::is_save_game(&*registry.source, path) == Some(false)
    {
        let fault = "a file of that name is no save game, so it is not replaced";
        return Err(FileError::about(path, fault));
    }
    Ok(())
}

impl Game {
    fn new(objects: &Objects, root: Obj, scope: Obj, engine: &'static dyn Engine) -> Game {
        let (originals, left_out) =
            (Originals::new(objects, root, scope), engine.left_out(objects, root));
        Game { engine, originals, scope, left_out, part: None }
    }

    fn encode(
        &self,
        objects: &Objects,
        root: Obj,
        path: &str,
        table: impl Fn(&mut Saver) -> Values,
    ) -> Result<Vec<u8>, FileError> {
        // The classes and objects that it has to take along are known only once it has been written.
        let record = Record { root, ..Record::default() };
        let (mut classes, mut outsiders) = (Vec::new(), Outsiders::default());
        loop {
            let mut saver = Saver::new(objects, path, &record);
            (saver.game, saver.locator) = (Some(self), Locator::new(self.scope));
            saver.seeks_bases |= saver.has_unknown_data;
            // A restore edits the templates before it makes anything from them.
            saver.archetypes.may_differ = false;
            classes.into_iter().for_each(|filed| saver.add_class(filed));
            saver.outsiders = outsiders;
            saver.write_root();
            let table = table(&mut saver);
            let written = saver.write_classes(&record);
            saver.write_templates(&record);
            if written == saver.classes.len() && saver.outsiders.are_settled() {
                saver.writer.save_game(Some(&table));
                return saver.finish();
            }
            (classes, outsiders) = (saver.classes, saver.outsiders.rewound());
        }
    }

    pub(super) fn is_part(&self) -> bool {
        self.part.is_some()
    }

    pub(super) fn leaves_any_out(&self) -> bool {
        !self.left_out.is_empty()
    }

    pub(super) fn leaves_out(&self, object: Obj) -> bool {
        self.left_out.contains(&object)
    }

    /// In a part, the reference to an object outside the tree.
    pub(super) fn link(&self, target: Obj, is_weak: bool) -> Option<Reference> {
        let Outside { links, positions, .. } = &mut *self.part.as_ref()?.outside.borrow_mut();
        let link = if is_weak { Link::Weak(target.downgrade()) } else { Link::Strong(target) };
        let position = *positions.entry(link).or_insert_with(|| {
            links.push(link);
            links.len() - 1
        });
        Some(Reference::new(format!("/links/{position}")))
    }

    /// Notes a class that code has defined, and tells whether this is a part, which finds it in the store.
    pub(super) fn notes_class(&self, class: Class) -> bool {
        let Some(part) = &self.part else { return false };
        let classes = &mut part.outside.borrow_mut().classes;
        classes.extend((!classes.contains(&class)).then_some(class));
        true
    }
}

impl Saver<'_> {
    /// Any import of the save that was restored may be the one that had the classes which are missing.
    fn keep_restored_imports(&mut self) {
        let (objects, scope) = (self.objects, self.game.map_or(self.root, |game| game.scope));
        for import in
            [self.root, scope].into_iter().flat_map(|root| Baselines::imports(objects, root))
        {
            self.import(import);
        }
    }
}
