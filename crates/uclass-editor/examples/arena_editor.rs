//! The editor with the classes of the arena example, and on its files.
//!
//! ```sh
//! cargo run -p uclass-editor --example arena_editor -- arena.toml
//! ```

// The arena's program uses more of these than an editor does.
#![allow(dead_code)]

#[path = "../../uclass/examples/arena/chronicle.rs"]
mod chronicle;
#[path = "../../uclass/examples/arena/fighter.rs"]
mod fighter;
#[path = "../../uclass/examples/arena/ground.rs"]
mod ground;
#[path = "../../uclass/examples/arena/weapon.rs"]
mod weapon;

use uclass::Folder;
use uclass::prelude::*;

fn new_store() -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(Folder::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../uclass/examples/arena"
    )));
    objects
}

fn main() -> std::process::ExitCode {
    uclass_editor::run(std::env::args_os(), new_store)
}
