//! Defining the classes and templates of a load.

use std::collections::BTreeSet;

use uclass_core::{Class, EditReport, LostOverride, Name, Obj, ObjectName, Objects, Root};

use super::budget::Budget;
use super::classes::ClassReader;
use super::copies;
use super::definitions::{Definition, Definitions, State};
use super::faults::Faults;
use super::files::{File, Files};
use super::maker::{Maker, Origin};
use super::moved_classes::MovedClasses;
use super::order::Order;
use super::resolver::Resolver;
use super::slice::Slice;
use super::values::Filler;
use crate::builder::{Builder, Hooks, edit_templates};
use crate::codec::Lookup;
use crate::codec::Plans;
use crate::document::Keys;
use crate::document::qualified;
use crate::edits::Unsaved;
use crate::hash::HashMap;
use crate::registry::{FiledClass, Record, Registry};
use crate::script_host::ScriptHost;
use crate::{ClassEntry, Severity, limits, tree};

pub(super) struct Definer<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    class_reader: ClassReader<'a>,
    filler: Filler<'a>,
    pub(super) defined: Defined,
    /// The overrides of other objects that a redefinition has left without a property.
    pub(super) lost: Vec<LostOverride>,
}

/// What the definers of a load have done so far. It names each definition by its index.
pub(super) struct Defined {
    deferred: Vec<Deferred>,
    budget: Budget,
    /// The new templates, which nothing else keeps alive until their file has its record.
    guards: Vec<Root>,
    /// What to record of each class.
    pub(super) classes: HashMap<usize, FiledClass>,
    /// Those that have been made or redefined, in that order.
    order: Vec<usize>,
    pub(super) unsaved: Unsaved,
}

/// An entry with a value that names something that was not there yet.
struct Deferred {
    definition: usize,
    node: usize,
    /// From its object up to the template. A handle would not do, since a redefinition fills a draft.
    names: Vec<Name>,
}

impl Defined {
    pub(super) fn new(files: &Files) -> Defined {
        let (deferred, guards, classes, order, unsaved) = Default::default();
        Defined {
            deferred,
            budget: Budget::new(limits::TEMPLATES, files),
            guards,
            classes,
            order,
            unsaved,
        }
    }

    /// Gives the definitions that were made, and leaves them to the records of their files.
    pub(super) fn keep(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.order)
    }

    /// Destroys the new templates, for a load that has no journal to take back. It gives the files of
    /// the definitions that remain: classes, and the templates that those use.
    pub(super) fn take_back(
        &mut self,
        objects: &mut Objects,
        definitions: &Definitions,
    ) -> BTreeSet<usize> {
        let made = self.order.drain(..).rev().map(|index| &definitions.all[index]);
        let remain = made.filter(|definition| {
            _ = objects.try_destroy(definition.template.get());
            definition.template.get().is_valid(objects)
        });
        remain.map(|definition| definition.file).collect()
    }
}

impl<'a> Definer<'a> {
    pub(super) fn new(resolver: &'a Resolver, plans: &'a Plans, faults: &'a Faults) -> Self {
        let class_reader = ClassReader::new(resolver, faults);
        let filler = Filler::new(resolver, plans, faults);
        let defined = Defined::new(resolver.files);
        Definer { resolver, faults, class_reader, filler, defined, lost: Vec::new() }
    }

