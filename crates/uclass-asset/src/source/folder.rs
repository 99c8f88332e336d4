//! Files on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use super::replace::{clear_leftovers, replace};
use super::{FileSource, lock};
use crate::hash::{HashMap, HashSet};
use crate::limits::{MAX_FILE_BYTES, check_size};
use crate::paths::{self, Format};

/// A longer chain of links counts as a loop, as it does on Linux.
const MOST_LINKS: usize = 40;
/// A folder is searched for leftovers less often as it grows, so that each save pays for about this
/// many of its entries.
const ENTRIES_PER_SAVE: usize = 256;

/// Files on disk, with relative paths starting at one folder.
///
/// The program's own paths can lead anywhere, and those that a file names only where the folder lets
/// them. The default starts at the working directory. It lets a file name what is inside that, inside
/// the executable's folder, inside the folder of any file that the program has named, and in the folders
/// beside that of a save game which it restores.
///
/// A write is on disk when it returns, and keeps the file's owner, permissions and links. It goes to
/// a temporary file, which then takes the old one's place. A file that has hard links, or whose owner
/// the process cannot give to a new file, is overwritten instead, while a whole copy of the new
/// content lies beside it as `.NAME.saving`.
#[derive(Debug, Default)]
pub struct Folder {
    reach: Reach,
    /// For the default: the real paths of the folders and files that the program has named.
    admitted: Mutex<HashSet<PathBuf>>,
    /// The path by which each file was first asked for, by its real path without the extension.
    first_paths: Mutex<HashMap<PathBuf, String>>,
    /// For each large folder, how many saves may pass before it is searched for leftovers again.
    saves_to_skip: Mutex<HashMap<PathBuf, usize>>,
}

/// Where a path that a file names may lead.
#[derive(Clone, Debug, Default)]
enum Reach {
    #[default]
    Admitted,
    Root(PathBuf),
    Anywhere,
}

impl Folder {
    /// The files in `root` and below. A path that a file names cannot leave it, by `..`, as an
    /// absolute path or through a link. The program's own paths can.
    pub fn new(root: impl Into<PathBuf>) -> Folder {
        Folder { reach: Reach::Root(root.into()), ..Folder::default() }
    }

    /// As the default, but a file may name any other. It is for tools that open their user's own files.
    pub fn unconfined() -> Folder {
        Folder { reach: Reach::Anywhere, ..Folder::default() }
    }

    fn root(&self) -> Option<&Path> {
        if let Reach::Root(root) = &self.reach { Some(root) } else { None }
    }

    fn join(&self, path: &str) -> PathBuf {
        self.root().unwrap_or(Path::new("")).join(path)
    }

    fn real(&self, path: &str) -> io::Result<PathBuf> {
        real_path(&std::path::absolute(self.join(path))?, &mut 0)
    }

    /// The path from the root to the file at the real path `file`, if it lies inside.
    fn way_inside(&self, file: &Path) -> Option<String> {
        let way = file.strip_prefix(self.real(".").ok()?).ok()?;
        way.to_str().map(paths::normalise_path)
    }

    /// The file keeps the path that it was first asked for by, and not its real one, so that a save
    /// writes the link that an author wrote, and a reload follows a link that has been changed.
    fn first_path(&self, path: &str) -> Option<String> {
        let (format, file) = (Format::of(path).ok()?, self.real(path).ok()?);
        let is_detour =
            self.root().is_some() && (paths::is_absolute(path) || path.starts_with("../"));
        let path = is_detour.then(|| self.way_inside(&file)).flatten().unwrap_or(path.into());
        let path = Some(path).filter(|path| Format::of(path) == Ok(format))?;
        let (mut first_paths, key) = (lock(&self.first_paths), file.with_extension(""));
        let first = first_paths.get(&key).map(|first| format.twin_of(first));
        if let Some(first) = first
            && (first == path || self.real(&first).is_ok_and(|real| real == file))
        {
            return Some(first);
        }
        if ["toml", "ucb"].iter().any(|twin| file.with_extension(twin).exists()) {
            first_paths.insert(key, path.clone());
        }
        Some(path)
    }

    fn clear_leftovers_if_due(&self, folder: &Path) {
        let mut saves_to_skip = lock(&self.saves_to_skip);
        let left = match saves_to_skip.remove(folder) {
            Some(left) => left - 1,
            None => clear_leftovers(folder) / ENTRIES_PER_SAVE,
        };
        saves_to_skip.extend((left > 0).then(|| (folder.into(), left)));
    }
}

