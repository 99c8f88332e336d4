//! The receiver of a hook.
//!
//! Invariants:
//! 1. A `This<T>` exists only behind the reference that one of the `enter` functions lends to a hook.
//!    It is unsized, so safe code cannot swap or move it.
//! 2. Its frame stands in for a borrow of the store for that long: exclusive for `&mut This`, shared
//!    for `&This`. Every access to the store or the object borrows the `This` in turn.
//! 3. The object stays where it is: it is held, or the store is shared. The store is unsized too,
//!    so it cannot be replaced from inside.
//! 4. The length of the unsized tail is the offset of the `T` inside the object. A cast changes the
//!    reference alone, and can hand it back with the caller's lifetime.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::ptr::{self, NonNull};

use super::nest;
use crate::class::Linked;
use crate::handle::{RawHandle, Slot};
use crate::slots::{BlockView, Slots};
use crate::{IsA, Obj, Objects, UClass};

/// The object whose hook is running, and the way from there to every other object.
///
/// It dereferences to the object and is also a [`Context`](crate::Context). So the borrow checker
/// forbids holding a field across a call into the store, and that call can safely come back to this
/// object. The fields stay usable even after the object has destroyed itself.
///
/// Its only methods are `handle`, `objects` and `objects_mut`, so that it never shadows yours.
#[repr(C)]
pub struct This<T> {
    frame: Frame,
    class: PhantomData<fn(T) -> T>,
    offset: [()],
}

struct Frame {
    objects: NonNull<Objects>,
    object: NonNull<u8>,
    class: &'static Linked,
    handle: RawHandle,
}

#[inline]
fn typed<T>(frame: *const Frame, offset: usize) -> *mut This<T> {
    ptr::slice_from_raw_parts_mut(frame.cast::<()>().cast_mut(), offset) as *mut This<T>
}

impl Frame {
    /// The frame of the slot's object, live or not, and the offset of its `T`.
    #[inline]
    fn new<T: UClass>(objects: NonNull<Objects>, handle: RawHandle) -> Option<(Frame, usize)> {
        // SAFETY: both callers made the pointer from a reference that they still hold.
        let slots = unsafe { &objects.as_ref().store.heap.slots };
        let object = slots.address(handle.slot())?;
        let class = slots.class(handle.slot());
        let offset = class.layout.offset_of(T::__native(), T::__DEPTH)?;
        Some((Frame { objects, object, class, handle }, offset))
    }
}

/// What `enter_each` knows while its objects are in one block.
struct Run {
    view: BlockView,
    /// That of the `T`.
    offset: usize,
}

impl Run {
    /// That of the slot's block, if it is one of `T`s. Nothing is passed by reference, so that the
    /// caller's frame and run can stay in registers.
    #[cold]
    #[inline(never)]
    fn around<T: UClass>(slots: &Slots, slot: Slot) -> Option<(Run, &'static Linked)> {
        let (view, class) = slots.view(slot)?;
        let offset = class.layout.offset_of(T::__native(), T::__DEPTH)?;
        Some((Run { view, offset }, class))
    }
}

impl<T: UClass> This<T> {
    /// Runs `hook` on the object in the handle's slot, live or not, if that is a `T`.
    #[inline]
    pub(crate) fn enter<R>(
        objects: &mut Objects,
        handle: RawHandle,
        hook: impl FnOnce(&mut This<T>) -> R,
    ) -> Option<R> {
        let mut objects = NonNull::from(objects);
        let (mut frame, offset) = Frame::new::<T>(objects, handle)?;
        let _nesting = nest();
        // SAFETY: the pointer stands for the caller's exclusive borrow, and is not yet lent.
        unsafe { objects.as_mut() }.store.heap.slots.hold(handle.slot());
        // SAFETY: by then the hook has returned or unwound, and the frame is not used again.
        scopeguard::defer!(unsafe { objects.as_mut().store.heap.slots.release_hold() });
        // SAFETY: `This` is a frame and an empty tail, and 1 to 4 hold until the hook ends.
        Some(hook(unsafe { &mut *typed((&raw mut frame).cast_const(), offset) }))
    }

    /// As `enter` for each live object in turn that is no template, with the bookkeeping done once.
    #[inline]
    pub(crate) fn enter_each<A>(
        objects: &mut Objects,
        targets: impl Iterator<Item = (RawHandle, A)>,
        mut hook: impl FnMut(&mut This<T>, A),
    ) {
        let _nesting = nest();
        // Only a hook can read the holds, and the hold has moved to its object by then.
        let hold = objects.store.heap.slots.held().len();
        objects.store.heap.slots.hold(Slot::NONE);
        let objects = NonNull::from(objects);
        // SAFETY: as in `enter`.
        scopeguard::defer!(unsafe { (*objects.as_ptr()).store.heap.slots.release_hold() });
        let class = T::__native().linked();
        let mut frame =
            Frame { objects, object: NonNull::dangling(), class, handle: RawHandle::NULL };
        let mut run = Run { view: BlockView::EMPTY, offset: 0 };
        for (handle, argument) in targets {
            // SAFETY: the pointer stands for the caller's exclusive borrow, and no hook has it now.
            let slots = unsafe { &mut (*objects.as_ptr()).store.heap.slots };
            if !run.view.has(handle.slot()) {
                let Some(found) = Run::around::<T>(slots, handle.slot()) else { continue };
                (run, frame.class) = found;
            }
            // SAFETY: the view has the slot. Each hook since it was taken had an object of its block
            // held.
            let Some(object) = (unsafe { run.view.locate(slots, handle) }) else {
                std::hint::cold_path();
                continue;
            };
            // SAFETY: the hold is this function's own, and the last object's hook has returned.
            unsafe { slots.move_hold(hold, handle.slot()) };
            (frame.object, frame.handle) = (object, handle);
            // SAFETY: as in `enter`.
            hook(unsafe { &mut *typed((&raw mut frame).cast_const(), run.offset) }, argument);
        }
    }