    /// Takes over what earlier loads of the same files have defined.
    pub(super) fn adopt_existing(&mut self, objects: &Objects) {
        let (Resolver { files, plans, .. }, unloaded) = (self.resolver, Record::default());
        let (registry, moved) = (Registry::of(objects), MovedClasses::new(files));
        if files.all.iter().any(|file| file.is_reloaded) {
            for top in registry.records().flat_map(|record| record.definitions(objects)) {
                self.defined.unsaved.take(objects, plans, top);
            }
        }
        for file in &files.all {
            let record = file.record(objects).unwrap_or(&unloaded);
            let classes: HashMap<_, _> =
                record.classes.iter().filter_map(|filed| Some((filed.class()?, filed))).collect();
            // Backwards, so that of two that a definition answers to, the first counts.
            let templates = record.templates.iter().rev().filter_map(|filed| {
                let new = self.resolver.definitions.template_named(file, &filed.name)?;
                Some((new.index, filed.handle()))
            });
            let templates: HashMap<_, _> = templates.collect();
            for definition in self.resolver.definitions.of_file(file) {
                let mut is_due = file.is_reloaded;
                let existing = if definition.is_class() {
                    let name = qualified(&definition.name);
                    let named = |name: &str| {
                        objects.find_class(name).ok().filter(|class| class.to_string() == name)
                    };
                    let renamed =
                        || self.renamed_class(objects, definition).filter(|_| file.is_reloaded);
                    let class = named(&name).or_else(renamed).filter(|&class| {
                        let Some(home) = registry.class_home(class) else { return false };
                        is_due |= home.path != record.path;
                        home.path == record.path || moved.has_left(objects, class, home)
                    });
                    if let Some(class) = class {
                        let unlisted = FiledClass::Defined(class, Vec::new());
                        let filed = classes.get(&class).map_or(unlisted, |&filed| filed.clone());
                        self.defined.classes.insert(definition.index, filed);
                    }
                    class.and_then(|class| class.info(objects)?.existing_cdo())
                } else {
                    templates.get(&definition.index).copied()
                };
                if let Some(template) = existing.filter(|template| template.is_valid(objects)) {
                    definition.template.set(template);
                    if is_due && !self.defined.unsaved.take(objects, plans, template) {
                        let fault = "the program has redefined it, and it stays as it is there";
                        self.faults.report(Severity::Warning, definition.entry(files), &[], fault);
                        is_due = false;
                    }
                    definition.state.set(if is_due { State::Unseen } else { State::Done });
                }
            }
        }
    }

    /// The class that a redefinition would rename to this one, unless the file still has it.
    fn renamed_class(&self, objects: &Objects, definition: &Definition) -> Option<Class> {
        let name = qualified(&definition.name);
        let package = name.rsplit_once('.')?.0;
        let spellings = |alias: &String| [alias.clone(), format!("{package}.{alias}")];
        let (name, class) =
            definition.class(self.resolver.files)?.aliases.iter().flat_map(spellings).find_map(
                |name| {
                    let class = objects.class_info(objects.find_class(&name).ok()?)?;
                    (!class.is_native() && class.qualified_name() == name)
                        .then(|| (name, class.class()))
                },
            )?;
        let mut claimants = self.resolver.definitions.classes_named(&name);
        claimants.all(|other| other.index == definition.index).then_some(class)
    }

    /// Defines what the file lists, and what that is made from. `None` if the load cannot go on.
    pub(super) fn define_file(&mut self, objects: &mut Objects, file: &File) -> Option<()> {
        let order = Order::of(objects, self.resolver, self.faults, file);
        if !order.is_empty() {
            // Those of a reload wait until its objects have gone well too.
            let hooks = if file.is_reloaded { Hooks::Skip } else { Hooks::Run };
            let outcome = edit_templates(objects, hooks, |builder| {
                order.into_iter().for_each(|definition| self.define(builder, definition));
                self.retry_deferred(builder);
                !(file.is_reloaded && self.faults.has_errors())
            });
            self.warn_of_losses(objects, file, &self.faults.check(file.entry(0), outcome)??);
            self.load_scripts(objects, file)?;
        }
        Some(())
    }

    /// Gives the file's classes the behaviour of their scripts, if a script host is linked.
    ///
    /// An error ends the load here. One in slices would keep the classes, and no retry read their scripts.
    fn load_scripts(&self, objects: &mut Objects, file: &File) -> Option<()> {
        let Some(host) = ScriptHost::linked() else { return Some(()) };
        let class_of = |own: &Definition| objects.class_info_of(own.template.get());
        let own = self.resolver.definitions.of_file(file).iter().filter(|own| own.is_class());
        let due = own
            .filter_map(class_of)
            .filter(|class| class.script().is_some() && !class.has_behaviour());
        let classes = Vec::from_iter(due.map(|class| class.class()));
        if classes.is_empty() {
            return Some(());
        }
        let faults = (host.0)(objects, &classes);
        let have_loaded = faults.iter().all(|fault| fault.severity() != Severity::Error);
        faults.into_iter().for_each(|fault| self.faults.adopt(file, fault));
        have_loaded.then_some(())
    }

