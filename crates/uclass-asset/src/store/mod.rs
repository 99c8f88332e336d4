//! The methods that a store gets for files.

mod save_games;
mod soft;

use std::path::Path;
use std::sync::Arc;

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property, UClass};

pub use save_games::SaveGameExt;
pub use soft::SoftExt;

use crate::absent::Remembered;
use crate::document::short_name;
use crate::load::{Mode, load, reload};
use crate::moves::MOST_MOVES;
use crate::paths::Spellings;
use crate::registry::{Record, Registry, find, moved_on};
use crate::{
    CoreRedirects, Document, FileError, FileSource, Load, Loaded, Save, paths, redirects, save,
    tree,
};

mod sealed {
    pub trait Sealed {}

    impl Sealed for uclass_core::Objects {}
}

/// The methods of a store that load and save files.
///
/// A file's format goes by its extension, `.toml` or `.ucb`. To a store the two formats of one name
/// are the same file: it reads the other where one is missing, and loads only one of them.
///
/// ```
/// # use {uclass_asset::{FileExt, MemoryFiles}, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// struct Potion { heals: u32 }
///
/// let files = MemoryFiles::new();
/// files.insert("items.toml", r#"
///     format = 1
///     [objects.Elixir]
///     class = "Potion"
///     values.heals = 50
/// "#);
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
/// let elixir = objects.load_object::<Potion>("items.toml#Elixir")?;
/// assert_eq!(objects[elixir].heals, 50);
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
pub trait FileExt: sealed::Sealed {
    /// Makes `source` the place of all files from now on. At first that is the working directory.
    fn set_file_source(&mut self, source: impl FileSource);

    /// The store's source, to read from on another thread: see [`Load::read_ahead`].
    fn file_source(&self) -> Arc<dyn FileSource>;

    /// Lets classes in files give their properties the types `T`, `Option<T>` and `Vec<T>`.
    ///
    /// The basic types need no registering, nor does any that a registered class uses.
    fn register_type<T: Property>(&mut self);

    /// Loads a file and the files that it needs, unless it is loaded. The store keeps its objects
    /// until [`unload_file`](Self::unload_file).
    ///
    /// All values and references are in place before the first `post_load`.
    ///
    /// # Errors
    /// If a file cannot be read or has an error. It lists all faults, and what was made is destroyed.
    ///
    /// # Panics
    /// If a hook does.
    fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Loaded, FileError>;

    /// As [`load_file`](Self::load_file), with options.
    ///
    /// # Errors
    /// As that, and if the root is no `T` or a [strict](Load::strict) load has a warning.
    fn load_with<T: UClass>(&mut self, load: Load<T>) -> Result<Loaded<T>, FileError>;

    /// The object, template or class default object at a [`Soft`](uclass_core::Soft) path such as
    /// `items.toml#Sword/Gem`, after loading its file if need be.
    ///
    /// # Errors
    /// As [`load_file`](Self::load_file), and if the path leads to nothing or to no `T`. Such
    /// paths come from files, so one that leaves a [`Folder`](crate::Folder)'s root is an error too,
    /// unless the program has loaded that file. The default folder refuses only a path that a `Soft` holds.
    fn load_object<T: UClass>(&mut self, path: &str) -> Result<Obj<T>, FileError>;

    /// Reads a loaded file again. Its classes and templates get their new definitions, and each tree
    /// that was loaded from it or saved to it gets its changes. All keep those that the program has made.
    /// The files that have missed this one, or something in it, are reloaded next and add their warnings.
    /// For a [text of another format](crate::tools::TextFile::keep), such as a table, the root is null.
    ///
    /// # Errors
    /// As [`load_file`](Self::load_file), and if the file is neither loaded nor missed, names an unknown
    /// class or type that is new to it, or would write an object on a cycle of attachments. Nothing has
    /// changed.
    fn reload_file(&mut self, path: impl AsRef<Path>) -> Result<Loaded, FileError>;

    /// Stops keeping a file's objects alive, and tells whether the store did. They go when nothing
    /// else refers to them. Its classes and templates go together, in the first collection that finds
    /// none of them used or edited and no tree of the file left.
    fn unload_file(&mut self, path: impl AsRef<Path>) -> bool;

    /// The paths of the files that have been loaded or saved and have not gone since, in order.
    fn files(&self) -> Vec<String>;

    /// The file that an object, a template or a class default object is in.
    fn file_of(&self, object: Obj<impl UClass>) -> Option<&str>;

    /// Saves the subobjects of `root` as the objects of a file, with only what they override.
    ///
    /// Saving over a TOML file keeps its comments and layout. The file keeps the former paths of
    /// objects that have been renamed or moved, for other files and for save games.
    ///
    /// # Errors
    /// If `root` is stale or a template, an object refers to one that is in no file, or a limit is
    /// passed; if the file cannot be written; or if the old one cannot be read or has
    /// [content that the store has not read](Save::overwrite); or if the file would not load as the
    /// objects are now, because a class or template of another file has unsaved changes, an edit has
    /// changed the subobjects of a Rust class, or a class has attributes from code. The old file stays whole.
    fn save_file(
        &mut self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<(), FileError>;

    /// As [`save_file`](Self::save_file), for classes and templates too.
    ///
    /// # Errors
    /// As that, and if an added class is not data-defined or an added template is no whole one.
    fn save_with(&mut self, save: Save) -> Result<(), FileError>;

    /// What [`save_with`](Self::save_with) would write.
    ///
    /// # Errors
    /// As that, except for what has to do with the old file, with other files' unsaved changes, or
    /// with writing.
    fn to_document(&mut self, save: Save) -> Result<Document, FileError>;
}

impl FileExt for Objects {
    fn set_file_source(&mut self, source: impl FileSource) {
        Registry::of_mut(self).source = Arc::new(source);
    }

