//! Taking packets apart, and handing out their messages in order.

use super::{ACK, CALL, CLOSE, Channel, Lane, Side, UPDATES, acks};
use crate::bytes::{Decoded, Reader, malformed};
use crate::directory::NetId;
use crate::state::patch;
use crate::{DisconnectReason, MAX_DATAGRAM_BYTES};

/// How many unreliable calls can wait for a reliable message that is late.
const MAX_WAITING_CALLS: usize = 1024;

impl Channel {
    /// Takes in any bytes. A duplicate is ignored.
    pub(crate) fn receive(&mut self, datagram: &[u8]) -> Result<(), DisconnectReason> {
        self.stats.bytes_received += datagram.len() as u64;
        if datagram.len() > MAX_DATAGRAM_BYTES {
            malformed("a datagram is too long")?;
        }
        let mut reader = Reader(datagram);
        let number = reader.counter()?;
        if let [CLOSE, reason, text @ ..] = reader.0 {
            return Err(DisconnectReason::from_parts(*reason, Reader(text).text()?));
        }
        if self.arrivals.add(number) {
            while !reader.is_empty() {
                self.read_chunk(&mut reader)?;
            }
        }
        Ok(())
    }

    fn read_chunk(&mut self, reader: &mut Reader<'_>) -> Decoded {
        const ACKS: u8 = 2;
        let is_from_server = self.side == Side::Client;
        match reader.byte()? {
            lane if lane == Lane::Control as u8 || lane == Lane::Bulk as u8 && is_from_server => {
                let (number, segment) = (reader.counter()?, reader.sized()?);
                self.streams[usize::from(lane)].add(number, segment, self.side.other().window())?;
                self.acks_owed = ACKS;
            }
            ACK => {
                let ranges = acks::read(reader, self.next_packet)?;
                if let Some(newest) = ranges.last().filter(|newest| newest.end > self.acknowledged)
                {
                    (self.acknowledged, self.last_answered) = (newest.end, self.now);
                }
                for cargo in self.flight.acknowledge(&ranges, self.now) {
                    for &(lane, number) in &cargo.segments {
                        self.lanes[lane as usize].note_arrival(number);
                    }
                    self.fates.push((cargo, true));
                }
            }
            CALL => {
                let (number, after, message) =
                    (reader.counter()?, reader.counter()?, reader.sized()?);
                if self.calls.len() < MAX_WAITING_CALLS {
                    self.calls.insert(number, (after, message.into()));
                }
            }
            UPDATES if is_from_server => {
                self.updates.push((reader.counter()?, reader.rest().into()));
                self.acks_owed = ACKS;
            }
            _ => return malformed("a chunk is of no known sort"),
        }
        Ok(())
    }

    /// The next message of the control lane or unreliable call, in the order in which they were sent.
    pub(crate) fn next_message(&mut self) -> Decoded<Option<Vec<u8>>> {
        let control = &mut self.streams[Lane::Control as usize];
        while let Some(call) =
            self.calls.first_entry().filter(|call| call.get().0 <= control.messages)
        {
            let (number, (after, message)) = call.remove_entry();
            if number >= self.earliest_call.0 && after >= self.earliest_call.1 {
                (self.earliest_call.0, self.last_position) = (number + 1, after);
                return Ok(Some(message));
            }
        }
        self.last_position = control.messages + 1;
        control.take(self.side.other().max_message_bytes())
    }

    /// To be called when the last message was a call, which no earlier call may follow.
    pub(crate) fn note_call(&mut self) {
        self.earliest_call.1 = self.earliest_call.1.max(self.last_position);
    }

    /// The next message of the bulk lane, which the control lane has said is there.
    pub(crate) fn next_bulk_message(&mut self) -> Decoded<Vec<u8>> {
        let message =
            self.streams[Lane::Bulk as usize].take(self.side.other().max_message_bytes())?;
        message.map_or_else(|| malformed("a large message is missing"), Ok)
    }

    /// The ids and patches in one of [`Channel::updates`].
    pub(crate) fn split_updates(chunk: &[u8]) -> Decoded<Vec<(NetId, &[u8])>> {
        let (mut reader, mut id, mut updates) = (Reader(chunk), 0_u64, Vec::new());
        while !reader.is_empty() {
            id = id.wrapping_add_signed(reader.step()?);
            updates.push((id, patch::split(&mut reader)?));
        }
        Ok(updates)
    }
}
