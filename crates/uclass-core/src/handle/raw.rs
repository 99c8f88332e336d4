//! The untyped bits of a handle.

use std::fmt;
use std::num::NonZeroU64;

/// A position in a store, which holds one object after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    /// Stands for no slot in links: no outer, no child, no archetype.
    pub(crate) const NONE: Slot = Slot(u32::MAX);

    #[inline]
    pub(crate) fn some(self) -> Option<Slot> {
        (self != Slot::NONE).then_some(self)
    }
}

/// A slot and the generation of one of its objects.
///
/// The transparent layout makes both a handle and an `Option` of one a single word that reflection
/// can read as `Option<RawHandle>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct RawHandle(NonZeroU64);

impl RawHandle {
    pub(crate) const NULL: RawHandle = RawHandle::new(Slot::NONE, 0);

    #[inline]
    pub(crate) const fn new(slot: Slot, generation: u32) -> RawHandle {
        match NonZeroU64::new((generation as u64) << 32 | slot.0 as u64) {
            Some(bits) => RawHandle(bits),
            // Generations start at one, so this names no object.
            None => RawHandle(NonZeroU64::MAX),
        }
    }

    #[inline]
    pub(crate) const fn slot(self) -> Slot {
        Slot(self.0.get() as u32)
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    #[inline]
    pub(crate) const fn bits(self) -> u64 {
        self.0.get()
    }

    /// Zero for null, as foreign code expects.
    #[inline]
    pub(super) const fn to_public_bits(self) -> u64 {
        if self.is_null() { 0 } else { self.bits() }
    }

    #[inline]
    pub(super) const fn from_public_bits(bits: u64) -> RawHandle {
        match NonZeroU64::new(bits) {
            Some(bits) if !RawHandle(bits).is_null() => RawHandle(bits),
            _ => RawHandle::NULL,
        }
    }

    #[inline]
    pub(crate) const fn is_null(self) -> bool {
        self.slot().0 == Slot::NONE.0
    }
}

impl fmt::Debug for RawHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            f.write_str("null")
        } else {
            write!(f, "{}v{:x}", self.slot().0, self.generation())
        }
    }
}
