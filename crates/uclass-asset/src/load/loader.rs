//! The state of one load, and its steps in order.

use uclass_core::__private::ext;
use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Class, Name, NewObject, Obj, Objects, Root, UClass};

use super::definitions::Definitions;
use super::faults::{At, Faults, names};
use super::game::Targets;
use super::gather::{Parsed, gather};
use super::options::{Content, Load, Loaded, Request, StandIn};
use super::shortcuts::Recent;
use super::structure::Origin;
use crate::hash::{HashMap, HashSet};
use crate::plan::Plans;
use crate::registry::{Hold, Record, Registry};
use crate::save_game::Baselines;
use crate::{CoreRedirects, Diagnostic, FileError, Severity, paths};

/// How many objects ahead of the one that gets its values are fetched into the cache.
const LOOKAHEAD: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Load,
    /// Defines again what the file has defined before.
    Reload,
}

pub(super) struct Loader<'a> {
    /// Each after those that it needs, unless they need each other. The requested one is the last.
    pub(super) files: &'a [Parsed],
    pub(super) states: Vec<FileState>,
    pub(super) by_identity: HashMap<String, usize>,
    pub(super) mode: Mode,
    pub(super) redirects: CoreRedirects,
    pub(super) stand_in: Option<StandIn>,
    pub(super) plans: Plans,
    pub(super) faults: Faults,
    pub(super) definitions: Definitions,
    /// The placeholders for what the store's role does not need.
    pub(super) excluded: HashSet<Obj>,
    /// How many objects each template brings.
    pub(super) sizes: HashMap<Obj, usize>,
    pub(super) object_count: usize,
    /// A hook may collect garbage before anything refers to a loose object.
    pub(super) guards: Vec<Root>,
    pub(super) recent: Recent,
    pub(super) targets: Targets,
}

pub(super) struct FileState {
    /// Null until the file's objects are there.
    pub(super) root: Obj,
    pub(super) is_new: bool,
    /// The objects that await their values.
    pub(super) made: Vec<(usize, Obj)>,
    /// By string: as a name without a number, and with one.
    pub(super) names: Vec<[Option<Name>; 2]>,
    /// By the string that names the class.
    pub(super) classes: HashMap<u32, Origin>,
}

pub(crate) fn load<T: UClass>(
    objects: &mut Objects,
    Load { mut request, .. }: Load<T>,
    mode: Mode,
) -> Result<Loaded<T>, FileError> {
    let (root, warnings) = load_root(objects, &mut request, mode)?;
    Ok(Loaded { root: ext::cast_unchecked::<T>(root.handle()).root(objects), warnings })
}

fn load_root(
    objects: &mut Objects,
    request: &mut Request,
    mode: Mode,
) -> Result<(Root, Vec<Diagnostic>), FileError> {
    let path = paths::from_user(&request.path)?;
    if mode == Mode::Load
        && let Some(root) = reuse(objects, &path, request)?
    {
        return Ok((root, Vec::new()));
    }
    let registry = Registry::of(objects);
    let is_loaded = |path: &str| registry.record(path).is_some_and(|it| it.is_whole(objects));
    let files = gather(request, &*registry.source, &is_loaded)?;
    let redirects = CoreRedirects::of(objects).map_err(|error| FileError::about(&path, error))?;

    let mut loader = Loader::new(&files, redirects, request, mode);
    let mut run = |objects: &mut Objects| loader.run(objects, request.root_class);
    let defines = |it: &Parsed| !it.packed.classes.is_empty() || !it.packed.templates.is_empty();
    // Plain objects are simply destroyed again, which spares them the journal.
    let outcome = if files.iter().any(defines) || ext::is_recording(objects) {
        transfer::commit(objects, (mode == Mode::Reload).then_some("Reload file"), run)
    } else {
        run(objects).map(|()| None)
    };
    let new_roots = loader.states.iter().filter(|it| it.is_new).map(|it| it.root);
    let new_roots: Vec<_> = new_roots.collect();
    let Ok(late_panic) = outcome else {
        new_roots.into_iter().for_each(|root| _ = root.destroy(objects));
        return Err(FileError::new(loader.diagnostics()));
    };
    loader.settle_lost_overrides(objects);
    let root = loader.file_all(objects, request.is_fresh);
    let warnings = loader.diagnostics();
    warnings.iter().for_each(crate::diagnostic::log);
    new_roots.into_iter().for_each(|root| ext::run_post_load(objects, root));
    if let Some(panic) = late_panic {
        std::panic::resume_unwind(panic);
    }
    Ok((root, warnings))
}

