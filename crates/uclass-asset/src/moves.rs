//! Where the objects are that have left their place in a file for another outer or another file.

use std::collections::BTreeMap;

use uclass_core::{Obj, Objects};

use crate::hash::HashMap;
use crate::registry::Registry;
use crate::{Reference, paths, redirects};

/// How often a path is forwarded at most, so that a circle of hand-written records ends.
pub(crate) const MOST_MOVES: usize = 32;

/// A file's table `moved`, by former path.
#[derive(Clone, Default)]
pub(crate) struct Moves(pub(crate) BTreeMap<String, Move>);

#[derive(Clone, Default)]
pub(crate) struct Move {
    /// Its `file` starts at the source's root. `None` while no file has the object.
    pub(crate) place: Option<Reference>,
    /// The object, if this store has seen it move.
    pub(crate) object: Obj,
}

impl Moves {
    /// Those that the file `path` lists.
    pub(crate) fn listed(path: &str, moved: &BTreeMap<String, Reference>) -> Moves {
        let rebased = moved.iter().map(|(former, place)| {
            let file = place.file.as_ref().map(|written| paths::resolve_path(path, written));
            let place = Some(Reference { file, path: place.path.clone() });
            (former.clone(), Move { place, object: Obj::null() })
        });
        Moves(rebased.collect())
    }

    /// For each loaded file that has any, by its identity.
    pub(crate) fn of_loaded_files(objects: &Objects) -> HashMap<String, Moves> {
        let records = Registry::of(objects).records().filter(|record| !record.moves.is_empty());
        records.map(|record| (paths::identity(&record.path), record.moves.clone())).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The moves of what was inside the object at `path`, each with its path from there. `file` is this one.
    pub(crate) fn inside<'a>(
        &'a self,
        file: &'a str,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a str, Move)> {
        self.0.iter().filter_map(move |(former, moved)| {
            let (rest, mut moved) = (former.strip_prefix(path)?.strip_prefix('/')?, moved.clone());
            moved.place.as_mut()?.file.get_or_insert_with(|| file.into());
            Some((rest, moved))
        })
    }

    /// The file and the path that `path` in `file` has moved to, by itself or with one of its outers.
    pub(crate) fn follow(&self, file: &str, path: &str) -> Option<(String, String)> {
        let path = path.strip_prefix("/objects/").unwrap_or(path);
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        ends.rev().find_map(|end| {
            let place = self.0.get(&path[..end])?.place.as_ref()?;
            let file = place.file.as_deref().unwrap_or(file);
            Some((file.into(), format!("{}{}", place.path, &path[end..])))
        })
    }
}

/// As [`forwarded`], for a loaded file by its path.
pub(crate) fn forwarded_from(
    objects: &Objects,
    file: &str,
    path: &str,
) -> Option<(String, String)> {
    let record = Registry::of(objects).record(&redirects::file(objects, file))?;
    let (file, path) = record.moves.follow(&record.path, path)?;
    Some((redirects::file(objects, &file).into_owned(), path))
}

/// Where the object has moved that the file of `root` once had at `path`: a file, which may be the same
/// one, and the path in that. It may have moved on from there.
pub(crate) fn forwarded(objects: &Objects, root: Obj, path: &str) -> Option<(String, String)> {
    forwarded_from(objects, &Registry::of(objects).home(root)?.path, path)
}
