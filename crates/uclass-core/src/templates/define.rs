//! Defining and redefining classes at run time.
//!
//! A class record never changes its properties. A redefinition makes new records for the class and
//! its subclasses, and moves their objects over.

use std::sync::Arc;

use super::capture::Captured;
use super::{Capture, EditReport};
use crate::class::{ClassId, Declaration};
use crate::handle::{RawHandle, Slot};
use crate::history::Change;
use crate::instancing::{InstancingGraph, Purpose};
use crate::reflect::Record;
use crate::store::{CDO_PREFIX, Store};
use crate::{Class, ClassDefinition, Edit, Error, Name, Objects, UClass};

impl Objects {
    /// Defines a class without Rust code. `defaults` changes its CDO, which starts as a copy of its
    /// parent's: it sets values, and adds, removes and changes subobjects.
    ///
    /// The class spawns, casts, dispatches hooks and is traced like a native one. Its objects are
    /// `T`s to Rust, and reach the added properties through reflection.
    ///
    /// Fails, changing nothing, if the name is taken or `defaults` fails.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// use uclass_core::{ClassDefinition, PropertyDefinition};
    ///
    /// #[derive(UClass, Default)]
    /// struct Hero { health: f32 }
    ///
    /// let mut objects = Objects::new();
    /// let definition = ClassDefinition::<Hero>::new("game.Sniper", Class::of::<Hero>())
    ///     .property(PropertyDefinition::new("range", 80.0_f32));
    /// let sniper = objects.define_class(definition, |defaults| {
    ///     defaults.health = 60.0;
    ///     Ok(())
    /// })?;
    ///
    /// let watchman = objects.create_with(NewObject::new().class(sniper))?;
    /// assert_eq!(objects[watchman].health, 60.0);
    /// assert_eq!(objects.get_property::<f32>(watchman, "range")?, 80.0);
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn define_class<T: UClass>(
        &mut self,
        definition: ClassDefinition<T>,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<Class<T>, Error> {
        let defined = self.revise("Define class", |store, report| {
            store.define_class(&definition, report, defaults)
        });
        Ok(defined?.0)
    }

    /// Gives a data-defined class a new definition and new defaults, which replace the old ones and
    /// any edits of its CDO.
    ///
    /// Its subclasses, templates and live objects follow as in an edit. They keep their overrides, and
    /// their handles unless the new parent has another native class. Properties are matched by name or
    /// alias, and subobjects by name or by a name that `defaults` has renamed them from. The report
    /// lists what had no match.
    ///
    /// Fails, changing nothing, if there is no such class, if it would derive from or contain itself,
    /// or if `defaults` fails.
    pub fn redefine_class<T: UClass>(
        &mut self,
        definition: ClassDefinition<T>,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<EditReport, Error> {
        let redefined = self.revise("Redefine class", |store, report| {
            store.redefine_class(&definition, report, defaults)
        });
        Ok(redefined?.1)
    }
}

/// The chain starts with the template and then its draft, which to a reader are the same.
fn without_draft(mut error: Error) -> Error {
    if let Error::TemplateCycle { chain } = &mut error {
        chain.remove(1);
    }
    error
}

// All of these must run while recording.
impl Store {
    pub(crate) fn define_class<T: UClass>(
        &mut self,
        definition: &ClassDefinition<T>,
        report: &mut EditReport,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<Class<T>, Error> {
        let declaration = definition.declare(self)?;
        let class = declaration.class;
        self.classes.check_name_is_free(class)?;
        let version = self.draft_class(declaration, definition.parent)?;
        // Bound first, so that the defaults can name the class itself.
        self.change(Change::Binding { class, version: Some(version) });
        self.finish_draft(version, report, defaults)?;
        Ok(class.retype())
    }

    pub(crate) fn redefine_class<T: UClass>(
        &mut self,
        definition: &ClassDefinition<T>,
        report: &mut EditReport,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let declaration = definition.declare(self)?;
        let old = self.classes.id_of(declaration.class).ok_or_else(|| {
            let reason = match self.classes.check_name_is_free(declaration.class) {
                Ok(()) => "it is not defined; use `define_class`".into(),
                Err(_) => "it is a Rust class".into(),
            };
            Error::Refused { action: "redefine", object: declaration.class.to_string(), reason }
        })?;
        let cdo = self.default_object(old)?.slot();
        let version = self.draft_class(declaration, definition.parent)?;
        let draft = self.default_object(version)?.slot();
        self.check_no_cycle(cdo, draft).map_err(without_draft)?;
        self.finish_draft(version, report, defaults)?;
        self.adopt_template(cdo, draft, report).map(drop)
    }

    /// Makes a record for the class, which its name does not stand for yet, and a CDO like its parent's.
    fn draft_class(&mut self, declaration: Declaration, parent: Class) -> Result<ClassId, Error> {
        let parent = self.class_id(parent)?;
        let source = self.default_object(parent)?.slot();
        let version = self.add_class_version(Arc::new(declaration), parent);

        let inherited = self.classes[parent].properties.len();
        let native = self.classes[parent].native.layout.properties().len();
        let cdo = InstancingGraph::walk(self, &[source], Purpose::Template).copy(
            self,
            &[Slot::NONE],
            false,
        )[0];
        self.record_creation(cdo.slot());
        let class = &self.classes[version];
        let record = class.record_layout.as_ref().map(|layout| {
            Record::new(layout, |at| match native + at {
                property if property < inherited => self.property(cdo.slot(), property),
                property => class.declared_default(&self.classes, property),
            })
        });
        let name = Name::new(&format!("{CDO_PREFIX}{}", class.name()));
        self.slots.replace_record(cdo.slot(), record);
        self.note_new_edges(cdo.slot());
        let links = self.slots.links_mut(cdo.slot());
        (links.name, links.class) = (name, version);
        self.classes[version].cdo = Some(cdo);
        Ok(version)
    }

    fn finish_draft<T>(
        &mut self,
        version: ClassId,
        report: &mut EditReport,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let draft = self.default_object(version)?.slot();
        self.edit(draft, report, defaults)?;
        self.check_no_abstract_subobject(draft)?;
        self.configure_defined(version, draft)
    }

    fn check_no_abstract_subobject(&self, cdo: Slot) -> Result<(), Error> {
        self.live_tree(cdo)
            .skip(1)
            .try_for_each(|subobject| self.check_instantiable_in(subobject, cdo))
    }

    /// Makes a template a copy of the draft, so that its handle and those of its subobjects stay
    /// valid. Returns it, or its replacement if its native class changes.
    pub(crate) fn adopt_template(
        &mut self,
        template: Slot,
        draft: Slot,
        report: &mut EditReport,
    ) -> Result<Slot, Error> {
        self.check_no_cycle(template, draft).map_err(without_draft)?;
        let (mut capture, handle) = (Capture::new(self, [template]), self.slots.handle(template));
        for slot in self.live_tree(template).collect::<Vec<_>>() {
            capture.objects.insert(self.slots.handle(slot), Captured::follower());
            let pins: Vec<_> = self.pins(slot).into_iter().flat_map(|pins| pins.iter()).collect();
            pins.into_iter().for_each(|leaf| self.pin(slot, leaf..leaf + 1, false));
        }
        if self.is_cdo(template) {
            let (old, version) = (self.slots.links(template).class, self.slots.links(draft).class);
            self.rebind(old, version);
            self.classes[version].cdo = Some(handle);
        }
        self.pair_with_draft(template, draft);
        self.synchronise(capture, report)?;

        let replacement = report.replaced.iter().rfind(|(old, _)| old.raw == handle);
        let template = replacement.map_or(template, |(_, new)| new.raw.slot());
        for slot in self.live_tree(template).collect::<Vec<_>>() {
            let drafted = self.slots.links(slot).archetype;
            let pins: Vec<_> =
                self.pins(drafted).into_iter().flat_map(|pins| pins.iter()).collect();
            pins.into_iter().for_each(|leaf| self.pin(slot, leaf..leaf + 1, true));
            let former_names = self.templates.former_names.get(&drafted).cloned();
            former_names.into_iter().flatten().for_each(|name| self.add_former_name(slot, name));
            self.change_archetype(slot, self.slots.links(drafted).archetype);
        }
        self.remove(draft);
        Ok(template)
    }

    /// Makes each object of the template follow the draft's that has its name, or else has had it.
    fn pair_with_draft(&mut self, template: Slot, draft: Slot) {
        let mut pairs = vec![(template, draft)];
        while let Some((outer, drafted)) = pairs.pop() {
            self.change_archetype(outer, drafted);
            let mut unpaired: Vec<Slot> = self.children(outer).collect();
            unpaired.retain(|&it| self.child_named(drafted, self.slots.links(it).name).is_none());
            for child in self.children(drafted) {
                let former_names = self.templates.former_names.get(&child).into_iter().flatten();
                let mut bearers = former_names.rev().filter_map(|&it| self.child_named(outer, it));
                let namesake = self.child_named(outer, self.slots.links(child).name);
                let old = namesake.or_else(|| bearers.find(|it| unpaired.contains(it)));
                unpaired.retain(|&it| Some(it) != old);
                pairs.extend(old.map(|old| (old, child)));
            }
        }
    }

    /// Makes the class's name stand for `version`, and gives each subclass a record below that.
    fn rebind(&mut self, old: ClassId, version: ClassId) {
        let class = self.classes[old].class;
        let mut subclasses: Vec<_> =
            self.classes.iter().filter(|it| it.id != old && it.is_a(class)).collect();
        subclasses.sort_by_key(|subclass| subclass.lineage.len());
        let subclasses: Vec<ClassId> = subclasses.into_iter().map(|subclass| subclass.id).collect();
        self.change(Change::Binding { class, version: Some(version) });
        for subclass in subclasses {
            let info = &self.classes[subclass];
            let parent = info.parent().and_then(|parent| self.classes.id_of(parent));
            let (Some(declaration), Some(parent)) = (info.declaration.clone(), parent) else {
                continue;
            };
            let (class, cdo): (_, Option<RawHandle>) = (info.class, info.cdo);
            let version = self.add_class_version(declaration, parent);
            self.classes[version].cdo = cdo;
            self.carry_class_state(subclass, version);
            self.change(Change::Binding { class, version: Some(version) });
        }
    }
}
