//! One client, as the server sees it: its handshake, and the limits on what it sends.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use uclass_actor::Actor;
use uclass_core::{Obj, Objects};

use super::calls::Encoded;
use super::following::LevelView;
use super::replica::Slot;
use super::scene::Scene;
use super::views::{Queue, Views};
use crate::bytes::malformed;
use crate::channel::{Channel, Lane, Side};
use crate::directory::NetId;
use crate::limits::CLIENT_BUDGET;
use crate::messages::{PROTOCOL, ToClient, ToServer};
use crate::schema::Manifest;
use crate::state::Tick;
use crate::{ClientId, DisconnectReason, ServerConfig, ServerEvent};

/// The bytes a second that a client may send. A datagram counts as `LEAST_CHARGE` at least.
const BYTES_PER_SECOND: f64 = 4.0 * CLIENT_BUDGET as f64;
const LEAST_CHARGE: usize = 64;
/// For how many seconds a client can save up its bytes and calls.
const BURST: f64 = 2.0;

pub(super) struct Peer {
    pub(super) id: ClientId,
    pub(super) channel: Channel,
    pub(super) budget: Option<u32>,
    handshake: Handshake,
    bytes_left: f64,
    calls_left: f64,

    pub(super) viewer: Obj<Actor>,
    pub(super) viewpoints: Vec<[f32; 3]>,
    /// The next slot that the game's own rule is asked about again.
    pub(super) next_to_review: Slot,
    /// The persistent level that it has been told of.
    pub(super) persistent: Option<NetId>,
    pub(super) levels: BTreeMap<NetId, LevelView>,
    /// The archetypes that it has been sent.
    pub(super) archetypes: BTreeSet<usize>,
    pub(super) views: Views,
    /// The placed actors that it has been told are away.
    pub(super) away: BTreeSet<NetId>,
    pub(super) spawns: Queue,
    pub(super) updates: Queue,
    /// The actors that wait for a lane to drain.
    pub(super) parked: Vec<Slot>,
    /// The messages in the bulk lane: where each ends, its actor and its tick.
    pub(super) bulk: VecDeque<(u64, Slot, Tick)>,
    /// The reliable calls that wait for an actor.
    pub(super) held: Vec<Arc<Encoded>>,
}

#[derive(PartialEq, Eq)]
enum Handshake {
    AwaitsHello,
    AwaitsAgreement,
    Done,
}

impl Peer {
    pub(super) fn new(id: ClientId, config: &ServerConfig) -> Peer {
        Peer {
            id,
            channel: Channel::new(Side::Server),
            budget: config.budget,
            handshake: Handshake::AwaitsHello,
            bytes_left: BYTES_PER_SECOND * BURST,
            calls_left: f64::from(config.max_calls_per_second) * BURST,
            viewer: Obj::null(),
            viewpoints: Vec::new(),
            next_to_review: 0,
            persistent: None,
            levels: BTreeMap::new(),
            archetypes: BTreeSet::new(),
            views: Views::default(),
            away: BTreeSet::new(),
            spawns: Queue::default(),
            updates: Queue::default(),
            parked: Vec::new(),
            bulk: VecDeque::new(),
            held: Vec::new(),
        }
    }

    pub(super) fn has_joined(&self) -> bool {
        self.handshake == Handshake::Done
    }

    /// Until then it is sent nothing, so a stranger's datagram draws no answer.
    pub(super) fn has_greeted(&self) -> bool {
        self.handshake != Handshake::AwaitsHello
    }

    pub(super) fn is_settled(&self) -> bool {
        let is_idle = self.spawns.is_empty() && self.updates.is_empty() && self.parked.is_empty();
        let has_levels = self.levels.values().all(LevelView::has_entered);
        self.has_joined()
            && is_idle
            && has_levels
            && self.held.is_empty()
            && self.channel.is_settled()
    }

    pub(super) fn tell(&mut self, message: &ToClient<'_>) -> u64 {
        self.channel.lane(Lane::Control).push(&message.to_bytes())
    }

    pub(super) fn receive(&mut self, datagram: &[u8]) -> Result<(), DisconnectReason> {
        /// The next update pays for what arrives during a long frame, up to this many seconds' worth.
        const CREDIT: f64 = 4.0;
        self.bytes_left -= datagram.len().max(LEAST_CHARGE) as f64;
        if self.bytes_left < -BYTES_PER_SECOND * CREDIT {
            return Err(DisconnectReason::Flooding);
        }
        self.channel.receive(datagram)
    }

    /// Lets time pass, and acts on what the client has said.
    pub(super) fn listen(
        &mut self,
        objects: &mut Objects,
        scene: &mut Scene,
        config: &ServerConfig,
        delta: f64,
        events: &mut Vec<ServerEvent>,
    ) -> Result<(), DisconnectReason> {
        let refill = |left: f64, rate: f64| (left + rate * delta).min(rate * BURST.max(delta));
        self.bytes_left = refill(self.bytes_left, BYTES_PER_SECOND);
        self.calls_left = refill(self.calls_left, config.max_calls_per_second.into());
        if self.bytes_left < 0.0 {
            return Err(DisconnectReason::Flooding);
        }
        let age = self.channel.age();
        self.channel.advance(delta, self.budget, config.timeout)?;

        while let Some(message) = self.channel.next_message()? {
            match (ToServer::read(&message)?, &self.handshake) {
                (ToServer::Hello { protocol, version, manifest }, Handshake::AwaitsHello) => {
                    check_versions(protocol, version, config)?;
                    scene.follow_reloads(objects);
                    let own = Manifest::of(objects, &mut scene.layouts);
                    if own.fingerprint() == manifest {
                        self.welcome(config, events);
                    } else {
                        self.tell(&ToClient::Manifest(&own.to_bytes()));
                        self.handshake = Handshake::AwaitsAgreement;
                    }
                }
                (ToServer::Agreed, Handshake::AwaitsAgreement) => self.welcome(config, events),
                (ToServer::Loaded { level, is_as_expected }, Handshake::Done) => {
                    if self.note_loaded(level) && !is_as_expected {
                        scene.doubt_level(level);
                    }
                }
                (ToServer::Call(call), Handshake::Done) => {
                    self.calls_left -= 1.0;
                    if self.calls_left < 0.0 {
                        return Err(DisconnectReason::Flooding);
                    }
                    self.channel.note_call();
                    if let Err(reason) = self.run_call(objects, scene, &call)? {
                        events.push(ServerEvent::CallRefused { client: self.id, reason });
                    }
                }
                _ => malformed("a message is out of turn")?,
            }
        }
        if !self.has_joined() && age > config.timeout.into() {
            Err(DisconnectReason::TimedOut)
        } else {
            Ok(())
        }
    }

    fn welcome(&mut self, config: &ServerConfig, events: &mut Vec<ServerEvent>) {
        self.handshake = Handshake::Done;
        self.tell(&ToClient::Welcome {
            client: self.id.0,
            calls_per_second: config.max_calls_per_second.into(),
        });
        events.push(ServerEvent::Joined(self.id));
    }
}

fn check_versions(
    protocol: u64,
    version: &str,
    config: &ServerConfig,
) -> Result<(), DisconnectReason> {
    let difference = if protocol != PROTOCOL {
        format!("the server has version {PROTOCOL} of the wire format, and the client {protocol}")
    } else if version != config.version {
        let version = version[..version.floor_char_boundary(100)].escape_debug();
        format!(
            "the server has version `{}` of the game, and the client `{version}`",
            config.version
        )
    } else {
        return Ok(());
    };
    Err(DisconnectReason::Mismatch(difference))
}
