//! Safe code that does its worst. It may get errors and odd values, but never a corrupt store.
//!
//! These tests say most under `cargo xtask sanitize`. What the types forbid is in `tests/ui`.

mod beasts;
mod forgery;
mod forgetting;
mod fuse;
mod hidden_api;
mod layouts;
mod lies;
mod panics;
mod tour;
mod unwinding;
