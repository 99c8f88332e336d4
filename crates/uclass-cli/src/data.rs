//! The program's tags and tables, which its other files need.

use std::fs;
use std::path::{Path, PathBuf};

use uclass::prelude::*;
use uclass::tools::normalise_path;
use uclass::{Diagnostic, FileError, IniConfig};

/// Whether a section of an INI file is one of Unreal's for tags.
pub(crate) fn is_tag_section(name: &str) -> bool {
    name.to_ascii_lowercase().starts_with("/script/gameplaytags.")
}

pub(crate) fn is_tag_file(path: &Path) -> bool {
    let mut config = IniConfig::new();
    config.add_file(path).is_ok() && config.sections().any(|section| is_tag_section(section.name()))
}

/// Loads the files that the program has added, and `tag_files`. The store must still have the
/// program's source, since the program's paths start there.
pub(crate) fn load(
    objects: &mut Objects,
    tag_files: &[PathBuf],
) -> Result<Vec<Diagnostic>, FileError> {
    for path in tag_files {
        let place = place(path);
        if !places(objects).contains(&place) {
            let is_found_as_it_is = place_in_source(objects, path).as_ref() == Some(&place);
            objects.add_tags(if is_found_as_it_is { path } else { &place });
        }
    }
    objects.load_data()
}

/// The [`place`] of each of the store's tag and table files.
pub(crate) fn places(objects: &Objects) -> Vec<PathBuf> {
    objects.data_files().filter_map(|path| place_in_source(objects, path)).collect()
}

fn place_in_source(objects: &Objects, path: &Path) -> Option<PathBuf> {
    let on_disk = objects.file_source().disk_path(&normalise_path(&path.to_string_lossy()))?;
    Some(place(&on_disk))
}

/// A path that is the same for all that lead to one file.
pub(crate) fn place(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}
