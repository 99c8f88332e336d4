//! Documents as files.

use std::path::Path;

use crate::{Document, FileError, FileSource, load, paths, save};

impl Document {
    /// Reads the file at `path`, in the format of its extension. It needs no class to be known.
    ///
    /// # Errors
    /// If the extension is neither format's, or the file cannot be read or is malformed.
    pub fn read(source: &dyn FileSource, path: impl AsRef<Path>) -> Result<Document, FileError> {
        load::read_document(source, &paths::from_user(path.as_ref())?)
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
