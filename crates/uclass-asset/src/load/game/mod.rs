//! Restoring a save game.
//!
//! The save is first checked against the objects that exist, and for those that do not, against their
//! archetypes (`check`). Then the tree gets the save's structure, which runs hooks (`structure`). The
//! values come last, when no hook can undo them any more (`values`).

mod check;
mod engine;
mod moved;
mod state;
mod structure;
mod values;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::__private::ext;
use uclass_core::{Obj, ObjectHooks, Objects};

use super::gather::{Parsed, gather};
use super::loader::{Loader, Mode};
use super::options::Load;
use crate::hash::{HashMap, HashSet};
use crate::registry::Registry;
use crate::save_game::{Baselines, Origins};
use crate::typed::Lookup;
use crate::{CoreRedirects, Diagnostic, FileError, Severity, UnknownData, paths};
pub(crate) use engine::Plain;
pub use engine::{Engine, Findings, Paths};
use state::State;

/// One restore. Its save is the loader's only file.
struct Restore<'a> {
    loader: Loader<'a>,
    save: &'a Parsed,
    engine: &'a mut dyn Engine,
    state: State,
    origins: Origins,
    /// One for each entry of the save's tree, by node.
    spots: Vec<Spot>,
    /// The live objects that have a spot.
    claimed: HashSet<Obj>,
    /// The originals that the save lists as removed.
    removed: HashSet<Obj>,
    /// The roots of the files that were loaded for this.
    loaded: Vec<Obj>,
    /// What is not a fault of the save's own text.
    warnings: Vec<Diagnostic>,
    /// The first panic of a hook, which goes on when the restore is complete.
    panic: Option<Box<dyn Any + Send>>,
}

/// An entry of the save, and what it stands for.
#[derive(Clone)]
struct Spot {
    path: String,
    kind: Kind,
    /// An original itself, or else the template that the object is to be a copy of.
    model: Obj,
    /// Null until there is one.
    object: Obj,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A load has made it.
    Original,
    /// It comes with its outer, which is no original.
    Inherited,
    /// The entry names its class or template.
    Made,
    /// It gets a placeholder.
    Unknown,
}

/// Where the references of a save game lead. In any other load it is empty.
#[derive(Default)]
pub(super) struct Targets {
    nodes: HashMap<String, usize>,
    /// By node. `None` is yet to be made, and null is to be passed over in silence.
    objects: Vec<Option<Obj>>,
}

impl Targets {
    pub(super) fn find(&self, path: &str) -> Option<Lookup<Obj>> {
        Some(match self.objects[*self.nodes.get(path)?] {
            None => Lookup::Pending,
            Some(object) if object.is_null() => Lookup::Missing(None, String::new()),
            Some(object) => Lookup::Found(object),
        })
    }
}

