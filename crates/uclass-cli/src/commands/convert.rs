//! `uclass convert`

use std::path::{Path, PathBuf};

use uclass::Folder;

use crate::output::note;
use crate::source::{self, Format};
use crate::{Failure, Stores, links, progress};

/// Convert a file to TOML or to the binary format
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass convert harbour.t3d harbour.toml
  uclass convert harbour.toml harbour.ucb
  uclass convert harbour.t3d harbour.toml --config Redirects.ini

OUT is replaced without asking, whatever objects it holds. A TOML file keeps its comments and layout
where they still have a place. Paths to other files are written as they are, with a warning for each
that leads nowhere from another folder.")]
pub(crate) struct Convert {
    /// The file to read: .toml, .ucb or .t3d
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write or replace, whole or not at all: .toml or .ucb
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
        // A save game's paths start at its game's file source, wherever it lies.
        if !source.is_save_game() && folder_of(&self.input) != folder_of(&self.output) {
            let broken = links::broken(source.document(), &self.output);
            broken.iter().for_each(|warning| note(format_args!("{warning:#}\n")));
        }
        Ok(())
    }
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    Path::new(".").join(file).parent()?.canonicalize().ok()
}
