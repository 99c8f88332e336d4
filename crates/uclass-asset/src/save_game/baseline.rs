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

pub(crate) struct Baseline {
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
    /// Notes the objects that a load has just made in `root`.
    pub(crate) fn insert(objects: &mut Objects, root: Obj, baseline: Baseline) {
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

/// A baseline that is being drawn up, some objects at a time.
pub(crate) struct Listing {
    members: Vec<(Obj, Obj, Name)>,
    unknown_counts: Vec<(Obj, usize)>,
    texts: HashMap<Name, ObjectName>,
    /// The last few keys of `texts`. Most names repeat one, and so need no hashing.
    recent: [Option<Name>; 8],
    /// The object whose subobjects are being listed, and the last of them that has been.
    place: (Obj, Obj),
    /// The position in `members` of the next outer.
    next: usize,
}

impl Listing {
    pub(crate) fn new(root: Obj) -> Listing {
        let (members, unknown_counts, texts, recent) = Default::default();
        Listing { members, unknown_counts, texts, recent, place: (root, Obj::null()), next: 0 }
    }

    /// Looks at about `count` more objects, and tells whether that was all.
    pub(crate) fn advance(&mut self, objects: &Objects, mut count: usize) -> bool {
        loop {
            let (outer, last) = self.place;
            for object in tree::subobjects_after(objects, outer, last) {
                self.add(objects, object, outer);
                count = count.saturating_sub(1);
                if count == 0 {
                    self.place.1 = object;
                    return false;
                }
            }
            let Some(&(object, ..)) = self.members.get(self.next) else {
                self.place = Default::default();
                return true;
            };
            (self.place, self.next) = ((object, Obj::null()), self.next + 1);
            count = count.saturating_sub(1);
            if count == 0 {
                return false;
            }
        }
    }

    #[inline]
    fn add(&mut self, objects: &Objects, object: Obj, outer: Obj) {
        if objects.is_transient(object) {
            return;
        }
        if let Some(holder) = object.cast::<UnknownData>(objects) {
            let count = UnknownData::own(objects, holder).map(|kept| kept.values.len());
            self.unknown_counts.extend(count.map(|count| (outer, count)));
        } else if let Some(name) = tree::name(objects, object) {
            self.members.push((object, outer, name));
            let stem = name.with_number(0);
            if !self.recent.contains(&Some(stem)) {
                self.recent.rotate_right(1);
                self.recent[0] = Some(stem);
                self.texts.entry(stem).or_insert_with(|| stem.into());
            }
        }
    }

    pub(crate) fn finish(self, file: &str) -> Baseline {
        let Listing { members, unknown_counts, texts, .. } = self;
        Baseline {
            file: file.into(),
            members,
            texts: texts.into_values().collect(),
            unknown_counts,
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
