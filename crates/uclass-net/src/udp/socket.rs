//! A socket that never blocks, reads a bounded amount, and passes on only what netcode can take.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use renetcode2::{NETCODE_MAX_PACKET_BYTES, PacketType};
use socket2::SockRef;

use crate::{LinkConditions, SimulatedLink};

/// The most packets that one update reads. The rest wait with the operating system.
const READS_PER_UPDATE: usize = 4096;
/// The most requests to connect among those, which cost more to check. The rest are dropped.
const REQUESTS_PER_UPDATE: usize = 256;
/// Asked of the operating system, since the usual buffers overflow in one busy frame.
const BUFFER_BYTES: usize = 4 << 20;
/// Nobody acknowledges the packet that ends a connection, so it is sent several times.
const FAREWELL_COPIES: usize = 3;

pub(super) struct Socket {
    socket: UdpSocket,
    /// What outgoing packets pass through first, when a bad network is simulated.
    link: Option<SimulatedLink<(SocketAddr, Vec<u8>)>>,
}

impl Socket {
    pub(super) fn new(socket: UdpSocket) -> io::Result<Socket> {
        socket.set_nonblocking(true)?;
        // A system that refuses keeps its smaller buffers, which only lose more in a burst.
        _ = SockRef::from(&socket).set_recv_buffer_size(BUFFER_BYTES);
        _ = SockRef::from(&socket).set_send_buffer_size(BUFFER_BYTES);
        Ok(Socket { socket, link: None })
    }

    pub(super) fn simulate(&mut self, conditions: LinkConditions, seed: u64) {
        self.link = Some(SimulatedLink::new(conditions, seed));
    }

    /// The next well-formed packet, until none is waiting or the update has read its share.
    pub(super) fn read<'a>(&self, intake: &'a mut Intake) -> Option<(SocketAddr, &'a mut [u8])> {
        loop {
            intake.reads_left = intake.reads_left.checked_sub(1)?;
            match self.socket.recv_from(&mut intake.buffer) {
                Ok((length, from)) if intake.admits(length) => {
                    return Some((from, &mut intake.buffer[..length]));
                }
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                // Windows reports here that a packet was too long, or that one of ours bounced.
                Err(error) => tracing::trace!("cannot read a packet: {error}"),
            }
        }
    }

    pub(super) fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        match &mut self.link {
            Some(link) => link.send((to, packet.to_vec())),
            None => self.send_now(to, packet),
        }
    }

    /// Sends a connection's last packet.
    pub(super) fn send_farewell(&mut self, to: SocketAddr, packet: &[u8]) {
        (0..FAREWELL_COPIES).for_each(|_| self.send(to, packet));
    }

    /// Lets `delta` seconds pass on a simulated link.
    pub(super) fn advance(&mut self, delta: f32) {
        for (to, packet) in self.link.as_mut().map(|link| link.advance(delta)).unwrap_or_default() {
            self.send_now(to, &packet);
        }
    }

    /// A packet that the system refuses is lost, as any may be.
    fn send_now(&self, to: SocketAddr, packet: &[u8]) {
        if let Err(error) = self.socket.send_to(packet, to) {
            tracing::debug!("cannot send a packet to {to}: {error}");
        }
    }
}

/// Sends what still waits in a simulated link, such as the farewells.
impl Drop for Socket {
    fn drop(&mut self) {
        const LONGER_THAN_ANY_DELAY: f32 = 3600.0;
        self.advance(LONGER_THAN_ANY_DELAY);
    }
}

/// What one update may still read, and the space for one packet.
pub(super) struct Intake {
    reads_left: usize,
    requests_left: usize,
    buffer: [u8; NETCODE_MAX_PACKET_BYTES],
}

impl Intake {
    pub(super) fn new() -> Intake {
        Intake {
            reads_left: READS_PER_UPDATE,
            requests_left: REQUESTS_PER_UPDATE,
            buffer: [0; NETCODE_MAX_PACKET_BYTES],
        }
    }

    /// Whether the packet in the buffer goes on to netcode.
    ///
    /// A packet is a byte with its kind and the length of its number, that number, the content, and
    /// a signature. Netcode uses the first two before it checks the last, and panics if the number
    /// is too long, leaves no room for the signature, or overflows.
    fn admits(&mut self, length: usize) -> bool {
        const SIGNATURE_BYTES: usize = 16;
        let Some((prefix, rest)) = self.buffer[..length].split_first() else { return false };
        if prefix & 0xf == PacketType::ConnectionRequest as u8 {
            let has_room = self.requests_left > 0;
            self.requests_left -= usize::from(has_room);
            return has_room;
        }
        let number_bytes = usize::from(prefix >> 4);
        rest.len() >= number_bytes + SIGNATURE_BYTES
            && (number_bytes < 8 || number_bytes == 8 && rest[7] != u8::MAX)
    }
}

#[cfg(test)]
mod tests {
    use std::iter;
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_update_reads_its_share_and_leaves_the_rest_for_the_next() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        // Blocking, so that the test does not depend on how soon a packet arrives.
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut socket = Socket { socket, link: None };
        let numbered = |number| [&[0x15, number][..], &[0; 16]].concat();
        for packet in [numbered(1), vec![0xff], numbered(2), numbered(3), numbered(4)] {
            socket.send(address, &packet);
        }
        let numbers_read = |reads_left| {
            let mut intake = Intake { reads_left, ..Intake::new() };
            Vec::from_iter(iter::from_fn(|| socket.read(&mut intake).map(|(_, packet)| packet[1])))
        };
        assert_eq!(numbers_read(3), [1, 2], "garbage counts against the limit");
        assert_eq!(numbers_read(2), [3, 4]);
    }

    #[test]
    fn requests_to_connect_cannot_crowd_out_those_who_are_connected() {
        let mut intake = Intake::new();
        let admitted = (0..READS_PER_UPDATE).filter(|_| intake.admits(1078)).count();
        assert_eq!(admitted, REQUESTS_PER_UPDATE);
        intake.buffer[0] = PacketType::Payload as u8;
        assert!(intake.admits(100));
    }
}
