//! Replication for uclass: mark a property, and every client has it.
//!
//! ```
//! # use uclass::prelude::*;
//! # use uclass_net::{LinkConditions, NetExt, ServerConfig, Simulation};
//! #[derive(UClass, Default)]
//! #[uclass(replicated)]
//! struct Hero { #[base] actor: Actor, #[uproperty(replicated)] health: u32 }
//!
//! #[umethods]
//! impl Hero {
//!     #[ufunction(server)]
//!     fn drink(this: &mut This<Self>) {
//!         this.health += 10;
//!     }
//! }
//!
//! let (objects, world) = World::for_test();
//! let mut game = Simulation::new(objects, world, ServerConfig::default())?;
//! game.join(Objects::new(), LinkConditions::BAD)?;
//! game.settle()?;
//! let hero = world.spawn::<Hero>(&mut game.objects, Transform::IDENTITY)?;
//! hero.set_owning_client(&mut game.objects, Some(game.clients[0].id))?;
//! game.settle()?;
//!
//! let player = &mut game.clients[0];
//! let copy = player.world.actors::<Hero>(&player.objects).next().unwrap();
//! copy.drink(&mut player.objects)?;
//! game.settle()?;
//! assert_eq!((game.objects[hero].health, game.clients[0].objects[copy].health), (10, 10));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Mark classes, properties and functions | [`ReplicatedClass`], [`Replicated`], [`Remote`] |
//! | Run a side, over any transport of datagrams | [`Server`], [`Client`] |
//! | Run it over UDP, authenticated and encrypted | [`udp`] |
//! | Ask who decides and who owns | [`NetExt`] |
//! | Test a game over a bad link | [`Simulation`], [`SimulatedLink`], [`Listing`] |
//!
//! The manual's page is `docs/replication.md`. The crate uses only the public API of uclass.

#![forbid(unsafe_code)]

mod bytes;
mod calls;
mod channel;
mod client;
mod config;
mod directory;
mod error;
mod hash;
mod level_files;
mod limits;
mod link;
mod listing;
mod messages;
mod schema;
mod server;
mod session;
mod simulation;
mod state;
mod stats;
#[cfg(not(target_family = "wasm"))]
pub mod udp;
mod watches;

pub use client::{Client, ClientStatus};
pub use config::{ClientConfig, ServerConfig};
pub use error::{DisconnectReason, NetError};
pub use limits::{MAX_CALL_BYTES, MAX_DATAGRAM_BYTES, MAX_PROPERTY_BYTES, MAX_VALUE_DEPTH};
pub use link::{LinkConditions, SimulatedLink};
pub use listing::Listing;
pub use schema::{Remote, Replicated, ReplicatedClass};
pub use server::{Server, ServerEvent};
pub use session::{ClientId, Lease, NetExt, has_authority, runs_here};
pub use simulation::{SimulatedClient, Simulation};
pub use stats::{ClassStats, ConnectionStats, PropertyStats};
