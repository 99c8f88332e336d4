//! Stands in for the crate `bevy`, which is the same re-export but declares that it needs Rust 1.97.

pub use bevy_internal::*;
