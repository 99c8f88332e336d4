//! The output of `cargo xtask bench --json`.

use anyhow::{Context, Result, ensure};

pub(super) const SUBJECT: &str = "uclass";
/// Hand-written code with none of the features, and so no peer.
pub(super) const FLOOR: &str = "floor";

#[derive(serde::Deserialize)]
pub(super) struct Figure {
    pub(super) workload: String,
    pub(super) contestant: String,
    pub(super) value: f64,
    unit: String,
}

impl Figure {
    pub(super) fn text(&self) -> String {
        format!("{} {}", rounded(self.value), self.unit)
    }
}

pub(super) struct Results(Vec<Figure>);

impl Results {
    /// A later figure replaces an earlier one, so the run of one workload can be appended.
    pub(super) fn parse(text: &str) -> Result<Results> {
        let mut figures: Vec<Figure> = Vec::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let new: Figure = serde_json::from_str(line).context(format!("line {number}"))?;
            ensure!(new.value > 0.0, "line {number}: the value is not positive");
            let is_same =
                |it: &Figure| it.workload == new.workload && it.contestant == new.contestant;
            match figures.iter().position(is_same) {
                Some(old) => figures[old] = new,
                None => figures.push(new),
            }
        }
        Ok(Results(figures))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Figure> {
        self.0.iter()
    }

    pub(super) fn of(&self, workload: &str) -> impl Iterator<Item = &Figure> {
        self.all().filter(move |figure| figure.workload == workload)
    }

    pub(super) fn get(&self, workload: &str, contestant: &str) -> Result<&Figure> {
        let found = self.all().find(|it| it.workload == workload && it.contestant == contestant);
        found.with_context(|| format!("there is no result of `{contestant}` in `{workload}`"))
    }

    /// What uclass takes beside that contestant, if both have a result.
    pub(super) fn ratio(&self, workload: &str, contestant: &str) -> Option<f64> {
        Some(self.get(workload, SUBJECT).ok()?.value / self.get(workload, contestant).ok()?.value)
    }
}

/// Two digits at least, which is what repeats from run to run.
pub(super) fn rounded(value: f64) -> String {
    with_digits(value, 2)
}

pub(super) fn with_digits(value: f64, digits: u8) -> String {
    let decimals = (f64::from(digits) - 1.0 - value.log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}
