//! The parameters of a save.

use std::path::{Path, PathBuf};

use uclass_core::extend::retype;
use uclass_core::{Class, IsA, Obj, Object, UClass};

/// What to save, and where: the parameters of [`FileExt::save_with`](crate::FileExt::save_with).
///
/// A file gets the objects, classes and templates that the store has from it, and what is added here.
#[derive(Clone, Debug)]
#[must_use]
pub struct Save {
    pub(super) path: PathBuf,
    pub(super) root: Option<Obj>,
    pub(super) classes: Vec<Class>,
    pub(super) templates: Vec<Obj>,
    pub(super) overwrites: bool,
}

impl Save {
    /// Saves to `path` in the store's [`FileSource`](crate::FileSource), in the format of its extension.
    pub fn to(path: impl AsRef<Path>) -> Save {
        let (root, classes, templates, overwrites) = Default::default();
        Save { path: path.as_ref().into(), root, classes, templates, overwrites }
    }

    /// Makes the subobjects of `root` the file's objects. If `root` came from another file, the
    /// classes and templates of that are copied along.
    pub fn root(self, root: Obj<impl UClass>) -> Save {
        Save { root: Some(retype(root)), ..self }
    }

    /// Adds a data-defined class. Unless it has a file, other files import this one for it from now on.
    pub fn class(mut self, class: Class<impl IsA<Object>>) -> Save {
        self.classes.push(class.upcast());
        self
    }

    /// Adds a template. Unless it has a file, other files refer to this one for it from now on.
    pub fn template(mut self, template: Obj<impl UClass>) -> Save {
        self.templates.push(retype(template));
        self
    }

    /// Saves even where that drops what the store has not read: a change made to the file since it
    /// was loaded, or the classes and templates of a file that is not loaded.
    pub fn overwrite(self) -> Save {
        Save { overwrites: true, ..self }
    }
}
