//! Looking in a load's values for what would only fail later, when the program uses them.

use std::cell::RefCell;

use uclass_core::extend::{Content, Scalar, View};
use uclass_core::{Class, Error, Kind, Obj, Object, Objects};

use super::faults::Faults;
use super::files::{Entry, File};
use super::gather::ParsedFile;
use super::resolver::Resolver;
use super::trees::Tree;
use crate::binary::Packed;
use crate::codec::{Lookup, NameLookup};
use crate::document::{keys, qualified, short_name};
use crate::hash::{HashMap, HashSet};
use crate::moves::Moves;
use crate::paths::{self, Format};
use crate::registry::{self, Registry};
use crate::{Reference, Severity, UnknownData, tree};

pub(super) struct Foresight<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    /// For each file that is not loaded, the names that a soft path can start with, or why it has none.
    unloaded: RefCell<HashMap<String, Result<HashSet<String>, String>>>,
}

impl<'a> Foresight<'a> {
    pub(super) fn new(resolver: &'a Resolver, faults: &'a Faults) -> Self {
        Foresight { resolver, faults, unloaded: RefCell::default() }
    }

    /// Checks what an entry and those inside it have set in their objects.
    pub(super) fn check_definition(&self, objects: &Objects, entry: Entry, object: Obj) {
        self.check_object(objects, entry, object);
        for child in entry.children() {
            let inner = self.resolver.child(objects, object, child.name());
            inner.inspect(|&inner| self.check_definition(objects, child, inner));
        }
    }

    /// The same for a tree whose objects have their values.
    pub(super) fn check_tree(&self, objects: &Objects, file: &File, tree: &Tree) {
        if tree.has_late_targets {
            for &(node, object) in &tree.made.objects {
                self.check_object(objects, file.entry(node), object);
            }
        }
    }

    /// Reports at `entry` a rule of an engine that the references of those objects break.
    pub(super) fn check_rules(
        &self,
        objects: &Objects,
        entry: Entry,
        all: impl Iterator<Item = Obj>,
    ) {
        if let Err(Error::Refused { object, reason, .. }) =
            objects.check_references(&Vec::from_iter(all))
        {
            self.faults.report(
                Severity::Error,
                entry,
                &[],
                format!("`{object}` cannot be used: {reason}"),
            );
        }
    }

    fn check_object(&self, objects: &Objects, entry: Entry, object: Obj) {
        let Some(plan) = self.resolver.plans.of(objects, object) else { return };
        let is_pinned =
            |leaf| objects.pinned_leaves(object).is_some_and(|pins| pins.contains(leaf));
        let suspects = plan.with_late_targets.iter().map(|&at| &plan.properties[at]);
        for property in suspects.filter(|property| property.leaves.clone().any(is_pinned)) {
            let (name, table) = (&property.name, entry.packed().values_key(entry.node));
            let report = &|fault: String| {
                let place = [entry.path().keys(), keys(&[table, name])].concat();
                let message = format!("{}, `{name}`: {fault}", entry.path());
                self.faults.report_in(Severity::Error, entry.file, place, message);
            };
            let value = objects.view(object, &property.path).expect("the plan is the object's");
            self.check_value(objects, value, report);
        }
    }

    fn check_value(&self, objects: &Objects, value: View<'_>, report: &dyn Fn(String)) {
        if value.ty().plain_size().is_some() {
            return;
        }
        // The class of a placeholder is a guess.
        let misfits = tree::unfit_targets(objects, value).into_iter();
        let certain = misfits.filter(|&(target, _)| !UnknownData::is_placeholder(objects, target));
        certain.for_each(|(_, fault)| report(fault));
        let inner = |inner: View<'_>| self.check_value(objects, inner, report);
        match (value.read(), value.ty().kind()) {
            (Content::Scalar(Scalar::Text(path)), Kind::Soft(class)) if !path.is_empty() => {
                let outcome = self.check_soft(objects, path, class);
                outcome.unwrap_or_else(|reason| {
                    report(format!("`{path}` cannot be loaded: {reason}"))
                });
            }
            (Content::Option(Some(value)), _) => inner(value),
            (Content::List(items), _) if items.as_bytes().is_none() => items.iter().for_each(inner),
            (Content::Set(entries) | Content::Map(entries), _) => {
                entries.sorted().flat_map(<[_; 2]>::from).for_each(inner);
            }
            (Content::Struct(fields) | Content::Variant(_, _, fields), _) => {
                fields.iter().for_each(|(_, field)| inner(field));
            }
            (Content::Adapted(proxy), _) => inner(proxy.view()),
            _ => {}
        }
    }

