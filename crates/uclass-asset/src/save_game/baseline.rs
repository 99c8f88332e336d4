//! A *baseline* lists the objects that one load of a file made. A save game holds how its tree
//! differs from the baselines in it.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use uclass_core::extend::Resource;
use uclass_core::{Name, Obj, ObjectName, Objects};

use super::Listing;
use super::after_hooks::AfterHooks;
use crate::absent::{self, Absent};
use crate::hash::HashMap;
use crate::{paths, tree};

/// A store's baselines, by the root of each load. That of a destroyed load stays until the references
/// to its objects have been given addresses.
#[derive(Default)]
pub(crate) struct Baselines {
    by_root: HashMap<Obj, Baseline>,
    /// About how many objects they list.
    size: usize,
    /// The size at which to drop those whose roots are gone.
    next_sweep: usize,
    /// For the root of each restore, the imports of its save.
    imports: HashMap<Obj, Vec<String>>,
}

/// Keeps the texts of names, which the objects may give up.
pub(super) type Texts = Arc<[ObjectName]>;

pub(crate) struct Baseline {
    pub(super) file: String,
    /// Each object with its outer and its name, breadth first.
    pub(crate) members: Vec<(Obj, Obj, Name)>,
    pub(super) texts: Texts,
    /// For each object that has any, how many unknown values it has from its file.
    pub(super) unknown_counts: HashMap<Obj, usize>,
    pub(crate) after_hooks: AfterHooks,
}

/// An object that a load makes. It is stale or null if the program has destroyed it.
pub(crate) struct Member {
    pub(crate) object: Obj,
    pub(crate) outer: Obj,
    pub(crate) name: Name,
    /// How many unknown values it has from its file.
    pub(crate) unknown_count: usize,
}

/// The outer and the name of objects, as their files have them.
type Places = HashMap<Obj, (Obj, Name)>;

/// The objects of the loads that have been destroyed.
#[derive(Default)]
pub(crate) struct Destroyed(Places);

impl Resource for Baselines {
    /// A load that is copied with its outer, as a level is for playing in an editor, goes on as a load.
    /// What had been edited counts as changed by play.
    fn objects_duplicated(objects: &mut Objects, pairs: &[(Obj, Obj)]) {
        if pairs.iter().all(|(source, _)| Baselines::get(objects, *source).is_none()) {
            return;
        }
        let copies = HashMap::from_iter(pairs.iter().copied());
        let copy_of = |object| copies.get(&object).copied().unwrap_or_default();
        let copy = |&(source, root): &(Obj, Obj)| {
            let Baseline { file, members, texts, unknown_counts, after_hooks } =
                Baselines::get(objects, source)?;
            copies.get(&objects.outer(source)?)?;
            let members = members
                .iter()
                .map(|&(object, outer, name)| (copy_of(object), copy_of(outer), name));
            let counts = unknown_counts.iter().map(|(&object, &count)| (copy_of(object), count));
            let (file, texts) = (file.clone(), texts.clone());
            Some((
                root,
                Baseline {
                    file,
                    members: members.collect(),
                    texts,
                    unknown_counts: counts.collect(),
                    after_hooks: after_hooks.mapped(copy_of),
                },
            ))
        };
        let made = Vec::from_iter(pairs.iter().filter_map(copy));
        let all = objects.resource_mut::<Baselines>();
        all.size += made.iter().map(|(_, baseline)| 1 + baseline.members.len()).sum::<usize>();
        all.by_root.extend(made);
    }
}

/// Recording them.
impl Baselines {
    /// Notes the objects that a load has just made in `root`.
    pub(crate) fn insert(objects: &mut Objects, root: Obj, baseline: Baseline) {
        let all = objects.resource_mut::<Baselines>();
        all.size += 1 + baseline.members.len();
        all.by_root.insert(root, baseline);
    }

