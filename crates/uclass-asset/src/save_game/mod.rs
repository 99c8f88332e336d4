//! Save games: how a running tree of objects differs from what its files made.
//!
//! `save::game` writes one and `load::game` restores it, each with the machinery of ordinary files.
//! A tree that is taken out is packed in the same form, by `save::packing`.

mod after_hooks;
mod baseline;
mod emigrants;
mod engine;
mod listing;
mod originals;

pub(crate) use baseline::{Baselines, Destroyed, Member};
pub use emigrants::Emigrant;
pub use engine::Engine;
pub(crate) use engine::NoEngine;
pub(crate) use listing::Listing;
pub(crate) use originals::{Original, Originals};

/// The keys of a document's `save_game` table.
pub(crate) mod key {
    /// The entries of placed objects have all that play changed. In format 1 they have only the
    /// properties that are marked `save_game`.
    pub(crate) const COMPLETE: &str = "complete";
    /// The file of each object that is the root of one.
    pub(crate) const FILES: &str = "files";
    /// The files whose objects a reference does not load.
    pub(crate) const APART: &str = "apart";
    /// Each object of a file that was renamed or moved, by the path that it had.
    pub(crate) const MOVED: &str = "moved";
    /// The trees that have been taken out of the root, by name.
    pub(crate) const ABSENT: &str = "absent";
    /// Those of the root's entries that stand for top-level objects, each with an [`Outsider`](super::Outsider).
    pub(crate) const OUTSIDE: &str = "outside";
    /// The objects that have bindings from `Event::bind`, each with those.
    pub(crate) const BINDINGS: &str = "bindings";
    /// What has been changed in classes and templates.
    pub(crate) const EDITS: &str = "edits";
    /// The files outside the root that the game uses, with what play has written to their objects.
    pub(crate) const ASSETS: &str = "assets";
    /// The next number of each stem of generated names.
    pub(crate) const NUMBERING: &str = "numbering";
    /// What an engine keeps beside its objects.
    pub(crate) const STATE: &str = "state";
    /// The same in format 1, which names objects by text.
    pub(crate) const FORMER_STATE: &str = "world";

    pub(crate) const ALL: [&str; 12] = [
        COMPLETE,
        FILES,
        APART,
        MOVED,
        ABSENT,
        OUTSIDE,
        BINDINGS,
        EDITS,
        ASSETS,
        NUMBERING,
        STATE,
        FORMER_STATE,
    ];
}

/// A top-level object that a save game has taken along. The names of these fields are in saves.
#[derive(uclass_core::Property, Clone, Default)]
pub(crate) struct Outsider {
    pub(crate) name: String,
    /// The program held it with a `Root`.
    pub(crate) rooted: bool,
}

/// The path of the tree's root in a save game.
pub(crate) const ROOT: &str = "/";

/// The path that goes on from that of an object by `rest`.
pub(crate) fn path_inside(outer: &str, rest: &str) -> String {
    if outer == ROOT { rest.into() } else { format!("{outer}/{rest}") }
}
