//! A *stage* is a tree outside the game to which a save is applied, step by step.

use std::panic::resume_unwind;
use std::sync::Arc;

use uclass_core::extend::LeafSet;
use uclass_core::{Obj, ObjectName, Objects, Root};

use super::structure::{Missed, Structure};
use super::table::Table;
use crate::absent::{Absent, Link, Locator};
use crate::binary::Packed;
use crate::builder::{Builder, all_or_nothing, restoring};
use crate::codec::Plans;
use crate::document::keys;
use crate::hash::HashMap;
use crate::load::Slice;
use crate::load::budget::Budget;
use crate::load::definer::Definer;
use crate::load::definitions::Definitions;
use crate::load::faults::Faults;
use crate::load::files::{Entry, File, Files, Mode};
use crate::load::gaps::Policy;
use crate::load::gather::{ParsedFile, is_missing};
use crate::load::resolver::{Memory, Resolver};
use crate::load::values::Filler;
use crate::load::{Load, copies};
use crate::registry::{Checksum, Preview, Registry};
use crate::save_game::{Baselines, Engine, key};
use crate::{CoreRedirects, Diagnostic, FileError, FileExt, Severity, UnknownData, limits, tree};

pub(super) struct Stage {
    /// A save game, or the parts of a packed tree.
    pub(super) parts: Files,
    pub(super) faults: Faults,
    pub(super) engine: &'static dyn Engine,
    definitions: Definitions,
    /// `None` only while a resolver has it.
    names: Option<Memory>,
    pub(super) found: Found,
    /// A value that does not fit is only a warning, and is kept.
    pub(super) spares_values: bool,
    budget: Budget,
    step: Step,
}

/// What the steps so far have found and made.
#[derive(Default)]
pub(super) struct Found {
    pub(super) top: Obj,
    pub(super) top_kind: Kind,
    /// For each part, the object of each node. It is null where there is a fault.
    pub(super) objects: Vec<Vec<(Obj, Kind)>>,
    /// The entries that have found no object by its name.
    pub(super) missed: Vec<Missed>,
    /// The roots of the loads in the tree.
    pub(super) roots: Vec<Obj>,
    /// Those of their subobjects that the engine has yet to place.
    pub(super) unplaced: Vec<Obj>,
    /// The objects of files that are removed, each with the outer and the name that it had.
    pub(super) removed: Vec<(Obj, Obj, String)>,
    /// What the save lists as removed, and its file does not have.
    pub(super) removed_in_vain: Vec<(Obj, ObjectName)>,
    /// The loose objects, which nothing refers to at first.
    pub(super) guards: Vec<Root>,
    /// The templates that the save itself has.
    pub(super) templates: Vec<Root>,
    /// Keeps those of the files that it needs.
    definitions: Vec<Root>,
    /// The objects that have `post_restore`, inner ones first.
    pub(super) to_tell: Vec<Obj>,
    /// For a save of format 1, the leaves that it has of each placed object.
    pub(super) only: Option<HashMap<Obj, LeafSet>>,
    /// The faults of the files that were loaded.
    pub(super) of_other_files: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// A load of its file has made it.
    #[default]
    Placed,
    /// It is made from a class or a template, or is part of such an object.
    Made,
    Placeholder,
}

#[derive(Clone, Copy)]
enum Step {
    Objects(usize),
    Missed,
    Place,
    Values(usize),
    Done,
}

/// A part of a packed tree, as a stage reads it. Messages call it `name`.
pub(super) fn parse_part(name: &str, bytes: &Arc<Vec<u8>>) -> Result<ParsedFile, FileError> {
    let packed = Packed::parse(Arc::clone(bytes)).map_err(|fault| FileError::about(name, fault))?;
    Ok(ParsedFile::new(name, Arc::new(packed), None))
}

impl Stage {
    pub(super) fn new(
        objects: &mut Objects,
        mut parts: Vec<ParsedFile>,
        is_strict: bool,
        engine: &'static dyn Engine,
    ) -> Result<Stage, FileError> {
        let name = parts[0].name().to_owned();
        for part in &mut parts {
            if part.packed.save_game.is_none() {
                return Err(FileError::about(&name, "this is no save game: load it instead"));
            }
            // Its paths start at the source's root, so that it can be moved to any folder.
            (part.path, part.stored) = (String::new(), Some((name.clone(), Checksum::of(&[]))));
            part.learn_spellings(&*objects.file_source());
        }
        let redirects =
            CoreRedirects::of(objects).map_err(|error| FileError::about(&name, error))?;
        // What a patch has taken away is kept for a later one to bring back.
        let mut parts = Files::new(parts, Mode::Load, &Policy::Accept);
        if engine.has_state() {
            // The trees that are in the game now are not those that the engine will have.
            parts.locator = Locator::nowhere();
        }
        let (budget, faults) = (Budget::new(limits::OBJECTS, &parts), Faults::new(is_strict));
        let (definitions, names, found) =
            (Definitions::new(&parts), Some(Memory::new(redirects)), Found::default());
        Ok(Stage {
            parts,
            faults,
            engine,
            definitions,
            names,
            found,
            spares_values: false,
            budget,
            step: Step::Objects(0),
        })
    }

