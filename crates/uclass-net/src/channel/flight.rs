//! The packets that are on their way, and finding out what has become of each.

use std::collections::VecDeque;
use std::ops::Range;

use super::Lane;
use crate::state::Tick;

const LONGEST_ROUND_TRIP: f64 = 5.0;

/// What a packet has in it that its sender must follow up.
#[derive(Default)]
pub(crate) struct Cargo {
    pub(super) segments: Vec<(Lane, u64)>,
    /// The tick of its updates, and the sender's own number for each actor that they are of.
    pub(crate) tick: Tick,
    pub(crate) updates: Vec<u32>,
}

struct Sent {
    number: u64,
    time: f64,
    cargo: Cargo,
}

#[derive(Default)]
pub(super) struct Flight {
    sent: VecDeque<Sent>,
    /// The numbers and times of some packets that were given up. If they arrive after all, the link has slowed.
    doubtful: Vec<(u64, f64)>,
    /// The mean round trip and its deviation, once one has been measured.
    pub(super) round_trip: Option<(f64, f64)>,
}

impl Flight {
    pub(super) fn add(&mut self, number: u64, time: f64, cargo: Cargo) {
        self.sent.push_back(Sent { number, time, cargo });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sent.is_empty()
    }

    /// Takes out the packets that have those numbers.
    pub(super) fn acknowledge(&mut self, ranges: &[Range<u64>], now: f64) -> Vec<Cargo> {
        let end = ranges.last().map_or(0, |range| range.end);
        let covers = |number: u64| {
            ranges
                .get(ranges.partition_point(|range| range.end <= number))
                .is_some_and(|range| range.start <= number)
        };
        let (mut arrived, mut newest) = (Vec::new(), None);
        self.sent.retain_mut(|sent| {
            let has_arrived = sent.number < end && covers(sent.number);
            if has_arrived {
                arrived.push(std::mem::take(&mut sent.cargo));
                newest = Some(now - sent.time);
            }
            !has_arrived
        });
        // An acknowledgement repeats earlier ones, so only its newest packet tells the round trip.
        let late = self.doubtful.extract_if(.., |&mut (number, _)| covers(number)).last();
        if let Some(sample) = newest.or(late.map(|(_, time)| now - time)) {
            let (mean, deviation) = self.round_trip.unwrap_or((sample, sample / 2.0));
            let error = sample - mean;
            self.round_trip =
                Some((mean + error / 8.0, deviation + (error.abs() - deviation) / 4.0));
        }
        arrived
    }

    /// Takes out a packet that is overdue.
    pub(super) fn take_lost(&mut self, now: f64) -> Option<Cargo> {
        // The peer answers only when it next updates, for which there is a margin.
        let patience =
            self.round_trip.map_or(0.25, |(mean, deviation)| mean + 4.0 * deviation + 0.05);
        let lost = self.sent.pop_front_if(|sent| now - sent.time > patience)?;
        self.doubtful.retain(|&(_, time)| now - time < LONGEST_ROUND_TRIP);
        // One for each update is enough.
        if self.doubtful.last().is_none_or(|&(_, time)| time < lost.time) {
            self.doubtful.push((lost.number, lost.time));
        }
        Some(lost.cargo)
    }
}