/// A clone starts afresh, so that what one store has loaded does not spell another's paths.
impl Clone for Folder {
    fn clone(&self) -> Folder {
        Folder { reach: self.reach.clone(), ..Folder::default() }
    }
}

impl FileSource for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.join(path);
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
        let file = self.real(path)?;
        let folder = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
        // First, since a leftover may be what fills the disk.
        self.clear_leftovers_if_due(folder);
        replace(folder, &file, bytes)?;
        // A new file is known by this path from now on.
        self.first_path(path);
        Ok(())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries =
            fs::read_dir(self.join(&format!("{folder}."))).into_iter().flatten().flatten();
        let name = |entry: fs::DirEntry| {
            let end = if entry.file_type().ok()?.is_dir() { "/" } else { "" };
            Some(entry.file_name().into_string().ok()? + end)
        };
        entries.filter_map(name).collect()
    }

    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        Some(self.join(path))
    }

    fn canonical(&self, path: &str) -> String {
        self.first_path(path).unwrap_or_else(|| path.into())
    }

    fn may_be_named(&self, path: &str) -> bool {
        let is_within_reach = |file: PathBuf| {
            self.real(".").is_ok_and(|start| file.starts_with(start))
                || file.ancestors().any(|place| lock(&self.admitted).contains(place))
                || matches!(self.reach, Reach::Admitted)
                    && PROGRAM_FOLDER.as_ref().is_some_and(|folder| file.starts_with(folder))
        };
        matches!(self.reach, Reach::Anywhere) || self.real(path).is_ok_and(is_within_reach)
    }

    fn admit(&self, path: &str) {
        // A path that is within reach may have come from a file, and lead there through any links.
        if !matches!(self.reach, Reach::Admitted) || self.may_be_named(path) {
            return;
        }
        // A folder in the working directory may be a link to the place of all the assets.
        let goes_down = !paths::is_absolute(path) && !path.starts_with("../");
        let named =
            Path::new(path).ancestors().take_while(|_| Format::by_extension(path).is_some());
        let places = named.take(if goes_down { usize::MAX } else { 2 });
        let start = self.real(".").ok();
        let real = places.filter_map(|place| self.real(place.to_str()?).ok());
        lock(&self.admitted).extend(
            real.filter(|place| start.as_ref().is_none_or(|start| !place.starts_with(start))),
        );
    }

    fn admit_save_game(&self, path: &str) {
        let file = self.real(path).ok().filter(|_| matches!(self.reach, Reach::Admitted));
        let around = file.as_deref().and_then(|file| file.ancestors().nth(2));
        lock(&self.admitted).extend(around.filter(|place| !is_too_wide(place)).map(Path::to_owned));
    }
}

/// The folder of the executable, in which a game is mostly shipped with its files.
static PROGRAM_FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::canonicalize).ok()?;
    program.parent().filter(|folder| !is_too_wide(folder)).map(Path::to_owned)
});

/// Whether the real `folder` holds far more than one game's files, as the home folder does.
fn is_too_wide(folder: &Path) -> bool {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir()), std::env::current_dir().ok()];
    let mut real = shared.into_iter().flatten().filter_map(|place| fs::canonicalize(place).ok());
    folder.parent().is_none() || real.any(|place| place.starts_with(folder))
}

/// Where the absolute `path` leads, even if nothing is there yet. `links` counts those followed.
fn real_path(path: &Path, links: &mut usize) -> io::Result<PathBuf> {
    let mut found = path.ancestors().map(|start| (start, fs::canonicalize(start)));
    let (start, mut real) =
        found.find_map(|(start, real)| Some((start, real.ok()?))).ok_or(io::ErrorKind::NotFound)?;
    let mut rest = path.strip_prefix(start).map_err(io::Error::other)?.components();
    let Some(next) = rest.next() else { return Ok(real) };
    // What cannot be found is missing, or is a link to something that is.
    if let Ok(target) = fs::read_link(real.join(next)) {
        *links += 1;
        if *links > MOST_LINKS {
            return Err(io::Error::other("its links form a loop"));
        }
        real.push(target);
        real.extend(rest);
        return real_path(&real, links);
    }
    real.push(next);
    real.extend(rest);
    match real.components().any(|part| part == std::path::Component::ParentDir) {
        true => Err(io::ErrorKind::NotFound.into()),
        false => Ok(real),
    }
}
