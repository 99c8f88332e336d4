//! The files that the command line names, and the stores to load them into.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use uclass::prelude::*;
use uclass::tools::normalise_path;
use uclass::{
    ConfigReport, Diagnostic, Document, FileError, Folder, IniConfig, IniError, Level, Severity,
    T3dImport,
};

use crate::output::{warn, warn_briefly, warn_of};
use crate::{Failure, data, progress, transforms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Toml,
    Binary,
    T3d,
    Ini,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Format> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Format::Toml),
            "ucb" => Some(Format::Binary),
            "t3d" | "copy" => Some(Format::T3d),
            "ini" => Some(Format::Ini),
            _ => None,
        }
    }
}

pub(crate) fn layered(files: &[PathBuf]) -> Result<IniConfig, IniError> {
    let mut config = IniConfig::new();
    files.iter().try_for_each(|file| config.add_file(file))?;
    Ok(config)
}

/// What the report says of single lines.
pub(crate) fn config_faults(report: &ConfigReport) -> impl Iterator<Item = String> {
    let keys = report.unknown_keys().iter().map(ToString::to_string);
    keys.chain(report.warnings().iter().map(ToString::to_string))
}

/// Makes the game's stores, with the config of the command line.
pub(crate) struct Stores<'a> {
    new_store: &'a dyn Fn() -> Box<Objects>,
    config: Option<IniConfig>,
    tag_files: Vec<PathBuf>,
    /// What has been said of the config so far.
    warned: RefCell<HashSet<String>>,
}

impl<'a> Stores<'a> {
    pub(crate) fn new(
        new_store: &'a dyn Fn() -> Box<Objects>,
        config: &[PathBuf],
    ) -> Result<Self, Failure> {
        let tag_files = config.iter().filter(|file| data::is_tag_file(file)).cloned().collect();
        let config = (!config.is_empty()).then(|| layered(config)).transpose()?;
        Ok(Stores { new_store, config, tag_files, warned: RefCell::default() })
    }

    /// The same, for stores that also have the tags of those files.
    pub(crate) fn with_tags(&self, files: impl Iterator<Item = PathBuf>) -> Self {
        let tag_files = self.tag_files.iter().cloned().chain(files).collect();
        Stores { config: self.config.clone(), tag_files, warned: self.warned.clone(), ..*self }
    }

    /// Where the tag and table files are, and what is wrong with them.
    pub(crate) fn check_data(&self) -> (Vec<PathBuf>, Vec<Diagnostic>) {
        let mut objects = (self.new_store)();
        let faults = data::load(&mut objects, &self.tag_files);
        (data::places(&objects), faults.unwrap_or_else(|error| error.diagnostics().to_vec()))
    }

    pub(crate) fn make(&self) -> Result<Box<Objects>, Failure> {
        let mut objects = (self.new_store)();
        data::load(&mut objects, &self.tag_files)?;
        // Paths on a command line start at the working directory, wherever the game keeps its files.
        objects.set_file_source(Folder::unconfined());
        if let Some(config) = &self.config {
            self.warn_of_config(&objects.load_config(config.clone())?);
        }
        Ok(objects)
    }

    /// Shows what is new in the report, as it is when a file has defined classes.
    pub(crate) fn warn_of_config(&self, report: &ConfigReport) {
        // An unknown section is no surprise: a file that is not loaded may define its class.
        let mut warned = self.warned.borrow_mut();
        config_faults(report).filter(|fault| warned.insert(fault.clone())).for_each(warn);
    }

    /// A store that also has the classes which those files define.
    pub(crate) fn with_files(&self, files: &[PathBuf]) -> Result<Box<Objects>, Failure> {
        let mut objects = self.make()?;
        for file in files {
            let source = read(&mut objects, file)?;
            warn_of(&source.load(&mut objects, |load| load)?.warnings);
        }
        self.warn_of_config(&objects.config_report());
        Ok(objects)
    }
}

/// A file of objects that has been read.
pub(crate) struct Source<'a> {
    path: &'a Path,
    content: Content,
}

