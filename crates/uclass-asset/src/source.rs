//! Where files come from and go to.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::{MAX_FILE_BYTES, check_size};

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

    /// Where the file is on disk, if it is, so that it can be watched.
    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        let _ = path;
        None
    }
}

/// Files on disk, with relative paths starting at one folder. The default is the working directory.
///
/// A write goes to a temporary file beside the old one, which it replaces when it is all on disk.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    /// The files in `root` and below.
    pub fn new(root: impl Into<PathBuf>) -> Folder {
        Folder { root: root.into() }
    }
}

impl FileSource for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.root.join(path);
        // Before opening it, which for a pipe would wait.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        check_size(size, MAX_FILE_BYTES).map_err(io::Error::other)?;
        let mut bytes = Vec::with_capacity(size);
        File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.root.join(path);
        // A link stays one, and its target is replaced.
        let path = fs::canonicalize(&path).unwrap_or(path);
        let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
        if permissions.as_ref().is_some_and(|old| old.readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let folder =
            path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made by hand, since a temporary file would be its owner's alone.
        let create = |path: &Path| File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".saving-").make_in(folder, create)?;
        permissions.into_iter().try_for_each(|old| file.as_file().set_permissions(old))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        Some(self.root.join(path))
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
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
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
}
