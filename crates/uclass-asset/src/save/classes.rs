//! Writing data-defined classes.

use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Class, Obj};

use super::saver::Saver;
use super::values::Subject;
use crate::document::DEFAULT_PACKAGE;
use crate::registry::FiledClass;
use crate::type_names::TypeNames;
use crate::{ClassEntry, PropertyEntry};

impl Saver<'_> {
    pub(super) fn write_classes(&mut self, classes: &[FiledClass]) {
        let mut types = None;
        for filed in classes {
            match filed {
                FiledClass::Defined(class, unknown) => {
                    let types = types.get_or_insert_with(|| TypeNames::of(self.objects));
                    self.write_class(*class, unknown, types);
                }
                FiledClass::Kept(class) => {
                    let mut class = class.clone();
                    class.for_each_reference(&mut |reference| self.rebase(reference));
                    self.writer.class_head(&class);
                    self.writer.entry(&class.defaults);
                }
            }
        }
        self.writer.end();
    }

    fn write_class(&mut self, class: Class, unknown: &[(usize, PropertyEntry)], types: &TypeNames) {
        let info = self.objects.class_info(class).expect("the file's classes were checked");
        let (cdo, parent) = info.existing_cdo().zip(info.parent()).expect("it is data-defined");
        let plan = self.plans.of(self.objects, cdo).expect("a CDO is live");
        let own = plan.properties.iter().filter(|part| part.info.declared_by() == class);
        let mut properties: Vec<_> = own.map(|part| self.property(cdo, part, types)).collect();
        for (position, property) in unknown {
            let mut property = property.clone();
            property.for_each_reference(&mut |reference| self.rebase(reference));
            properties.insert(properties.len().min(*position), property);
        }
        self.need_class(parent);
        let name =
            if info.package() == DEFAULT_PACKAGE { info.name() } else { info.qualified_name() };
        self.writer.class_head(&ClassEntry {
            name: name.into(),
            parent: parent.to_string(),
            doc: info.doc().into(),
            is_abstract: info.is_abstract(),
            aliases: info.aliases().iter().map(|&alias| alias.into()).collect(),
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
        }
    }
}