    /// As `enter`, for a hook that changes nothing.
    #[inline]
    pub(crate) fn enter_shared<R>(
        objects: &Objects,
        handle: RawHandle,
        hook: impl FnOnce(&This<T>) -> R,
    ) -> Option<R> {
        let (frame, offset) = Frame::new::<T>(NonNull::from(objects), handle)?;
        let _nesting = nest();
        // SAFETY: as in `enter`. A `&This` allows no write through its pointers.
        Some(hook(unsafe { &*typed(&raw const frame, offset) }))
    }

    #[inline]
    pub(crate) fn class(this: &Self) -> &'static Linked {
        this.frame.class
    }

    /// The object's handle. It is stale once the object is destroyed.
    #[inline]
    pub fn handle(&self) -> Obj<T> {
        Obj::from_raw(self.frame.handle)
    }

    /// The store.
    #[inline]
    pub fn objects(&self) -> &Objects {
        // SAFETY: this shares the frame's borrow (2).
        unsafe { self.frame.objects.as_ref() }
    }

    /// The store, mutably.
    #[inline]
    pub fn objects_mut(&mut self) -> &mut Objects {
        // SAFETY: only `enter` and `enter_each` give out a `&mut This`, and this takes over its borrow (2).
        unsafe { self.frame.objects.as_mut() }
    }

    /// The same receiver as a base class, for a helper that takes `&mut This<Base>`.
    #[inline]
    pub fn upcast<B: UClass>(this: &mut Self) -> &mut This<B>
    where
        T: IsA<B>,
    {
        let offset = this.offset.len() + T::__OFFSET;
        // SAFETY: a `B` lies there, as `IsA` promises (4).
        unsafe { &mut *typed((&raw mut this.frame).cast_const(), offset) }
    }

    /// As [`This::upcast`], for a hook that takes `&This`.
    #[inline]
    pub fn upcast_ref<B: UClass>(this: &Self) -> &This<B>
    where
        T: IsA<B>,
    {
        // SAFETY: as in `upcast`.
        unsafe { &*typed(&raw const this.frame, this.offset.len() + T::__OFFSET) }
    }

    #[inline]
    fn offset_of<U: UClass>(&self) -> usize {
        if ptr::eq(self.frame.class.native, U::__native()) {
            return 0;
        }
        // An inherited hook pays for one jump, and a class's own for none.
        std::hint::cold_path();
        let offset = self.frame.class.layout.offset_of(U::__native(), U::__DEPTH);
        offset.expect("a hook is called on an object of its class")
    }

    #[inline]
    pub(crate) fn address(&self) -> NonNull<T> {
        // SAFETY: the `T` lies inside the object (4).
        unsafe { self.frame.object.add(self.offset.len()).cast() }
    }
}

#[inline]
#[doc(hidden)]
pub fn downcast<U: UClass, T: UClass>(this: &mut This<T>) -> &mut This<U> {
    let offset = this.offset_of::<U>();
    // SAFETY: the object's own layout has a `U` there (4).
    unsafe { &mut *typed((&raw mut this.frame).cast_const(), offset) }
}

#[inline]
#[doc(hidden)]
pub fn downcast_ref<U: UClass, T: UClass>(this: &This<T>) -> &This<U> {
    // SAFETY: as in `downcast`.
    unsafe { &*typed(&raw const this.frame, this.offset_of::<U>()) }
}

impl<T: UClass> Deref for This<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the object is there (3), and this shares the frame's borrow (2).
        unsafe { self.address().as_ref() }
    }
}

impl<T: UClass> DerefMut for This<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        let slot = self.frame.handle.slot();
        self.objects_mut().store.before_write(slot);
        // SAFETY: the object is there (3), and this takes over the frame's borrow (2).
        unsafe { self.address().as_mut() }
    }
}

impl<T: UClass, U: UClass> Index<Obj<U>> for This<T> {
    type Output = U;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Obj<U>) -> &U {
        &self.objects()[handle]
    }
}

impl<T: UClass, U: UClass> IndexMut<Obj<U>> for This<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Obj<U>) -> &mut U {
        &mut self.objects_mut()[handle]
    }
}

impl<T: UClass> fmt::Debug for This<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("This").field(&self.handle()).finish()
    }
}
