//! The entries of the journal.

use std::mem::{replace, swap, take};
use std::sync::Arc;

use super::receipt::Counterfoil;
use crate::class::{ClassId, LeafSet};
use crate::config::ConfigSource;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::mutator::{Mutator, Position};
use crate::reflect::{OwnedValue, Record, RefMode, for_each_reference};
use crate::slots::Flags;
use crate::{Class, Name};

/// A state that one thing had, or is to get.
pub(crate) enum Change {
    Value {
        object: RawHandle,
        class: ClassId,
        property: usize,
        value: OwnedValue,
        /// The object only followed its archetype.
        is_inherited: bool,
    },
    Pin {
        object: RawHandle,
        class: ClassId,
        leaf: usize,
        pinned: bool,
    },
    /// Whether a tree is live or parked.
    Presence {
        object: RawHandle,
        present: bool,
        position: Position,
    },
    Position {
        object: RawHandle,
        position: Position,
        owned: bool,
    },
    Name {
        object: RawHandle,
        name: Name,
    },
    FormerNames {
        object: RawHandle,
        names: Vec<Name>,
    },
    Archetype {
        object: RawHandle,
        archetype: RawHandle,
    },
    /// Between classes with one native class.
    Class {
        object: RawHandle,
        state: Box<ClassState>,
    },
    /// Which version of a data-defined class its name stands for.
    Binding {
        class: Class,
        version: Option<ClassId>,
    },
    Config {
        source: Option<Arc<dyn ConfigSource>>,
        /// The CDOs of that time, for which there are entries.
        cdos: Box<[RawHandle]>,
    },
    /// No change: the object's subobjects were brought up to date, and differ on purpose from
    /// those of its archetype.
    Reviewed {
        object: RawHandle,
    },
    /// No change: other entries have put an object of another native class in this one's place.
    Replaced {
        object: RawHandle,
        by: RawHandle,
    },
    /// No change: its receipt tells whether the entries around it are in force.
    Receipt(Counterfoil),
}

/// All that changes with an object's class, while its native class stays.
pub(crate) struct ClassState {
    pub(crate) class: ClassId,
    pub(crate) record: Option<Record>,
    pub(crate) pins: LeafSet,
}

impl Change {
    pub(crate) fn object(&self) -> Option<RawHandle> {
        match *self {
            Change::Value { object, .. }
            | Change::Pin { object, .. }
            | Change::Presence { object, .. }
            | Change::Position { object, .. }
            | Change::Name { object, .. }
            | Change::FormerNames { object, .. }
            | Change::Archetype { object, .. }
            | Change::Class { object, .. }
            | Change::Reviewed { object } => Some(object),
            Change::Binding { .. }
            | Change::Config { .. }
            | Change::Replaced { .. }
            | Change::Receipt(_) => None,
        }
    }

    /// The objects that exchanging it would need.
    pub(super) fn for_each_reference(&self, visit: &mut impl FnMut(RawHandle, RefMode)) {
        let mut strong = |object| visit(object, RefMode::empty());
        self.object().map(&mut strong);
        match self {
            Change::Presence { position, .. } | Change::Position { position, .. } => {
                strong(position.outer);
            }
            Change::Archetype { archetype, .. } => strong(*archetype),
            Change::Value { value, .. } => {
                for_each_reference(value.view(), RefMode::empty(), visit)
            }
            Change::Class { state, .. } if let Some(record) = &state.record => {
                record.for_each_reference(|target, mode, _| visit(target, mode));
            }
            _ => {}
        }
    }

