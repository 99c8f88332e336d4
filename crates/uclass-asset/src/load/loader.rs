//! The steps of a load, in order.

use uclass_core::extend::retype;
use uclass_core::{Objects, Root, UClass};

use super::budget::Budget;
use super::copies;
use super::definer::Definer;
use super::definitions::Definitions;
use super::faults::Faults;
use super::files::{File, Files, Mode};
use super::foresight::Foresight;
use super::gaps::Policy;
use super::gather::{gather, stale_twin};
use super::lost_values;
use super::maker::Maker;
use super::options::{Content, Load, Loaded, Making, Request};
use super::records::Recorder;
use super::reload::Reload;
use super::resolver::Resolver;
use super::trees::{Tree, wrong_root};
use super::values::Filler;
use crate::builder::{Rework, all_or_nothing};
use crate::codec::Plans;
use crate::document::keys;
use crate::instances::{Instance, Instances};
use crate::registry::{KeepAlive, Registry};
use crate::save::Digest;
use crate::{CoreRedirects, Diagnostic, FileError, Severity, limits, paths};

struct Loader<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    definer: Definer<'a>,
    filler: Filler<'a>,
    budget: Budget,
    trees: Vec<Tree<'a>>,
    /// How many of `trees` have their values.
    filled: usize,
    reload: Option<Reload<'a>>,
}

pub(crate) fn load<T: UClass>(
    objects: &mut Objects,
    mut load: Load<T>,
    mode: Mode,
) -> Result<Loaded<T>, FileError> {
    let (root, warnings) = load_root(objects, &mut load.request, mode)?;
    Ok(Loaded { root: retype::<T>(root.handle()).root(objects), warnings })
}

fn load_root(
    objects: &mut Objects,
    request: &mut Request,
    mode: Mode,
) -> Result<(Root, Vec<Diagnostic>), FileError> {
    let path = paths::own(&*Registry::of(objects).source, &request.path)?;
    if mode == Mode::Load
        && let Some(root) = reuse(objects, &path, request)?
    {
        let registry = Registry::of(objects);
        let stored = registry.record(&path).and_then(|record| record.stored.as_ref());
        return match stored.and_then(|(read, _)| stale_twin(&*registry.source, &path, read)) {
            Some(twin) if request.is_strict => Err(FileError::about(twin.file(), twin.message())),
            twin => Ok((root, twin.inspect(crate::diagnostic::log).into_iter().collect())),
        };
    }
    let registry = Registry::of(objects);
    let is_loaded = |path: &str| registry.whole_record(objects, path).is_some();
    let policy = match registry.record(&path).filter(|_| mode == Mode::Reload) {
        Some(record) => Policy::AcceptOnly(record.gaps.clone()),
        None => request.policy(),
    };
    let files = gather(request, &*registry.source, &is_loaded, &policy)?;
    let files = &Files::new(files, mode, &policy);
    let redirects = CoreRedirects::of(objects).map_err(|error| FileError::about(&path, error))?;
    let (faults, definitions) = (&Faults::new(request.is_strict), &Definitions::new(files));
    let plans = &Plans::default();
    let resolver = Resolver::new(files, definitions, plans, faults, redirects);
    resolver.stand_in.set(request.making.stand_in);

    if definitions.all.iter().any(|definition| definition.class.is_some()) {
        Registry::forget_gone_classes(objects);
    }
    let mut loader = Loader::new(&resolver, plans, faults);
    let mut run = |objects: &mut Objects| loader.run(objects, request);
    // Plain objects are simply destroyed again, which spares them the journal.
    let outcome = if mode == Mode::Reload || !definitions.all.is_empty() || objects.is_recording() {
        all_or_nothing(objects, (mode == Mode::Reload).then_some("Reload file"), run)
    } else {
        run(objects).map(|()| None)
    };
    let new_roots = files.all.iter().filter(|file| file.is_new.get()).map(|file| file.root.get());
    let Some(late_panic) = outcome else {
        new_roots.for_each(|root| _ = root.destroy(objects));
        return Err(FileError::new(faults.take(files)));
    };
    let classes = &loader.definer.classes;
    let recorder = Recorder { definitions, classes, faults, is_fresh: request.is_fresh };
    let mut roots: Vec<_> = files.all.iter().map(|file| recorder.record(objects, file)).collect();
    for definition in &loader.definer.defined {
        Digest::note(objects, plans, definition.template.get());
    }
    for Tree { file, made, .. } in &mut loader.trees {
        let (root, making) = (file.root.get(), making_of(file, request));
        let (content, gaps) = (file.packed().content(), file.gaps.found());
        let (file, made) = (file.identity.clone(), std::mem::take(made));
        Instances::add(objects, Instance { file, root, content, objects: made, gaps, making });
    }
    let added = loader.reload.take().map(|reload| reload.record(objects)).unwrap_or_default();
    let warnings = faults.take(files);
    warnings.iter().for_each(crate::diagnostic::log);
    new_roots.chain(added.iter().copied()).for_each(|root| objects.finish_loading(root));
    added.into_iter().for_each(|root| Rework::announce(objects, root));
    if let Some(panic) = late_panic {
        std::panic::resume_unwind(panic);
    }
    Ok((roots.pop().expect("the requested file is the last"), warnings))
}

fn making_of(file: &File, request: &Request) -> Making {
    let needed = Making { stand_in: request.making.stand_in, ..Making::default() };
    if file.is_requested { request.making } else { needed }
}

