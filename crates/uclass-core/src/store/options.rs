//! The settings that a store is made with.

use std::hash::{BuildHasher, RandomState};

use crate::Role;

/// The settings for [`Objects::with_options`](crate::Objects::with_options).
///
/// ```
/// # use uclass_core::{Objects, Role, StoreOptions};
/// let objects = Objects::with_options(StoreOptions::default().role(Role::Server));
/// assert_eq!(objects.role(), Role::Server);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StoreOptions {
    pub(super) role: Role,
    pub(super) discovery: bool,
    salt: Option<u32>,
}

impl Default for StoreOptions {
    fn default() -> Self {
        StoreOptions { role: Role::Standalone, discovery: true, salt: None }
    }
}

impl StoreOptions {
    /// What the store is used for. The default is [`Role::Standalone`].
    pub fn role(self, role: Role) -> Self {
        StoreOptions { role, ..self }
    }

    /// Whether the store starts with every class linked into the program, which is the default.
    /// Without, it knows a class once that is registered or used.
    pub fn discovery(self, discovery: bool) -> Self {
        StoreOptions { discovery, ..self }
    }

    /// Makes the bits of handles the same on every run, for replays.
    ///
    /// By default they are salted at random, so that a handle from another store is all but certain
    /// to be stale. Between stores with one salt it may resolve to some object of its class.
    pub fn salt(self, salt: u32) -> Self {
        StoreOptions { salt: Some(salt), ..self }
    }

    /// In the lower half of the range, so that every slot has two billion lives.
    pub(super) fn first_generation(&self) -> u32 {
        let salt = self.salt.unwrap_or_else(|| RandomState::new().hash_one(()) as u32);
        salt % (u32::MAX / 2) + 1
    }
}
