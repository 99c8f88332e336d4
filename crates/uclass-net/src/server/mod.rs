//! The side that has the authority.
//!
//! A [`Scene`] follows the world once for all clients. A [`Peer`] for each client decides what that one
//! is to have, and sends it.

mod calls;
mod following;
mod grid;
mod levels;
mod peer;
mod relevancy;
mod replica;
mod scene;
mod sending;
mod views;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use peer::Peer;
use relevancy::{Judge, Rule};
use scene::Scene;
use uclass_actor::{Actor, World};
use uclass_core::{IsA, Obj, Objects};

use crate::channel::{Side, farewell, seconds};
use crate::listing::Lister;
use crate::schema::Manifest;
use crate::session::{Session, give};
use crate::{
    ClassStats, ClientId, ConnectionStats, DisconnectReason, Listing, NetError, ServerConfig,
};

/// Replicates one world to its clients.
///
/// It does no I/O and reads no clock. In each frame, pass it the datagrams that have come, tick the world,
/// call [`update`](Server::update), and send the datagrams that it has written.
pub struct Server {
    config: ServerConfig,
    scene: Scene,
    peers: BTreeMap<ClientId, Peer>,
    rule: Option<Box<Rule>>,
    datagrams: Vec<(ClientId, Vec<u8>)>,
    events: Vec<ServerEvent>,
    /// The clients whose actors are taken back in the next update.
    departed: Vec<ClientId>,
    _session: Arc<()>,
}

/// Something that a server's game may want to act on.
#[derive(Debug)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The client has passed the handshake.
    Joined(ClientId),
    /// A connection has ended, whether or not its client had joined. Its last datagrams tell it why. It
    /// owns its actors until the update after this event is taken.
    Left(ClientId, DisconnectReason),
    /// A client's call was not run. An honest client can cause this, so it keeps its connection.
    CallRefused {
        /// Who made it.
        client: ClientId,
        /// Why not.
        reason: String,
    },
    /// Something in the server's own world could not be replicated.
    Error(NetError),
}

impl Server {
    /// Starts to serve a world, which may have played for any time. Dropping the server ends that.
    ///
    /// # Errors
    /// If the world is stale or has a server or a client, or a class has an option that makes no sense.
    pub fn new(
        objects: &mut Objects,
        world: Obj<World>,
        config: ServerConfig,
    ) -> Result<Server, NetError> {
        let mut scene = Scene::new(objects, world);
        Manifest::of(objects, &mut scene.layouts);
        scene.layouts.errors.pop().map_or(Ok(()), Err)?;
        let _session = Session::start(objects, world, Side::Server)?;
        let (peers, rule, datagrams, events, departed) = Default::default();
        Ok(Server { config, scene, peers, rule, datagrams, events, departed, _session })
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn config(&self) -> &ServerConfig {
        &self.config
    }

    /// Takes a new connection of the transport. One with the same id is ended first.
    pub fn connect(&mut self, client: ClientId) {
        if self.peers.remove(&client).is_some() {
            self.events.push(ServerEvent::Left(
                client,
                DisconnectReason::Closed("it has connected again".into()),
            ));
        }
        // Nothing of the last client with this id passes to the new one.
        self.departed.push(client);
        self.datagrams.retain(|&(receiver, _)| receiver != client);
        self.peers.insert(client, Peer::new(client, &self.config));
        if self.peers.len() > self.config.max_clients {
            self.disconnect(client, DisconnectReason::Full);
        }
    }

    /// Ends a connection, if there is one with that id.
    pub fn disconnect(&mut self, client: ClientId, reason: DisconnectReason) {
        if self.peers.remove(&client).is_some() {
            self.datagrams.extend(farewell(&reason).into_iter().map(|datagram| (client, datagram)));
            self.events.push(ServerEvent::Left(client, reason));
        }
    }

    /// Takes in a datagram, which may hold any bytes. One from an id without a connection is ignored.
    pub fn receive(&mut self, client: ClientId, datagram: &[u8]) {
        if let Some(Err(reason)) = self.peers.get_mut(&client).map(|peer| peer.receive(datagram)) {
            self.disconnect(client, reason);
        }
    }

    /// Runs the clients' calls, finds what has changed, and writes the datagrams. `delta` is the seconds
    /// since the last update.
    ///
    /// # Panics
    /// If a server function does, or `objects` is not the store that the server was made with.
    pub fn update(&mut self, objects: &mut Objects, delta: f32) {
        let world = self.scene.directory.world;
        for client in std::mem::take(&mut self.departed) {
            let given = objects
                .column_mut::<Session>(world)
                .and_then(|session| session.given.remove(&client));
            given.into_iter().flatten().for_each(|actor| _ = give(objects, actor.upcast(), None));
        }
        let mut dropped = Vec::new();
        for peer in self.peers.values_mut() {
            let heard = peer.listen(
                objects,
                &mut self.scene,
                &self.config,
                seconds(delta),
                &mut self.events,
            );
            dropped.extend(heard.err().map(|reason| (peer.id, reason)));
        }
        dropped.drain(..).for_each(|(client, reason)| self.disconnect(client, reason));

        let (calls, regiven) = Session::take_requests(objects, world);
        let scene = &mut self.scene;
        scene.scan(objects, &regiven);
        let calls: Vec<_> = calls.iter().filter_map(|call| scene.encode(objects, call)).collect();
        let judge = Judge { objects, rule: self.rule.as_deref() };
        for peer in self.peers.values_mut().filter(|peer| peer.has_greeted()) {
            peer.channel.begin();
            if peer.has_joined() {
                peer.follow_up(scene);
                peer.review_news(judge, scene);
                scene
                    .news
                    .changed
                    .iter()
                    .for_each(|&(slot, priority)| peer.queue_update(slot, priority, scene.tick));
                dropped.extend(
                    peer.send_calls(judge, scene, &calls).err().map(|reason| (peer.id, reason)),
                );
                peer.follow_departures(judge, scene);
                peer.follow_arrivals(judge, scene);
            }
            peer.send(objects, scene);
            peer.channel.end();
            self.datagrams
                .extend(peer.channel.datagrams.drain(..).map(|datagram| (peer.id, datagram)));
        }
        scene.finish_update();
        self.events.extend(
            scene.layouts.errors.drain(..).chain(scene.errors.drain(..)).map(ServerEvent::Error),
        );
        dropped.into_iter().for_each(|(client, reason)| self.disconnect(client, reason));
    }

    /// Takes the datagrams to send, each of at most [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    pub fn take_datagrams(&mut self) -> Vec<(ClientId, Vec<u8>)> {
        std::mem::take(&mut self.datagrams)
    }