/// The objects that the file has in the store already, if the request can have those.
fn reuse(objects: &mut Objects, path: &str, request: &Request) -> Result<Option<Root>, FileError> {
    let record = Registry::of(objects).record(path).filter(|it| it.is_whole(objects));
    let Some(record) = record.filter(|_| !matches!(request.content, Content::Document(_))) else {
        return Ok(None);
    };
    let (root, is_unclaimed) =
        (record.root, record.hold.as_ref().is_some_and(|it| it.is_unclaimed));
    let misfit = wrong_root(objects, root, request.root_class);
    if request.is_fresh && !(is_unclaimed && misfit.is_none()) {
        return Ok(None);
    } else if let Some(misfit) = misfit {
        return Err(FileError::about(path, misfit));
    }
    let guard = root.root(objects);
    if let Some(record) = Registry::of_mut(objects).record_mut(path) {
        record.hold =
            (!request.is_fresh).then(|| Hold { _guard: guard.clone(), is_unclaimed: false });
    }
    Ok(Some(guard))
}

fn wrong_root(objects: &Objects, root: Obj, wanted: Class) -> Option<String> {
    let (_, class) = transfer::class_key(objects, root).filter(|(_, it)| !it.is_a(wanted))?;
    Some(format!("the file's root is of class `{}`, not `{wanted}`", class.class()))
}

impl<'a> Loader<'a> {
    pub(super) fn new(
        files: &'a [Parsed],
        redirects: CoreRedirects,
        request: &Request,
        mode: Mode,
    ) -> Self {
        let state = |file: &Parsed| FileState {
            root: Obj::null(),
            is_new: false,
            made: Vec::new(),
            names: vec![[None; 2]; file.packed.string_count()],
            classes: HashMap::default(),
        };
        let mut faults = Faults::default();
        faults.is_strict = request.is_strict;
        Loader {
            files,
            states: files.iter().map(state).collect(),
            by_identity: files.iter().map(|it| paths::identity(&it.path)).zip(0..).collect(),
            mode,
            redirects,
            stand_in: request.stand_in,
            plans: Plans::default(),
            faults,
            definitions: Definitions::new(files),
            excluded: HashSet::default(),
            sizes: HashMap::default(),
            object_count: 0,
            guards: Vec::new(),
            recent: Recent::default(),
            targets: Targets::default(),
        }
    }

    pub(super) fn is_requested(&self, file: usize) -> bool {
        file + 1 == self.files.len()
    }

    /// Whether the file's objects are yet to be made, which a reload does not do for its own file.
    pub(super) fn awaits_objects(&self, file: usize) -> bool {
        self.states[file].root.is_null() && !self.is_reloaded(file)
    }

