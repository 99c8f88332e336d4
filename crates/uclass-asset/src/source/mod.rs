//! Where files come from and go to.

mod folder;
mod replace;
mod soft_paths;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use folder::Folder;
pub(crate) use soft_paths::admit_unless_held;

/// A host's file system, such as an archive or a console's storage.
///
/// Paths have `/` between their parts. They hold no `.`, and `..` only at the start.
pub trait FileSource: Send + Sync + 'static {
    /// The whole file.
    ///
    /// # Errors
    /// If it cannot be read. For a missing file the kind must be [`io::ErrorKind::NotFound`].
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Replaces the file, whole or not at all.
    ///
    /// # Errors
    /// If it cannot be written, which by default no file can.
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let _ = (path, bytes);
        Err(io::Error::new(io::ErrorKind::Unsupported, "the file source is read-only"))
    }

    /// The names of the files in a folder, and of the folders there with a `/` at the end. `folder` is
    /// empty or ends in `/`. It only serves to tell an author which file to import, so by default it
    /// lists nothing.
    fn list(&self, folder: &str) -> Vec<String> {
        let _ = folder;
        Vec::new()
    }

    /// Where the file is on disk, if it is, so that it can be watched.
    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        let _ = path;
        None
    }

    /// The path by which a store is to know the file. A source in which several paths lead to one
    /// file gives the same for all of them. By default it is `path`.
    fn canonical(&self, path: &str) -> String {
        path.into()
    }

    /// Whether a file may name `path`, as an import for example. By default it may name any. The
    /// program's own paths are not checked.
    fn may_be_named(&self, path: &str) -> bool {
        let _ = path;
        true
    }

    /// Hears of each path that the program itself gives, before that is used.
    fn admit(&self, path: &str) {
        let _ = path;
    }

    /// Hears that the program restores the save game at `path`, before the files that it names are read.
    fn admit_save_game(&self, path: &str) {
        let _ = path;
    }
}

/// Files in memory, for tests and for files that are built into a program. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> MemoryFiles {
        MemoryFiles::default()
    }

    /// Adds or replaces a file.
    pub fn insert(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.files().insert(crate::paths::normalise_path(path), content.into());
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<String, Vec<u8>>> {
        lock(&self.files)
    }
}

impl FileSource for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files()
            .get(path)
            .cloned()
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.insert(path, bytes);
        Ok(())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let files = self.files();
        let inside = files.keys().filter_map(|path| path.strip_prefix(folder));
        let mut names: Vec<_> =
            inside.filter_map(|rest| rest.split_inclusive('/').next().map(String::from)).collect();
        names.dedup();
        names
    }
}

/// No panic can leave a source's tables half changed, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
