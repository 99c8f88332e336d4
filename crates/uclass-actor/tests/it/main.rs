//! The actor crate, through its public API.

#![forbid(unsafe_code)]

mod allocations;
mod attachment;
mod behaviour;
mod collision;
mod components;
mod construction;
mod destruction;
mod editing;
mod growth;
mod hostile_hooks;
mod levels;
mod moving;
mod order;
mod parallel;
mod passages;
mod persist;
mod probe;
mod profiling;
mod restructuring;
mod resuming;
mod scales;
mod spatial;
mod spawning;
mod tasks;
mod tick_order;
mod ticking;
mod timers;
mod trace;
mod verbs;
mod worlds;
