//! What a store keeps about templates, and how an object compares with its archetype.
//!
//! Objects hold whole values. An *override* is a value that differs from the archetype's, or that is
//! *pinned*: marked to stay an override even while the two are equal. This module only knows those
//! things. Changing a template, with all that follows from it, is the job of [`edits`](crate::edits).

mod dependencies;
mod inheritance;
mod instances;
mod unedited;

pub(crate) use dependencies::{archetypes_first, check_no_cycle};
pub(crate) use inheritance::{Inheritance, refers_to};
pub(crate) use instances::Instances;
use unedited::UneditedCdos;

use std::sync::Arc;

use crate::class::{ClassId, LeafSet};
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::slots::{Flags, SlotMap, Slots};
use crate::{ConfigSource, Name};

#[derive(Default)]
pub(crate) struct Templates {
    pub(crate) instances: Instances,
    pub(crate) unedited: UneditedCdos,
    /// Where class defaults come from besides code.
    pub(crate) config: Option<Arc<dyn ConfigSource>>,
    /// How often the program has edited a template, or changes have been taken back or made again.
    pub(crate) edits: u64,
    /// The pinned leaves of each object that is flagged `PINNED`.
    pins: SlotMap<LeafSet>,
    former_names: HashMap<Slot, Vec<Name>>,
}

impl Templates {
    /// Drops what is kept about a template that has ended.
    pub(crate) fn forget(&mut self, template: Slot) {
        self.instances.forget(template);
        self.former_names.remove(&template);
        self.unedited.forget(template);
    }

    /// The names that this very template has had, oldest first.
    pub(crate) fn former_names(&self, template: Slot) -> &[Name] {
        self.former_names.get(&template).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn all_former_names(&self) -> impl Iterator<Item = &Name> {
        self.former_names.values().flatten()
    }

    pub(crate) fn former_names_mut(&mut self, template: Slot) -> &mut Vec<Name> {
        self.former_names.entry(template).or_default()
    }

    #[inline]
    pub(crate) fn pins(&self, slot: Slot) -> Option<&LeafSet> {
        self.pins.get(slot)
    }

    #[inline]
    pub(crate) fn has_pin(&self, slot: Slot, leaf: usize) -> bool {
        self.pins(slot).is_some_and(|pins| pins.contains(leaf))
    }

    /// Pins or unpins a leaf, and tells whether it was pinned.
    pub(crate) fn replace_pin(
        &mut self,
        slots: &mut Slots,
        slot: Slot,
        leaf: usize,
        pinned: bool,
    ) -> bool {
        let mut pins = self.pins.get_mut(slot).map(std::mem::take).unwrap_or_default();
        let was_pinned = pins.contains(leaf);
        pins.set(leaf, pinned);
        self.replace_pins(slots, slot, pins);
        was_pinned
    }

    pub(crate) fn replace_pins(&mut self, slots: &mut Slots, slot: Slot, pins: LeafSet) -> LeafSet {
        slots.flags_mut(slot).set(Flags::PINNED, !pins.is_empty());
        let old =
            if pins.is_empty() { self.pins.remove(slot) } else { self.pins.insert(slot, pins) };
        old.unwrap_or_default()
    }

    /// The leaves that are pinned or differ from the archetype's, `transient` ones included.
    pub(crate) fn overridden_leaves(&self, heap: &Heap, slot: Slot) -> LeafSet {
        Inheritance::of(heap, slot).differing_or(self.pins(slot))
    }

    /// The indices of the properties in the PostConstructLink of a class that has its CDO.
    pub(crate) fn post_construct_link(&self, heap: &Heap, class: ClassId) -> Vec<usize> {
        let mut link = Vec::new();
        for class in heap.classes[class].lineage.iter().rev().map(|base| &heap.classes[base.id]) {
            let Some(cdo) = class.cdo.filter(|_| !class.is_native()).map(RawHandle::slot) else {
                link.extend(&class.post_construct);
                break;
            };
            link.extend(Inheritance::of(heap, cdo).properties().end..class.properties.len());
            let overridden = self.overridden_leaves(heap, cdo);
            link.extend(overridden.iter().map(|leaf| class.leaves[leaf].property));
        }
        link.sort_unstable();
        link.dedup();
        link
    }

    /// The CDOs and their unedited copies, which are never collected.
    pub(crate) fn default_objects(&self, heap: &Heap) -> impl Iterator<Item = RawHandle> {
        let cdos = heap.classes.iter().filter_map(|class| class.cdo);
        cdos.flat_map(|cdo| [Some(cdo), self.unedited.copy_of(cdo)]).flatten()
    }
}
