//! The numbers that the writer and the reader agree on.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

/// How the text of a NaN with a payload starts, which TOML has no number for.
pub(crate) const NAN_PREFIX: &str = "nan:0x";

/// Tells the files of a process apart, each of which numbers its strings in its own way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileId(u32);

/// Remembers the number that one text has in the file that it was last met in.
pub(crate) struct KeyCache(Cell<(FileId, u32)>);

impl KeyCache {
    #[inline(always)]
    pub(crate) fn get(&self, file: FileId) -> Option<u32> {
        let (known, id) = self.0.get();
        (known == file).then_some(id)
    }

    pub(crate) fn set(&self, file: FileId, id: u32) {
        self.0.set((file, id));
    }
}

impl Default for KeyCache {
    fn default() -> Self {
        KeyCache(Cell::new((FileId(0), 0)))
    }
}

/// A new one. The numbers are odd, so that zero is no file's. They come round again, but not within one
/// load or save.
impl Default for FileId {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        FileId(NEXT.fetch_add(2, Ordering::Relaxed))
    }
}

/// The first byte of a value.
pub(crate) mod tag {
    pub(crate) const NONE: u8 = 0;
    pub(crate) const FALSE: u8 = 1;
    pub(crate) const TRUE: u8 = 2;
    pub(crate) const INT: u8 = 3;
    pub(crate) const F32: u8 = 4;
    pub(crate) const F64: u8 = 5;
    pub(crate) const TEXT: u8 = 6;
    pub(crate) const REF: u8 = 7;
    pub(crate) const REF_IN_FILE: u8 = 8;
    pub(crate) const LIST: u8 = 9;
    pub(crate) const TABLE: u8 = 10;
    pub(crate) const F32_LIST: u8 = 11;
}

/// The bits that say which fields an object's entry has.
pub(super) mod field {
    /// Always set, since zero ends a list of entries.
    pub(in super::super) const ENTRY: u64 = 1;
    pub(in super::super) const CLASS: u64 = 1 << 1;
    pub(in super::super) const TEMPLATE: u64 = 1 << 2;
    pub(in super::super) const VERSIONS: u64 = 1 << 3;
    pub(in super::super) const STAND_IN: u64 = 1 << 4;
    pub(in super::super) const FROM: u64 = 1 << 5;
    pub(in super::super) const LOOSE: u64 = 1 << 6;
    pub(in super::super) const ALIASES: u64 = 1 << 7;
    pub(in super::super) const REMOVED: u64 = 1 << 8;
    pub(in super::super) const ORDER: u64 = 1 << 9;
    pub(in super::super) const ALL: u64 = (1 << 10) - 1;
}

/// A name with its trailing number apart, so that `Tree_1` to `Tree_100000` share one string.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct NameCode {
    pub(crate) stem: u32,
    /// The number plus one, or zero for none.
    pub(crate) suffix: u32,
}

/// Splits off a number only when it would print back the same.
pub(super) fn split_number(name: &str) -> (&str, u32) {
    let numbered = name.rsplit_once('_').and_then(|(stem, digits)| {
        let number = digits.parse::<u32>().ok().filter(|number| number.to_string() == digits)?;
        Some((stem, number.checked_add(1)?))
    });
    numbered.unwrap_or((name, 0))
}
