//! Data tables: rows of one struct by name.

mod csv;
mod edit;
mod names;
mod row_ref;
mod rows;
mod table;

pub(crate) use edit::edit_file;
pub use edit::{RowEdit, TableInfo};
pub(crate) use names::RowNames;
pub use row_ref::RowRef;
pub(crate) use rows::Rows;
pub use table::DataTable;