    /// Gives the store the entry's state, and the entry the store's. It runs no user code, and does
    /// nothing to an object that has been destroyed since.
    pub(super) fn exchange(&mut self, mutator: &mut Mutator<'_>) {
        let live = self.object().and_then(|object| mutator.heap.locate(object));
        match self {
            Change::Presence { object, present, position } => {
                if *present {
                    mutator.unpark(*object, *position);
                } else {
                    *position = mutator.park(*object).unwrap_or(*position);
                }
                // If its outer is gone it stays parked, and dropping this entry must end it.
                *present = !*present || mutator.heap.is_parked(*object);
            }
            Change::Binding { class, version } => {
                *version = mutator.heap.classes.bind(*class, *version)
            }
            Change::Config { source, .. } => swap(&mut mutator.templates.config, source),
            Change::Receipt(counterfoil) => counterfoil.exchange(),
            _ if let Some(slot) = live => self.exchange_with_live(mutator, slot),
            _ => {}
        }
    }

    fn exchange_with_live(&mut self, mutator: &mut Mutator<'_>, slot: Slot) {
        let links = *mutator.heap.slots.links(slot);
        match self {
            Change::Value { class, property, value, .. } if *class == links.class => {
                mutator.note_write(slot);
                mutator.note_template_write(slot, *property);
                mutator.heap.property_mut(slot, *property).swap(value);
            }
            Change::Pin { class, leaf, pinned, .. } if *class == links.class => {
                *pinned =
                    mutator.templates.replace_pin(&mut mutator.heap.slots, slot, *leaf, *pinned);
            }
            Change::Position { position, owned, .. }
                if !mutator.heap.is_stale(position.outer)
                    && !mutator.heap.is_within(position.outer.slot(), slot) =>
            {
                let target = replace(position, Position::of(mutator.heap, slot));
                mutator.note_write(slot);
                mutator.plans.forget_around(mutator.heap, slot);
                mutator.detach(slot);
                let is_owned = replace(owned, mutator.heap.has(slot, Flags::OWNED));
                mutator
                    .heap
                    .slots
                    .flags_mut(slot)
                    .set(Flags::OWNED, is_owned && !target.outer.is_null());
                mutator.put_at(slot, target);
                mutator.note_relocation(slot);
            }
            // A CDO is in no list of siblings, and so in no index of their names.
            Change::Name { name, .. } if links.previous == Slot::NONE => {
                mutator.note_write(slot);
                swap(&mut mutator.heap.slots.links_mut(slot).name, name);
            }
            Change::Name { name, .. } if *name != links.name => {
                mutator.note_write(slot);
                mutator.plans.forget_around(mutator.heap, slot);
                mutator.heap.names.rename(&mut mutator.heap.slots, slot, replace(name, links.name));
                mutator.note_relocation(slot);
            }
            Change::FormerNames { names, .. } => {
                swap(mutator.templates.former_names_mut(slot), names)
            }
            Change::Archetype { archetype, .. } => {
                mutator.note_write(slot);
                mutator.set_archetype(
                    slot,
                    replace(archetype, mutator.heap.handle(links.archetype)).slot(),
                );
            }
            Change::Class { state, .. } => {
                mutator.note_write(slot);
                mutator.plans.forget_around(mutator.heap, slot);
                let slots = &mut mutator.heap.slots;
                swap(&mut slots.links_mut(slot).class, &mut state.class);
                state.record = slots.replace_record(slot, state.record.take());
                state.pins = mutator.templates.replace_pins(slots, slot, take(&mut state.pins));
                mutator.gc.note_new_edges(slots, slot);
            }
            _ => {}
        }
    }
}

/// For each object that the entries have replaced, in either direction, the live one in its place.
pub(crate) fn replacements<'a>(
    heap: &Heap,
    changes: impl IntoIterator<Item = &'a Change>,
) -> HashMap<RawHandle, RawHandle> {
    let (mut linked, mut replacements) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
    for change in changes {
        if let &Change::Replaced { object, by } = change {
            linked.entry(object).or_default().push(by);
            linked.entry(by).or_default().push(object);
        }
    }
    // Of the objects that have replaced one another, at most one is live.
    for &live in linked.keys().filter(|&&object| heap.contains(object)) {
        let mut pending = linked[&live].clone();
        while let Some(other) = pending.pop() {
            if other != live && replacements.insert(other, live).is_none() {
                pending.extend(&linked[&other]);
            }
        }
    }
    replacements
}
