//! Classes, templates and object trees in files: TOML to author and merge, `.ucb` to ship.
//!
//! Most programs depend on the `uclass` crate instead, which adds levels and has the manual.

#![forbid(unsafe_code)]

mod absent;
mod aliases;
mod binary;
mod builder;
mod codec;
mod diagnostic;
mod document;
mod document_files;
mod earlier;
mod edits;
pub mod engine;
mod hash;
mod instances;
mod limits;
mod load;
mod merge;
mod moves;
mod paths;
mod redirects;
mod registry;
mod save;
mod save_game;
mod schema;
mod script_host;
mod source;
mod store;
mod text;
mod text_attributes;
mod text_file;
pub mod tools;
mod tree;
mod type_names;
mod unknown;
mod vocabulary;

pub use diagnostic::{Diagnostic, FileError, Severity};
pub use document::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Reference, Values};
pub use limits::{MAX_FILE_BYTES, MAX_LOADED_OBJECTS, MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH};
pub use load::{Load, Loaded};
pub use redirects::CoreRedirects;
pub use save::Save;
pub use schema::json_schema;
pub use source::{FileSource, Folder, MemoryFiles};
pub use store::{FileExt, SaveGameExt, SoftExt};
pub use unknown::UnknownData;
