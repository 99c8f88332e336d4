//! A *baseline* lists the objects that one load of a file made. A save game holds how its tree
//! differs from the baselines in it.

use std::cell::LazyCell;
use std::sync::Arc;

use uclass_core::extend::Resource;
use uclass_core::{Name, Obj, ObjectName, Objects};

use crate::aliases::Aliases;
use crate::hash::{HashMap, HashSet};
use crate::{UnknownData, paths, tree};

/// A store's baselines, by the root of each load.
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

struct Baseline {
    file: String,
    /// Each object with its outer and its name, outers first.
    members: Vec<(Obj, Obj, Name)>,
    /// Keeps the texts of those names, which the objects may give up.
    texts: Arc<[ObjectName]>,
    /// For each object that has any, how many unknown values it has from its file.
    unknown_counts: Vec<(Obj, usize)>,
}

/// An object that a load makes. It is stale or null if the program has destroyed it.
pub(crate) struct Member {
    pub(crate) object: Obj,
    pub(crate) outer: Obj,
    pub(crate) name: Name,
    /// How many unknown values it has from its file.
    pub(crate) unknown_count: usize,
}

impl Resource for Baselines {}

impl Baselines {
    /// Notes the objects that a load of `file` has just made.
    pub(crate) fn record(objects: &mut Objects, root: Obj, file: &str) {
        let mut baseline = Baseline {
            file: file.into(),
            members: Vec::new(),
            texts: Arc::default(),
            unknown_counts: Vec::new(),
        };
        baseline.add_subobjects(objects, root);
        let stems =
            HashSet::from_iter(baseline.members.iter().map(|member| member.2.with_number(0)));
        baseline.texts = stems.into_iter().map(ObjectName::from).collect();

        let mut all = std::mem::take(objects.resource_mut::<Baselines>());
        all.size += 1 + baseline.members.len();
        all.by_root.insert(root, baseline);
        if all.size >= all.next_sweep {
            all.by_root.retain(|root, _| root.is_valid(objects));
            all.size = all.by_root.values().map(|baseline| 1 + baseline.members.len()).sum();
            all.next_sweep = 2 * all.size;
        }
        *objects.resource_mut() = all;
    }

    /// Makes the baseline of `root`, if it is one of `file`, what a load would make now. The root is
    /// the first of `members`, and outers come first.
    pub(crate) fn revise(
        objects: &mut Objects,
        root: Obj,
        file: &str,
        members: impl Iterator<Item = Member>,
    ) {
        let baseline = objects.resource_mut::<Baselines>().by_root.get_mut(&root);
        let Some(baseline) = baseline.filter(|old| paths::is_same_file(&old.file, file)) else {
            return;
        };
        (baseline.members, baseline.unknown_counts) = Default::default();
        for Member { object, outer, name, unknown_count } in members {
            baseline.members.extend((object != root).then_some((object, outer, name)));
            baseline.unknown_counts.push((object, unknown_count));
        }
        baseline.texts = baseline.members.iter().map(|&(.., name)| name.into()).collect();
    }

    /// From now on, the objects inside `root` count as made at run time.
    pub(crate) fn forget(objects: &mut Objects, root: Obj) {
        objects.resource_mut::<Baselines>().by_root.remove(&root);
    }

    /// Each object of the load of `root` that is `wanted`, with the path from there that it had.
    pub(crate) fn members(
        objects: &Objects,
        root: Obj,
        wanted: impl Fn(Obj) -> bool,
    ) -> Vec<(String, Obj)> {
        let baseline = objects.resource::<Baselines>().and_then(|all| all.by_root.get(&root));
        let members = baseline.map_or(&[][..], |baseline| &baseline.members);
        let places = LazyCell::new(|| -> HashMap<_, _> {
            members.iter().map(|&(object, outer, name)| (object, (outer, name))).collect()
        });
        let path = |object| {
            let way = std::iter::successors(places.get(&object), |(outer, _)| places.get(outer));
            let mut names: Vec<_> =
                way.take(members.len()).map(|place| place.1.to_string()).collect();
            names.reverse();
            names.join("/")
        };
        members
            .iter()
            .filter(|member| wanted(member.0))
            .map(|member| (path(member.0), member.0))
            .collect()
    }

