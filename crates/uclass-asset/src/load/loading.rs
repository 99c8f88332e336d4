//! A load that is spread over frames.

use std::fmt;
use std::marker::PhantomData;
use std::task::Poll;

use uclass_core::{Object, Objects, Root, UClass};

use super::files::Mode;
use super::job::{CANCELLED, Job, Outcome};
use super::options::{Content, Load, Loaded, Request};
use super::reader::{Read, Reader};
use super::slice::Slice;
use super::start::{Start, is_needed, load_span, start};
use super::underway::{SharedJob, Underway};
use crate::absent::Absent;
use crate::moves::MOST_MOVES;
use crate::registry::{Registry, find, moved_on};
use crate::store::file_to_load;
use crate::{FileError, paths};

/// A load that is done in slices, while another thread reads and parses its files.
///
/// It makes what [`load_with`](crate::FileExt::load_with) makes. Until it is over, its objects survive
/// collections and no soft path leads to them. Another load that needs one of its files finishes it
/// first. Dropping it cancels it, and leaves its objects to the collector.
///
/// A slice cannot divide one object's work, the classes and templates of one file, or the further
/// checks of a [thorough](Load::thorough) load.
///
/// ```
/// # use {uclass_asset::{FileExt, Load, MemoryFiles, engine::Loading}, uclass_core::prelude::*};
/// use std::task::Poll;
///
/// let files = MemoryFiles::new();
/// files.insert("items.toml", "format = 1\nobjects.Key.class = 'Object'");
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
///
/// let mut loading = Loading::start(&mut objects, Load::file("items.toml"));
/// let items = loop {
///     if loading.is_read() && let Poll::Ready(loaded) = loading.step(&mut objects, &mut || true) {
///         break loaded?;
///     }
///     // The rest of the frame goes here.
/// };
/// assert!(objects.find_subobject::<Object>(items.root(), "Key").is_some());
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
#[must_use]
pub struct Loading<T = Object> {
    path: String,
    state: State,
    /// The loaded files that it needs, which the program may unload meanwhile.
    guards: Vec<Root>,
    is_for_soft_path: bool,
    root: PhantomData<fn() -> T>,
}

enum State {
    Reading(Box<Reader>),
    /// Nothing is left to read. It may have to wait for other loads.
    Read(Box<Read>),
    Running(SharedJob),
    /// It was cancelled before it made anything, or has given its outcome.
    Over,
}

impl Loading {
    /// Starts the next load that [`load_object`](crate::FileExt::load_object) would do for a soft path,
    /// if any. An object that has moved to another file takes more than one.
    ///
    /// # Errors
    /// If no file may name the path's file.
    pub fn start_soft(objects: &mut Objects, path: &str) -> Result<Option<Loading>, FileError> {
        let moves = std::iter::successors(Some(path.to_owned()), |path| moved_on(objects, path));
        let path = moves.take(MOST_MOVES).last().unwrap_or_default();
        let is_there = objects.find(&path).or_else(|| find(objects, &path)).is_some();
        if is_there || paths::class_without_file(&path).is_some() {
            return Ok(None);
        }
        let file = file_to_load(objects, &paths::split_soft(&path).0)?;
        let record = Registry::of(objects).whole_record(objects, &file);
        let is_missing = record.is_none_or(|record| Underway::hides(objects, record.root));
        // One that is under way already is the program's own.
        let is_for_soft_path = record.is_none();
        let mut loading = is_missing.then(|| Loading::start(objects, Load::file(file)));
        loading.iter_mut().for_each(|loading| loading.is_for_soft_path = is_for_soft_path);
        Ok(loading)
    }
}

impl<T: UClass> Loading<T> {
    /// Starts to read the files. Where there are no threads, it reads them now.
    pub fn start(objects: &mut Objects, Load { mut request, .. }: Load<T>) -> Self {
        // Until then the store has no source of its own.
        Registry::of_mut(objects);
        request.is_sliced = true;
        let path = request.path.to_string_lossy().into_owned();
        let state = match is_at_hand(objects, &request) {
            true => State::Read(Box::new(Read { request, skipped: Vec::new() })),
            false => State::Reading(Box::new(Reader::start(objects, request))),
        };
        Loading { path, state, guards: Vec::new(), is_for_soft_path: false, root: PhantomData }
    }

    /// Whether the files have been read, so that a [step](Self::step) will not wait for them.
    pub fn is_read(&mut self) -> bool {
        if let State::Reading(reader) = &mut self.state { reader.poll() } else { true }
    }