/// Restores `save` over the tree at `root`, and returns the warnings.
pub fn restore_game(
    objects: &mut Objects,
    root: Obj,
    Load { mut request, .. }: Load,
    engine: &mut dyn Engine,
) -> Result<Vec<Diagnostic>, FileError> {
    let mut files = gather(&mut request, &*Registry::of(objects).source, &|_| true)?;
    let mut save = files.pop().expect("the requested file is the last");
    let file = save.file().to_owned();
    // Its paths start at the source's root, so that it can be moved to any folder.
    (save.path, save.stored) = (String::new(), Some((file.clone(), 0)));
    let refuse = |fault: &dyn std::fmt::Display| FileError::about(&file, fault);
    if save.packed.save_game.is_none() {
        return Err(refuse(&"this is no save game: load it instead"));
    } else if !save.packed.classes.is_empty() {
        return Err(refuse(&"a save game cannot define classes"));
    } else if ext::is_recording(objects) {
        return Err(refuse(&"a transaction is open, and a restore cannot be undone"));
    }
    objects.try_get_mut(root).map_err(|error| refuse(&error))?;
    let redirects = CoreRedirects::of(objects).map_err(|error| refuse(&error))?;

    request.stand_in = None;
    let mut restore = Restore {
        loader: Loader::new(std::slice::from_ref(&save), redirects, &request, Mode::Load),
        save: &save,
        engine,
        state: State::default(),
        origins: Origins::of(objects, root),
        spots: Vec::new(),
        claimed: HashSet::default(),
        removed: HashSet::default(),
        loaded: Vec::new(),
        warnings: Vec::new(),
        panic: None,
    };
    restore.loader.guards.push(root.root(objects));
    restore.loader.states[0].root = root;
    let is_sound = restore.check(objects, root).is_some() && restore.loader.faults.errors == 0;
    let mut diagnostics = restore.loader.diagnostics();
    if is_sound {
        restore.apply(objects);
    } else {
        restore.take_back(objects);
    }
    diagnostics.append(&mut restore.warnings);
    if let Some(panic) = restore.panic {
        resume_unwind(panic);
    } else if !is_sound {
        return Err(FileError::new(diagnostics));
    }
    diagnostics.iter().for_each(crate::diagnostic::log);
    Ok(diagnostics)
}

impl Restore<'_> {
    /// Destroys what the check had to make.
    fn take_back(&mut self, objects: &mut Objects) {
        let templates = self.loader.definitions.all.iter().rev().map(|it| it.template);
        self.loaded.iter().copied().chain(templates).for_each(|it| _ = it.destroy(objects));
    }

    fn apply(&mut self, objects: &mut Objects) {
        self.engine.begin(objects);
        self.guarded(objects, |restore, objects| {
            let moved = restore.find_moved(objects);
            restore.build(objects);
            restore.follow_moved(objects, &moved);
            restore.fill_all(objects);
        });
        ext::spare_none(objects);
        self.state.set_numbering(objects);
        for spot in self.spots.iter().filter(|it| it.kind != Kind::Original) {
            Baselines::forget(objects, spot.object);
        }
        let imports = self.save.packed.imports.iter().map(|it| paths::normalised(it));
        Baselines::set_imports(objects, self.spots[0].object, imports.collect());
        let warnings =
            self.engine.finish(objects, &self.paths(objects), &self.placeholders(objects));
        for (object, property) in self.engine.superseded() {
            self.drop_kept(objects, object, property);
        }
        warnings.into_iter().for_each(|warning| self.warn(warning));
        self.announce(objects, 0);
    }

    /// Calls `post_restore`, inner objects first.
    fn announce(&mut self, objects: &mut Objects, node: usize) {
        self.save.packed.children(node).for_each(|child| self.announce(objects, child));
        let object = self.spots[node].object;
        let hooks = ext::hooks::<dyn ObjectHooks>(objects, object);
        if let Some(hook) = hooks.and_then(|hooks| hooks.post_restore) {
            self.guarded(objects, |_, objects| ext::with_this(objects, object, hook));
        }
    }

    fn paths(&self, objects: &Objects) -> Paths {
        let known = self.spots.iter().filter(|it| it.kind != Kind::Unknown);
        let live = known.filter(|it| it.object.is_valid(objects));
        live.map(|it| (it.path.clone(), it.object)).collect()
    }

    fn placeholders(&self, objects: &Objects) -> Paths {
        let all = self.spots.iter().filter(|it| UnknownData::is_placeholder(objects, it.object));
        all.map(|it| (it.path.clone(), it.object)).collect()
    }

    /// Runs a step that may call hooks. `None` means that one panicked.
    fn guarded<R>(
        &mut self,
        objects: &mut Objects,
        step: impl FnOnce(&mut Self, &mut Objects) -> R,
    ) -> Option<R> {
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self, objects)));
        outcome.map_err(|panic| _ = self.panic.get_or_insert(panic)).ok()
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(Diagnostic::new(Severity::Warning, self.save.file(), message));
    }
}