    /// Drops those of destroyed loads, from time to time. That reads the whole store, so it is best done
    /// before a load adds its objects.
    pub(crate) fn sweep(objects: &mut Objects) {
        let slots = tree::slot_count(objects) as usize;
        let all = objects.resource_mut::<Baselines>();
        if all.size >= all.next_sweep.max(slots / 64) {
            absent::note_destroyed(objects);
            let all = objects.resource_mut::<Baselines>();
            all.size = all.by_root.values().map(|baseline| 1 + baseline.members.len()).sum();
            all.next_sweep = 2 * all.size;
        }
    }

    /// Notes objects that are in the tree at `top` after its loading hooks, if it lies in a file's
    /// tree at the top level. Anywhere else, a save game holds whatever has been added.
    pub(crate) fn note_after_hooks(objects: &mut Objects, top: Obj, present: &[Obj]) {
        let root = tree::outwards(objects, top).last().unwrap_or_default();
        Baselines::change(objects, root, |objects, baseline| {
            baseline.after_hooks.note(objects, present.iter().copied());
        });
    }

    /// Lends the baseline of `root`, if there is one, beside the store.
    fn change(objects: &mut Objects, root: Obj, change: impl FnOnce(&Objects, &mut Baseline)) {
        if let Some(mut baseline) = objects.resource_mut::<Baselines>().by_root.remove(&root) {
            change(objects, &mut baseline);
            objects.resource_mut::<Baselines>().by_root.insert(root, baseline);
        }
    }

    /// Makes the baseline of `root`, if it is one of `file`, what a load would make now. The root is
    /// the first of `members`, which come breadth first.
    pub(crate) fn revise(
        objects: &mut Objects,
        root: Obj,
        file: &str,
        members: impl Iterator<Item = Member>,
    ) {
        if Baselines::file(objects, root).is_none_or(|own| !paths::is_same_file(own, file)) {
            return;
        }
        Baselines::change(objects, root, |objects, baseline| {
            let old = std::mem::take(&mut baseline.members);
            baseline.unknown_counts.clear();
            for Member { object, outer, name, unknown_count: count } in members {
                baseline.members.extend((object != root).then_some((object, outer, name)));
                baseline.unknown_counts.extend((count > 0).then_some((object, count)));
            }
            baseline.after_hooks.revise(objects, [&old, &baseline.members]);
            baseline.texts = baseline.members.iter().map(|&(.., name)| name.into()).collect();
        });
    }

    /// Notes that the tree at `root` has been saved to `file`, which may be the one that it came from.
    pub(crate) fn note_saved(objects: &mut Objects, root: Obj, file: &str) {
        if let Some(own) =
            Baselines::file(objects, root).filter(|own| paths::is_same_file(own, file))
        {
            let mut listing = Listing::new(root);
            listing.advance(objects, usize::MAX);
            let baseline = listing.finish(own);
            objects.resource_mut::<Baselines>().by_root.insert(root, baseline);
        }
    }

    /// From now on, the objects inside `root` count as made at run time.
    pub(crate) fn forget(objects: &mut Objects, root: Obj) {
        objects.resource_mut::<Baselines>().by_root.remove(&root);
    }

    pub(crate) fn forget_destroyed(objects: &mut Objects) {
        let mut all = std::mem::take(&mut objects.resource_mut::<Baselines>().by_root);
        all.retain(|root, _| root.is_valid(objects));
        objects.resource_mut::<Baselines>().by_root = all;
    }

    /// For a load that is about to be destroyed: what it has lost by now does not come back with its file.
    pub(crate) fn forget_lost_members(objects: &mut Objects, root: Obj) {
        let Some(mut baseline) = objects.resource_mut::<Baselines>().by_root.remove(&root) else {
            return;
        };
        // A reference must not pass to the neighbouring copy of a room.
        if !absent::instances_in(objects, objects.outer(root).unwrap_or_default(), &baseline.file)
            .is_empty()
        {
            return;
        }
        baseline.members.retain(|&(object, outer, _)| objects.outer(object) == Some(outer));
        objects.resource_mut::<Baselines>().by_root.insert(root, baseline);
    }

