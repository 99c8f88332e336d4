//! From a handle to its object.

use std::ops::{Index, IndexMut};

use super::{Objects, Store};
use crate::handle::Slot;
use crate::slots::Flags;
use crate::{Error, Obj, UClass};

impl Objects {
    /// The object, unless the handle is null or stale.
    #[inline]
    pub fn get<T: UClass>(&self, handle: Obj<T>) -> Option<&T> {
        self.store.slots.resolve(handle.raw)?;
        self.store.slots.object(handle.raw.slot())?.downcast()
    }

    /// The object, unless the handle is null or stale or the object is a template.
    #[inline]
    pub fn get_mut<T: UClass>(&mut self, handle: Obj<T>) -> Option<&mut T> {
        if self.store.slots.resolve(handle.raw)?.flags.contains(Flags::TEMPLATE) {
            return None;
        }
        self.store.before_change(handle.raw.slot());
        self.store.slots.object_mut(handle.raw.slot())?.downcast()
    }

    /// As [`Objects::get`], with the reason for a failure.
    #[inline]
    pub fn try_get<T: UClass>(&self, handle: Obj<T>) -> Result<&T, Error> {
        self.get(handle).ok_or_else(|| self.store.why_unreadable(handle))
    }

    /// As [`Objects::get_mut`], with the reason for a failure.
    #[inline]
    pub fn try_get_mut<T: UClass>(&mut self, handle: Obj<T>) -> Result<&mut T, Error> {
        self.store.instance_slot(handle)?;
        Ok(self.get_mut(handle).expect("the handle was just checked"))
    }
}

/// Panics, naming the class and the cause, where [`Objects::try_get`] fails.
impl<T: UClass> Index<Obj<T>> for Objects {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Obj<T>) -> &T {
        match self.try_get(handle) {
            Ok(object) => object,
            Err(error) => refuse(error),
        }
    }
}

/// Panics, naming the class and the cause, where [`Objects::try_get_mut`] fails.
impl<T: UClass> IndexMut<Obj<T>> for Objects {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Obj<T>) -> &mut T {
        match self.try_get_mut(handle) {
            Ok(object) => object,
            Err(error) => refuse(error),
        }
    }
}

#[cold]
#[track_caller]
fn refuse(error: Error) -> ! {
    panic!("{error}")
}

impl Store {
    /// The slot of a live object of the handle's class.
    #[inline]
    pub(crate) fn live_slot<T: UClass>(&self, handle: Obj<T>) -> Option<Slot> {
        self.slots.resolve(handle.raw)?;
        let slot = handle.raw.slot();
        let is_a = || self.slots.class(slot).layout.offset_of(T::__native(), T::__DEPTH).is_some();
        (T::__DEPTH == 0 || is_a()).then_some(slot)
    }

    /// As `live_slot`, with the reason for a failure.
    #[inline]
    pub(crate) fn slot<T: UClass>(&self, handle: Obj<T>) -> Result<Slot, Error> {
        self.live_slot(handle).ok_or_else(|| self.why_unreadable(handle))
    }

    /// As `slot`, for an object that may be changed directly.
    #[inline]
    pub(crate) fn instance_slot<T: UClass>(&self, handle: Obj<T>) -> Result<Slot, Error> {
        let slot = self.slot(handle)?;
        if self.is_template(slot) { Err(self.template_error(slot)) } else { Ok(slot) }
    }

    #[inline]
    pub(crate) fn is_template(&self, slot: Slot) -> bool {
        self.slots.flags(slot).contains(Flags::TEMPLATE)
    }

    #[cold]
    pub(crate) fn template_error(&self, slot: Slot) -> Error {
        Error::Template { object: self.path(slot) }
    }

    #[cold]
    pub(crate) fn refusal(&self, action: &'static str, slot: Slot, reason: &str) -> Error {
        Error::Refused { action, object: self.path(slot), reason: reason.into() }
    }

    #[cold]
    fn why_unreadable<T: UClass>(&self, handle: Obj<T>) -> Error {
        let class = T::__native().name();
        if handle.is_null() {
            Error::NullHandle { class }
        } else if self.slots.resolve(handle.raw).is_none() {
            Error::StaleHandle { class }
        } else {
            let found = self.class_info(handle.raw.slot()).name().into();
            Error::WrongClass { expected: class.into(), found }
        }
    }
}
