//! Passing over values and checking them, which every byte of a file goes through before it is loaded.
//!
//! Each function takes the bytes from a value on and returns those after it. That keeps the position in
//! registers, where a [`Cursor`](super::Cursor) would store it at every step.

use super::wire::tag;
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};

pub(super) struct Scanner<'a> {
    pub(super) strings: &'a [Box<str>],
    /// The length of the strings that were named.
    pub(super) spelt: u64,
    /// Gets the string of each file that a reference names.
    pub(super) files: &'a mut Vec<u32>,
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
        [low, middle, high @ ..0x80, rest @ ..] => {
            let upper = u64::from(middle & 0x7f) | u64::from(*high) << 7;
            Some((u64::from(low & 0x7f) | upper << 7, rest))
        }
        _ => long_uint(bytes),
    }
}

/// The integer that a number stands for: 0, 1, 2, 3 for 0, -1, 1, -2.
#[inline(always)]
pub(super) fn unfolded(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// The value at the start and the bytes after it, if that is an integer.
#[inline(always)]
pub(crate) fn tagged_int(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let [tag::INT, content @ ..] = bytes else { return None };
    uint(content).map(|(number, rest)| (unfolded(number), rest))
}

#[cold]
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
        self.spelt += string.len() as u64;
        Some(())
    }

    /// A number of things that follow, each at least a byte long.
    #[inline(always)]
    fn count<'b>(&mut self, bytes: &'b [u8]) -> Option<(usize, &'b [u8])> {
        match uint(bytes)? {
            (count, rest) if count <= rest.len() as u64 => Some((count as usize, rest)),
            _ => self.malformed("a length is beyond its end"),
        }
    }

    #[cold]
    fn too_deep<T>(&mut self) -> Option<T> {
        self.fault = Some(too_deep_value());
        None
    }

    /// A value that lies inside `depth` lists and tables. Numbers, which most are, take no call.
    #[inline(always)]
    pub(super) fn value<'b>(&mut self, tag: u8, bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        match tag {
            tag::F32 => bytes.get(4..),
            tag::INT => Some(uint(bytes)?.1),
            tag::NONE | tag::FALSE | tag::TRUE => Some(bytes),
            tag::F64 => bytes.get(8..),
            tag::TEXT => self.text(bytes),
            tag::REF => self.path(bytes),
            tag::REF_IN_FILE => self.reference_in_file(bytes),
            tag::LIST | tag::TABLE | tag::F32_LIST if depth >= MAX_VALUE_DEPTH => self.too_deep(),
            tag::LIST => self.list(bytes, depth + 1),
            tag::TABLE => self.table(bytes, depth + 1),
            tag::F32_LIST => {
                let (count, floats) = self.count(bytes)?;
                floats.get(count.checked_mul(4)?..)
            }
            _ => self.malformed("a value has an unknown tag"),
        }
    }

    /// A table's keys and values, which lie inside `depth` lists and tables.
    #[inline(always)]
    pub(super) fn table<'b>(&mut self, bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        match self.floats(bytes) {
            [0, rest @ ..] => Some(rest),
            rest => self.members(rest, depth),
        }
    }

    #[inline(never)]
    fn members<'b>(&mut self, mut bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        loop {
            let (key, rest) = uint(bytes)?;
            let Some(id) = key.checked_sub(1) else { return Some(rest) };
            self.name_string(id)?;
            let (&tag, rest) = rest.split_first()?;
            bytes = self.value(tag, rest, depth)?;
        }
    }

    /// Passes over the floats at the start of a table, as vectors and colours have, in a loop of its own. It
    /// leaves a fault to its caller.
    #[inline(always)]
    fn floats<'b>(&mut self, mut bytes: &'b [u8]) -> &'b [u8] {
        let (strings, mut spelt) = (self.strings, 0);
        loop {
            let (key, rest) = match bytes {
                [key @ ..0x80, tag::F32, _, _, _, _, rest @ ..] => (usize::from(*key), rest),
                [low @ 0x80..=0xff, high @ ..0x80, tag::F32, _, _, _, _, rest @ ..] => {
                    (usize::from(low & 0x7f) | usize::from(*high) << 7, rest)
                }
                _ => break,
            };
            let Some(name) = strings.get(key.wrapping_sub(1)) else { break };
            (bytes, spelt) = (rest, spelt + name.len() as u64);
        }
        self.spelt += spelt;
        bytes
    }

    #[inline(never)]
    fn list<'b>(&mut self, bytes: &'b [u8], depth: usize) -> Option<&'b [u8]> {
        let (count, mut bytes) = self.count(bytes)?;
        for _ in 0..count {
            let (&tag, rest) = bytes.split_first()?;
            bytes = self.value(tag, rest, depth)?;
        }
        Some(bytes)
    }

    #[inline(never)]
    fn text<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (len, bytes) = self.count(bytes)?;
        let (text, rest) = bytes.split_at(len);
        let is_valid = text.is_ascii() || str::from_utf8(text).is_ok();
        if is_valid { Some(rest) } else { self.malformed("a text is not UTF-8") }
    }

    #[inline(never)]
    fn reference_in_file<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (file, rest) = uint(bytes)?;
        self.name_string(file)?;
        self.files.push(file as u32);
        self.path(rest)
    }

    #[inline(never)]
    fn path<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (count, mut bytes) = self.count(bytes)?;
        for _ in 0..count {
            let (stem, rest) = uint(bytes)?;
            self.name_string(stem)?;
            let (number, rest) = uint(rest)?;
            if number > u32::MAX.into() {
                return self.malformed("a number is too large");
            }
            bytes = rest;
        }
        Some(bytes)
    }
}
