//! The layers of INI text, by section and key.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use uclass_core::PropertyInfo;

use super::layering::{Edit, layer, overwriting};
use super::section_name::ClassName;
use super::syntax::{self, EditLine, Operator, Statement};
use super::{IniError, IniValue, lines, redirects};
use crate::excerpt::excerpt;
use crate::{encoding, file, names};

const MAX_FILE_MIB: u64 = 64;

/// Unreal INI files, layered later over earlier.
///
/// [`Objects::load_config`](uclass_core::Objects::load_config) gives its values to the `config`
/// properties of class default objects. It can also be read without any class:
///
/// ```
/// use uclass_unreal::IniConfig;
///
/// let mut config = IniConfig::new();
/// config.add_text("Default.ini", "[Waves]\n+Enemies=Goblin\n+Enemies=Ogre")?;
/// config.add_text("Hard.ini", "[waves]\n-Enemies=Goblin\n+Enemies=Troll")?;
///
/// let enemies = config.section("Waves").and_then(|waves| waves.key("Enemies")).unwrap();
/// let values: Vec<_> = enemies.values().map(|it| (it.text(), it.file(), it.line())).collect();
/// assert_eq!(values, [("Ogre", "Default.ini", 3), ("Troll", "Hard.ini", 3)]);
/// # Ok::<(), uclass_unreal::IniError>(())
/// ```
#[doc(alias = "GConfig", alias = "FConfigFile")]
#[derive(Clone, Debug, Default)]
pub struct IniConfig {
    layers: usize,
    sections: ByName<IniSection>,
    /// The positions of the sections that are for a class.
    pub(super) by_class: HashMap<ClassName, Vec<usize>>,
    /// The positions of the sections that are for one object, by its class.
    pub(super) by_object_class: HashMap<ClassName, Vec<usize>>,
    /// The `*` lines, by the lower-case names of their class and their key.
    object_keys: HashMap<String, HashMap<String, Edit>>,
}

impl IniConfig {
    /// A config with no layers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file as the top layer, as [`add_bytes`](Self::add_bytes) does.
    ///
    /// # Errors
    /// As that, and if the file cannot be read or is larger than 64 MiB.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<(), IniError> {
        let path = path.as_ref();
        let bytes = file::read(path, MAX_FILE_MIB)
            .map_err(|cause| IniError::Unreadable { path: path.into(), cause })?;
        self.add_bytes(&path.to_string_lossy(), &bytes)
    }

    /// Adds UTF-8, or UTF-16 with a byte-order mark, as the top layer, as
    /// [`add_text`](Self::add_text) does.
    ///
    /// # Errors
    /// As that, and for any other encoding.
    pub fn add_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<(), IniError> {
        let text = encoding::decode(bytes)
            .map_err(|error| IniError::malformed(name, error.line, error.reason))?;
        self.add_text(name, &text)
    }

    /// Adds `text` as the top layer, which messages call `name`.
    ///
    /// # Errors
    /// If a line is malformed. The config stays as it was.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<(), IniError> {
        for (name, edits) in parse_layer(self.layers, name, text)? {
            self.add_section(&name, edits);
        }
        self.layers += 1;
        Ok(())
    }

    /// Every section once, empty ones too, in order of first appearance.
    pub fn sections(&self) -> impl ExactSizeIterator<Item = &IniSection> {
        self.sections.items.iter()
    }

    /// The section of that name, ignoring case.
    pub fn section(&self, name: &str) -> Option<&IniSection> {
        self.sections.get(name)
    }

    pub(super) fn section_at(&self, position: usize) -> &IniSection {
        &self.sections.items[position]
    }

    fn add_section(&mut self, name: &str, edits: Vec<Edit>) {
        let (class, object_class) = (ClassName::parse(name), ClassName::of_object(name));
        let next = self.sections.items.len();
        let position = self.sections.find_or_insert(name, || {
            self.by_class.entry(class.clone()).or_default().push(next);
            if let Some(class) = &object_class {
                self.by_object_class.entry(class.clone()).or_default().push(next);
            }
            IniSection { name: name.into(), keys: ByName::default(), by_subject: HashMap::new() }
        });
        let section = &mut self.sections.items[position];
        let rules = self.object_keys.entry(object_class.as_ref().unwrap_or(&class).name.clone());
        let rules = rules.or_default();
        for edit in edits {
            if edit.operator == Operator::KeyObjectsBy {
                rules.insert(edit.key.to_lowercase(), edit.clone());
            } else if object_class.is_some()
                && let Some(rule) = rules.get(&edit.key.to_lowercase())
            {
                let (operator, text) = (Operator::KeyBy, rule.text.clone());
                section.add(Edit { operator, text, ..edit.clone() });
            }
            section.add(edit);
        }
    }
}