/// The objects that the file has in the store already, if the request can have those.
fn reuse(objects: &mut Objects, path: &str, request: &Request) -> Result<Option<Root>, FileError> {
    let record = Registry::of(objects).whole_record(objects, path);
    let Some(record) = record.filter(|_| !matches!(request.content, Content::Document(_))) else {
        return Ok(None);
    };
    let is_unclaimed = record.keep_alive.as_ref().is_some_and(|keep| keep.is_unclaimed);
    let misfit = wrong_root(objects, record.root, request.making.root_class);
    if request.is_fresh && !(is_unclaimed && misfit.is_none()) {
        return Ok(None);
    } else if let Some(misfit) = misfit {
        return Err(FileError::about(path, misfit));
    }
    let guard = record.root.root(objects);
    if let Some(record) = Registry::of_mut(objects).record_mut(path) {
        let keep_alive = KeepAlive { _guard: guard.clone(), is_unclaimed: false };
        record.keep_alive = (!request.is_fresh).then_some(keep_alive);
    }
    Ok(Some(guard))
}

impl<'a> Loader<'a> {
    fn new(resolver: &'a Resolver, plans: &'a Plans, faults: &'a Faults) -> Self {
        let budget = Budget::new(limits::OBJECTS, resolver.files);
        let definer = Definer::new(resolver, plans, faults);
        let filler = Filler::new(resolver, plans, faults);
        Loader {
            resolver,
            faults,
            definer,
            filler,
            budget,
            trees: Vec::new(),
            filled: 0,
            reload: None,
        }
    }

    /// `None` if there is an error.
    fn run(&mut self, objects: &mut Objects, request: &Request) -> Option<()> {
        let files = &self.resolver.files.all;
        for file in files {
            for (place, warning) in file.parsed.warnings.iter().cloned() {
                self.faults.report_in(Severity::Warning, file, place, warning);
            }
            if file.packed().save_game.is_some() {
                let fault =
                    "this is a save game: restore it over the objects that it was saved from";
                self.faults.report_in(Severity::Error, file, keys(&["save_game"]), fault.into());
                return None;
            } else if file.is_reloaded || !file.is_requested {
                let existing = file.record(objects).and_then(|record| record.root.cast(objects));
                file.root.set(existing.unwrap_or_default());
            }
        }
        self.definer.adopt_existing(objects);
        for file in files {
            if file.is_reloaded {
                self.fill_values(objects);
                let work =
                    |objects: &mut _, rework: &mut _| self.reload(objects, rework, file).is_some();
                return Rework::run(objects, work).then_some(());
            }
            self.definer.define_file(objects, file)?;
            if file.awaits_objects() {
                // Of files that need each other, one comes before a file that its objects are made from.
                let needs = (0..).map_while(|at| file.parsed.need(at));
                let needs =
                    needs.filter_map(|(path, _)| self.resolver.files.find(&file.resolve(path)));
                for later in needs.filter(|other| other.index > file.index && !other.is_reloaded) {
                    self.definer.define_file(objects, later)?;
                }
                let class = making_of(file, request).root_class;
                let stem = paths::stem(&file.parsed.path);
                let name =
                    if stem.is_empty() || stem.starts_with("Default_") { "File" } else { stem };
                let tools = (Maker::new(self.resolver, self.faults), self.faults, &mut self.budget);
                self.trees.push(Tree::make(objects, tools, file, (name, class))?);
                file.is_new.set(true);
            }
        }
        self.fill_values(objects);
        copies::check(objects, self.resolver, &self.definer.classes, self.faults);
        if request.is_thorough && !self.faults.has_errors() {
            self.look_ahead(objects, request);
        }
        (!self.faults.has_errors()).then_some(())
    }

    /// The last step of a reload. The hooks of what it changes run only if all has gone well.
    fn reload(&mut self, objects: &mut Objects, rework: &mut Rework, file: &'a File) -> Option<()> {
        let (resolver, faults, definer) = (self.resolver, self.faults, &mut self.definer);
        let instances = Instances::of(objects, &file.identity);
        rework.quietly(objects, |objects| definer.define_file(objects, file))?;
        let mut reload = Reload::prepare(objects, resolver, faults, file, instances)?;
        definer.lost.drain(..).for_each(|lost| lost_values::keep(objects, &lost));
        lost_values::give_back(objects, &resolver.redirects);
        for report in reload.apply(objects, rework)? {
            definer.warn_of_losses(objects, file, &report);
        }
        definer.lost.drain(..).for_each(|lost| lost_values::keep(objects, &lost));
        definer.fill_deferred(objects);
        copies::check(objects, resolver, &definer.classes, faults);
        self.reload = Some(reload);
        (!faults.has_errors()).then_some(())
    }

    /// Reports what would only fail later.
    fn look_ahead(&self, objects: &mut Objects, request: &Request) {
        let foresight = Foresight::new(self.resolver, self.faults);
        for definition in &self.resolver.definitions.all {
            foresight.check_definition(objects, definition.entry, definition.template.get());
        }
        for tree @ Tree { file, .. } in &self.trees {
            foresight.check_tree(objects, tree);
            tree.review(objects, self.faults, making_of(file, request));
        }
    }

    fn fill_values(&mut self, objects: &mut Objects) {
        self.definer.fill_deferred(objects);
        self.trees[self.filled..].iter().for_each(|tree| tree.fill(objects, &self.filler));
        self.filled = self.trees.len();
    }
}
