//! The side that follows.
//!
//! A [`Mirror`] applies each patch to a tree of what the server has said, and settles the objects from
//! those trees. So the server's last word on an actor is always at hand, whatever has been written since.

mod levels;
mod mirror;
mod pacing;
mod panics;
mod parts;
mod settling;
mod smoothing;

use std::fmt;
use std::sync::Arc;

use mirror::Mirror;
use pacing::Pacer;
use uclass_actor::prelude::*;
use uclass_core::{Obj, Objects};

use crate::bytes::malformed;
use crate::calls::decode_arguments;
use crate::channel::{Channel, Lane, Side, farewell, seconds};
use crate::directory::{Reference, descend};
use crate::limits::CLIENT_BUDGET;
use crate::listing::Lister;
use crate::messages::{Call, PROTOCOL, ToClient, ToServer};
use crate::schema::{Manifest, Target};
use crate::session::{Given, Session, run_here};
use crate::state::Restore;
use crate::{ClientConfig, ClientId, ConnectionStats, DisconnectReason, Listing, NetError};

/// How many errors are kept until they are taken.
const MAX_ERRORS: usize = 1024;

/// Makes one world follow a server's.
///
/// It does no I/O and reads no clock. In each frame, pass it the datagrams that have come, tick the world,
/// call [`update`](Client::update), and send the datagrams that it has written.
pub struct Client {
    timeout: f32,
    status: ClientStatus,
    channel: Channel,
    pacer: Pacer,
    mirror: Mirror,
    _session: Arc<()>,
}

/// How far a [`Client`] has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientStatus {
    /// The handshake is not over.
    Connecting,
    /// The server has let it in, and knows it by that id.
    Joined(ClientId),
    /// The connection is over. The world stays as it was.
    Disconnected(DisconnectReason),
}

impl Client {
    /// Starts to join a server. The world should be playing. It gets the server's levels from the store's
    /// own files, and loses any replicated actors that it has.
    ///
    /// # Errors
    /// If the world is stale or has a server or a client, or a class has an option that makes no sense.
    ///
    /// # Panics
    /// If a hook of one of those actors does.
    pub fn new(
        objects: &mut Objects,
        world: Obj<World>,
        config: ClientConfig,
    ) -> Result<Client, NetError> {
        let mut mirror = Mirror::new(objects, world);
        let manifest = Manifest::of(objects, &mut mirror.layouts).fingerprint();
        mirror.layouts.errors.pop().map_or(Ok(()), Err)?;
        let _session = Session::start(objects, world, Side::Client)?;
        world
            .actors::<Actor>(objects)
            .for_each(|actor| mirror.remove_stand_in(objects, actor.upcast()));
        mirror.panic.resume();
        let (status, channel) = (ClientStatus::Connecting, Channel::new(Side::Client));
        let mut client = Client {
            timeout: config.timeout,
            status,
            channel,
            pacer: Pacer::default(),
            mirror,
            _session,
        };
        client.tell(&ToServer::Hello { protocol: PROTOCOL, version: &config.version, manifest });
        Ok(client)
    }

    /// Takes in a datagram from the server, which may hold any bytes.
    pub fn receive(&mut self, datagram: &[u8]) {
        if !self.is_over()
            && let Err(reason) = self.channel.receive(datagram)
        {
            self.disconnect(reason);
        }
    }

    /// Applies what has arrived, which runs hooks, notifies and calls, and writes the datagrams. `delta`
    /// is the seconds since the last update.
    ///
    /// # Panics
    /// If one of those does, once the update is complete. Also if `objects` is not the store that the client was made with.
    pub fn update(&mut self, objects: &mut Objects, delta: f32) {
        if self.is_over() {
            self.mirror.ignore_local_changes(objects);
            Session::take_requests(objects, self.mirror.directory.world);
        } else if let Err(reason) = self.follow(objects, seconds(delta)) {
            self.disconnect(reason);
        }
        self.mirror.errors.append(&mut self.mirror.layouts.errors);
        self.mirror.errors.truncate(MAX_ERRORS);
        self.mirror.panic.resume();
    }

