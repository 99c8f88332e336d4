//! Measures uclass beside hand-written floors, hecs, Bevy and gc-arena.

mod access;
mod compile;
mod contest;
mod edit;
mod files;
mod gc;
mod level;
mod net;
mod path;
mod payload;
mod prefetch;
mod report;
mod script;
mod spawn;
mod tick;
mod workloads;
mod worlds;

use std::alloc::System;
use std::env;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

use alloc_metrics::MetricAlloc;
use anyhow::{Context, Result, ensure};

use crate::workloads::{WORKLOADS, Workload};

#[global_allocator]
static ALLOCATOR: MetricAlloc<System> = MetricAlloc::new(System);

/// Set in a child process, to the one workload that it runs.
const WORKER: &str = "UCLASS_BENCH_WORKER";

fn main() -> ExitCode {
    let arguments: Vec<String> =
        env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    if arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        println!("{}", usage());
        return ExitCode::SUCCESS;
    }
    let (flags, names): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|&argument| argument == "--json");
    let json = !flags.is_empty();

    let outcome = match (env::var(WORKER), workloads::select(&names)) {
        _ if let Ok(name) = env::var(files::PEAK_VARIABLE) => files::print_peak(&name),
        (Ok(name), _) => run_here(&name, json),
        (_, Ok(selected)) => run_in_children(&selected, json),
        (_, Err(error)) => {
            eprintln!("error: {error}\n\n{}", usage());
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn usage() -> String {
    let names: Vec<_> = WORKLOADS.iter().map(|workload| workload.name).collect();
    format!(
        "Usage: cargo xtask bench [WORKLOAD...] [--json]\n\n\
         Runs the named workloads, or all of them. A spawn workload brings its `_cold` form along,\n\
         and `scaling` stands for all that end in a size.\n\
         --json prints one object a line instead of the table.\n\n\
         Workloads:\n  {}",
        names.join("\n  ")
    )
}

/// Gives each workload a process, so that none inherits the heap that another left behind.
fn run_in_children(selected: &[&Workload], json: bool) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; timings mean nothing without --release");
    }
    if !json {
        writeln!(io::stdout(), "{}", report::header())?;
    }
    let program = env::current_exe().context("cannot find the benchmark program")?;
    let mut failed = Vec::new();
    for workload in selected {
        let status = Command::new(&program)
            .env(WORKER, workload.name)
            .args(json.then_some("--json"))
            .status()
            .with_context(|| format!("cannot start {}", program.display()))?;
        if !status.success() {
            failed.push(workload.name);
        }
    }
    ensure!(failed.is_empty(), "no result for {}", failed.join(", "));
    Ok(())
}

fn run_here(name: &str, json: bool) -> Result<()> {
    let workload = workloads::find(name)?;
    let medians = (workload.contestants)().and_then(contest::run).context(workload.name)?;
    let text =
        if json { report::json(workload, &medians) } else { report::table(workload, &medians) };
    Ok(writeln!(io::stdout(), "{text}")?)
}
