//! The `uclass` command, as a function for a game's own binary.
//!
//! The installed command knows only the built-in classes, and treats any other as a placeholder. A
//! binary that calls [`run`] also knows the classes that are linked into it:
//!
//! ```no_run
//! use uclass::prelude::*;
//!
//! #[derive(UClass, Default)]
//! struct Crane { #[base] actor: Actor, lift_speed: f32 }
//!
//! fn main() -> std::process::ExitCode {
//!     uclass_cli::run(std::env::args_os(), Objects::new)
//! }
//! ```

#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod data;
mod failure;
mod json;
#[cfg(doctest)]
#[doc = include_str!("../../../docs/command.md")]
mod manual {}
mod output;
mod progress;
mod scripts;
mod shown;
mod source;
mod trace;
mod transforms;

use std::ffi::OsString;
use std::process::ExitCode;

use arguments::Arguments;
use clap::Parser;
use failure::Failure;
use output::Output;
use source::Stores;
use uclass::Objects;

/// Runs the command that `arguments` spell, of which the first is the program's name.
///
/// `new_store` makes each store that the command needs, so it is the place to register classes that
/// discovery does not find. The exit code is 0 for success, 1 for bad input or files that differ, and
/// 2 for wrong usage.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    new_store: impl Fn() -> Box<Objects>,
) -> ExitCode {
    run_erased(arguments.into_iter().map(Into::into).collect(), &new_store)
}

fn run_erased(arguments: Vec<OsString>, new_store: &dyn Fn() -> Box<Objects>) -> ExitCode {
    let Arguments { command, config } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            // With the stream gone, there is nowhere left to say so.
            _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    let output = Output::new();
    let outcome = tracing::subscriber::with_default(trace::Printer::warnings(), || {
        command.run(&Stores::new(new_store, &config)?, &output)
    });
    match output.finish().map_err(Failure::new).and(outcome) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}
