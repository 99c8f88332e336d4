//! The tests of replication, through the public API.

mod bad_input;
mod budgets;
mod data_classes;
mod fixture;
mod handshake;
mod levels;
mod lifecycle;
mod properties;
mod random_games;
mod references;
mod relevancy;
mod remote_calls;
mod udp;