    /// Notes that play had removed objects which the file no longer has, in case a patch brings them back.
    pub(crate) fn add_lost_members(objects: &mut Objects, root: Obj, lost: Vec<(Obj, ObjectName)>) {
        if let Some(baseline) = objects.resource_mut::<Baselines>().by_root.get_mut(&root) {
            baseline
                .members
                .extend(lost.iter().map(|(outer, name)| (Obj::null(), *outer, tree::lend(name))));
            baseline.texts = baseline
                .texts
                .iter()
                .cloned()
                .chain(lost.into_iter().map(|(_, name)| name))
                .collect();
        }
    }

    /// Puts into the baseline of `root` the objects that a restore has made in place of its own.
    pub(crate) fn replace(objects: &mut Objects, root: Obj, successors: &HashMap<Obj, Obj>) {
        let all = &mut objects.resource_mut::<Baselines>().by_root;
        let Some(mut baseline) = all.remove(&root) else { return };
        let present = |object: Obj| successors.get(&object).copied().unwrap_or(object);
        for (object, outer, _) in &mut baseline.members {
            (*object, *outer) = (present(*object), present(*outer));
        }
        let counts =
            baseline.unknown_counts.iter().map(|(&object, &count)| (present(object), count));
        baseline.unknown_counts = counts.collect();
        all.insert(present(root), baseline);
    }

    /// Follows the objects that had moved out of their roots, and have been away since.
    pub(crate) fn follow_moved(objects: &mut Objects, successors: &HashMap<Obj, Obj>) {
        for (&root, baseline) in &mut objects.resource_mut::<Baselines>().by_root {
            for (object, ..) in baseline.members.iter_mut().take_while(|member| member.1 == root) {
                *object = successors.get(object).copied().unwrap_or(*object);
            }
        }
    }

    /// Notes the imports of the save that was restored over `root`.
    pub(crate) fn set_imports(objects: &mut Objects, root: Obj, imports: Vec<String>) {
        let mut all = std::mem::take(&mut objects.resource_mut::<Baselines>().imports);
        all.retain(|root, _| root.is_valid(objects));
        all.insert(root, imports);
        objects.resource_mut::<Baselines>().imports = all;
    }
}

/// Asking them.
impl Baselines {
    fn all(objects: &Objects) -> impl Iterator<Item = (Obj, &Baseline)> {
        let all = objects.resource::<Baselines>().into_iter().flat_map(|all| &all.by_root);
        all.map(|(&root, baseline)| (root, baseline))
    }

    pub(crate) fn get(objects: &Objects, root: Obj) -> Option<&Baseline> {
        objects.resource::<Baselines>()?.by_root.get(&root)
    }

    /// The file of which the object is, or was, the root.
    pub(crate) fn file(objects: &Objects, root: Obj) -> Option<&str> {
        Baselines::get(objects, root).map(|baseline| &*baseline.file)
    }

    /// The loads whose roots are `top` or lie inside it, in no particular order.
    pub(crate) fn inside(objects: &Objects, top: Obj) -> Vec<(Obj, &Baseline)> {
        let is_inside = |root| tree::outwards(objects, root).any(|outer| outer == top);
        Baselines::all(objects).filter(|&(root, _)| is_inside(root)).collect()
    }

    /// Whether a load of a file that is `wanted` has been destroyed, and not forgotten.
    pub(crate) fn has_destroyed(objects: &Objects, wanted: &dyn Fn(&str) -> bool) -> bool {
        Baselines::all(objects)
            .any(|(root, baseline)| !root.is_valid(objects) && wanted(&baseline.file))
    }

    pub(crate) fn destroyed(objects: &Objects) -> Destroyed {
        let destroyed = Baselines::all(objects).filter(|(root, _)| !root.is_valid(objects));
        Destroyed(destroyed.flat_map(|(_, baseline)| baseline.places()).collect())
    }

    /// The object that the load of `root` has made in `outer` under that name.
    pub(crate) fn member(objects: &Objects, root: Obj, outer: Obj, name: &str) -> Option<Obj> {
        let (members, name) = (&Baselines::get(objects, root)?.members, tree::existing_name(name)?);
        members.iter().find(|member| (member.1, member.2) == (outer, name)).map(|member| member.0)
    }

