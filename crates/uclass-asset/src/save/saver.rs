//! The state of writing one file in the binary format.

use std::fmt::Display;

use uclass_core::{Class, Name, Obj, Objects};

use super::game::Game;
use crate::binary::Writer;
use crate::codec::Plans;
use crate::hash::{HashMap, HashSet};
use crate::paths;
use crate::registry::{FiledClass, Record, Registry};
use crate::{Diagnostic, FileError, Severity};

pub(super) struct Saver<'a> {
    pub(super) objects: &'a Objects,
    pub(super) registry: &'a Registry,
    pub(super) path: &'a str,
    /// Null if the file has no objects.
    pub(super) root: Obj,
    pub(super) writer: Writer,
    pub(super) plans: Plans,
    /// The file's classes, and those of other files that have been imported.
    pub(super) covered: HashSet<Class>,
    /// From the source's root.
    pub(super) imports: Vec<String>,
    /// The imports that the file had when it was loaded.
    pub(super) old_imports: &'a [String],
    /// The file's templates in order, to which those without a file are added as they are met.
    pub(super) templates: Vec<Obj>,
    pub(super) template_names: HashMap<Obj, String>,
    /// The names and aliases of the templates that have been written.
    pub(super) own_names: HashSet<String>,
    /// The imported templates that have been named without their file.
    pub(super) bare_names: HashSet<String>,
    /// The imported templates whose bare names would find another, so they are named with their file.
    pub(super) shadowed: HashSet<String>,
    /// The other files to which it has paths.
    named_files: HashSet<String>,
    pub(super) faults: Vec<Diagnostic>,
    /// The names from a reference's target up, kept for its capacity.
    pub(super) way: Vec<Name>,
    pub(super) game: Option<&'a Game>,
}

/// The binary form of the file that `record` describes.
pub(super) fn encode(objects: &Objects, path: &str, record: &Record) -> Result<Vec<u8>, FileError> {
    let (mut present, (classes, templates)) = (record.clone(), &record.left_out);
    present.classes.retain(|filed| filed.class().is_none_or(|class| !classes.contains(&class)));
    present.templates.retain(|filed| !templates.contains(&filed.handle()));
    let record = &present;
    let write = |shadowed| {
        let mut saver = Saver { shadowed, ..Saver::new(objects, path, record) };
        saver.write_root();
        saver.write_classes(&record.classes);
        saver.write_templates(record);
        saver
    };
    // The file's templates and imports are known only once it has been written.
    let mut saver = write(HashSet::default());
    let shadowed = saver.shadowed_names();
    if !shadowed.is_empty() {
        saver = write(shadowed);
    }
    saver.writer.byte(0);
    saver.finish()
}

impl<'a> Saver<'a> {
    pub(super) fn new(objects: &'a Objects, path: &'a str, record: &'a Record) -> Self {
        let mut saver = Saver {
            objects,
            registry: Registry::of(objects),
            path,
            root: record.root,
            writer: Writer::default(),
            plans: Plans::default(),
            covered: record.classes.iter().filter_map(FiledClass::class).collect(),
            imports: record.imports.clone(),
            old_imports: &record.imports,
            templates: Vec::new(),
            template_names: HashMap::default(),
            own_names: HashSet::default(),
            bare_names: HashSet::default(),
            shadowed: HashSet::default(),
            named_files: HashSet::default(),
            faults: Vec::new(),
            way: Vec::new(),
            game: None,
        };
        for filed in &record.templates {
            saver.include(filed.handle(), filed.current_name(objects).unwrap_or_default());
        }
        saver
    }

    /// Makes a template one of the file's, under `name` or, if that is taken, under a numbered one.
    pub(super) fn include(&mut self, template: Obj, name: String) {
        let is_free = |name: &String| self.template_names.values().all(|taken| taken != name);
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let name = [name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.templates.push(template);
        self.template_names.insert(template, name);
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
        paths::relative(self.path, file).unwrap_or_else(|fault| {
            self.faults.push(Diagnostic::new(Severity::Error, self.path, fault));
            String::new()
        })
    }

    /// Imports the file that defines the class, if there is one.
    #[inline]
    pub(super) fn need_class(&mut self, class: Class) {
        let Some(home) = self.registry.class_home(class) else { return };
        let is_imported = |import: &String| paths::is_same_file(import, &home.path);
        if self.covered.insert(class) && !self.imports.iter().any(is_imported) {
            self.imports.push(home.path.clone());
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
        self.writer.strings(&imports);
        self.faults.dedup();
        if !self.faults.is_empty() {
            return Err(FileError::new(self.faults));
        }
        self.writer.finish().map_err(|fault| FileError::about(self.path, fault))
    }
}
