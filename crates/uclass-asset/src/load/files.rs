//! The files of one load, and the entries in them.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::sync::LazyLock;

use uclass_core::{Name, Obj, ObjectName, Objects};

use super::gaps::{Gap, Gaps, Policy};
use super::gather::ParsedFile;
use super::hints::NearbyDefinitions;
use crate::absent::Locator;
use crate::binary::{NameCode, Packed};
use crate::document::EntryPath;
use crate::hash::HashMap;
use crate::registry::{Record, Registry};
use crate::tree;
use crate::{ObjectEntry, Reference, paths};

pub(super) struct Files {
    /// Each after those that it needs, unless they need each other. The requested one is the last.
    pub(super) all: Vec<File>,
    by_identity: HashMap<String, usize>,
    /// Finds the objects of the files that a reference does not load.
    pub(super) locator: Locator,
    /// In a packed tree, what its parts refer to outside it.
    pub(super) links: Vec<Obj>,
    /// In a restore, the objects that a patch has moved, by the outer and the name that they had.
    pub(super) forwarded: RefCell<HashMap<(Obj, ObjectName), Obj>>,
    /// Read when a class or a template is first missed.
    nearby: OnceCell<NearbyDefinitions>,
}

pub(super) struct File {
    pub(super) index: usize,
    pub(super) parsed: ParsedFile,
    pub(super) identity: String,
    /// The identities of the other files that it imports.
    pub(super) imports: BTreeSet<String>,
    pub(super) gaps: Gaps,
    pub(super) is_requested: bool,
    /// Its classes and templates are defined again, and its objects are left alone.
    pub(super) is_reloaded: bool,
    /// Null until the file's objects are there.
    pub(super) root: Cell<Obj>,
    /// This load has made `root`.
    pub(super) is_new: Cell<bool>,
    /// Each of the file's strings as a name without a number, and with one.
    names: Vec<[OnceCell<ObjectName>; 2]>,
}

/// What a file says of one object, template or class default object.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) file: &'a File,
    pub(super) node: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Load,
    /// Defines again what the requested file has defined before.
    Reload,
}

impl Files {
    pub(super) fn new(parsed: Vec<ParsedFile>, mode: Mode, policy: &Policy) -> Files {
        let by_identity = parsed.iter().map(|file| paths::identity(&file.path)).zip(0..).collect();
        let last = parsed.len() - 1;
        let all = parsed.into_iter().enumerate().map(|(index, parsed)| File {
            index,
            identity: paths::identity(&parsed.path),
            imports: imports_of(&parsed),
            gaps: Gaps::new(policy.clone(), parsed.missing.iter().cloned().map(Gap::File)),
            is_requested: index == last,
            is_reloaded: index == last && mode == Mode::Reload,
            root: Cell::default(),
            is_new: Cell::new(false),
            names: vec![Default::default(); parsed.packed.string_count()],
            parsed,
        });
        Files {
            all: all.collect(),
            by_identity,
            locator: Locator::default(),
            links: Vec::new(),
            forwarded: RefCell::default(),
            nearby: OnceCell::new(),
        }
    }

    /// What `file` could import, if it is worth finding out.
    pub(super) fn nearby(&self, objects: &Objects, file: &File) -> Option<&NearbyDefinitions> {
        let search = || NearbyDefinitions::around(objects, file);
        NearbyDefinitions::can_help(file).then(|| self.nearby.get_or_init(search))
    }

    pub(super) fn find(&self, path: &str) -> Option<&File> {
        self.by_identity.get(&paths::identity(path)).map(|&index| &self.all[index])
    }
}

fn imports_of(file @ ParsedFile { path, packed, .. }: &ParsedFile) -> BTreeSet<String> {
    let imports = packed.imports.iter().map(|import| file.resolve(import));
    let others = imports.filter(|import| !paths::is_same_file(import, path));
    others.map(|import| paths::identity(&import)).collect()
}

impl File {
    /// It is what a loaded file said before, and its classes and templates are those of the store.
    pub(super) fn is_former(&self) -> bool {
        matches!(self.gaps.policy(), Policy::Repeat(_))
    }

    #[inline]
    pub(super) fn packed(&self) -> &Packed {
        &self.parsed.packed
    }

    /// Node 0 is the file's root.
    #[inline]
    pub(super) fn entry(&self, node: usize) -> Entry<'_> {
        Entry { file: self, node }
    }

    /// The path, from the source's root, of the file that this one calls `written`.
    pub(super) fn resolve(&self, written: &str) -> String {
        self.parsed.resolve(written)
    }

    /// Makes the reference's file a path from the source's root, so that it can be saved elsewhere.
    pub(super) fn rebase(&self, reference: &mut Reference) {
        reference.file = reference.file.take().map(|written| self.resolve(&written));
    }

    /// What the store remembers from earlier loads and saves of the file.
    pub(super) fn record<'o>(&self, objects: &'o Objects) -> Option<&'o Record> {
        Registry::of(objects).record(&self.parsed.path)
    }

    /// What its root is called, unless that is taken.
    pub(super) fn root_name(&self) -> &str {
        let stem = paths::stem(&self.parsed.path);
        if stem.is_empty() || stem.starts_with("Default_") { "File" } else { stem }
    }

    pub(super) fn awaits_objects(&self) -> bool {
        self.root.get().is_null() && !self.is_reloaded && !self.parsed.is_apart
    }

    /// The name is lent: whatever outlasts the load keeps an `ObjectName`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn name(&self, NameCode { stem, suffix }: NameCode) -> Name {
        let known = &self.names[stem as usize][usize::from(suffix != 0)];
        let name = known.get().unwrap_or_else(|| self.intern(stem, suffix != 0));
        let name = tree::lend(name);
        if suffix == 0 { name } else { name.with_number(suffix - 1) }
    }

    #[cold]
    fn intern(&self, stem: u32, is_numbered: bool) -> &ObjectName {
        let text = self.packed().string(stem);
        let name = || if is_numbered { format!("{text}_0").into() } else { text.into() };
        self.names[stem as usize][usize::from(is_numbered)].get_or_init(name)
    }
}

impl<'a> Entry<'a> {
    #[inline]
    pub(super) fn packed(self) -> &'a Packed {
        self.file.packed()
    }

    #[inline]
    pub(super) fn name(self) -> Name {
        self.file.name(self.packed().nodes[self.node].name)
    }

    pub(super) fn path(self) -> EntryPath {
        self.packed().path(self.node)
    }

    /// The number of the string that names its class.
    #[inline]
    pub(super) fn class(self) -> Option<u32> {
        self.packed().nodes[self.node].class
    }

    /// All that it says besides its name, class, values and subobjects.
    #[inline]
    pub(super) fn details(self) -> &'a ObjectEntry {
        static NONE: LazyLock<ObjectEntry> = LazyLock::new(ObjectEntry::default);
        self.packed().nodes[self.node].details.as_deref().unwrap_or_else(|| &NONE)
    }

    #[inline]
    pub(super) fn children(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        self.packed().children(self.node).map(|node| self.file.entry(node))
    }

    /// The entry and all that are inside it, outers first.
    #[inline]
    pub(super) fn tree(self) -> impl Iterator<Item = Entry<'a>> {
        self.packed().tree(self.node).map(|node| self.file.entry(node))
    }
}
