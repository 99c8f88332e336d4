//! The game's files, with unsaved content laid over some of them.
//!
//! A store gives a new class a home only by saving it, and takes a table's rows only from a file. The
//! editor must not write the user's files unasked, so such a file gets a *draft* in memory, which the
//! store reads in its place. Work that is recovered after a crash comes back as drafts too.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use uclass::FileSource;

/// Clones share the drafts.
#[derive(Clone)]
pub(crate) struct Drafts {
    pub(super) disk: Arc<dyn FileSource>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    drafts: BTreeMap<String, Draft>,
    /// A write makes a draft, and does not reach the disk.
    is_drafting: bool,
    /// The files that the watcher is to leave alone.
    held: BTreeSet<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Draft {
    pub(crate) content: Vec<u8>,
    /// What was on disk when the changes began, which is empty for a new file. `None` if that is no
    /// longer known.
    pub(crate) base: Option<Vec<u8>>,
}

impl Drafts {
    pub(super) fn new(disk: Arc<dyn FileSource>, drafts: BTreeMap<String, Draft>) -> Drafts {
        Drafts { disk, state: Arc::new(Mutex::new(State { drafts, ..State::default() })) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn paths(&self) -> Vec<String> {
        self.state().drafts.keys().cloned().collect()
    }

    pub(super) fn get(&self, path: &str) -> Option<Draft> {
        self.state().drafts.get(path).cloned()
    }

    pub(super) fn set(&self, path: &str, draft: Option<Draft>) {
        match draft {
            Some(draft) => self.state().drafts.insert(path.into(), draft),
            None => self.state().drafts.remove(path),
        };
    }

    /// Gives the file that content, and keeps the base of an earlier draft.
    pub(super) fn revise(&self, path: &str, content: &[u8]) {
        let base = self.get(path).map_or_else(|| Some(self.on_disk(path)), |draft| draft.base);
        self.set(path, Some(Draft { content: content.into(), base }));
    }

    /// Empty if the file is missing or cannot be read.
    pub(super) fn on_disk(&self, path: &str) -> Vec<u8> {
        self.disk.read(path).unwrap_or_default()
    }

    pub(super) fn set_drafting(&self, is_drafting: bool) {
        self.state().is_drafting = is_drafting;
    }

    pub(super) fn hold(&self, paths: BTreeSet<String>) {
        self.state().held = paths;
    }
}

impl FileSource for Drafts {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).map_or_else(|| self.disk.read(path), |draft| Ok(draft.content))
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let is_drafting = self.state().is_drafting;
        if is_drafting {
            self.revise(path, bytes);
        } else {
            self.disk.write(path, bytes)?;
            self.set(path, None);
        }
        Ok(())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.disk.list(folder)
    }

    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        let is_held = self.state().held.contains(path);
        self.disk.disk_path(path).filter(|_| !is_held)
    }

    fn canonical(&self, path: &str) -> String {
        self.disk.canonical(path)
    }

    fn may_be_named(&self, path: &str) -> bool {
        self.disk.may_be_named(path)
    }

    fn admit(&self, path: &str) {
        self.disk.admit(path);
    }

    fn admit_save_game(&self, path: &str) {
        self.disk.admit_save_game(path);
    }
}
