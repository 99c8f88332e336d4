//! The editor, worked through its widgets on a copy of the arena's files.

mod editing;
mod files;
mod playing;
mod user;
