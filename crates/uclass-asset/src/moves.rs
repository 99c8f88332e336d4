//! Where the objects are that have left their place in a file for another outer or another file.

use std::collections::BTreeMap;

use uclass_core::{Obj, Objects};

use crate::hash::HashMap;
use crate::registry::Registry;
use crate::{Reference, paths, redirects};

/// How often a path is forwarded at most, so that a circle of hand-written records ends.
pub(crate) const MOST_MOVES: usize = 32;

/// By former path: a file's table `moved`, and the moves that it need not list.
#[derive(Clone, Default)]
pub(crate) struct Moves(pub(crate) BTreeMap<String, Move>, BTreeMap<String, Move>);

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
        Moves(rebased.collect(), BTreeMap::new())
    }

    /// For each loaded file that has any, by its identity.
    pub(crate) fn of_loaded_files(objects: &Objects) -> HashMap<String, Moves> {
        let records = Registry::of(objects).records().filter(|record| !record.moves.is_empty());
        records.map(|record| (paths::identity(&record.path), record.moves.clone())).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (&String, &Move)> {
        self.0.iter().chain(&self.1)
    }

    /// Sets apart those that follow from the move of an outer.
    pub(crate) fn new(all: BTreeMap<String, Move>) -> Moves {
        let all = Moves(all, BTreeMap::new());
        let is_implied = |former: &str, moved: &Move| {
            let (outer, name) = former.rsplit_once('/')?;
            let ((file, path), place) = (all.follow("", outer)?, moved.place.as_ref()?);
            Some(
                file == place.file.as_deref().unwrap_or("")
                    && format!("{path}/{name}") == place.path,
            )
        };
        let (implied, listed) = all
            .0
            .clone()
            .into_iter()
            .partition(|(former, moved)| is_implied(former, moved) == Some(true));
        Moves(listed, implied)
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
