//! The ratios that uclass must reach.

use anyhow::{Context, Result, bail};

use super::NOT_MEASURED;
use super::results::{Results, rounded, with_digits};

/// The most that uclass may take in a workload, beside another contestant.
pub(super) struct Target {
    pub(super) workload: String,
    pub(super) contestant: String,
    pub(super) at_most: f64,
}

impl Target {
    pub(super) fn parse_all(text: &str) -> Result<Vec<Target>> {
        let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [workload, contestant, at_most] => Ok(Target {
                workload: workload.into(),
                contestant: contestant.into(),
                at_most: at_most.parse()?,
            }),
            _ => bail!("expected a workload, a contestant and a ratio"),
        };
        let lines = text.lines().zip(1..);
        let lines = lines.filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
        lines.map(|(line, number)| parse(line).context(format!("line {number}"))).collect()
    }

    /// A target with no result is not.
    pub(super) fn is_met(&self, results: &Results) -> bool {
        self.measured(results).is_some_and(|ratio| ratio <= self.at_most)
    }

    fn measured(&self, results: &Results) -> Option<f64> {
        results.ratio(&self.workload, &self.contestant)
    }

    /// The result of a missed target, with as many digits as it takes to show that.
    pub(super) fn result_text(&self, results: &Results) -> String {
        let Some(ratio) = self.measured(results) else { return NOT_MEASURED.into() };
        let texts = (2..9).map(|digits| with_digits(ratio, digits));
        let mut telling =
            texts.filter(|text| text.parse().is_ok_and(|own: f64| own > self.at_most));
        format!("{} ×", telling.next().unwrap_or_else(|| rounded(ratio)))
    }
}
