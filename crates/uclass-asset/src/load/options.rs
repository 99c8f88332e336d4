//! The parameters and the outcome of a load.

use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use uclass_core::extend::retype;
use uclass_core::{Class, IsA, Obj, Object, Objects, Root, UClass};

use super::files::File;
use super::gaps::Policy;
use super::gather::{ParsedFile, gather};
use crate::hash::HashMap;
use crate::moves::Moves;
use crate::{Diagnostic, Document, FileError, FileSource};

/// Gives the faults of a document that came from another format their lines there.
pub(super) type Locate = Arc<dyn Fn(Vec<Diagnostic>) -> Vec<Diagnostic> + Send + Sync>;

/// Chooses the class of a placeholder: see [`Load::stand_in`]. It gets the placeholder's outer, which
/// is null for a template, and a test for whether the entry has a value of some name.
pub type StandIn = fn(&Objects, Obj, &dyn Fn(&str) -> bool) -> Class;

/// An engine's look at a file's root: see [`Load::review`]. It makes the changes that the engine would
/// make on taking the objects in, and returns each object that it would refuse, with the reason. If the
/// root is a reload's draft, the last argument is the live root that it will be compared with, else null.
pub type Review = fn(&mut Objects, Obj, Obj) -> Vec<(Obj, String)>;

/// What to load, and how: the parameters of [`FileExt::load_with`](crate::FileExt::load_with). The
/// file's root must be a `T`.
#[must_use]
pub struct Load<T = Object> {
    pub(super) request: Request,
    root: PhantomData<fn() -> T>,
}

pub(super) struct Request {
    pub(super) path: PathBuf,
    pub(super) content: Content,
    pub(super) making: Making,
    pub(super) is_strict: bool,
    pub(super) is_thorough: bool,
    pub(super) is_for_editing: bool,
    pub(super) is_fresh: bool,
    /// Frames pass while the load is under way.
    pub(super) is_sliced: bool,
    /// The requested file's objects get no `post_load`, which is left to the caller.
    pub(super) skips_post_load: bool,
    /// See [`Load::apart`].
    pub(super) apart: Option<Apart>,
    pub(super) purpose: Purpose,
    pub(super) locate: Option<Locate>,
    /// What has moved in the files that are loaded or have been read, by their identities.
    pub(super) moves: HashMap<String, Moves>,
}

#[derive(Clone, Copy)]
pub(super) struct Apart {
    pub(super) members: Class,
    pub(super) prepare: fn(&mut Objects),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Program,
    /// New objects for a restore, which takes none that are there.
    Stage,
    /// Only the classes and templates.
    Definitions,
}

/// How a file's objects are made, which a reload has to do in the same way.
#[derive(Clone, Copy)]
pub(crate) struct Making {
    pub(super) root_class: Class,
    pub(super) stand_in: Option<StandIn>,
    pub(super) review: Option<Review>,
}

impl Default for Making {
    fn default() -> Self {
        Making { root_class: Class::of::<Object>(), stand_in: None, review: None }
    }
}

impl Request {
    /// A check or an editor needs to see what a reference leads to.
    pub(super) fn leaves_files_apart(&self) -> bool {
        !self.is_thorough && !self.is_for_editing
    }

    /// Whether the file, which this one needs, names the same class for its root.
    pub(super) fn is_neighbour(&self, class: Option<&str>) -> bool {
        let own = self.making.root_class.to_string();
        let is_own = |class: &str| own == class || own.rsplit('.').next() == Some(class);
        self.apart.is_some() && self.leaves_files_apart() && class.is_some_and(is_own)
    }

    /// How the objects of one of its files are made.
    pub(super) fn making(&self, file: &File) -> Making {
        let needed = Making { stand_in: self.making.stand_in, ..Making::default() };
        if file.is_requested { self.making } else { needed }
    }

    pub(super) fn policy(&self) -> Policy {
        if self.is_for_editing { Policy::Accept } else { Policy::Refuse }
    }
}

pub(super) enum Content {
    Unread,
    Document(Box<Document>),
    /// Each file after those that it needs.
    Read(Vec<ParsedFile>),
}

impl Load {
    /// Loads the file at `path` in the store's [`FileSource`].
    pub fn file(path: impl AsRef<Path>) -> Load {
        let request = Request {
            path: path.as_ref().into(),
            content: Content::Unread,
            making: Making::default(),
            is_strict: false,
            is_thorough: false,
            is_for_editing: false,
            is_fresh: false,
            is_sliced: false,
            skips_post_load: false,
            apart: None,
            purpose: Purpose::Program,
            locate: None,
            moves: HashMap::default(),
        };
        Load { request, root: PhantomData }
    }

    /// Loads `document` as if it were the file at `path`.
    pub fn document(path: impl AsRef<Path>, document: Document) -> Load {
        let mut load = Load::file(path);
        load.request.content = Content::Document(Box::new(document));
        load
    }
}

impl<T> Load<T> {
    pub(crate) fn path(&self) -> &Path {
        &self.request.path
    }

    /// Requires a root of class `U`, and makes it one if the file names no class for it.
    pub fn root<U: IsA<Object>>(mut self) -> Load<U> {
        self.request.making.root_class = Class::of::<U>();
        Load { request: self.request, root: PhantomData }
    }

