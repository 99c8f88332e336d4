//! The list of the classes and templates that the files of a load define.

use std::cell::Cell;

use uclass_core::Obj;

use super::files::{Entry, File, Files};
use crate::ClassEntry;
use crate::document::qualified;
use crate::hash::HashMap;

#[derive(Default)]
pub(super) struct Definitions {
    /// By file, and there the classes and then the templates.
    pub(super) all: Vec<Definition>,
    /// By qualified name, short name and alias.
    classes: HashMap<String, Vec<usize>>,
    /// By the index of the file, and by name or alias.
    templates: HashMap<(usize, String), usize>,
}

pub(super) struct Definition {
    pub(super) index: usize,
    /// The index of its file.
    pub(super) file: usize,
    node: usize,
    /// Its position among the file's classes. `None` for a template.
    class: Option<usize>,
    pub(super) name: String,
    pub(super) state: Cell<State>,
    /// The length of the longest chain of definitions that it is made from.
    pub(super) depth: Cell<usize>,
    /// The template or the CDO, once it is there. In a reload it is there from the start.
    pub(super) template: Cell<Obj>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Unseen,
    /// The definitions that it is made from are being put in order.
    Visiting,
    /// It has its place in the order.
    Due,
    Done,
    /// Its fault has been reported, or that of something that it is made from.
    Failed,
}

impl Definition {
    /// That of the template, or of the class's defaults.
    pub(super) fn entry<'f>(&self, files: &'f Files) -> Entry<'f> {
        files.all[self.file].entry(self.node)
    }

    pub(super) fn is_class(&self) -> bool {
        self.class.is_some()
    }

    pub(super) fn class<'f>(&self, files: &'f Files) -> Option<&'f ClassEntry> {
        Some(&files.all[self.file].packed().classes[self.class?].0)
    }
}

impl Definitions {
    pub(super) fn new(files: &Files) -> Self {
        let mut list = Definitions::default();
        for file in &files.all {
            for (position, (class, node)) in file.packed().classes.iter().enumerate() {
                let full = qualified(&class.name);
                let (package, short) = full.rsplit_once('.').unwrap_or_default();
                let spellings = |alias: &String| [alias.clone(), format!("{package}.{alias}")];
                for name in
                    class.aliases.iter().flat_map(spellings).chain([short.into(), full.clone()])
                {
                    list.classes.entry(name).or_default().push(list.all.len());
                }
                list.add(file.entry(*node), Some(position), class.name.clone());
            }
            for &node in &file.packed().templates {
                let (entry, name) = (file.entry(node), file.packed().name(node));
                for alias in &entry.details().aliases {
                    list.templates.entry((file.index, alias.clone())).or_insert(list.all.len());
                }
                list.templates.insert((file.index, name.clone()), list.all.len());
                list.add(entry, None, name);
            }
        }
        list
    }

    fn add(&mut self, Entry { file, node }: Entry, class: Option<usize>, name: String) {
        let (index, (state, depth, template)) = (self.all.len(), Default::default());
        self.all.push(Definition {
            index,
            file: file.index,
            node,
            class,
            name,
            state,
            depth,
            template,
        });
    }

    pub(super) fn of_file(&self, file: &File) -> &[Definition] {
        let start = |index| self.all.partition_point(|other| other.file < index);
        &self.all[start(file.index)..start(file.index + 1)]
    }

    pub(super) fn classes_named(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        self.classes.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    pub(super) fn template_named(&self, file: &File, name: &str) -> Option<&Definition> {
        self.templates.get(&(file.index, name.into())).map(|&index| &self.all[index])
    }
}
