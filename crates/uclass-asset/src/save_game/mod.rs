//! Save games: how a running tree of objects differs from what its files made.
//!
//! `save::game` writes one and `load::game` restores it, each with the machinery of ordinary files.

mod baseline;

pub(crate) use baseline::{Baselines, Listing, Member, Originals};

/// The keys of a document's `save_game` table.
pub(crate) mod key {
    /// The file of each object that is the root of one.
    pub(crate) const FILES: &str = "files";
    /// For each object of a file that was renamed or moved, by the path that it had, its new one.
    pub(crate) const MOVED: &str = "moved";
    /// The next number of each stem of generated names.
    pub(crate) const NUMBERING: &str = "numbering";
    /// What an engine keeps beside its objects.
    pub(crate) const WORLD: &str = "world";
}

/// The path of the tree's root in a save game.
pub(crate) const ROOT: &str = "/";

/// The path that goes on from that of an object by `rest`.
pub(crate) fn path_inside(outer: &str, rest: &str) -> String {
    if outer == ROOT { rest.into() } else { format!("{outer}/{rest}") }
}
