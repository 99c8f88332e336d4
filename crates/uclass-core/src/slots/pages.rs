//! Giving memory back to the system.
//!
//! An allocator keeps freed memory of a block's size resident, unless it happens to lie at the end
//! of its heap. So the pages are dropped before the memory is freed.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// Drops the items, and frees the list without leaving its pages resident.
pub(super) fn release<T>(mut list: Vec<T>) {
    list.clear();
    discard(list.spare_capacity_mut());
}

/// Lets the system take the whole pages inside `memory`, until they are next written.
#[cfg(all(any(target_os = "linux", target_os = "android"), not(miri)))]
pub(super) fn discard<T>(memory: &mut [MaybeUninit<T>]) {
    // SAFETY: the query has no preconditions.
    let page = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) });
    let Ok(page @ 1..) = page else { return };
    let (bytes, start) = (size_of_val(memory), memory.as_mut_ptr().cast::<u8>());
    let skipped = start.addr().next_multiple_of(page) - start.addr();
    let whole = bytes.saturating_sub(skipped) / page * page;
    if whole > 0 {
        // SAFETY: the pages lie inside `memory`, which is borrowed exclusively and may hold any
        // bytes. If the call fails they stay as they are.
        unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_DONTNEED) };
    }
}

/// Elsewhere it is left to the allocator.
#[cfg(not(all(any(target_os = "linux", target_os = "android"), not(miri))))]
pub(super) fn discard<T>(_memory: &mut [MaybeUninit<T>]) {}