    fn define(&mut self, builder: &mut Builder, definition: &'a Definition) {
        let known = builder.replaced().len();
        let defined = match definition.class(self.resolver.files) {
            Some(class) => self.define_class(builder, definition, class),
            None => self.define_template(builder, definition),
        };
        definition.state.set(defined.map_or(State::Failed, |()| State::Done));
        if !matches!(self.defined.classes.get(&definition.index), Some(FiledClass::Shared(_))) {
            self.defined.order.push(definition.index);
        }
        // A new native parent replaces whatever was made from the class.
        if defined.is_some() && builder.replaced().len() > known {
            self.resolver.follow_replacements(&builder.replaced()[known..]);
            self.defined.unsaved.follow_replacements(&builder.replaced()[known..]);
        }
    }

    fn define_template(&mut self, builder: &mut Builder, definition: &'a Definition) -> Option<()> {
        let (entry, mut maker) =
            (definition.entry(self.resolver.files), Maker::new(self.resolver, self.faults));
        let origin = maker.origin(builder, entry, true);
        let source = match origin {
            Origin::Template(source) => source,
            Origin::Unnamed => {
                self.faults.fail(entry, "a template needs a `class` or a `template`")?
            }
            _ => {
                let class = self.resolver.placeholder_class(builder.objects(), entry, Obj::null());
                self.faults.check(entry, builder.cdo(class))?
            }
        };
        maker.count_template_objects(builder, entry, source, &mut self.defined.budget)?;
        let existing = Some(definition.template.get()).filter(|template| !template.is_null());
        let name = ObjectName::from(&definition.name);
        let defined =
            builder.define_template(tree::lend(&name), source, existing, |builder, draft| {
                self.fill(builder, maker, definition, draft, origin);
            });
        definition.template.set(self.faults.check(entry, defined)?);
        self.defined.guards.push(builder.keep_alive(definition.template.get()));
        Some(())
    }

    fn define_class(
        &mut self,
        builder: &mut Builder,
        definition: &'a Definition,
        class: &ClassEntry,
    ) -> Option<()> {
        let (entry, exists) =
            (definition.entry(self.resolver.files), !definition.template.get().is_null());
        let name = qualified(&class.name);
        if !exists && let Some((shared, cdo)) = copies::original(builder.objects(), &name) {
            definition.template.set(cdo);
            self.defined.classes.insert(definition.index, FiledClass::Shared(shared));
            return Some(());
        }
        let parent = match self.resolver.parent(builder.objects(), entry.file, &class.parent, &name)
        {
            Lookup::Found(parent) => parent,
            // Without a parent it can be kept as it is written, unless it may have instances already.
            Lookup::Missing(severity, fault) if severity != Some(Severity::Error) && !exists => {
                severity
                    .inspect(|&severity| self.faults.report(severity, entry, &["parent"], fault));
                self.defined.classes.insert(definition.index, ClassReader::unread(entry));
                return Some(());
            }
            Lookup::Missing(_, fault) => self.faults.fail(entry, fault)?,
            Lookup::Pending => self.faults.fail(entry, "its parent is made from it")?,
        };
        let (declared, unknown) = self.class_reader.read(builder.objects(), entry, class, parent);
        let source = self.faults.check(entry, builder.cdo(parent))?;
        let mut maker = Maker::new(self.resolver, self.faults);
        maker.count_template_objects(builder, entry, source, &mut self.defined.budget)?;
        let defined = builder.define_class(declared, exists, |builder, cdo| {
            self.fill(builder, maker, definition, cdo, Origin::Template(source));
        });
        let objects = builder.objects();
        let class = defined.and_then(|()| objects.find_class(&name));
        let class = self.faults.check(entry, class)?;
        definition.template.set(class.info(objects)?.existing_cdo()?);
        self.defined.classes.insert(definition.index, FiledClass::Defined(class, unknown));
        Some(())
    }

