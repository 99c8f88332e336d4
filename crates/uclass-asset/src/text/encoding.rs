//! From a file's bytes to its text.

use std::borrow::Cow;

use super::position::{Fault, refuse};
use crate::{FileError, MAX_FILE_BYTES, limits};

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark.
///
/// The mark stays in the text, so that saving over the file can keep it.
pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, FileError> {
    check_size(file, bytes.len())?;
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err(stop(file, "", "", "is UTF-32")),
        [0xff, 0xfe, ..] => utf16(file, bytes, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, ..] => utf16(file, bytes, u16::from_be_bytes).map(Cow::Owned),
        [0, ..] | [_, 0, ..] => {
            Err(stop(file, "", "", "is binary, or UTF-16 without a byte order mark"))
        }
        _ => str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
            let (good, rest) = bytes.split_at(error.valid_up_to());
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
            let cause = format!("has the byte {:#04x}, which is not valid UTF-8 here", rest[0]);
            stop(file, &String::from_utf8_lossy(good), &String::from_utf8_lossy(line), &cause)
        }),
    }
}

pub(super) fn check_size(file: &str, bytes: usize) -> Result<(), FileError> {
    limits::check_size(bytes, MAX_FILE_BYTES).map_err(|fault| FileError::about(file, fault))
}

fn utf16(file: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, FileError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(c) => text.push(c),
            Err(_) => return Err(stop(file, &text, "\u{fffd}", "is not valid UTF-16")),
        }
    }
    if odd.is_empty() {
        Ok(text)
    } else {
        Err(stop(file, &text, "\u{fffd}", "ends in the middle of a UTF-16 character"))
    }
}

/// An error at the place between the text that is `good` and the `rest` of its line.
fn stop(file: &str, good: &str, rest: &str, cause: &str) -> FileError {
    let end = good.len() + rest.chars().next().map_or(0, char::len_utf8);
    let fault = Fault::new(good.len()..end, format!("the file {cause}; save it as UTF-8"));
    refuse(file, &[good, rest].concat(), vec![fault])
}
