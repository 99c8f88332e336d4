//! `cargo xtask bench`

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};

/// Build and run the benchmarks, which have a workspace of their own.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Bench {
    /// Passed on to the benchmark program, `--help` included.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        let status = crate::cargo()
            .args(["run", "--release", "--manifest-path"])
            .arg(crate::workspace_root().join("benches/Cargo.toml"))
            .arg("--")
            .args(self.args)
            .status()
            .context("cannot start cargo")?;
        ensure!(status.success(), "the benchmarks failed ({status})");
        Ok(())
    }
}
