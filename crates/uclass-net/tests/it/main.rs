//! The tests of replication, through the public API.

mod fixture;
mod levels;
mod lifecycle;
mod properties;
mod random_games;
mod references;
mod remote_calls;
mod udp;
