//! Gameplay tags and data tables for uclass.
//!
//! Start at [`tags!`] and [`DataExt`]. Games depend on the `uclass` crate, which re-exports this one.

#![forbid(unsafe_code)]

mod load;
mod store;
mod suggest;
mod tables;
mod tags;

pub use store::DataExt;
pub use tables::{DataTable, RowEdit, RowRef, TableInfo};
pub use tags::{Tag, TagError, TagQuery, TagSet};

/// Support for [`tags!`]. Not public API.
#[doc(hidden)]
pub mod tag_macro_support {
    pub use inventory::submit;

    pub use crate::tags::Declaration;
}
