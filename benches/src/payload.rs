//! The data that every contestant stores.

use std::array;
use std::hint::black_box;

/// The 128 plain bytes of a flat object, or of a tree's root.
pub type Body = [f32; 32];

/// The 64 plain bytes of a tree's child.
pub type PartBody = [f32; 16];

/// The children of a tree, in order.
pub const PART_NAMES: [&str; PARTS] = ["Hull", "Turret", "Barrel", "Antenna"];
pub const PARTS: usize = 4;

/// The 24-byte string of a tree's root.
pub const LABEL: &str = "twenty-four bytes of tag";

/// The list of a tree's root.
pub const ITEMS: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

/// Opaque to the optimiser, as a template made at run time is.
pub fn body() -> Body {
    black_box(array::from_fn(|index| index as f32 + 0.5))
}

/// Differs from child to child, so that a check notices a mix-up.
pub fn part_body(part: usize) -> PartBody {
    black_box(array::from_fn(|index| (100 * part + index) as f32 + 0.25))
}

/// The child that `part` refers to. The references form a ring.
pub const fn sibling_of(part: usize) -> usize {
    (part + 1) % PARTS
}

/// The same numbers for every contestant and on every run.
pub fn rng() -> fastrand::Rng {
    fastrand::Rng::with_seed(0x5EED)
}
