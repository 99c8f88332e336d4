//! Letting the classes and templates of an unloaded file go when nothing uses them.
//!
//! The store *holds* a file that the program has loaded or saved, until `unload_file`. Any other
//! file, such as a level that was loaded fresh, lasts while one of its trees lives, one of its
//! definitions is used, or one has been edited. Its definitions go together, and its record with them.
//!
//! The collector finds that out for templates, which are tied to each other for the purpose. A class
//! takes a search of the store after the collection.

use std::collections::BTreeMap;

use uclass_core::extend::Column;
use uclass_core::{Class, Obj, Objects, ReferenceCollector, Root};

use super::{FiledClass, Record, Registry};
use crate::builder::remove_unused;
use crate::codec::Plans;
use crate::edits::AsFiled;
use crate::hash::{HashMap, HashSet};

/// Keeps other objects of the same file alive.
struct Tie(Vec<Obj>);

impl Column for Tie {
    const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> =
        Some(|Tie(others), collector| others.iter().for_each(|&other| collector.add(other)));
}

impl Record {
    fn is_held(&self, objects: &Objects, plans: &Plans) -> bool {
        self.is_kept
            || self.keep_alive.is_some()
            || self.definitions(objects).any(|top| AsFiled::is_edited(objects, plans, top))
    }

    pub(super) fn guard_templates(&mut self, objects: &mut Objects) {
        for filed in self.templates.iter_mut().filter(|filed| filed.guard.is_none()) {
            filed.guard = Some(filed.template.root(objects));
        }
    }

    /// Leaves the templates to the collector. Each tree and each definition keeps them all.
    fn tie_templates(&mut self, objects: &mut Objects) {
        let definitions = Vec::from_iter(self.definitions(objects));
        let Some(&hub) = definitions.first() else { return };
        for holder in self.roots.iter().map(|&(root, _)| root).chain(definitions[1..].to_vec()) {
            // One that is gone needs none.
            _ = objects.insert_column(holder, Tie(vec![hub]));
        }
        _ = objects.insert_column(hub, Tie(definitions));
        self.templates.iter_mut().for_each(|filed| filed.guard = None);
    }
}

impl Registry {
    /// Guards that keep what the store has of a file, for a load that is about to use it.
    pub(crate) fn hold(objects: &mut Objects, path: &str) -> Vec<Root> {
        let Some(record) = Registry::of(objects).record(path) else { return Vec::new() };
        // Sharing a guard is cheaper than making one.
        let mut guards =
            Vec::from_iter(record.templates.iter().filter_map(|filed| filed.guard.clone()));
        let guarded = HashSet::from_iter(guards.iter().map(Root::handle));
        let others =
            record.definitions(objects).filter(|top| !guarded.contains(top)).chain([record.root]);
        guards.extend(Vec::from_iter(others).into_iter().map(|top| top.root(objects)));
        guards
    }

    pub(super) fn release_unloaded(objects: &mut Objects) {
        let (mut records, plans) =
            (std::mem::take(&mut Registry::of_mut(objects).records), Plans::default());
        for record in records.values_mut() {
            match record.is_held(objects, &plans) {
                true => record.guard_templates(objects),
                false => record.tie_templates(objects),
            }
        }
        Registry::of_mut(objects).records = records;
    }

    pub(super) fn forget_unused(objects: &mut Objects) {
        let (registry, plans) = (Registry::of(objects), Plans::default());
        let is_idle = |record: &Record| {
            !record.roots.iter().any(|(root, _)| root.is_valid(objects))
                && !record.is_held(objects, &plans)
        };
        let (idle, busy): (Vec<_>, Vec<_>) =
            registry.records.iter().partition(|(_, record)| is_idle(record));
        if idle.is_empty() {
            return;
        }
        // A file that is in use needs the classes of which it has copies.
        let listed = busy.iter().flat_map(|(_, record)| &record.classes);
        let needed: HashSet<Class> = listed.filter_map(FiledClass::written_from).collect();
        let mut groups = Vec::new();
        for (_, record) in &idle {
            let classes = || record.classes.iter().filter_map(FiledClass::class);
            if classes().next().is_some() && !classes().any(|class| needed.contains(&class)) {
                groups.push(Vec::from_iter(record.definitions(objects)));
            }
        }
        let idle = Vec::from_iter(idle.into_iter().map(|(identity, _)| identity.clone()));
        if !groups.is_empty() {
            let mut users = std::mem::take(&mut Registry::of_mut(objects).users);
            remove_unused(objects, &groups, &mut users);
            Registry::of_mut(objects).users = users;
        }
        let has_history =
            objects.is_recording() || objects.undo_label().or(objects.redo_label()).is_some();
        for identity in idle {
            if Registry::of(objects).records[&identity].definitions(objects).next().is_none() {
                Registry::of_mut(objects).forget(&identity, has_history);
            }
        }
    }

