//! Hierarchical gameplay tags.

mod declared;
#[cfg(feature = "unreal")]
mod ini;
mod query;
mod query_text;
mod set;
mod tag;

pub use declared::Declaration;
pub(crate) use declared::Declared;
#[cfg(feature = "unreal")]
pub(crate) use ini::read_ini;
pub use query::TagQuery;
pub use set::TagSet;
pub use tag::{Tag, TagError};
