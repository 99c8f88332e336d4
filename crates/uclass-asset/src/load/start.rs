//! From a request to its job, or to the objects that the store has already.

use uclass_core::{Objects, Root, UClass};

use super::apart::set_apart;
use super::files::{Files, Mode};
use super::gaps::Policy;
use super::gather::{ParsedFile, gather, stale_twin};
use super::job::{Job, Outcome};
use super::options::{Content, Load, Loaded, Purpose, Request};
use super::slice::Slice;
use super::trees::wrong_root;
use super::underway::Underway;
use crate::absent::{Absent, Locator};
use crate::moves::Moves;
use crate::registry::{KeepAlive, Registry};
use crate::{CoreRedirects, Diagnostic, FileError, paths, redirects};

pub(super) enum Start {
    Reused(Root, Vec<Diagnostic>),
    Job(Box<Job>),
}

pub(crate) fn load<T: UClass>(
    objects: &mut Objects,
    load: Load<T>,
    mode: Mode,
) -> Result<Loaded<T>, FileError> {
    let _span = load_span(&load.request.path.display());
    let outcome = load_root(objects, load.request, mode)?;
    Ok(Loaded::new(objects, outcome))
}

/// Shows a profiler the time until it is dropped.
pub(super) fn load_span(file: &dyn std::fmt::Display) -> tracing::span::EnteredSpan {
    tracing::trace_span!(target: "uclass::profile", "load", %file).entered()
}

fn load_root(objects: &mut Objects, request: Request, mode: Mode) -> Outcome {
    if mode == Mode::Reload {
        // Each reload makes and destroys the file's objects twice.
        objects.free_destroyed();
    }
    match start(objects, request, mode)? {
        Start::Reused(root, warnings) => Ok((root, warnings)),
        Start::Job(mut job) => {
            job.step(objects, &mut Slice::unlimited());
            job.take_outcome()
        }
    }
}

/// Reads the files, unless the request has them.
pub(super) fn start(
    objects: &mut Objects,
    mut request: Request,
    mode: Mode,
) -> Result<Start, FileError> {
    // The source hears of the path, so it has to be the store's own from here on.
    Registry::of_mut(objects);
    let redirects = CoreRedirects::of(objects);
    let path = paths::own(&*redirects::source(objects), &request.path)?;
    let redirects = redirects.map_err(|error| FileError::about(&path, error))?;
    // Files that were read ahead from another source may have been renamed.
    if let Content::Read(files) = &request.content
        && files.iter().any(|file| redirects::file(objects, &file.path) != file.path)
    {
        request.content = Content::Unread;
    }
    request.apart.inspect(|apart| (apart.prepare)(objects));
    // A reload changes what any other load may be making objects from.
    let is_in_the_way = |job: &Job| mode == Mode::Reload || job.has_file(&paths::identity(&path));
    _ = Underway::finish(objects, &is_in_the_way, &mut Slice::unlimited());
    if mode == Mode::Load
        && let Some(root) = reuse(objects, &path, &request)?
    {
        let registry = Registry::of(objects);
        let stored = registry.record(&path).and_then(|record| record.stored.as_ref());
        return match stored.and_then(|(read, _)| stale_twin(&*registry.source, &path, read)) {
            Some(twin) if request.is_strict => Err(FileError::about(twin.file(), twin.message())),
            twin => Ok(Start::Reused(root, Vec::from_iter(twin.inspect(crate::diagnostic::log)))),
        };
    }
    let policy = match Registry::of(objects).record(&path).filter(|_| mode == Mode::Reload) {
        Some(record) => Policy::AcceptOnly(record.gaps.clone()),
        None => request.policy(),
    };
    let mut files = missing_files(objects, &mut request, &policy)?;
    if Underway::has_jobs(objects) {
        _ = Underway::finish(objects, &|job| is_needed(job, &files), &mut Slice::unlimited());
        request.content = Content::Read(files);
        files = missing_files(objects, &mut request, &policy)?;
    }
    set_apart(objects, &request, &mut files);
    let mut files = Files::new(files, mode, &policy);
    if request.skips_post_load {
        files.locator = Locator::nowhere();
    }
    Ok(Start::Job(Box::new(Job::new(objects, request, mode, files, redirects))))
}

/// The requested file, after those that it needs and that are not loaded.
fn missing_files(
    objects: &Objects,
    request: &mut Request,
    policy: &Policy,
) -> Result<Vec<ParsedFile>, FileError> {
    let registry = Registry::of(objects);
    let skips = request.leaves_files_apart();
    let is_loaded = |path: &str| {
        let is_there = registry.whole_record(objects, path).is_some()
            || skips && Absent::can_stay_unread(objects, path);
        // One that is out of reach is refused, or a file would load in one run and not in the next.
        is_there && paths::check_named(&*registry.source, path).is_ok()
    };
    request.moves = Moves::of_loaded_files(objects);
    gather(request, &*redirects::source(objects), &is_loaded, policy)
}

/// Whether the job is loading one of the files, or one that they need.
pub(super) fn is_needed(job: &Job, files: &[ParsedFile]) -> bool {
    files.iter().any(|file| {
        let needs = (0..).map_while(|at| file.need(at)).map(|(written, _)| file.resolve(written));
        needs.chain([file.path.clone()]).any(|path| job.has_file(&paths::identity(&path)))
    })
}

/// The objects that the file has in the store already, if the request can have those.
fn reuse(objects: &mut Objects, path: &str, request: &Request) -> Result<Option<Root>, FileError> {
    let record = Registry::of(objects).whole_record(objects, path);
    let Some(record) = record.filter(|_| {
        request.purpose == Purpose::Program && !matches!(request.content, Content::Document(_))
    }) else {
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
    objects.remove_column::<crate::registry::Preview>(guard.handle());
    if let Some(record) = Registry::of_mut(objects).record_mut(path) {
        let keep_alive = KeepAlive { _guard: guard.clone(), is_unclaimed: false };
        record.keep_alive = (!request.is_fresh).then_some(keep_alive);
    }
    Ok(Some(guard))
}
