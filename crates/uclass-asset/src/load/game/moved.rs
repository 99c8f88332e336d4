//! Objects of files that play has renamed, moved or replaced.
//!
//! A restore makes each of them anew. What a file has set is not in the save, so the references that
//! it has set still lead to the object that was loaded, which the restore has destroyed.

use uclass_core::{Obj, Objects};

use super::stage::Found;
use super::table::Table;
use crate::builder::restoring;
use crate::codec::{Lookup, NameLookup};
use crate::hash::HashMap;
use crate::load::resolver::Resolver;
use crate::save_game::{Baselines, key};
use crate::{Data, Reference, tree};

/// Leads the files' references to the new objects. A save that `is_complete` has each reference that
/// does not lead where its file's path does now, so there an object with the same name comes first.
pub(super) fn redirect(
    objects: &mut Objects,
    resolver: &Resolver,
    found: &Found,
    is_complete: bool,
) {
    let moved = moved(objects, resolver, found);
    let namesake = |(gone, outer, name): &(Obj, Obj, String)| {
        Some((*gone, tree::child_called(objects, *outer, name)?))
    };
    let mut successors = moved.clone();
    successors.extend(found.removed.iter().filter(|_| is_complete).filter_map(namesake));
    if !successors.is_empty() {
        let holders = Vec::from_iter(tree::descendants(objects, [found.top]));
        restoring::redirect_where_it_fits(objects, &holders, &|old| successors.get(&old).copied());
        found.roots.iter().for_each(|&root| Baselines::replace(objects, root, &moved));
        crate::instances::Instances::replace(objects, &moved);
    }
}

/// Each moved object as it was loaded, with the one that it is now.
fn moved(objects: &Objects, resolver: &Resolver, found: &Found) -> HashMap<Obj, Obj> {
    let table = Table { save: &resolver.files.all[0], faults: resolver.faults };
    let Some(Data::Table(moved)) = table.all().get(key::MOVED) else { return HashMap::default() };
    let scope = resolver.scope(objects, table.save, found.top);
    let start = |&root: &Obj| Some((root, tree::path_inside(objects, found.top, root)?));
    let roots: Vec<_> = found.roots.iter().filter_map(start).collect();
    let removed: HashMap<_, _> =
        found.removed.iter().map(|(gone, outer, name)| ((*outer, &**name), *gone)).collect();

    let pair = |(old, new): (&String, &Data)| {
        let new = match new {
            // Format 1 has the path as text.
            Data::Text(path) => &Reference::new(path),
            Data::Ref(reference) => reference,
            _ => return None,
        };
        let Lookup::Found(new) = scope.object(new, uclass_core::Class::of::<uclass_core::Object>())
        else {
            return None;
        };
        let inside = |(root, start): &(Obj, String)| match start.is_empty() {
            true => Some((start.len(), *root, &**old)),
            false => Some((start.len(), *root, old.strip_prefix(start)?.strip_prefix('/')?)),
        };
        let (_, root, path) = roots.iter().filter_map(inside).max_by_key(|&(length, ..)| length)?;
        let old = path.split('/').try_fold(root, |outer, name| {
            let removed = removed.get(&(outer, name)).copied();
            removed
                .or_else(|| tree::child_called(objects, outer, name))
                .or_else(|| Baselines::member(objects, root, outer, name))
        });
        Some((old?, new)).filter(|_| !new.is_null())
    };
    let mut pairs: HashMap<_, _> = moved.iter().filter_map(pair).collect();
    // What was inside one has gone along.
    for &(root, _) in roots.iter().filter(|_| !moved.is_empty()) {
        for (object, outer, name) in
            Baselines::get(objects, root).into_iter().flat_map(|baseline| &baseline.members)
        {
            if let Some(new) =
                pairs.get(outer).and_then(|&outer| objects.subobject_named(outer, *name))
            {
                pairs.entry(*object).or_insert(new);
            }
        }
    }
    pairs
}
