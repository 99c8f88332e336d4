//! From a file's bytes to its lines.

use std::borrow::Cow;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Why bytes are not text, and the line on which they stop being so.
pub(crate) struct Undecodable {
    pub(crate) line: usize,
    pub(crate) reason: &'static str,
}

impl Undecodable {
    fn after(decoded: &str, reason: &'static str) -> Self {
        Undecodable { line: lines(decoded).count(), reason }
    }
}

/// Decodes UTF-8, or UTF-16 in either byte order, with or without a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Undecodable> {
    // Unreal's formats start with an ASCII character, so without a mark its zeros tell the encoding.
    match bytes {
        [_, _, 0, 0, ..] | [0, 0, ..] => {
            Err(Undecodable::after("", "the file is UTF-32 or not text; save it as UTF-8"))
        }
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(bytes, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(bytes, u16::from_be_bytes).map(Cow::Owned),
        _ => str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
            let decoded = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            Undecodable::after(&decoded, "the text is not valid UTF-8; save the file as UTF-8")
        }),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| Undecodable::after(&text, "the text is not valid UTF-16"))?);
    }
    match odd_byte {
        [] => Ok(text),
        _ => Err(Undecodable::after(&text, "the file ends in the middle of a UTF-16 character")),
    }
}

/// The trimmed lines of `text`, numbered from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    raw_lines(text).map(|(number, line)| (number, line.trim()))
}

/// The lines of `text`, numbered from 1. LF, CRLF and CR each end a line.
pub(crate) fn raw_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split("\r\n").flat_map(|run| run.split(['\r', '\n']));
    // Files that were joined together have a mark on a later line too.
    (1..).zip(lines.map(|line| line.trim_start_matches(BYTE_ORDER_MARK)))
}
