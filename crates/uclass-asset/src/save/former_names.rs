//! Keeping the paths that a file has had leading to their objects.
//!
//! Other files and save games name an object by its path. So a save compares the tree with what the
//! file last said: a renamed object gets its old name as an alias, and a moved one leaves its old paths
//! in the table `moved`. A name that another object has taken is that one's.

use std::collections::BTreeMap;

use uclass_core::{Obj, ObjectName, Objects};

use crate::aliases::Aliases;
use crate::binary::Packed;
use crate::builder::Builder;
use crate::hash::{HashMap, HashSet};
use crate::instances::Instances;
use crate::moves::{Move, Moves};
use crate::registry::{FiledTemplate, Record, Registry};
use crate::tree::{self, saved_subobjects};
use crate::{Reference, paths};

/// The aliases of outers multiply the paths of an object. This many are kept for one that moves.
const MOST_PATHS: usize = 256;

/// What the file last said of one object.
struct Former {
    /// The position of its outer. The root is its own.
    outer: usize,
    /// Its aliases, and last its name.
    names: Vec<String>,
    object: Obj,
}

/// Brings the aliases of the record's objects and its `moves` up to date, and returns a warning for each
/// former name that is lost. Doing so again changes nothing, so a save may fail afterwards.
pub(super) fn update(objects: &mut Objects, record: &mut Record) -> Vec<String> {
    let now = (record.root, tree::relocations(objects));
    if record.roots.contains(&now) && record.moves.is_empty() && !Aliases::are_used(objects) {
        return Vec::new();
    }
    let (formers, mut warnings) = (formers(objects, record), Vec::new());
    // A tree that is new to the file keeps the aliases that it has.
    let all =
        if formers.len() > 1 { aliases(objects, &formers, &mut warnings) } else { Vec::new() };
    for (object, aliases) in all {
        if !Aliases::of(objects, object).iter().map(ToString::to_string).eq(aliases.iter().cloned())
        {
            Aliases::set(objects, object, aliases.iter().map(ObjectName::from).collect());
        }
    }
    record.moves = moves(objects, record, &formers, &mut warnings);
    warnings
}

/// Files each renamed template under the name that it has just been saved with, and returns a warning
/// for each former name that another has taken.
pub(super) fn refile_templates(objects: &mut Objects, record: &mut Record) -> Vec<String> {
    let names = Vec::from_iter(record.templates.iter().map(|filed| filed.current_name(objects)));
    let mut warnings = Vec::new();
    for (filed, name) in record.templates.iter_mut().zip(&names) {
        let Some(name) = name.as_ref().filter(|name| **name != filed.name) else { continue };
        let former =
            std::mem::replace(filed, FiledTemplate::new(objects, filed.handle(), name.clone()));
        match names.contains(&Some(former.name.clone())) {
            true => warnings.push(taken_over(&former.name, name)),
            false => Builder::new(objects).declare_aliases(filed.handle(), &[former.name]),
        }
    }
    warnings
}

/// By node. There is only the root if that was neither loaded from the file nor saved to it.
fn formers(objects: &Objects, record: &Record) -> Vec<Former> {
    let instances = Instances::of(objects, &paths::identity(&record.path));
    let instance = instances.into_iter().rfind(|instance| instance.root == record.root);
    let parsed = instance.and_then(|it| Some((Packed::parse(it.content).ok()?, it.objects)));
    let Some((packed, made)) = parsed else {
        return vec![Former { outer: 0, names: Vec::new(), object: record.root }];
    };
    let mut formers = Vec::from_iter(packed.tree(0).map(|node| {
        let aliases = packed.nodes[node].details.iter().flat_map(|details| details.aliases.clone());
        Former {
            outer: 0,
            names: aliases.chain([packed.name(node)]).collect(),
            object: Obj::null(),
        }
    }));
    for outer in packed.tree(0) {
        packed.children(outer).for_each(|node| formers[node].outer = outer);
    }
    made.into_iter().for_each(|(node, object)| formers[node].object = object);
    formers
}

fn has_stayed(objects: &Objects, formers: &[Former], former: &Former) -> bool {
    objects.outer(former.object) == Some(formers[former.outer].object)
}

/// The aliases that each object of the tree is to have.
fn aliases(
    objects: &Objects,
    formers: &[Former],
    warnings: &mut Vec<String>,
) -> Vec<(Obj, Vec<String>)> {
    let stayed = formers[1..].iter().filter(|former| has_stayed(objects, formers, former));
    let stayed: HashMap<Obj, &Former> = stayed.map(|former| (former.object, former)).collect();
    let known = HashSet::from_iter(formers.iter().map(|former| former.object));
    let (root, mut all) = (formers[0].object, Vec::new());
    let mut pending = Vec::from_iter(saved_subobjects(objects, root));
    while let Some(object) = pending.pop() {
        pending.extend(saved_subobjects(objects, object));
        let outer = objects.outer(object).unwrap_or_default();
        let mut aliases = match stayed.get(&object) {
            Some(former) => former.names.clone(),
            None if known.contains(&object) || known.contains(&outer) => Vec::new(),
            // It has come from another file with its outer.
            None => Aliases::of(objects, object).iter().map(ToString::to_string).collect(),
        };
        aliases.retain(|alias| {
            let Some(bearer) = child(objects, outer, alias) else { return true };
            // A person may have written an alias beside such a name.
            let is_old =
                stayed.get(&bearer).is_some_and(|former| former.names.last() == Some(alias));
            if bearer != object && !is_old {
                let [taken, now] =
                    [bearer, object].map(|it| path_in(objects, root, it).unwrap_or_default());
                warnings.push(taken_over(&taken, &now));
            }
            bearer != object && is_old
        });
        all.push((object, aliases));
    }
    all
}

