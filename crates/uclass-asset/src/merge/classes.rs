//! Merging the entries of classes and their properties.

use uclass_core::PropertyFlags;

use super::entries::Entry;
use super::order::merge_set;
use super::values::is_same;
use super::{Merger, Three};
use crate::document::{FLAG_KEYS, qualified};
use crate::{ClassEntry, ObjectEntry, PropertyEntry};

impl Entry for ClassEntry {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> &[String] {
        &self.aliases
    }

    fn path(&self, outer: &str) -> String {
        format!("{outer}/{}", qualified(&self.name))
    }

    fn is_same(&self, other: &Self) -> bool {
        let head = |class: &Self| ClassEntry {
            properties: Vec::new(),
            defaults: ObjectEntry::default(),
            ..class.clone()
        };
        head(self) == head(other)
            && self.defaults.is_same(&other.defaults)
            && self.properties.len() == other.properties.len()
            && self.properties.iter().zip(&other.properties).all(|(a, b)| a.is_same(b))
    }

    fn merge(merger: &mut Merger<'_>, path: &str, all: Three<&Self>) -> Self {
        ClassEntry {
            name: merger.whole(path, "name", all.map(|class| &class.name)).clone(),
            parent: merger.whole(path, "parent", all.map(|class| &class.parent)).clone(),
            script: merger.whole(path, "script", all.map(|class| &class.script)).clone(),
            doc: merger.whole(path, "doc", all.map(|class| &class.doc)).clone(),
            is_abstract: merger.whole(path, "abstract", all.map(|class| class.is_abstract)),
            is_copy: merger.whole(path, "copy", all.map(|class| class.is_copy)),
            aliases: merge_set(all.map(|class| &class.aliases[..])),
            attributes: merger
                .whole(path, "attributes", all.map(|class| &class.attributes))
                .clone(),
            properties: merger.entries(path, all.map(|class| &class.properties[..])),
            defaults: merger.object(path, all.map(|class| &class.defaults)),
        }
    }
}

impl Entry for PropertyEntry {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> &[String] {
        &self.aliases
    }

    fn path(&self, class: &str) -> String {
        class.replacen("/classes/", "/properties/", 1) + "." + &self.name
    }

    fn is_same(&self, other: &Self) -> bool {
        let head = |property: &Self| PropertyEntry { default: None, ..property.clone() };
        head(self) == head(other) && is_same(self.default.as_ref(), other.default.as_ref())
    }

    fn merge(merger: &mut Merger<'_>, path: &str, all: Three<&Self>) -> Self {
        let mut flags = PropertyFlags::default();
        for (key, flag) in FLAG_KEYS {
            if merger.whole(path, key, all.map(|property| property.flags.contains(flag))) {
                flags = flags | flag;
            }
        }
        let bits = all.map(|property| property.range.map(|(a, b)| [a, b].map(f64::to_bits)));
        let range = merger.whole(path, "range", bits).map(|bits| bits.map(f64::from_bits).into());
        PropertyEntry {
            name: merger.whole(path, "name", all.map(|property| &property.name)).clone(),
            ty: merger.whole(path, "type", all.map(|property| &property.ty)).clone(),
            default: merger.value(path, "default", all.map(|property| property.default.as_ref())),
            flags,
            doc: merger.whole(path, "doc", all.map(|property| &property.doc)).clone(),
            category: merger
                .whole(path, "category", all.map(|property| &property.category))
                .clone(),
            range,
            aliases: merge_set(all.map(|property| &property.aliases[..])),
            attributes: merger
                .whole(path, "attributes", all.map(|property| &property.attributes))
                .clone(),
        }
    }
}
