//! What the verbs that the macros emit call.

use std::sync::Arc;

use super::{Family, HookTables, This, check_depth};
use crate::class::Linked;
use crate::extend::{Access, OwnedValue, View};
use crate::handle::Slot;
use crate::heap::Heap;
use crate::slots::Flags;
use crate::{CallError, Obj, ObjectHooks, Objects, Property, TypeInfo, UClass};

impl Heap {
    /// The tables of the class of the object in the slot.
    #[inline]
    pub(crate) fn hooks(&self, slot: Slot) -> &'static HookTables {
        self.hooks_below(self.slots.class(slot), slot)
    }

    /// The same, for a caller that has the object's `native` class at hand.
    #[inline]
    pub(crate) fn hooks_below(&self, native: &'static Linked, slot: Slot) -> &'static HookTables {
        if native.has_overriding_subclass() { self.defined_hooks(slot) } else { &native.hooks }
    }

    #[cold]
    fn defined_hooks(&self, slot: Slot) -> &'static HookTables {
        self.class_info(slot).hooks
    }

    pub(crate) fn has_post_init(&self, slot: Slot) -> bool {
        self.hooks(slot).get::<dyn ObjectHooks>().post_init_properties.is_some()
    }
}

#[inline]
#[doc(hidden)]
pub fn table<F: ?Sized + Family>(this: &This<F::Root>) -> &'static F::Table {
    this.objects().store.heap.hooks_below(This::class(this), this.handle().raw.slot()).get::<F>()
}

/// As `table`, without what data-defined classes override.
#[inline]
#[doc(hidden)]
pub fn native_table<F: ?Sized + Family>(this: &This<F::Root>) -> &'static F::Table {
    This::class(this).hooks.get::<F>()
}

/// Runs the closure that overrides a hook. `None` leaves the call to the native class.
#[inline]
#[doc(hidden)]
pub fn forward<R: Property>(
    this: &mut This<impl UClass>,
    hook: &str,
    arguments: &[View<'_>],
) -> Option<R> {
    let object = Obj::from_raw(this.handle().raw);
    let access = Access::Exclusive(this.objects_mut());
    run_override(access, object, hook, arguments, TypeInfo::of::<R>()).map(OwnedValue::into_inner)
}

#[inline]
#[doc(hidden)]
pub fn forward_ref<R: Property>(
    this: &This<impl UClass>,
    hook: &str,
    arguments: &[View<'_>],
) -> Option<R> {
    let (access, object) = (Access::Shared(this.objects()), Obj::from_raw(this.handle().raw));
    run_override(access, object, hook, arguments, TypeInfo::of::<R>()).map(OwnedValue::into_inner)
}

/// A hook has no error to return, so a failure is logged, and gives the default of its result.
fn run_override(
    access: Access<'_>,
    object: Obj,
    hook: &str,
    arguments: &[View<'_>],
    returns: &'static TypeInfo,
) -> Option<OwnedValue> {
    // The object may be destroyed, but a running hook holds its slot.
    let class = access.objects().store.heap.class_info(object.raw.slot());
    // A closure may replace itself.
    let implementation = Arc::clone(class.implementation(hook)?);
    match implementation.run(access, object, arguments) {
        Ok(None) if returns.is::<()>() => Some(OwnedValue::new((), returns)),
        Ok(result) => result.filter(|result| result.view().ty().id == returns.id),
        Err(error) => {
            implementation.log_failure(&error);
            returns.new_default()
        }
    }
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
