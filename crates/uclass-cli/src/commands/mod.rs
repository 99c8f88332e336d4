//! The subcommands, each with its arguments.

mod check;
mod classes;
mod config;
mod convert;
mod definitions;
mod diff;
mod merge;
mod run;
mod schema;
mod tree;

use crate::{Failure, Output, Stores};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Tree(tree::Tree),
    Check(check::Check),
    Convert(convert::Convert),
    Diff(diff::Diff),
    Merge(merge::Merge),
    Run(run::Run),
    Config(config::Config),
    Classes(classes::Classes),
    Schema(schema::Schema),
    Definitions(definitions::Definitions),
}

impl Command {
    pub(crate) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        match self {
            Command::Tree(command) => command.run(stores, output),
            Command::Check(command) => command.run(stores, output),
            Command::Convert(command) => command.run(stores),
            Command::Diff(command) => command.run(stores, output),
            Command::Merge(command) => command.run(),
            Command::Run(command) => command.run(stores, output),
            Command::Config(command) => command.run(output),
            Command::Classes(command) => command.run(stores, output),
            Command::Schema(command) => command.run(stores, output),
            Command::Definitions(command) => command.run(stores, output),
        }
    }
}
