//! `cargo xtask sanitize`

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};

struct Sanitizer {
    name: &'static str,
    rustflags: &'static str,
    cargo_args: &'static [&'static str],
    packages: &'static [&'static str],
    /// The tests to run unless others are named. None stands for all.
    filters: &'static [&'static str],
    /// Tests of core that are wrong on purpose, and what it must say of them.
    canaries: &'static [&'static str],
    complaint: &'static str,
}

const ADDRESS: Sanitizer = Sanitizer {
    name: "address",
    rustflags: "-Zsanitizer=address --cfg uclass_sanitize",
    cargo_args: &[],
    // Core and the script host have all the `unsafe`, and the others drive core through its hidden API.
    packages: &["uclass-core", "uclass-script", "uclass-actor", "uclass-asset", "uclass"],
    filters: &[],
    canaries: &[
        "slots::poison::canaries::a_slot_freed_without_a_drop",
        "slots::poison::canaries::a_slot_freed_after_a_drop",
    ],
    complaint: "AddressSanitizer: use-after-poison",
};

const THREAD: Sanitizer = Sanitizer {
    name: "thread",
    rustflags: "-Zsanitizer=thread --cfg uclass_sanitize_threads",
    // It must see the standard library's locks too.
    cargo_args: &["-Zbuild-std"],
    packages: &["uclass-core", "uclass-actor"],
    filters: &["bulk::", "parallel::", "thread"],
    canaries: &["bulk::phases::canaries::two_threads_write_one_value"],
    complaint: "ThreadSanitizer: data race",
};

/// Run the tests under AddressSanitizer, with freed slots poisoned.
#[derive(clap::Args)]
pub(crate) struct Sanitize {
    /// The rustup toolchain to build with. It must be a nightly.
    #[arg(long, default_value = "nightly")]
    toolchain: String,
    /// Run the tests of parallel work under ThreadSanitizer instead. It needs the component rust-src.
    #[arg(long)]
    threads: bool,
    /// Passed on to the test programs, such as a filter.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Sanitize {
    pub(crate) fn run(self) -> Result<()> {
        let host = self.nightly_host()?;
        let status = self.tests(&host).args(["--test", "it", "--no-run"]).status()?;
        ensure!(status.success(), "the tests do not build with the sanitizer ({status})");

        for canary in self.sanitizer().canaries {
            let output = self.tests(&host).args(["--", "--ignored", "--exact", canary]).output()?;
            let report = String::from_utf8_lossy(&output.stderr);
            ensure!(
                !output.status.success() && report.contains(self.sanitizer().complaint),
                "the sanitizer missed the fault in {canary}, so a pass would prove nothing\n{}{report}",
                String::from_utf8_lossy(&output.stdout),
            );
            println!("caught, as it must be: {canary}");
        }

        let filters = if self.args.is_empty() { self.sanitizer().filters } else { &[] };
        let status = self
            .tests(&host)
            .args(["--test", "it", "--"])
            .args(filters)
            .args(&self.args)
            .status()?;
        ensure!(status.success(), "the tests failed under the sanitizer ({status})");
        Ok(())
    }

    fn sanitizer(&self) -> &'static Sanitizer {
        if self.threads { &THREAD } else { &ADDRESS }
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new("rustup");
        command.args(["run", &self.toolchain, name]).current_dir(crate::workspace_root());
        command.env("RUSTUP_AUTO_INSTALL", "0").env_remove("RUSTC");
        command
    }

    /// The toolchain's own target, if it is installed and a nightly.
    fn nightly_host(&self) -> Result<String> {
        const REMEDY: &str = "A sanitizer needs a nightly toolchain. Install one with \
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
        let (mut command, sanitizer) = (self.tool("cargo"), self.sanitizer());
        command.args(["test", "--quiet", "--lib", "--target", host, "--target-dir"]);
        command.arg(crate::workspace_root().join("target/sanitize").join(sanitizer.name));
        command.args(sanitizer.cargo_args);
        command.args(sanitizer.packages.iter().flat_map(|package| ["--package", package]));
        command.env_remove("CARGO_ENCODED_RUSTFLAGS");
        command.env("RUSTFLAGS", sanitizer.rustflags);
        // The sanitizer pads every local, and some tests nest hooks as deep as is allowed.
        command.env("RUST_MIN_STACK", (16 << 20).to_string());
        // Some tests leak on purpose. Those that must not, count their drops.
        command.env("ASAN_OPTIONS", "detect_leaks=0:detect_stack_use_after_return=1");
        command
    }
}