enum Content {
    Own(Document),
    Imported(T3dImport),
}

/// A file's objects in a store.
pub(crate) struct Opened {
    pub(crate) root: Root<Object>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// Shows the warnings of an import.
pub(crate) fn read<'a>(objects: &mut Objects, path: &'a Path) -> Result<Source<'a>, FileError> {
    read_quietly(objects, path).inspect(|source| warn_of(source.import_warnings()))
}

pub(crate) fn read_quietly<'a>(
    objects: &mut Objects,
    path: &'a Path,
) -> Result<Source<'a>, FileError> {
    let refuse = |reason| Err(FileError::about(&path.to_string_lossy(), reason));
    let content =
        progress::during(format_args!("Reading {}", path.display()), || match Format::of(path) {
            _ if path.is_dir() => refuse("this is a folder, not a file"),
            Some(Format::T3d) => T3dImport::from_file(objects, path).map(Content::Imported),
            Some(Format::Toml | Format::Binary) => {
                Document::read(&Folder::default(), path).map(Content::Own)
            }
            Some(Format::Ini) => refuse("an INI file holds no objects; `config` shows its values"),
            None if path.extension().is_some_and(|extension| extension == "csv") => refuse(
                "only a game's own command can check a table, once its store names the file with \
                 `add_table`",
            ),
            None => refuse("the file's name must end in `.toml`, `.ucb`, `.t3d` or `.copy`"),
        })?;
    Ok(Source { path, content })
}

impl Source<'_> {
    /// What a load's messages call it.
    pub(crate) fn name(&self) -> String {
        normalise_path(&self.path.to_string_lossy())
    }

    pub(crate) fn is_save_game(&self) -> bool {
        self.document().save_game.is_some()
    }

    pub(crate) fn document(&self) -> &Document {
        match &self.content {
            Content::Own(document) => document,
            Content::Imported(import) => import.document(),
        }
    }

    pub(crate) fn into_document(self) -> Document {
        match self.content {
            Content::Own(document) => document,
            Content::Imported(import) => import.into_document(),
        }
    }

    pub(crate) fn import(&self) -> Option<&T3dImport> {
        if let Content::Imported(import) = &self.content { Some(import) } else { None }
    }

    pub(crate) fn import_warnings(&self) -> &[Diagnostic] {
        self.import().map_or(&[], |import| import.report().warnings())
    }

    /// Loads it to be shown or played, which a wrong transform spoils but does not prevent.
    pub(crate) fn load_and_warn(&self, objects: &mut Objects) -> Result<Root<Object>, FileError> {
        let Opened { root, warnings } = self.load(objects, |load| load)?;
        warn_briefly(&transforms::invalid(objects, self, root.handle(), Severity::Warning));
        warn_briefly(&warnings);
        Ok(root)
    }

    /// Loads it as a level, unless it says that its root is something else.
    pub(crate) fn load(
        &self,
        objects: &mut Objects,
        with_options: fn(Load) -> Load,
    ) -> Result<Opened, FileError> {
        if self.is_save_game() {
            let reason = "this is a save game, which only its game can restore; \
                          `uclass tree` without `--json` or `--dot` shows what it holds";
            return Err(FileError::about(&self.name(), reason));
        }
        let root = &self.document().root;
        let is_level = root.template.is_none()
            && root.class.as_ref().is_none_or(|name| {
                objects.find_class(name).is_ok_and(|class| class.cast::<Level>(objects).is_some())
            });
        // From the file itself, since a document has no lines for the messages.
        let load = self.import().map_or_else(|| Load::file(self.path), T3dImport::to_load);
        let load = with_options(load);
        progress::during(format_args!("Loading {}", self.path.display()), || match is_level {
            true => open(objects, load.level()),
            false => open(objects, load),
        })
    }
}

fn open<T: IsA<Object>>(objects: &mut Objects, load: Load<T>) -> Result<Opened, FileError> {
    let loaded = objects.load_with(load)?;
    let root: Obj = loaded.root().upcast();
    Ok(Opened { root: root.root(objects), warnings: loaded.warnings().to_vec() })
}
