//! Runs the contestants of a workload in interleaved rounds.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// Rounds that count. Odd, so that the median is a value that was measured.
const ROUNDS: usize = 11;

/// One way to do a workload.
pub struct Contestant {
    name: &'static str,
    round: Box<dyn FnMut() -> Result<f64>>,
}

impl Contestant {
    /// `round` prepares, measures and checks the work once, and fails if the result is wrong.
    pub fn new(name: &'static str, round: impl FnMut() -> Result<f64> + 'static) -> Self {
        Self { name, round: Box::new(round) }
    }
}

/// A contestant's result, in the workload's unit. Lower is better.
#[derive(Debug, PartialEq)]
pub struct Median {
    pub contestant: &'static str,
    pub value: f64,
}

/// Runs one round to warm up, then [`ROUNDS`] that count.
///
/// Contestants take turns within each round, so that a slow spell of the machine hits them alike.
pub fn run(mut contestants: Vec<Contestant>) -> Result<Vec<Median>> {
    let mut samples = vec![Vec::with_capacity(ROUNDS); contestants.len()];
    for round in 0..=ROUNDS {
        for (contestant, samples) in contestants.iter_mut().zip(&mut samples) {
            let value = (contestant.round)().context(contestant.name)?;
            if round > 0 {
                samples.push(value);
            }
        }
    }
    let medians = contestants.iter().zip(&mut samples).map(|(contestant, samples)| Median {
        contestant: contestant.name,
        value: percentile(samples, 50),
    });
    Ok(medians.collect())
}

/// The smallest sample that at least `percent` in a hundred do not exceed.
pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100) - 1]
}

/// Times `work` on `subject`, which the optimiser must assume is read afterwards.
#[inline(never)]
pub fn time<S: ?Sized, R>(subject: &mut S, work: impl FnOnce(&mut S) -> R) -> (Duration, R) {
    let subject = black_box(subject);
    let start = Instant::now();
    let result = black_box(work(subject));
    (start.elapsed(), result)
}

pub fn nanos_each(elapsed: Duration, count: usize) -> f64 {
    elapsed.as_secs_f64() * 1e9 / count as f64
}

pub fn millis(elapsed: Duration) -> f64 {
    elapsed.as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use super::*;

    #[test]
    fn contestants_take_turns_and_the_warm_up_does_not_count() {
        let clock = Rc::new(Cell::new(0.0));
        let contestant = |name| {
            let clock = Rc::clone(&clock);
            Contestant::new(name, move || Ok(clock.replace(clock.get() + 1.0)))
        };
        let medians = run(vec![contestant("even"), contestant("odd")]).unwrap();
        assert_eq!(medians[0], Median { contestant: "even", value: 12.0 });
        assert_eq!(medians[1], Median { contestant: "odd", value: 13.0 });
    }

    #[test]
    fn a_failed_check_names_the_contestant() {
        let error = run(vec![Contestant::new("cheat", || anyhow::bail!("wrong"))]).unwrap_err();
        assert_eq!(format!("{error:#}"), "cheat: wrong");
    }

    #[test]
    fn the_99th_percentile_leaves_out_one_sample_in_a_hundred() {
        let mut samples: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(percentile(&mut samples, 99), 198.0);
    }
}
