//! Tests of the tasks, through the command line.

#![forbid(unsafe_code)]

mod corpus;