    /// Makes every warning an error, so that unknown classes and properties are refused. Such a load
    /// is also [thorough](Self::thorough).
    pub fn strict(mut self) -> Self {
        self.request.is_strict = true;
        self.thorough()
    }

    /// Also looks for what would only fail later, which takes time: a binding to a function that is
    /// missing or does not fit, an interface that its target lacks, a soft path that leads nowhere, and
    /// a `.ucb` file that differs from the text beside it.
    pub fn thorough(mut self) -> Self {
        self.request.is_thorough = true;
        self
    }

    /// Opens the file even if a file, a template or an object that it names is missing. Each is a
    /// warning, and what the file says of it is kept for a save to write back.
    pub fn for_editing(mut self) -> Self {
        self.request.is_for_editing = true;
        self
    }

    /// Makes objects that are the caller's alone, as for a level that is to be played: loading again
    /// gives new ones, and the store does not keep them alive.
    ///
    /// If the store holds the file's objects only because another file refers to them, it hands those
    /// over.
    pub fn fresh(mut self) -> Self {
        self.request.is_fresh = true;
        self
    }

    /// Leaves `post_load` of the file's objects to [`Objects::finish_loading`], and its references to
    /// files that are [apart](Self::apart) to an [`Arrival`](crate::engine::Arrival).
    pub fn without_post_load(mut self) -> Self {
        self.request.skips_post_load = true;
        self
    }

    /// For an engine whose trees, such as levels, come and go one by one: a reference into this file, or
    /// into another like it, does not load that file's objects. It waits for them as a stale handle.
    ///
    /// A file is like this one if its root is of the same class, or names none and holds one of the
    /// `members`. `prepare` is called before the load.
    pub fn apart(mut self, members: Class, prepare: fn(&mut Objects)) -> Self {
        self.request.apart = Some(Apart { members, prepare });
        self
    }

    /// The same load, with the handle of its root as that of an [`Object`].
    pub fn untyped(self) -> Load {
        Load { request: self.request, root: PhantomData }
    }

    pub(super) fn staged(mut self, root_class: Option<Class>) -> Self {
        self.request.making.root_class = root_class.unwrap_or(self.request.making.root_class);
        self.request.purpose = Purpose::Stage;
        self.fresh()
    }

    /// For a file that a save game names. Of one that `is_apart` it loads no objects.
    pub(super) fn needed_by_save(mut self, is_apart: bool) -> Self {
        if is_apart {
            (self.request.purpose, self.request.is_fresh) = (Purpose::Definitions, true);
        }
        self
    }

    /// Reads and parses the file now, with all the files that it needs. It takes no store, so it can
    /// run on another thread, and what is left for `load_with` is to make the objects. The store's
    /// [`file_source`](crate::FileExt::file_source) knows which files config has renamed.
    ///
    /// # Errors
    /// If one of the files cannot be read or is malformed.
    pub fn read_ahead(mut self, source: &dyn FileSource) -> Result<Self, FileError> {
        let policy = self.request.policy();
        let files = gather(&mut self.request, source, &|_| false, &policy)?;
        self.request.content = Content::Read(files);
        Ok(self)
    }

    /// Chooses the class of the placeholder for an object whose class is unknown, unless its entry
    /// names a `stand_in`. Without this it is an [`Object`].
    pub fn stand_in(mut self, choose: StandIn) -> Self {
        self.request.making.stand_in = Some(choose);
        self
    }

    /// Lets an engine see the file's objects when they have their values: in a
    /// [thorough](Self::thorough) load, and in each reload before they are compared.
    pub fn review(mut self, review: Review) -> Self {
        self.request.making.review = Some(review);
        self
    }

    /// For a [document](Load::document) that was imported from another format: `locate` gets the
    /// faults that the load finds in it, and returns them [with their lines](Diagnostic::on_line),
    /// which it can tell from their [keys](Diagnostic::keys).
    pub fn locate(
        mut self,
        locate: impl Fn(Vec<Diagnostic>) -> Vec<Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        self.request.locate = Some(Arc::new(locate));
        self
    }
}

impl<T> fmt::Debug for Load<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load").field("path", &self.request.path).finish_non_exhaustive()
    }
}

/// A file that has been loaded. Its objects stay alive at least as long as this does.
pub struct Loaded<T = Object> {
    pub(super) root: Root<T>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl<T: UClass> Loaded<T> {
    pub(super) fn new(objects: &mut Objects, (root, warnings): (Root, Vec<Diagnostic>)) -> Self {
        Loaded { root: retype::<T>(root.handle()).root(objects), warnings }
    }
}

impl Loaded {
    pub(crate) fn without_objects(objects: &mut Objects, warnings: Vec<Diagnostic>) -> Self {
        Loaded { root: Obj::null().root(objects), warnings }
    }
}

impl<T> Loaded<T> {
    /// The object that stands for the file. The file's objects are its subobjects.
    pub fn root(&self) -> Obj<T> {
        self.root.handle()
    }

    /// What the files said that was not understood, and is kept. Each is also logged.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl<T: UClass> fmt::Debug for Loaded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loaded")
            .field("root", &self.root())
            .field("warnings", &self.warnings)
            .finish()
    }
}
