//! The command line.

use std::path::PathBuf;

use crate::commands::Command;

/// Look at, check, compare, merge, convert and play uclass files.
///
/// Wherever it takes a file of objects, that can be TOML (.toml), binary (.ucb) or Unreal's text
/// export (.t3d).
#[derive(clap::Parser)]
#[command(name = "uclass", version, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// An INI file of class defaults and redirects. Repeat it to layer later over earlier
    #[arg(long, global = true, value_name = "INI")]
    pub(crate) config: Vec<PathBuf>,
}

const AFTER_HELP: &str = "\
Examples:
  uclass tree harbour.t3d
  uclass convert harbour.t3d harbour.toml
  uclass check levels --strict
  uclass run harbour.toml --frames 60 --trace

Exit codes: 0 fine, 1 bad input (for diff: the files differ; for merge: conflicts), 2 wrong usage.";
