//! The state of writing one file in the binary format.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fmt::Display;

use uclass_core::{Class, Name, Obj, Objects};

use super::archetypes::Archetypes;
use super::filed::FiledObjects;
use super::game::{Game, Outsiders};
use super::references::TemplateHomes;
use crate::absent::{Absent, Locator};
use crate::binary::Writer;
use crate::codec::Plans;
use crate::hash::{HashMap, HashSet};
use crate::paths;
use crate::registry::{FiledClass, Record, Registry};
use crate::unknown::{Pairings, PartlyKnownTemplates};
use crate::{Diagnostic, FileError, Reference, Severity, UnknownData};

pub(super) struct Saver<'a> {
    pub(super) objects: &'a Objects,
    pub(super) registry: &'a Registry,
    pub(super) path: &'a str,
    /// Null if the file has no objects.
    pub(super) root: Obj,
    /// The object of each entry of the root's tree, once that is written.
    pub(super) saved: Vec<Obj>,
    pub(super) writer: Writer,
    pub(super) plans: Plans,
    pub(super) archetypes: Archetypes,
    /// The file's classes in order, to which those without a file are added as they are met.
    pub(super) classes: Vec<FiledClass>,
    /// The classes that a load of the file will have, each with whether it is in `classes`.
    covered: HashMap<Class, bool>,
    last_needed: Class,
    /// From the source's root. Those that the file had when it was loaded come first.
    pub(super) imports: Vec<String>,
    /// Their identities.
    imported: HashSet<String>,
    /// The files whose objects or templates a reference has led to.
    pub(super) referenced: BTreeSet<String>,
    /// See [`Saver::templates_of`]. It is for the imports that the file had.
    pub(super) old_templates: Option<TemplateHomes>,
    pub(super) old_imports: &'a [String],
    /// The file's templates in order, to which those without a file are added as they are met.
    pub(super) templates: Vec<Obj>,
    pub(super) template_names: HashMap<Obj, String>,
    /// Those names, each with the last number that was added to it.
    taken_names: HashMap<String, usize>,
    /// The names and aliases of the templates that have been written.
    pub(super) own_names: HashSet<String>,
    /// The imported templates that have been named without their file.
    pub(super) bare_names: HashSet<String>,
    /// The imported templates whose bare names would find another, so they are named with their file.
    pub(super) shadowed: HashSet<String>,
    /// The other files to which it has paths.
    named_files: HashSet<String>,
    /// The table `moved`, as it is written.
    moved: BTreeMap<String, Reference>,
    pub(super) filed: FiledObjects,
    /// Whether a value may have unknown parts that its item does not keep: a template's, or in a save
    /// game those of its object's file.
    pub(super) seeks_bases: bool,
    pub(super) pairings: Pairings,
    /// The files whose imports have been taken over for their placeholders.
    lenders: HashSet<String>,
    pub(super) faults: Vec<Diagnostic>,
    /// The names from a reference's target up, kept for its capacity.
    pub(super) way: Vec<Name>,
    pub(super) game: Option<&'a Game>,
    pub(super) outsiders: Outsiders,
    pub(super) locator: Locator,
    /// False if no stale reference has an address.
    pub(super) has_absent_objects: bool,
    /// False if no object has unknown data.
    pub(super) has_unknown_data: bool,
}

pub(super) struct Encoded {
    pub(super) bytes: Result<Vec<u8>, FileError>,
    /// See [`Saver::saved`].
    pub(super) saved: Vec<Obj>,
    /// See [`Archetypes::unsaved`].
    pub(super) unsaved: BTreeMap<String, String>,
    pub(super) pairings: Pairings,
}

/// The binary form of the file that `record` describes.
pub(super) fn encode(objects: &Objects, path: &str, record: &Record) -> Encoded {
    let mut record = record.clone();
    let is_defined = |class: Class| class.info(objects).is_some();
    record.classes.retain(|filed| filed.written_from().is_none_or(is_defined));
    record.templates.retain(|filed| filed.handle().is_valid(objects));
    // The file's classes, templates and imports are known only once it has been written.
    let (mut classes, mut shadowed) = (record.classes.clone(), HashSet::default());
    loop {
        let mut saver = Saver::new(objects, path, &record);
        saver.shadowed = shadowed.clone();
        classes.into_iter().for_each(|filed| saver.add_class(filed));
        saver.write_root();
        let written = saver.write_classes(&record);
        saver.write_templates(&record);
        let newly_shadowed = saver.shadowed_names();
        if written == saver.classes.len() && newly_shadowed.is_empty() {
            saver.writer.save_game(None);
            for (former, moved) in &record.moves.0 {
                let Some(mut place) = moved.place.clone() else { continue };
                saver.rebase(&mut place);
                saver.moved.insert(former.clone(), place);
            }
            let unsaved = std::mem::take(&mut saver.archetypes.unsaved);
            let saved = std::mem::take(&mut saver.saved);
            let pairings = std::mem::take(&mut saver.pairings);
            return Encoded { bytes: saver.finish(), saved, unsaved, pairings };
        }
        classes = saver.classes;
        shadowed.extend(newly_shadowed);
    }
}

