//! Making objects: every new object is a copy of a tree that is already there.

mod append;
mod create;
mod duplicate;
mod graph;
mod job;
mod new_object;
mod plan;
mod plans;
mod start_up;

pub(crate) use duplicate::BeforeHooks;
pub(crate) use graph::{InstancingGraph, Purpose};
pub use new_object::NewObject;
pub(crate) use plans::Plans;
pub(crate) use start_up::Observer;
