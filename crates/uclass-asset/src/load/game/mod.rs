//! Restoring a save game.
//!
//! The saved tree is first built whole, outside the game (`stage`): its files are loaded anew, and get
//! the save's objects (`structure`, `moved`) and then its values. A fault destroys that and nothing
//! else. Only then does it take the place of the game's tree (`transplant`). So a restore does not
//! depend on what the game has done since the save.

mod edits;
mod filed;
mod moved;
mod outside;
mod restored;
mod stage;
mod structure;
mod table;
mod transplant;
mod unpacking;

use std::collections::BTreeMap;

use uclass_core::extend::{OwnedValue, View};
use uclass_core::{Obj, ObjectName, Objects, Property, Root, TypeInfo};

use super::gaps::Policy;
use super::gather::gather;
use super::maker::{Maker, Origin};
use super::options::Load;
use super::resolver::Resolver;
use crate::absent::{self, Absent, Memory, Remembered};
use crate::builder::{Builder, restoring};
use crate::edits::{Assets, Edits};
use crate::load::Slice;
use crate::registry::{Mark, Registry};
use crate::save_game::{Baselines, Engine, Outsider, ROOT, key};
use crate::{Data, FileError, Severity, paths, tree};
use stage::{Found, Kind, Stage};
use structure::Structure;
use table::Table;

pub(crate) use filed::Filed;
pub use restored::{Listed, Restored};
pub use unpacking::Unpacking;

/// A save game whose objects have been built, outside the game. [`accept`](Self::accept) it, or take
/// it back with that.
#[must_use = "the files that it has loaded stay until it is accepted or refused"]
pub struct Staged {
    root: Obj,
    stage: Stage,
    numbering: restoring::Numbering,
    outsiders: BTreeMap<String, Outsider>,
    edits: Option<Edits>,
    assets: Option<Assets>,
    before: Before,
}

/// What a refused restore puts back.
struct Before {
    files: Mark,
    apart: Vec<String>,
    /// `None` while the save has not changed them.
    edits: Option<Edits>,
    numbering: restoring::Numbering,
}

/// A save game that has no error, and so is sure to be restored.
#[must_use = "the game has not changed until `commit`"]
#[derive(Debug)]
pub struct Accepted(Staged);

impl Staged {
    /// Reads the save and builds its objects, to replace those in `root`.
    ///
    /// # Errors
    /// If the save has an error, needs a file that does not load, or is not of such a root; and while
    /// a transaction is open. Nothing has changed then, not even which files are loaded.
    #[expect(clippy::missing_panics_doc, reason = "`gather` gives the requested file or an error")]
    pub fn new(
        objects: &mut Objects,
        root: Obj,
        save: Load,
        engine: &'static dyn Engine,
    ) -> Result<Staged, FileError> {
        let Load { mut request, .. } = save;
        let source = &*Registry::of_mut(objects).source;
        let mut read = gather(&mut request, source, &|_| true, &Policy::Refuse)?;
        let save = read.pop().expect("the requested file is the last");
        source.admit_save_game(&save.path);
        let name = save.name().to_owned();
        if objects.is_recording() {
            return Err(FileError::about(
                &name,
                "a transaction is open, and a restore cannot be undone",
            ));
        }
        objects.try_get_mut(root).map_err(|error| FileError::about(&name, error))?;
        let (files, numbering) = (Mark::new(objects), tree::numbering(objects));
        let before = Before {
            files,
            apart: Absent::files_apart(objects).map(Into::into).collect(),
            edits: None,
            numbering,
        };
        let stage = Stage::new(objects, vec![save], request.is_strict, engine)?;
        let (numbering, outsiders, edits, assets) = Default::default();
        let mut staged = Staged { root, stage, numbering, outsiders, edits, assets, before };
        let _guard = root.root(objects);
        match staged.build(objects) {
            Some(()) => Ok(staged),
            None => Err(staged.refuse(objects)),
        }
    }

