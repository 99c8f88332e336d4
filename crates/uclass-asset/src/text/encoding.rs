//! From a file's bytes to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::position::{Fault, refuse};
use super::syntax::BOM;
use crate::{FileError, MAX_FILE_BYTES, limits};

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark.
///
/// The mark stays in the text, so that saving over the file can keep it.
pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, FileError> {
    check_size(file, bytes.len())?;
    let (mut text, encoding, is_malformed) = UTF_8.decode(bytes);
    if Encoding::for_bom(bytes).is_some() {
        text = Cow::Owned([BOM, &text].concat());
    }
    let (at, cause) = match text.find('\0') {
        Some(at) => (at, "holds a NUL, as UTF-16 without a byte order mark does".into()),
        None if is_malformed => {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            (at, format!("is not valid {} here", encoding.name()))
        }
        None => return Ok(text),
    };
    let place = at..text.ceil_char_boundary(at + 1);
    let mut message = format!("the file {cause}; save it as UTF-8");
    if file.to_ascii_lowercase().ends_with(".csv") {
        message += ", which a spreadsheet calls \"CSV UTF-8\"";
    }
    Err(refuse(file, &text, vec![Fault::new(place, message)]))
}

pub(super) fn check_size(file: &str, bytes: usize) -> Result<(), FileError> {
    limits::check_size(bytes, MAX_FILE_BYTES).map_err(|fault| FileError::about(file, fault))
}
