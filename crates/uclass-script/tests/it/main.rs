//! Scripted classes, through the public API.

mod budgets;
mod calls;
mod definitions;
mod faults;
mod fixture;
mod properties;
mod reloading;
mod sandbox;
mod state;
mod waits;
mod world;
