//! From handles to slots and back, and the errors that say why an object will not do.

use super::Heap;
use crate::handle::{RawHandle, Slot};
use crate::slots::{Flags, Status};
use crate::{Class, Error, Obj, UClass};

impl Heap {
    /// Whether the handle's object is live.
    #[inline]
    pub(crate) fn contains(&self, handle: RawHandle) -> bool {
        self.slots.resolve(handle).is_some()
    }

    /// The slot of the handle's object, if that is live.
    #[inline]
    pub(crate) fn locate(&self, handle: RawHandle) -> Option<Slot> {
        self.contains(handle).then_some(handle.slot())
    }

    /// The handle itself if its object is live, and otherwise null.
    #[inline]
    pub(crate) fn or_null(&self, handle: RawHandle) -> RawHandle {
        if self.contains(handle) { handle } else { RawHandle::NULL }
    }

    pub(crate) fn is_stale(&self, handle: RawHandle) -> bool {
        !handle.is_null() && !self.contains(handle)
    }

    /// Whether the object is gone, but an undo or a redo can bring it back.
    pub(crate) fn is_parked(&self, handle: RawHandle) -> bool {
        self.handle(handle.slot()) == handle && self.slots.status(handle.slot()) == Status::Parked
    }

    /// Whether the object is gone, and nothing can bring it back.
    pub(crate) fn is_dead(&self, handle: RawHandle) -> bool {
        self.is_stale(handle) && !self.is_parked(handle)
    }

    /// The handle of the slot's object, live or not. It is null for `Slot::NONE`.
    #[inline]
    pub(crate) fn handle(&self, slot: Slot) -> RawHandle {
        self.slots.handle(slot)
    }

    /// As `handle`, in the form that users get.
    #[inline]
    pub(crate) fn obj(&self, slot: Slot) -> Obj {
        Obj::from_raw(self.handle(slot))
    }

    /// The slot's object, if that is live.
    #[inline]
    pub(crate) fn object_in(&self, slot: Slot) -> Option<Obj> {
        self.slots.is_live(slot).then(|| self.obj(slot))
    }

    /// The slot of a live object of the handle's class.
    #[inline]
    pub(crate) fn live_slot<T: UClass>(&self, handle: Obj<T>) -> Option<Slot> {
        self.slots.resolve(handle.raw)?;
        let slot = handle.raw.slot();
        let is_a = || self.slots.class(slot).offset_of(T::__native(), T::__DEPTH).is_some();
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
    pub(crate) fn has_flag<T: UClass>(&self, object: Obj<T>, flag: Flags) -> bool {
        self.live_slot(object).is_some_and(|slot| self.has(slot, flag))
    }

    /// As `instance_slot`, for an outer that is null to mean the top level.
    pub(crate) fn outer_slot<T: UClass>(&self, outer: Obj<T>) -> Result<Slot, Error> {
        if outer.is_null() { Ok(Slot::NONE) } else { self.instance_slot(outer) }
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
    pub(crate) fn why_unreadable<T: UClass>(&self, handle: Obj<T>) -> Error {
        match self.locate(handle.raw) {
            Some(slot) => self.class_info(slot).mismatch(Class::native::<T>()),
            None => Error::dangling(handle.raw, T::__native().name()),
        }
    }
}
