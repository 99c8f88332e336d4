//! The object model, through its public API.

#![forbid(unsafe_code)]

mod classes;
mod construction;
mod creation;
mod derive;
mod duplication;
mod events;
mod fixture;
mod functions;
mod gc_clusters;
mod gc_fixtures;
mod gc_memory;
mod gc_model;
mod gc_reachability;
mod gc_slices;
mod gc_teardown;
mod glam;
mod handles;
mod hooks;
mod init_properties;
mod instancing;
mod naming;
mod paths;
mod plans;
mod unwinding;
mod values;
