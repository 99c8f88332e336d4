//! A load whose files have been read, from its first object to its last `post_load`.
//!
//! A job owns all that has to last from one slice to the next. A plain load is a job with one slice.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use uclass_core::{Obj, ObjectName, Objects, Root};

use super::definer::{Defined, Definer};
use super::definitions::Definitions;
use super::faults::Faults;
use super::files::{File, Files, Mode};
use super::loader::{Loader, Progress};
use super::options::Request;
use super::post_load::PostLoad;
use super::records::Recorder;
use super::resolver::{Memory, Resolver};
use super::slice::{Halt, LIGHT_OBJECTS, Slice, Step};
use crate::builder::{Rework, all_or_nothing};
use crate::codec::Plans;
use crate::earlier::Earlier;
use crate::instances::{Instance, Instances};
use crate::registry::Registry;
use crate::save_game::{Baselines, Listing};
use crate::{CoreRedirects, Diagnostic, FileError, Severity, absent, tree};

pub(super) const CANCELLED: &str = "the load was cancelled";

/// The requested file's root, and the warnings.
pub(super) type Outcome = Result<(Root, Vec<Diagnostic>), FileError>;

pub(super) struct Job {
    request: Request,
    mode: Mode,
    files: Files,
    faults: Faults,
    definitions: Definitions,
    defined: Defined,
    progress: Progress,
    stage: Stage,
    /// It is to be cancelled once its objects have had `post_load`.
    is_unwanted: bool,
    /// Keeps the roots of the files alive, once they are recorded.
    roots: Vec<Root>,
    /// Keeps what the store had of the files, and of those that they need.
    _held: Vec<Root>,
    /// The trees that a reload has added.
    added: Vec<Obj>,
    warnings: Vec<Diagnostic>,
}

enum Stage {
    /// The `Loader` is at work.
    Building(Box<Memory>),
    /// Nothing can fail any more. Each tree's objects are being listed for save games.
    Listing(Vec<Listing>),
    /// The store knows the files, and their objects are getting `post_load`.
    Finishing(PostLoad),
    Succeeded,
    /// What was made is being destroyed.
    Discarding,
    Failed,
}

impl Job {
    pub(super) fn new(
        objects: &mut Objects,
        request: Request,
        mode: Mode,
        files: Files,
        redirects: CoreRedirects,
    ) -> Job {
        if mode != Mode::Reload {
            Baselines::sweep(objects);
        }
        let definitions = Definitions::new(&files);
        if definitions.all.iter().any(|definition| definition.is_class()) {
            Registry::forget_gone_classes(objects);
        }
        let needs = files.all.iter().flat_map(|file| {
            let written = (0..).map_while(|at| file.parsed.need(at));
            written.map(|(written, _)| file.resolve(written)).chain([file.parsed.path.clone()])
        });
        let (roots, added, warnings) = Default::default();
        Job {
            _held: BTreeSet::from_iter(needs)
                .iter()
                .flat_map(|path| Registry::hold(objects, path))
                .collect(),
            faults: Faults::new(request.is_strict),
            defined: Defined::new(&files),
            progress: Progress::new(&files),
            stage: Stage::Building(Box::new(Memory::new(redirects))),
            is_unwanted: false,
            request,
            mode,
            files,
            definitions,
            roots,
            added,
            warnings,
        }
    }

    /// Does a slice of the work, and tells whether the job is over.
    pub(super) fn step(&mut self, objects: &mut Objects, slice: &mut Slice) -> bool {
        while !matches!(self.stage, Stage::Succeeded | Stage::Failed) {
            match self.run_stage(objects, slice) {
                Ok(()) => {}
                Err(Halt::Paused) => return false,
                Err(Halt::Failed) => self.stage = Stage::Discarding,
            }
        }
        true
    }

