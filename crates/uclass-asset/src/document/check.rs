//! What a document must satisfy for both formats to hold it whole.

use super::{Data, Document, ObjectEntry};
use crate::hash::HashSet;
use crate::limits::{MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, too_deep_objects, too_deep_value};

impl Document {
    /// Stands for the file in errors about a document that has none.
    pub(crate) const UNNAMED: &str = "(document)";

    pub(crate) fn check(&self) -> Result<(), String> {
        check_unique(self.classes.iter().map(|class| &class.name))?;
        check_unique(self.templates.iter().map(|template| &template.name))?;
        if !self.root.name.is_empty() {
            return Err("the root cannot have a name".into());
        }
        for class in &self.classes {
            check_unique(class.properties.iter().map(|property| &property.name))?;
            class
                .properties
                .iter()
                .flat_map(|property| &property.default)
                .try_for_each(Data::check_depth)?;
            let ObjectEntry {
                name, class: own, template, stand_in, from, is_loose, aliases, ..
            } = &class.defaults;
            let is_made = own.is_some() || template.is_some() || stand_in.is_some();
            if is_made || !name.is_empty() || from.is_some() || *is_loose || !aliases.is_empty() {
                return Err(format!("the defaults of `{}` have fields of an object", class.name));
            }
        }
        self.save_game.iter().flat_map(|state| state.values()).try_for_each(Data::check_depth)?;
        let defaults = self.classes.iter().map(|class| &class.defaults);
        defaults.chain(&self.templates).chain([&self.root]).try_for_each(|top| check_entry(top, 0))
    }
}

fn check_entry(entry: &ObjectEntry, depth: usize) -> Result<(), String> {
    if depth > MAX_OBJECT_DEPTH {
        return Err(too_deep_objects());
    } else if entry.class.is_some() && entry.template.is_some() {
        return Err(format!("`{}` has both a class and a template", entry.name));
    }
    check_unique(entry.subobjects.iter().map(|subobject| &subobject.name))?;
    entry.values.values().try_for_each(Data::check_depth)?;
    entry.subobjects.iter().try_for_each(|subobject| check_entry(subobject, depth + 1))
}

fn check_unique<'a>(mut names: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = HashSet::default();
    names
        .find(|&name| !seen.insert(name))
        .map_or(Ok(()), |name| Err(format!("`{name}` is there twice")))
}

impl Data {
    pub(crate) fn check_depth(&self) -> Result<(), String> {
        if self.fits(MAX_VALUE_DEPTH) { Ok(()) } else { Err(too_deep_value()) }
    }

    /// Whether it has at most that many levels of lists and tables.
    pub(crate) fn fits(&self, levels: usize) -> bool {
        match self {
            Data::List(items) => levels > 0 && items.iter().all(|item| item.fits(levels - 1)),
            Data::Table(members) => {
                levels > 0 && members.values().all(|member| member.fits(levels - 1))
            }
            _ => true,
        }
    }
}
