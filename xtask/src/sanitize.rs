//! `cargo xtask sanitize`

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Core and the script host have all the `unsafe`, and the others drive core through its hidden API.
const PACKAGES: [&str; 5] =
    ["uclass-core", "uclass-script", "uclass-actor", "uclass-asset", "uclass"];

/// Tests of core that read a freed slot.
const CANARIES: [&str; 2] = [
    "slots::poison::canaries::a_slot_freed_without_a_drop",
    "slots::poison::canaries::a_slot_freed_after_a_drop",
];

/// Run the tests under AddressSanitizer, with freed slots poisoned.
#[derive(clap::Args)]
pub(crate) struct Sanitize {
    /// The rustup toolchain to build with. It must be a nightly.
    #[arg(long, default_value = "nightly")]
    toolchain: String,
    /// Passed on to the test programs, such as a filter.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Sanitize {
    pub(crate) fn run(self) -> Result<()> {
        let host = self.nightly_host()?;
        let status = self.tests(&host).args(["--test", "it", "--no-run"]).status()?;
        ensure!(status.success(), "the tests do not build with the sanitizer ({status})");

        for canary in CANARIES {
            let output = self.tests(&host).args(["--", "--ignored", "--exact", canary]).output()?;
            let report = String::from_utf8_lossy(&output.stderr);
            ensure!(
                !output.status.success() && report.contains("AddressSanitizer: use-after-poison"),
                "the sanitizer missed the read in {canary}, so a pass would prove nothing\n{}{report}",
                String::from_utf8_lossy(&output.stdout),
            );
            println!("caught, as it must be: {canary}");
        }

        let status = self.tests(&host).args(["--test", "it", "--"]).args(&self.args).status()?;
        ensure!(status.success(), "the tests failed under the sanitizer ({status})");
        Ok(())
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new("rustup");
        command.args(["run", &self.toolchain, name]).current_dir(crate::workspace_root());
        command.env("RUSTUP_AUTO_INSTALL", "0").env_remove("RUSTC");
        command
    }

    /// The toolchain's own target, if it is installed and a nightly.
    fn nightly_host(&self) -> Result<String> {
        const REMEDY: &str = "AddressSanitizer needs a nightly toolchain. Install one with \
            `rustup toolchain install nightly --profile minimal`, or name yours with `--toolchain`";
        let toolchain = &self.toolchain;
        let output = self.tool("rustc").arg("-vV").output();
        let output = output.with_context(|| format!("cannot start rustup. {REMEDY}"))?;
        ensure!(output.status.success(), "the toolchain `{toolchain}` is not installed. {REMEDY}");

        let text = String::from_utf8_lossy(&output.stdout);
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let is_nightly = field("release: ").is_some_and(|release| release.contains("nightly"));
        ensure!(is_nightly, "the toolchain `{toolchain}` is no nightly. {REMEDY}");
        Ok(field("host: ").context("rustc does not name its host")?.into())
    }

    /// `cargo test` for the unit tests. Naming the target keeps the flags from the macros.
    fn tests(&self, host: &str) -> Command {
        let mut command = self.tool("cargo");
        command.args(["test", "--quiet", "--lib", "--target", host, "--target-dir"]);
        command.arg(crate::workspace_root().join("target/sanitize"));
        command.args(PACKAGES.into_iter().flat_map(|package| ["--package", package]));
        command.env_remove("CARGO_ENCODED_RUSTFLAGS");
        command.env("RUSTFLAGS", "-Zsanitizer=address --cfg uclass_sanitize");
        // The sanitizer pads every local, and some tests nest hooks as deep as is allowed.
        command.env("RUST_MIN_STACK", (16 << 20).to_string());
        // Some tests leak on purpose. Those that must not, count their drops.
        command.env("ASAN_OPTIONS", "detect_leaks=0:detect_stack_use_after_return=1");
        command
    }
}
