//! The guard that keeps an object alive.

use std::fmt;
use std::sync::Arc;

use super::Obj;
use crate::{Object, UClass};

/// Keeps an object from being collected until the guard and all its clones are dropped.
///
/// Made by [`Obj::root`]. Dropping it needs no access to the store, and it may outlive the store.
#[doc(alias("TStrongObjectPtr", "AddToRoot"))]
#[must_use = "the object is rooted only while the guard lives"]
pub struct Root<T = Object> {
    handle: Obj<T>,
    /// The collector holds the weak side.
    token: Arc<()>,
}

impl<T> Root<T> {
    pub(crate) fn new(handle: Obj<T>, token: Arc<()>) -> Self {
        Root { handle, token }
    }

    /// The rooted object.
    pub fn handle(&self) -> Obj<T> {
        self.handle
    }
}

impl<T> Clone for Root<T> {
    fn clone(&self) -> Self {
        Root { handle: self.handle, token: Arc::clone(&self.token) }
    }
}

impl<T: UClass> fmt::Debug for Root<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Root").field(&self.handle).finish()
    }
}
