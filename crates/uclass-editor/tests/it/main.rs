//! The editor, worked through its widgets on a copy of the arena's files.

#[allow(dead_code)]
#[path = "../../../uclass/examples/arena/chronicle.rs"]
mod chronicle;
#[allow(dead_code)]
#[path = "../../../uclass/examples/arena/fighter.rs"]
mod fighter;
#[path = "../../../uclass/examples/arena/ground.rs"]
mod ground;
#[path = "../../../uclass/examples/arena/weapon.rs"]
mod weapon;

mod clipboard;
mod definitions;
mod editing;
mod files;
mod levels;
mod playing;
mod recovery;
mod reloading;
mod selection;
mod tables;
mod user;
mod warnings;
