//! Writing data-defined classes.

use std::cell::LazyCell;

use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Class, Obj, Objects};

use super::saver::{Saver, encode};
use super::values::Subject;
use crate::binary::Packed;
use crate::document::{DEFAULT_PACKAGE, qualified};
use crate::instances::Instances;
use crate::registry::{FiledClass, Record};
use crate::text_attributes::TextAttributes;
use crate::type_names::TypeNames;
use crate::{ClassEntry, Diagnostic, PropertyEntry, Severity, paths};

/// The classes as a save would write them into the file `path`. Empty if one of them cannot be saved.
pub(crate) fn class_entries(objects: &Objects, path: &str, classes: &[Class]) -> Vec<ClassEntry> {
    let classes = classes.iter().copied().map(FiledClass::Shared).collect();
    let bytes = encode(objects, path, &Record { classes, ..Record::default() }).bytes;
    let packed = bytes.ok().and_then(|bytes| Packed::parse(bytes).ok());
    packed.map(|packed| packed.to_document().classes).unwrap_or_default()
}

/// Brings the record's `copies` up to what its file said when that was last read.
pub(super) fn note_copies(objects: &Objects, record: &mut Record) {
    let stored = record.stored.as_ref().map(|&(_, checksum)| checksum);
    if record.classes.is_empty() || record.copies_as_of == stored {
        return;
    }
    let Some(instance) = Instances::of(objects, &paths::identity(&record.path)).pop() else {
        return;
    };
    if let Some(packed) =
        instance.index.or_else(|| Packed::parse(instance.content).ok().map(Into::into))
    {
        let copies = packed.classes.iter().filter(|(class, _)| class.is_copy);
        record.copies = copies.map(|(class, _)| qualified(&class.name)).collect();
    }
}

impl Saver<'_> {
    /// Returns how many it has written.
    pub(super) fn write_classes(&mut self, record: &Record) -> usize {
        let objects = self.objects;
        let (types, mut next) = (LazyCell::new(|| TypeNames::of(objects)), 0);
        while let Some(filed) = self.classes.get(next).cloned() {
            match filed {
                FiledClass::Defined(class, unknown) => {
                    let is_copy = record.copies.contains(&class.to_string());
                    self.write_class(class, is_copy, &unknown, &types);
                }
                FiledClass::Shared(class) => self.write_class(class, true, &[], &types),
                FiledClass::Kept(mut class) => {
                    class.for_each_reference(&mut |reference| self.rebase(reference));
                    class.script = class.script.map(|script| self.way_to(&script));
                    self.writer.class_head(&class);
                    self.writer.entry(&class.defaults);
                }
            }
            next += 1;
        }
        self.writer.end();
        next
    }

    fn write_class(
        &mut self,
        class: Class,
        is_copy: bool,
        unknown: &[(usize, PropertyEntry)],
        types: &TypeNames,
    ) {
        let info = self.objects.class_info(class).expect("the file's classes were checked");
        let (cdo, parent) = info.existing_cdo().zip(info.parent()).expect("it is data-defined");
        let plan = self.plans.of(self.objects, cdo).expect("a CDO is live");
        let own = plan.properties.iter().filter(|part| part.info.declared_by() == class);
        let of_properties = own.clone().flat_map(|part| part.info.attributes());
        let mut attributes = info.own_attributes().iter().chain(of_properties);
        if let Some(attribute) =
            attributes.find(|&&attribute| TextAttributes::of(attribute).is_none())
        {
            let message = format!(
                "`{class}` has the attribute `{attribute:?}`, which a file cannot hold: define the \
                 class without it, or in Rust"
            );
            self.faults.push(Diagnostic::new(Severity::Error, self.path, message));
        }
        let mut properties: Vec<_> = own.map(|part| self.property(cdo, part, types)).collect();
        for (position, property) in unknown {
            let mut property = property.clone();
            property.for_each_reference(&mut |reference| self.rebase(reference));
            properties.insert(properties.len().min(*position), property);
        }
        self.need_class(parent);
        let name =
            if info.package() == DEFAULT_PACKAGE { info.name() } else { info.qualified_name() };
        let script = info.script().map(|script| self.way_to(script));
        self.writer.class_head(&ClassEntry {
            name: name.into(),
            parent: parent.to_string(),
            doc: info.doc().into(),
            is_abstract: info.is_abstract(),
            script,
            is_copy,
            aliases: info.aliases().iter().map(|&alias| alias.into()).collect(),
            attributes: TextAttributes::among(info.own_attributes()),
            properties,
            ..ClassEntry::default()
        });
        self.write_defaults(cdo);
    }

    fn property(&mut self, cdo: Obj, part: &Member, types: &TypeNames) -> PropertyEntry {
        let mut own = LeafSet::default();
        part.leaves.clone().for_each(|leaf| own.set(leaf, true));
        let subject = Subject { object: cdo, scope: cdo, own: &own, kept: &[], is_cdo: true };
        let default = self.part(&subject, part, &mut Vec::new());
        let info = &part.info;
        PropertyEntry {
            name: info.name().into(),
            ty: types.name(info.ty()),
            default: default.filter(|default| self.check_depth(cdo, default)),
            flags: info.flags(),
            doc: info.doc().into(),
            category: info.category().unwrap_or_default().into(),
            range: info.range().map(|range| range.into_inner()),
            aliases: info.aliases().iter().map(|&alias| alias.into()).collect(),
            attributes: TextAttributes::among(info.attributes()),
        }
    }
}
