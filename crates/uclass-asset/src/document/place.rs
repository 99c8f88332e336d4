//! Naming a place in a document.

use std::fmt;

/// One step towards a place in a document. `objects`, `Tower`, `values`, `range` lead to a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A key as the text format has it, but without the `_` that escapes a keyword.
    Name(String),
    /// A position in a list.
    Index(usize),
}

pub(crate) type Keys = Vec<Key>;

pub(crate) fn keys(names: &[&str]) -> Keys {
    names.iter().map(|&name| Key::Name(name.into())).collect()
}

/// Where an entry is in a document. It displays as messages name the entry, such as `` `Tower/Gun` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPath {
    /// The table of the text format that the first name is in.
    section: &'static str,
    names: Vec<String>,
}

impl EntryPath {
    /// The file's root, whose subobjects are the file's objects.
    pub fn root() -> EntryPath {
        EntryPath { section: "objects", names: Vec::new() }
    }

    /// The template of that name.
    pub fn template(name: impl Into<String>) -> EntryPath {
        EntryPath { section: "templates", names: vec![name.into()] }
    }

    /// The class that the file calls so, with its defaults.
    pub fn class(name: impl Into<String>) -> EntryPath {
        EntryPath { section: "classes", names: vec![name.into()] }
    }

    /// The subobject of that name inside this entry.
    #[must_use]
    pub fn subobject(mut self, name: impl Into<String>) -> EntryPath {
        self.names.push(name.into());
        self
    }

    /// The keys that lead to the entry.
    pub fn keys(&self) -> Vec<Key> {
        let steps = self.names.iter().flat_map(|name| ["subobjects", name]).skip(1);
        let section = if self.names.is_empty() { "root" } else { self.section };
        [section].into_iter().chain(steps).map(|key| Key::Name(key.into())).collect()
    }

    /// The keys that lead to one of the entry's values, given by its property and its members.
    pub fn value_keys(&self, property: &[&str]) -> Vec<Key> {
        let is_class = self.section == "classes" && self.names.len() == 1;
        [self.keys(), keys(&[if is_class { "defaults" } else { "values" }]), keys(property)]
            .concat()
    }
}

impl fmt::Display for EntryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.names.is_empty() {
            f.write_str("the root")
        } else {
            write!(f, "`{}`", self.names.join("/"))
        }
    }
}
