//! What a store remembers of the files that it has loaded and saved.

mod needs;
mod soft_paths;
mod unloading;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use uclass_core::extend::{Column, Resource};
use uclass_core::{Class, Obj, ObjectName, Objects, Root};

use self::soft_paths::find_from;
pub(crate) use self::soft_paths::{find, moved_on};
pub(crate) use self::unloading::Mark;
use crate::absent::Remembered;
use crate::builder::Receipt;
use crate::hash::{HashMap, HashSet};
use crate::load::Gap;
use crate::moves::Moves;
use crate::paths::{self, identity};
use crate::tree;
use crate::type_names::LazyType;
use crate::{ClassEntry, FileSource, Folder, PropertyEntry};

pub(crate) struct Registry {
    pub(crate) source: Arc<dyn FileSource>,
    pub(crate) types: Vec<LazyType>,
    /// By [`identity`], which the two formats of a file share.
    records: BTreeMap<String, Record>,
    /// The identity of the file of each root and template.
    homes: HashMap<Obj, String>,
    class_homes: HashMap<Class, String>,
    /// The size of `homes` at which to look for entries that have gone stale.
    next_sweep: usize,
    /// The objects that kept the classes of unloaded files at the last collection.
    users: Vec<Obj>,
}

/// What the store knows of one file. Paths in it start at the source's root, not at the file.
#[derive(Clone, Default)]
pub(crate) struct Record {
    /// The path by which other files name it.
    pub(crate) path: String,
    /// The file that was last read or written, which may be `path` in the other format, and its checksum.
    pub(crate) stored: Option<(String, Checksum)>,
    pub(crate) seen: Seen,
    pub(crate) imports: Vec<String>,
    /// The files that its references named when it was last read, whether it imports them or not.
    pub(crate) referenced: Vec<String>,
    /// What it named in vain when it was last read.
    pub(crate) gaps: BTreeSet<Gap>,
    pub(crate) classes: Vec<FiledClass>,
    /// The qualified names of those that it marks as copies of the code's, as of the last save.
    pub(crate) copies: BTreeSet<String>,
    /// The checksum of the content for which `copies` is right.
    pub(crate) copies_as_of: Option<Checksum>,
    pub(crate) templates: Vec<FiledTemplate>,
    /// Made when the record is put into the registry.
    pub(crate) template_positions: TemplatePositions,
    /// The classes and the templates that were gone at the last save. They stay listed, for an undo to bring back.
    pub(crate) left_out: (Vec<Class>, Vec<Obj>),
    /// The objects that references to the file lead to.
    pub(crate) root: Obj,
    /// Each of its trees, with the store's count of relocations when that was loaded or saved.
    pub(crate) roots: Vec<(Obj, u64)>,
    pub(crate) moves: Moves,
    pub(crate) keep_alive: Option<KeepAlive>,
    /// The program has saved it, or asked for one of its templates, and not unloaded it since.
    pub(crate) is_kept: bool,
}

#[derive(Clone, Default)]
pub(crate) struct TemplatePositions {
    by_handle: HashMap<Obj, usize>,
    by_name: HashMap<String, usize>,
}

/// Tells one content of a file from another. It guards against accidents, not against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checksum(u32);

impl Checksum {
    /// That of a file with those bytes.
    pub fn of(content: &[u8]) -> Checksum {
        Checksum(crc32fast::hash(content))
    }

    /// The same, at no cost, for a binary file that is known to be whole.
    pub(crate) fn of_binary(content: &[u8]) -> Checksum {
        Checksum(crate::binary::checksum(content))
    }
}

/// Which of a file's contents the store knows, so that a save drops no other.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    /// The checksums of all that was read or written, in either format.
    pub(crate) checksums: BTreeSet<Checksum>,
    /// Each root that was loaded from the file or saved to it, with the checksum of that content.
    pub(crate) roots: Vec<(Obj, Checksum)>,
    /// That of the last reload which read something new.
    pub(crate) reload: Option<Receipt>,
}

impl Seen {
    pub(crate) fn is_reload_undone(&self) -> bool {
        self.reload.as_ref().is_some_and(Receipt::is_undone)
    }

    pub(crate) fn note_root(&mut self, objects: &Objects, root: Obj, checksum: Checksum) {
        self.roots.retain(|&(other, _)| other != root && other.is_valid(objects));
        self.roots.push((root, checksum));
    }
}

/// Beside the root of a file that was loaded only for a soft path or a save game's reference. If it is a
/// level, it gives way to the one that enters a world.
pub(crate) struct Preview;

impl Column for Preview {}

