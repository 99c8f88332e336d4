//! Tests of `uclass-serde`, through its public API.

#![forbid(unsafe_code)]

mod actors;
mod core_types;
mod faults;
mod fixture;
mod limits;
mod patches;
mod random;
mod references;
mod serde_fields;
mod spelling;
mod trees;
