//! The choices within one step, all drawn from its seed.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        let spread = u128::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        Dice(TestRng::from_seed(RngAlgorithm::XorShift, &spread.to_le_bytes()))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u32() >> 8) as usize % bound
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.below(choices.len())])
    }

    /// One of few, so that values often meet.
    pub fn number(&mut self) -> i32 {
        self.below(4) as i32
    }

    /// One of few, so that names often clash.
    pub fn name(&mut self) -> &'static str {
        ["a", "b", "c", "d"][self.below(4)]
    }
}
