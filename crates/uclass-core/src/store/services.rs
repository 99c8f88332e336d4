//! Lending the host's systems to hooks.
//!
//! Invariant: each entry points at a pointer to an `S`, on the stack of a `lend` that is still running, where
//! `S` is the type of its `TypeId`. `lend` removes its entry on every way out.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::ptr::NonNull;

use super::Objects;

#[derive(Default)]
pub(super) struct Services(Vec<(TypeId, NonNull<()>)>);

// SAFETY: `lend` requires `S: Send`.
unsafe impl Send for Services {}
// SAFETY: shared access, through `service`, requires `S: Sync`.
unsafe impl Sync for Services {}

impl Services {
    fn find<S: ?Sized + 'static>(&self) -> Option<NonNull<NonNull<S>>> {
        self.0.iter().rfind(|(id, _)| *id == TypeId::of::<S>()).map(|(_, entry)| entry.cast())
    }
}

impl Objects {
    /// Lets hooks reach `service` while `scope` runs, with no lock and no global.
    ///
    /// `S` may be a trait object, so that a test can lend a mock. Of two loans of one type, the
    /// inner one is found.
    ///
    /// ```
    /// # use uclass_core::Objects;
    /// struct Audio { played: Vec<&'static str> }
    ///
    /// let mut objects = Objects::new();
    /// let mut audio = Audio { played: Vec::new() };
    /// objects.lend(&mut audio, |objects| {
    ///     objects.service_mut::<Audio>().unwrap().played.push("bang");
    /// });
    /// assert_eq!(audio.played, ["bang"]);
    /// assert!(objects.service_mut::<Audio>().is_none());
    /// ```
    pub fn lend<S: ?Sized + Send + 'static, R>(
        &mut self,
        service: &mut S,
        scope: impl FnOnce(&mut Objects) -> R,
    ) -> R {
        // One more step of indirection makes the entry thin even for a trait object.
        let service = NonNull::from(service);
        self.store.services.0.push((TypeId::of::<S>(), NonNull::from(&service).cast()));
        let mut objects = scopeguard::guard(self, |objects| {
            objects.store.services.0.pop();
        });
        scope(&mut objects)
    }

    /// The `S` on loan, if any.
    pub fn service<S: ?Sized + Sync + 'static>(&self) -> Option<&S> {
        // SAFETY: the loan outlives every borrow of the store that can see its entry.
        self.store.services.find::<S>().map(|entry| unsafe { entry.read().as_ref() })
    }

    /// The `S` on loan, if any.
    pub fn service_mut<S: ?Sized + 'static>(&mut self) -> Option<&mut S> {
        // SAFETY: as in `service`, and the store is borrowed exclusively.
        self.store.services.find::<S>().map(|entry| unsafe { entry.read().as_mut() })
    }
}
