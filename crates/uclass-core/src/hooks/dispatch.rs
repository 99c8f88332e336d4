//! What the verbs that the macros emit call.

use super::{Family, This, check_depth};
use crate::slots::Flags;
use crate::{CallError, Obj, Objects, UClass};

#[inline]
#[doc(hidden)]
pub fn table<F: ?Sized + Family>(this: &This<F::Root>) -> &'static F::Table {
    This::class(this).hooks.get::<F>()
}

#[inline]
#[doc(hidden)]
pub fn super_table<F: ?Sized + Family, C: UClass>() -> &'static F::Table {
    C::Base::__native().linked().hooks.get::<F>()
}

#[inline]
#[doc(hidden)]
pub fn call<T: UClass, R>(
    objects: &mut Objects,
    handle: Obj<T>,
    hook: impl FnOnce(&mut This<T>) -> R,
) -> Result<R, CallError> {
    let header = objects.store.heap.slots.resolve(handle.raw).ok_or_else(|| dangling(handle))?;
    if header.flags.contains(Flags::TEMPLATE) {
        let class = objects.store.heap.slots.class(handle.raw.slot()).native.name();
        return Err(CallError::Template { class });
    }
    check_depth()?;
    This::enter(objects, handle.raw, hook).ok_or_else(|| dangling(handle))
}

#[inline]
#[doc(hidden)]
pub fn call_ref<T: UClass, R>(
    objects: &Objects,
    handle: Obj<T>,
    hook: impl FnOnce(&This<T>) -> R,
) -> Result<R, CallError> {
    objects.store.heap.slots.resolve(handle.raw).ok_or_else(|| dangling(handle))?;
    check_depth()?;
    This::enter_shared(objects, handle.raw, hook).ok_or_else(|| dangling(handle))
}

#[cold]
fn dangling<T: UClass>(handle: Obj<T>) -> CallError {
    let class = T::__native().name();
    if handle.is_null() {
        CallError::NullHandle { class }
    } else {
        CallError::StaleHandle { class }
    }
}

#[cold]
#[doc(hidden)]
pub fn unimplemented<T: UClass>(this: &This<T>, hook: &'static str) -> CallError {
    CallError::Unimplemented { class: This::class(this).native.name(), hook }
}
