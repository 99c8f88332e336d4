//! The paths of files: text with `/` between its parts.
//!
//! The source gives each path its [canonical](FileSource::canonical) spelling as it enters a store.
//! From then on paths are compared as text.

use std::path::Path;

use uclass_core::Objects;
use uclass_core::extend::Resource;

use crate::hash::HashMap;
use crate::{FileError, FileSource};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Binary,
}

impl Format {
    pub(crate) fn of(path: &str) -> Result<Format, FileError> {
        let fault = || FileError::about(path, "the file's name must end in `.toml` or `.ucb`");
        Format::by_extension(path).ok_or_else(fault)
    }

    pub(crate) fn by_extension(path: &str) -> Option<Format> {
        match path.rsplit_once('.')?.1 {
            extension if extension.eq_ignore_ascii_case("toml") => Some(Format::Text),
            extension if extension.eq_ignore_ascii_case("ucb") => Some(Format::Binary),
            _ => None,
        }
    }

    /// The same file in this format.
    pub(crate) fn twin_of(self, path: &str) -> String {
        match (Format::of(path), path.rsplit_once('.')) {
            (Ok(format), Some((stem, _))) if format != self => {
                format!("{stem}.{}", if self == Format::Text { "toml" } else { "ucb" })
            }
            _ => path.into(),
        }
    }
}

/// What a store knows a file by. The two formats of one file share it.
pub(crate) fn identity(path: &str) -> String {
    Format::Text.twin_of(path)
}

pub(crate) fn is_same_file(a: &str, b: &str) -> bool {
    identity(a) == identity(b)
}

pub(crate) fn from_user(path: &Path) -> Result<String, FileError> {
    let not_unicode = || FileError::about(&path.to_string_lossy(), "the path is not Unicode");
    path.to_str().map(normalise_path).ok_or_else(not_unicode)
}

/// A path that the program gives, as a store knows it.
pub(crate) fn own(source: &dyn FileSource, path: &Path) -> Result<String, FileError> {
    from_user(path).inspect(|path| source.admit(path)).map(|path| source.canonical(&path))
}

/// Checks a path that a file names. A load may read either format, so both must pass.
pub(crate) fn check_named(source: &dyn FileSource, path: &str) -> Result<(), String> {
    let twins = [Format::Text, Format::Binary].map(|format| format.twin_of(&normalise_path(path)));
    if twins.iter().all(|twin| source.may_be_named(twin)) {
        return Ok(());
    }
    Err("it lies outside the source's root folder, which a path in a file cannot leave, not even by \
         a link; move it inside, or give the store a `Folder::new(root)` that holds it"
        .into())
}

/// The canonical paths of the files that soft paths have loaded under other spellings. Soft
/// references are followed too often to ask the disk.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<String, String>);

impl Resource for Spellings {}

impl Spellings {
    pub(crate) fn of<'a>(objects: &'a Objects, path: &str) -> Option<&'a str> {
        objects.resource::<Spellings>()?.0.get(path).map(String::as_str)
    }

    pub(crate) fn insert(objects: &mut Objects, path: &str, canonical: &str) {
        if path != canonical {
            objects.resource_mut::<Spellings>().0.insert(path.into(), canonical.into());
        }
    }
}

/// The path as a [`FileSource`] gets it and as messages spell it: with `/` between
/// its parts, without `.`, and with `..` only at the start. It asks no file system.
///
/// ```
/// assert_eq!(uclass_asset::tools::normalise_path(r".\levels\..\items.toml"), "items.toml");
/// ```
pub fn normalise_path(path: &str) -> String {
    let start = &path[..path.len() - path.trim_start_matches(['/', '\\']).len()];
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    start.replace('\\', "/") + &parts.join("/")
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':')
}

/// The path of the file that the file `from` means by an import or a reference's `file`. `from` must
/// be [normalised](normalise_path).
///
/// ```
/// assert_eq!(uclass_asset::tools::resolve_path("levels/cave.toml", "../items.toml"), "items.toml");
/// ```
pub fn resolve_path(from: &str, written: &str) -> String {
    normalise_path(&format!("{}{written}", &from[..from.rfind('/').map_or(0, |slash| slash + 1)]))
}

/// How the file `from` names the file `to`. Where their paths start at different places, as when only
/// one is absolute, their places on disk may still tell.
pub(crate) fn way(source: &dyn FileSource, from: &str, to: &str) -> Result<String, String> {
    let on_disk = |path| from_user(&std::path::absolute(source.disk_path(path)?).ok()?).ok();
    let leads_there = |way: &String| is_same_file(&source.canonical(&resolve_path(from, way)), to);
    let by_disk = || relative(&on_disk(from)?, &on_disk(to)?).ok().filter(leads_there);
    relative(from, to).or_else(|fault| by_disk().ok_or(fault))
}

fn relative(from: &str, to: &str) -> Result<String, String> {
    let mut folders: Vec<_> = from.split('/').collect();
    folders.pop();
    let target: Vec<_> = to.split('/').collect();
    let shared = folders.iter().zip(&target).take_while(|(a, b)| a == b).count();
    if shared == 0 && (is_absolute(from) || is_absolute(to)) || folders[shared..].contains(&"..") {
        return Err(format!(
            "there is no way to name `{to}` from this file; give the paths of both from one folder"
        ));
    }
    Ok("../".repeat(folders.len() - shared) + &target[shared..].join("/"))
}

/// The file's name without its folder and extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// A soft path's file, and the path inside it.
/// Without `#`, the whole is a file, and means its root.
pub(crate) fn split_soft(path: &str) -> (String, &str) {
    let (file, inside) = path.split_once('#').unwrap_or((path, ""));
    (normalise_path(file), inside)
}

/// The name in a soft path such as `/classes/Ogre`, which is that of a class in no file.
pub(crate) fn class_without_file(path: &str) -> Option<&str> {
    path.strip_prefix("/classes/").filter(|name| !name.contains(['#', '/']))
}
