//! Replicated values as trees that know when each of their parts last changed.
//!
//! ```text
//! server:  object ── capture ─▶ Node ── patch::write ─▶ bytes
//! client:  object ◀─ restore ── Node ◀─ patch::read ─── bytes
//! ```
//!
//! A patch has all that has changed since the last tick that a client has acknowledged. So it fits any
//! state that the client has had since, and a lost or late patch needs no undoing.

mod capture;
mod image;
mod node;
pub(crate) mod patch;
mod restore;
mod shapes;

pub(crate) use capture::Capture;
pub(crate) use image::{Image, PartHeader, Survey};
pub(crate) use node::{Body, Node, Tick};
pub(crate) use restore::Restore;
pub(crate) use shapes::quantized;
