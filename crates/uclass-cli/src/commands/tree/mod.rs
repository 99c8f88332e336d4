//! `uclass tree`

mod dot;
mod listing;
mod text;

use std::path::PathBuf;

use listing::Listed;

use crate::json::{self, Entries, Json};
use crate::{Failure, Output, Stores, source};

/// Show a file's objects with their classes and overrides
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass tree harbour.t3d
  uclass tree harbour.toml --json
  uclass tree harbour.ucb --dot | dot -Tsvg > harbour.svg")]
pub(crate) struct Tree {
    /// The file: .toml, .ucb or .t3d
    file: PathBuf,
    /// Print {"objects": [{"path", "class", "actor", "world_location", "properties"}]}
    #[arg(long, conflicts_with = "dot")]
    json: bool,
    /// Print a graph of the objects and their references, for Graphviz
    #[arg(long)]
    dot: bool,
}

impl Tree {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let objects = &mut *stores.make()?;
        let source = source::read(objects, &self.file)?;
        if source.is_save_game() && !self.json && !self.dot {
            text::print_save_game(source.document(), output);
            return Ok(());
        }
        let root = source.load_and_warn(objects)?;
        stores.warn_of_config(&objects.config_report());
        listing::place_as_in_a_world(objects, root.handle());
        let listed = listing::list(objects, root.handle(), &source.document().root);
        if self.json {
            json::print(output, &Entries(vec![("objects", Rows(&listed))]));
        } else if self.dot {
            dot::print(&listed, output);
        } else {
            text::print(source.document(), &listed, output);
        }
        Ok(())
    }
}

struct Rows<'a>(&'a [Listed<'a>]);

#[derive(serde::Serialize)]
struct Row<'a> {
    path: &'a [String],
    class: &'a str,
    actor: bool,
    world_location: Option<[f32; 3]>,
    properties: Entries<&'a str, Json<'a>>,
}

impl serde::Serialize for Rows<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().map(|object| Row {
            path: &object.path,
            class: &object.class,
            actor: object.is_actor,
            world_location: object.location,
            properties: json::values(object.values()),
        }))
    }
}