    pub(super) fn record<'o>(&self, objects: &'o Objects, file: usize) -> Option<&'o Record> {
        Registry::of(objects).record(&self.files[file].path)
    }

    fn run(&mut self, objects: &mut Objects, root_class: Class) -> Result<(), ()> {
        for file in 0..self.files.len() {
            if self.files[file].packed.save_game.is_some() {
                let fault =
                    "this is a save game: restore it over the objects that it was saved from";
                self.report_in(Severity::Error, file, names(["save_game"]), fault.into());
                return Err(());
            }
            let existing =
                self.record(objects, file).map(|it| it.root).filter(|it| it.is_valid(objects));
            if self.mode == Mode::Reload || !self.is_requested(file) {
                self.states[file].root = existing.unwrap_or_default();
            }
        }
        self.adopt_definitions(objects);
        let requested = self.files.len() - 1;
        let mut unfilled = Vec::new();
        for file in 0..self.files.len() {
            let is_reloaded = self.is_reloaded(file);
            if is_reloaded {
                // Redefining runs hooks that cannot be taken back, so all else must have gone well.
                self.fill_all(objects, std::mem::take(&mut unfilled));
            }
            if !self.define_file(objects, file) {
                return Err(());
            }
            if self.states[file].root.is_null() && !is_reloaded {
                let class =
                    if file == requested { root_class } else { Class::of::<uclass_core::Object>() };
                self.make_objects(objects, file, class).ok_or(())?;
                unfilled.push(file);
            }
        }
        self.fill_all(objects, unfilled);
        if self.faults.errors == 0 { Ok(()) } else { Err(()) }
    }

    fn fill_all(&mut self, objects: &mut Objects, files: Vec<usize>) {
        self.fill_deferred_quietly(objects);
        let builder = &mut Builder::new(objects);
        for file in files {
            let root = self.states[file].root;
            let made = std::mem::take(&mut self.states[file].made);
            for (at, &(node, object)) in made.iter().enumerate() {
                made.get(at + LOOKAHEAD)
                    .inspect(|later| transfer::prefetch(builder.objects(), later.1));
                self.fill(builder, At { file, node }, object, root);
            }
        }
    }

    /// `None` if there is no point in going on.
    fn make_objects(&mut self, objects: &mut Objects, file: usize, wanted: Class) -> Option<()> {
        let (at, mut builder) = (At { file, node: 0 }, Builder::new(objects));
        self.count_objects(&mut builder, at)?;
        let origin = self.origin(&mut builder, at, true);
        let source = match origin {
            Origin::Made(source) => source,
            _ => self.check(at, builder.cdo(wanted))?,
        };
        let stem = paths::stem(&self.files[file].path);
        let name = if stem.is_empty() || stem.starts_with("Default_") { "File" } else { stem };
        let root = self
            .check(at, objects.create_with(NewObject::new().template(source).unique_name(name)))?;
        self.guards.push(root.root(objects));
        (self.states[file].root, self.states[file].is_new) = (root, true);
        if let Some(fault) = wrong_root(objects, root, wanted) {
            self.report_in(Severity::Error, file, names(["root", "class"]), fault);
        }
        let mut made = Vec::new();
        self.build_top(&mut Builder::new(objects), at, root, origin, &mut made);
        self.states[file].made = made;
        Some(())
    }

    /// Tells the store of every file, and gives the requested one's root.
    fn file_all(&mut self, objects: &mut Objects, is_fresh: bool) -> Root {
        let mut guard = Obj::null().root(objects);
        for (file, parsed) in self.files.iter().enumerate() {
            let (root, is_requested) = (self.states[file].root, self.is_requested(file));
            let mut record = self.record(objects, file).cloned().unwrap_or_default();
            if record.path.is_empty() {
                record.path.clone_from(&parsed.path);
            }
            // A load leaves the definitions of an earlier one as they are, and a reload must notice.
            let is_all_new = self.states[file].is_new
                && parsed.packed.classes.is_empty()
                && parsed.packed.templates.is_empty();
            if record.stored.is_none() || self.is_reloaded(file) || is_all_new {
                record.stored = parsed.stored.clone().or(record.stored);
            }
            if let Some((_, checksum)) = parsed.stored {
                record.seen.checksums.insert(checksum);
                // A reload passes over the objects, which matters only if there are any.
                if self.states[file].is_new || parsed.packed.children(0).next().is_none() {
                    record.seen.note_root(objects, root, checksum);
                }
            }
            record.imports =
                parsed.packed.imports.iter().map(|it| paths::resolve(&parsed.path, it)).collect();
            self.file_definitions(objects, file, &mut record);
            guard = root.root(objects);
            let is_held = record.hold.is_some() && record.root.is_valid(objects);
            if self.states[file].is_new && !(is_requested && is_fresh && is_held) {
                let hold = Hold { _guard: guard.clone(), is_unclaimed: !is_requested };
                (record.root, record.hold) = (root, (!is_requested || !is_fresh).then_some(hold));
            }
            if self.states[file].is_new {
                Baselines::record(objects, root, &record.path);
            }
            Registry::file(objects, record, root);
        }
        guard
    }
}