    pub(super) fn name(&self) -> &str {
        self.parts.all[0].parsed.name()
    }

    pub(super) fn table(&self, part: usize) -> Table<'_> {
        Table { save: &self.parts.all[part], faults: &self.faults }
    }

    pub(super) fn set_top(&mut self, top: Obj, kind: Kind) {
        (self.found.top, self.found.top_kind) = (top, kind);
        self.parts.all.iter().for_each(|part| part.root.set(top));
    }

    pub(super) fn set_links(&mut self, links: &[Link]) {
        self.parts.links = links.iter().map(|link| link.target()).collect();
    }

    /// Runs `work` with the parts of the loader that borrow this.
    pub(super) fn with_resolver<R>(
        &mut self,
        work: impl FnOnce(&Resolver, &mut Found, &mut Budget) -> R,
    ) -> R {
        let (plans, names) = (
            Plans::default(),
            self.names.take().unwrap_or_else(|| Memory::new(CoreRedirects::default())),
        );
        let resolver =
            Resolver::resume(&self.parts, &self.definitions, &plans, &self.faults, names);
        let result = work(&resolver, &mut self.found, &mut self.budget);
        self.names = Some(resolver.suspend());
        result
    }

    /// Loads the files whose classes, templates and objects a part names, and `more`, each with the
    /// key of the save that names it.
    pub(super) fn load_needs(
        &mut self,
        objects: &mut Objects,
        part: usize,
        more: &[(&str, &str)],
    ) -> Option<()> {
        let (save, faults) = (&self.parts.all[part], &self.faults);
        let more = more.iter().map(|&(file, key)| (file, keys(&["save_game", key])));
        for (file, place) in (0..).map_while(|position| save.parsed.need(position)).chain(more) {
            let file = crate::redirects::file(objects, &save.resolve(file)).into_owned();
            self.found.definitions.extend(Registry::hold(objects, &file));
            if Registry::of(objects).whole_record(objects, &file).is_some()
                || Absent::can_stay_unread(objects, &file)
            {
                continue;
            } else if let Err(fault) = Registry::of(objects).check_named(&file) {
                faults.report_in(
                    Severity::Error,
                    save,
                    place,
                    format!("cannot read `{file}`: {fault}"),
                );
                continue;
            }
            let load = Load::file(&file).needed_by_save(Absent::is_apart(objects, &file));
            match objects.load_with(load) {
                Ok(loaded) => {
                    _ = objects.insert_column(loaded.root(), Preview);
                    self.found.of_other_files.extend_from_slice(loaded.warnings());
                    self.found.definitions.extend(Registry::hold(objects, &file));
                    // The names of its templates are not listed yet.
                    self.names.iter_mut().for_each(Memory::forget_templates);
                }
                Err(_) if is_missing(&*objects.file_source(), &file) => {
                    let fault =
                        format!("`{file}` is gone, so what the save has from it is only kept");
                    faults.report_in(Severity::Warning, save, place, fault);
                }
                Err(error) => {
                    faults.report_in(
                        Severity::Error,
                        save,
                        place,
                        format!("the save needs `{file}`"),
                    );
                    self.found.of_other_files.extend_from_slice(error.diagnostics());
                }
            }
        }
        (!faults.has_errors()).then_some(())
    }

    /// Defines the classes and templates that the save has taken along, and fills in those that name
    /// its objects after `make_objects`.
    pub(super) fn define(
        &mut self,
        objects: &mut Objects,
        make_objects: impl FnOnce(&mut Objects, &Resolver, &mut Found, &mut Budget) -> Option<()>,
    ) -> Option<()> {
        self.step = Step::Missed;
        self.with_resolver(|resolver, found, budget| {
            let Resolver { files, definitions, plans, faults, .. } = *resolver;
            let (save, mut definer) = (&files.all[0], Definer::new(resolver, plans, faults));
            if save.packed().has_definitions() {
                let define = |objects: &mut Objects| {
                    definer.define_file(objects, save).filter(|()| !faults.has_errors())
                };
                if let Some(panic) = all_or_nothing(objects, None, define)? {
                    resume_unwind(panic);
                }
                copies::check(objects, resolver, &definer.defined.classes, faults);
                let templates = definitions.all.iter().filter(|made| !made.is_class());
                found.templates = templates.map(|made| made.template.get().root(objects)).collect();
            }
            make_objects(objects, resolver, found, budget)?;
            definer.fill_deferred(objects);
            (!faults.has_errors()).then_some(())
        })
    }

    /// Goes on until `slice` says to stop, and tells whether it is done. `None` if there is an error.
    pub(super) fn run(&mut self, objects: &mut Objects, slice: &mut Slice) -> Option<bool> {
        loop {
            let work = match self.step {
                Step::Objects(part) => self.make_part(objects, part)?,
                Step::Missed => self.settle_structure(objects)?,
                Step::Place => self.place_some(objects),
                Step::Values(part) => self.fill_part(objects, part),
                Step::Done => return (!self.faults.has_errors()).then_some(true),
            };
            if slice.is_over_after(work) && !matches!(self.step, Step::Done) {
                return Some(false);
            }
        }
    }

    fn make_part(&mut self, objects: &mut Objects, part: usize) -> Option<usize> {
        self.load_needs(objects, part, &[])?;
        let engine = self.engine;
        self.with_resolver(|resolver, found, budget| {
            Structure::new(resolver, found, engine).make_part(objects, part, budget)
        })?;
        let is_last = part + 1 == self.parts.all.len();
        self.step = if is_last { Step::Missed } else { Step::Objects(part + 1) };
        Some(self.found.objects[part].len() / 2)
    }

    /// Ends the making of objects, and gives the roots of files their values.
    fn settle_structure(&mut self, objects: &mut Objects) -> Option<usize> {
        let (engine, is_complete) = (self.engine, self.table(0).is_complete());
        self.found.only = (!is_complete).then(HashMap::default);
        self.with_resolver(|resolver, found, _| {
            Structure::new(resolver, found, engine).find_missed(objects);
            super::moved::redirect(objects, resolver, found, is_complete);
            let filler = Filler::new(resolver, resolver.plans, resolver.faults);
            for (at, part) in resolver.files.all.iter().enumerate() {
                let has_inner_roots = found.roots.iter().any(|&root| root != found.top);
                let entries =
                    part.entry(0).tree().take(if has_inner_roots { usize::MAX } else { 1 });
                for entry in entries.filter(|entry| entry.node != 0 || at == 0) {
                    if found.is_filled_first(found.objects[at][entry.node].0) {
                        found.fill(objects, &filler, engine, entry);
                    }
                }
            }
        });
        self.step = Step::Place;
        (!self.faults.has_errors()).then_some(1)
    }

    fn place_some(&mut self, objects: &mut Objects) -> usize {
        let unplaced = &mut self.found.unplaced;
        let some = unplaced.split_off(unplaced.len().saturating_sub(256));
        if unplaced.is_empty() {
            self.step = Step::Values(0);
        }
        some.iter().for_each(|&object| self.engine.place(objects, object));
        some.len() / 4
    }

    fn fill_part(&mut self, objects: &mut Objects, part: usize) -> usize {
        let (engine, is_last) = (self.engine, part + 1 == self.parts.all.len());
        self.faults.is_lenient = self.spares_values;
        self.with_resolver(|resolver, found, _| {
            let (save, filler) =
                (&resolver.files.all[part], Filler::new(resolver, resolver.plans, resolver.faults));
            save.entry(0)
                .children()
                .for_each(|entry| found.fill_tree(objects, &filler, engine, entry));
            bind(objects, resolver, save, found.top);
            if is_last {
                let tops = resolver.files.all.iter().flat_map(|part| part.entry(0).children());
                put_in_order(objects, found.top, tops.map(|entry| found.object(entry)));
                found.note_hook(objects, found.top);
            }
        });
        self.faults.is_lenient = false;
        self.step = if is_last { Step::Done } else { Step::Values(part + 1) };
        self.found.objects[part].len()
    }

    /// All faults so far.
    pub(super) fn take_faults(&mut self) -> Vec<Diagnostic> {
        let mut faults = self.faults.take(&self.parts);
        faults.append(&mut self.found.of_other_files);
        faults
    }

    /// Notes the imports, for a later save that has unknown data.
    pub(super) fn note_imports(&self, objects: &mut Objects, root: Obj) {
        let of_part = |part: &File| {
            Vec::from_iter(part.packed().imports.iter().map(|import| part.resolve(import)))
        };
        let mut imports: Vec<_> = self.parts.all.iter().flat_map(of_part).collect();
        imports.sort();
        imports.dedup();
        Baselines::set_imports(objects, root, imports);
    }
}

