//! An *instance* of a file is a tree of objects that was loaded from it or saved to it. The store
//! remembers what the file said then, so that a reload can tell the file's changes from those of play.

use std::collections::BTreeSet;
use std::sync::Arc;

use uclass_core::extend::Resource;
use uclass_core::{Obj, Objects};

use crate::binary::Packed;
use crate::builder::Receipt;
use crate::earlier::Earlier;
use crate::hash::HashMap;
use crate::load::{Gap, Making};
use crate::paths;

/// A store's instances, oldest first.
#[derive(Default)]
pub(crate) struct Instances {
    all: Vec<Instance>,
    /// About how many objects they list.
    size: usize,
    /// The size at which to drop those whose roots are gone.
    next_sweep: usize,
    /// For the root of each, what was copied with it: by each source, its copy. It is empty for one that
    /// was loaded or saved.
    copies: HashMap<Obj, Arc<HashMap<Obj, Obj>>>,
}

#[derive(Clone)]
pub(crate) struct Instance {
    /// The identity of the file.
    pub(crate) file: String,
    pub(crate) root: Obj,
    /// What the file said, in binary form.
    pub(crate) content: Arc<Vec<u8>>,
    /// The same with its entries listed, if a load has done that.
    pub(crate) index: Option<Arc<Packed>>,
    /// The object of each of its entries, by node. It may be gone.
    pub(crate) objects: Vec<(usize, Obj)>,
    pub(crate) gaps: BTreeSet<Gap>,
    pub(crate) making: Making,
    /// What it was before each reload.
    pub(crate) earlier: Earlier<Instance>,
}

impl Instance {
    /// The instance as it was before the reloads that have been undone.
    pub(crate) fn in_force(&self) -> &Instance {
        self.earlier.in_force().unwrap_or(self)
    }

    /// Its `earlier` once a reload has started from it.
    pub(crate) fn into_earlier(mut self, receipt: &Receipt) -> Earlier<Instance> {
        let mut earlier = std::mem::take(&mut self.earlier);
        let state = earlier.in_force().cloned().unwrap_or(self);
        earlier.push(receipt, Instance { index: None, ..state });
        earlier
    }

    fn follow(&mut self, successors: &HashMap<Obj, Obj>) {
        for object in self.objects.iter_mut().map(|(_, object)| object).chain([&mut self.root]) {
            *object = successors.get(object).copied().unwrap_or(*object);
        }
        self.earlier.states_mut().for_each(|earlier| earlier.follow(successors));
    }
}

impl Resource for Instances {
    fn objects_replaced(objects: &mut Objects, replaced: &[(Obj, Obj)]) {
        Instances::replace(objects, &replaced.iter().copied().collect());
    }

    /// The copy of an instance, as in a world that plays in an editor, is one too.
    fn objects_duplicated(objects: &mut Objects, pairs: &[(Obj, Obj)]) {
        let known = objects.resource_mut::<Instances>();
        if pairs.iter().all(|(source, _)| !known.copies.contains_key(source)) {
            return;
        }
        let copies = Arc::new(HashMap::from_iter(pairs.iter().copied()));
        let copy = |source: &Instance| {
            let source = source.in_force();
            let copy_of = |object| copies.get(object).copied();
            let root = copy_of(&source.root)?;
            let made = source
                .objects
                .iter()
                .map(|(node, object)| (*node, copy_of(object).unwrap_or_default()));
            Some(Instance {
                root,
                objects: made.collect(),
                earlier: Earlier::default(),
                ..source.clone()
            })
        };
        for instance in Vec::from_iter(known.all.iter().filter_map(copy)) {
            objects.resource_mut::<Instances>().copies.insert(instance.root, Arc::clone(&copies));
            Instances::add(objects, instance);
        }
    }
}

impl Instances {
    /// The live instances of the file with that identity.
    pub(crate) fn of(objects: &Objects, file: &str) -> Vec<Instance> {
        let all = objects.resource::<Instances>().into_iter().flat_map(|known| &known.all);
        all.filter(|one| one.file == file && one.root.is_valid(objects)).cloned().collect()
    }

    /// If the instance at `root` is a copy: by each object that was copied with it, the copy of that.
    pub(crate) fn copied_with(objects: &Objects, root: Obj) -> Option<&HashMap<Obj, Obj>> {
        objects.resource::<Instances>()?.copies.get(&root).map(Arc::as_ref)
    }

    /// The instance of `file` at `root`.
    pub(crate) fn find<'a>(objects: &'a Objects, root: Obj, file: &str) -> Option<&'a Instance> {
        let mut all = objects.resource::<Instances>()?.all.iter();
        all.rfind(|one| one.root == root && paths::is_same_file(&one.file, file))
    }

    pub(crate) fn forget(objects: &mut Objects, root: Obj) {
        objects.resource_mut::<Instances>().all.retain(|one| one.root != root);
    }

    /// Notes one whose root is new.
    pub(crate) fn add(objects: &mut Objects, instance: Instance) {
        let mut known = std::mem::take(objects.resource_mut::<Instances>());
        known.size += instance.objects.len();
        known.copies.entry(instance.root).or_default();
        known.all.push(instance);
        if known.size >= known.next_sweep {
            known.all.retain(|one| one.root.is_valid(objects));
            known.copies.retain(|root, _| root.is_valid(objects));
            known.size = known.all.iter().map(|one| one.objects.len()).sum();
            known.next_sweep = 2 * known.size;
        }
        *objects.resource_mut() = known;
    }

    /// Puts these in place of all that the file has.
    pub(crate) fn set(objects: &mut Objects, file: &str, instances: Vec<Instance>) {
        objects.resource_mut::<Instances>().all.retain(|one| one.file != file);
        instances.into_iter().for_each(|instance| Instances::add(objects, instance));
    }

    /// Notes that `content` has been saved to `path`. `saved` has the object of each entry in turn,
    /// starting with the root, unless there is none.
    pub(crate) fn note_saved(
        objects: &mut Objects,
        path: &str,
        content: Arc<Vec<u8>>,
        saved: Vec<Obj>,
    ) {
        let (Some(&root), file) = (saved.first(), paths::identity(path)) else { return };
        let all = &mut objects.resource_mut::<Instances>().all;
        let earlier = all.iter().rfind(|one| one.root == root);
        let (gaps, making) = earlier.map(|one| (one.gaps.clone(), one.making)).unwrap_or_default();
        all.retain(|one| one.root != root || one.file != file);
        let saved = saved.into_iter().enumerate().collect();
        Instances::add(
            objects,
            Instance {
                file,
                root,
                content,
                index: None,
                objects: saved,
                gaps,
                making,
                earlier: Earlier::default(),
            },
        );
    }

    /// Follows objects that others have taken the place of.
    pub(crate) fn replace(objects: &mut Objects, successors: &HashMap<Obj, Obj>) {
        let known = objects.resource_mut::<Instances>();
        for instance in &mut known.all {
            if let Some(&successor) = successors.get(&instance.root) {
                let copies = known.copies.get(&instance.root).cloned();
                known.copies.insert(successor, copies.unwrap_or_default());
            }
            instance.follow(successors);
        }
    }
}
