//! Loading what a soft reference leads to.

use uclass_core::{Class, Context, Obj, Soft, UClass};

use super::{FileExt, sealed};
use crate::{FileError, paths};

impl<T> sealed::Sealed for Soft<T> {}

/// The methods of a [`Soft`] that load its file.
///
/// In a hook, clone the field first, since a load can change any object: `this.loot.clone().load(this)`.
///
/// ```
/// # use {uclass_asset::{FileExt, MemoryFiles, SoftExt}, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// struct Monster { health: u32 }
///
/// let files = MemoryFiles::new();
/// files.insert("monsters.toml", r#"
///     format = 1
///     [classes.Ogre]
///     parent = "Monster"
///     defaults.health = 80
/// "#);
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
/// let ogre = Soft::<Monster>::new("monsters.toml#Ogre").load_class(&mut objects)?;
/// let boss = objects.create_with(NewObject::<Monster>::new().class(ogre))?;
/// assert_eq!(objects[boss].health, 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait SoftExt<T>: sealed::Sealed {
    /// What [`Soft::resolve`] gives, after loading the file if need be.
    ///
    /// # Errors
    /// If the reference is null, and as [`FileExt::load_object`].
    #[doc(alias = "LoadSynchronous")]
    fn load(&self, cx: &mut (impl Context + ?Sized)) -> Result<Obj<T>, FileError>;

    /// What [`Soft::resolve_class`] gives, after loading the file if need be.
    ///
    /// # Errors
    /// As [`load`](Self::load), and if the path leads to an object or a template.
    fn load_class(&self, cx: &mut (impl Context + ?Sized)) -> Result<Class<T>, FileError>;
}

impl<T: UClass> SoftExt<T> for Soft<T> {
    fn load(&self, cx: &mut (impl Context + ?Sized)) -> Result<Obj<T>, FileError> {
        let objects = cx.objects_mut();
        if self.is_null() {
            return Err(FileError::about("", "the soft reference is null"));
        }
        // A template goes through the load all the same, which makes the store keep its file.
        if let Some(found) = self.resolve(objects).filter(|&found| !objects.is_template(found)) {
            return Ok(found);
        }
        objects.load_object::<T>(self.path())?;
        self.resolve(objects).ok_or_else(|| fault(self, "is not in this instance of its level"))
    }

    fn load_class(&self, cx: &mut (impl Context + ?Sized)) -> Result<Class<T>, FileError> {
        self.load(cx)?;
        self.resolve_class(cx).ok_or_else(|| fault(self, "is an object or a template, not a class"))
    }
}

fn fault<T>(soft: &Soft<T>, what: &str) -> FileError {
    FileError::about(&paths::split_soft(soft.path()).0, format_args!("`{}` {what}", soft.path()))
}
