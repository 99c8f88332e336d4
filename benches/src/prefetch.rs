//! For the floors, which fetch ahead wherever uclass does.

const CACHE_LINE: usize = 64;

/// Starts to load the item at `index` into the cache, whether the list has one there or not.
#[inline(always)]
pub fn prefetch<T>(list: &[T], index: usize) {
    let item = list.as_ptr().wrapping_add(index).cast::<i8>();
    (0..size_of::<T>()).step_by(CACHE_LINE).for_each(|offset| line(item.wrapping_add(offset)));
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
#[inline(always)]
fn line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn line(_: *const i8) {}
