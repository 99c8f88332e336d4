//! Turning classes, templates and objects into a file.
//!
//! A save first finds out what there is to say about each object of a tree (`survey`), and then
//! writes that in the binary format (`entries`, `values`). Text is made from those bytes.

mod archetypes;
mod classes;
mod comments;
mod entries;
mod file;
mod filed;
mod former_names;
mod game;
mod options;
mod references;
mod renames;
mod saver;
mod storing;
mod survey;
mod unseen;
mod values;

pub(crate) use classes::class_entries;
pub(crate) use file::{save, to_document};
pub use game::Packing;
pub(crate) use game::save_game;
pub use options::Save;
pub(crate) use renames::renames_by_alias;
pub(crate) use storing::write_document;