impl Found {
    pub(super) fn object(&self, entry: Entry) -> Obj {
        self.objects[entry.file.index][entry.node].0
    }

    /// The engine places what is in a file's root by that root's values.
    fn is_filled_first(&self, object: Obj) -> bool {
        object == self.top || self.roots.contains(&object)
    }

    fn fill_tree(
        &mut self,
        objects: &mut Objects,
        filler: &Filler,
        engine: &dyn Engine,
        entry: Entry,
    ) {
        let object = self.object(entry);
        if !self.is_filled_first(object) {
            self.fill(objects, filler, engine, entry);
        }
        let mut count = 0;
        for child in entry.children() {
            self.fill_tree(objects, filler, engine, child);
            count += 1;
        }
        if count > 1 {
            put_in_order(objects, object, entry.children().map(|child| self.object(child)));
        }
        self.note_hook(objects, object);
    }

    fn note_hook(&mut self, objects: &Objects, object: Obj) {
        self.to_tell.extend(restoring::has_post_restore(objects, object).then_some(object));
    }

    fn fill(&mut self, objects: &mut Objects, filler: &Filler, engine: &dyn Engine, entry: Entry) {
        let (object, kind) = self.objects[entry.file.index][entry.node];
        match (kind, &mut self.only) {
            _ if !object.is_valid(objects) => return,
            (Kind::Made, _) => Builder::new(objects).revert_saved_values(object),
            (Kind::Placed, Some(only)) => {
                let leaves = only.entry(object).or_default();
                filler.given(objects, entry, object, |leaf, _| leaves.set(leaf, true));
            }
            (Kind::Placed, None) if restoring::has_loading_hooks(objects, object) => {
                revert_what_hooks_wrote(objects, filler.plans(), engine, object);
            }
            _ => {}
        }
        filler.fill(&mut Builder::new(objects), entry, object, self.top);
    }