    /// As [`is_read`](Self::is_read), with the same answers on every run. Call it once a frame.
    ///
    /// It allows the thread a frame for each MiB of binary files or 64 KiB of text, and waits for one
    /// that is slower.
    pub fn count_frame(&mut self) -> bool {
        if let State::Reading(reader) = &mut self.state { reader.count_frame() } else { true }
    }

    /// Does a slice of the load, which ends when `should_stop` says so. It asks that after each unit of
    /// work, which is about one object made, filled in or told.
    ///
    /// # Errors
    /// As [`load_with`](crate::FileExt::load_with), and if the load was cancelled or has given its
    /// outcome already. The error comes when all that was made has been destroyed.
    ///
    /// # Panics
    /// If a hook does. Further steps then take the load back, or after a `post_load` go on with it.
    pub fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Poll<Result<Loaded<T>, FileError>> {
        let _span = load_span(&self.path);
        let outcome = std::task::ready!(self.advance(objects, &mut Slice::until(should_stop)));
        (self.state, self.guards) = (State::Over, Vec::new());
        if let (Ok((root, _)), true) = (&outcome, self.is_for_soft_path) {
            _ = objects.insert_column(root.handle(), crate::registry::Preview);
        }
        Poll::Ready(outcome.map(|outcome| Loaded::new(objects, outcome)))
    }

    fn advance(&mut self, objects: &mut Objects, slice: &mut Slice) -> Poll<Outcome> {
        loop {
            if let State::Running(job) = &self.state {
                let over = job.step(objects, slice).ok().and_then(|()| job.idle());
                return over.map_or(Poll::Pending, |mut job| Poll::Ready(job.take_outcome()));
            } else if let State::Read(read) = &self.state {
                let is_in_the_way = |job: &Job| match &read.request.content {
                    Content::Read(files) => is_needed(job, files),
                    _ => job.has_file(&paths::identity(&self.path)),
                };
                if Underway::finish(objects, &is_in_the_way, slice).is_err() {
                    return Poll::Pending;
                }
            }
            self.state = match std::mem::replace(&mut self.state, State::Over) {
                State::Reading(reader) => State::Read(Box::new(reader.wait()?)),
                State::Read(mut read) if !self.hold(objects, &read.skipped) => {
                    read.request.content = Content::Unread;
                    self.state = State::Reading(Box::new(Reader::start(objects, read.request)));
                    return Poll::Pending;
                }
                State::Read(read) => match start(objects, read.request, Mode::Load)? {
                    Start::Reused(root, warnings) => return Poll::Ready(Ok((root, warnings))),
                    Start::Job(job) => State::Running(Underway::add(objects, *job)),
                },
                _ => return Poll::Ready(Err(FileError::about(&self.path, CANCELLED))),
            };
        }
    }

    /// Keeps those files loaded. It gives `false` if one no longer is, and so has to be read after all.
    fn hold(&mut self, objects: &mut Objects, files: &[String]) -> bool {
        files.iter().all(|path| {
            self.guards.append(&mut Registry::hold(objects, path));
            Registry::of(objects).whole_record(objects, path).is_some()
                || Absent::can_stay_unread(objects, path)
        })
    }
}

impl<T> Loading<T> {
    /// Gives the load up. Further [steps](Self::step) destroy what it has made.
    ///
    /// After the first `post_load` they finish it instead, and destroy only [fresh](Load::fresh) objects.
    pub fn cancel(&mut self) {
        match &self.state {
            State::Running(job) => job.idle().into_iter().for_each(|mut job| job.cancel()),
            _ => self.state = State::Over,
        }
    }

    /// How far the load has come, from 0 to 1.
    pub fn progress(&self) -> f32 {
        match &self.state {
            State::Reading(_) | State::Read(_) => 0.0,
            State::Running(job) => job.idle().map_or(0.0, |job| job.share_done()),
            State::Over => 1.0,
        }
    }
}

/// Whether there is nothing to read, since the request has its files or will get loaded objects.
fn is_at_hand(objects: &Objects, request: &Request) -> bool {
    let registry = Registry::of(objects);
    let is_loaded = |path: String| registry.whole_record(objects, &path).is_some();
    !matches!(request.content, Content::Unread)
        || !request.is_fresh
            && paths::own(&*crate::redirects::source(objects), &request.path).is_ok_and(is_loaded)
}

impl<T> Drop for Loading<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<T> fmt::Debug for Loading<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loading").field("path", &self.path).finish_non_exhaustive()
    }
}
