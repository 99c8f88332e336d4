//! The steps of a load that can fail: defining, making, filling in and checking.

use uclass_core::{Obj, Object, Objects};

use super::budget::Budget;
use super::copies;
use super::definer::Definer;
use super::faults::Faults;
use super::files::{File, Files};
use super::foresight::Foresight;
use super::lost_values;
use super::options::Request;
use super::reload::Reload;
use super::resolver::Resolver;
use super::slice::{Halt, Slice, Step};
use super::trees::Tree;
use crate::absent::Referenced;
use crate::builder::{Panic, Rework, all_or_nothing};
use crate::document::keys;
use crate::instances::Instances;
use crate::tree::descendants;
use crate::unknown::Bases;
use crate::{Severity, limits};

/// What a root is called while frames pass, so that no path leads into its half-made tree.
const UNFINISHED: &str = "(loading)";

/// Does one slice of those steps.
pub(super) struct Loader<'a, 's> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    request: &'a Request,
    definer: &'s mut Definer<'a>,
    progress: &'s mut Progress,
    pub(super) reload: Option<Reload<'a>>,
}

/// How far the slices have come.
pub(super) struct Progress {
    /// How many files have been taken in hand.
    files: usize,
    pub(super) trees: Vec<Tree>,
    /// All objects are there, and the templates have the values that name them.
    is_made: bool,
    budget: Budget,
    /// Of a `Drop`, when definitions stood already. It goes on when the load is over.
    pub(super) late_panic: Option<Panic>,
}

impl Progress {
    pub(super) fn new(files: &Files) -> Progress {
        let budget = Budget::new(limits::OBJECTS, files);
        Progress { files: 0, trees: Vec::new(), is_made: false, budget, late_panic: None }
    }
}

impl<'a, 's> Loader<'a, 's> {
    pub(super) fn new(
        (resolver, faults): (&'a Resolver, &'a Faults),
        request: &'a Request,
        definer: &'s mut Definer<'a>,
        progress: &'s mut Progress,
    ) -> Self {
        Loader { resolver, faults, request, definer, progress, reload: None }
    }

    pub(super) fn run(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        let tools @ (resolver, faults) = (self.resolver, self.faults);
        if self.progress.files == 0 {
            self.adopt_existing(objects)?;
        }
        loop {
            if let Some(tree) = self.progress.trees.last_mut() {
                tree.make(objects, tools, &mut self.progress.budget, slice)?;
            }
            let Some(file) = resolver.files.all.get(self.progress.files) else { break };
            self.progress.files += 1;
            if file.is_reloaded {
                self.fill_values(objects, slice)?;
                let work =
                    |objects: &mut _, rework: &mut _| self.reload(objects, rework, file).is_some();
                return Rework::run(objects, work).then_some(()).ok_or(Halt::Failed);
            }
            self.take_in_hand(objects, file)?;
            slice.spend()?;
        }
        self.fill_values(objects, slice)?;
        self.warn_of_doubles(objects);
        copies::check(objects, resolver, &self.definer.defined.classes, faults);
        if self.request.is_thorough && !faults.has_errors() {
            self.look_ahead(objects);
        }
        if faults.has_errors() { Err(Halt::Failed) } else { Ok(()) }
    }

    /// No save leaves an object where it has moved from, but a merge or an edit by hand can.
    fn warn_of_doubles(&self, objects: &Objects) {
        for file in self.resolver.files.all.iter().filter(|file| file.is_new.get()) {
            let is_here =
                |path: &&String| objects.find_subobject::<Object>(file.root.get(), path).is_some();
            for former in file.packed().moved.keys().filter(is_here) {
                let fault = format!(
                    "`{former}` is listed as moved but is still here, so it may exist twice: \
                     delete the object or this line"
                );
                self.faults.report_in(Severity::Warning, file, keys(&["moved", former]), fault);
            }
        }
    }

    /// Takes over the objects and definitions that the files have in the store.
    fn adopt_existing(&mut self, objects: &Objects) -> Step {
        for file in &self.resolver.files.all {
            for (place, warning) in file.parsed.warnings.iter().cloned() {
                self.faults.report_in(Severity::Warning, file, place, warning);
            }
            if file.packed().save_game.is_some() {
                let fault =
                    "this is a save game: restore it over the objects that it was saved from";
                self.faults.report_in(Severity::Error, file, keys(&["save_game"]), fault.into());
                return Err(Halt::Failed);
            } else if file.is_reloaded || !file.is_requested {
                let existing = file.record(objects).and_then(|record| record.root.cast(objects));
                file.root.set(existing.unwrap_or_default());
            }
        }
        self.definer.adopt_existing(objects);
        Ok(())
    }

