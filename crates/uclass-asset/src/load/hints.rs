//! Advice for the two slips that a search for similar names cannot explain: a file that is not
//! imported, and a reference whose path starts at the wrong place.

use std::collections::VecDeque;

use uclass_core::{Obj, Objects};

use super::files::File;
use super::gather::ParsedFile;
use crate::document::{qualified, short_name};
use crate::hash::HashSet;
use crate::paths::{self, Format};
use crate::registry::Registry;
use crate::{FileSource, tree};

/// A hint is worth only so much work.
const MOST_FOLDERS: usize = 32;
const MOST_FILES: usize = 128;
const MOST_BYTES: usize = 4 << 20;
const MOST_OBJECTS: usize = 10_000;

/// The classes and templates of the text files around one, the nearest first, each with its file.
#[derive(Default)]
pub(super) struct NearbyDefinitions {
    classes: Vec<(String, String)>,
    templates: Vec<(String, String)>,
}

impl NearbyDefinitions {
    /// Whether somebody wrote the file. Others are not worth reading the disk for.
    pub(super) fn can_help(file: &File) -> bool {
        file.packed().save_game.is_none()
            && Format::by_extension(file.parsed.name()) == Some(Format::Text)
    }

    pub(super) fn around(objects: &Objects, file: &File) -> NearbyDefinitions {
        let (source, mut found) = (&*Registry::of(objects).source, NearbyDefinitions::default());
        let mut bytes_left = MOST_BYTES;
        for path in text_files_around(source, &file.parsed.path).into_iter().take(MOST_FILES) {
            let Ok(bytes) = source.read(&path) else { continue };
            let Some(left) = bytes_left.checked_sub(bytes.len()) else { break };
            bytes_left = left;
            let Ok(ParsedFile { packed, .. }) = ParsedFile::of_bytes(&path, Format::Text, bytes)
            else {
                continue;
            };
            let classes = packed.classes.iter().map(|(class, _)| qualified(&class.name));
            found.classes.extend(classes.map(|name| (name, path.clone())));
            found
                .templates
                .extend(packed.templates.iter().map(|&node| (packed.name(node), path.clone())));
        }
        found
    }

    /// The end of a message that tells `file` to import the one that has that class.
    pub(super) fn for_class(&self, objects: &Objects, file: &File, name: &str) -> Option<String> {
        let homes =
            self.classes.iter().filter(|(class, _)| class == name || short_name(class) == name);
        import_hint(objects, file, homes)
    }

    /// As `for_class`, for a template.
    pub(super) fn for_template(
        &self,
        objects: &Objects,
        file: &File,
        name: &str,
    ) -> Option<String> {
        import_hint(objects, file, self.templates.iter().filter(|(template, _)| template == name))
    }
}

fn import_hint<'a>(
    objects: &Objects,
    file: &File,
    homes: impl Iterator<Item = &'a (String, String)>,
) -> Option<String> {
    let is_unseen = |home: &&String| {
        !paths::is_same_file(home, &file.parsed.path)
            && !file.imports.contains(&paths::identity(home))
    };
    let home = homes.map(|(_, home)| home).find(is_unseen)?;
    let way = paths::way(&*Registry::of(objects).source, &file.parsed.path, home).ok()?;
    Some(format!("; `{home}` defines it, so add {way:?} to `imports`"))
}

/// The text files that the one at `path` may name, going outwards from its folder.
fn text_files_around(source: &dyn FileSource, path: &str) -> Vec<String> {
    let folder_of = |path: &str| path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
    let (mut pending, mut seen) = (VecDeque::from([folder_of(path)]), HashSet::default());
    let mut files = Vec::new();
    while let Some(folder) = pending.pop_front().filter(|_| seen.len() < MOST_FOLDERS) {
        if !source.may_be_named(&format!("{folder}.")) || !seen.insert(folder.clone()) {
            continue;
        }
        let mut names = source.list(&folder);
        names.retain(|name| !name.starts_with('.'));
        names.sort_unstable();
        for inner in names.iter().map(|name| format!("{folder}{name}")) {
            if inner.ends_with('/') {
                pending.push_back(inner);
            } else if Format::by_extension(&inner) == Some(Format::Text)
                && source.may_be_named(&inner)
            {
                files.push(inner);
            }
        }
        pending.push_back(folder_of(folder.trim_end_matches('/')));
    }
    files
}

/// What `path` may have been meant as, if it starts at `holder` or anywhere else but `root`, where
/// paths do start. The answer is a path from `root`.
pub(super) fn rebased_path(
    objects: &Objects,
    root: Obj,
    holder: Obj,
    path: &str,
) -> Option<String> {
    let descend = |start, path: &str| {
        path.split('/').try_fold(start, |outer, name| match name {
            "." => Some(outer),
            ".." => objects.outer(outer),
            _ => tree::child_called(objects, outer, name),
        })
    };
    let (first, rest) = tree::first_step(path);
    let names_the_root =
        first == "objects" || tree::name(objects, root).is_some_and(|name| name == first);
    let around_holder = tree::outwards(objects, holder).take_while(|&outer| outer != root);
    let anywhere = tree::descendants(objects, [root]).take(MOST_OBJECTS);
    let targets = (names_the_root.then(|| descend(root, rest)).into_iter())
        .chain(around_holder.chain(anywhere).map(|start| descend(start, path)));
    let meant = targets.flatten().find_map(|target| tree::path_inside(objects, root, target))?;
    Some(if meant.is_empty() { "/".into() } else { meant })
}
