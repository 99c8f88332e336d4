//! Defining the classes and templates of a load.

use std::ops::Range;

use uclass_core::__private::ext;
use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Class, LostOverride, Name, Obj, Objects};

use super::faults::At;
use super::gather::Parsed;
use super::loader::Loader;
use super::structure::Origin;
use crate::Severity;
use crate::diagnostic::Keys;
use crate::document::qualified;
use crate::hash::HashMap;
use crate::registry::{FiledClass, FiledTemplate, Record, Registry};
use crate::type_names::TypeNames;

#[derive(Default)]
pub(super) struct Definitions {
    /// By file, and there the classes and then the templates.
    pub(super) all: Vec<Definition>,
    by_file: Vec<Range<usize>>,
    /// By qualified name, short name and alias.
    classes: HashMap<String, Vec<usize>>,
    /// By file, and by name or alias.
    templates: HashMap<(usize, String), usize>,
    /// Entries with a value that names something that was not there yet.
    pub(super) deferred: Vec<Deferred>,
    pub(super) types: Option<TypeNames>,
    pub(super) object_count: usize,
    pub(super) lost: Vec<LostOverride>,
}

pub(super) struct Definition {
    pub(super) at: At,
    pub(super) subject: Subject,
    pub(super) name: String,
    pub(super) state: State,
    pub(super) depth: usize,
    /// The template or the CDO, once it is there. In a reload it is there from the start.
    pub(super) template: Obj,
    pub(super) class: Option<FiledClass>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Class(usize),
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Unseen,
    Visiting,
    Due,
    Done,
    /// Its fault has been reported, or that of something that it is made from.
    Failed,
}

pub(super) struct Deferred {
    definition: usize,
    node: usize,
    /// From the template down. A handle would not do, since a redefinition fills a draft.
    path: Vec<Name>,
}

impl Definitions {
    pub(super) fn new(files: &[Parsed]) -> Definitions {
        let mut new = Definitions::default();
        for (file, Parsed { packed, .. }) in files.iter().enumerate() {
            let start = new.all.len();
            for (at, (class, node)) in packed.classes.iter().enumerate() {
                let full = qualified(&class.name);
                let (package, short) = full.rsplit_once('.').unwrap_or_default();
                let aliases =
                    class.aliases.iter().flat_map(|it| [it.clone(), format!("{package}.{it}")]);
                for name in aliases.chain([short.into(), full.clone()]) {
                    new.classes.entry(name).or_default().push(new.all.len());
                }
                new.add(At { file, node: *node }, Subject::Class(at), class.name.clone());
            }
            for &node in &packed.templates {
                for alias in packed.nodes[node].details.iter().flat_map(|it| &it.aliases) {
                    new.templates.entry((file, alias.clone())).or_insert(new.all.len());
                }
                new.templates.insert((file, packed.name(node)), new.all.len());
                new.add(At { file, node }, Subject::Template, packed.name(node));
            }
            new.by_file.push(start..new.all.len());
        }
        new
    }

    fn add(&mut self, at: At, subject: Subject, name: String) {
        let (state, template) = (State::Unseen, Obj::null());
        self.all.push(Definition { at, subject, name, state, depth: 0, template, class: None });
    }

    pub(super) fn of_file(&self, file: usize) -> Range<usize> {
        self.by_file[file].clone()
    }

    pub(super) fn classes_named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.classes.get(name).into_iter().flatten().copied()
    }

    pub(super) fn template_named(&self, file: usize, name: &str) -> Option<usize> {
        self.templates.get(&(file, name.into())).copied()
    }
}

