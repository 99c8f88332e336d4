//! The game's store with the levels that are open, and all that has to do with their files.
//!
//! Paths are those of the store's file source, so they start at the content folder.

mod defaults;
mod drafts;
mod reloading;
mod saving;
mod tables;
mod unsaved;
mod warnings;
mod work;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use uclass::prelude::*;
use uclass::tools::{Checksum, normalise_path};
use uclass::{Document, FileSource, GcPolicy, T3dImport, Watcher};

use crate::Result;
pub(crate) use defaults::DefaultEdit;
pub(crate) use drafts::Draft;
use drafts::Drafts;
use tables::TableFile;
pub(crate) use unsaved::Unsaved;
pub(crate) use warnings::Warning;
pub(crate) use work::Work;

pub(crate) type NewStore = Rc<dyn Fn() -> Box<Objects>>;

/// Where new classes and templates go unless the user names another file. Both are always loaded, so
/// that a new level can use what they have.
pub(crate) const CLASSES_FILE: &str = "classes.toml";
pub(crate) const TEMPLATES_FILE: &str = "templates.toml";

/// The name under which the store sees text that is from no file, such as the clipboard's.
pub(crate) const NO_FILE: &str = "(pasted text).toml";

pub(crate) struct Project {
    pub(crate) objects: Box<Objects>,
    /// An editor world. Its persistent level stays empty, so that any level can be closed.
    pub(crate) world: Obj<World>,
    /// There is always one. A level without a file is alone, since no other could refer to it.
    pub(crate) levels: Vec<OpenLevel>,
    pub(crate) folder: PathBuf,
    new_store: NewStore,
    /// A store that nobody edits, which tells what the Rust code's defaults are.
    unedited: Box<Objects>,
    drafts: Drafts,
    /// Each file of objects as it was when loaded or saved, or `None` if it needs saving in any case.
    saved: BTreeMap<String, Option<Document>>,
    tables: BTreeMap<String, TableFile>,
    /// What loads and reloads have said, by file.
    notes: BTreeMap<String, Vec<Warning>>,
    /// For each shared file that would not load, the files that were to blame, as they were.
    blamed: BTreeMap<&'static str, Vec<(String, Checksum)>>,
    watcher: Watcher,
}

pub(crate) struct OpenLevel {
    pub(crate) root: Obj<Level>,
    pub(crate) path: Option<String>,
    /// The actors that it had when it was loaded or saved.
    filed_actors: HashSet<Obj<Actor>>,
}

impl OpenLevel {
    pub(crate) fn name(&self) -> &str {
        self.path.as_deref().unwrap_or("Untitled")
    }
}

impl Project {
    /// With no level yet.
    fn empty(new_store: NewStore, drafts: BTreeMap<String, Draft>) -> Result<Project> {
        let mut objects = new_store();
        let disk = objects.file_source();
        let folder = disk.disk_path(".").ok_or("the store's file source is no folder on disk")?;
        let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
        let drafts = Drafts::new(disk, drafts);
        objects.set_file_source(drafts.clone());
        objects.set_gc_policy(Some(GcPolicy::default()));
        objects.set_change_feed(true);
        let mut project = Project {
            world: World::create_editor(&mut objects),
            objects,
            levels: Vec::new(),
            folder,
            unedited: new_store(),
            new_store,
            drafts,
            saved: BTreeMap::new(),
            tables: BTreeMap::new(),
            notes: BTreeMap::new(),
            blamed: BTreeMap::new(),
            watcher: Watcher::new()?,
        };
        project.load_data();
        project.load_shared_files(true);
        Ok(project)
    }

    pub(crate) fn load_definitions(&mut self, path: &str) -> Result<(), uclass::FileError> {
        let loaded = self.objects.load_with(Load::file(path).for_editing())?;
        self.track_new_files();
        self.note(path, Ok(loaded.warnings().to_vec()));
        Ok(())
    }

    /// Opens a level, or loads a file that has only classes and templates, which gives null.
    pub(crate) fn open(&mut self, path: &str) -> Result<Obj<Level>> {
        if let Some(level) = self.level_at(path) {
            return Ok(level.root);
        } else if is_t3d(path) {
            return self.import(path);
        } else if !self.is_level(path)? {
            self.load_definitions(path)?;
            return Ok(Obj::null());
        }
        let loaded = self.world.load_level(&mut self.objects, path)?;
        let root = loaded.root();
        let filed_actors = root.level_actors(&self.objects).collect();
        self.levels.push(OpenLevel { root, path: Some(path.into()), filed_actors });
        // So far it may have been loaded only for the sake of references into it.
        self.saved.retain(|file, saved| file != path || saved.is_none());
        self.track_new_files();
        self.note(path, Ok(loaded.warnings().to_vec()));
        Ok(root)
    }

    pub(crate) fn is_level(&self, path: &str) -> Result<bool> {
        if is_t3d(path) {
            return Ok(true);
        }
        let Document { root, classes, templates, .. } = Document::read(&self.drafts, path)?;
        let has_definitions = !classes.is_empty() || !templates.is_empty();
        let is_shared = [CLASSES_FILE, TEMPLATES_FILE].contains(&path);
        let names_level = root.class.is_some_and(|class| !class.ends_with("Object"));
        Ok(names_level || !root.subobjects.is_empty() || !(has_definitions || is_shared))
    }

