//! From a handle to its object.

use std::ops::{Index, IndexMut};

use super::Objects;
use crate::error::or_panic;
use crate::slots::Flags;
use crate::{Error, Obj, UClass};

impl Objects {
    /// Whether the handle leads to no object, and no undo or redo can bring one back for it. What a
    /// resource keeps about the object can be dropped then.
    pub fn is_gone_for_good<T>(&self, object: Obj<T>) -> bool {
        object.raw.is_null() || self.store.heap.is_dead(object.raw)
    }

    /// The object, unless the handle is null or stale.
    #[inline]
    pub fn get<T: UClass>(&self, handle: Obj<T>) -> Option<&T> {
        self.store.heap.slots.get(handle.raw)
    }

    /// The object, unless the handle is null or stale or the object is a template.
    #[inline]
    pub fn get_mut<T: UClass>(&mut self, handle: Obj<T>) -> Option<&mut T> {
        if self.store.heap.slots.resolve(handle.raw)?.flags.contains(Flags::TEMPLATE) {
            return None;
        }
        self.store.before_write(handle.raw.slot());
        self.store.heap.slots.get_mut(handle.raw)
    }

    /// As [`Objects::get`], with the reason for a failure.
    ///
    /// # Errors
    /// If the handle is null or stale.
    #[inline]
    pub fn try_get<T: UClass>(&self, handle: Obj<T>) -> Result<&T, Error> {
        self.get(handle).ok_or_else(|| self.store.heap.why_unreadable(handle))
    }

    /// As [`Objects::get_mut`], with the reason for a failure.
    ///
    /// # Errors
    /// If the handle is null or stale, or the object is a template.
    #[inline]
    #[expect(clippy::missing_panics_doc, reason = "the handle is checked first")]
    pub fn try_get_mut<T: UClass>(&mut self, handle: Obj<T>) -> Result<&mut T, Error> {
        self.store.heap.instance_slot(handle)?;
        Ok(self.get_mut(handle).expect("the handle was just checked"))
    }
}

/// Panics, naming the class and the cause, where [`Objects::try_get`] fails.
impl<T: UClass> Index<Obj<T>> for Objects {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Obj<T>) -> &T {
        or_panic(self.try_get(handle))
    }
}

/// Panics, naming the class and the cause, where [`Objects::try_get_mut`] fails.
impl<T: UClass> IndexMut<Obj<T>> for Objects {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Obj<T>) -> &mut T {
        or_panic(self.try_get_mut(handle))
    }
}
