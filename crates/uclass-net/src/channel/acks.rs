//! Which packets have arrived, and telling their sender so.

use std::ops::Range;

use crate::bytes::{Decoded, Put, Reader, malformed};

/// Older ranges are forgotten, and a packet from before them counts as a duplicate.
const MAX_RANGES: usize = 256;
/// How many acknowledgements a range is in after it has grown, since some of them get lost.
const REPEATS: u8 = 4;
const MAX_ACK_BYTES: usize = 400;

/// The numbers of the packets that have arrived.
#[derive(Default)]
pub(super) struct Arrivals {
    /// In order, each with the number of acknowledgements that it is still to be in.
    ranges: Vec<(Range<u64>, u8)>,
    floor: u64,
}

impl Arrivals {
    /// Tells whether the packet is new.
    pub(super) fn add(&mut self, number: u64) -> bool {
        let at = self.ranges.partition_point(|(range, _)| range.end <= number);
        if number < self.floor
            || self.ranges.get(at).is_some_and(|(range, _)| range.contains(&number))
        {
            return false;
        }
        let (mut joined, mut replaced) = (number..number + 1, at..at);
        if at > 0 && self.ranges[at - 1].0.end == number {
            (joined.start, replaced.start) = (self.ranges[at - 1].0.start, at - 1);
        }
        if let Some((next, _)) = self.ranges.get(at).filter(|(next, _)| next.start == number + 1) {
            (joined.end, replaced.end) = (next.end, at + 1);
        }
        self.ranges.splice(replaced, [(joined, REPEATS)]);
        if self.ranges.len() > MAX_RANGES {
            self.floor = self.ranges.remove(0).0.end;
        }
        true
    }

    pub(super) fn write(&mut self, out: &mut Vec<u8>) {
        let (mut bytes, mut last) = (Vec::new(), 0);
        for (range, repeats) in self.ranges.iter_mut().filter(|(_, repeats)| *repeats > 0) {
            bytes.number(range.start - last);
            bytes.number(range.end - range.start);
            (last, *repeats) = (range.end, *repeats - 1);
            if bytes.len() > MAX_ACK_BYTES {
                break;
            }
        }
        out.sized(&bytes);
    }
}

/// The ranges of an acknowledgement, in order. `sent` is how many packets there have been.
pub(super) fn read(reader: &mut Reader<'_>, sent: u64) -> Decoded<Vec<Range<u64>>> {
    let (mut reader, mut ranges, mut last) = (Reader(reader.sized()?), Vec::new(), 0);
    while !reader.is_empty() {
        let start = last + reader.counter()?;
        last = start + reader.counter()?;
        if last > sent {
            return malformed("it acknowledges a packet that was never sent");
        }
        ranges.push(start..last);
    }
    Ok(ranges)
}