    /// T3D cannot be written, so the level becomes a TOML file that is not saved yet.
    fn import(&mut self, path: &str) -> Result<Obj<Level>> {
        let own = with_extension(path, "toml");
        if self.is_loaded(&own) {
            return Err(format!("`{path}` would become `{own}`, which is in use").into());
        }
        let bytes =
            self.drafts.read(path).map_err(|error| format!("cannot read `{path}`: {error}"))?;
        let import = T3dImport::from_bytes(&mut self.objects, path, &bytes)?;
        let content = import.document().to_toml()?.into_bytes();
        self.drafts.set(&own, Some(Draft { content, base: Some(Vec::new()) }));
        let level = self.open(&own).inspect_err(|_| self.drafts.set(&own, None))?;
        self.saved.insert(own, None);
        self.note(path, Ok(import.report().warnings().to_vec()));
        Ok(level)
    }

    /// Writes a level with nothing in it.
    pub(crate) fn create_level_file(&self, path: &str) -> Result {
        if self.exists(path) || self.is_loaded(path) {
            return Err(format!("there is a file `{path}` already").into());
        }
        let mut document = Document::default();
        document.root.class = Some(Class::<Level>::of::<Level>().to_string());
        Ok(document.write(&self.drafts, path)?)
    }

    fn add_untitled(&mut self) -> Result<Obj<Level>> {
        let root = self.objects.create::<Level>();
        self.world.add_level(&mut self.objects, root)?;
        self.levels.push(OpenLevel { root, path: None, filed_actors: HashSet::new() });
        Ok(root)
    }

    pub(crate) fn untitled(&self) -> Option<Obj<Level>> {
        self.levels.iter().find(|level| level.path.is_none()).map(|level| level.root)
    }

    pub(crate) fn level(&self, root: Obj<Level>) -> Option<&OpenLevel> {
        self.levels.iter().find(|level| level.root == root)
    }

    fn level_at(&self, path: &str) -> Option<&OpenLevel> {
        let is_at = |own: &String| is_same_file(own, path);
        self.levels.iter().find(|level| level.path.as_ref().is_some_and(is_at))
    }

    /// The open level that is the object, or has it.
    pub(crate) fn level_of(&self, object: Obj) -> Option<&OpenLevel> {
        let mut outers = std::iter::successors(Some(object), |&inner| self.objects.outer(inner));
        outers.find_map(|outer| self.level(outer.cast(&self.objects)?))
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.drafts.get(path).is_some() || self.folder.join(path).exists()
    }

    pub(crate) fn is_loaded(&self, path: &str) -> bool {
        self.saved.keys().any(|file| is_same_file(file, path)) || self.is_data_file(path)
    }

    fn is_data_file(&self, path: &str) -> bool {
        self.objects.data_files().any(|file| self.own_path(file) == path)
    }

    /// The store's name for a path that is absolute, or starts at the content folder.
    pub(crate) fn own_path(&self, path: &Path) -> String {
        let path = PathBuf::from(normalise_path(&self.folder.join(path).to_string_lossy()));
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        let inside = path.strip_prefix(&self.folder).or_else(|_| real.strip_prefix(&self.folder));
        self.drafts.canonical(&normalise_path(&inside.unwrap_or(&path).to_string_lossy()))
    }

    /// What a file holds now.
    fn save_of(&self, path: &str) -> Save {
        match self.level_at(path) {
            Some(level) => Save::to(path).root(level.root),
            None => Save::to(path),
        }
    }

    pub(crate) fn document_of(&mut self, level: Obj<Level>) -> Result<(String, Document)> {
        let path = self.level(level).and_then(|level| level.path.clone()).unwrap_or(NO_FILE.into());
        let document = self.objects.to_document(Save::to(&path).root(level))?;
        Ok((path, document))
    }

    /// Takes the files that a load has brought as unchanged.
    pub(crate) fn track_new_files(&mut self) {
        let open = Vec::from_iter(self.levels.iter().filter_map(|level| level.path.clone()));
        for path in open.into_iter().chain(self.objects.files()) {
            if path != NO_FILE && !self.saved.keys().any(|file| is_same_file(file, &path)) {
                self.mark_as_saved(&path);
            }
        }
    }

    fn mark_as_saved(&mut self, path: &str) {
        let document = self.objects.to_document(self.save_of(path));
        // One that cannot be saved has nothing that an edit could change.
        self.saved.insert(path.into(), Some(document.unwrap_or_default()));
        for level in self.levels.iter_mut().filter(|level| level.path.as_deref() == Some(path)) {
            level.filed_actors = level.root.level_actors(&self.objects).collect();
        }
    }
}

fn is_t3d(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    ["t3d", "copy"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn with_extension(path: &str, extension: &str) -> String {
    Path::new(path).with_extension(extension).to_string_lossy().into()
}

/// To a store, the two formats of one name are one file.
fn is_same_file(first: &str, second: &str) -> bool {
    let twin = |path: &str| path.strip_suffix(".ucb").map(|stem| format!("{stem}.toml"));
    first == second
        || twin(first).as_deref() == Some(second)
        || twin(second).as_deref() == Some(first)
}
