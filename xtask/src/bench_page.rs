//! `cargo xtask bench-page`

mod chart;
mod results;
mod tables;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::results::Results;

const RESULTS: &str = "benches/results.jsonl";
const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";

/// Regenerate the tables and the chart of docs/performance.md from benches/results.jsonl, which
/// holds the output of `cargo xtask bench --json`.
#[derive(clap::Args)]
pub(crate) struct BenchPage {
    /// Write nothing, and fail if the page or the chart is out of date.
    #[arg(long)]
    check: bool,
    /// The folder that holds those files, in place of the workspace.
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

impl BenchPage {
    pub(crate) fn run(self) -> Result<()> {
        let root = self.root.as_deref().unwrap_or(crate::workspace_root());
        let read = |name| {
            let text = fs::read_to_string(root.join(name));
            text.map(|text| text.replace("\r\n", "\n")).context(format!("cannot read {name}"))
        };
        let results = Results::parse(&read(RESULTS)?).context(RESULTS)?;
        let files = [(PAGE, fill(&read(PAGE)?, &results)?), (CHART, chart::draw(&results))];
        for (name, text) in files {
            if read(name).is_ok_and(|old| old == text) {
                continue;
            }
            ensure!(!self.check, "out of date: {name}; run `cargo xtask bench-page`");
            fs::write(root.join(name), text).with_context(|| format!("cannot write {name}"))?;
            println!("wrote {name}");
        }
        Ok(())
    }
}

/// Replaces the table that follows each `<!-- table: KIND WORKLOAD... -->` line.
fn fill(page: &str, results: &Results) -> Result<String> {
    let (mut filled, mut lines) = (String::new(), page.lines().peekable());
    while let Some(line) = lines.next() {
        filled.extend([line, "\n"]);
        if let Some(order) = line.strip_prefix("<!-- table:").and_then(|it| it.strip_suffix("-->"))
        {
            filled += &tables::build(order, results).with_context(|| format!("{PAGE}: {line}"))?;
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
        }
    }
    Ok(filled)
}