    /// It loads nothing, so in a file that is not loaded it checks only the path's first name.
    fn check_soft(&self, objects: &Objects, path: &str, class: Class) -> Result<(), String> {
        if let Some(name) = paths::class_without_file(path) {
            let found = self.resolver.redirects.find_class(objects, name);
            let found = found.map_err(|error| error.to_string())?;
            return found
                .is_a(class)
                .then_some(())
                .ok_or_else(|| wrong_class(found.class(), class));
        }
        let ((file, inside), registry) = (paths::split_soft(path), Registry::of(objects));
        let file = crate::redirects::source(objects).canonical(&file);
        let in_section = inside.strip_prefix("/templates/").or(inside.strip_prefix("/classes/"));
        let inside = in_section.unwrap_or(inside).trim_start_matches('/');
        let missing = || format!("`{file}` has no object or template `{inside}`");
        let target = if let Some(own) = self.resolver.files.find(&file) {
            let scope = self.resolver.scope(objects, own, Obj::null());
            let root = Some(own.root.get()).filter(|_| inside.is_empty());
            let within = |section| Reference::new(format!("/{section}/{inside}"));
            let find = |section| match scope.object(&within(section), Class::of::<Object>()) {
                Lookup::Found(target) => Some(target),
                _ => None,
            };
            if Moves::listed(&file, &own.packed().moved).follow(&file, inside).is_some() {
                return Ok(());
            }
            let is_class = class_names(own.packed()).any(|name| name == tree::first_step(inside).0);
            let found = root.or_else(|| find("objects")).or_else(|| find("templates"));
            found.or_else(|| is_class.then(|| find("classes"))?).ok_or_else(missing)?
        } else if let Some(target) = objects.find(path).or_else(|| registry::find(objects, path)) {
            target
        } else if registry.whole_record(objects, &file).is_some() {
            return registry::moved_on(objects, path).map(drop).ok_or_else(missing);
        } else {
            let mut unloaded = self.unloaded.borrow_mut();
            let names = unloaded.entry(file.clone()).or_insert_with(|| first_names(objects, &file));
            let first = tree::first_step(inside).0;
            let is_there =
                first.is_empty() || names.as_ref().is_ok_and(|names| names.contains(first));
            return names
                .as_ref()
                .map_err(String::clone)
                .and(is_there.then_some(()).ok_or_else(missing));
        };
        match objects.class_info_of(target).filter(|found| !found.is_a(class)) {
            Some(found) if !UnknownData::is_placeholder(objects, target) => {
                Err(wrong_class(found.class(), class))
            }
            _ => Ok(()),
        }
    }
}

fn wrong_class(found: Class, wanted: Class) -> String {
    format!("it is of class `{found}`, not `{wanted}`")
}

/// The names and aliases of a file's classes, with and without their packages.
fn class_names(packed: &Packed) -> impl Iterator<Item = String> {
    let names =
        packed.classes.iter().flat_map(|(class, _)| class.aliases.iter().chain([&class.name]));
    names.flat_map(|name| [short_name(name).to_owned(), qualified(name)])
}

/// The names and aliases of a file's classes, templates and outermost objects.
fn first_names(objects: &Objects, file: &str) -> Result<HashSet<String>, String> {
    let format = Format::of(file).map_err(|_| "it names no `.toml` or `.ucb` file".to_owned())?;
    let source = &*Registry::of(objects).source;
    paths::check_named(source, file)?;
    let parsed = ParsedFile::read(source, file, format);
    let parsed = parsed.map_err(|error| format!("cannot read `{file}`: {error}"))?;
    let packed = parsed.map_err(|_| format!("`{file}` is malformed"))?.packed;
    let names = packed.children(0).chain(packed.templates.iter().copied()).flat_map(|node| {
        let aliases = packed.nodes[node].details.iter().flat_map(|details| details.aliases.clone());
        aliases.chain([packed.name(node)])
    });
    let names = names.chain(class_names(&packed));
    Ok(names.chain(packed.moved.keys().map(|former| tree::first_step(former).0.into())).collect())
}
