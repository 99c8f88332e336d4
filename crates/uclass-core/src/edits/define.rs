//! Defining and redefining classes at run time.
//!
//! A class record never changes its properties. A redefinition makes new records for the class and
//! its subclasses, and moves their objects over.

use std::sync::Arc;

use super::synchronise::Capture;
use super::{EditReport, Editor};
use crate::class::{ClassId, Declaration};
use crate::handle::Slot;
use crate::hash::HashSet;
use crate::history::{Change, Journal};
use crate::instancing::{InstancingGraph, Purpose};
use crate::naming::CDO_PREFIX;
use crate::reflect::Record;
use crate::templates::check_no_cycle;
use crate::{Class, ClassDefinition, Edit, Error, Name, Objects, UClass};

impl Objects {
    /// Defines a class without Rust code. `defaults` changes its CDO, which starts as a copy of its
    /// parent's: it sets values, and adds, removes and changes subobjects.
    ///
    /// The class is instanced, cast, traced and dispatched on like a native one. Its objects are
    /// `T`s to Rust, and reach the added properties through reflection.
    ///
    /// # Errors
    /// If the name is taken, the definition is invalid or `defaults` fails. Nothing changes then.
    ///
    /// # Examples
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
        let define = |editor: &mut Editor<'_>| editor.define_class(&definition, defaults);
        Ok(self.edit_templates("Define class", define)?.0)
    }

    /// Gives a data-defined class a new definition and new defaults, which replace the old ones and
    /// any edits of its CDO. If no class has its name, it renames the one that has one of its aliases.
    ///
    /// Its subclasses, templates and live objects follow as in an edit. They keep their overrides, and
    /// their handles unless the new parent has another native class. Properties are matched by name or
    /// alias, and subobjects by name or by a name that `defaults` has renamed them from. The report
    /// lists what had no match.
    ///
    /// # Errors
    /// If there is no such class, if it would derive from or contain itself, or if `defaults` fails.
    /// Nothing changes then.
    pub fn redefine_class<T: UClass>(
        &mut self,
        definition: ClassDefinition<T>,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<EditReport, Error> {
        let redefine = |editor: &mut Editor<'_>| editor.redefine_class(&definition, defaults);
        self.store.templates.edits += 1;
        Ok(self.edit_templates("Redefine class", redefine)?.1)
    }
}

