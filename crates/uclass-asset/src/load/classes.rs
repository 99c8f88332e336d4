//! From a class's entry to its definition.

use uclass_core::{Class, ClassDefinition, Obj, Object, Objects, PropertyDefinition};

use super::faults::Faults;
use super::files::Entry;
use super::records::severity_of_unknown;
use super::resolver::Resolver;
use crate::codec::read_value;
use crate::document::qualified;
use crate::registry::{FiledClass, Registry, UnknownProperties};
use crate::text_attributes::TextAttributes;
use crate::type_names::{TypeNames, new_property};
use crate::{ClassEntry, PropertyEntry, Severity};

pub(super) struct ClassReader<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    /// Listed when the first property needs them.
    types: Option<TypeNames>,
}

impl<'a> ClassReader<'a> {
    pub(super) fn new(resolver: &'a Resolver, faults: &'a Faults) -> Self {
        ClassReader { resolver, faults, types: None }
    }

    /// The class without its defaults, and the properties that had to be left out of it.
    pub(super) fn read(
        &mut self,
        objects: &Objects,
        entry: Entry,
        class: &ClassEntry,
        parent: Class,
    ) -> (ClassDefinition<Object>, UnknownProperties) {
        let mut definition = ClassDefinition::new(&qualified(&class.name), parent).doc(&class.doc);
        definition = class.aliases.iter().fold(definition, |class, alias| class.alias(alias));
        if class.is_abstract {
            definition = definition.make_abstract();
        }
        if let Some(script) = &class.script {
            let script = entry.file.resolve(script);
            match Registry::of(objects).check_named(&script) {
                Ok(()) => definition = definition.script(&script),
                Err(fault) => {
                    let fault = format!("cannot read `{script}`: {fault}");
                    self.faults.report(Severity::Error, entry, &["script"], fault);
                }
            }
        }
        if let Some(attributes) = self.attributes(entry, &["attributes"], &class.attributes) {
            definition = definition.attribute(attributes);
        }
        let mut unknown = Vec::new();
        for (position, property) in class.properties.iter().enumerate() {
            if let Some(known) = self.property(objects, entry, property) {
                definition = definition.property(known);
            } else {
                let mut property = property.clone();
                property.for_each_reference(&mut |reference| entry.file.rebase(reference));
                unknown.push((position, property));
            }
        }
        (definition, unknown)
    }

    /// The class whose defaults are `entry` as it is written, for a save to write back.
    pub(super) fn unread(entry: Entry) -> FiledClass {
        let position = entry.packed().class_position(entry.node).expect("the entry is a class's");
        let mut class = entry.packed().class(position);
        class.for_each_reference(&mut |reference| entry.file.rebase(reference));
        class.script = class.script.map(|script| entry.file.resolve(&script));
        FiledClass::Kept(Box::new(class))
    }

    fn attributes(
        &self,
        entry: Entry,
        keys: &[&str],
        texts: &[String],
    ) -> Option<&'static TextAttributes> {
        let attributes = (!texts.is_empty()).then(|| TextAttributes::intern(texts))?;
        attributes.map_err(|fault| self.faults.report(Severity::Error, entry, keys, fault)).ok()
    }

    /// The default given here only starts the CDO off. The `Filler` reads it again, when its
    /// references can be followed, and reports its faults.
    fn property(
        &mut self,
        objects: &Objects,
        entry: Entry,
        property: &PropertyEntry,
    ) -> Option<PropertyDefinition> {
        let PropertyEntry { name, ty: type_name, flags, doc, category, .. } = property;
        let report = |severity, key, fault: String| {
            self.faults.report(severity, entry, &["properties", name, key], fault);
        };
        let ty = self.types.get_or_insert_with(|| TypeNames::of(objects)).find(type_name);
        let unknown =
            |fault| report(severity_of_unknown(objects, entry.file, type_name), "type", fault);
        let ty = ty.map_err(unknown).ok()?;
        let default = match (ty().default_value(), &property.default) {
            (Some(default), _) => Ok(default),
            (None, Some(data)) => {
                let scope = self.resolver.scope(objects, entry.file, Obj::null());
                let (value, mut notes) = read_value(&scope, ty(), data);
                value
                    .map(|value| value.view().to_value())
                    .ok_or_else(|| notes.pop().map(|note| note.message).unwrap_or_default())
            }
            (None, None) => {
                Err(format!("`{type_name}` has no default of its own, so give a `default`"))
            }
        };
        let default = default.map_err(|fault| report(Severity::Error, "default", fault)).ok()?;
        let mut known = new_property(name, ty, default).flags(*flags).doc(doc).category(category);
        if let Some((min, max)) = property.range {
            known = known.range(min..=max);
        }
        if let Some(attributes) =
            self.attributes(entry, &["properties", name, "attributes"], &property.attributes)
        {
            known = known.attribute(attributes);
        }
        Some(property.aliases.iter().fold(known, |known, alias| known.alias(alias)))
    }
}
