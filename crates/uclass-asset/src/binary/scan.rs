//! Passing over values and checking them, which every byte of a file goes through before it is loaded.
//!
//! Each function takes the bytes from a value on and returns those after it. That keeps the position in
//! registers, where a [`Cursor`](super::Cursor) would store it at every step.

use super::wire::tag;
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};

pub(super) struct Scanner<'a> {
    pub(super) strings: &'a [Box<str>],
    /// The length of the strings that were named.
    pub(super) spelt: usize,
    /// Hears of each file that a reference names.
    pub(super) on_file: &'a mut dyn FnMut(u32),
    /// Why a function returned `None`, unless the bytes ended too early.
    pub(super) fault: Option<String>,
}

/// A number and the bytes after it. `None` if they end too early, or the number is too long.
#[inline(always)]
pub(super) fn uint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    match bytes {
        [small @ ..0x80, rest @ ..] => Some((u64::from(*small), rest)),
        [low, high @ ..0x80, rest @ ..] => {
            Some((u64::from(low & 0x7f) | u64::from(*high) << 7, rest))
        }
        _ => long_uint(bytes),
    }
}

fn long_uint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut number = 0;
    for (at, &byte) in bytes.iter().enumerate().take(10) {
        number |= u64::from(byte & 0x7f) << (7 * at);
        if byte < 0x80 {
            return (at < 9 || byte < 2).then(|| (number, &bytes[at + 1..]));
        }
    }
    None
}

impl Scanner<'_> {
    #[cold]
    fn malformed<T>(&mut self, what: &str) -> Option<T> {
        self.fault = Some(format!("the file is malformed: {what}"));
        None
    }

    #[inline(always)]
    fn name_string(&mut self, id: u64) -> Option<()> {
        let string = usize::try_from(id).ok().and_then(|id| self.strings.get(id));
        let Some(string) = string else { return self.malformed("it names a string that it lacks") };
        self.spelt = self.spelt.saturating_add(string.len());
        Some(())
    }

    /// A table's keys and values, which lie inside `depth` lists and tables.
    #[inline(always)]
    pub(super) fn table<'b>(&mut self, mut bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        loop {
            let (key, rest) = uint(bytes)?;
            let Some(id) = key.checked_sub(1) else { return Some(rest) };
            self.name_string(id)?;
            bytes = self.value(*rest.first()?, &rest[1..], depth)?;
        }
    }

    /// Numbers, of which lists are full, take no call.
    #[inline(always)]
    pub(super) fn value<'b>(&mut self, tag: u8, bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        match tag {
            tag::F32 => bytes.get(4..),
            tag::INT => Some(uint(bytes)?.1),
            _ => self.other(tag, bytes, depth),
        }
    }

    fn other<'b>(&mut self, tag: u8, mut bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        match tag {
            tag::LIST | tag::TABLE | tag::F32_LIST if depth >= MAX_VALUE_DEPTH => {
                self.fault = Some(too_deep_value());
                return None;
            }
            tag::NONE | tag::FALSE | tag::TRUE => return Some(bytes),
            tag::F64 => return bytes.get(8..),
            tag::TABLE => return self.table(bytes, depth + 1),
            tag::REF_IN_FILE => {
                let (file, rest) = uint(bytes)?;
                self.name_string(file)?;
                (self.on_file)(file as u32);
                bytes = rest;
            }
            tag::TEXT | tag::F32_LIST | tag::REF | tag::LIST => {}
            _ => return self.malformed("a value has an unknown tag"),
        }
        let (count, mut bytes) = uint(bytes)?;
        let Some(count) = usize::try_from(count).ok().filter(|&count| count <= bytes.len()) else {
            return self.malformed("a length is beyond its end");
        };
        match tag {
            tag::TEXT if bytes[..count].is_ascii() || str::from_utf8(&bytes[..count]).is_ok() => {
                Some(&bytes[count..])
            }
            tag::TEXT => self.malformed("a text is not UTF-8"),
            tag::F32_LIST => bytes.get(count.checked_mul(4)?..),
            tag::LIST => (0..count)
                .try_fold(bytes, |bytes, _| self.value(*bytes.first()?, &bytes[1..], depth + 1)),
            _ => {
                for _ in 0..count {
                    let (stem, rest) = uint(bytes)?;
                    self.name_string(stem)?;
                    let (number, rest) = uint(rest)?;
                    bytes = rest;
                    u32::try_from(number)
                        .ok()
                        .or_else(|| self.malformed("a number is too large"))?;
                }
                Some(bytes)
            }
        }
    }
}