/// The store's hold on a file's objects, until `unload_file`.
#[derive(Clone)]
pub(crate) struct KeepAlive {
    pub(crate) _guard: Root,
    /// Only references from other files asked for them, so a load may take them over.
    pub(crate) is_unclaimed: bool,
}

/// The properties of a class whose types are unknown, each with its position.
pub(crate) type UnknownProperties = Vec<(usize, PropertyEntry)>;

#[derive(Clone)]
pub(crate) enum FiledClass {
    Defined(Class, UnknownProperties),
    /// A copy of a class that code or another file has defined, so that the file loads without them.
    Shared(Class),
    /// A class whose parent is unknown, as it is written.
    Kept(Box<ClassEntry>),
}

#[derive(Clone)]
pub(crate) struct FiledTemplate {
    template: Obj,
    /// `None` while the collector may take the file's definitions.
    guard: Option<Root>,
    pub(crate) name: String,
    /// Its name in the store when it was filed, which has a number if `name` was taken there.
    pub(crate) stored_as: ObjectName,
}

impl FiledTemplate {
    pub(crate) fn new(objects: &mut Objects, template: Obj, name: String) -> FiledTemplate {
        let stored_as = tree::name(objects, template).unwrap_or_default().into();
        FiledTemplate { template, guard: Some(template.root(objects)), name, stored_as }
    }

    /// The same template, to which its file now gives that name.
    pub(crate) fn named(&self, name: String) -> FiledTemplate {
        FiledTemplate { name, ..self.clone() }
    }

    pub(crate) fn handle(&self) -> Obj {
        self.template
    }

    /// Its name in a file that is saved now, unless it is gone.
    pub(crate) fn current_name(&self, objects: &Objects) -> Option<String> {
        let name = objects.object_name(self.handle())?;
        Some(if name == self.stored_as { self.name.clone() } else { name.to_string() })
    }
}

impl FiledClass {
    pub(crate) fn name(&self) -> String {
        match self {
            FiledClass::Defined(class, _) | FiledClass::Shared(class) => class.to_string(),
            FiledClass::Kept(entry) => crate::document::qualified(&entry.name),
        }
    }

    /// The class that a save writes, unless it writes an entry that was kept.
    pub(crate) fn written_from(&self) -> Option<Class> {
        if let FiledClass::Shared(class) = self { Some(*class) } else { self.class() }
    }

    /// The class, if it is the file's own.
    pub(crate) fn class(&self) -> Option<Class> {
        if let FiledClass::Defined(class, _) = self { Some(*class) } else { None }
    }
}

impl Record {
    /// The template with that name or alias.
    pub(crate) fn template(&self, objects: &Objects, name: &str) -> Option<Obj> {
        let live = || self.templates.iter().filter(|filed| filed.handle().is_valid(objects));
        let is_alias = |filed: &&FiledTemplate| {
            tree::declared_aliases(objects, filed.handle()).iter().any(|alias| alias == name)
        };
        let listed = self.template_positions.by_name.get(name).map(|&at| &self.templates[at]);
        let named = listed.filter(|filed| filed.handle().is_valid(objects));
        let named = named.or_else(|| live().find(|filed| filed.name == name));
        named.or_else(|| live().find(is_alias)).map(FiledTemplate::handle)
    }

    /// The name under which the file was loaded or saved with that template.
    pub(crate) fn template_name(&self, template: Obj) -> Option<&str> {
        self.template_positions.by_handle.get(&template).map(|&at| &*self.templates[at].name)
    }

    /// Its templates and the CDOs of its own classes, unless they are gone.
    pub(crate) fn definitions(&self, objects: &Objects) -> impl Iterator<Item = Obj> {
        let classes = self.classes.iter().filter_map(FiledClass::class);
        let cdos = classes.filter_map(|class| class.info(objects)?.existing_cdo());
        cdos.chain(self.templates.iter().map(FiledTemplate::handle))
            .filter(|top| top.is_valid(objects))
    }

    fn index_templates(&mut self) {
        let listed = || self.templates.iter().enumerate().rev();
        self.template_positions = TemplatePositions {
            by_handle: listed().map(|(at, filed)| (filed.handle(), at)).collect(),
            by_name: listed().map(|(at, filed)| (filed.name.clone(), at)).collect(),
        };
    }

    /// False if an undo or a destruction has taken away something that the file defines.
    fn has_definitions(&self, objects: &Objects) -> bool {
        let (classes, templates) = self.gone(objects);
        classes.iter().all(|class| self.left_out.0.contains(class))
            && templates.iter().all(|template| self.left_out.1.contains(template))
    }

