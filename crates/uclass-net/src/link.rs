//! A bad network, for tests.

/// How a [`SimulatedLink`] treats datagrams. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkConditions {
    /// The share of them that is lost, from 0 to 1.
    pub loss: f32,
    /// The share of them that arrives twice.
    pub duplication: f32,
    /// The seconds that each takes at least.
    pub latency: f32,
    /// The most seconds that one takes beyond that, which reorders them.
    pub jitter: f32,
}

impl LinkConditions {
    /// It loses a fifth, repeats a tenth, and takes 30 to 130 ms each way.
    pub const BAD: LinkConditions =
        LinkConditions { loss: 0.2, duplication: 0.1, latency: 0.03, jitter: 0.1 };
}

/// One direction of a link that loses, repeats, delays and reorders. The same seed gives the same run.
///
/// ```
/// # use uclass_net::{LinkConditions, SimulatedLink};
/// let mut link = SimulatedLink::new(LinkConditions { latency: 0.1, ..LinkConditions::default() }, 1);
/// link.send(vec![7_u8]);
/// assert!(link.advance(0.05).is_empty());
/// assert_eq!(link.advance(0.06), [[7]]);
/// ```
#[derive(Clone, Debug)]
pub struct SimulatedLink<T = Vec<u8>> {
    /// They hold for what is sent from now on.
    pub conditions: LinkConditions,
    random: u64,
    now: f64,
    /// With the time of arrival.
    under_way: Vec<(f64, T)>,
}

impl<T: Clone> SimulatedLink<T> {
    /// A link with nothing on it.
    pub fn new(conditions: LinkConditions, seed: u64) -> Self {
        SimulatedLink { conditions, random: seed, now: 0.0, under_way: Vec::new() }
    }

    /// Puts a datagram on its way, or does not.
    pub fn send(&mut self, datagram: T) {
        let LinkConditions { loss, duplication, latency, jitter } = self.conditions;
        let copies =
            if self.chance() < loss { 0 } else { 1 + usize::from(self.chance() < duplication) };
        for copy in std::iter::repeat_n(datagram, copies) {
            let delay = latency + jitter * self.chance();
            self.under_way.push((self.now + f64::from(delay), copy));
        }
    }

    /// Lets `delta` seconds pass, and returns what arrives in them.
    pub fn advance(&mut self, delta: f32) -> Vec<T> {
        self.now += f64::from(delta);
        self.under_way.sort_by(|a, b| a.0.total_cmp(&b.0));
        let arrived = self.under_way.partition_point(|&(time, _)| time <= self.now);
        self.under_way.drain(..arrived).map(|(_, datagram)| datagram).collect()
    }

    /// A number from 0 up to 1, by the SplitMix64 generator.
    fn chance(&mut self) -> f32 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }
}