    fn build(&mut self, objects: &mut Objects) -> Option<()> {
        let (root, engine, stage) = (self.root, self.stage.engine, &mut self.stage);
        let table = stage.table(0);
        match (Table::has_state(table.save), engine.has_state()) {
            (true, false) => table.fail(
                table.state_key(),
                "this is the save game of a world: restore it into one".into(),
            )?,
            (false, true) => table.fail(
                key::STATE,
                "this save game holds no world, so it cannot be restored into one".into(),
            )?,
            _ => table.warn_of_unknown_keys(),
        }
        self.numbering = stage.read_state(objects, key::NUMBERING).unwrap_or_default();
        self.outsiders = stage.read_state(objects, key::OUTSIDE).unwrap_or_default();
        for file in stage.read_state::<Vec<String>>(objects, key::APART).into_iter().flatten() {
            let file = crate::redirects::file(objects, &file).into_owned();
            (!Absent::is_apart(objects, &file)).then(|| Absent::keep_apart(objects, &file, false));
        }
        self.edits = edits::read(stage.table(0));
        self.assets = edits::read_assets(stage.table(0));
        let edited = self.edits.iter().flat_map(Edits::files).map(|file| (&**file, key::EDITS));
        let written = self.assets.iter().flat_map(Assets::files).map(|file| (&**file, key::ASSETS));
        stage.load_needs(objects, 0, &Vec::from_iter(edited.chain(written)))?;
        stage.define(objects, |objects, resolver, found, budget| {
            if let Some(saved) = &self.edits {
                let table = Table { save: &resolver.files.all[0], faults: resolver.faults };
                self.before.edits = edits::present(objects);
                let warnings = edits::apply(objects, resolver, saved, Obj::null());
                let warnings = warnings.map_or_else(|fault| table.fail(key::EDITS, fault), Some)?;
                warnings
                    .into_iter()
                    .for_each(|warning| table.report(Severity::Warning, key::EDITS, warning));
            }
            make_top(objects, resolver, found, engine, root)?;
            Structure::new(resolver, found, engine).make_part(objects, 0, budget)?;
            make_stand_ins(objects, resolver, found.top)
        })?;
        stage.run(objects, &mut Slice::unlimited())?;
        stage.with_resolver(|resolver, found, _| fill_stand_ins(objects, resolver, found.top));
        if let Some(assets) = &self.assets {
            stage.with_resolver(|resolver, found, _| {
                edits::check_assets(objects, resolver, assets, found.top);
            });
        }
        (!stage.faults.has_errors()).then_some(())
    }

    /// What messages call the save.
    pub fn name(&self) -> &str {
        self.stage.name()
    }

    /// The engine's [state](Engine::state), whose handles lead to the staged objects. There is none in
    /// a save of format 1, or if it is no `S`, which is an error of the save.
    pub fn state<S: Property>(&mut self, objects: &Objects) -> Option<S> {
        self.stage.read_state(objects, key::STATE)
    }

    /// As [`state`](Self::state) for a save of format 1, which names objects by [paths](Self::find).
    pub fn former_state<S: Property>(&mut self, objects: &Objects) -> Option<S> {
        self.stage.read_state(objects, key::FORMER_STATE)
    }

    /// The staged object that the save has at a path such as `Cave/Chest`, or at `/`.
    pub fn find(&self, objects: &Objects, path: &str) -> Option<Obj> {
        absent::descend(objects, self.stage.found.top, path)
    }

    /// Adds a fault that the engine finds in its state.
    pub fn report(&self, objects: &Objects, severity: Severity, fault: &str) {
        let (table, top) =
            (self.stage.table(0), objects.path(self.stage.found.top).unwrap_or_default());
        // A path is to start where the save's do.
        table.report(severity, table.state_key(), fault.replace(&format!("`{top}/"), "`"));
    }

    /// Ends the checks.
    ///
    /// # Errors
    /// If there has been an error, or a warning in a [strict](Load::strict) restore. All that staging
    /// did is taken back.
    pub fn accept(self, objects: &mut Objects) -> Result<Accepted, FileError> {
        if self.stage.faults.has_errors() { Err(self.refuse(objects)) } else { Ok(Accepted(self)) }
    }

    fn refuse(mut self, objects: &mut Objects) -> FileError {
        let faults = self.stage.take_faults();
        let Found { top, guards, templates, roots, .. } = std::mem::take(&mut self.stage.found);
        roots.iter().for_each(|&root| Baselines::forget(objects, root));
        let made =
            [top].into_iter().chain(guards.iter().chain(templates.iter().rev()).map(Root::handle));
        made.for_each(|object| _ = object.destroy(objects));
        drop((guards, templates));
        // They were the store's own a moment ago.
        self.before.edits.inspect(|edits| _ = edits.apply(objects, &|_, _| Obj::null()));
        self.before.files.take_back(objects);
        self.stage.faults.names.take_back();
        Absent::keep_apart_only(objects, &self.before.apart);
        restoring::resume_numbering(objects, &self.before.numbering);
        FileError::new(faults)
    }
}

impl Accepted {
    /// Puts the saved objects in the place of those in the root, and makes the handles in `state` lead
    /// to them. The engine must have ended the old ones.
    pub fn commit<S: Property>(self, objects: &mut Objects, state: S) -> (S, Listed, Restored) {
        let Staged { root, mut stage, numbering, outsiders, edits, assets, .. } = self.0;
        let outside = outside::move_out(objects, &stage, root, &outsiders);
        let successors = transplant::transplant(objects, &stage, root, &outside);
        if let Some(saved) = edits {
            // Once more, for the references to saved objects. All else has been tried and reported.
            stage.with_resolver(|resolver, _, _| _ = edits::apply(objects, resolver, &saved, root));
        }
        if let Some(assets) = assets {
            let game = (root, stage.engine.has_state());
            stage.with_resolver(|resolver, _, _| {
                assets.apply(objects, game, &edits::finder(resolver, root));
            });
        }
        absent::rebind_all(objects, root);
        let mut state = View::of(&state).to_owned_value();
        restoring::redirect_value(&mut state, &|staged| successors.get(&staged).copied());
        // What hooks make from here on cannot take a generated name that the save has.
        restoring::resume_numbering(objects, &numbering);
        let (listed, mut restored) = stage
            .into_restored(objects, |staged| successors.get(&staged).copied().unwrap_or(staged));
        restored.numbering = Some(numbering);
        (state.into_inner(), listed, restored)
    }
}

