//! Documents as files.

use std::path::Path;

use crate::load::unreadable;
use crate::paths::{self, Format};
use crate::{Document, FileError, FileSource, save, text};

impl Document {
    /// Reads the file at `path`, in the format of its extension. It needs no class to be known.
    ///
    /// # Errors
    /// If the extension is neither format's, or the file cannot be read or is malformed.
    pub fn read(source: &dyn FileSource, path: impl AsRef<Path>) -> Result<Document, FileError> {
        let path = &paths::from_user(path.as_ref())?;
        Format::of(path)?;
        Document::from_bytes(path, &source.read(path).map_err(|error| unreadable(path, &error))?)
    }

    /// Reads the content of the file `path`, in the format of its extension.
    pub(crate) fn from_bytes(path: &str, bytes: &[u8]) -> Result<Document, FileError> {
        match Format::of(path)? {
            Format::Text => text::parse(path, &text::decode(path, bytes)?),
            Format::Binary => Document::from_binary(path, bytes),
        }
    }

    /// Writes the file at `path`, in the format of its extension, as
    /// [`save_file`](crate::FileExt::save_file) does.
    ///
    /// # Errors
    /// As [`to_binary`](Self::to_binary), and if the file cannot be written, or is there and cannot be
    /// read. The old file stays whole.
    pub fn write(&self, source: &dyn FileSource, path: impl AsRef<Path>) -> Result<(), FileError> {
        save::write_document(source, &paths::from_user(path.as_ref())?, self)
    }
}
