//! The object model, through its public API.

#![forbid(unsafe_code)]

mod derive;
mod hooks;
