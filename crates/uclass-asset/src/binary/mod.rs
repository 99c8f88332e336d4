//! The `.ucb` format, as `docs/reference/binary-format.md` specifies it.
//!
//! It is also the one form that loading reads and saving writes: text goes through it, and so a
//! binary file never has to become a [`Document`](crate::Document).

mod container;
mod cursor;
mod documents;
mod packed;
mod scan;
mod wire;
mod writer;

pub(crate) use container::{check_not_newer, checksum};
pub(crate) use cursor::Cursor;
pub(crate) use packed::Packed;
pub(crate) use scan::tagged_int;
pub(crate) use wire::{FileId, KeyCache, NAN_PREFIX, NameCode, tag};
pub(crate) use writer::Writer;