    fn run_stage(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        match &mut self.stage {
            Stage::Building(_) => self.build(objects, slice)?,
            Stage::Listing(listings) => {
                for listing in listings.iter_mut() {
                    while !listing.advance(objects, slice.batch(LIGHT_OBJECTS)) {
                        slice.spend()?;
                    }
                }
                let listings = std::mem::take(listings);
                self.record(objects, listings);
            }
            Stage::Finishing(post_load) => {
                post_load.run(objects, slice)?;
                self.stage = Stage::Succeeded;
                self.added.drain(..).for_each(|root| Rework::announce(objects, root));
                if self.is_unwanted {
                    self.cancel();
                }
            }
            Stage::Discarding => {
                self.new_roots().try_for_each(|root| slice.destroy(objects, root))?;
                if self.request.is_sliced {
                    for file in self.defined.take_back(objects, &self.definitions) {
                        self.recorder().record_leftovers(objects, &self.files.all[file]);
                    }
                }
                // Between slices, the program may have made objects from the new templates.
                if !self.request.is_sliced || self.definitions.all.is_empty() {
                    self.faults.names.take_back();
                }
                self.stage = Stage::Failed;
            }
            Stage::Succeeded | Stage::Failed => {}
        }
        Ok(())
    }

    fn build(&mut self, objects: &mut Objects, slice: &mut Slice) -> Step {
        // If a hook panics, the job is left to discard what it has made.
        let Stage::Building(memory) = std::mem::replace(&mut self.stage, Stage::Discarding) else {
            return Ok(());
        };
        let Job { request, mode, files, faults, definitions, defined, progress, .. } = self;
        let plans = &Plans::default();
        let resolver = Resolver::resume(files, definitions, plans, faults, *memory);
        resolver.stand_in.set(request.making.stand_in);
        let mut definer = Definer::new(&resolver, plans, faults);
        std::mem::swap(&mut definer.defined, defined);
        let mut loader = Loader::new((&resolver, faults), request, &mut definer, progress);
        let label = (*mode == Mode::Reload).then_some("Reload file");
        // Plain objects are simply destroyed again, which spares them the journal.
        let needs_journal =
            label.is_some() || !definitions.all.is_empty() || objects.is_recording();
        let step = catch_unwind(AssertUnwindSafe(|| {
            if !needs_journal || request.is_sliced {
                return loader.run(objects, slice).map(|()| None);
            }
            all_or_nothing(objects, label, |objects| loader.run(objects, slice).ok())
                .ok_or(Halt::Failed)
        }));
        let reload = loader.reload;
        *defined = definer.defined;
        let late_panic = match step.unwrap_or_else(|panic| resume_unwind(panic)) {
            Ok(late_panic) => late_panic,
            Err(halt) => {
                drop(reload);
                self.stage = Stage::Building(Box::new(resolver.suspend()));
                return Err(halt);
            }
        };
        self.added = reload.map(|reload| reload.record(objects)).unwrap_or_default();
        // Nothing can fail any more, so the names that were read stay.
        drop(std::mem::take(&mut self.faults.names));
        self.progress.late_panic = self.progress.late_panic.take().or(late_panic);
        self.stage = Stage::Listing(self.new_roots().map(Listing::new).collect());
        Ok(())
    }

