//! Keeping a client's calls within the rate that its server takes.

use std::collections::VecDeque;

use crate::DisconnectReason;
use crate::channel::{Channel, Lane};
use crate::limits::MAX_BACKLOG_BYTES;

/// The share of the server's limit that is used. The rest allows for calls that a bad link bunches up.
const SHARE: f64 = 0.75;

#[derive(Default)]
pub(super) struct Pacer {
    per_second: f64,
    /// How many calls may be sent now.
    left: f64,
    /// The reliable calls that are beyond that, and the sum of their bytes.
    waiting: VecDeque<Vec<u8>>,
    bytes: usize,
}

impl Pacer {
    pub(super) fn new(limit: u64) -> Pacer {
        let per_second = limit as f64 * SHARE;
        Pacer { per_second, left: per_second, ..Pacer::default() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(super) fn advance(
        &mut self,
        delta: f64,
        channel: &mut Channel,
    ) -> Result<(), DisconnectReason> {
        self.left = (self.left + self.per_second * delta).min(self.per_second.max(1.0));
        self.release(channel);
        if self.bytes > MAX_BACKLOG_BYTES { Err(DisconnectReason::Overwhelmed) } else { Ok(()) }
    }

    /// An unreliable call that would have to wait is dropped.
    pub(super) fn send(&mut self, message: Vec<u8>, is_reliable: bool, channel: &mut Channel) {
        if is_reliable {
            self.bytes += message.len();
            self.waiting.push_back(message);
            self.release(channel);
        } else if self.left >= 1.0 {
            self.left -= 1.0;
            channel.send_call(&message);
        }
    }

    fn release(&mut self, channel: &mut Channel) {
        while self.left >= 1.0
            && let Some(message) = self.waiting.pop_front()
        {
            (self.left, self.bytes) = (self.left - 1.0, self.bytes - message.len());
            channel.lane(Lane::Control).push(&message);
        }
    }
}