    /// Takes the datagrams to send, each of at most [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    pub fn take_datagrams(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.channel.datagrams)
    }

    /// Takes the faults that have not ended the connection. Only the first 1,024 are kept.
    pub fn take_errors(&mut self) -> Vec<NetError> {
        std::mem::take(&mut self.mirror.errors)
    }

    /// How far it has come.
    pub fn status(&self) -> &ClientStatus {
        &self.status
    }

    /// Whether it has joined, and the server has acknowledged all its reliable calls as of the last update.
    pub fn is_settled(&self) -> bool {
        matches!(self.status, ClientStatus::Joined(_))
            && self.pacer.is_idle()
            && self.channel.is_settled()
    }

    /// Ends the connection, unless it is over. The last datagrams tell the server why.
    pub fn disconnect(&mut self, reason: DisconnectReason) {
        if !self.is_over() {
            self.channel.datagrams.extend(farewell(&reason));
            (self.status, self.mirror.veto) = (ClientStatus::Disconnected(reason), None);
        }
    }

    /// Its replicated state, read from the live objects, to compare with
    /// [the server's](crate::Server::listing). A smoothed transform differs until it has glided to its end.
    pub fn listing(&self, objects: &Objects) -> Listing {
        let mirror = &self.mirror;
        let mut lister = Lister::new(objects, &mirror.directory, &|_| true);
        for actor in mirror.directory.world.actors::<Actor>(objects) {
            let is_owner = objects.column::<Given>(actor).is_some();
            let Some(proxy) = mirror.proxies.get(&actor) else {
                lister.add_stray(actor);
                continue;
            };
            lister.add_actor(actor, is_owner, |object, layout| {
                layout.is_marked() || mirror.members.contains_key(&object)
            });
            let absent = proxy.parts.iter().filter(|(_, part)| part.object.is_null());
            absent.for_each(|(path, _)| lister.add_unknown(actor, path));
        }
        lister.listing
    }

    /// The traffic so far.
    pub fn connection_stats(&self) -> ConnectionStats {
        self.channel.stats()
    }

    fn is_over(&self) -> bool {
        matches!(self.status, ClientStatus::Disconnected(_))
    }

    fn tell(&mut self, message: &ToServer<'_>) {
        self.channel.lane(Lane::Control).push(&message.to_bytes());
    }

    fn follow(&mut self, objects: &mut Objects, delta: f64) -> Result<(), DisconnectReason> {
        self.channel.advance(delta, Some(CLIENT_BUDGET), self.timeout)?;
        self.channel.fates.clear();
        self.channel.begin();
        self.pacer.advance(delta, &mut self.channel)?;
        // Before the server's news, which may take away an actor that was called.
        self.send_calls(objects);
        for (tick, chunk) in std::mem::take(&mut self.channel.updates) {
            Channel::split_updates(&chunk)?
                .into_iter()
                .try_for_each(|(id, patch)| self.mirror.update(id, tick, patch))?;
        }
        while let Some(message) = self.channel.next_message()? {
            self.obey(objects, ToClient::read(&message)?)?;
        }
        self.mirror.settle(objects)?;
        for (level, is_as_expected) in self.mirror.load_levels(objects)? {
            self.tell(&ToServer::Loaded { level, is_as_expected });
        }
        self.mirror.review_local_changes(objects);
        self.mirror.settle(objects)?;
        self.mirror.glide(objects, delta as f32);
        self.send_calls(objects);
        self.channel.send_segments(Lane::Control, 0.0);
        self.channel.end();
        Ok(())
    }

    fn obey(
        &mut self,
        objects: &mut Objects,
        message: ToClient<'_>,
    ) -> Result<(), DisconnectReason> {
        let mirror = &mut self.mirror;
        let ClientStatus::Joined(id) = self.status else {
            match message {
                ToClient::Welcome { client, calls_per_second } => {
                    self.status = ClientStatus::Joined(ClientId(client));
                    self.pacer = Pacer::new(calls_per_second);
                }
                ToClient::Manifest(bytes) => {
                    Manifest::read(bytes)?
                        .check(objects, &mut mirror.layouts)
                        .map_err(DisconnectReason::Mismatch)?;
                    self.tell(&ToServer::Agreed);
                }
                _ => malformed("a message is out of turn")?,
            }
            return Ok(());
        };
        // State piles up, so that actors which come together start with their references to each other.
        if !matches!(
            message,
            ToClient::Archetype { .. }
                | ToClient::Spawn(_)
                | ToClient::Update { .. }
                | ToClient::Bulk { .. }
        ) {
            mirror.settle(objects)?;
        }
        match message {
            ToClient::Welcome { .. } | ToClient::Manifest(_) => {
                malformed("a message is out of turn")?
            }
            ToClient::Open(level, source) => mirror.open_level(objects, level, source)?,
            ToClient::Enter { level, is_persistent } => {
                mirror.enter_level(objects, level, is_persistent)?
            }
            ToClient::Close(level) => mirror.close_level(objects, level),
            ToClient::Travel(kept) => mirror.travel(objects, &kept),
            ToClient::Archetype { number, origin, tree } => {
                mirror.add_archetype(objects, number, origin, tree)?
            }
            ToClient::Spawn(spawn) => mirror.spawn(objects, &spawn, id)?,
            ToClient::Update { id, tick, patch } => mirror.update(id, tick, patch)?,
            ToClient::Move { id, level } => {
                if let Some((actor, level)) =
                    mirror.directory.actor(id).zip(mirror.directory.level(level))
                {
                    mirror.move_actor(objects, actor, level);
                }
            }
            ToClient::Despawn(id) => {
                _ = mirror.directory.actor(id).map(|actor| mirror.destroy(objects, actor))
            }
            ToClient::Release(id) => {
                _ = mirror.directory.actor(id).map(|actor| mirror.release(objects, actor))
            }
            ToClient::Away { level, name } => {
                _ = mirror.directory.placed(level, name).map(|actor| mirror.release(objects, actor))
            }
            ToClient::Gone { level, name } => {
                _ = mirror.directory.placed(level, name).map(|actor| mirror.destroy(objects, actor))
            }
            ToClient::Bulk { is_wanted } => {
                match ToClient::read(&self.channel.next_bulk_message()?)? {
                    message @ (ToClient::Spawn(_) | ToClient::Update { .. }) if is_wanted => {
                        self.obey(objects, message)?
                    }
                    _ => {}
                }
            }
            ToClient::Call(call) => {
                self.channel.note_call();
                self.run_call(objects, &call)?;
            }
        }
        Ok(())
    }

    /// A call of an object that is not here, such as one that only a server's store has, is dropped.
    fn run_call(&mut self, objects: &mut Objects, call: &Call<'_>) -> Result<(), DisconnectReason> {
        let mirror = &mut self.mirror;
        let object =
            mirror.directory.actor(call.actor).and_then(|actor| descend(objects, actor, call.path));
        let Some((object, layout)) =
            object.and_then(|object| Some((object, mirror.layouts.of(objects, object)?)))
        else {
            return Ok(());
        };
        let function =
            usize::try_from(call.function).ok().and_then(|number| layout.functions.get(number));
        let Some(function) = function.filter(|function| function.remote.target != Target::Server)
        else {
            return Ok(malformed("a call is of no client function")?);
        };
        let find = &mut |objects: &mut Objects, reference: &Reference| {
            mirror.find(objects, reference, Obj::null())
        };
        let arguments = decode_arguments(
            call.arguments,
            &function.parameters,
            &mut Restore::from_server(objects, None, find),
        )?;
        if let Some(Err(error)) =
            mirror.panic.catch(|| run_here(objects, object, &function.name, &arguments))
        {
            let object = objects.path(object).unwrap_or_default();
            mirror.errors.push(NetError::Call {
                object,
                function: function.name.clone(),
                reason: error.to_string(),
            });
        }
        Ok(())
    }

    fn send_calls(&mut self, objects: &mut Objects) {
        let Mirror { directory, errors, .. } = &mut self.mirror;
        for call in Session::take_requests(objects, directory.world).0 {
            let encoded = match directory.id_of(call.actor).filter(|_| call.owner.is_some()) {
                Some(actor) => {
                    call.encode(objects, directory, actor, |call| ToServer::Call(call).to_bytes())
                }
                None => Err(call.error(objects, "this client does not own it".into())),
            };
            match encoded {
                Ok((message, _)) => {
                    self.pacer.send(message, call.remote.is_reliable, &mut self.channel)
                }
                Err(error) => errors.push(error),
            }
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("world", &self.mirror.directory.world)
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