    /// Puts into the baseline of `root` the objects that a restore has made in place of its own.
    pub(crate) fn replace(objects: &mut Objects, root: Obj, successors: &HashMap<Obj, Obj>) {
        let baseline = objects.resource_mut::<Baselines>().by_root.get_mut(&root);
        for (object, outer, _) in baseline.into_iter().flat_map(|baseline| &mut baseline.members) {
            for handle in [object, outer] {
                *handle = successors.get(handle).copied().unwrap_or(*handle);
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

    pub(crate) fn imports(objects: &Objects, root: Obj) -> &[String] {
        let imports = objects.resource::<Baselines>().and_then(|all| all.imports.get(&root));
        imports.map_or(&[], Vec::as_slice)
    }
}

impl Baseline {
    fn add_subobjects(&mut self, objects: &Objects, root: Obj) {
        let (mut outer, mut next) = (root, 0);
        loop {
            for object in objects.subobjects(outer).filter(|&child| !objects.is_transient(child)) {
                match object.cast::<UnknownData>(objects) {
                    None => self
                        .members
                        .extend(tree::name(objects, object).map(|name| (object, outer, name))),
                    Some(holder) => {
                        let count = UnknownData::own(objects, holder).map(|kept| kept.values.len());
                        self.unknown_counts.extend(count.map(|count| (outer, count)));
                    }
                }
            }
            let Some(&(object, ..)) = self.members.get(next) else { return };
            (outer, next) = (object, next + 1);
        }
    }
}

/// The objects of a tree that loads have made.
#[derive(Default)]
pub(crate) struct Originals {
    /// The roots of loads, each with its file.
    files: HashMap<Obj, String>,
    /// Those roots, and the objects that are still where a load has put them, under the same name.
    all: HashSet<Obj>,
    /// For each original, the names of the subobjects that it has lost since the load.
    gone: HashMap<Obj, Vec<Name>>,
    /// The aliases of those subobjects.
    gone_aliases: HashMap<Obj, Vec<Name>>,
    unknown_counts: HashMap<Obj, usize>,
    /// Keeps the texts of the names that are gone.
    texts: Vec<Arc<[ObjectName]>>,
}

impl Originals {
    pub(crate) fn of(objects: &Objects, top: Obj) -> Originals {
        let mut originals = Originals::default();
        let is_inside = |&&root: &&Obj| tree::outwards(objects, root).any(|outer| outer == top);
        let roots = objects.resource::<Baselines>().into_iter().flat_map(|all| all.by_root.keys());
        roots.filter(is_inside).for_each(|&root| originals.add(objects, root));
        originals
    }

    /// Adds the objects of a load.
    pub(crate) fn add(&mut self, objects: &Objects, root: Obj) {
        let baseline = objects.resource::<Baselines>().and_then(|all| all.by_root.get(&root));
        let Some(baseline) = baseline else { return };
        self.files.insert(root, baseline.file.clone());
        self.all.insert(root);
        self.texts.push(Arc::clone(&baseline.texts));
        self.unknown_counts.extend(baseline.unknown_counts.iter().copied());
        for &(object, outer, name) in &baseline.members {
            if !self.all.contains(&outer) {
                continue;
            } else if objects.outer(object) == Some(outer)
                && tree::name(objects, object) == Some(name)
            {
                self.all.insert(object);
            } else {
                self.gone.entry(outer).or_default().push(name);
                self.gone_aliases.entry(outer).or_default().extend(Aliases::of(objects, object));
            }
        }
    }

    pub(crate) fn contains(&self, object: Obj) -> bool {
        self.all.contains(&object)
    }

    /// Whether it is an original, and not the root of a file.
    pub(crate) fn is_member(&self, object: Obj) -> bool {
        self.contains(object) && !self.files.contains_key(&object)
    }

    /// The file of which the object is the root.
    pub(crate) fn file(&self, root: Obj) -> Option<&str> {
        self.files.get(&root).map(String::as_str)
    }

    /// In no particular order.
    pub(crate) fn roots(&self) -> impl Iterator<Item = (Obj, &str)> {
        self.files.iter().map(|(&root, file)| (root, file.as_str()))
    }

    pub(crate) fn gone(&self, outer: Obj) -> &[Name] {
        self.gone.get(&outer).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn gone_aliases(&self, outer: Obj) -> &[Name] {
        self.gone_aliases.get(&outer).map_or(&[], Vec::as_slice)
    }

    /// How many of the object's unknown values are its file's. The rest came from a save game.
    pub(crate) fn unknown_count(&self, object: Obj) -> usize {
        self.unknown_counts.get(&object).copied().filter(|_| self.contains(object)).unwrap_or(0)
    }
}