impl Editor<'_> {
    pub(crate) fn define_class<T: UClass>(
        &mut self,
        definition: &ClassDefinition<T>,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<Class<T>, Error> {
        let declaration = definition.declare(&self.store.heap)?;
        let class = declaration.class;
        self.store.heap.classes.check_name_is_free(class)?;
        let draft = self.draft_class(declaration, definition)?;
        // Bound first, so that the defaults can name the class itself.
        let version = Some(self.store.heap.class_id(draft));
        self.store.journal().change(Change::Binding { class, version });
        self.edit(draft, defaults)?;
        self.finish_draft(draft)?;
        Ok(class.retype())
    }

    pub(crate) fn redefine_class<T: UClass>(
        &mut self,
        definition: &ClassDefinition<T>,
        defaults: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (classes, declaration) =
            (&self.store.heap.classes, definition.declare(&self.store.heap)?);
        let former = || classes.formerly_named(&declaration);
        let old = classes.id_of(declaration.class).or_else(former).ok_or_else(|| {
            let reason = match classes.check_name_is_free(declaration.class) {
                Ok(()) => "it is not defined; use `define_class`".into(),
                Err(_) => "it is a Rust class".into(),
            };
            Error::Refused { action: "redefine", object: declaration.class.to_string(), reason }
        })?;
        let is_renamed = classes[old].class != declaration.class;
        if is_renamed {
            classes.check_name_is_free(declaration.class)?;
        }
        let cdo = self.store.default_object(old)?;
        let (old_class, class) = (self.store.heap.classes[old].class, declaration.class);
        let draft = self.draft_class(declaration, definition)?;
        let (name, version) = (self.store.heap.name(draft), Some(self.store.heap.class_id(draft)));
        if is_renamed {
            // Bound first, so that the defaults can name the class itself.
            self.store.journal().change(Change::Binding { class, version });
        }
        self.check_can_adopt(cdo, draft)?;
        self.edit(draft, defaults)?;
        self.finish_draft(draft)?;
        let cdo = self.adopt_draft(cdo, draft)?;
        if is_renamed {
            let (object, mut journal) = (self.store.heap.handle(cdo), self.store.journal());
            journal.change(Change::Binding { class: old_class, version: None });
            journal.change(Change::Name { object, name });
        }
        Ok(())
    }

    /// Makes a record for the class, which its name does not stand for yet, and gives its CDO, which
    /// is like its parent's.
    fn draft_class<T>(
        &mut self,
        declaration: Declaration,
        definition: &ClassDefinition<T>,
    ) -> Result<Slot, Error> {
        let parent = self.store.heap.register(definition.parent)?;
        if let Some(behaviour) = &definition.behaviour {
            self.store.heap.classes.check_behaviour(declaration.class, parent, behaviour)?;
        }
        let source = self.store.default_object(parent)?;
        let mut journal = self.store.journal();
        let cdo =
            InstancingGraph::copy_template(&mut journal, source, Slot::NONE, Purpose::Template)[0];
        journal.record_creation(cdo.slot());

        let (heap, slot) = (&mut self.store.heap, cdo.slot());
        let version =
            heap.classes.add_version(Arc::new(declaration), parent, &mut heap.names.counters);
        let (class, inherited) = (&heap.classes[version], heap.classes[parent].properties.len());
        let record = class.record_layout.as_ref().map(|layout| {
            Record::new(layout, |at| match class.native.layout.properties().len() + at {
                property if property < inherited => heap.property(slot, property),
                property => class.declared_default(&heap.classes, property),
            })
        });
        let name = Name::new(&format!("{CDO_PREFIX}{}", class.name()));
        heap.slots.replace_record(slot, record);
        self.store.gc.note_new_edges(&mut heap.slots, slot);
        let links = heap.slots.links_mut(slot);
        (links.name, links.class) = (name, version);
        heap.classes[version].cdo = Some(cdo);
        Ok(slot)
    }

    /// Checks and configures a CDO that has been given its defaults.
    fn finish_draft(&mut self, draft: Slot) -> Result<(), Error> {
        let heap = &self.store.heap;
        heap.live_tree(draft)
            .skip(1)
            .try_for_each(|part| heap.check_instantiable_in(part, draft))?;
        self.configure_defined(draft)
    }

    fn check_can_adopt(&self, template: Slot, draft: Slot) -> Result<(), Error> {
        let mut outcome = check_no_cycle(&self.store.heap, template, draft);
        // The chain starts with the template and then its draft, which to a reader are the same.
        if let Err(Error::TemplateCycle { chain }) = &mut outcome {
            chain.remove(1);
        }
        outcome
    }

    /// Makes a template a copy of the draft, so that its handle and those of its subobjects stay
    /// valid, and removes the draft. Returns the template, or its replacement if its native class changes.
    pub(crate) fn adopt_draft(&mut self, template: Slot, draft: Slot) -> Result<Slot, Error> {
        self.check_can_adopt(template, draft)?;
        let (mut capture, handle) =
            (Capture::new(self.store, [template]), self.store.heap.handle(template));
        let mut journal = self.store.journal();
        for slot in journal.heap().live_tree(template).collect::<Vec<_>>() {
            capture.forget_overrides(journal.heap().handle(slot));
            journal.unpin_all(slot);
        }
        if journal.heap().is_cdo(template) {
            let version = journal.heap().class_id(draft);
            let class = journal.heap().class_info(template).class;
            rebind(&mut journal, class, version);
            journal.mutator.heap.classes[version].cdo = Some(handle);
        }
        pair_with_draft(&mut journal, template, draft);
        capture.synchronise(self.store, self.report)?;

        let (template, mut journal) = (self.report.current(handle).slot(), self.store.journal());
        for slot in journal.heap().live_tree(template).collect::<Vec<_>>() {
            let (drafted, templates) = (journal.heap().archetype(slot), &journal.mutator.templates);
            let pins = templates.pins(drafted).cloned().unwrap_or_default();
            let former_names = templates.former_names(drafted).to_vec();
            journal.set_pins(slot, pins.iter(), true);
            former_names.into_iter().for_each(|name| journal.add_former_name(slot, name));
            journal.change_archetype(slot, journal.heap().archetype(drafted));
        }
        journal.remove(draft);
        Ok(template)
    }
}

/// Makes each object of the template follow the draft's that has its name, or else has had it.
fn pair_with_draft(journal: &mut Journal<'_>, template: Slot, draft: Slot) {
    let mut pairs = vec![(template, draft)];
    while let Some((outer, drafted)) = pairs.pop() {
        journal.change_archetype(outer, drafted);
        let heap = journal.heap();
        let is_unpaired = |&old: &Slot| heap.child_named(drafted, heap.name(old)).is_none();
        let mut unpaired: HashSet<Slot> = heap.slots.children(outer).filter(is_unpaired).collect();
        for child in heap.slots.children(drafted) {
            let former_names = journal.mutator.templates.former_names(child).iter().rev();
            let mut bearers = former_names.filter_map(|&name| heap.child_named(outer, name));
            let namesake = heap.child_named(outer, heap.name(child));
            let old = namesake.or_else(|| bearers.find(|bearer| unpaired.remove(bearer)));
            pairs.extend(old.map(|old| (old, child)));
        }
    }
}

/// Makes a class's name stand for its new `version`, and gives each subclass a record below that.
fn rebind(journal: &mut Journal<'_>, class: Class, version: ClassId) {
    let classes = &journal.heap().classes;
    let subclasses = classes.subclasses(class);
    journal.change(Change::Binding { class, version: Some(version) });
    for subclass in subclasses {
        let heap = &mut *journal.mutator.heap;
        if let Some(version) = heap.classes.renew(subclass, &mut heap.names.counters) {
            let class = heap.classes[version].class;
            journal.change(Change::Binding { class, version: Some(version) });
        }
    }
}