    /// The listed classes and templates that the store no longer has.
    pub(crate) fn gone(&self, objects: &Objects) -> (Vec<Class>, Vec<Obj>) {
        let classes = self.classes.iter().filter_map(FiledClass::class);
        let templates = self.templates.iter().map(FiledTemplate::handle);
        (
            classes.filter(|class| class.info(objects).is_none()).collect(),
            templates.filter(|template| !template.is_valid(objects)).collect(),
        )
    }
}

impl Default for Registry {
    fn default() -> Self {
        let (types, records, homes, class_homes, next_sweep, users) = Default::default();
        let source = Arc::new(Folder::default());
        Registry { source, types, records, homes, class_homes, next_sweep, users }
    }
}

impl Resource for Registry {
    /// A template or a root stays in its file when an object of another native class replaces it.
    fn objects_replaced(objects: &mut Objects, replaced: &[(Obj, Obj)]) {
        let mut registry = std::mem::take(Registry::of_mut(objects));
        let heirs: HashMap<Obj, Obj> = replaced.iter().copied().collect();
        for (old, new) in replaced {
            if let Some(home) = registry.homes.remove(old) {
                registry.homes.insert(*new, home);
            }
        }
        for record in registry.records.values_mut() {
            // The guard of its `keep_alive` keeps the heir too.
            record.root = heirs.get(&record.root).copied().unwrap_or(record.root);
            for (root, _) in &mut record.roots {
                *root = heirs.get(root).copied().unwrap_or(*root);
            }
            for (at, filed) in record.templates.iter_mut().enumerate() {
                if let Some(heir) = heirs.get(&filed.handle()) {
                    (filed.template, filed.guard) = (*heir, Some(heir.root(objects)));
                    record.template_positions.by_handle.insert(*heir, at);
                }
            }
        }
        *Registry::of_mut(objects) = registry;
    }

    fn before_collection(objects: &mut Objects) {
        Registry::release_unloaded(objects);
    }

    fn after_collection(objects: &mut Objects) {
        Registry::forget_unused(objects);
    }

    fn resolve_soft(objects: &Objects, path: &str, origin: Obj) -> Option<Obj> {
        find_from(objects, path, origin)
    }
}

impl Registry {
    pub(crate) fn of(objects: &Objects) -> &Registry {
        static UNUSED: LazyLock<Registry> = LazyLock::new(Registry::default);
        objects.resource().unwrap_or(&UNUSED)
    }

    pub(crate) fn of_mut(objects: &mut Objects) -> &mut Registry {
        objects.resource_mut()
    }

    pub(crate) fn record(&self, path: &str) -> Option<&Record> {
        self.records.get(&identity(path))
    }

    /// Checks a path that a file names. It may lead to any file that the program has loaded.
    pub(crate) fn check_named(&self, path: &str) -> Result<(), String> {
        self.record(path).map_or_else(|| paths::check_named(&*self.source, path), |_| Ok(()))
    }

    /// The record of a file whose objects, classes and templates are all in the store.
    pub(crate) fn whole_record(&self, objects: &Objects, path: &str) -> Option<&Record> {
        self.record(path)
            .filter(|record| record.root.is_valid(objects) && record.has_definitions(objects))
    }

    /// The root that references to the file lead to, unless each of its trees is gone or taken out.
    pub(crate) fn present_root(&self, objects: &Objects, path: &str) -> Option<Obj> {
        let record = self.record(path)?;
        let mut roots = [record.root].into_iter().chain(record.roots.iter().map(|&(root, _)| root));
        roots.find(|&root| root.is_valid(objects) && Remembered::of(objects, root).is_none())
    }

    /// Destroys the objects that the store has of the file of `root` only because something refers
    /// to them, so that those references can lead into `root`.
    pub(crate) fn replace_preview(objects: &mut Objects, root: Obj) {
        let path = Registry::of(objects).home(root).map(|record| record.path.clone());
        let old = Registry::of(objects).home(root).map(|record| record.root).unwrap_or_default();
        let is_preview = objects.column::<Preview>(old).is_some() && objects.outer(old).is_none();
        if let Some(record) = path.and_then(|path| Registry::of_mut(objects).record_mut(&path))
            && record.root != root
            && record.keep_alive.take_if(|keep| keep.is_unclaimed || is_preview).is_some()
        {
            std::mem::replace(&mut record.root, root).destroy(objects);
        }
    }