    /// The objects of that kind, outers first.
    pub(super) fn of_kind(&self, wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = Obj> {
        let top = self.objects.iter().take(1).flat_map(|part| &part[..1]);
        let all = top.chain(self.objects.iter().flat_map(|part| &part[1..]));
        all.filter(move |(object, kind)| wanted(*kind) && !object.is_null())
            .map(|&(object, _)| object)
    }
}

/// The save has what they wrote if it still held then. If it has not, play had taken it back.
fn revert_what_hooks_wrote(objects: &mut Objects, plans: &Plans, engine: &dyn Engine, object: Obj) {
    let Some(plan) = plans.of(objects, object) else { return };
    let mut written = tree::chosen_leaves(objects, object);
    let of_file = objects.pinned_leaves(object).into_iter().flat_map(LeafSet::iter);
    of_file.chain(plan.transient.iter().copied()).for_each(|leaf| written.set(leaf, false));
    engine.overrule(objects, object, &mut |name, _| {
        let leaves = plan
            .table
            .field_named(name)
            .into_iter()
            .flat_map(|at| plan.properties[at].leaves.clone());
        leaves.for_each(|leaf| written.set(leaf, false));
    });
    written.iter().for_each(|leaf| Builder::new(objects).revert(object, &plan.leaves[leaf]));
}

/// Makes the bindings that play had made.
fn bind(objects: &mut Objects, resolver: &Resolver, save: &File, top: Obj) {
    let table = Table { save, faults: resolver.faults };
    let bindings: Option<Vec<(uclass_core::Weak, uclass_core::extend::Bindings)>> =
        table.read(&resolver.scope(objects, save, top), key::BINDINGS);
    for (object, bindings) in bindings.into_iter().flatten() {
        let object =
            object.upgrade(objects).filter(|&object| !UnknownData::is_placeholder(objects, object));
        let warnings = object
            .into_iter()
            .flat_map(|object| objects.set_bindings(object, &bindings, |_| false));
        warnings.for_each(|warning| table.report(Severity::Warning, key::BINDINGS, warning));
    }
}

/// Gives the subobjects of `outer` that are `listed` that order. The others keep their places.
pub(super) fn put_in_order(
    objects: &mut Objects,
    outer: Obj,
    listed: impl Iterator<Item = Obj> + Clone,
) {
    let mut present = objects.subobjects(outer);
    if listed.clone().all(|object| present.any(|other| other == object)) {
        return;
    }
    drop(present);
    let mut listed = listed.filter(|&object| objects.outer(object) == Some(outer));
    let is_listed: crate::hash::HashSet<_> = listed.clone().collect();
    let place = |child| if is_listed.contains(&child) { listed.next() } else { Some(child) };
    let order: Vec<_> = objects.subobjects(outer).filter_map(place).collect();
    Builder::new(objects).reorder(order);
}
