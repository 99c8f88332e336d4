//! Finding the lines that belong to a class and to each of its properties.

use std::collections::{BTreeSet, HashMap, HashSet};

use uclass_core::{
    ClassInfo, ConfigError, ConfigSource, ConfigValue, PropertyInfo, UnknownKey, Value,
};

use super::layering::Edit;
use super::section_name::ClassName;
use super::{IniConfig, IniKey, IniSection, property, redirects};
use crate::excerpt::excerpt;
use crate::names::{self, NameIndex};

/// How many unknown keys of one class get a suggestion, for which each is compared to all properties.
const MAX_SUGGESTIONS: usize = 100;

impl ConfigSource for IniConfig {
    fn value(
        &self,
        bases: &[&ClassInfo],
        section: &ClassInfo,
        property: &PropertyInfo,
        current: &Value,
    ) -> Result<Option<ConfigValue>, ConfigError> {
        let mut own = self.edits_for(section, property);
        own.retain(|edit| redirects::fault(section, property, edit).is_none());
        if own.is_empty() {
            return Ok(None);
        }
        let inherited: Vec<_> = bases.iter().map(|base| self.edits_for(base, property)).collect();
        property::value(&inherited, &own, property.ty(), current)
    }

    fn unknown_sections(&self, classes: &[&ClassInfo]) -> Vec<String> {
        let known: HashSet<_> =
            classes.iter().flat_map(|class| ClassName::all_for(class)).collect();
        let names = self.sections().map(IniSection::name);
        names.filter(|name| !known.contains(&ClassName::parse(name))).map(Into::into).collect()
    }

    fn unknown_keys(&self, section: &ClassInfo, properties: &[&PropertyInfo]) -> Vec<UnknownKey> {
        let mut unknown: Vec<_> = self
            .targets(section, properties)
            .filter_map(|lines| {
                lines.into_iter().find_map(|(edit, target)| target.is_none().then_some(edit))
            })
            .collect();
        unknown.sort_by_key(|edit| edit.position());
        let report = |(count, edit): (usize, &Edit)| {
            let candidates = if count < MAX_SUGGESTIONS { properties } else { &[] };
            let nearest = names::nearest(&edit.key, candidates.iter().copied());
            UnknownKey::new(edit.origin(), nearest.map(Into::into))
        };
        unknown.into_iter().enumerate().map(report).collect()
    }

    fn warnings(&self, section: &ClassInfo, properties: &[&PropertyInfo]) -> Vec<ConfigError> {
        let lines = self.targets(section, properties).flatten().filter_map(|(edit, target)| {
            redirects::fault(section, target?, edit).or_else(|| property::doubt(edit, target?.ty()))
        });
        let objects = self.sections_in(&self.by_object_class, section).filter_map(|object| {
            let (name, class) = (excerpt(object.name()), section.name());
            Some(object.keys().next()?.edits[0].error(format!(
                "the section {name} is for one object, and is not applied; config sets the defaults \
                 of a class, under `[{class}]`"
            )))
        });
        lines.chain(objects).collect()
    }
}

impl IniConfig {
    /// The sections that `index` has for the class.
    fn sections_in<'a>(
        &'a self,
        index: &HashMap<ClassName, Vec<usize>>,
        class: &ClassInfo,
    ) -> impl Iterator<Item = &'a IniSection> + use<'a> {
        let found = ClassName::all_for(class).filter_map(|name| index.get(&name));
        let positions: BTreeSet<_> = found.flatten().copied().collect();
        positions.into_iter().map(|position| self.section_at(position))
    }

    /// The lines for `property` in the sections of `class`, in file order.
    fn edits_for(&self, class: &ClassInfo, property: &PropertyInfo) -> Vec<&Edit> {
        let mut verdicts = HashMap::new();
        let is_for_property = |edit: &&Edit| {
            *verdicts.entry(edit.subject().to_owned()).or_insert_with(|| {
                // Only another spelling than its own can fit another property better.
                edit.subject() == property.name()
                    || names::find(edit.subject(), class.property_link())
                        .is_some_and(|target| identity(target) == identity(property))
            })
        };
        let keys =
            self.sections_in(&self.by_class, class).flat_map(|section| section.keys_like(property));
        let mut edits: Vec<_> = keys.flat_map(|key| &key.edits).filter(is_for_property).collect();
        edits.sort_by_key(|edit| edit.position());
        edits
    }

    /// For each key in the sections of `class`, its lines with the one of `settable` that each sets.
    fn targets<'a>(
        &'a self,
        class: &'a ClassInfo,
        settable: &[&'a PropertyInfo],
    ) -> impl Iterator<Item = Vec<(&'a Edit, Option<&'a PropertyInfo>)>> {
        let mut tables = None;
        let keys = self.sections_in(&self.by_class, class).flat_map(IniSection::keys);
        keys.map(move |key: &IniKey| {
            // Most classes have no section.
            let (all, settable): &(_, HashSet<_>) = tables.get_or_insert_with(|| {
                let settable = settable.iter().map(|property| identity(property));
                (NameIndex::new(class.property_link()), settable.collect())
            });
            let target = |edit: &Edit| {
                all.find(edit.subject()).filter(|target| settable.contains(&identity(target)))
            };
            key.edits.iter().map(|edit| (edit, target(edit))).collect()
        })
    }
}

/// What tells a property from a namesake that it hides.
fn identity(property: &PropertyInfo) -> (uclass_core::Class, &str) {
    (property.declared_by(), property.name())
}
