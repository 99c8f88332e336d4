//! Finding what one side has begun to refer to, which the other must not have deleted.

use std::collections::BTreeSet;

use super::entries::Entry;
use crate::document::qualified;
use crate::hash::{HashMap, HashSet};
use crate::{Data, Document, ObjectEntry, Reference};

/// What one side needs of its own file, by paths from the file's top.
pub(super) struct Needs {
    /// For each new target and its outers, an entry that refers to it.
    referrers: HashMap<String, String>,
    /// The former paths from which its `moved` leads on.
    moved: HashSet<String>,
}

impl Needs {
    pub(super) fn new(side: &Document, base: &Document) -> Needs {
        let mut referrers = HashMap::default();
        for (referrer, target) in Mentions::of(side).difference(&Mentions::of(base)) {
            let ends = target.match_indices('/').map(|(at, _)| at).chain([target.len()]);
            for end in ends {
                referrers.entry(target[..end].into()).or_insert_with(|| referrer.clone());
            }
        }
        let moved = side.moved.keys().map(|former| from_top("/objects", former)).collect();
        Needs { referrers, moved }
    }

    pub(super) fn referrer(&self, target: &str) -> Option<&str> {
        self.referrers.get(target).map(String::as_str)
    }

    pub(super) fn has_moved(&self, former: &str) -> bool {
        self.moved.contains(former)
    }
}

fn from_top(scope: &str, path: &str) -> String {
    if path.starts_with('/') { path.into() } else { format!("{scope}/{path}") }
}

/// Each entry of a document with each thing in the same file that it names.
#[derive(Default)]
struct Mentions(BTreeSet<(String, String)>);

impl Mentions {
    fn of(document: &Document) -> BTreeSet<(String, String)> {
        let mut mentions = Mentions::default();
        for class in &document.classes {
            let path = class.path("/classes");
            mentions.class(&path, &class.parent);
            let defaults = class.properties.iter().flat_map(|property| &property.default);
            defaults.for_each(|default| mentions.value(&path, &path, default));
            mentions.object(&path, &path, &class.defaults);
        }
        for template in &document.templates {
            let path = template.path("/templates");
            mentions.object(&path, &path, template);
        }
        mentions.object("/objects", "/objects", &document.root);
        mentions.0
    }

    /// The entry's relative paths start at `scope`.
    fn object(&mut self, scope: &str, path: &str, entry: &ObjectEntry) {
        entry.class.iter().for_each(|class| self.class(path, class));
        entry.template.iter().for_each(|template| self.reference("/templates", path, template));
        entry.values.values().for_each(|value| self.value(scope, path, value));
        entry.subobjects.iter().for_each(|inner| self.object(scope, &inner.path(path), inner));
    }

    fn value(&mut self, scope: &str, path: &str, value: &Data) {
        match value {
            Data::Ref(target) => self.reference(scope, path, target),
            // A save writes a class with its package.
            Data::Text(text) if text.contains('.') => self.class(path, text),
            Data::List(items) => items.iter().for_each(|item| self.value(scope, path, item)),
            Data::Table(members) => {
                members.values().for_each(|inner| self.value(scope, path, inner))
            }
            _ => {}
        }
    }

    fn reference(&mut self, scope: &str, path: &str, target: &Reference) {
        if target.file.is_none() {
            self.0.insert((path.into(), from_top(scope, &target.path)));
        }
    }

    fn class(&mut self, path: &str, class: &str) {
        self.0.insert((path.into(), from_top("/classes", &qualified(class))));
    }
}