impl std::fmt::Debug for Staged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Staged").field("save", &self.stage.name()).finish_non_exhaustive()
    }
}

impl Stage {
    /// The value under `key` in the last part's table.
    fn read_state<S: Property>(&mut self, objects: &Objects, key: &str) -> Option<S> {
        self.with_resolver(|resolver, found, _| {
            let save = resolver.files.all.last()?;
            Table { save, faults: resolver.faults }
                .read(&resolver.scope(objects, save, found.top), key)
        })
    }
}

/// Makes the stage's twin of `root`: a load of the same file, or an object of the same class.
fn make_top(
    objects: &mut Objects,
    resolver: &Resolver,
    found: &mut Found,
    engine: &dyn Engine,
    root: Obj,
) -> Option<()> {
    let (save, faults) = (&resolver.files.all[0], resolver.faults);
    let (entry, table) = (save.entry(0), Table { save, faults });
    let mut structure = Structure::new(resolver, found, engine);
    let (top, kind) = match structure.read_files(objects)?.get(ROOT).cloned() {
        Some(saved) => {
            let fault = match Baselines::file(objects, root) {
                Some(file) if paths::is_same_file(file, &saved) => None,
                Some(file) => Some(format!("are from `{file}`")),
                None => Some("are from no file".into()),
            };
            if let Some(fault) = fault {
                return table.fail(
                    key::FILES,
                    format!("the save needs objects of `{saved}`, but these {fault}"),
                );
            }
            (structure.load(objects, ROOT, objects.class_of(root))?, Kind::Placed)
        }
        None => {
            let source = match Maker::new(resolver, faults).origin(
                &mut Builder::new(objects),
                entry,
                true,
            ) {
                Origin::Template(source) => source,
                _ => objects.archetype(root)?,
            };
            (faults.check(entry, restoring::create_twin(objects, source))?, Kind::Made)
        }
    };
    found.guards.push(top.root(objects));
    (found.top, found.top_kind) = (top, kind);
    save.root.set(top);
    let [saved, own] = [top, root].map(|object| objects.class_of(object).unwrap_or_default());
    if saved != own {
        return faults.fail(entry, format!("it is of class `{saved}`, not `{own}`"));
    }
    Some(())
}

/// The entries of the table of trees that have been taken out.
fn absent_trees<'a>(table: Table<'a>) -> Option<Vec<(&'a String, &'a Data)>> {
    match table.all().get(key::ABSENT) {
        None => Some(Vec::new()),
        Some(Data::Table(trees)) => Some(trees.iter().collect()),
        Some(_) => table.fail(key::ABSENT, format!("`save_game.{}` must be a table", key::ABSENT)),
    }
}

/// References into those trees lead through their stand-ins, so these come before any value.
fn make_stand_ins(objects: &mut Objects, resolver: &Resolver, top: Obj) -> Option<()> {
    let table = Table { save: &resolver.files.all[0], faults: resolver.faults };
    for (name, _) in absent_trees(table)? {
        if let Err(error) = Remembered::create(objects, top, ObjectName::from(name)) {
            return table.fail(key::ABSENT, error.to_string());
        }
    }
    Some(())
}

fn fill_stand_ins(objects: &mut Objects, resolver: &Resolver, top: Obj) -> Option<()> {
    let table = Table { save: &resolver.files.all[0], faults: resolver.faults };
    for (name, data) in absent_trees(table)? {
        let scope = resolver.scope(objects, table.save, top);
        let mut memory: Memory = table
            .value(&scope, key::ABSENT, TypeInfo::of::<Memory>(), data)
            .map(OwnedValue::into_inner)?;
        memory.file = crate::redirects::file(objects, &memory.file).into_owned();
        // Damage shows now, and not when the player walks in there.
        let mut parsed = memory.parts.iter().map(|part| stage::parse_part(name, &part.0));
        if let Some(error) = parsed.find_map(Result::err) {
            return table.fail(key::ABSENT, format!("`save_game.{}`: {error}", key::ABSENT));
        }
        let remembered = objects.find_subobject::<Remembered>(top, name)?;
        objects[remembered].memory = memory;
    }
    Some(())
}
