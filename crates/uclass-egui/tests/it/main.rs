//! The widgets, worked as a user would.

mod collections;
mod freeform;
mod host;
mod outliner;
mod overrides;
mod pickers;
mod scalars;
