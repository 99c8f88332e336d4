//! A level editor that a game starts with its own classes.
//!
//! Put this in the game's `src/bin/editor.rs`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     uclass_editor::run(std::env::args_os(), uclass::Objects::new)
//! }
//! ```
//!
//! `docs/editor.md` in the repository is its manual. With the default feature `egui-0_38`, a host that
//! has a window of its own can draw the same editor into a `Ui`.

#![forbid(unsafe_code)]

mod action;
mod editor;
mod edits;
mod files;
mod pace;
mod panels;
mod play;
mod project;
mod recovery;
mod status;
mod upkeep;
mod window;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/editor.md")]
mod manual {}

#[cfg(feature = "egui-0_38")]
pub use editor::Editor;
pub use window::run;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