fn moves(
    objects: &Objects,
    record: &Record,
    formers: &[Former],
    warnings: &mut Vec<String>,
) -> Moves {
    let (registry, root) = (Registry::of(objects), record.root);
    let mut moves = BTreeMap::from_iter(
        record.moves.all().map(|(former, moved)| (former.clone(), moved.clone())),
    );
    let mut paths = vec![String::new()];
    for Former { outer, names, .. } in &formers[1..] {
        paths.push(joined(&paths[*outer], &names[names.len() - 1]));
    }
    let by_path: HashMap<&str, usize> = paths.iter().map(String::as_str).zip(0..).collect();
    let mut arrivals = HashMap::<usize, Vec<String>>::default();
    for (former, Move { place, object }) in &mut moves {
        let here = place.as_ref().filter(|place| place.file.is_none());
        if let Some(&node) = here.and_then(|place| by_path.get(&*place.path)) {
            *object = formers[node].object;
            arrivals.entry(node).or_default().push(former.clone());
        }
    }
    for (node, former) in formers.iter().enumerate().skip(1) {
        // What has left the file with its outer is listed too, since the two may part out there.
        let has_left = || tree::outwards(objects, former.object).all(|outer| outer != root);
        if former.object.is_valid(objects) && (!has_stayed(objects, formers, former) || has_left())
        {
            let (moved, paths) =
                (Move { place: None, object: former.object }, all_paths(formers, &arrivals, node));
            moves.extend(paths.into_iter().map(|path| (path, moved.clone())));
        }
    }
    // Another file may have been saved with a path here that this one has not had yet.
    let known = HashSet::from_iter(formers.iter().map(|former| former.object));
    for (_, Move { place, object }) in registry.records().flat_map(|other| other.moves.all()) {
        if let Some(Reference { file: Some(file), path }) = place
            && paths::is_same_file(file, &record.path)
            && object.is_valid(objects)
            && !known.contains(object)
        {
            moves.entry(path.clone()).or_default().object = *object;
        }
    }
    moves.retain(|former, moved| {
        if moved.object.is_valid(objects) {
            moved.place = place_of(objects, record, moved.object);
        } else if !moved.object.is_null() {
            // One in another file may only have been closed.
            moved.place.take_if(|place| place.file.is_none());
        }
        let bearer = former.split('/').try_fold(root, |outer, name| child(objects, outer, name));
        if let Some(Reference { file, path }) = &moved.place
            && bearer.is_some_and(|bearer| bearer != moved.object)
        {
            let now = file.as_ref().map_or_else(|| path.clone(), |file| format!("{file}#{path}"));
            warnings.push(taken_over(former, &now));
        }
        bearer.is_none()
    });
    Moves::new(moves)
}

/// The paths that have led to the node. `arrivals` has those from which nodes have moved before.
fn all_paths(
    formers: &[Former],
    arrivals: &HashMap<usize, Vec<String>>,
    node: usize,
) -> Vec<String> {
    if node == 0 {
        return vec![String::new()];
    }
    let Former { outer, names, .. } = &formers[node];
    let outers = all_paths(formers, arrivals, *outer);
    let here = outers.iter().flat_map(|outer| names.iter().rev().map(|name| joined(outer, name)));
    here.chain(arrivals.get(&node).into_iter().flatten().cloned()).take(MOST_PATHS).collect()
}

/// `None` if no file has the object.
fn place_of(objects: &Objects, record: &Record, object: Obj) -> Option<Reference> {
    path_in(objects, record.root, object).map(Reference::new).or_else(|| {
        let registry = Registry::of(objects);
        let (root, home) =
            tree::outwards(objects, object).find_map(|it| Some((it, registry.home(it)?)))?;
        (!paths::is_same_file(&home.path, &record.path)).then_some(())?;
        Some(Reference::in_file(&home.path, path_in(objects, root, object)?))
    })
}

fn path_in(objects: &Objects, root: Obj, object: Obj) -> Option<String> {
    let mut names = Vec::new();
    tree::names_inside(objects, object, root, &mut names)?;
    Some(names.iter().rev().fold(String::new(), |path, name| joined(&path, &name.to_string())))
}

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}/{name}") }
}

fn child(objects: &Objects, outer: Obj, name: &str) -> Option<Obj> {
    tree::child_called(objects, outer, name).filter(|&child| !objects.is_transient(child))
}

fn taken_over(former: &str, now: &str) -> String {
    format!(
        "another object has taken the name `{former}` from what is now `{now}`, so the files and save \
         games that use that name get the other one"
    )
}

#[cfg(test)]
mod tests {
    use uclass_core::{NewObject, Object};

    use super::*;
    use crate::{FileExt, MemoryFiles};

    #[test]
    fn a_name_that_another_object_takes_is_warned_of() {
        let (mut objects, files) = (Objects::new(), MemoryFiles::new());
        files.insert(
            "a.toml",
            "format = 1\nobjects.Door.class = 'Object'\nobjects.Key.class = 'Object'",
        );
        objects.set_file_source(files);
        let root = objects.load_file("a.toml").unwrap().root();
        let [door, key] = ["Door", "Key"].map(|name| child(&objects, root, name).unwrap());
        objects.rename(door, "Gate").unwrap();
        objects.reparent(key, door).unwrap();
        for name in ["Door", "Key"] {
            objects.create_with(NewObject::<Object>::new().subobject_of(root).name(name)).unwrap();
        }
        let mut record = Registry::of(&objects).record_or_new("a.toml");
        let expected = [taken_over("Door", "Gate"), taken_over("Key", "Gate/Key")];
        assert_eq!(update(&mut objects, &mut record), expected);
    }
}
