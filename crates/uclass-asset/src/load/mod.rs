//! Turning files into classes, templates and objects.
//!
//! A load reads its file and those that that needs (`gather`), defines their classes and templates
//! (`definitions`), makes their objects (`structure`), and only then fills in values (`values`), so
//! that every reference finds its target. It goes on after a fault, and undoes itself at the end.

mod classes;
mod definitions;
mod faults;
mod game;
mod gather;
mod homeless;
mod loader;
mod lookup;
mod options;
mod order;
mod reload;
mod shortcuts;
mod structure;
mod values;

pub(crate) use game::Plain;
pub use game::{Engine, Findings, Paths, restore_game};
pub(crate) use gather::{is_save_game, read_document};
pub(crate) use loader::{Mode, load};
pub use options::{Load, Loaded, Locate, StandIn};