    /// Each object of the load of `root`, with the path from there that it had.
    pub(crate) fn paths(objects: &Objects, root: Obj) -> Vec<(String, Obj)> {
        let places: Places =
            Baselines::get(objects, root).into_iter().flat_map(Baseline::places).collect();
        places.keys().map(|&object| (origin(&places, object).1, object)).collect()
    }

    /// The objects of the load of `root` that are somewhere else now, by the paths that they had.
    pub(crate) fn moved(objects: &Objects, root: Obj) -> BTreeMap<String, Obj> {
        let members = Baselines::get(objects, root).map_or(&[][..], |baseline| &baseline.members);
        let is_displaced = |&at: &usize| {
            let (object, outer, name) = members[at];
            objects.outer(object) != Some(outer) || tree::name(objects, object) != Some(name)
        };
        Baselines::moved_among(objects, root, (0..members.len()).filter(is_displaced))
    }

    /// As `moved`, given the positions of the members that are not where they were.
    pub(crate) fn moved_among(
        objects: &Objects,
        root: Obj,
        displaced: impl Iterator<Item = usize>,
    ) -> BTreeMap<String, Obj> {
        let Some(baseline) = Baselines::get(objects, root) else { return BTreeMap::new() };
        let places = LazyCell::new(|| baseline.places().collect());
        let path = |&(object, outer, name): &(Obj, Obj, Name)| match outer == root {
            true => (name.to_string(), object),
            false => (origin(&places, object).1, object),
        };
        let is_somewhere = |member: &&(Obj, Obj, Name)| {
            member.0.is_valid(objects) || Absent::address(objects, member.0).is_some()
        };
        displaced.filter_map(|at| baseline.members.get(at)).filter(is_somewhere).map(path).collect()
    }

    /// The objects that have moved from the roots of other loads into `top`.
    pub(crate) fn moved_into(objects: &Objects, top: Obj) -> Vec<Obj> {
        let others =
            Baselines::all(objects).filter(|&(root, _)| root != top && root.is_valid(objects));
        let placed = others.flat_map(|(root, baseline)| {
            baseline.members.iter().take_while(move |member| member.1 == root)
        });
        placed.map(|member| member.0).filter(|&object| objects.outer(object) == Some(top)).collect()
    }

    /// How many of an object's unknown values are from the file of `root`. The rest came from a save game.
    pub(crate) fn unknown_count(objects: &Objects, root: Obj, object: Obj) -> usize {
        Baselines::get(objects, root)
            .and_then(|baseline| baseline.unknown_counts.get(&object).copied())
            .unwrap_or(0)
    }

    pub(crate) fn imports(objects: &Objects, root: Obj) -> &[String] {
        let imports = objects.resource::<Baselines>().and_then(|all| all.imports.get(&root));
        imports.map_or(&[], Vec::as_slice)
    }
}

impl Baseline {
    fn places(&self) -> impl Iterator<Item = (Obj, (Obj, Name))> {
        self.members.iter().map(|&(object, outer, name)| (object, (outer, name)))
    }
}

impl Destroyed {
    /// The file of an object that is gone with its load, and its path there.
    pub(crate) fn origin<'a>(
        &self,
        objects: &'a Objects,
        object: Obj,
    ) -> Option<(&'a str, String)> {
        let (root, path) = origin(&self.0, object);
        let is_gone = !object.is_valid(objects) && !root.is_valid(objects);
        Some((Baselines::file(objects, root).filter(|_| is_gone)?, path))
    }
}

/// The outermost object that `places` knows above this one, and the path from there.
fn origin(places: &Places, mut object: Obj) -> (Obj, String) {
    let mut names = Vec::new();
    while let Some(&(outer, name)) = places.get(&object).filter(|_| names.len() < places.len()) {
        names.insert(0, name.to_string());
        object = outer;
    }
    (object, names.join("/"))
}
