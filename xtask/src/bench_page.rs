//! `cargo xtask bench-page`

mod chart;
mod results;
mod tables;
mod targets;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::results::Results;
use self::tables::Tables;
use self::targets::Target;

const RESULTS: &str = "benches/results.jsonl";
const TARGETS: &str = "benches/targets.txt";
const PAGES: [&str; 2] = ["docs/performance.md", "README.md"];
const CHART: &str = "docs/performance.svg";
const NOT_MEASURED: &str = "not measured";

/// Regenerate the tables of docs/performance.md and README.md, and the chart, from
/// benches/results.jsonl, which holds the output of `cargo xtask bench --json`. List the targets of
/// benches/targets.txt that it misses.
#[derive(clap::Args)]
pub(crate) struct BenchPage {
    /// Write nothing, and fail if a page or the chart is out of date.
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
        let targets = Target::parse_all(&read(TARGETS)?).context(TARGETS)?;
        let tables = Tables { results: &results, targets: &targets };
        let mut files = vec![(CHART, chart::draw(&results))];
        for page in PAGES {
            files.push((page, fill(&read(page)?, &tables).context(page)?));
        }
        for (name, text) in files {
            if read(name).is_ok_and(|old| old == text) {
                continue;
            }
            ensure!(!self.check, "out of date: {name}; run `cargo xtask bench-page`");
            fs::write(root.join(name), text).with_context(|| format!("cannot write {name}"))?;
            println!("wrote {name}");
        }
        for target in targets.iter().filter(|target| !self.check && !target.is_met(&results)) {
            let Target { workload, contestant, at_most } = target;
            let result = target.result_text(&results);
            println!("{workload} misses {at_most} × {contestant}: {result}");
        }
        Ok(())
    }
}

/// Replaces the table that follows each `<!-- table: KIND WORKLOAD... -->` line.
fn fill(page: &str, tables: &Tables<'_>) -> Result<String> {
    let (mut filled, mut lines) = (String::new(), page.lines().peekable());
    while let Some(line) = lines.next() {
        filled.extend([line, "\n"]);
        if let Some(order) = line.strip_prefix("<!-- table:").and_then(|it| it.strip_suffix("-->"))
        {
            filled += &tables.build(order).with_context(|| line.to_owned())?;
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
        }
    }
    Ok(filled)
}
