//! The classes of the arena example. This crate has the example's name, so they have the same package.

#[path = "../../../uclass/examples/arena/chronicle.rs"]
pub mod chronicle;
#[path = "../../../uclass/examples/arena/fighter.rs"]
pub mod fighter;
#[path = "../../../uclass/examples/arena/ground.rs"]
mod ground;
#[path = "../../../uclass/examples/arena/weapon.rs"]
pub mod weapon;

use std::path::PathBuf;

/// The example's level, in the source tree.
pub fn level_path() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../uclass/examples/arena/arena.toml"].iter().collect()
}
