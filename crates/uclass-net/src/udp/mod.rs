//! Carries a [`Server`](crate::Server) and its clients over UDP, authenticated and encrypted.
//!
//! A server makes a key when it binds its socket, and admits only those who show a [`Token`] made
//! with that key. An [`Invitation`] holds the key, and so can make tokens.
//!
//! The protocol is renet2's netcode layer. Its channels are left out, since replication
//! acknowledges and repeats for itself.

mod client;
mod server;
mod socket;
mod token;

pub use self::client::UdpClient;
pub use self::server::UdpServer;
pub use self::token::{Invitation, ParseTokenError, Token};
