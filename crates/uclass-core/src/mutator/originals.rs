//! Copies of objects as they were before a first write. `privileged::originals` reads them.

use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::reflect::OwnedValue;
use crate::templates::Templates;
use crate::{Obj, PropertyFlags};

/// A copy of each object that has been written to, in the order of their first writes.
#[derive(Debug, Default)]
pub struct Originals {
    all: Vec<Original>,
    copied: HashSet<RawHandle>,
}

/// The properties and pins that an object had, `transient` properties apart.
#[derive(Debug)]
pub struct Original {
    pub(crate) object: RawHandle,
    /// The definition of the class that the properties belong to.
    pub(crate) class: u64,
    /// In the order of their positions.
    pub(crate) values: Vec<(usize, OwnedValue)>,
    pub(crate) pins: LeafSet,
}

impl Originals {
    #[inline(never)]
    pub(super) fn copy(&mut self, heap: &Heap, templates: &Templates, slot: Slot) {
        let object = heap.handle(slot);
        if self.all.last().is_some_and(|last| last.object == object)
            || !heap.slots.is_live(slot)
            || heap.is_template(slot)
            || !self.copied.insert(object)
        {
            return;
        }
        let (class, value) = (heap.class_info(slot), heap.properties(slot));
        let mut values = Vec::with_capacity(class.properties.len());
        for (at, property) in class.properties.iter().enumerate() {
            if !property.flags().contains(PropertyFlags::TRANSIENT) {
                values.push((at, value(at).to_owned_value()));
            }
        }
        let pins = templates.pins(slot).cloned().unwrap_or_default();
        self.all.push(Original { object, class: class.stamp(), values, pins });
    }

    /// Takes out the copies of the objects that pass `test`. Their next writes count as first ones.
    pub fn take(&mut self, test: impl Fn(Obj) -> bool) -> Vec<Original> {
        let taken: Vec<_> = self.all.extract_if(.., |original| test(original.object())).collect();
        taken.iter().for_each(|original| _ = self.copied.remove(&original.object));
        taken
    }
}
