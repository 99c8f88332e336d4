//! Finding out what each entry of a save game stands for, and what is wrong with it.

use std::panic::resume_unwind;

use uclass_core::{Obj, ObjectName, Objects, Root};

use super::engine::Engine;
use super::matches::{Kind, Match, Matches};
use super::state::StateTable;
use crate::builder::{Builder, all_or_nothing};
use crate::codec::Plans;
use crate::limits;
use crate::load::budget::Budget;
use crate::load::definer::Definer;
use crate::load::faults::Faults;
use crate::load::files::Entry;
use crate::load::maker::{Maker, Origin};
use crate::load::values::Filler;
use crate::registry::Registry;
use crate::save_game::{ROOT, key};
use crate::{Diagnostic, FileExt, Severity, UnknownData, paths, tree};

/// It changes no object of the tree, but loads the files and defines the templates that the save needs.
pub(super) struct Check<'a> {
    faults: &'a Faults,
    table: StateTable<'a>,
    definer: Definer<'a>,
    maker: Maker<'a>,
    filler: Filler<'a>,
    pub(super) matches: Matches<'a>,
    /// The roots of the files that were loaded to be put into the tree.
    loaded: Vec<Root>,
    /// The faults of the files that were loaded.
    pub(super) other_files: Vec<Diagnostic>,
}

impl<'a> Check<'a> {
    pub(super) fn new(matches: Matches<'a>, plans: &'a Plans, faults: &'a Faults) -> Self {
        let (resolver, table) = (matches.resolver, StateTable { save: matches.save, faults });
        let definer = Definer::new(resolver, plans, faults);
        let (maker, filler) = (Maker::new(resolver, faults), Filler::new(resolver, plans, faults));
        let (loaded, other_files) = Default::default();
        Check { faults, table, definer, maker, filler, matches, loaded, other_files }
    }

    /// `None` if there is an error.
    pub(super) fn run(&mut self, objects: &mut Objects, engine: &dyn Engine) -> Option<()> {
        let table @ StateTable { save, faults } = self.table;
        let (top, root) = (save.entry(0), save.root.get());
        self.match_root_file(objects, top, root)?;
        top.tree().skip(1).try_for_each(|entry| self.match_file_root(objects, engine, entry))?;
        self.load_dependencies(objects)?;
        if save.packed().has_definitions() {
            let define = |objects: &mut Objects| {
                self.definer.define_file(objects, save).filter(|()| !faults.has_errors())
            };
            if let Some(panic) = all_or_nothing(objects, None, define)? {
                resume_unwind(panic);
            }
        }
        let builder = &mut Builder::new(objects);
        let budget = &mut Budget::new(limits::OBJECTS, self.matches.resolver.files);
        self.maker.count_objects(builder, top, budget)?;
        self.match_root_class(builder, top, root)?;
        self.match_inside(builder, top);

        self.matches.set_targets(|found| Some(found.model));
        for (entry, &Match { model, object, .. }) in top.tree().zip(&self.matches.all) {
            let object = if object.is_null() { model } else { object };
            self.filler.check(builder, entry, object, root);
        }
        let findings = engine.check(objects, &|path| {
            let model = self.matches.at_path(path)?.model;
            // The class of a placeholder is a guess, but a level has to be one.
            let is_guess = path.contains('/') && UnknownData::is_placeholder(objects, model);
            objects.class_of(model).filter(|_| !is_guess)
        });
        let report = |severity| move |fault| table.report(severity, key::WORLD, fault);
        findings.errors.into_iter().for_each(report(Severity::Error));
        findings.warnings.into_iter().for_each(report(Severity::Warning));
        (!faults.has_errors()).then_some(())
    }

    /// Destroys what the check had to make.
    pub(super) fn take_back(self, objects: &mut Objects) {
        self.loaded.iter().for_each(|root| _ = root.handle().destroy(objects));
        let definitions = self.matches.resolver.definitions.all.iter();
        definitions.rev().for_each(|made| _ = made.template.get().destroy(objects));
    }

    /// If the saved root came from a file, the tree has to be a load of that which has lost nothing.
    fn match_root_file(&mut self, objects: &Objects, top: Entry, root: Obj) -> Option<()> {
        let Some(saved) = self.matches.state.files.get(ROOT) else { return Some(()) };
        let fault = match self.matches.originals.file(root) {
            None => "are from no file".into(),
            Some(file) if !paths::is_same_file(file, saved) => format!("are from `{file}`"),
            _ if let Some(lost) = self.matches.lost_since_load(objects, top, root) => {
                format!("have lost `{lost}` since")
            }
            _ => {
                self.matches.claim_original(top, root);
                return Some(());
            }
        };
        let fault =
            format!("the save needs freshly loaded objects of `{saved}`, but these {fault}");
        self.table.fail(key::FILES, fault)
    }

