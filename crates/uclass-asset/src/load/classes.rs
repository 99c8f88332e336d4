//! From a class's entry to its definition.

use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{ClassDefinition, Error, Obj, Objects, PropertyDefinition};

use super::faults::{At, names};
use super::loader::Loader;
use super::lookup::Scope;
use super::structure::Origin;
use crate::document::qualified;
use crate::registry::{FiledClass, Registry};
use crate::type_names::TypeNames;
use crate::typed::{Lookup, Reading, Surroundings};
use crate::{PropertyEntry, Reference, Severity, paths};

impl Loader<'_> {
    pub(super) fn define_class(
        &mut self,
        builder: &mut Builder<'_>,
        index: usize,
        position: usize,
    ) -> Option<()> {
        let (at, exists) =
            (self.definitions.all[index].at, !self.definitions.all[index].template.is_null());
        let entry = &self.files[at.file].packed.classes[position].0;
        let name = qualified(&entry.name);
        let parent = match Scope::new(self, builder.objects(), at.file, Obj::null())
            .parent(&entry.parent, &name)
        {
            Lookup::Found(parent) => parent,
            Lookup::Missing(Some(Severity::Error), fault) => self.check(at, Err(fault))?,
            // The class's instances would be left without a parent.
            Lookup::Missing(_, fault) if exists => self.check(at, Err(fault))?,
            Lookup::Missing(severity, fault) => {
                severity.into_iter().for_each(|it| self.report(it, at, names(["parent"]), &fault));
                self.keep_class(index, position);
                return Some(());
            }
            Lookup::Pending => self.check(at, Err("its parent is made from it"))?,
        };
        let mut definition = ClassDefinition::new(&name, parent).doc(&entry.doc);
        definition = entry.aliases.iter().fold(definition, |it, alias| it.alias(alias));
        if entry.is_abstract {
            definition = definition.make_abstract();
        }
        let mut unknown = Vec::new();
        for (position, property) in entry.properties.iter().enumerate() {
            match self.property(builder.objects(), at, property) {
                Some(known) => definition = definition.property(known),
                None => unknown.push((position, self.rebased(at.file, property))),
            }
        }
        let source = self.check(at, builder.cdo(parent))?;
        self.count_template_objects(builder, at, source)?;
        let fill =
            |it: &mut Builder<'_>, cdo| self.fill_definition(it, index, cdo, Origin::Made(source));
        let defined = builder.define_class(definition, exists, fill);
        let objects = builder.objects();
        let class = defined.and_then(|()| objects.find_class(&name));
        let class = self.check(at, class.map_err(|error| explained(objects, &name, &error)))?;
        self.definitions.all[index].template = objects.class_info(class)?.existing_cdo()?;
        self.definitions.all[index].class = Some(FiledClass::Defined(class, unknown));
        Some(())
    }

    fn keep_class(&mut self, index: usize, position: usize) {
        let file = &self.files[self.definitions.all[index].at.file];
        let mut class = file.packed.class(position);
        class.for_each_reference(&mut |reference| rebase(&file.path, reference));
        self.definitions.all[index].class = Some(FiledClass::Kept(Box::new(class)));
    }

    fn rebased(&self, file: usize, property: &PropertyEntry) -> PropertyEntry {
        let mut property = property.clone();
        for default in property.default.iter_mut() {
            default.for_each_reference(&mut |reference| rebase(&self.files[file].path, reference));
        }
        property
    }

    /// The default given here only starts the CDO off. `fill` reads it again, when its references
    /// can be followed, and reports its faults.
    fn property(
        &mut self,
        objects: &Objects,
        at: At,
        entry: &PropertyEntry,
    ) -> Option<PropertyDefinition> {
        let found =
            self.definitions.types.get_or_insert_with(|| TypeNames::of(objects)).find(&entry.ty);
        let ty = found.map_err(|fault| {
            let severity = self.severity_of_unknown(objects, at.file, &entry.ty);
            self.report(severity, at, names(["properties", &entry.name, "type"]), fault);
        });
        let ty = ty.ok()?;
        let read = |data| {
            let scope = Scope::new(self, objects, at.file, Obj::null());
            let mut reading = Reading::new(&scope as &dyn Surroundings);
            (reading.value(ty(), data), reading.notes.pop().map(|note| note.message))
        };
        let default = match (ty().default_value(), &entry.default) {
            (Some(default), _) => Ok(default),
            (None, Some(data)) => match read(data) {
                (Some(value), _) => Ok(value),
                (None, fault) => Err(fault.unwrap_or_default()),
            },
            (None, None) => {
                Err(format!("`{}` has no default of its own, so give a `default`", entry.ty))
            }
        };
        let keys = names(["properties", &entry.name, "default"]);
        let default =
            default.map_err(|fault| self.report(Severity::Error, at, keys, fault)).ok()?;
        let mut property = transfer::property_of(&entry.name, ty, default);
        property = property.flags(entry.flags).doc(&entry.doc).category(&entry.category);
        property = entry.range.into_iter().fold(property, |it, (min, max)| it.range(min..=max));
        Some(entry.aliases.iter().fold(property, |it, alias| it.alias(alias)))
    }
}

fn rebase(file: &str, reference: &mut Reference) {
    reference.file = reference.file.take().map(|written| paths::resolve(file, &written));
}

/// Core's remedy for a taken name is a function, which is of no use in a file.
fn explained(objects: &Objects, name: &str, error: &Error) -> String {
    let taken = objects.find_class(name).ok().filter(|class| class.to_string() == name);
    match (error, taken.and_then(|class| objects.class_info(class))) {
        (Error::Refused { action: "define", .. }, Some(class)) if !class.is_native() => {
            match Registry::of(objects).class_home(class.class()) {
                Some(home) => format!("`{name}` is defined already, by `{}`", home.path),
                None => format!("`{name}` is defined already"),
            }
        }
        _ => error.to_string(),
    }
}
