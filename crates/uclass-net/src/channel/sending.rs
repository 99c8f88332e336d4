//! Filling packets.

use super::{ACK, CALL, CLOSE, Cargo, Channel, Lane, UPDATES};
use crate::bytes::{NUMBER_BYTES, Put};
use crate::directory::NetId;
use crate::limits::MAX_CHUNK_BYTES;
use crate::state::Tick;
use crate::{DisconnectReason, MAX_DATAGRAM_BYTES};

/// The most seconds between two acknowledgements, which also show that this side is still there.
const KEEP_ALIVE: f64 = 0.25;
/// The most bytes of a chunk besides its content.
const CHUNK_HEAD: usize = 3 + 2 * NUMBER_BYTES;
/// The bytes for the chunks of a packet, which come after its number.
const ROOM: usize = MAX_DATAGRAM_BYTES - NUMBER_BYTES;

/// The packet that is being filled.
#[derive(Default)]
pub(super) struct Packet {
    chunks: Vec<u8>,
    /// The chunk of updates, which comes last and so needs no length.
    updates: Vec<u8>,
    last_id: NetId,
    cargo: Cargo,
}

impl Packet {
    #[inline]
    fn len(&self) -> usize {
        self.chunks.len() + self.updates.len()
    }
}

impl Channel {
    /// The bytes that may still be sent in this update.
    #[inline]
    pub(crate) fn allowance(&self) -> f64 {
        self.allowance - self.packet.len() as f64
    }

    /// Starts an update's first packet. Acknowledgements are sent whatever the budget says.
    pub(crate) fn begin(&mut self) {
        if self.acks_owed > 0 || self.now - self.last_ack >= KEEP_ALIVE {
            (self.acks_owed, self.last_ack) = (self.acks_owed.saturating_sub(1), self.now);
            self.packet.chunks.push(ACK);
            self.arrivals.write(&mut self.packet.chunks);
        }
    }

    /// Ends an update's last packet.
    pub(crate) fn end(&mut self) {
        if self.packet.len() > 0 {
            self.flush();
        }
    }

    /// Adds an unreliable update of at most `MAX_CHUNK_BYTES`. Its fate is told under `receipt`.
    #[inline]
    pub(crate) fn send_update(&mut self, tick: Tick, id: NetId, patch: &[u8], receipt: u32) {
        self.make_room(patch.len());
        let packet = &mut self.packet;
        if packet.updates.is_empty() {
            packet.updates.push(UPDATES);
            packet.updates.number(tick);
            (packet.cargo.tick, packet.last_id) = (tick, 0);
        }
        packet.updates.step(id.wrapping_sub(packet.last_id).cast_signed());
        packet.updates.extend_from_slice(patch);
        packet.last_id = id;
        packet.cargo.updates.push(receipt);
    }

    /// Adds an unreliable call of at most `MAX_CHUNK_BYTES`, unless the budget is spent.
    pub(crate) fn send_call(&mut self, message: &[u8]) {
        if self.allowance() > 0.0 {
            self.make_room(message.len());
            let chunks = &mut self.packet.chunks;
            chunks.push(CALL);
            chunks.number(self.next_call);
            chunks.number(self.lanes[Lane::Control as usize].messages);
            chunks.sized(message);
            self.next_call += 1;
        }
    }

    /// Adds what a lane has to send, until the allowance is down to `floor`.
    pub(crate) fn send_segments(&mut self, lane: Lane, floor: f64) {
        const SHORTEST: usize = 64;
        while self.allowance() > floor {
            let room = ROOM.saturating_sub(self.packet.len() + CHUNK_HEAD);
            let room = if room < SHORTEST { MAX_CHUNK_BYTES } else { room.min(MAX_CHUNK_BYTES) };
            let room = room.min(((self.allowance() - floor) as usize).max(SHORTEST));
            let Some((number, segment)) = self.lanes[lane as usize].next(room, self.side.window())
            else {
                return;
            };
            let mut chunk = vec![lane as u8];
            chunk.number(number);
            chunk.sized(segment);
            if self.packet.len() + chunk.len() > ROOM {
                self.flush();
            }
            self.packet.chunks.append(&mut chunk);
            self.packet.cargo.segments.push((lane, number));
        }
    }

    #[inline]
    fn make_room(&mut self, content: usize) {
        if self.packet.len() + CHUNK_HEAD + content > ROOM {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let mut datagram = Vec::with_capacity(NUMBER_BYTES + self.packet.len());
        datagram.number(self.next_packet);
        datagram.append(&mut self.packet.chunks);
        datagram.append(&mut self.packet.updates);
        let cargo = std::mem::take(&mut self.packet.cargo);
        if !(cargo.segments.is_empty() && cargo.updates.is_empty()) {
            self.packet.cargo.updates.reserve(cargo.updates.len());
            self.flight.add(self.next_packet, self.now, cargo);
        }
        self.allowance -= datagram.len() as f64;
        self.stats.bytes_sent += datagram.len() as u64;
        self.stats.packets_sent += 1;
        self.next_packet += 1;
        self.datagrams.push(datagram);
    }
}

/// The datagrams that end a connection. Nobody is left to repeat them, so there are several.
pub(crate) fn farewell(reason: &DisconnectReason) -> Vec<Vec<u8>> {
    const COPIES: usize = 5;
    let (number, text) = reason.parts();
    let mut datagram = vec![0, CLOSE, number];
    datagram.text(&text[..text.floor_char_boundary(MAX_CHUNK_BYTES)]);
    vec![datagram; COPIES]
}
