//! Hot reload: noticing that files have changed, and applying them between frames.
//!
//! It polls each file by its path. The system's notifications follow a folder and not its path, so
//! they end when a folder on the way is replaced or a link is pointed elsewhere.

#[cfg(feature = "unreal")]
mod config;
mod failure;
mod tracker;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::{Duration, Instant};
use std::{fmt, io};

use failure::Failure;
use tracker::Tracker;
use uclass_asset::tools::{Checksum, missing_files, stored_files};
use uclass_asset::{Diagnostic, FileError, FileExt};
use uclass_core::Objects;

/// The least time between the starts of two rounds over all files.
const ROUND_TIME: Duration = Duration::from_millis(50);

/// One file is looked at for each such time that passes, so a frame pays little for many files.
const TIME_PER_FILE: Duration = Duration::from_micros(100);
const MIN_FILES_PER_CALL: usize = 64;

/// Reloads a store's files when they change on disk. Call [`apply`](Watcher::apply) once a frame.
///
/// It watches every file that the store has loaded from a [`FileSource`](crate::FileSource) on disk,
/// also those that are loaded later. It goes by their paths, so it follows links, and folders that are
/// replaced. A file that is empty or has lost lines may be half written, and counts only when it has
/// stayed so for two seconds. A reload that has failed is tried again when another file changes or arrives.
///
/// ```no_run
/// # use uclass::{Watcher, prelude::*};
/// # let (mut objects, world) = World::for_test();
/// let mut watcher = Watcher::new()?;
/// loop {
///     for reload in watcher.apply(&mut objects) {
///         eprintln!("{reload}");
///     }
///     world.tick(&mut objects, 1.0 / 60.0);
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Watcher {
    files: HashMap<String, File>,
    /// The files that this round has yet to look at.
    round: VecDeque<String>,
    round_start: Option<Instant>,
    missing: BTreeSet<String>,
    last_call: Instant,
    #[cfg(feature = "unreal")]
    config: Vec<config::Layer>,
}

/// One of the store's files, or one that those miss.
#[derive(Default)]
struct File {
    tracker: Option<Tracker>,
    failure: Option<Failure>,
}

/// What became of one changed file. It displays as a message for people.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reload {
    /// The file's path.
    pub file: String,
    /// The warnings, or why nothing has changed.
    pub outcome: Result<Vec<Diagnostic>, FileError>,
}

impl Watcher {
    /// A watcher that finds its files at the first [`apply`](Self::apply).
    ///
    /// # Errors
    /// If the system cannot watch files.
    pub fn new() -> io::Result<Watcher> {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(Watcher {
            files: HashMap::new(),
            round: VecDeque::new(),
            round_start: None,
            missing: BTreeSet::new(),
            last_call: Instant::now(),
            #[cfg(feature = "unreal")]
            config: Vec::new(),
        })
    }

    /// Also watches INI files. When one changes, they all become the store's config again, later
    /// ones over earlier ones. They are taken to be its config now.
    ///
    /// # Errors
    /// If the folder of one does not exist.
    #[cfg(feature = "unreal")]
    pub fn watch_config(
        &mut self,
        layers: impl IntoIterator<Item = impl Into<std::path::PathBuf>>,
    ) -> io::Result<()> {
        let layers = layers.into_iter().map(|path| config::Layer::new(path.into(), Instant::now()));
        self.config = layers.collect::<io::Result<_>>()?;
        Ok(())
    }

    /// Reloads what has changed and been written to its end, as
    /// [`reload_file`](FileExt::reload_file) does. What the store itself has saved is no change.
    pub fn apply(&mut self, objects: &mut Objects) -> Vec<Reload> {
        let (now, mut reloads) = (Instant::now(), Vec::new());
        let passed = now - std::mem::replace(&mut self.last_call, now);
        if self.round.is_empty() && self.round_start.is_none_or(|start| now - start >= ROUND_TIME) {
            self.start_round(objects, now);
            #[cfg(feature = "unreal")]
            reloads.extend(config::reload(&mut self.config, objects, now));
        }
        let quota = MIN_FILES_PER_CALL.max(passed.div_duration_f32(TIME_PER_FILE) as usize);
        let due: Vec<_> = self.round.drain(..quota.min(self.round.len())).collect();
        if !due.is_empty() {
            let in_use: HashMap<_, _> = stored_files(objects).collect();
            let due = due.into_iter().map(|path| (in_use.get(&*path).copied(), path));
            let due = due.filter(|(in_use, path)| in_use.is_some() || self.missing.contains(path));
            for (in_use, path) in due.collect::<Vec<_>>() {
                let file = self.files.entry(path.clone()).or_default();
                reloads.extend(file.reload(path, in_use, objects, now));
            }
        }
        reloads
    }

    /// Takes up the files that the store has now, and forgets the others.
    fn start_round(&mut self, objects: &Objects, now: Instant) {
        self.round = stored_files(objects).map(|(path, _)| path.into()).collect();
        self.missing = missing_files(objects);
        self.round.extend(self.missing.iter().cloned());
        self.files = self.round.iter().filter_map(|path| self.files.remove_entry(path)).collect();
        self.round_start = Some(now);
    }
}

impl File {
    /// Reloads the file if its finished content is not the one that the store has `in_use`, or if
    /// the reason why that failed may be gone.
    fn reload(
        &mut self,
        path: String,
        in_use: Option<Checksum>,
        objects: &mut Objects,
        now: Instant,
    ) -> Option<Reload> {
        let source = objects.file_source();
        let on_disk = source.disk_path(&path)?;
        let tracker = self.tracker.get_or_insert_with(|| Tracker::new(&on_disk, now));
        // One that is gone has nothing to apply, and may be about to come back.
        let finished = tracker.poll(&on_disk, now, in_use, || source.read(&path));
        let finished = finished.and_then(Result::ok).map(|bytes| Checksum::of(&bytes));
        self.failure.take_if(|failure| finished.is_some_and(|content| content != failure.content));
        let content = match &mut self.failure {
            Some(failure) => {
                failure.is_worth_retrying(objects, now).then_some(())?;
                // Any other content waits until it is finished.
                Some(Checksum::of(&source.read(&path).ok()?))
                    .filter(|now| *now == failure.content)?
            }
            None => finished?,
        };
        if Some(content) == in_use {
            self.failure = None;
            return None;
        }
        let outcome = objects.reload_file(&path).map(|loaded| loaded.warnings().to_vec());
        match &outcome {
            Ok(_) => self.failure = None,
            Err(error) => {
                let failure = self.failure.get_or_insert_with(|| Failure::new(content));
                failure.note(objects, &path, error).then_some(())?;
            }
        }
        Some(Reload { file: path, outcome })
    }
}

impl fmt::Display for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Ok(warnings) => {
                write!(f, "reloaded {}", self.file.escape_debug())?;
                warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
            }
            Err(error) => error.fmt(f),
        }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("files", &self.files.len()).finish_non_exhaustive()
    }
}