    /// Takes what has happened, in order. Events pile up until they are taken.
    pub fn take_events(&mut self) -> Vec<ServerEvent> {
        for event in &self.events {
            if let ServerEvent::Left(client, _) = event
                && !self.peers.contains_key(client)
            {
                self.departed.push(*client);
            }
        }
        std::mem::take(&mut self.events)
    }

    /// The clients that have joined, in the order of their ids.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.peers.values().filter(|peer| peer.has_joined()).map(|peer| peer.id)
    }

    /// Measures the client's distances from that actor. While it has none that lives, they are measured
    /// from each actor that the client has been [given](crate::NetExt::set_owning_client).
    pub fn set_viewer(&mut self, client: ClientId, viewer: Obj<impl IsA<Actor>>) {
        if let Some(peer) = self.peers.get_mut(&client) {
            peer.viewer = viewer.upcast();
        }
    }

    /// Gives one client another [budget](ServerConfig::budget).
    pub fn set_budget(&mut self, client: ClientId, bytes_per_second: Option<u32>) {
        if let Some(peer) = self.peers.get_mut(&client) {
            peer.budget = bytes_per_second;
        }
    }

    /// Has an actor be relevant to a client other than its owner only if `rule` says so too.
    ///
    /// It is asked whenever the actor changes or is called, and for 1,024 further actors in each update.
    pub fn set_relevancy(
        &mut self,
        rule: impl Fn(&Objects, Obj<Actor>, ClientId) -> bool + Send + Sync + 'static,
    ) {
        self.rule = Some(Box::new(rule));
    }

    /// Whether the client has joined, and has acknowledged all that there was for it at the last update.
    pub fn is_settled(&self, client: ClientId) -> bool {
        self.peers.get(&client).is_some_and(Peer::is_settled)
    }

    /// What the client should have once it [is settled](Server::is_settled), read from the live objects.
    pub fn listing(&self, objects: &Objects, client: ClientId) -> Listing {
        let Some(peer) = self.peers.get(&client) else { return Listing::default() };
        let (scene, judge) = (&self.scene, Judge { objects, rule: self.rule.as_deref() });
        let is_relevant = |actor: Obj<Actor>| {
            let slot = scene.members.get(&actor.upcast());
            slot.is_none_or(|&slot| {
                scene.replicas[slot].is_pristine || peer.is_relevant(judge, scene, slot)
            })
        };
        let mut lister = Lister::new(objects, &scene.directory, &is_relevant);
        for (_, replica) in scene.replicas.iter() {
            if is_relevant(replica.actor) {
                lister.add_actor(replica.actor, replica.owner == Some(client), |_, _| true);
            } else if replica.is_placed() {
                lister.add_unknown(replica.actor, "");
            }
        }
        lister.listing
    }

    /// The traffic of a connection, if there is one with that id.
    pub fn connection_stats(&self, client: ClientId) -> Option<ConnectionStats> {
        self.peers.get(&client).map(|peer| peer.channel.stats())
    }

    /// What each class and property has cost since the start, by the classes' names.
    pub fn class_stats(&self) -> Vec<ClassStats> {
        self.scene.tally.to_list()
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (world, clients) = (self.scene.directory.world, self.peers.keys());
        f.debug_struct("Server")
            .field("world", &world)
            .field("clients", &clients)
            .finish_non_exhaustive()
    }
}
