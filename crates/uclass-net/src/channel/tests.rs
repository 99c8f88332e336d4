//! What no game of a test's length can reach: counters past the sizes at which others wrap around.

use super::{Channel, Lane, Side};
use crate::{LinkConditions, SimulatedLink};

#[test]
fn messages_stay_in_order_past_any_packet_number() {
    for start in [(1 << 16) - 20, (1 << 32) - 20, (1 << 61) - 20] {
        let mut ends = [Side::Server, Side::Client]
            .map(|side| Channel { next_packet: start, ..Channel::new(side) });
        let mut links = [1, 2].map(|seed| SimulatedLink::new(LinkConditions::BAD, seed));
        let mut received = Vec::new();
        for frame in 0..400_u32 {
            if frame < 100 {
                ends[0].lane(Lane::Control).push(&frame.to_le_bytes());
            }
            for side in 0..2 {
                let end = &mut ends[side];
                links[1 - side]
                    .advance(0.02)
                    .iter()
                    .for_each(|datagram: &Vec<u8>| end.receive(datagram).unwrap());
                end.advance(0.02, None, 10.0).unwrap();
                end.begin();
                end.send_segments(Lane::Control, 0.0);
                end.end();
                end.datagrams.drain(..).for_each(|datagram| links[side].send(datagram));
            }
            received.extend(std::iter::from_fn(|| ends[1].next_message().unwrap()));
        }
        assert_eq!(received, (0..100_u32).map(u32::to_le_bytes).collect::<Vec<_>>());
    }
}
