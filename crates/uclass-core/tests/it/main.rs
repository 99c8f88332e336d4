//! The object model, through its public API.

#![forbid(unsafe_code)]

mod construction;
mod creation;
mod derive;
mod duplication;
mod fixture;
mod hooks;
mod init_properties;
mod instancing;
