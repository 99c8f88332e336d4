//! What a program asks to have streamed.

use std::path::Path;

use uclass_actor::{Transform, World};
use uclass_asset::tools::normalise_path;
use uclass_asset::{FileError, FileExt, FileSource, engine};
use uclass_core::{Obj, Object, Objects, Property};

/// A level to [stream in](crate::WorldStreamExt::stream_in). A path alone converts into one.
#[derive(Property, Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct LevelRequest {
    pub(super) file: String,
    pub(super) name: String,
    pub(super) offset: Transform,
    pub(super) is_strict: bool,
}

impl LevelRequest {
    /// The level in that file, called as the file is without its folder and extension.
    pub fn file(path: impl AsRef<Path>) -> LevelRequest {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        LevelRequest { file: path.to_string_lossy().into(), name, ..LevelRequest::default() }
    }

    /// Chooses the name by which the world knows and remembers the level. A file can be in a world
    /// under many.
    pub fn name(self, name: impl Into<String>) -> LevelRequest {
        LevelRequest { name: name.into(), ..self }
    }

    /// Composes the transform of each actor that is attached to nothing with `offset`.
    pub fn offset(self, offset: Transform) -> LevelRequest {
        LevelRequest { offset, ..self }
    }

    /// Makes the load [strict](uclass_asset::Load::strict), so that the request fails if a file names
    /// an unknown class or property.
    pub fn strict(self) -> LevelRequest {
        LevelRequest { is_strict: true, ..self }
    }

    pub(super) fn check(&self) -> Result<(), FileError> {
        if self.name.is_empty() || self.name.contains('/') {
            return Err(self.error(format_args!("a level cannot be called `{}`", self.name)));
        }
        self.offset.validate().map_err(|error| self.error(format_args!("its offset: {error}")))
    }

    pub(super) fn error(&self, fault: impl std::fmt::Display) -> FileError {
        FileError::about(&self.file, fault)
    }

    pub(super) fn name_is_taken(&self) -> FileError {
        self.error(format_args!(
            "the world knows `{}` as a level with another file or offset; give this one a name of its own",
            self.name
        ))
    }
}

impl<P: AsRef<Path>> From<P> for LevelRequest {
    fn from(path: P) -> LevelRequest {
        LevelRequest::file(path)
    }
}

#[derive(Property, Clone, Debug, PartialEq)]
pub(super) enum Request {
    In(LevelRequest),
    /// With the level's name.
    Out(String),
    /// With the soft path.
    Soft(String),
}

impl Default for Request {
    fn default() -> Self {
        Request::Out(String::new())
    }
}

/// What requests are about: a level by its name, or a soft path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject<'a> {
    Level(&'a str),
    Soft(&'a str),
}

impl Request {
    pub(super) fn subject(&self) -> Subject<'_> {
        match self {
            Request::In(LevelRequest { name, .. }) | Request::Out(name) => Subject::Level(name),
            Request::Soft(path) => Subject::Soft(path),
        }
    }

    /// Checks one that has come from a save, which may name only what any file may.
    pub(super) fn check_saved(&self, source: &dyn FileSource) -> Result<(), FileError> {
        let file = match self {
            Request::In(level) => level.check().map(|()| &*level.file)?,
            Request::Out(_) => return Ok(()),
            Request::Soft(path) => path.split('#').next().unwrap_or_default(),
        };
        let twin = |format| Path::new(file).with_extension(format).to_string_lossy().into_owned();
        let is_allowed = |format| source.may_be_named(&normalise_path(&twin(format)));
        let fault =
            || FileError::about(file, "a save cannot name a file outside the source's root");
        ["toml", "ucb"].into_iter().all(is_allowed).then_some(()).ok_or_else(fault)
    }
}

/// Whether the two paths lead to one file, in whichever format.
pub(super) fn is_same_file(objects: &Objects, one: &str, other: &str) -> bool {
    let source = objects.file_source();
    let known = |path| Path::new(&source.canonical(&normalise_path(path))).with_extension("");
    one == other || known(one) == known(other)
}

/// The name by which the world knows a level. The path of a file stands for the name that it gives, and
/// the level of a renamed file may have come under its other name, as in an old save.
pub(super) fn known_name(objects: &Objects, world: Obj<World>, text: &str) -> String {
    let name_of = |path: &str| LevelRequest::file(path).name;
    let is_known = |name: &str| objects.find_subobject::<Object>(world, name).is_some();
    let is_path = text.ends_with(".toml") || text.ends_with(".ucb");
    let name = if is_path && !is_known(text) { name_of(text) } else { text.into() };
    if is_known(&name) {
        return name;
    }
    let renamed = engine::renamed_files(objects);
    let file = renamed.iter().find(|(old, new)| name_of(old) == name || name_of(new) == name);
    let Some((_, file)) = file else { return name };
    let is_of_file = |other: &String| {
        let level = objects.find_subobject::<Object>(world, other).unwrap_or_default();
        let remembered =
            level.cast::<engine::Remembered>(objects).map(|memory| objects[memory].file());
        remembered
            .or_else(|| engine::source_of(objects, level))
            .is_some_and(|own| is_same_file(objects, own, file))
    };
    let paths = renamed.iter().filter(|(_, new)| new == file).map(|(old, _)| old).chain([file]);
    paths.map(|path| name_of(path)).find(is_of_file).unwrap_or(name)
}
