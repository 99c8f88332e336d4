//! One end of a connection: packets, acknowledgements, reliable messages and time-outs.
//!
//! It knows nothing of objects. All its numbers have 64 bits and are sent in as few bytes as they need,
//! so none wraps around.

mod acks;
mod flight;
mod receiving;
mod sending;
mod stream;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use acks::Arrivals;
pub(crate) use flight::Cargo;
use flight::Flight;
use sending::Packet;
pub(crate) use sending::farewell;
use stream::{Incoming, Outgoing};

use crate::limits::MAX_BACKLOG_BYTES;
use crate::state::Tick;
use crate::{ConnectionStats, DisconnectReason, MAX_CALL_BYTES};

/// The first byte of each chunk of a packet. Those of segments are the numbers of their lanes.
const ACK: u8 = 2;
const CALL: u8 = 3;
const UPDATES: u8 = 4;
const CLOSE: u8 = 5;

/// One of the two reliable streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Control,
    /// For large messages, which would hold up all that came after them.
    Bulk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Server,
    Client,
}

impl Side {
    fn other(self) -> Side {
        if self == Side::Server { Side::Client } else { Side::Server }
    }

    /// How many segments this side may send past one that has not arrived.
    fn window(self) -> u64 {
        if self == Side::Server { 4096 } else { 128 }
    }

    fn max_message_bytes(self) -> usize {
        if self == Side::Server { 256 << 20 } else { MAX_CALL_BYTES }
    }
}

pub(crate) struct Channel {
    side: Side,
    /// The sum of the seconds that it has been told of.
    now: f64,
    stats: ConnectionStats,

    lanes: [Outgoing; 2],
    packet: Packet,
    next_packet: u64,
    next_call: u64,
    flight: Flight,
    /// The bytes that the budget has left. It is negative after a packet that did not quite fit.
    allowance: f64,
    last_ack: f64,
    /// When `acknowledged` last grew. Signs of life are acknowledged too, so it does while both ways work.
    last_answered: f64,
    /// One more than the greatest number that has been acknowledged.
    acknowledged: u64,
    pub(crate) datagrams: Vec<Vec<u8>>,
    /// The packets with updates whose fate has been found out, and whether each has arrived.
    pub(crate) fates: Vec<(Cargo, bool)>,

    streams: [Incoming; 2],
    arrivals: Arrivals,
    acks_owed: u8,
    /// Unreliable calls by their numbers, each with the count of reliable messages that go before it.
    calls: BTreeMap<u64, (u64, Vec<u8>)>,
    /// An unreliable call with a smaller number or count than these has been overtaken.
    earliest_call: (u64, u64),
    /// How many reliable messages there had been with the last message that was handed out.
    last_position: u64,
    pub(crate) updates: Vec<(Tick, Vec<u8>)>,
}

impl Channel {
    pub(crate) fn new(side: Side) -> Channel {
        Channel {
            side,
            now: 0.0,
            stats: ConnectionStats::default(),
            lanes: Default::default(),
            packet: Packet::default(),
            next_packet: 0,
            next_call: 0,
            flight: Flight::default(),
            allowance: 0.0,
            last_ack: 0.0,
            last_answered: 0.0,
            acknowledged: 0,
            datagrams: Vec::new(),
            fates: Vec::new(),
            streams: Default::default(),
            arrivals: Arrivals::default(),
            acks_owed: 0,
            calls: BTreeMap::new(),
            earliest_call: (0, 0),
            last_position: 0,
            updates: Vec::new(),
        }
    }

    /// Lets time pass, which adds to the budget and finds lost packets.
    pub(crate) fn advance(
        &mut self,
        delta: f64,
        budget: Option<u32>,
        timeout: f32,
    ) -> Result<(), DisconnectReason> {
        if self.now - self.last_answered > timeout.into() {
            return Err(DisconnectReason::TimedOut);
        } else if self.lanes[Lane::Control as usize].backlog() > MAX_BACKLOG_BYTES {
            return Err(DisconnectReason::Overwhelmed);
        }
        while let Some(cargo) = self.flight.take_lost(self.now) {
            self.stats.packets_lost += 1;
            cargo
                .segments
                .iter()
                .for_each(|&(lane, number)| self.lanes[lane as usize].note_loss(number));
            self.fates.push((cargo, false));
        }
        // A long frame here is no silence of the peer's, and is not made up for with a burst.
        let delta = delta.min(f64::from(timeout) / 4.0);
        self.now += delta;
        // What was not spent is not saved up, or a burst would follow each quiet time.
        self.allowance = budget
            .map_or(f64::INFINITY, |budget| self.allowance.min(0.0) + f64::from(budget) * delta);
        Ok(())
    }

    pub(crate) fn age(&self) -> f64 {
        self.now
    }

    #[inline]
    pub(crate) fn lane(&mut self, lane: Lane) -> &mut Outgoing {
        &mut self.lanes[lane as usize]
    }

    /// Whether all that was to be sent has been acknowledged.
    pub(crate) fn is_settled(&self) -> bool {
        self.flight.is_empty()
            && self.fates.is_empty()
            && self.lanes.iter().all(|lane| lane.backlog() == 0)
    }

    pub(crate) fn stats(&self) -> ConnectionStats {
        let round_trip = self.flight.round_trip.map_or(0.0, |(mean, _)| mean as f32);
        ConnectionStats { round_trip, ..self.stats }
    }
}

/// The seconds that a caller has given, or none if they make no sense.
pub(crate) fn seconds(delta: f32) -> f64 {
    if delta.is_finite() { f64::from(delta.max(0.0)) } else { 0.0 }
}