    fn file_source(&self) -> Arc<dyn FileSource> {
        redirects::source(self)
    }

    fn register_type<T: Property>(&mut self) {
        Registry::of_mut(self).types.extend(crate::type_names::family::<T>());
    }

    fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Loaded, FileError> {
        self.load_with(Load::file(path))
    }

    fn load_with<T: UClass>(&mut self, options: Load<T>) -> Result<Loaded<T>, FileError> {
        load(self, options, Mode::Load)
    }

    fn load_object<T: UClass>(&mut self, path: &str) -> Result<Obj<T>, FileError> {
        let found = self.find(path).map_or_else(|| find_or_load(self, path), Ok)?;
        let top = tree::outwards(self, found).last().filter(|&top| self.is_template(top));
        let home = top.and_then(|top| self.file_of(top)).map(String::from);
        if let Some(record) = home.and_then(|home| Registry::of_mut(self).record_mut(&home)) {
            record.is_kept = true;
        }
        let file = paths::split_soft(path).0;
        let wrong = |error| FileError::about(&file, format_args!("`{path}`: {error}"));
        self.try_get::<T>(retype(found)).map(|_| retype(found)).map_err(wrong)
    }

    fn reload_file(&mut self, path: impl AsRef<Path>) -> Result<Loaded, FileError> {
        let path = paths::own(&*self.file_source(), path.as_ref())?;
        reload(self, &path)
    }

    fn unload_file(&mut self, path: impl AsRef<Path>) -> bool {
        let record = paths::own(&*self.file_source(), path.as_ref())
            .ok()
            .and_then(|path| Registry::of_mut(self).record_mut(&path));
        let release = |record: &mut Record| {
            record.is_kept = false;
            record.keep_alive.take()
        };
        record.and_then(release).is_some()
    }

    fn files(&self) -> Vec<String> {
        Registry::of(self).records().map(|record| record.path.clone()).collect()
    }

    fn file_of(&self, object: Obj<impl UClass>) -> Option<&str> {
        let (registry, object) = (Registry::of(self), retype(object));
        let home = |object| {
            let class = self.class_info_of(object)?;
            match class.existing_cdo() == Some(object) {
                true => registry.class_home(class.class()),
                false => registry.home(object),
            }
        };
        tree::outwards(self, object).find_map(home).map(|record| &*record.path)
    }

    fn save_file(
        &mut self,
        root: Obj<impl UClass>,
        path: impl AsRef<Path>,
    ) -> Result<(), FileError> {
        self.save_with(Save::to(path).root(root))
    }

    fn save_with(&mut self, options: Save) -> Result<(), FileError> {
        save::save(self, &options)
    }

    fn to_document(&mut self, options: Save) -> Result<Document, FileError> {
        save::to_document(self, &options)
    }
}

/// Loads the file of a soft path, and each that its object has moved to.
fn find_or_load(objects: &mut Objects, path: &str) -> Result<Obj, FileError> {
    if let Some(name) = paths::class_without_file(path) {
        let redirects = CoreRedirects::of(objects);
        let class =
            redirects.and_then(|redirects| Ok(redirects.find_class(objects, name)?.class()));
        // Resolving the path afterwards takes the registry.
        Registry::of_mut(objects);
        let cdo = class.and_then(|class| objects.cdo_of(class));
        return cdo.map_err(|error| FileError::about(path, error));
    }
    let mut path = path.to_owned();
    for _ in 0..MOST_MOVES {
        if let Some(found) = find(objects, &path) {
            return Ok(found);
        }
        let (file, inside) = paths::split_soft(&path);
        if let Some(next) = moved_on(objects, &path) {
            path = next;
            continue;
        }
        let canonical = file_to_load(objects, &file)?;
        if Remembered::has_any_for(objects, &canonical) {
            let fault =
                format!("`{inside}` is not there: its level has streamed out, so load that first");
            return Err(FileError::about(&file, fault));
        }
        let is_new = Registry::of(objects).whole_record(objects, &canonical).is_none();
        let root = objects.load_file(&canonical)?.root();
        is_new.then(|| objects.insert_column(root, crate::registry::Preview));
        Spellings::insert(objects, &file, &canonical);
        if find(objects, &path).is_none() && moved_on(objects, &path).is_none() {
            return Err(not_found(objects, root, &canonical, inside));
        }
    }
    let (file, inside) = paths::split_soft(&path);
    Err(FileError::about(&file, format_args!("the moves of `{inside}` lead in a circle")))
}

/// The path by which to load the file of a soft path, if a file may name that.
pub(crate) fn file_to_load(objects: &mut Objects, file: &str) -> Result<String, FileError> {
    crate::source::admit_unless_held(objects, file);
    let canonical = objects.file_source().canonical(file);
    let refusal = |fault| FileError::about(file, format_args!("cannot read the file: {fault}"));
    Registry::of(objects).check_named(&canonical).map_err(refusal)?;
    Ok(canonical)
}

/// The error for a path `inside` a file, which is loaded at `root`, that leads to nothing.
fn not_found(objects: &Objects, root: Obj, file: &str, inside: &str) -> FileError {
    let definitions = Registry::of(objects).record(file).into_iter().flat_map(|record| {
        let classes = record.classes.iter().map(|filed| short_name(&filed.name()).to_owned());
        record.templates.iter().map(|filed| filed.name.clone()).chain(classes)
    });
    let hint = tree::suggest(inside, tree::child_names(objects, root).chain(definitions));
    FileError::about(file, format_args!("there is no object or template `{inside}`{hint}"))
}
