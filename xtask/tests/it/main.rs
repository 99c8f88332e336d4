//! Tests of the tasks, through the command line.

#![forbid(unsafe_code)]

mod bench_page;
mod codegen;
mod corpus;
mod hidden_api;
mod sanitize;
mod tutorial;

// Public, since lints such as `missing_docs` see only what is exported.
#[path = "../../sample/hierarchy.rs"]
pub mod hierarchy;