    /// If it came from no file, it has to be of the same class.
    fn match_root_class(&mut self, builder: &mut Builder, top: Entry, root: Obj) -> Option<()> {
        if self.matches.all[0].kind == Kind::Original {
            return Some(());
        }
        let (origin, objects) = (self.maker.origin(builder, top, true), builder.objects());
        if let Origin::Template(saved) = origin
            && let (Some(saved), Some(own)) = (objects.class_of(saved), objects.class_of(root))
            && saved != own
        {
            return self.faults.fail(top, format!("it is of class `{saved}`, not `{own}`"));
        }
        self.matches.all[0] =
            Match { kind: Kind::Made, model: objects.archetype(root)?, object: root };
        Some(())
    }

    /// Gives an entry that is the root of a file a load of that which still has all that it needs.
    fn match_file_root(
        &mut self,
        objects: &mut Objects,
        engine: &dyn Engine,
        entry: Entry,
    ) -> Option<()> {
        let matches = &mut self.matches;
        let Some(file) = matches.state.files.get(matches.path(entry)) else { return Some(()) };
        let usable = matches.originals.roots().filter(|&(root, source)| {
            paths::is_same_file(source, file)
                && !matches.claimed.contains(&root)
                && objects.outer(root).is_some()
                && matches.lost_since_load(objects, entry, root).is_none()
        });
        let rank =
            |&root: &Obj| (tree::name(objects, root) != Some(entry.name()), objects.path(root));
        if let Some(root) = usable.map(|(root, _)| root).min_by_key(rank) {
            matches.claim_original(entry, root);
            return Some(());
        }
        if let Err(fault) = check_reach(objects, file) {
            return self.table.fail(key::FILES, fault);
        }
        match engine.load(objects, file, matches.path(entry)) {
            Ok((root, warnings)) => {
                matches.originals.add(objects, root.handle());
                matches.claim_original(entry, root.handle());
                self.loaded.push(root);
                self.other_files.extend(warnings);
                Some(())
            }
            Err(error) => {
                self.other_files.extend_from_slice(error.diagnostics());
                self.table.fail(key::FILES, format!("the save needs `{file}`"))
            }
        }
    }

    /// Loads the files whose classes, templates and objects the save names.
    fn load_dependencies(&mut self, objects: &mut Objects) -> Option<()> {
        let save = self.table.save;
        for (file, place) in (0..).map_while(|position| save.parsed.need(position)) {
            let file = save.resolve(file);
            if Registry::of(objects).whole_record(objects, &file).is_some() {
                continue;
            } else if let Err(fault) = check_reach(objects, &file) {
                self.faults.report_in(Severity::Error, save, place, fault);
                continue;
            }
            match objects.load_file(&file) {
                Ok(loaded) => self.other_files.extend_from_slice(loaded.warnings()),
                Err(error) => {
                    let fault = format!("the save needs `{file}`");
                    self.faults.report_in(Severity::Error, save, place, fault);
                    self.other_files.extend_from_slice(error.diagnostics());
                }
            }
        }
        (!self.faults.has_errors()).then_some(())
    }

    /// Finds the models of the entries inside `outer`, whose own is known.
    fn match_inside(&mut self, builder: &mut Builder, outer: Entry) {
        let found @ Match { kind, model, .. } = self.matches.all[outer.node];
        for name in outer.details().removed.iter().filter(|_| kind == Kind::Original) {
            let original = self.matches.original_in(
                builder.objects(),
                model,
                tree::lend(&ObjectName::from(name)),
            );
            self.matches.removed.extend(original);
        }
        for entry in outer.children() {
            if self.matches.all[entry.node].kind != Kind::Original {
                self.match_entry(builder, entry, found);
            }
            self.match_inside(builder, entry);
        }
    }

    fn match_entry(&mut self, builder: &mut Builder, entry: Entry, outer: Match) {
        self.faults.check(entry, tree::check_name(entry.name()));
        let (origin, objects) = (self.maker.origin(builder, entry, true), builder.objects());
        let matches = &mut self.matches;
        let (kind, model) = match origin {
            Origin::Template(source) => {
                let class = objects.class_info_of(source);
                if let Some(class) = class.filter(|class| class.is_abstract()) {
                    self.faults.fail::<()>(entry, format!("`{}` is abstract", class.class()));
                }
                (Kind::Made, Some(source))
            }
            Origin::Unnamed if outer.kind == Kind::Original => {
                let original = matches.original_in(objects, outer.model, entry.name());
                (
                    Kind::Original,
                    original.filter(|&found| !matches.has_other_entry(objects, entry, found)),
                )
            }
            Origin::Unnamed if outer.kind != Kind::Unknown => {
                let from = entry.details().from.as_ref().map(ObjectName::from);
                let name = from.as_ref().map_or(entry.name(), tree::lend);
                (Kind::Inherited, matches.part_of(objects, outer.model, name))
            }
            _ => return,
        };
        match model {
            Some(model) if kind == Kind::Original => matches.claim_original(entry, model),
            Some(model) => matches.all[entry.node] = Match { kind, model, object: Obj::null() },
            None => {
                let fault =
                    "its file or class no longer has it, so what was saved of it is only kept";
                self.faults.report(Severity::Warning, entry, &[], fault);
            }
        }
    }
}

fn check_reach(objects: &Objects, file: &str) -> Result<(), String> {
    let reach = Registry::of(objects).check_named(file);
    reach.map_err(|fault| format!("cannot read `{file}`: {fault}"))
}
