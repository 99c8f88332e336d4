//! `uclass convert`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use uclass::tools::{normalise_path, resolve_path};
use uclass::{Diagnostic, Document, Folder, Severity};

use crate::output::note;
use crate::source::{self, Format};
use crate::{Failure, Stores, progress};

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
            let broken = broken_paths(source.into_document(), &self.output);
            broken.iter().for_each(|warning| note(format_args!("{warning:#}\n")));
        }
        Ok(())
    }
}

/// One warning for each path in the document that leads to no file if the document is at `path`.
fn broken_paths(mut document: Document, path: &Path) -> Vec<Diagnostic> {
    let mut files = BTreeSet::from_iter(document.imports.clone());
    files.extend(document.moved.values().filter_map(|place| place.file.clone()));
    document.for_each_reference(&mut |reference| files.extend(reference.file.take()));
    let name = normalise_path(&path.to_string_lossy());
    let broken = files.into_iter().filter_map(|written| {
        let target = resolve_path(&name, &written);
        // A load takes a file in either format.
        let twins = ["toml", "ucb"].map(|format| Path::new(&target).with_extension(format));
        let exists = Path::new(&target).is_file() || twins.iter().any(|twin| twin.is_file());
        (!exists).then(|| format!("it names `{written}`, but there is no `{target}`"))
    });
    broken.map(|message| Diagnostic::new(Severity::Warning, &name, message)).collect()
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    Path::new(".").join(file).parent()?.canonicalize().ok()
}