/// Each section header of `text`, with the lines under it.
fn parse_layer(layer: usize, name: &str, text: &str) -> Result<Vec<(String, Vec<Edit>)>, IniError> {
    let file = Arc::<str>::from(name);
    let (mut sections, mut is_in_redirects) = (Vec::new(), false);
    for (line, content) in lines::joined(text) {
        let malformed = |reason| IniError::malformed(name, line, reason);
        match syntax::parse(content.map_err(malformed)?.trim()).map_err(malformed)? {
            None => {}
            Some(Statement::Section(name)) => {
                is_in_redirects = redirects::is_section(name);
                sections.push((name.into(), Vec::new()));
            }
            Some(Statement::Edit(EditLine { key, operator, text, bad_index })) => {
                let (_, edits) = sections.last_mut().ok_or_else(|| {
                    malformed(format!("{} comes before any `[Section]`", excerpt(key)))
                })?;
                let text =
                    if is_in_redirects { redirects::mended(text).into() } else { text.into() };
                let (file, key) = (file.clone(), key.into());
                edits.push(Edit { layer, file, line, key, operator, text, bad_index });
            }
        }
    }
    Ok(sections)
}

/// The keys under one section name, from all layers.
#[derive(Clone, Debug)]
pub struct IniSection {
    name: String,
    keys: ByName<IniKey>,
    /// The positions of the keys, by the folded name of the property that they are meant for.
    by_subject: HashMap<String, BTreeSet<usize>>,
}

impl IniSection {
    /// Its name as first written, without the brackets.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every key once, also those left without a value, in order of first appearance.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &IniKey> {
        self.keys.items.iter()
    }

    /// The key of that name, ignoring case.
    pub fn key(&self, name: &str) -> Option<&IniKey> {
        self.keys.get(name)
    }

    /// The keys that may be meant for the property.
    pub(super) fn keys_like(&self, property: &PropertyInfo) -> impl Iterator<Item = &IniKey> {
        let found = names::spellings(property).filter_map(|name| self.by_subject.get(&name));
        let positions: BTreeSet<_> = found.flatten().copied().collect();
        positions.into_iter().map(|position| &self.keys.items[position])
    }

    fn add(&mut self, edit: Edit) {
        let new = || IniKey { name: edit.key.clone(), edits: Vec::new() };
        let position = self.keys.find_or_insert(&edit.key, new);
        self.by_subject.entry(names::fold(edit.subject())).or_default().insert(position);
        self.keys.items[position].edits.push(edit);
    }
}

/// One key of a section, from all layers.
#[derive(Clone, Debug)]
pub struct IniKey {
    name: String,
    pub(super) edits: Vec<Edit>,
}

impl IniKey {
    /// Its name as first written, without operator or index.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values left after all layers, in list order. No type is known here, so `(a,b)` is one.
    pub fn values(&self) -> impl ExactSizeIterator<Item = IniValue<'_>> {
        let edits: Vec<_> = self.edits.iter().collect();
        layer(&edits).into_iter()
    }

    /// The number of each `Key=Value` line that comes after a `+` or `.` line of its own layer, and so
    /// drops what that has added. Such a line has usually lost its own `+`.
    pub fn overwriting_lines(&self) -> impl Iterator<Item = usize> {
        overwriting(&self.edits)
    }
}

/// Items in order of insertion, found by a name whose case does not matter.
#[derive(Clone)]
struct ByName<T> {
    items: Vec<T>,
    positions: HashMap<String, usize>,
}

impl<T> ByName<T> {
    fn get(&self, name: &str) -> Option<&T> {
        self.positions.get(&name.to_lowercase()).map(|&at| &self.items[at])
    }

    /// The item's position.
    fn find_or_insert(&mut self, name: &str, new: impl FnOnce() -> T) -> usize {
        *self.positions.entry(name.to_lowercase()).or_insert_with(|| {
            self.items.push(new());
            self.items.len() - 1
        })
    }
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        ByName { items: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: fmt::Debug> fmt::Debug for ByName<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}
