//! The keys of the format, and how the names in values keep clear of them.

use std::borrow::Cow;

/// The version of the format that is the newest to be read.
pub(crate) const FORMAT: i64 = crate::limits::FORMAT_VERSION as i64;

pub(super) const FILE_KEYS: &[&str] =
    &["format", "imports", "classes", "templates", "root", "objects", "moved", "save_game"];

pub(super) const CLASS_KEYS: &[&str] = &[
    "parent",
    "script",
    "doc",
    "abstract",
    "copy",
    "aliases",
    "attributes",
    "removed",
    "order",
    "versions",
    "properties",
    "defaults",
    "subobjects",
];

pub(super) const OBJECT_KEYS: &[&str] = &[
    "class",
    "template",
    "stand_in",
    "from",
    "loose",
    "aliases",
    "removed",
    "order",
    "versions",
    "values",
    "subobjects",
];

/// A property also has a key for each flag.
pub(super) const PROPERTY_KEYS: &[&str] =
    &["type", "default", "doc", "category", "range", "aliases", "attributes"];

/// What a place in a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    File,
    Format,
    Classes,
    Class,
    /// Templates, objects or subobjects by name.
    Objects,
    Object,
    Root,
    Properties,
    Property,
    Versions,
    ClassName,
    Template,
    /// Properties by name.
    Values,
    /// A value, or a part of one.
    Data,
    /// Any other key of the format.
    Setting,
}

impl Role {
    /// The role of what lies under `key`.
    pub(super) fn of(self, key: &str) -> Role {
        use Role::*;
        match (self, key) {
            (File, "format") => Format,
            (File, "classes") => Classes,
            (File, "templates" | "objects") | (Class | Object, "subobjects") => Objects,
            (File, "root") => Root,
            (File, "moved" | "save_game") | (Class, "defaults") | (Object | Root, "values") => {
                Values
            }
            (Classes, _) => Class,
            (Objects, _) => Object,
            (Class, "properties") => Properties,
            (Class | Object | Root, "versions") => Versions,
            (Class, "parent") | (Object | Root, "class") => ClassName,
            (Object | Root, "template") => Template,
            (Properties, _) => Property,
            (Property, "default" | "range") | (Values | Data, _) => Data,
            _ => Setting,
        }
    }

    /// Whether the order of its keys is part of the document.
    pub(super) fn is_ordered(self) -> bool {
        matches!(self, Role::Classes | Role::Objects | Role::Properties)
    }
}

fn resembles_keyword(name: &str) -> bool {
    matches!(name.trim_start_matches('_'), "ref" | "none")
}

/// The key of the property or member `name`.
pub(crate) fn escape(name: &str) -> Cow<'_, str> {
    if resembles_keyword(name) { format!("_{name}").into() } else { name.into() }
}

/// The property or member that `key` names, unless it is a keyword.
pub(super) fn unescape(key: &str) -> Option<&str> {
    if resembles_keyword(key) { key.strip_prefix('_') } else { Some(key) }
}
