//! Making objects: every new object is a copy of a tree that is already there.

mod create;
mod duplicate;
mod graph;
mod new_object;
mod plan;
mod start_up;

pub(crate) use duplicate::BeforeHooks;
pub(crate) use graph::{InstancingGraph, Purpose};
pub use new_object::NewObject;
pub(crate) use plan::Plans;
pub(crate) use start_up::Observer;
