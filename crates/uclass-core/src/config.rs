//! Class defaults from outside the program. File formats live in other crates, behind a trait.

use std::fmt;

use crate::class::{ClassId, OwnedObject};
use crate::heap::Heap;
use crate::reflect::{OwnedValue, View, apply};
use crate::suggest::{fold, hint};
use crate::{ClassInfo, PropertyFlags, PropertyInfo, Value};

/// Where `#[uproperty(config)]` properties get their class defaults, such as layered INI files.
///
/// For each class the store asks about the sections of its bases first, and its own last.
pub trait ConfigSource: Send + Sync + 'static {
    /// The value that the sections of the class `section` give `property`, which now holds
    /// `current`; or `None` if they do not set it.
    ///
    /// `bases` are those whose sections can set the property too, from the root down, for a source in
    /// which a section can edit the list that they give.
    ///
    /// # Errors
    /// If what they say cannot be read as a value of the property's type.
    fn value(
        &self,
        bases: &[&ClassInfo],
        section: &ClassInfo,
        property: &PropertyInfo,
        current: &Value,
    ) -> Result<Option<ConfigValue>, ConfigError>;

    /// The keys in the sections of the class `section` that set none of `properties`.
    fn unknown_keys(&self, section: &ClassInfo, properties: &[&PropertyInfo]) -> Vec<UnknownKey>;

    /// What else is passed over or doubtful in what the source has for the class `section`.
    fn warnings(&self, section: &ClassInfo, properties: &[&PropertyInfo]) -> Vec<ConfigError> {
        let _ = (section, properties);
        Vec::new()
    }

    /// The names of the sections that belong to none of `classes`.
    fn unknown_sections(&self, classes: &[&ClassInfo]) -> Vec<String> {
        let _ = classes;
        Vec::new()
    }
}

/// The place of a key in a config file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConfigOrigin {
    file: String,
    line: usize,
    key: String,
}

impl ConfigOrigin {
    /// `line` counts from 1.
    pub fn new(file: impl Into<String>, line: usize, key: impl Into<String>) -> Self {
        ConfigOrigin { file: file.into(), line, key: key.into() }
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The key as written.
    pub fn key(&self) -> &str {
        &self.key
    }
}

impl fmt::Display for ConfigOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: `{}`", self.file, self.line, self.key)
    }
}

/// A value from a [`ConfigSource`], with its origin for errors.
#[derive(Clone, Debug)]
pub struct ConfigValue {
    value: Value,
    origin: ConfigOrigin,
    element_origins: Vec<(usize, ConfigOrigin)>,
}

impl ConfigValue {
    /// `value` is written over the property's present one, as [`Value`] describes.
    pub fn new(value: Value, origin: ConfigOrigin) -> Self {
        ConfigValue { value, origin, element_origins: Vec::new() }
    }

    /// Gives the elements of a list or map origins of their own, by position.
    #[must_use]
    pub fn with_element_origins(
        self,
        origins: impl IntoIterator<Item = (usize, ConfigOrigin)>,
    ) -> Self {
        ConfigValue { element_origins: origins.into_iter().collect(), ..self }
    }

    fn origin_of(&self, element: Option<usize>) -> &ConfigOrigin {
        let own = self.element_origins.iter().find(|(at, _)| Some(*at) == element);
        own.map_or(&self.origin, |(_, origin)| origin)
    }
}

/// A config value that does not fit its property.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {reason}")]
pub struct ConfigError {
    origin: ConfigOrigin,
    reason: String,
}

impl ConfigError {
    /// An error at `origin`.
    pub fn new(origin: ConfigOrigin, reason: impl Into<String>) -> Self {
        ConfigError { origin, reason: reason.into() }
    }

    /// The file, line and key.
    pub fn origin(&self) -> &ConfigOrigin {
        &self.origin
    }

    /// What is wrong with the value.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

/// A key in a class's section that sets no config property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownKey {
    origin: ConfigOrigin,
    nearest: Option<String>,
    /// The property that the key names, if its class has one without the `config` flag.
    unmarked: Option<String>,
}

impl UnknownKey {
    /// A key at `origin`, perhaps a misspelling of the property `nearest`.
    pub fn new(origin: ConfigOrigin, nearest: Option<String>) -> Self {
        UnknownKey { origin, nearest, unmarked: None }
    }

    /// The file, line and key.
    pub fn origin(&self) -> &ConfigOrigin {
        &self.origin
    }

    /// The config property with the most similar name.
    pub fn nearest(&self) -> Option<&str> {
        self.nearest.as_deref()
    }
}

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} sets no config property", self.origin)?;
        match &self.unmarked {
            Some(property) => write!(f, "; mark `{property}` with `#[uproperty(config)]`"),
            None => f.write_str(&hint(&self.nearest)),
        }
    }
}

