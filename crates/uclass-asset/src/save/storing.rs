//! Putting a file's content in place of what was there.

use std::io;
use std::sync::Arc;

use super::renames_by_alias;
use crate::binary::{Packed, check_not_newer};
use crate::limits::{MAX_FILE_BYTES, check_size};
use crate::paths::Format;
use crate::registry::Checksum;
use crate::text::Renames;
use crate::{Diagnostic, Document, FileError, FileSource, Severity, text};

/// Tells whether a class name in the old file may stay for one in the new.
pub(super) type SameClass<'a> = &'a dyn Fn(&str, &str) -> bool;

/// Gives the renames between the old document and the new one.
type FindRenames<'a> = &'a mut dyn FnMut(&Document) -> Renames;

/// Stores a binary file in the format of `path`.
pub(super) fn store(source: &dyn FileSource, path: &str, binary: Vec<u8>) -> Result<(), FileError> {
    Format::of(path)?;
    let old = old_content(source, path)?;
    let mut to_text = |new: &Document| {
        text_over(path, &old, new, &mut |old| renames_by_alias(old, new), &|old, new| old == new)
    };
    store_over(source, path, &old, &binary.into(), &mut to_text).map(drop)
}

/// As `store`, where `old` has been read already. It returns the checksum of what it wrote.
pub(super) fn store_over(
    source: &dyn FileSource,
    path: &str,
    old: &[u8],
    binary: &Arc<Vec<u8>>,
    to_text: &mut dyn FnMut(&Document) -> Result<String, FileError>,
) -> Result<Checksum, FileError> {
    if Format::of(path)? == Format::Binary {
        check_not_newer(old).map_err(|fault| not_replaced(FileError::about(path, fault), path))?;
        return write(source, path, binary).map(|()| Checksum::of_binary(binary));
    }
    let document = Packed::parse(Arc::clone(binary))
        .map_err(|fault| FileError::about(path, fault))?
        .to_document();
    let text = to_text(&document)?;
    write(source, path, text.as_bytes()).map(|()| Checksum::of(text.as_bytes()))
}

pub(crate) fn write_document(
    source: &dyn FileSource,
    path: &str,
    document: &Document,
) -> Result<(), FileError> {
    store(source, path, Packed::of(path, document)?.into_bytes())
}

pub(super) fn old_content(source: &dyn FileSource, path: &str) -> Result<Vec<u8>, FileError> {
    match source.read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        old => old.map_err(|error| {
            FileError::about(path, format_args!("cannot replace the file: {error}"))
        }),
    }
}

/// The text to replace `old` with. It refuses an old text that it cannot read, which may hold someone's
/// work, such as an unfinished merge.
pub(super) fn text_over(
    path: &str,
    old: &[u8],
    document: &Document,
    find_renames: FindRenames<'_>,
    same_class: SameClass<'_>,
) -> Result<String, FileError> {
    if old.trim_ascii().is_empty() {
        return Ok(text::write(document));
    }
    let mut rewrite = || {
        let old = text::decode(path, old)?;
        let renames = find_renames(&text::parse(path, &old)?);
        text::rewrite(path, &old, document, &renames, same_class)
    };
    rewrite().map_err(|error| not_replaced(error, path))
}

fn not_replaced(error: FileError, path: &str) -> FileError {
    let message =
        "the file that is there was not replaced, since it cannot be read: mend or delete it";
    FileError::new(
        [&[Diagnostic::new(Severity::Error, path, message)], error.diagnostics()].concat(),
    )
}

fn write(source: &dyn FileSource, path: &str, bytes: &[u8]) -> Result<(), FileError> {
    check_size(bytes.len(), MAX_FILE_BYTES).map_err(|fault| FileError::about(path, fault))?;
    let written = source.write(path, bytes);
    written.map_err(|error| FileError::about(path, format_args!("cannot write the file: {error}")))
}
