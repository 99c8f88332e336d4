//! Hot reload: noticing that files have changed, and applying them between frames.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use std::{fmt, io};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use uclass_asset::tools::{Checksum, stored_files};
use uclass_asset::{Diagnostic, FileError, FileExt, FileSource};
use uclass_core::Objects;

/// An editor saves in several steps, and the file between them is not the one that it means.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// Reloads a store's files when they change on disk. Call [`apply`](Watcher::apply) once a frame.
///
/// It watches every file that the store has loaded from a [`FileSource`] on disk, also those that
/// are loaded later.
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
    notifier: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<Event>)>,
    folders: BTreeSet<PathBuf>,
    /// The store's files, each with the checksum of the content that last failed to load.
    files: BTreeMap<String, Option<Checksum>>,
    /// The names of files that may have changed. Comparing content tells which have.
    touched: BTreeSet<OsString>,
    /// Events were lost, or a file is new to the watcher.
    suspects_all: bool,
    last_event: Option<Instant>,
    config: Option<Config>,
}

struct Config {
    layers: Vec<PathBuf>,
    checksums: Vec<Option<Checksum>>,
    load: fn(&mut Objects, &[PathBuf]) -> Result<Vec<Diagnostic>, FileError>,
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
        let (sender, events) = channel();
        let notifier =
            notify::recommended_watcher(move |event| _ = sender.send((Instant::now(), event)));
        let (folders, files, touched, suspects_all, last_event, config) = Default::default();
        let notifier = notifier.map_err(io::Error::other)?;
        Ok(Watcher { notifier, events, folders, files, touched, suspects_all, last_event, config })
    }

    /// Also watches INI files. When one changes, they all become the store's config again, later
    /// ones over earlier ones. They are taken to be its config now.
    ///
    /// # Errors
    /// If the folder of one cannot be watched.
    #[cfg(feature = "unreal")]
    pub fn watch_config(
        &mut self,
        layers: impl IntoIterator<Item = impl Into<PathBuf>>,
    ) -> io::Result<()> {
        let layers: Vec<PathBuf> = layers.into_iter().map(Into::into).collect();
        layers.iter().try_for_each(|layer| self.watch_folder_of(layer))?;
        self.config = Some(Config { checksums: checksums(&layers), layers, load: load_ini });
        Ok(())
    }

    /// Reloads what has changed since the last call, as
    /// [`reload_file`](FileExt::reload_file) does. What the store itself has saved is no change.
    pub fn apply(&mut self, objects: &mut Objects) -> Vec<Reload> {
        let source = objects.file_source();
        let mut reloads = self.watch_new_files(objects, &*source);
        self.drain_events();
        if self.last_event.is_some_and(|last| last.elapsed() < SETTLING_TIME) {
            return reloads;
        }
        let (touched, suspects_all) =
            (std::mem::take(&mut self.touched), std::mem::take(&mut self.suspects_all));
        let is_suspect = |path: &Path| {
            suspects_all || path.file_name().is_some_and(|name| touched.contains(name))
        };
        if let Some(config) = self
            .config
            .as_mut()
            .filter(|config| config.layers.iter().any(|layer| is_suspect(layer)))
        {
            reloads.extend(config.reload(objects));
        }
        let suspects = stored_files(objects).filter(|(path, _)| is_suspect(Path::new(path)));
        for (file, known) in
            suspects.map(|(path, known)| (path.to_owned(), known)).collect::<Vec<_>>()
        {
            // One that is gone has nothing to apply, and may be about to come back.
            let Ok(content) = source.read(&file).map(|bytes| Checksum::of(&bytes)) else {
                continue;
            };
            let failed = self.files.entry(file.clone()).or_default();
            if content == known {
                *failed = None;
            } else if *failed != Some(content) {
                let outcome = objects.reload_file(&file).map(|loaded| loaded.warnings().to_vec());
                *failed = outcome.is_err().then_some(content);
                reloads.push(Reload { file, outcome });
            }
        }
        reloads
    }

    /// Reports the files that cannot be watched, once each.
    fn watch_new_files(&mut self, objects: &Objects, source: &dyn FileSource) -> Vec<Reload> {
        let mut failures = Vec::new();
        for (file, _) in stored_files(objects) {
            if self.files.contains_key(file) {
                continue;
            }
            self.files.insert(file.into(), None);
            self.suspects_all = true;
            if let Some(Err(error)) = source.disk_path(file).map(|path| self.watch_folder_of(&path))
            {
                let error = FileError::about(file, format_args!("cannot watch the file: {error}"));
                failures.push(Reload { file: file.into(), outcome: Err(error) });
            }
        }
        failures
    }

    /// A watch on the file itself would end when an editor replaces that.
    fn watch_folder_of(&mut self, file: &Path) -> io::Result<()> {
        let file = std::path::absolute(file)?;
        let folder = file.parent().unwrap_or(&file);
        if !self.folders.contains(folder) {
            self.notifier.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
            self.folders.insert(folder.into());
        }
        Ok(())
    }

    fn drain_events(&mut self) {
        for (time, event) in self.events.try_iter() {
            let event = event.ok().filter(|event| !event.need_rescan());
            self.suspects_all |= event.is_none();
            let changes = event.filter(|event| !matches!(event.kind, EventKind::Access(_)));
            for name in
                changes.iter().flat_map(|event| &event.paths).filter_map(|path| path.file_name())
            {
                let layers =
                    self.config.iter().flat_map(|config| &config.layers).map(PathBuf::as_path);
                // A log that is written each frame must not put reloading off for ever.
                if self
                    .files
                    .keys()
                    .map(Path::new)
                    .chain(layers)
                    .any(|path| path.file_name() == Some(name))
                {
                    self.touched.insert(name.into());
                    self.last_event = Some(time);
                }
            }
        }
    }
}

impl Config {
    fn reload(&mut self, objects: &mut Objects) -> Option<Reload> {
        let old = std::mem::replace(&mut self.checksums, checksums(&self.layers));
        let changed = (0..old.len()).find(|&at| old[at] != self.checksums[at])?;
        let file = self.layers[changed].to_string_lossy().into_owned();
        Some(Reload { file, outcome: (self.load)(objects, &self.layers) })
    }
}

fn checksums(files: &[PathBuf]) -> Vec<Option<Checksum>> {
    files.iter().map(|file| Some(Checksum::of(&std::fs::read(file).ok()?))).collect()
}

#[cfg(feature = "unreal")]
fn load_ini(objects: &mut Objects, layers: &[PathBuf]) -> Result<Vec<Diagnostic>, FileError> {
    let mut config = uclass_unreal::IniConfig::new();
    for layer in layers {
        config
            .add_file(layer)
            .map_err(|error| FileError::about(&layer.to_string_lossy(), error))?;
    }
    let report = objects.load_config(config).map_err(|error| match &error {
        uclass_core::Error::Config(wrong) => FileError::about(wrong.origin().file(), &error),
        _ => FileError::about("config", &error),
    })?;
    let warn = |key: &uclass_core::UnknownKey| {
        Diagnostic::new(uclass_asset::Severity::Warning, key.origin().file(), key.to_string())
    };
    Ok(report.unknown_keys().iter().map(warn).collect())
}

impl fmt::Display for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Ok(warnings) => {
                write!(f, "reloaded the defaults in {}", self.file.escape_debug())?;
                warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
            }
            Err(error) => error.fmt(f),
        }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("folders", &self.folders).finish_non_exhaustive()
    }
}
