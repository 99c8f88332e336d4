//! The state of one save, and its steps in order.

use std::fmt::Display;

use uclass_core::__private::transfer;
use uclass_core::{Class, Name, Obj, Objects};

use super::game::Game;
use super::storing::{old_content, store_over};
use super::{Save, unseen};
use crate::binary::{Packed, Writer};
use crate::hash::{HashMap, HashSet};
use crate::paths::{self, Format};
use crate::plan::Plans;
use crate::registry::{FiledClass, FiledTemplate, Record, Registry};
use crate::{CoreRedirects, Diagnostic, Document, FileError, Severity};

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
    /// Those that may not be.
    pub(super) shadowed: HashSet<String>,
    pub(super) faults: Vec<Diagnostic>,
    /// The names from a reference's target up, kept for its capacity.
    pub(super) way: Vec<Name>,
    pub(super) game: Option<&'a Game>,
}

/// What the file is to hold.
fn contents(objects: &mut Objects, path: &str, save: &Save) -> Result<Record, FileError> {
    let fault = |message: String| FileError::about(path, message);
    let registry = Registry::of(objects);
    let mut record = registry.record_or_new(path);
    if let Some(root) = save.root {
        objects.try_get(root).map_err(|error| fault(error.to_string()))?;
        if objects.is_template(root) {
            return Err(fault("a template cannot be a file's root; use `Save::template`".into()));
        }
        record.root = root;
    } else if !record.root.is_null() && !record.root.is_valid(objects) {
        return Err(fault(
            "the file's objects are no longer loaded, and saving would drop them".into(),
        ));
    }
    let origin =
        registry.home(record.root).filter(|it| it.path != record.path).cloned().unwrap_or_default();
    for import in origin.imports {
        record.imports.extend((!record.imports.contains(&import)).then_some(import));
    }
    let added = save.classes.iter().map(|&class| {
        registry
            .class_home(class)
            .map_or(FiledClass::Defined(class, Vec::new()), |it| it.filed(class))
    });
    for filed in origin.classes.into_iter().chain(added) {
        if record.classes.iter().all(|it| it.name() != filed.name()) {
            record.classes.push(filed);
        }
    }
    if let Some(class) =
        save.classes.iter().find(|&&it| objects.class_info(it).is_none_or(|it| it.is_native()))
    {
        return Err(fault(format!("`{class}` is no data-defined class of this store")));
    }
    let mut templates = origin.templates;
    for &template in &save.templates {
        let is_cdo = transfer::class_key(objects, template)
            .is_some_and(|it| it.1.existing_cdo() == Some(template));
        let name = objects.name(template).filter(|_| {
            objects.is_template(template) && objects.outer(template).is_none() && !is_cdo
        });
        let name = name.ok_or_else(|| {
            fault({
                let path = objects.path(template).unwrap_or_else(|| "a stale handle".into());
                format!("`{path}` is no template of its own: make one with `create_template`")
            })
        })?;
        templates.push(FiledTemplate::new(objects, template, name.to_string()));
    }
    for filed in templates {
        if record.templates.iter().all(|it| it.handle() != filed.handle()) {
            record.templates.push(filed);
        }
    }
    // Another file may since have defined a class of the name of one that was undone.
    let has_moved = |class| {
        record.left_out.0.contains(&class)
            && Registry::of(objects).class_home(class).is_some_and(|it| it.path != record.path)
    };
    record.classes.retain(|it| !it.class().is_some_and(has_moved));
    record.left_out = record.gone(objects);
    Ok(record)
}

fn encode(objects: &Objects, path: &str, record: &Record) -> Result<Vec<u8>, FileError> {
    let (mut present, (classes, templates)) = (record.clone(), &record.left_out);
    present.classes.retain(|it| it.class().is_none_or(|class| !classes.contains(&class)));
    present.templates.retain(|it| !templates.contains(&it.handle()));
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

pub(crate) fn to_document(objects: &mut Objects, save: &Save) -> Result<Document, FileError> {
    let path = paths::from_user(&save.path)?;
    let record = contents(objects, &path, save)?;
    let packed = Packed::parse(encode(objects, &path, &record)?);
    Ok(packed.map_err(|fault| FileError::about(&path, fault))?.to_document())
}

pub(crate) fn save(objects: &mut Objects, save: &Save) -> Result<(), FileError> {
    let path = paths::from_user(&save.path)?;
    Format::of(&path)?;
    let mut record = contents(objects, &path, save)?;
    let bytes = encode(objects, &path, &record)?;
    let redirects = CoreRedirects::default();
    let class = |name: &str| redirects.find_class(objects, name).ok().map(|it| it.class());
    // A former name is brought up to date; a short one stays while it means the same.
    let same_class = |old: &str, new: &str| {
        old == new
            || new.rsplit('.').next() == Some(old)
                && class(old).is_some()
                && class(old) == class(new)
    };
    let source = &*Registry::of(objects).source;
    let old = old_content(source, &path)?;
    if !save.overwrites {
        unseen::check(&path, &record, &old, &bytes)?;
    }
    let checksum = store_over(source, &path, &old, bytes, &same_class)?;
    if record.stored.as_ref().is_none_or(|(stored, _)| *stored == path) {
        record.stored = Some((path, checksum));
        record.seen.note_root(objects, record.root, checksum);
    }
    record.seen.checksums.insert(checksum);
    let root = record.root;
    // References to the file lead to the objects that it was last saved from.
    if Registry::of(objects).record(&record.path).is_some_and(|old| old.root != root) {
        record.keep_alive = None;
    }
    Registry::insert(objects, record, root);
    Ok(())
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
        paths::identity(path) == paths::identity(self.path)
    }

    /// How this file names another.
    pub(super) fn way_to(&mut self, file: &str) -> String {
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
        let is_imported = |it: &String| paths::identity(it) == paths::identity(&home.path);
        if self.covered.insert(class) && !self.imports.iter().any(is_imported) {
            self.imports.push(home.path.clone());
        }
    }

    pub(super) fn write_templates(&mut self, record: &Record) {
        let mut next = 0;
        while let Some(&template) = self.templates.get(next) {
            let name = self.template_names[&template].clone();
            let former =
                record.templates.get(next).map(|it| it.name.clone()).filter(|it| *it != name);
            self.write_tree(template, &name, former);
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