    /// Defines the file's classes and templates, and starts a tree for its objects.
    fn take_in_hand(&mut self, objects: &mut Objects, file: &File) -> Step {
        let files = self.resolver.files;
        // Of files that need each other, one comes before a file that its objects are made from.
        let needs = (0..).map_while(|at| file.parsed.need(at));
        let later = needs
            .filter_map(|(path, _)| files.find(&file.resolve(path)))
            .filter(|other| file.awaits_objects() && other.index > file.index)
            .filter(|other| !other.is_reloaded);
        self.define(objects, |definer, objects| {
            std::iter::once(file).chain(later).try_for_each(|due| definer.define_file(objects, due))
        })?;
        // A class that has moved into the file may have lost properties on the way.
        self.definer.lost.drain(..).for_each(|lost| lost_values::keep(objects, &lost));
        if file.awaits_objects() {
            let name = if self.request.is_sliced { UNFINISHED } else { file.root_name() };
            self.progress.trees.push(Tree::new(file, name, self.request.making(file).root_class));
            file.is_new.set(true);
        }
        Ok(())
    }

    /// Definitions need an open journal, and a load in slices can keep none from frame to frame.
    fn define(
        &mut self,
        objects: &mut Objects,
        work: impl FnOnce(&mut Definer<'a>, &mut Objects) -> Option<()>,
    ) -> Step {
        if !self.request.is_sliced || self.resolver.definitions.all.is_empty() {
            return work(self.definer, objects).ok_or(Halt::Failed);
        }
        let outcome = all_or_nothing(objects, None, |objects| work(self.definer, objects));
        let late_panic = outcome.ok_or(Halt::Failed)?;
        self.progress.late_panic = self.progress.late_panic.take().or(late_panic);
        Ok(())
    }

    fn fill_values(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        if !std::mem::replace(&mut self.progress.is_made, true) {
            self.define(objects, |definer, objects| {
                definer.fill_deferred(objects);
                Some(())
            })?;
        }
        let tools = (self.resolver, self.faults);
        self.progress.trees.iter_mut().try_for_each(|tree| tree.fill(objects, tools, slice))
    }

    /// The last step of a reload. The hooks of what it changes run only if all has gone well.
    fn reload(&mut self, objects: &mut Objects, rework: &mut Rework, file: &'a File) -> Option<()> {
        let (resolver, faults, definer) = (self.resolver, self.faults, &mut *self.definer);
        let instances = Instances::of(objects, &file.identity);
        let (bases, referenced) = (Bases::of(objects), Referenced::find(objects));
        rework.quietly(objects, |objects| definer.define_file(objects, file))?;
        lost_values::keep_bases(objects, bases, |object| resolver.current(object));
        let mut reload = Reload::prepare(objects, resolver, faults, file, instances, referenced)?;
        definer.lost.drain(..).for_each(|lost| lost_values::keep(objects, &lost));
        lost_values::give_back(objects, &resolver.redirects);
        for report in reload.apply(objects, rework)? {
            definer.warn_of_losses(objects, file, &report);
        }
        definer.lost.drain(..).for_each(|lost| lost_values::keep(objects, &lost));
        definer.fill_deferred(objects);
        copies::check(objects, resolver, &definer.defined.classes, faults);
        (!faults.has_errors()).then_some(())?;
        definer.defined.unsaved.receipt = Some(reload.check(objects, rework)?);
        self.reload = Some(reload);
        Some(())
    }

    /// Reports what would only fail later.
    fn look_ahead(&self, objects: &mut Objects) {
        let (files, foresight) = (self.resolver.files, Foresight::new(self.resolver, self.faults));
        for definition in &self.resolver.definitions.all {
            let (entry, template) = (definition.entry(files), definition.template.get());
            self.faults.names.during(|| foresight.check_definition(objects, entry, template));
            foresight.check_rules(objects, entry, descendants(objects, [template]));
        }
        for tree in &self.progress.trees {
            let file = &files.all[tree.file];
            self.faults.names.during(|| foresight.check_tree(objects, file, tree));
            let making = self.request.making(file);
            if making.review.is_some() {
                tree.review(objects, self.faults, file, making, Obj::null());
            } else {
                let made = tree.made.objects.iter().map(|&(_, object)| object);
                foresight.check_rules(objects, file.entry(0), made);
            }
        }
    }
}
