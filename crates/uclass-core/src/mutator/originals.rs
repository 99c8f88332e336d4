//! Copies of objects as they were before a first write. `privileged::originals` reads them.

use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::reflect::OwnedValue;
use crate::templates::Templates;
use crate::{Obj, PropertyFlags};

const MOST_SPARE: usize = 32;

/// A copy of each object that has been written to, in the order of their first writes.
#[derive(Debug, Default)]
pub struct Originals {
    all: Vec<Original>,
    copied: HashSet<RawHandle>,
    /// Copies that are done with, of different classes. A new one takes over the memory.
    spare: Vec<Original>,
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
        let values = match self.spare.iter().position(|spare| spare.class == class.stamp()) {
            Some(at) => {
                let mut values = self.spare.swap_remove(at).values;
                values.iter_mut().for_each(|(at, copy)| copy.as_mut().assign(value(*at)));
                values
            }
            None => (0..class.properties.len())
                .filter(|&at| !class.properties[at].flags().contains(PropertyFlags::TRANSIENT))
                .map(|at| (at, value(at).to_owned_value()))
                .collect(),
        };
        let pins = templates.pins(slot).cloned().unwrap_or_default();
        self.all.push(Original { object, class: class.stamp(), values, pins });
    }

    /// Whether there is no copy.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Takes out the copies of the objects that pass `test`. Their next writes count as first ones.
    pub fn take(&mut self, test: impl Fn(Obj) -> bool) -> Vec<Original> {
        let taken: Vec<_> = self.all.extract_if(.., |original| test(original.object())).collect();
        taken.iter().for_each(|original| _ = self.copied.remove(&original.object));
        taken
    }

    /// Keeps the memory of copies that were taken, for the next ones.
    pub fn recycle(&mut self, originals: Vec<Original>) {
        for original in originals {
            if self.spare.len() < MOST_SPARE
                && self.spare.iter().all(|spare| spare.class != original.class)
            {
                self.spare.push(original);
            }
        }
    }
}
