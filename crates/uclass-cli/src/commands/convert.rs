//! `uclass convert`

use std::path::PathBuf;

use uclass::Folder;

use crate::output::note;
use crate::source::{self, Format};
use crate::{Failure, Stores, progress};

/// Convert a file to TOML or to the binary format
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass convert harbour.t3d harbour.toml
  uclass convert harbour.toml harbour.ucb
  uclass convert harbour.t3d harbour.toml --config Redirects.ini")]
pub(crate) struct Convert {
    /// The file to read: .toml, .ucb or .t3d
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, whole or not at all: .toml or .ucb
    #[arg(value_name = "OUT", value_parser = writable)]
    output: PathBuf,
}

fn writable(path: &str) -> Result<PathBuf, &'static str> {
    match Format::of(path.as_ref()) {
        Some(Format::Toml | Format::Binary) => Ok(path.into()),
        _ => Err("its name must end in `.toml` or `.ucb`"),
    }
}

impl Convert {
    pub(super) fn run(self, stores: &Stores<'_>) -> Result<(), Failure> {
        let source = source::read(stores.make()?.as_mut(), &self.input)?;
        progress::during(format_args!("Writing {}", self.output.display()), || {
            source.document().write(&Folder::default(), &self.output)
        })?;
        source.import().into_iter().for_each(|import| note(import.report()));
        Ok(())
    }
}
