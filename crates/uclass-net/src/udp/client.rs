//! A client's end: shows its token, then passes datagrams to and from replication.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;
use std::{fmt, io};

use renetcode2::{ClientAuthentication, NetcodeClient};
use uclass_core::Objects;

use super::Token;
use super::socket::{Intake, Socket};
use crate::{Client, ClientStatus, DisconnectReason, LinkConditions};

/// How long a client waits to be let in, by the deltas of its updates.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long it waits before it also shows a spare token.
const SPARE_DELAY: Duration = Duration::from_secs(2);
/// One long frame, such as a program's first, counts for no more than this.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// A [`Client`] on a UDP socket. Dropping it tells the server that the client has left.
pub struct UdpClient {
    client: Client,
    socket: Socket,
    netcode: NetcodeClient,
    /// Runs beside `netcode` until one has an answer, since a slow server may yet take the first.
    spare: Option<NetcodeClient>,
    server_address: SocketAddr,
}

impl UdpClient {
    /// Starts to connect to the token's server. [`status`](Self::status) tells how that goes.
    ///
    /// # Errors
    ///
    /// If no socket can be opened.
    pub fn connect(token: Token, client: Client) -> io::Result<UdpClient> {
        let Token { address: server_address, netcode } = token;
        // A game on one machine stays out of the network's reach, and of firewalls' questions.
        let local: IpAddr = match server_address.ip() {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Socket::new(UdpSocket::bind((local, 0))?)?;
        let mut attempts = netcode.into_iter().map(|connect_token| {
            let authentication = ClientAuthentication::Secure { connect_token };
            NetcodeClient::new(Duration::ZERO, authentication).map_err(io::Error::other)
        });
        let netcode = attempts.next().unwrap_or(Err(io::ErrorKind::InvalidInput.into()))?;
        Ok(UdpClient {
            client,
            socket,
            netcode,
            spare: attempts.next().transpose()?,
            server_address,
        })
    }

    /// Whether the client is connecting, has joined or is disconnected, and why.
    pub fn status(&self) -> &ClientStatus {
        self.client.status()
    }

    /// The client, for its statistics.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The client, for its errors and [`Client::disconnect`].
    ///
    /// Leave its datagrams to [`update`](Self::update).
    pub fn client_mut(&mut self) -> &mut Client {
        &mut self.client
    }

    /// From now on loses, delays and duplicates the packets that this side sends.
    pub fn simulate(&mut self, conditions: LinkConditions, seed: u64) {
        self.socket.simulate(conditions, seed);
    }

    /// Reads what has arrived, runs [`Client::update`], and sends.
    ///
    /// Call it once a frame, after the world's tick. It never blocks, and reads at most 4,096
    /// packets.
    pub fn update(&mut self, objects: &mut Objects, delta: f32) {
        let mut intake = Intake::new();
        // The signature tells who has sent a packet, so its address does not matter.
        while let Some((_, packet)) = self.socket.read(&mut intake) {
            if let Some(spare) = &mut self.spare {
                spare.process_packet(&mut packet.to_vec());
            }
            if let Some(datagram) = self.netcode.process_packet(packet) {
                self.client.receive(datagram);
            }
        }
        if !self.netcode.is_connecting() {
            self.spare = None;
        } else if let Some(answered) = self.spare.take_if(|spare| !spare.is_connecting()) {
            self.netcode = answered;
        }
        let passed = Duration::try_from_secs_f32(delta).unwrap_or_default().min(LONGEST_FRAME);
        for netcode in self.spare.iter_mut().chain([&mut self.netcode]) {
            if !netcode.is_disconnected() {
                netcode.update(passed);
            }
        }
        if !self.netcode.is_connecting() {
            self.client.update(objects, delta);
        }
        // After the update, since the server's last datagram may have given a better reason.
        if !self.is_over()
            && let Some(reason) = self.lost_connection()
        {
            self.client.disconnect(reason);
        }
        self.send();
        self.socket.advance(delta);
    }

    fn is_over(&self) -> bool {
        matches!(self.status(), ClientStatus::Disconnected(_))
    }

    fn lost_connection(&self) -> Option<DisconnectReason> {
        if self.netcode.is_connecting() && self.netcode.current_time() >= PATIENCE {
            // A server says nothing to a bad token, so these causes look alike from here.
            return Some(DisconnectReason::Closed(format!(
                "no answer from {}: either no server is there, or the token is another server's, \
                 has expired or has been used",
                self.server_address
            )));
        }
        Some(match self.netcode.disconnect_reason()? {
            renetcode2::DisconnectReason::ConnectionDenied => DisconnectReason::Full,
            renetcode2::DisconnectReason::DisconnectedByServer => {
                DisconnectReason::Closed("the server has closed the connection".into())
            }
            other => DisconnectReason::Closed(other.to_string()),
        })
    }

    fn send(&mut self) {
        for datagram in self.client.take_datagrams() {
            if let Ok((_, packet)) = self.netcode.generate_payload_packet(&datagram) {
                self.socket.send(self.server_address, packet);
            }
        }
        if self.is_over() {
            return self.hang_up();
        }
        let spare = self.spare.as_mut().filter(|spare| spare.current_time() >= SPARE_DELAY);
        for netcode in [&mut self.netcode].into_iter().chain(spare) {
            if let Some((packet, _)) = netcode.generate_ping() {
                self.socket.send(self.server_address, packet);
            }
        }
    }

    fn hang_up(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((_, packet)) = self.netcode.disconnect()
        {
            self.socket.send_farewell(self.server_address, packet);
        }
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.send();
        self.hang_up();
    }
}

impl fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpClient")
            .field("server_address", &self.server_address)
            .field("client", &self.client)
            .finish_non_exhaustive()
    }
}
