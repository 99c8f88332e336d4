//! The layers of INI text, by section and key.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::layering::{Edit, layer};
use super::syntax::{self, Statement};
use super::{IniError, IniValue};
use crate::excerpt::excerpt;
use crate::{encoding, file};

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
    /// If a line is malformed or has an index above 65,535. The config stays as it was.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<(), IniError> {
        for (name, edits) in parse_layer(self.layers, name, text)? {
            let new = || IniSection { name: name.into(), keys: ByName::default() };
            let section = self.sections.get_or_insert(name, new);
            for edit in edits {
                let new = || IniKey { name: edit.key.clone(), edits: Vec::new() };
                section.keys.get_or_insert(&edit.key, new).edits.push(edit);
            }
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
}

/// Each section header of `text`, with the lines under it.
fn parse_layer<'a>(
    layer: usize,
    name: &str,
    text: &'a str,
) -> Result<Vec<(&'a str, Vec<Edit>)>, IniError> {
    let file = Arc::<str>::from(name);
    let mut sections = Vec::new();
    for (line, content) in encoding::lines(text) {
        let malformed = |reason| IniError::malformed(name, line, reason);
        match syntax::parse(content).map_err(malformed)? {
            None => {}
            Some(Statement::Section(name)) => sections.push((name, Vec::new())),
            Some(Statement::Edit { key, operator, text }) => {
                let (_, edits) = sections.last_mut().ok_or_else(|| {
                    malformed(format!("{} comes before any `[Section]`", excerpt(key)))
                })?;
                let (file, key, text) = (file.clone(), key.into(), text.into());
                edits.push(Edit { layer, file, line, key, operator, text });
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

    fn get_or_insert(&mut self, name: &str, new: impl FnOnce() -> T) -> &mut T {
        let at = *self.positions.entry(name.to_lowercase()).or_insert_with(|| {
            self.items.push(new());
            self.items.len() - 1
        });
        &mut self.items[at]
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