    fn forget(&mut self, identity: &str, has_history: bool) {
        match self.records.get_mut(identity) {
            // An undo may bring a tree back. No save may take the lost definitions for deleted ones.
            Some(record) if has_history => {
                record
                    .stored
                    .take_if(|_| !record.classes.is_empty() || !record.templates.is_empty());
            }
            _ => {
                self.records.remove(identity);
                self.homes.retain(|_, home| home != identity);
                self.class_homes.retain(|_, home| home != identity);
            }
        }
    }
}

/// What a store had of files, classes and templates at one time.
pub(crate) struct Mark {
    records: BTreeMap<String, Record>,
    homes: HashMap<Obj, String>,
    class_homes: HashMap<Class, String>,
    definitions: HashSet<Obj>,
}

impl Mark {
    pub(crate) fn new(objects: &Objects) -> Mark {
        let Registry { records, homes, class_homes, .. } = Registry::of(objects);
        let (records, homes, class_homes) = (records.clone(), homes.clone(), class_homes.clone());
        Mark { records, homes, class_homes, definitions: definitions(objects).collect() }
    }

    /// Destroys the trees that loads have made since, puts back what the store knew of each file, and
    /// removes the classes and templates that are new. One of those stays if something else uses it.
    pub(crate) fn take_back(self, objects: &mut Objects) {
        let roots = |records: &BTreeMap<String, Record>| {
            Vec::from_iter(records.values().flat_map(|record| &record.roots).map(|&(root, _)| root))
        };
        let (old, registry) = (HashSet::from_iter(roots(&self.records)), Registry::of_mut(objects));
        (registry.homes, registry.class_homes) = (self.homes, self.class_homes);
        let loaded = roots(&std::mem::replace(&mut registry.records, self.records));
        for root in loaded.into_iter().filter(|root| !old.contains(root)) {
            root.destroy(objects);
        }
        let new = definitions(objects).filter(|top| !self.definitions.contains(top));
        let groups = Vec::from_iter(new.map(|top| vec![top]));
        if !groups.is_empty() {
            remove_unused(objects, &groups, &mut Vec::new());
        }
    }
}

/// The store's whole templates, and the CDOs of its data-defined classes.
fn definitions(objects: &Objects) -> impl Iterator<Item = Obj> {
    let cdos = objects
        .classes()
        .filter(|class| !class.is_native())
        .filter_map(|class| class.existing_cdo());
    objects.top_level().filter(|&top| objects.is_template(top)).chain(cdos)
}

#[cfg(test)]
mod tests {
    use uclass_core::{ClassDefinition, Object};

    use super::*;
    use crate::{FileExt, Load, MemoryFiles};

    #[test]
    fn a_mark_takes_back_files_classes_templates_and_objects_at_once() {
        let (mut objects, files) = (Objects::new(), MemoryFiles::new());
        files.insert(
            "old.toml",
            "format = 1\ntemplates.T.class = 'Object'\nobjects.A.template = 'T'",
        );
        files.insert(
            "kit.toml",
            "format = 1\nclasses.Relic.parent = 'Object'\ntemplates.R.class = 'Relic'",
        );
        files.insert("new.toml", "format = 1\nimports = ['kit.toml']\nobjects.B.template = 'R'");
        objects.set_file_source(files);
        let old = objects.load_with(Load::file("old.toml").fresh()).unwrap();
        let state = |objects: &Objects| {
            let all =
                (Vec::from_iter(objects.top_level()), objects.classes().count(), objects.len());
            (objects.files(), all, Registry::of(objects).record("old.toml").map(|it| it.root))
        };
        let (before, mark) = (state(&objects), Mark::new(&objects));
        for path in ["old.toml", "new.toml"] {
            objects.load_with(Load::file(path).fresh()).unwrap();
        }
        let relic = objects.find_class("Relic").unwrap();
        objects
            .define_class(ClassDefinition::<Object>::new("game.Saved", relic), |_| Ok(()))
            .unwrap();
        mark.take_back(&mut objects);
        assert_eq!(state(&objects), before);
        assert_eq!(objects.file_of(old.root()), Some("old.toml"));
        assert_eq!(objects.load_file("new.toml").unwrap().warnings(), []);
    }
}