impl Loader<'_> {
    /// Takes over what earlier loads of the same files have defined.
    pub(super) fn adopt_definitions(&mut self, objects: &Objects) {
        for at in 0..self.definitions.all.len() {
            let Definition { at: At { file, .. }, subject, .. } = self.definitions.all[at];
            let Some(record) = self.record(objects, file) else { continue };
            let is_reloaded = self.is_reloaded(file);
            let definition = &mut self.definitions.all[at];
            let existing = match subject {
                Subject::Class(_) => {
                    let class = objects.find_class(&qualified(&definition.name)).ok();
                    let class = class.filter(|it| it.to_string() == qualified(&definition.name));
                    let home = class.and_then(|it| Registry::of(objects).class_home(it));
                    let class = class.filter(|_| home.is_some_and(|it| it.path == record.path));
                    definition.class = class.map(|class| record.filed(class));
                    class.and_then(|it| objects.class_info(it)?.existing_cdo())
                }
                Subject::Template => {
                    let is_it = |filed: &&FiledTemplate| {
                        self.definitions.templates.get(&(file, filed.name.clone())) == Some(&at)
                    };
                    record.templates.iter().find(is_it).map(|filed| filed.template.handle())
                }
            };
            if let Some(template) = existing.filter(|it| it.is_valid(objects)) {
                definition.template = template;
                definition.state = if is_reloaded { State::Unseen } else { State::Done };
            }
        }
    }

    /// Tells whether there is a point in going on.
    pub(super) fn define_file(&mut self, objects: &mut Objects, file: usize) -> bool {
        let order = self.order(objects, file);
        if order.is_empty() {
            return true;
        }
        let is_reloaded = self.is_reloaded(file);
        let outcome = transfer::revise(objects, false, |builder| {
            order.into_iter().for_each(|definition| self.define(builder, definition));
            self.fill_deferred(builder);
            !is_reloaded || self.faults.errors == 0
        });
        let Some(Some(report)) = self.check(At { file, node: 0 }, outcome) else { return false };
        self.note_report(objects, file, &report);
        true
    }

    fn define(&mut self, builder: &mut Builder<'_>, definition: usize) {
        let known = builder.replaced().len();
        let defined = match self.definitions.all[definition].subject {
            Subject::Class(at) => self.define_class(builder, definition, at),
            Subject::Template => self.define_template(builder, definition),
        };
        self.definitions.all[definition].state = defined.map_or(State::Failed, |()| State::Done);
        // A new native parent replaces whatever was made from the class.
        if defined.is_some() && builder.replaced().len() > known {
            let heirs: HashMap<Obj, Obj> = builder.replaced()[known..].iter().copied().collect();
            let templates = self.definitions.all.iter_mut().map(|it| &mut it.template);
            for handle in templates.chain(self.states.iter_mut().map(|it| &mut it.root)) {
                *handle = heirs.get(handle).copied().unwrap_or(*handle);
            }
        }
        // What a name stands for, and how large that is, may have changed.
        self.states.iter_mut().for_each(|state| state.classes.clear());
        self.sizes.clear();
    }

    fn define_template(&mut self, builder: &mut Builder<'_>, definition: usize) -> Option<()> {
        let Definition { at, ref name, template, .. } = self.definitions.all[definition];
        let (name, origin) = (Name::new(name), self.origin(builder, at, true));
        let source = match origin {
            Origin::Made(source) => source,
            Origin::Unnamed => self.check(at, Err("a template needs a `class` or a `template`"))?,
            _ => self.stand_in_source(builder, at, Obj::null(), origin)?,
        };
        self.count_template_objects(builder, at, source)?;
        let existing = Some(template).filter(|it| !it.is_null());
        let fill =
            |it: &mut Builder<'_>, draft| self.fill_definition(it, definition, draft, origin);
        let template = builder.define_template(name, source, existing, fill);
        let template = self.check(at, template)?;
        self.guards.push(builder.root(template));
        self.definitions.all[definition].template = template;
        Some(())
    }

    /// Gives a new template or CDO its subobjects and values.
    pub(super) fn fill_definition(
        &mut self,
        builder: &mut Builder<'_>,
        definition: usize,
        template: Obj,
        origin: Origin,
    ) {
        let (at, mut made) = (self.definitions.all[definition].at, Vec::new());
        self.build_top(builder, at, template, origin, &mut made);
        for (node, object) in made {
            if !self.fill(builder, At { node, ..at }, object, template) {
                let objects = builder.objects();
                let outers = std::iter::successors(Some(object), |&it| objects.outer(it));
                let names =
                    outers.take_while(|&it| it != template).filter_map(|it| objects.name(it));
                let mut path: Vec<_> = names.collect();
                path.reverse();
                self.definitions.deferred.push(Deferred { definition, node, path });
            }
        }
    }

    /// Tries again the entries that had to wait. Those that still have to stay on the list.
    fn fill_deferred(&mut self, builder: &mut Builder<'_>) {
        for deferred in std::mem::take(&mut self.definitions.deferred) {
            let Definition { at, template, .. } = self.definitions.all[deferred.definition];
            let step = |outer, &name: &Name| ext::child_named(builder.objects(), outer, name);
            let Some(object) = deferred.path.iter().try_fold(template, step) else { continue };
            let (at, mut is_done) = (At { node: deferred.node, ..at }, true);
            if object.is_valid(builder.objects()) {
                let edited =
                    builder.edit(template, |it, _| is_done = self.fill(it, at, object, template));
                self.check(at, edited);
            }
            self.definitions.deferred.extend((!is_done).then_some(deferred));
        }
    }

    /// Whatever follows these templates is still being loaded, so it is due no `post_edit_change`.
    pub(super) fn fill_deferred_quietly(&mut self, objects: &mut Objects) {
        if let Some(first) = self.definitions.deferred.first() {
            let at = self.definitions.all[first.definition].at;
            let outcome = transfer::revise(objects, true, |builder| {
                self.fill_deferred(builder);
                true
            });
            self.check(at, outcome);
        }
    }

    /// Lists the file's definitions in its record.
    pub(super) fn file_definitions(
        &mut self,
        objects: &mut Objects,
        file: usize,
        record: &mut Record,
    ) {
        let (old_classes, old_templates) =
            (std::mem::take(&mut record.classes), std::mem::take(&mut record.templates));
        for definition in &self.definitions.all[self.definitions.of_file(file)] {
            let old = old_templates.iter().find(|it| it.template.handle() == definition.template);
            match definition.subject {
                Subject::Class(_) => record.classes.extend(definition.class.clone()),
                Subject::Template => record.templates.push(match old {
                    Some(old) => FiledTemplate { name: definition.name.clone(), ..old.clone() },
                    None => {
                        FiledTemplate::new(objects, definition.template, definition.name.clone())
                    }
                }),
            }
        }
        let is_listed = |class: Class| record.classes.iter().any(|it| it.class() == Some(class));
        for class in old_classes.iter().filter_map(FiledClass::class) {
            if !is_listed(class) && objects.class_info(class).is_some() {
                let name = class.to_string();
                let in_file = self.definitions.of_file(file);
                let heir = self.definitions.classes_named(&name).find(|it| in_file.contains(it));
                let fault = match heir {
                    Some(heir) => not_renamed(&name, &qualified(&self.definitions.all[heir].name)),
                    None => {
                        format!("the file no longer has `{class}`, which stays defined for now")
                    }
                };
                self.report_in(Severity::Warning, file, Keys::new(), fault);
            }
        }
        for FiledTemplate { template, name, .. } in &old_templates {
            let is_listed = record.template_name(template.handle()).is_some();
            if !is_listed && template.handle().is_valid(objects) {
                let fault = format!(
                    "the file no longer has the template `{name}`, so a file that uses it will be \
                     saved with a copy; if it was renamed, list that name in its `aliases`"
                );
                self.report_in(Severity::Warning, file, Keys::new(), fault);
            }
        }
    }
}

fn not_renamed(old: &str, new: &str) -> String {
    format!(
        "a reload cannot rename `{old}` to `{new}`: both are defined now, and whatever is or names a \
         `{old}` keeps the old definition and follows no further reload; save and restart, and the \
         alias takes effect"
    )
}
