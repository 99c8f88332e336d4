//! How time and memory grow from 10,000 to 100,000 trees, in both formats.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use super::uclass::{Binary, Text};
use super::{Storage, check, filled, loading, saving};
use crate::contest::Contestant;

/// Names the contestant whose peak a child process is to print.
pub const PEAK_VARIABLE: &str = "UCLASS_BENCH_PEAK";

/// Makes, saves and loads that many trees.
type RoundTrip = fn(usize) -> Result<()>;

const PEAKS: [(&str, usize, RoundTrip); 4] = [
    ("ucb_10k", 10_000, round_trip::<Binary>),
    ("ucb_100k", 100_000, round_trip::<Binary>),
    ("toml_10k", 10_000, round_trip::<Text>),
    ("toml_100k", 100_000, round_trip::<Text>),
];

/// Nanoseconds for each tree.
pub fn time_scaling() -> Result<Vec<Contestant>> {
    fn each(
        name: &'static str,
        count: usize,
        mut millis: impl FnMut() -> Result<f64> + 'static,
    ) -> Contestant {
        Contestant::new(name, move || Ok(millis()? * 1e6 / count as f64))
    }
    let (few, many) = (10_000, 100_000);
    Ok(vec![
        each("save_ucb_10k", few, saving::<Binary>(few)?),
        each("save_ucb_100k", many, saving::<Binary>(many)?),
        each("load_ucb_10k", few, loading::<Binary>(few)?),
        each("load_ucb_100k", many, loading::<Binary>(many)?),
        each("save_toml_10k", few, saving::<Text>(few)?),
        each("save_toml_100k", many, saving::<Text>(many)?),
        each("load_toml_10k", few, loading::<Text>(few)?),
        each("load_toml_100k", many, loading::<Text>(many)?),
    ])
}

/// The peak resident bytes for each tree, of a process that makes, saves and loads them. A peak does
/// not vary, so each is measured once.
pub fn memory_scaling() -> Result<Vec<Contestant>> {
    let contestant = |(name, count, _): (&'static str, usize, _)| {
        let child = Command::new(env::current_exe()?).env(PEAK_VARIABLE, name).output()?;
        let peak: f64 = String::from_utf8(child.stdout)?.trim().parse().with_context(|| {
            format!("`{name}` failed: {}", String::from_utf8_lossy(&child.stderr))
        })?;
        Ok(Contestant::new(name, move || Ok(peak / count as f64)))
    };
    PEAKS.into_iter().map(contestant).collect()
}

fn round_trip<S: Storage>(count: usize) -> Result<()> {
    let (bytes, mut storage) = (filled::<S>(count)?.save()?, S::empty());
    storage.load(bytes)?;
    check(&storage, count)
}

pub fn print_peak(name: &str) -> Result<()> {
    let Some((_, count, run)) = PEAKS.into_iter().find(|peak| peak.0 == name) else {
        bail!("`{name}` has no peak to measure")
    };
    run(count)?;
    let status = fs::read_to_string("/proc/self/status").context("peaks are read from Linux")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("{}", peak.context("the peak is not listed")?.trim().parse::<u64>()? * 1024);
    Ok(())
}
