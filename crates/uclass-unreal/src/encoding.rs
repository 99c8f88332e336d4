//! From a file's bytes to its lines.

use std::borrow::Cow;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Why bytes are not text, and the line on which they stop being so.
pub(crate) struct Undecodable {
    pub(crate) line: usize,
    pub(crate) reason: String,
}

/// Decodes UTF-8, or UTF-16 that starts with a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Undecodable> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let (at, cause) = match text.find('\0') {
        Some(at) => (at, "holds a NUL, as UTF-16 without a byte-order mark does".into()),
        None if is_malformed => {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            (at, format!("is not valid {}", encoding.name()))
        }
        None => return Ok(text),
    };
    let reason = format!("the text {cause}; save the file as UTF-8");
    Err(Undecodable { line: raw_lines(&text[..at]).count(), reason })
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
