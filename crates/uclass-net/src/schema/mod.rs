//! What replication knows of classes, all of it through reflection.

mod layout;
mod manifest;
mod options;
mod origin;
mod signature;
mod written;

pub(crate) use layout::{Field, FieldRole, Layout, Layouts};
pub(crate) use manifest::Manifest;
pub(crate) use options::{Condition, Target};
pub use options::{Remote, Replicated, ReplicatedClass};
pub(crate) use origin::{Origin, file_of_class, find_class};
