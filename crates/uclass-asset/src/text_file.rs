//! Text files of formats that another crate reads, such as data tables.

use std::collections::BTreeMap;
use std::path::Path;

use uclass_core::extend::{OwnedValue, Resource};
use uclass_core::{Objects, TypeInfo};

use crate::codec::{StoreLookup, read_value};
use crate::document::Key;
use crate::load::unreadable;
use crate::registry::{Checksum, Registry};
use crate::{CoreRedirects, Data, Diagnostic, FileError, Loaded, Severity, paths, redirects, text};

/// A text from the store's source, for a format of your own.
#[derive(Clone, Debug)]
pub struct TextFile {
    path: String,
    text: String,
    checksum: Checksum,
}

/// Reads a [kept](TextFile::keep) file again, whole or not at all, and returns the warnings. It is given
/// the file's path.
pub type Reloader = fn(&mut Objects, &str) -> Result<Vec<Diagnostic>, FileError>;

#[derive(Default)]
pub(crate) struct KeptTexts(pub(crate) BTreeMap<String, (Checksum, Reloader)>);

impl Resource for KeptTexts {}

/// `None` if the file is not one of those.
pub(crate) fn reload(objects: &mut Objects, path: &str) -> Option<Result<Loaded, FileError>> {
    let (_, reload) = *objects.resource::<KeptTexts>()?.0.get(path)?;
    Some(reload(objects, path).map(|warnings| Loaded::without_objects(objects, warnings)))
}

impl TextFile {
    /// Reads UTF-8, or UTF-16 with a byte order mark, from a path that the program gives.
    ///
    /// # Errors
    /// If the file cannot be read, has another encoding, or is larger than
    /// [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    pub fn read(objects: &mut Objects, path: impl AsRef<Path>) -> Result<TextFile, FileError> {
        // The source hears of the path, so it has to be the store's own from here on.
        Registry::of_mut(objects);
        let path = paths::own(&*redirects::source(objects), path.as_ref())?;
        TextFile::read_own(objects, path)
    }

    /// As [`read`](Self::read), for a path that comes from a file, which may be a stranger's.
    ///
    /// # Errors
    /// As that, and if the source does not let files [name](crate::FileSource::may_be_named) the path.
    pub fn read_named(objects: &mut Objects, path: &str) -> Result<TextFile, FileError> {
        Registry::of_mut(objects);
        let source = redirects::source(objects);
        let path = source.canonical(&paths::normalise_path(path));
        let refusal =
            |fault| FileError::about(&path, format_args!("cannot read the file: {fault}"));
        paths::check_named(&*source, &path).map_err(refusal)?;
        TextFile::read_own(objects, path)
    }

    fn read_own(objects: &Objects, path: String) -> Result<TextFile, FileError> {
        let bytes =
            redirects::source(objects).read(&path).map_err(|error| unreadable(&path, &error))?;
        let text = text::decode(&path, &bytes)?.trim_start_matches('\u{feff}').into();
        Ok(TextFile { path, text, checksum: Checksum::of(&bytes) })
    }

    /// The path by which the store knows it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its content, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads it as TOML: each top-level key in order, with its value as the text format spells those.
    ///
    /// # Errors
    /// Lists every fault with its line.
    pub fn to_values(&self) -> Result<Vec<(String, Data)>, FileError> {
        text::parse_values(&self.path, &self.text)
    }

    /// The TOML with another value at the top-level `key`, or at a `member` of the table there. Without
    /// a `value` that is taken out. All else stays as it is written, with its comments.
    ///
    /// # Errors
    /// If the text is not TOML, or the value is nested too deep.
    pub fn with_value(
        &self,
        key: &str,
        member: Option<&str>,
        value: Option<&Data>,
    ) -> Result<String, FileError> {
        let depth = value.map_or(Ok(()), Data::check_depth);
        depth.map_err(|fault| FileError::about(&self.path, fault))?;
        text::rewrite_value(&self.path, &self.text, (key, member), value)
    }

    /// Points each fault at the line that its [keys](Diagnostic::at) lead to in the TOML.
    pub fn locate(&self, faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
        text::locate(&self.text, faults)
    }

    /// Tells the store that this content is in use. From now on the file is among the
    /// [`stored_files`](crate::tools::stored_files), and
    /// [`reload_file`](crate::FileExt::reload_file) calls `reload` for it.
    pub fn keep(&self, objects: &mut Objects, reload: Reloader) {
        objects.resource_mut::<KeptTexts>().0.insert(self.path.clone(), (self.checksum, reload));
    }
}

impl Data {
    /// Reads one value of the text format, such as `{ luck = 3 }`.
    ///
    /// # Errors
    /// With the first fault.
    pub fn from_toml(value: &str) -> Result<Data, String> {
        let first = |error: FileError| error.diagnostics()[0].message().to_owned();
        let values = text::parse_values("", &format!("value = {value}")).map_err(first)?;
        let [(_, data)] = <[_; 1]>::try_from(values).map_err(|_| "there is more than one value")?;
        Ok(data)
    }

    /// As [`to_value`](Self::to_value), for data that refers to no object. An `f32` takes the
    /// nearest number that it can hold.
    ///
    /// # Errors
    /// Lists every fault, with the keys that lead to it.
    pub fn to_plain_value(
        &self,
        objects: &Objects,
        ty: &'static TypeInfo,
    ) -> Result<OwnedValue, Vec<(Vec<Key>, String)>> {
        self.check_depth().map_err(|fault| vec![(Vec::new(), fault)])?;
        let (redirects, missing) = (&CoreRedirects::default(), Some(Severity::Error));
        let lookup = StoreLookup { objects, redirects, find: &|_| None, missing };
        let (value, mut notes) = read_value(&lookup, ty, self);
        notes.retain(|note| !note.message.starts_with("an `f32` rounds"));
        let value = value.filter(|_| notes.is_empty());
        value.ok_or_else(|| notes.into_iter().map(|note| (note.keys, note.message)).collect())
    }
}