/// What [`Objects::load_config`](crate::Objects::load_config) noticed and let pass.
#[derive(Clone, Debug, Default)]
pub struct ConfigReport {
    unknown_keys: Vec<UnknownKey>,
    unknown_sections: Vec<String>,
    warnings: Vec<ConfigError>,
}

impl ConfigReport {
    /// The keys in the sections of registered classes that set nothing, by file and line.
    pub fn unknown_keys(&self) -> &[UnknownKey] {
        &self.unknown_keys
    }

    /// The sections that name no registered class, as written.
    pub fn unknown_sections(&self) -> &[String] {
        &self.unknown_sections
    }

    /// The lines that were passed over, or likely mean something else than they seem, by file and line.
    pub fn warnings(&self) -> &[ConfigError] {
        &self.warnings
    }
}

/// Whether a class's own sections can set the property at `index`.
fn is_settable(section: &ClassInfo, index: usize) -> bool {
    let property = &section.properties[index];
    let foreign_global = property.flags().contains(PropertyFlags::GLOBAL_CONFIG)
        && property.declared_by() != section.class();
    let is_hidden = || section.find_property(property.name()) != Some(index);
    property.flags().is_config() && !foreign_global && !is_hidden()
}

impl dyn ConfigSource {
    /// Tries the values for each class that has no CDO to apply them to yet.
    pub(crate) fn check(&self, heap: &Heap) -> Result<(), ConfigError> {
        let unbuilt = heap.classes.iter().filter(|class| class.cdo.is_none());
        for class in unbuilt.filter(|class| class.config_properties().next().is_some()) {
            let trial = OwnedObject::default_of(class.native);
            for property in class.config_properties() {
                self.applied_to(heap, class.id, property, trial.as_ref().property(property))?;
            }
        }
        Ok(())
    }

    pub(crate) fn report(&self, heap: &Heap) -> ConfigReport {
        let (mut unknown_keys, mut warnings) = (Vec::new(), Vec::new());
        for class in heap.classes.iter() {
            let settable = class.link_order().filter(|&index| is_settable(class, index));
            let settable: Vec<_> = settable.map(|index| &class.properties[index]).collect();
            for key in self.unknown_keys(class, &settable) {
                let unmarked = class.property_link().filter(|info| !info.flags().is_config());
                let mut names = unmarked.map(PropertyInfo::name);
                let unmarked = names.find(|name| fold(name) == fold(key.origin.key()));
                unknown_keys.push(UnknownKey { unmarked: unmarked.map(Into::into), ..key });
            }
            warnings.extend(self.warnings(class, &settable));
        }
        unknown_keys.sort_by(|a, b| a.origin.cmp(&b.origin));
        unknown_keys.dedup();
        warnings.sort_by(|a, b| a.origin.cmp(&b.origin));
        warnings.dedup();
        let unknown_sections = self.unknown_sections(&heap.classes.iter().collect::<Vec<_>>());
        ConfigReport { unknown_keys, unknown_sections, warnings }
    }

    /// What config makes of `base` as the property at `index`, if it sets that.
    ///
    /// A native class reads its bases' sections and then its own. A data-defined one reads only its
    /// own, since it starts from its parent's configured defaults.
    pub(crate) fn applied_to(
        &self,
        heap: &Heap,
        class: ClassId,
        index: usize,
        base: View<'_>,
    ) -> Result<Option<OwnedValue>, ConfigError> {
        let class = &heap.classes[class];
        let sections: Vec<_> = (class.lineage.iter().map(|base| &heap.classes[base.id]))
            .filter(|section| index < section.properties.len() && is_settable(section, index))
            .collect();
        let mut configured: Option<OwnedValue> = None;
        for (at, &section) in sections.iter().enumerate() {
            if !class.is_native() && section.id != class.id {
                continue;
            }
            let property = &section.properties[index];
            let current = Value::of(configured.as_ref().map_or(base, OwnedValue::view));
            let Some(set) = self.value(&sections[..at], section, property, &current)? else {
                continue;
            };
            let value = configured.get_or_insert_with(|| base.to_owned_value());
            apply(value.as_mut(), &set.value, heap).map_err(|misfit| {
                let origin = set.origin_of(misfit.element).clone();
                ConfigError::new(origin, misfit.at(property.name()).to_string())
            })?;
        }
        Ok(configured)
    }

    /// The leaves of the property at `index` that the class's own sections set.
    pub(crate) fn leaves_set(&self, class: &ClassInfo, index: usize, base: View<'_>) -> Vec<usize> {
        let property = &class.properties[index];
        let set =
            is_settable(class, index).then(|| self.value(&[], class, property, &Value::of(base)));
        let Some(Ok(Some(set))) = set else { return Vec::new() };
        let is_set = |&leaf: &usize| class.leaves[leaf].is_set_by(&set.value, property.ty(), 0);
        class.leaves.of_property(index).filter(is_set).collect()
    }
}
