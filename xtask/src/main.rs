//! Development tasks, run as `cargo xtask <command>`.

#![forbid(unsafe_code)]

mod bench;
mod bench_page;
mod codegen;
mod corpus;
mod hidden_api;
mod package;
mod sanitize;
mod workspace;

use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Parser;

/// Development tasks of the uclass workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Bench),
    BenchPage(bench_page::BenchPage),
    Codegen(codegen::Codegen),
    Corpus(corpus::Corpus),
    HiddenApi(hidden_api::HiddenApi),
    Package(package::Package),
    /// The `uclass` command, for `corpus` to start.
    #[command(hide = true)]
    Uclass {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<std::ffi::OsString>,
    },
    Sanitize(sanitize::Sanitize),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Bench(task) => task.run(),
        Task::BenchPage(task) => task.run(),
        Task::Codegen(task) => task.run(),
        Task::Corpus(task) => task.run(),
        Task::HiddenApi(task) => task.run(),
        Task::Package(task) => task.run(),
        Task::Uclass { arguments } => {
            return uclass_cli::run(
                ["uclass".into()].into_iter().chain(arguments),
                uclass::Objects::new,
            );
        }
        Task::Sanitize(task) => task.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// The cargo that started this task.
fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}
