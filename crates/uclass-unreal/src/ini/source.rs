//! Finding the lines that belong to a class and to each of its properties.

use uclass_core::{
    ClassInfo, ConfigError, ConfigSource, ConfigValue, PropertyInfo, UnknownKey, Value,
};

use super::layering::Edit;
use super::{IniConfig, IniKey, property};
use crate::names;

impl ConfigSource for IniConfig {
    fn value(
        &self,
        section: &ClassInfo,
        property: &PropertyInfo,
        current: &Value,
    ) -> Result<Option<ConfigValue>, ConfigError> {
        let may_fit = |key: &&IniKey| names::find(key.name(), [property]).is_some();
        let keys = self.keys_of(section).filter(may_fit);
        let mut edits: Vec<_> = keys.flat_map(|key| &key.edits).collect();
        edits.retain(|edit| target(section, &edit.key).is_some_and(|found| same(found, property)));
        edits.sort_by_key(|edit| edit.position());
        property::value(&edits, property.ty(), current)
    }

    fn unknown_sections(&self, classes: &[&ClassInfo]) -> Vec<String> {
        let names = self.sections().map(|section| section.name());
        let unknown = names.filter(|name| !classes.iter().any(|class| names_class(name, class)));
        unknown.map(Into::into).collect()
    }

    fn unknown_keys(&self, section: &ClassInfo, properties: &[&PropertyInfo]) -> Vec<UnknownKey> {
        let is_unknown = |edit: &&Edit| {
            let target = target(section, &edit.key);
            !target.is_some_and(|target| properties.iter().any(|property| same(property, target)))
        };
        let keys = self.keys_of(section);
        let mut unknown: Vec<_> =
            keys.filter_map(|key| key.edits.iter().find(is_unknown)).collect();
        unknown.sort_by_key(|edit| edit.position());
        let report = |edit: &Edit| {
            let nearest = names::nearest(&edit.key, properties.iter().copied());
            UnknownKey::new(edit.origin(), nearest.map(Into::into))
        };
        unknown.into_iter().map(report).collect()
    }
}

impl IniConfig {
    fn keys_of<'a>(&'a self, class: &ClassInfo) -> impl Iterator<Item = &'a IniKey> {
        let sections = self.sections().filter(|section| names_class(section.name(), class));
        sections.flat_map(|section| section.keys())
    }
}

impl Edit {
    fn position(&self) -> (usize, usize) {
        (self.layer, self.line)
    }
}

/// Whether `section` is `Class` or `/Script/package.Class`, by the class's name or an alias.
fn names_class(section: &str, class: &ClassInfo) -> bool {
    const SCRIPT: &str = "/Script/";
    let (package, name) = match section.split_at_checked(SCRIPT.len()) {
        Some((prefix, qualified)) if prefix.eq_ignore_ascii_case(SCRIPT) => {
            let Some((package, name)) = qualified.rsplit_once('.') else { return false };
            (Some(package), name)
        }
        _ => section
            .rsplit_once('.')
            .map_or((None, section), |(package, name)| (Some(package), name)),
    };
    let mut known = class.aliases().iter().copied().chain([class.name()]);
    known.any(|known| {
        let (known_package, known) = known.rsplit_once('.').unwrap_or((class.package(), known));
        lowercase(name).eq(lowercase(known))
            && package.is_none_or(|package| names::loosely_equal(package, known_package))
    })
}

fn lowercase(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// The property of `class` that `key` names, config or not.
fn target<'a>(class: &'a ClassInfo, key: &str) -> Option<&'a PropertyInfo> {
    names::find(key, class.property_link())
}

fn same(a: &PropertyInfo, b: &PropertyInfo) -> bool {
    a.declared_by() == b.declared_by() && a.name() == b.name()
}
