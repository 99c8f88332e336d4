//! A server's end: admits clients by their tokens, and passes datagrams to and from replication.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::{fmt, io};

use renetcode2::{NetcodeServer, ServerAuthentication, ServerResult, ServerSocketConfig};
use uclass_core::Objects;

use super::socket::{Intake, Socket};
use super::token::{ANY_SERVER, Invitation, PROTOCOL, wall_clock};
use crate::{ClientId, DisconnectReason, LinkConditions, Server, ServerEvent};

/// The most clients that netcode has room for.
const MAX_CLIENTS: usize = 1024;

/// A [`Server`] on a UDP socket. Dropping it tells each client that the server has closed.
pub struct UdpServer {
    server: Server,
    socket: Socket,
    netcode: NetcodeServer,
    local_address: SocketAddr,
    invitation: Invitation,
    /// Each stays until `server` has reported its end.
    connections: BTreeMap<ClientId, Connection>,
}

struct Connection {
    /// Its place among netcode's clients.
    slot: usize,
    /// A datagram has come, so the client knows that it is in. Until then it is sent none: it could
    /// not read them, and netcode repeats its welcome only while nothing else is sent.
    has_spoken: bool,
}

impl UdpServer {
    /// Listens at `address` with a new key. With port 0 the system chooses a port.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound, or the server's `max_clients` is above 1,024.
    ///
    /// # Panics
    ///
    /// If the operating system gives no random numbers.
    pub fn bind(address: impl ToSocketAddrs, server: Server) -> io::Result<UdpServer> {
        let max_clients = server.config().max_clients;
        if max_clients > MAX_CLIENTS {
            let message = format!("`max_clients` is {max_clients}, and UDP allows {MAX_CLIENTS}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let socket = UdpSocket::bind(address)?;
        let local_address = socket.local_addr()?;
        let key = renetcode2::generate_random_bytes();
        let netcode = NetcodeServer::new(renetcode2::ServerConfig {
            current_time: wall_clock(),
            // This is for refusing the tokens of an earlier run, which a new key does already.
            max_token_lifetime: 0,
            max_clients,
            protocol_id: PROTOCOL,
            sockets: vec![ServerSocketConfig::new(vec![ANY_SERVER])],
            authentication: ServerAuthentication::Secure { private_key: key },
        });
        Ok(UdpServer {
            server,
            socket: Socket::new(socket)?,
            netcode,
            local_address,
            invitation: Invitation { address: reachable(local_address), key },
            connections: BTreeMap::new(),
        })
    }

    /// The address that the socket is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }

    /// What lets clients in. Its address is the socket's, or loopback if that is `0.0.0.0` or `::`.
    pub fn invitation(&self) -> Invitation {
        self.invitation.clone()
    }

    /// The server, for its clients and statistics.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The server, for relevancy, budgets and [`Server::disconnect`].
    ///
    /// Leave its datagrams and events to [`update`](Self::update).
    pub fn server_mut(&mut self) -> &mut Server {
        &mut self.server
    }

    /// From now on loses, delays and duplicates the packets that this side sends.
    pub fn simulate(&mut self, conditions: LinkConditions, seed: u64) {
        self.socket.simulate(conditions, seed);
    }

    /// Reads what has arrived, runs [`Server::update`], sends, and returns the server's events.
    ///
    /// Call it once a frame, after the world's tick. It never blocks, and reads at most 4,096
    /// packets.
    pub fn update(&mut self, objects: &mut Objects, delta: f32) -> Vec<ServerEvent> {
        self.netcode.update(wall_clock().saturating_sub(self.netcode.current_time()));
        let mut intake = Intake::new();
        while let Some((from, packet)) = self.socket.read(&mut intake) {
            self.receive(from, packet);
        }
        self.server.update(objects, delta);
        let events = self.send();
        self.socket.advance(delta);
        events
    }

    fn receive(&mut self, from: SocketAddr, packet: &mut [u8]) {
        match self.netcode.process_packet(0, from, packet) {
            ServerResult::Payload { client_id, payload } => {
                if let Some(connection) = self.connections.get_mut(&ClientId(client_id)) {
                    connection.has_spoken = true;
                    self.server.receive(ClientId(client_id), payload);
                }
            }
            ServerResult::ConnectionAccepted { payload, .. }
            | ServerResult::ConnectionDenied { payload: Some(payload), .. }
            | ServerResult::PacketToSend { payload, .. } => self.socket.send(from, payload),
            ServerResult::ClientConnected { client_id, payload, .. } => {
                self.socket.send(from, payload);
                self.admit(ClientId(client_id));
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                let reason = DisconnectReason::Closed("the client has left".into());
                self.server.disconnect(ClientId(client_id), reason);
            }
            ServerResult::ConnectionDenied { payload: None, .. }
            | ServerResult::Error { .. }
            | ServerResult::None => {}
        }
    }

    fn admit(&mut self, client: ClientId) {
        let slot = self.netcode.clients_id_iter_with_slots().find(|&(_, id)| id == client.0);
        match slot {
            // Otherwise its last connection has ended in this very update, and what the server
            // still has to say to that one must not reach this one.
            Some((slot, _)) if !self.connections.contains_key(&client) => {
                self.connections.insert(client, Connection { slot, has_spoken: false });
                self.server.connect(client);
            }
            _ => self.hang_up(client),
        }
    }

    fn send(&mut self) -> Vec<ServerEvent> {
        for (client, datagram) in self.server.take_datagrams() {
            if let Some(&Connection { slot, has_spoken: true }) = self.connections.get(&client)
                && let Ok((_, to, packet)) =
                    self.netcode.generate_payload_packet(slot, client.0, &datagram)
            {
                self.socket.send(to, packet);
            }
        }
        let events = self.server.take_events();
        for event in &events {
            if let ServerEvent::Left(client, _) = event {
                self.connections.remove(client);
                self.hang_up(*client);
            }
        }
        // A client that has missed its welcome waits for one of these.
        for (client, &Connection { slot, .. }) in &self.connections {
            if let ServerResult::PacketToSend { addr, payload, .. } =
                self.netcode.generate_client_ping(slot, client.0)
            {
                self.socket.send(addr, payload);
            }
        }
        events
    }

    fn hang_up(&mut self, client: ClientId) {
        if let ServerResult::ClientDisconnected { addr, payload: Some(packet), .. } =
            self.netcode.disconnect(client.0)
        {
            self.socket.send_farewell(addr, packet);
        }
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        self.send();
        while let Some((client, _)) = self.connections.pop_first() {
            self.hang_up(client);
        }
    }
}

impl fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpServer")
            .field("local_address", &self.local_address)
            .field("server", &self.server)
            .finish_non_exhaustive()
    }
}

/// An address at which a client on this machine reaches a socket that is bound to `bound`.
fn reachable(bound: SocketAddr) -> SocketAddr {
    match bound {
        _ if !bound.ip().is_unspecified() => bound,
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
    }
}
