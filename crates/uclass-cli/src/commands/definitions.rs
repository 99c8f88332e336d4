//! `uclass definitions`

use std::path::PathBuf;

use crate::{Failure, Output, Stores, scripts};

/// Print the Luau types of all classes, for completion in an editor
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass definitions --load enemies.toml > uclass.d.luau")]
pub(crate) struct Definitions {
    /// A file whose classes to include
    #[arg(long, value_name = "FILE")]
    load: Vec<PathBuf>,
}

impl Definitions {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let objects = stores.with_files(&self.load)?;
        output.line(scripts::definitions(&objects)?.trim_end());
        Ok(())
    }
}
