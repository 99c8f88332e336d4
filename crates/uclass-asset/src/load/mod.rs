//! Turning files into classes, templates and objects.
//!
//! A load reads its file and those that it needs, defines their classes and templates, makes their
//! objects, and only then fills in values, so that every reference finds its target. It goes on after
//! a fault, to report them all, and then undoes itself.
//!
//! Each part borrows only parts that are listed before it:
//!
//! | Member | Job |
//! |---|---|
//! | `Files` | The parsed files, and the root object of each |
//! | `Faults` | Collects errors and warnings |
//! | `Definitions` | Lists the classes and templates, and how far each has come |
//! | `Resolver` | Finds the object, template or class that a name stands for |
//! | `Maker` | Makes the objects of one tree |
//! | `Filler` | Gives an object the values of its entry |
//! | `Definer` | Defines classes and templates |
//! | `Foresight` | Looks for what would only fail later |
//! | `Loader`, `reload`, `game` | Take a load, a reload or the restore of a save game through its steps |
//!
//! Several parts hold the first four at once, so what changes in those is in cells.
//!
//! A `Job` owns the first three and all progress, and builds the others anew for each `Slice`. A plain
//! load is a job with one slice. `Loading` spreads one over frames, after a `Reader` has fetched its files.

mod apart;
mod budget;
mod classes;
mod copies;
mod definer;
mod definitions;
mod faults;
mod files;
mod foresight;
mod game;
mod gaps;
mod gather;
mod hints;
mod job;
mod loader;
mod loading;
mod lost_values;
mod maker;
mod moved_classes;
mod options;
mod order;
mod post_load;
mod reader;
mod records;
mod reload;
mod resolver;
mod slice;
mod start;
mod template_names;
mod trees;
mod underway;
mod values;
mod versions;

pub(crate) use files::Mode;
pub(crate) use game::Filed;
pub use game::{Accepted, Listed, Restored, Staged, Unpacking};
pub(crate) use gaps::Gap;
pub(crate) use gather::{is_save_game, unreadable};
pub use loading::Loading;
pub(crate) use options::Making;
pub use options::{Load, Loaded, Review, StandIn};
pub(crate) use reload::{missing_files, reload};
pub(crate) use slice::Slice;
pub use slice::dismantle;
pub(crate) use start::load;
pub(crate) use underway::Underway;
