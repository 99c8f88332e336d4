//! Overrides that hold even while they equal the archetype's value.

use std::ops::Range;

use crate::Obj;
use crate::class::LeafSet;
use crate::handle::Slot;
use crate::history::Change;
use crate::slots::Flags;
use crate::store::Store;

impl Store {
    #[inline]
    pub(crate) fn pins(&self, slot: Slot) -> Option<&LeafSet> {
        self.templates.pins.get(slot)
    }

    /// Whether the leaf is pinned, by a pin or by the engine.
    pub(super) fn is_pinned(&self, slot: Slot, leaf: usize) -> bool {
        self.pins(slot).is_some_and(|pins| pins.contains(leaf)) || self.is_placement(slot, leaf)
    }

    pub(super) fn is_placement(&self, slot: Slot, leaf: usize) -> bool {
        let Some(supervisor) = self.slots.class(slot).supervisor else {
            return false;
        };
        let (class, object) = (self.class_info(slot), Obj::from_raw(self.slots.handle(slot)));
        !self.is_template(slot)
            && supervisor.is_local(
                self.as_objects(),
                object,
                &class.properties[class.leaves[leaf].property],
            )
    }

    /// Pins or unpins leaves through the journal.
    pub(crate) fn pin(&mut self, slot: Slot, leaves: Range<usize>, pinned: bool) {
        for leaf in leaves {
            if self.pins(slot).is_some_and(|pins| pins.contains(leaf)) != pinned {
                self.change_pin(slot, leaf, pinned);
            }
        }
    }

    fn change_pin(&mut self, slot: Slot, leaf: usize, pinned: bool) {
        let (object, class) = (self.slots.handle(slot), self.slots.links(slot).class);
        self.change(Change::Pin { object, class, leaf, pinned });
    }

    pub(crate) fn replace_pin(&mut self, slot: Slot, leaf: usize, pinned: bool) -> bool {
        let mut pins = self.templates.pins.get_mut(slot).map(std::mem::take).unwrap_or_default();
        let was_pinned = pins.contains(leaf);
        pins.set(leaf, pinned);
        self.replace_pins(slot, pins);
        was_pinned
    }

    pub(crate) fn replace_pins(&mut self, slot: Slot, pins: LeafSet) -> LeafSet {
        self.slots.flags_mut(slot).set(Flags::PINNED, !pins.is_empty());
        let table = &mut self.templates.pins;
        if pins.is_empty() { table.remove(slot) } else { table.insert(slot, pins) }
            .unwrap_or_default()
    }
}