    /// Gives a new template or CDO its subobjects and values.
    fn fill(
        &mut self,
        builder: &mut Builder,
        mut maker: Maker,
        definition: &'a Definition,
        template: Obj,
        origin: Origin,
    ) {
        let top = definition.entry(self.resolver.files);
        maker.open_top(builder, top, template, origin);
        _ = maker.build(builder, top.file, &mut Slice::unlimited());
        self.defined.guards.append(&mut maker.made.guards);
        let mut waiting = maker.made.objects;
        waiting.retain(|&(node, object)| {
            !self.filler.fill(builder, top.file.entry(node), object, template)
        });
        let (live, plans) = (definition.template.get(), self.resolver.plans);
        let warnings = self.defined.unsaved.repeat(builder, plans, live, template);
        for warning in self.faults.check(top, warnings).into_iter().flatten() {
            self.faults.report(Severity::Warning, top, &[], warning);
        }
        let objects = builder.objects();
        for (node, object) in waiting.into_iter().filter(|(_, object)| object.is_valid(objects)) {
            let way = tree::outwards(objects, object).take_while(|&outer| outer != template);
            let names = way.filter_map(|step| tree::name(objects, step)).collect();
            self.defined.deferred.push(Deferred { definition: definition.index, node, names });
        }
    }

    /// Tries again the entries that had to wait. Those that still have to stay on the list.
    fn retry_deferred(&mut self, builder: &mut Builder) {
        self.defined.deferred.retain(|&Deferred { definition, node, ref names }| {
            let definition = &self.resolver.definitions.all[definition];
            let entry = self.resolver.files.all[definition.file].entry(node);
            let (objects, template, mut is_done) =
                (builder.objects(), definition.template.get(), true);
            let step = |outer, &name: &Name| objects.subobject_named(outer, name);
            let object = names.iter().try_rfold(template, step);
            if let Some(object) = object.filter(|object| object.is_valid(objects)) {
                let edited = builder.edit(template, |builder, _| {
                    is_done = self.filler.fill(builder, entry, object, template);
                    self.defined.unsaved.repeat_values(builder, self.resolver.plans, template);
                });
                self.faults.check(entry, edited);
            }
            !is_done
        });
    }

    /// Fills in the values of templates that name objects of the files. No `post_edit_change` runs,
    /// since whatever is made from these templates is still being loaded.
    pub(super) fn fill_deferred(&mut self, objects: &mut Objects) {
        if let Some(&Deferred { definition, .. }) = self.defined.deferred.first() {
            let outcome = edit_templates(objects, Hooks::Skip, |builder| {
                self.retry_deferred(builder);
                true
            });
            let entry = self.resolver.definitions.all[definition].entry(self.resolver.files);
            self.faults.check(entry, outcome);
        }
    }

    /// Reports what a redefinition could not pass on to the objects that are made from it.
    pub(super) fn warn_of_losses(&mut self, objects: &Objects, file: &File, report: &EditReport) {
        let warn = |fault| self.faults.report_in(Severity::Warning, file, Keys::new(), fault);
        for path in report.orphans().iter().filter_map(|&orphan| objects.path(orphan)) {
            warn(format!("`{path}` is no longer in its template, and is kept for its changes"));
        }
        let own = self.resolver.definitions.of_file(file);
        for lost @ LostOverride { object, property, value, .. } in report.lost_overrides() {
            // Of its own classes and templates, the file says all that there is to say.
            let top =
                objects.find(object).and_then(|object| tree::outwards(objects, object).last());
            if own.iter().all(|definition| Some(definition.template.get()) != top) {
                warn(format!("`{object}` no longer has `{property}`, which was {value}"));
                self.lost.push(lost.clone());
            }
        }
    }
}
