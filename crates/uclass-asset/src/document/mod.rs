//! What a file says, in a form that needs no class to be known.

mod check;
mod data;
mod place;
mod references;

use std::collections::BTreeMap;

pub(crate) use data::shortest;
pub use data::{Data, Reference, Values};
pub use place::{EntryPath, Key};
pub(crate) use place::{Keys, keys};
use uclass_core::PropertyFlags;

/// The content of a file, whatever its format.
///
/// It holds names and untyped [`Data`], so a tool can read, change and convert a file without the
/// game's classes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// The files to load first, for their classes and templates. Paths start at this file's folder.
    pub imports: Vec<String>,
    /// The classes that the file defines.
    pub classes: Vec<ClassEntry>,
    /// The templates that the file defines.
    pub templates: Vec<ObjectEntry>,
    /// The object that stands for the file, such as a level. It has no name, and its subobjects are
    /// the file's objects.
    pub root: ObjectEntry,
    /// The objects that have moved to another outer or another file, by the paths that they had.
    pub moved: BTreeMap<String, Reference>,
    /// In a save game, the engine's state, such as timers. `None` in any other file.
    pub save_game: Option<Values>,
}

impl Document {
    /// The oldest version of the formats that can hold it.
    pub(crate) fn format(&self) -> u32 {
        let mut keys = self.save_game.iter().flat_map(|state| state.keys());
        let is_plain =
            self.moved.is_empty() && !self.classes.iter().any(|class| class.needs_format_2());
        if is_plain && keys.all(|key| is_save_key_of_format_1(key)) { 1 } else { 2 }
    }
}

/// Whether the `save_game` table could have the key in format 1.
pub(crate) fn is_save_key_of_format_1(key: &str) -> bool {
    matches!(key, "files" | "moved" | "numbering" | "world")
}

/// An object, as the ways in which it differs from its archetype.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ObjectEntry {
    /// Its name within its outer.
    pub name: String,
    /// The class to make it from. An entry with neither this nor a template changes a subobject that
    /// its outer has already.
    pub class: Option<String>,
    /// The template to make it from. A path that does not start with `/` starts at the templates.
    pub template: Option<Reference>,
    /// The class of the placeholder to make if its own class is unknown.
    pub stand_in: Option<String>,
    /// For an inherited subobject with a name of its own, the name that it has in the archetype.
    pub from: Option<String>,
    /// Whether it merely lies inside its outer, which does not own it.
    pub is_loose: bool,
    /// Its former names, which references and save games can still use.
    pub aliases: Vec<String>,
    /// The inherited subobjects that it lacks.
    pub removed: Vec<String>,
    /// The order of all its subobjects, unless the inherited ones come first and then the listed ones.
    pub order: Vec<String>,
    /// The version of each class that the values were written for. One that is not listed is at zero.
    pub versions: BTreeMap<String, u32>,
    /// Its overrides.
    pub values: Values,
    /// The subobjects that it adds or changes, in order.
    pub subobjects: Vec<ObjectEntry>,
}

impl ObjectEntry {
    /// An entry that says nothing but its name.
    pub fn new(name: impl Into<String>) -> Self {
        ObjectEntry { name: name.into(), ..Self::default() }
    }
}

/// A class that is defined in data.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClassEntry {
    /// `package.Class`, or just `Class` for one in the package `game`.
    pub name: String,
    /// The class that it derives from.
    pub parent: String,
    /// Its description.
    pub doc: String,
    /// The file that has its behaviour, by a path from this file's folder.
    pub script: Option<String>,
    /// Whether only its subclasses can have instances.
    pub is_abstract: bool,
    /// Whether it is a copy of a class that code defines, of which other files may have copies too.
    pub is_copy: bool,
    /// Its former names.
    pub aliases: Vec<String>,
    /// Its options for other crates, such as `replicated`.
    pub attributes: Vec<String>,
    /// The properties that it adds, in order.
    pub properties: Vec<PropertyEntry>,
    /// How its defaults differ from its parent's: `values`, `subobjects`, `removed`, `order` and
    /// `versions`.
    pub defaults: ObjectEntry,
}

impl ClassEntry {
    pub(crate) fn needs_format_2(&self) -> bool {
        let has_attributes = self.properties.iter().any(|property| !property.attributes.is_empty());
        self.is_copy || self.script.is_some() || !self.attributes.is_empty() || has_attributes
    }
}

/// A property that a [`ClassEntry`] adds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PropertyEntry {
    /// Its name.
    pub name: String,
    /// Its Rust type, such as `f32` or `Vec<Name>`.
    pub ty: String,
    /// Its default, unless that is the type's.
    pub default: Option<Data>,
    /// The flags that `#[uproperty(..)]` would give it.
    pub flags: PropertyFlags,
    /// Its description.
    pub doc: String,
    /// The heading under which an editor shows it, or an empty string.
    pub category: String,
    /// The least and the greatest value that an editor offers.
    pub range: Option<(f64, f64)>,
    /// Its former names.
    pub aliases: Vec<String>,
    /// Its options for other crates, such as `replicated(owner_only)`.
    pub attributes: Vec<String>,
}

/// Bounds compare as [`Data`] does, so that an entry with a NaN still equals itself.
impl PartialEq for PropertyEntry {
    fn eq(&self, other: &PropertyEntry) -> bool {
        fn key(entry: &PropertyEntry) -> impl PartialEq {
            let PropertyEntry {
                name,
                ty,
                default,
                flags,
                doc,
                category,
                range,
                aliases,
                attributes,
            } = entry;
            let bounds = range.map(|(least, greatest)| [least, greatest].map(Data::Float));
            (name, ty, default, flags, doc, category, bounds, aliases, attributes)
        }
        key(self) == key(other)
    }
}

/// Each flag of a property with its key in a file. The position is its bit in the binary format.
pub(crate) const FLAG_KEYS: [(&str, PropertyFlags); 8] = [
    ("config", PropertyFlags::CONFIG),
    ("global_config", PropertyFlags::GLOBAL_CONFIG),
    ("transient", PropertyFlags::TRANSIENT),
    ("duplicate_transient", PropertyFlags::DUPLICATE_TRANSIENT),
    ("save_game", PropertyFlags::SAVE_GAME),
    ("expose_on_spawn", PropertyFlags::EXPOSE_ON_SPAWN),
    ("shared", PropertyFlags::SHARED),
    ("read_only", PropertyFlags::READ_ONLY),
];

/// The package of a class whose entry names none.
pub(crate) const DEFAULT_PACKAGE: &str = "game";

pub(crate) fn qualified(name: &str) -> String {
    if name.contains('.') { name.into() } else { format!("{DEFAULT_PACKAGE}.{name}") }
}

/// A class's name without its package.
pub(crate) fn short_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}
