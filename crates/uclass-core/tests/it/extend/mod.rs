//! The layer that other crates build on.

mod columns;
mod readers;
mod resources;
mod views;
