//! A reliable, ordered stream of messages, cut into numbered segments.

use std::collections::{BTreeMap, VecDeque};

use crate::bytes::{Decoded, NUMBER_BYTES, Put, Reader, malformed};

/// The sending end.
#[derive(Default)]
pub(crate) struct Outgoing {
    /// The bytes that are in no segment yet.
    unsent: VecDeque<u8>,
    /// The segments from `first` on. One that has arrived is only its length.
    segments: VecDeque<Result<usize, Vec<u8>>>,
    first: u64,
    lost: VecDeque<u64>,
    /// How many messages there have been, and how many bytes.
    pub(super) messages: u64,
    written: u64,
    /// How many bytes have arrived without a gap.
    arrived: u64,
}

impl Outgoing {
    /// Returns the position to pass to [`Outgoing::has_arrived`].
    pub(crate) fn push(&mut self, message: &[u8]) -> u64 {
        let mut head = Vec::new();
        head.number(message.len() as u64);
        self.unsent.extend(&head);
        self.unsent.extend(message);
        self.messages += 1;
        self.written += (head.len() + message.len()) as u64;
        self.written
    }

    #[inline]
    pub(crate) fn has_arrived(&self, position: u64) -> bool {
        self.arrived >= position
    }

    /// The bytes that are not known to have arrived.
    pub(crate) fn backlog(&self) -> usize {
        (self.written - self.arrived) as usize
    }

    pub(crate) fn unsent(&self) -> usize {
        self.unsent.len()
    }

    /// The next segment to send: a lost one, or else a new one of at most `room` bytes.
    pub(super) fn next(&mut self, room: usize, window: u64) -> Option<(u64, &[u8])> {
        let number = loop {
            match self.lost.pop_front() {
                Some(number) if self.segment(number).is_some() => break number,
                Some(_) => {}
                None if self.unsent.is_empty() || self.segments.len() as u64 >= window => {
                    return None;
                }
                None => {
                    self.segments
                        .push_back(Err(self.unsent.drain(..room.min(self.unsent.len())).collect()));
                    if self.unsent.is_empty() {
                        self.unsent.shrink_to(4096);
                    }
                    break self.first + self.segments.len() as u64 - 1;
                }
            }
        };
        self.segment(number).map(|bytes| (number, bytes))
    }

    fn segment(&self, number: u64) -> Option<&[u8]> {
        self.segments
            .get(number.checked_sub(self.first)? as usize)?
            .as_ref()
            .err()
            .map(Vec::as_slice)
    }

    pub(super) fn note_loss(&mut self, number: u64) {
        self.lost.push_back(number);
    }

    pub(super) fn note_arrival(&mut self, number: u64) {
        if let Some(len) = self.segment(number).map(<[u8]>::len) {
            self.segments[(number - self.first) as usize] = Ok(len);
        }
        while let Some(Ok(len)) = self.segments.pop_front_if(|segment| segment.is_ok()) {
            (self.first, self.arrived) = (self.first + 1, self.arrived + len as u64);
        }
    }
}

/// The receiving end.
#[derive(Default)]
pub(super) struct Incoming {
    next: u64,
    /// The segments that have overtaken `next`.
    early: BTreeMap<u64, Vec<u8>>,
    bytes: VecDeque<u8>,
    /// How many messages have been taken.
    pub(super) messages: u64,
}

impl Incoming {
    pub(super) fn add(&mut self, number: u64, segment: &[u8], window: u64) -> Decoded {
        if number >= self.next + window {
            return malformed("a segment is too far ahead");
        } else if number >= self.next {
            self.early.insert(number, segment.into());
        }
        while let Some(segment) = self.early.remove(&self.next) {
            self.bytes.extend(segment);
            self.next += 1;
        }
        Ok(())
    }

    /// The next message, if all of it is there.
    pub(super) fn take(&mut self, max_bytes: usize) -> Decoded<Option<Vec<u8>>> {
        let head: Vec<_> = self.bytes.iter().take(NUMBER_BYTES).copied().collect();
        if head.len() < NUMBER_BYTES && head.iter().all(|&byte| byte >= 0x80) {
            return Ok(None);
        }
        let mut reader = Reader(&head);
        let Some(len) = usize::try_from(reader.number()?).ok().filter(|&len| len <= max_bytes)
        else {
            return malformed("a message is too long");
        };
        let start = head.len() - reader.0.len();
        if self.bytes.len() - start < len {
            return Ok(None);
        }
        self.messages += 1;
        let message = self.bytes.drain(..start + len).skip(start).collect();
        if self.bytes.is_empty() {
            self.bytes.shrink_to(4096);
        }
        Ok(Some(message))
    }
}