impl<'a> Saver<'a> {
    pub(super) fn new(objects: &'a Objects, path: &'a str, record: &'a Record) -> Self {
        let mut saver = Saver {
            objects,
            registry: Registry::of(objects),
            path,
            root: record.root,
            saved: Vec::new(),
            writer: Writer::default(),
            plans: Plans::default(),
            archetypes: Archetypes::new(objects),
            classes: Vec::new(),
            covered: HashMap::default(),
            last_needed: Class::null(),
            imported: record.imports.iter().map(|import| paths::identity(import)).collect(),
            referenced: BTreeSet::new(),
            old_templates: None,
            taken_names: HashMap::default(),
            imports: record.imports.clone(),
            old_imports: &record.imports,
            templates: Vec::new(),
            template_names: HashMap::default(),
            own_names: HashSet::default(),
            bare_names: HashSet::default(),
            shadowed: HashSet::default(),
            named_files: HashSet::default(),
            moved: BTreeMap::new(),
            filed: FiledObjects::default(),
            seeks_bases: PartlyKnownTemplates::are_in(objects),
            pairings: Pairings::default(),
            lenders: HashSet::default(),
            faults: Vec::new(),
            way: Vec::new(),
            game: None,
            outsiders: Outsiders::default(),
            locator: Locator::default(),
            has_absent_objects: Absent::has_any(objects),
            has_unknown_data: UnknownData::may_exist(objects),
        };
        for filed in &record.templates {
            saver.include(filed.handle(), filed.current_name(objects).unwrap_or_default());
        }
        saver
    }

    /// Makes a template one of the file's, under `name` or, if that is taken, under a numbered one.
    pub(super) fn include(&mut self, template: Obj, name: String) {
        let mut free = name.clone();
        while self.taken_names.contains_key(&free) {
            let number = self.taken_names.entry(name.clone()).or_default();
            *number += 1;
            free = format!("{name}_{number}");
        }
        self.taken_names.insert(free.clone(), 1);
        self.templates.push(template);
        self.template_names.insert(template, free);
    }

    pub(super) fn add_class(&mut self, filed: FiledClass) {
        self.covered.extend(filed.written_from().map(|class| (class, true)));
        self.classes.push(filed);
    }

    /// Whether the file has the class, or will take it along.
    pub(super) fn holds_class(&self, class: Class) -> bool {
        self.covered.get(&class) == Some(&true) || self.registry.class_home(class).is_none()
    }

    pub(super) fn fail(&mut self, object: Obj, fault: impl Display) {
        let message =
            format!("cannot save `{}`: {fault}", self.objects.path(object).unwrap_or_default());
        self.faults.push(Diagnostic::new(Severity::Error, self.path, message));
    }

    pub(super) fn is_this_file(&self, path: &str) -> bool {
        paths::is_same_file(path, self.path)
    }

    /// Fails the save if a load would refuse to follow a path to `file`.
    pub(super) fn check_named(&mut self, file: &str) {
        if !self.named_files.contains(file) {
            self.named_files.insert(file.into());
            if let Err(fault) = paths::check_named(&*self.registry.source, file) {
                let message = format!("cannot save a path to `{file}`: {fault}");
                self.faults.push(Diagnostic::new(Severity::Error, self.path, message));
            }
        }
    }

    /// How this file names another.
    pub(super) fn way_to(&mut self, file: &str) -> String {
        self.check_named(file);
        // A save game lies far from the game's files, and may be moved.
        if self.game.is_some() {
            return file.into();
        }
        paths::way(&*self.registry.source, self.path, file).unwrap_or_else(|fault| {
            self.faults.push(Diagnostic::new(Severity::Error, self.path, fault));
            String::new()
        })
    }

    /// Imports the file that defines a data-defined class, or else takes the class along.
    #[inline]
    pub(super) fn need_class(&mut self, class: Class) {
        if self.last_needed != class {
            self.last_needed = class;
            self.cover(class);
        }
    }

    fn cover(&mut self, class: Class) {
        let Entry::Vacant(entry) = self.covered.entry(class) else { return };
        entry.insert(false);
        match self.registry.class_home(class) {
            Some(home) => self.import(&home.path),
            None if class.info(self.objects).is_some_and(|info| !info.is_native())
                && !self.game.is_some_and(|game| game.notes_class(class)) =>
            {
                self.add_class(FiledClass::Shared(class));
            }
            _ => {}
        }
    }

    pub(super) fn import(&mut self, file: &str) {
        if self.imported.insert(paths::identity(file)) {
            self.imports.push(file.into());
        }
    }

    /// For a placeholder of that `class` whose entry `file` had. Any import of that file may be the one
    /// that is to define its class or template.
    pub(super) fn import_as(&mut self, file: &str, class: &str) {
        let is_foreign = self.game.is_none() && !self.is_this_file(file);
        let Some(record) = self.registry.record(file).filter(|_| is_foreign) else { return };
        if self.lenders.insert(file.into()) {
            record.imports.iter().for_each(|import| self.import(import));
        }
        // The file itself may list the class, without its parent being known.
        let is_listed = |classes: &[FiledClass]| {
            let mut kept = classes.iter().filter(|filed| filed.written_from().is_none());
            kept.any(|filed| filed.name() == crate::document::qualified(class))
        };
        if !self.imported.contains(file) && is_listed(&record.classes) && !is_listed(&self.classes)
        {
            self.import(&record.path);
        }
    }

    pub(super) fn write_templates(&mut self, record: &Record) {
        let mut next = 0;
        while let Some(&template) = self.templates.get(next) {
            let name = self.template_names[&template].clone();
            let former = record.templates.get(next).map(|filed| filed.name.clone());
            self.write_tree(template, &name, former.filter(|former| *former != name));
            next += 1;
        }
        self.writer.end();
    }

    /// Ends the file with its imports.
    pub(super) fn finish(mut self) -> Result<Vec<u8>, FileError> {
        let mut imports = std::mem::take(&mut self.imports);
        imports.retain(|import| !self.is_this_file(import));
        let imports: Vec<_> = imports.iter().map(|import| self.way_to(import)).collect();
        self.faults.dedup();
        if !self.faults.is_empty() {
            return Err(FileError::new(self.faults));
        }
        self.writer
            .finish(&imports, &self.moved)
            .map_err(|fault| FileError::about(self.path, fault))
    }
}
