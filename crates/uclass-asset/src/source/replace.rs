//! Replacing a file on disk, so that no crash or power cut loses both its old content and its new.
//!
//! A save holds a lock on its temporary file. The system lets go of that when the process ends, which
//! is how a later save tells a leftover from a file that is being written.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const PREFIX: &str = ".saving-";
const RANDOM_CHARS: usize = 6;

/// `file` is a real path, directly inside `folder`.
pub(super) fn replace(folder: &Path, file: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(file).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let new_folders = folder.ancestors().take_while(|outer| !outer.exists()).count();
    fs::create_dir_all(folder)?;
    let mut temporary = locked_temporary(folder)?;
    let mut is_equivalent = true;
    if let Some(old) = &old {
        is_equivalent = take_owner(temporary.as_file(), old) && !has_hard_links(old);
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    if is_equivalent {
        temporary.persist(file)?;
        // What an overwrite that was killed has left is out of date now.
        _ = fs::remove_file(spare_path(file));
    } else {
        overwrite(folder, file, temporary, bytes)?;
    }
    folder.ancestors().take(1 + new_folders).try_for_each(sync_folder)
}

/// Writes into the old file itself. Until that is done, `copy` has a name that no save clears.
fn overwrite(folder: &Path, path: &Path, copy: NamedTempFile, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    // Where there are locks, two saves take turns.
    _ = file.lock();
    let (old_len, spare) = (file.seek(io::SeekFrom::End(0))?, spare_path(path));
    copy.persist(&spare)?;
    sync_folder(folder)?;
    // The part that needs new room goes first, so that a full disk leaves the old content whole.
    let (over, beyond) = bytes.split_at(old_len.min(bytes.len() as u64) as usize);
    if let Err(error) = file.write_all(beyond) {
        file.set_len(old_len)?;
        _ = fs::remove_file(spare);
        return Err(error);
    }
    let mut finish = || {
        file.rewind()?;
        file.write_all(over)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    finish().map_err(|error| {
        let remedy = format!("it may be damaged, and `{}` has all of it", spare.display());
        io::Error::new(error.kind(), format!("{error}; {remedy}"))
    })?;
    fs::remove_file(spare)
}

fn spare_path(file: &Path) -> PathBuf {
    let name = file.file_name().unwrap_or_default();
    file.with_file_name(OsString::from_iter([".".as_ref(), name, ".saving".as_ref()]))
}

fn locked_temporary(folder: &Path) -> io::Result<NamedTempFile> {
    // Made by hand, since a temporary file would be its owner's alone.
    let create = |path: &Path| {
        let file = File::create_new(path)?;
        // Where there are no locks, no save can clear it either.
        _ = file.lock();
        // Until it was locked, it looked like a leftover. This error asks for another name.
        if path.try_exists()? { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    };
    tempfile::Builder::new().prefix(PREFIX).rand_bytes(RANDOM_CHARS).make_in(folder, create)
}

/// Removes the temporary files that no save holds, and tells how many entries the folder has. A
/// failure is no reason not to save.
pub(super) fn clear_leftovers(folder: &Path) -> usize {
    let clear = |entry: &fs::DirEntry| {
        if is_temporary(&entry.file_name())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    };
    fs::read_dir(folder).into_iter().flatten().flatten().inspect(clear).count()
}

fn is_temporary(name: &OsStr) -> bool {
    let random = name.as_encoded_bytes().strip_prefix(PREFIX.as_bytes()).unwrap_or_default();
    random.len() == RANDOM_CHARS && random.iter().all(u8::is_ascii_alphanumeric)
}

/// Puts the folder's list of names on disk, where the system has a way to.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match cfg!(unix).then(|| File::open(folder)?.sync_all()) {
        Some(Err(error))
            if !matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) =>
        {
            Err(error)
        }
        _ => Ok(()),
    }
}

/// Gives `new` the old file's owner and group, and tells whether that was allowed.
#[cfg(unix)]
fn take_owner(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    new.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()))
        || fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(unix)]
fn has_hard_links(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn take_owner(_: &File, _: &Metadata) -> bool {
    true
}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}
