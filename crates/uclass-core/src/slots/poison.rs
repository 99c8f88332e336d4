//! Telling AddressSanitizer which slots are vacant, since it takes a block for one allocation.
//!
//! `cargo xtask sanitize` sets `uclass_sanitize`. In any other build nothing happens here.

#![allow(unsafe_code)]

use std::ptr::NonNull;

#[cfg(uclass_sanitize)]
unsafe extern "C" {
    fn __asan_poison_memory_region(start: NonNull<u8>, bytes: usize);
    fn __asan_unpoison_memory_region(start: NonNull<u8>, bytes: usize);
}

/// Makes any access to those bytes of a block an error. The sanitizer counts in units of eight
/// bytes, so one that a neighbour shares may stay open.
#[inline(always)]
pub(super) fn poison(start: NonNull<u8>, bytes: usize) {
    #[cfg(uclass_sanitize)]
    // SAFETY: it changes only the sanitizer's own records.
    unsafe {
        __asan_poison_memory_region(start, bytes);
    }
    let _ = (start, bytes);
}

/// Opens those bytes again, for an object to be written there.
#[inline(always)]
pub(super) fn unpoison(start: NonNull<u8>, bytes: usize) {
    #[cfg(uclass_sanitize)]
    // SAFETY: as in `poison`.
    unsafe {
        __asan_unpoison_memory_region(start, bytes);
    }
    let _ = (start, bytes);
}

/// Wrong on purpose. `cargo xtask sanitize` runs each, and fails unless the sanitizer stops it.
#[cfg(all(test, uclass_sanitize))]
mod canaries {
    use crate::prelude::*;

    #[derive(UClass, Default)]
    struct Plain(u64);

    #[derive(UClass, Default)]
    struct Owning(String);

    /// The block stays, since the default object is in it: only the poison can tell.
    fn read_freed_slot<T: UClass>() {
        let mut objects = Objects::new();
        let object = objects.create::<T>();
        let address = std::ptr::from_ref(&objects[object]).cast::<u64>();
        object.destroy(&mut objects);
        objects.collect_garbage();
        // SAFETY: there is none. The sanitizer ends the process here.
        unsafe { address.read_volatile() };
    }

    #[test]
    #[ignore = "must crash"]
    fn a_slot_freed_without_a_drop() {
        read_freed_slot::<Plain>();
    }

    #[test]
    #[ignore = "must crash"]
    fn a_slot_freed_after_a_drop() {
        read_freed_slot::<Owning>();
    }
}
