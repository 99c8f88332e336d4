//! `uclass schema`

use std::path::PathBuf;

use crate::{Failure, Output, Stores};

/// Print the JSON Schema of the TOML format, for completion in an editor
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass schema > uclass.schema.json
  uclass schema --load units.toml > uclass.schema.json")]
pub(crate) struct Schema {
    /// A file whose classes to include
    #[arg(long, value_name = "FILE")]
    load: Vec<PathBuf>,
}

impl Schema {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let objects = stores.with_files(&self.load)?;
        output.line(uclass::json_schema(&objects).trim_end());
        Ok(())
    }
}