    /// For each pair, the second object has got the content of the first, which a restore has loaded.
    pub(crate) fn follow(objects: &mut Objects, twins: &[(Obj, Obj)]) {
        let is_root = |(staged, _): &&(Obj, Obj)| Registry::of(objects).home(*staged).is_some();
        let roots = Vec::from_iter(twins.iter().filter(is_root).copied());
        for &(staged, kept) in &roots {
            let path = Registry::of(objects).home(staged).map(|record| record.path.clone());
            if let Some(record) = path.and_then(|path| Registry::of_mut(objects).record_mut(&path))
            {
                record.roots.retain(|&(root, _)| root != kept);
                record.seen.roots.retain(|&(root, _)| root != kept);
                record
                    .seen
                    .roots
                    .iter_mut()
                    .filter(|(root, _)| *root == staged)
                    .for_each(|(root, _)| *root = kept);
            }
        }
        Registry::objects_replaced(objects, &roots);
    }

    pub(crate) fn record_or_new(&self, path: &str) -> Record {
        self.record(path)
            .cloned()
            .unwrap_or_else(|| Record { path: path.into(), ..Record::default() })
    }

    pub(crate) fn record_mut(&mut self, path: &str) -> Option<&mut Record> {
        self.records.get_mut(&identity(path))
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values()
    }

    pub(crate) fn has_filed_definitions(&self) -> bool {
        self.records().any(|record| !record.classes.is_empty() || !record.templates.is_empty())
    }

    /// The file of a root or of a whole template.
    #[inline]
    pub(crate) fn home(&self, object: Obj) -> Option<&Record> {
        self.records.get(self.homes.get(&object)?)
    }

    pub(crate) fn class_home(&self, class: Class) -> Option<&Record> {
        self.records.get(self.class_homes.get(&class)?)
    }

    /// Forgets the files of the classes that an undo has taken away, so that others can define them.
    pub(crate) fn forget_gone_classes(objects: &mut Objects) {
        let mut homes = std::mem::take(&mut Registry::of_mut(objects).class_homes);
        homes.retain(|&class, _| objects.class_info(class).is_some());
        Registry::of_mut(objects).class_homes = homes;
    }

    /// Takes the classes that a load has defined for `record` from the files that they have left.
    pub(crate) fn take_over_classes(objects: &mut Objects, record: &Record) {
        let (Registry { records, class_homes, .. }, key) =
            (Registry::of_mut(objects), identity(&record.path));
        let mut taken: HashMap<String, HashSet<Class>> = HashMap::default();
        for class in record.classes.iter().filter_map(FiledClass::class) {
            if let Some(home) = class_homes.get_mut(&class).filter(|home| **home != key) {
                taken.entry(std::mem::replace(home, key.clone())).or_default().insert(class);
            }
        }
        for (home, classes) in taken {
            if let Some(left) = records.get_mut(&home) {
                left.classes
                    .retain(|filed| filed.class().is_none_or(|class| !classes.contains(&class)));
            }
        }
    }

    /// Replaces a file's record. The file becomes the home of `root` and of the classes and templates
    /// that it lists, except for those that have one.
    pub(crate) fn insert(objects: &mut Objects, mut record: Record, root: Obj) {
        record.index_templates();
        // A collection may be under way, which does not know of the new tree's ties.
        record.guard_templates(objects);
        record.roots.retain(|(root, _)| root.is_valid(objects));
        if !root.is_null() && record.roots.iter().all(|&(other, _)| other != root) {
            record.roots.push((root, tree::relocations(objects)));
        }
        let mut registry = std::mem::take(Registry::of_mut(objects));
        if registry.homes.len() >= registry.next_sweep {
            let is_listed = |object, key: &str| {
                registry.records.get(key).and_then(|record| record.template_name(object)).is_some()
            };
            registry
                .homes
                .retain(|&object, key| object.is_valid(objects) || is_listed(object, key));
            registry.next_sweep = 2 * registry.homes.len() + 64;
        }
        let key = paths::identity(&record.path);
        if let Some(old) = registry.records.remove(&key) {
            // A class keeps its file, since it stays defined and the file may get it back.
            old.templates.iter().for_each(|filed| _ = registry.homes.remove(&filed.handle()));
        }
        let templates = record.templates.iter().map(FiledTemplate::handle);
        for object in templates.chain([root]).filter(|object| !object.is_null()) {
            registry.homes.entry(object).or_insert_with(|| key.clone());
        }
        for class in record.classes.iter().filter_map(FiledClass::class) {
            registry.class_homes.entry(class).or_insert_with(|| key.clone());
        }
        registry.records.insert(key, record);
        *Registry::of_mut(objects) = registry;
    }
}
