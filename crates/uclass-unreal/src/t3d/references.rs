//! Finding the object of the file that a value names.

use std::collections::HashSet;

use super::line::Attribute;
use super::outline::{Id, Outline, ROOT};

const SEPARATORS: [char; 2] = ['.', ':'];
/// How many names may come before the file's own in a path.
const MAX_HOME_NAMES: usize = 8;

/// Where the file's objects were when they were exported.
#[derive(Default)]
pub(super) struct Homes {
    /// The paths of their outers, in lower case.
    outers: HashSet<String>,
    /// The map's package, such as `/Game/Maps/Harbour`.
    map: Option<String>,
}

impl Homes {
    pub(super) fn note_container(&mut self, kind: &str, attributes: &[Attribute<'_>]) {
        if kind == "Map" {
            let name = attribute(attributes, "Name").filter(|name| name.starts_with('/'));
            self.map = name.and_then(|name| name.split(SEPARATORS).next()).map(Into::into);
        }
    }

    pub(super) fn note_object(&mut self, attributes: &[Attribute<'_>]) {
        let path = attribute(attributes, "ExportPath").map(|text| unwrap(text).1);
        if let Some((outer, _name)) = path.and_then(|path| path.rsplit_once(SEPARATORS)) {
            self.outers.insert(outer.to_lowercase());
        }
    }

    fn contains(&self, path: &str) -> bool {
        let (package, level) = path.split_once(SEPARATORS).unwrap_or(("", path));
        let level = level.rsplit(SEPARATORS).next().unwrap_or(level);
        let is_this_map = match &self.map {
            _ if !package.starts_with('/') => true,
            Some(map) => map.eq_ignore_ascii_case(package),
            None => self.outers.is_empty(),
        };
        is_this_map
            && ["PersistentLevel", "MyLevel"].iter().any(|name| name.eq_ignore_ascii_case(level))
            || self.outers.contains(&path.to_lowercase())
    }
}

fn attribute<'a>(attributes: &'a [Attribute<'_>], name: &str) -> Option<&'a str> {
    attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
}

/// The class and the path in `Path`, `Class'Path'` or `Class'"Path"'`.
pub(super) fn unwrap(text: &str) -> (Option<&str>, &str) {
    let text = text.trim_matches('"');
    match text.strip_suffix('\'').and_then(|text| text.split_once('\'')) {
        Some((class, path)) => (Some(class), path.trim_matches('"')),
        None => (None, text),
    }
}

/// The `Class` of `/Script/Package.Class`.
pub(super) fn short_name(class: &str) -> &str {
    class.rsplit(['.', ':', '/']).next().unwrap_or(class)
}

impl Outline<'_> {
    /// The object that `text` names in a value of the block `from`, if it is in the file.
    pub(super) fn resolve(&self, from: Id, text: &str) -> Option<Id> {
        let (_, path) = unwrap(text);
        let mut ends = path.match_indices(SEPARATORS).take(MAX_HOME_NAMES).map(|(at, _)| at);
        let from_home =
            |at| self.walk(ROOT, &path[at + 1..]).filter(|_| self.homes.contains(&path[..at]));
        self.resolve_nearby(from, path)
            .or_else(|| self.walk(ROOT, path))
            .or_else(|| ends.find_map(from_home))
            .or_else(|| self.only(path))
    }

    /// The object at `path` inside `from`, or inside an object around it.
    pub(super) fn resolve_nearby(&self, from: Id, path: &str) -> Option<Id> {
        self.outwards(from).find_map(|scope| self.walk(scope, path))
    }

    fn walk(&self, start: Id, path: &str) -> Option<Id> {
        path.split(SEPARATORS).try_fold(start, |outer, name| self.child(outer, name))
    }
}
