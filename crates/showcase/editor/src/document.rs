//! A level and its files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use uclass::prelude::*;
use uclass::{ClassInfo, FileError, GcPolicy, Revision, Role, Save, StoreOptions, T3dImport};

use crate::Result;

/// A store of its own, with the level in an editor world.
pub struct Document {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    pub(crate) warnings: Vec<String>,
    path: PathBuf,
    saved: Revision,
    /// The files that the level needs, as they were when last loaded or saved.
    imports: BTreeMap<String, uclass::Document>,
    /// The files that the user has agreed to overwrite in the save that is under way.
    agreed: BTreeSet<PathBuf>,
}

fn new_store() -> Box<Objects> {
    Objects::with_options(StoreOptions::default().role(Role::Editor))
}

fn is_t3d(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["t3d", "copy"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Document {
    pub fn open(path: &Path) -> Result<Document> {
        let path =
            path.canonicalize().map_err(|it| format!("cannot open {}: {it}", path.display()))?;
        let mut objects = new_store();
        // The user may open a level anywhere, and its imports lie wherever that project has them.
        objects.set_file_source(uclass::Folder::unconfined());
        objects.set_gc_policy(Some(GcPolicy::default()));
        let (load, mut warnings) = if is_t3d(&path) {
            let import = T3dImport::from_file(&mut objects, &path)?;
            let warnings = import.report().warnings().to_vec();
            (Load::document(path.with_extension("toml"), import.into_document()), warnings)
        } else {
            (Load::file(&path), Vec::new())
        };
        let level = objects.load_with(load.level())?;
        warnings.extend_from_slice(level.warnings());
        let world = World::create_editor(&mut objects);
        world.travel(&mut objects, level.root(), &[])?;

        let own = objects.file_of(level.root()).map(str::to_owned);
        let mut imports = BTreeMap::new();
        for file in objects.files().into_iter().filter(|it| Some(it) != own.as_ref()) {
            let content = objects.to_document(Save::to(&file))?;
            imports.insert(file, content);
        }
        let warnings = warnings.iter().map(ToString::to_string).collect();
        let (saved, agreed) = (objects.revision(), BTreeSet::new());
        Ok(Document { saved, objects, world, warnings, path, imports, agreed })
    }

    /// Saves the level, with any new classes, and each imported file whose content has been edited.
    /// Returns the names of the files. With `may_overwrite`, the first that is in conflict is saved over.
    pub(crate) fn save(&mut self, path: &Path, mut may_overwrite: bool) -> Result<Vec<String>> {
        let (objects, path) = (&mut *self.objects, std::path::absolute(path)?);
        let mut edited = BTreeMap::new();
        for (file, saved) in &self.imports {
            let content = objects.to_document(Save::to(file))?;
            edited.extend((content != *saved).then(|| (file.clone(), content)));
        }
        // A new class that an imported file uses goes along with that.
        let classes = edited.values().flat_map(|content| &content.classes);
        let taken: Vec<_> = classes.filter_map(|it| objects.find_class(&it.name).ok()).collect();
        let is_new = |it: &&ClassInfo| {
            !it.is_native()
                && !taken.contains(&it.class())
                && it.existing_cdo().is_some_and(|cdo| objects.file_of(cdo).is_none())
        };
        let new_classes = objects.classes().filter(is_new).map(ClassInfo::class);
        let level = Save::to(&path).root(self.world.persistent_level(objects));
        let mut saves = VecDeque::from([(path.clone(), new_classes.fold(level, Save::class))]);
        saves.extend(edited.keys().map(|file| (file.into(), Save::to(file))));
        let names = saves.iter().map(|(file, _)| file_name(file)).collect();

        self.agreed.retain(|_| may_overwrite);
        let mut refusals = 0;
        while let Some((file, save)) = saves.pop_front() {
            let mut outcome = objects.save_with(save.clone());
            if outcome.as_ref().is_err_and(FileError::is_conflict)
                && (self.agreed.contains(&file) || std::mem::take(&mut may_overwrite))
            {
                self.agreed.insert(file.clone());
                outcome = objects.save_with(save.clone().overwrite());
            }
            match outcome {
                Ok(()) if file == path => (self.path, refusals) = (file, 0),
                Ok(()) => {
                    self.imports.extend(edited.remove_entry(&*file.to_string_lossy()));
                    refusals = 0;
                }
                Err(error) if error.is_conflict() || refusals >= saves.len() => Err(error)?,
                // A file is refused until those whose edited templates it uses are saved.
                Err(_) => {
                    saves.push_back((file, save));
                    refusals += 1;
                }
            }
        }
        self.saved = objects.revision();
        Ok(names)
    }

    /// The Rust classes whose defaults have been edited. No file can hold those.
    pub(crate) fn edited_native_classes(&self) -> Vec<String> {
        let mut pristine = new_store();
        let mut is_edited = |class: &ClassInfo| {
            let (cdo, original) = (class.existing_cdo()?, pristine.cdo_of(class.class()).ok()?);
            Some(self.objects.dump(cdo) != pristine.dump(original))
        };
        let edited =
            self.objects.classes().filter(|it| it.is_native() && is_edited(it) == Some(true));
        edited.map(|class| class.name().to_owned()).collect()
    }

    /// Where the changes to a template are saved. `Err` warns that they are not.
    pub(crate) fn home_of(&self, template: Obj) -> std::result::Result<String, &'static str> {
        let objects = &self.objects;
        let top = std::iter::successors(Some(template), |&it| objects.outer(it)).last();
        let class = top.and_then(|it| objects.class_of(it)?.info(objects));
        match objects.file_of(template).filter(|&file| self.imports.contains_key(file)) {
            Some(file) => Ok(file_name(file.as_ref())),
            None if class.is_some_and(|it| it.is_native() && it.existing_cdo() == top) => {
                Err("These defaults come from Rust code, so changes to them are not saved.")
            }
            None => Ok(self.name()),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_modified(&self) -> bool {
        self.objects.revision() != self.saved
    }

    pub(crate) fn name(&self) -> String {
        file_name(&self.path)
    }

    pub(crate) fn caption(&self) -> String {
        format!("{}{}", self.name(), if self.is_modified() { " *" } else { "" })
    }

    /// The level's own path, unless it was imported from a format that cannot be written.
    pub(crate) fn save_path(&self) -> PathBuf {
        if is_t3d(&self.path) { self.path.with_extension("toml") } else { self.path.clone() }
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
