//! Recording changes so that they can be taken back.
//!
//! One journal serves a failed template edit, a failed transaction, undo and redo. Each entry holds
//! the other state of one thing, so exchanging the two both undoes and redoes it.

mod change;
mod gesture;
mod journal;
mod parking;
mod replay;
mod steps;
mod transaction;
mod travel;
mod unlisted;

pub(crate) use change::{Change, ClassState, Position};
pub use gesture::Gesture;
pub(crate) use journal::History;
pub use steps::Revision;