    fn recorder(&self) -> Recorder<'_> {
        let Job { request, faults, definitions, defined, .. } = self;
        Recorder { definitions, classes: &defined.classes, faults, is_fresh: request.is_fresh }
    }

    /// Tells the store of the files and their objects.
    fn record(&mut self, objects: &mut Objects, listings: Vec<Listing>) {
        let recorder = self.recorder();
        self.roots = self.files.all.iter().map(|file| recorder.record(objects, file)).collect();
        let Job { request, files, faults, definitions, defined, progress, .. } = self;
        let made = defined.keep().into_iter().map(|index| definitions.all[index].template.get());
        std::mem::take(&mut defined.unsaved).note_filed(objects, made.collect());
        let mut due = Vec::new();
        for (tree, listing) in progress.trees.iter_mut().zip(listings) {
            let file = &files.all[tree.file];
            let (root, making) = (file.root.get(), request.making(file));
            if request.is_sliced {
                name_root(objects, file);
            }
            due.extend((!(file.is_requested && request.skips_post_load)).then_some(root));
            let path = file.record(objects).map_or(&file.parsed.path, |record| &record.path);
            let baseline = listing.finish(path);
            Baselines::insert(objects, root, baseline);
            if !(file.is_requested && request.is_fresh) {
                absent::file_is_back(objects, &file.identity, root);
            }
            let (content, gaps) = (file.packed().content(), file.gaps.found());
            let index = Some(Arc::clone(&file.parsed.packed));
            let (file, made) = (file.identity.clone(), std::mem::take(&mut tree.made.objects));
            Instances::add(
                objects,
                Instance {
                    file,
                    root,
                    content,
                    index,
                    objects: made,
                    gaps,
                    making,
                    earlier: Earlier::default(),
                },
            );
        }
        self.warnings = faults.take(files);
        self.warnings.iter().for_each(crate::diagnostic::log);
        self.stage = Stage::Finishing(PostLoad::new(due.into_iter().chain(self.added.clone())));
    }

    /// Turns the job to destroying what it has made.
    pub(super) fn cancel(&mut self) {
        match self.stage {
            Stage::Discarding | Stage::Failed => return,
            Stage::Finishing(_) => return self.is_unwanted = true,
            // The store has the files by now, so only what is the caller's alone can go.
            Stage::Succeeded => {
                let is_shared = |file: &&File| !(file.is_requested && self.request.is_fresh);
                self.files.all.iter().filter(is_shared).for_each(|file| file.is_new.set(false));
            }
            _ => {}
        }
        // Without their guards, the collector takes the objects if no further slice does.
        self.progress.trees.clear();
        self.roots.clear();
        self.faults.take(&self.files);
        self.fail(CANCELLED);
        self.stage = Stage::Discarding;
    }

    fn fail(&self, message: &str) {
        let file = self.files.all.last().expect("the requested file is the last");
        self.faults.report_in(Severity::Error, file, Vec::new(), message.into());
    }

    /// What has come of a job that is over.
    pub(super) fn take_outcome(&mut self) -> Outcome {
        if let Some(panic) = self.progress.late_panic.take() {
            resume_unwind(panic);
        }
        if let (Stage::Succeeded, Some(root)) = (&self.stage, self.roots.pop()) {
            return Ok((root, std::mem::take(&mut self.warnings)));
        } else if !self.faults.has_errors() {
            self.fail("a hook panicked during the load");
        }
        Err(FileError::new(self.faults.take(&self.files)))
    }

    /// How far it has come, from 0 to 1.
    pub(super) fn share_done(&self) -> f32 {
        if !matches!(self.stage, Stage::Building(_)) {
            return 1.0;
        }
        let entries: usize = self.files.all.iter().map(|file| file.packed().tree(0).len()).sum();
        let trees = self.progress.trees.iter();
        let done: usize = trees.map(|tree| tree.made.objects.len() + tree.filled).sum();
        done as f32 / (2 * entries) as f32
    }

    /// Whether it loads the file with that identity.
    pub(super) fn has_file(&self, identity: &str) -> bool {
        self.files.all.iter().any(|file| file.identity == identity)
    }

    /// The roots that it has made so far.
    pub(super) fn new_roots(&self) -> impl Iterator<Item = Obj> {
        let new = self.files.all.iter().filter(|file| file.is_new.get());
        new.map(|file| file.root.get()).filter(|root| !root.is_null())
    }
}

/// Gives a root that was made in slices its file's name, with a number if that is taken.
fn name_root(objects: &mut Objects, file: &File) {
    let plain = ObjectName::from(file.root_name());
    let numbered = (0..).map(|number| tree::lend(&plain).with_number(number + 1));
    for name in std::iter::once(tree::lend(&plain)).chain(numbered) {
        let renamed = objects.rename(file.root.get(), name);
        if !matches!(renamed, Err(uclass_core::Error::NameTaken { .. })) {
            return;
        }
    }
}
