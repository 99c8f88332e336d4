//! Copies of the native CDOs as they were before any edit.
//!
//! A class that is first used after an edit must end up as if it had been used before. So the first
//! edit of a native CDO copies them all. From then on `construct` works against those copies, and
//! each new CDO catches up with the edits afterwards.

use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;

#[derive(Default)]
pub(crate) struct UneditedCdos {
    /// For each object of a native CDO's tree, its copy. The copies' archetypes are copies too.
    copies: HashMap<RawHandle, RawHandle>,
    originals: HashMap<Slot, RawHandle>,
}

impl UneditedCdos {
    /// True until a native CDO is first edited.
    pub(crate) fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    pub(crate) fn insert(&mut self, original: RawHandle, copy: RawHandle) {
        self.copies.insert(original, copy);
        self.originals.insert(copy.slot(), original);
    }

    pub(super) fn forget(&mut self, copy: Slot) {
        if let Some(original) = self.originals.remove(&copy) {
            self.copies.remove(&original);
        }
    }

    pub(crate) fn copy_of(&self, original: RawHandle) -> Option<RawHandle> {
        self.copies.get(&original).copied()
    }

    pub(crate) fn original_of(&self, copy: Slot) -> Option<RawHandle> {
        self.originals.get(&copy).copied()
    }

    /// The template as `construct` should see it: its copy, or itself while nothing is edited.
    pub(crate) fn version_of(&self, template: RawHandle) -> Slot {
        self.copy_of(template).unwrap_or(template).slot()
    }

    /// `archetype`, or if that has been removed, the nearest of its own archetypes that has not. A
    /// copy stands for its original.
    pub(crate) fn surviving_archetype(&self, heap: &Heap, archetype: Slot) -> Slot {
        let current = |slot| heap.locate(self.original_of(slot).unwrap_or(heap.handle(slot)));
        heap.archetypes_from(archetype).find_map(current).unwrap_or(Slot::NONE)
    }
}
