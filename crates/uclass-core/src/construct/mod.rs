//! Building class default objects.

mod cdo;
mod initializer;
mod overrides;
mod subobjects;

pub(crate) use cdo::Underway;
pub use initializer::{Construct, Constructor, ObjectInitializer};
pub use overrides::SubobjectOverrides;
