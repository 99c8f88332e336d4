//! Making objects: every new object is a copy of a tree that is already there.
//!
//! The [`InstancingGraph`] says which objects of a source tree are copied, and does InitProperties
//! for each: it copies the properties and redirects references to the copies. For a template that
//! work is compiled once into a plan. A creation takes one of three ways:
//!
//! | Way | When |
//! |---|---|
//! | `append` runs a plan and nothing else | No hook, no chosen name, and nobody watching but the readers of changes |
//! | A `job` runs a plan | Any other instance of a template |
//! | A `job` walks the graph | The source is live, or an option applies that no plan covers |

mod append;
mod claims;
mod create;
mod duplicate;
mod graph;
mod job;
mod new_object;
mod plan;
mod plans;
mod start_up;
mod twins;

pub use claims::Overseer;
pub(crate) use duplicate::BeforeHooks;
pub(crate) use graph::{InstancingGraph, Purpose};
pub use new_object::NewObject;
pub(crate) use plans::Plans;
pub(crate) use start_up::{Observer, mark_loaded};
