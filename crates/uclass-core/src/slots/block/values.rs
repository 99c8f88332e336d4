//! Allocating the room for a block's objects.
//!
//! A cache files a line by its address. If objects are 256 bytes apart, one field of them all falls into a
//! quarter of the cache, and a loop over that field runs as if the rest were not there. So the blocks of
//! such a class start at different lines.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::CACHE_LINE;

/// Over so many bytes at most are the starts of blocks spread.
const MOST_SPREAD: usize = 8 * CACHE_LINE;

/// A smaller block is not worth the padding.
const LEAST_BYTES: usize = 16 << 10;

/// The allocation for that many objects. They start less than its alignment after it does.
fn allocation(object: Layout, capacity: usize) -> Layout {
    let bytes = object.size().saturating_mul(capacity);
    let spread = match bytes {
        LEAST_BYTES.. => (1 << object.size().trailing_zeros()).clamp(CACHE_LINE, MOST_SPREAD),
        _ => 1,
    };
    let align = spread.max(object.align());
    Layout::from_size_align(bytes.saturating_add(align.saturating_sub(step(object))), align)
        .expect("a block of objects fits in memory")
}

/// The least distance between two starts.
fn step(object: Layout) -> usize {
    object.align().max(CACHE_LINE)
}

/// Room for that many objects, in the block with that number.
pub(super) fn allocate(object: Layout, capacity: usize, number: u32) -> NonNull<u8> {
    let layout = allocation(object, capacity);
    if layout.size() == 0 {
        return layout.dangling_ptr();
    }
    // SAFETY: the layout is not empty.
    let start = NonNull::new(unsafe { alloc::alloc(layout) });
    let start = start.unwrap_or_else(|| alloc::handle_alloc_error(layout));
    // Mixed, since classes that are spawned together take numbers in turn.
    let choice = (number.wrapping_mul(0x9e37_79b9) >> 29) as usize;
    // SAFETY: this is a multiple of the step below the alignment, for which the layout has room.
    unsafe { start.add(choice.wrapping_mul(step(object)) % layout.align()) }
}

/// # Safety
/// `values` must be from `allocate` with the same `object` and `capacity`, and is not used again.
pub(super) unsafe fn free(values: NonNull<u8>, object: Layout, capacity: usize) {
    let layout = allocation(object, capacity);
    if layout.size() != 0 {
        let start = values.as_ptr().map_addr(|address| address - address % layout.align());
        // SAFETY: the allocation starts there, as `allocation` says.
        unsafe { alloc::dealloc(start, layout) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Where the blocks of such objects start within `span` bytes. The sanitizer sees the writes.
    fn starts(size: usize, align: usize, span: usize) -> BTreeSet<usize> {
        let object = Layout::from_size_align(size, align).unwrap();
        let start = |number| {
            let values = allocate(object, 1024, number);
            // SAFETY: it has that much room, and is freed once.
            unsafe {
                values.write_bytes(1, size * 1024);
                free(values, object, 1024);
            }
            values.addr().get() % span
        };
        // Every fourth, as for one of four classes.
        (0..256).step_by(4).map(start).collect()
    }

    #[test]
    fn blocks_start_at_each_line_of_an_object_that_its_alignment_allows() {
        assert_eq!(starts(256, 8, 256), [0, 64, 128, 192].into());
        assert_eq!(starts(384, 4, 128), [0, 64].into());
        assert_eq!(starts(256, 128, 256), [0, 128].into());
        assert_eq!(starts(1024, 1024, 1024), [0].into());
        assert_eq!(starts(72, 8, 64), [0].into());
        assert_eq!(starts(0, 16, 16), [0].into());
    }
}
