//! The rows that a game reads.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use super::{RowNames, RowRef};

/// Rows of one struct by name, in the order of their files. Get it from
/// [`DataExt::table`](crate::DataExt::table).
///
/// A clone shares the rows, and keeps them as they are through a reload.
#[doc(alias = "UDataTable")]
pub struct DataTable<R> {
    names: Arc<RowNames>,
    rows: Arc<[R]>,
}

impl<R> DataTable<R> {
    pub(crate) fn new(names: Arc<RowNames>, rows: Arc<[R]>) -> Self {
        DataTable { names, rows }
    }

    /// The row with that name or alias.
    pub fn get(&self, name: &str) -> Option<&R> {
        self.rows.get(self.names.position(name)?)
    }

    /// A reference to the row with that name or alias.
    pub fn find(&self, name: &str) -> Option<RowRef<R>> {
        Some(RowRef::shared(&self.names.in_order[self.names.position(name)?]))
    }

    /// Each row with a reference to it, which has its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (RowRef<R>, &R)> + Clone {
        self.names.in_order.iter().map(RowRef::shared).zip(self.rows.iter())
    }

    /// The rows without their names.
    pub fn rows(&self) -> &[R] {
        &self.rows
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

/// # Panics
/// If there is no such row, with the nearest name.
impl<R> Index<&str> for DataTable<R> {
    type Output = R;

    #[track_caller]
    fn index(&self, name: &str) -> &R {
        match self.get(name) {
            Some(row) => row,
            None => panic!("{}", self.names.missing(name)),
        }
    }
}

impl<R> Clone for DataTable<R> {
    fn clone(&self) -> Self {
        DataTable { names: Arc::clone(&self.names), rows: Arc::clone(&self.rows) }
    }
}

impl<R: fmt::Debug> fmt::Debug for DataTable<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.names.in_order.iter().zip(self.rows.iter())).finish()
    }
}
