//! The entries of the journal.

use std::mem::{replace, swap};

use crate::class::{ClassId, LeafSet};
use crate::config::ConfigSource;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{OwnedValue, Record, RefMode, for_each_reference};
use crate::slots::Flags;
use crate::store::{Naming, Store};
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
    Config(Option<Box<dyn ConfigSource>>),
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
}

/// A place among siblings. Null stands for the top level, and for the end.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) outer: RawHandle,
    pub(crate) next: RawHandle,
}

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
            Change::Binding { .. } | Change::Config(_) | Change::Replaced { .. } => None,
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
            Change::Class { state, .. } => {
                state
                    .record
                    .iter()
                    .for_each(|it| it.for_each_reference(|it, mode, _| visit(it, mode)));
            }
            _ => {}
        }
    }
}

impl Store {
    /// Gives the store the entry's state, and the entry the store's. It runs no user code, and does
    /// nothing to an object that has been destroyed since.
    pub(super) fn exchange(&mut self, change: &mut Change) {
        let slot = change.object().map_or(Slot::NONE, RawHandle::slot);
        let is_live = change.object().is_some_and(|object| self.slots.resolve(object).is_some());
        match change {
            Change::Presence { object, present, position } => {
                if !replace(present, !*present) {
                    *position = self.park(*object).unwrap_or(*position);
                } else {
                    self.unpark(*object, *position);
                    // If its outer is gone it stays parked, and dropping this entry must end it.
                    *present = self.is_parked(*object);
                }
            }
            Change::Binding { class, version } => *version = self.classes.bind(*class, *version),
            Change::Config(source) => swap(&mut self.config, source),
            _ if !is_live => {}
            Change::Value { class, property, value, .. } => {
                if self.slots.links(slot).class == *class {
                    self.note_write(slot);
                    self.note_template_write(slot, *property);
                    self.property_raw(slot, *property).swap(value);
                }
            }
            Change::Pin { class, leaf, pinned, .. } => {
                if self.slots.links(slot).class == *class {
                    *pinned = self.replace_pin(slot, *leaf, *pinned);
                }
            }
            Change::Position { position, owned, .. } => {
                self.exchange_position(slot, position, owned)
            }
            Change::Name { name, .. } => {
                let links = *self.slots.links(slot);
                if links.name != *name {
                    let counter = self.class_info(slot).counter;
                    let free = self.claim_name(links.outer, Naming::Unique(*name), counter);
                    self.note_write(slot);
                    self.forget_plans(slot);
                    self.set_name(slot, free);
                    self.changes.report(&mut self.slots, slot, crate::ObjectChange::Relocated);
                    *name = links.name;
                }
            }
            Change::FormerNames { names, .. } => self.swap_former_names(slot, names),
            Change::Archetype { archetype, .. } => {
                let old = self.slots.handle(self.slots.links(slot).archetype);
                self.note_write(slot);
                self.set_archetype(slot, replace(archetype, old).slot());
            }
            Change::Class { state, .. } => {
                self.note_write(slot);
                self.forget_plans(slot);
                swap(&mut self.slots.links_mut(slot).class, &mut state.class);
                state.record = self.slots.replace_record(slot, state.record.take());
                state.pins = self.replace_pins(slot, std::mem::take(&mut state.pins));
                self.note_new_edges(slot);
            }
            Change::Reviewed { .. } | Change::Replaced { .. } => {}
        }
    }

    fn exchange_position(&mut self, slot: Slot, position: &mut Position, owned: &mut bool) {
        let Some(outer) = self.outer_at(*position).filter(|&outer| !self.is_within(outer, slot))
        else {
            return;
        };
        let before = self.position(slot);
        self.note_write(slot);
        self.forget_plans(slot);
        self.detach(slot);
        let flags = self.slots.flags_mut(slot);
        let was_owned = flags.contains(Flags::OWNED);
        flags.set(Flags::OWNED, replace(owned, was_owned) && outer != Slot::NONE);
        self.settle_at(slot, outer, replace(position, before).next);
        self.changes.report(&mut self.slots, slot, crate::ObjectChange::Relocated);
    }

    pub(crate) fn position(&self, slot: Slot) -> Position {
        let links = self.slots.links(slot);
        let next = self.siblings_from(links.next).find(|&next| self.slots.is_live(next));
        let handle = |slot| self.slots.handle(slot);
        Position { outer: handle(links.outer), next: next.map_or(RawHandle::NULL, handle) }
    }

    /// `None` if the outer is gone.
    pub(super) fn outer_at(&self, position: Position) -> Option<Slot> {
        let outer = position.outer;
        (outer.is_null() || self.slots.resolve(outer).is_some()).then_some(outer.slot())
    }

    /// Puts an object that is in no list into `outer`. What happened outside the history may have
    /// taken its name or its neighbour, and then it gets a number or goes to the end.
    pub(super) fn settle_at(&mut self, slot: Slot, outer: Slot, next: RawHandle) {
        let naming = Naming::Unique(self.slots.links(slot).name);
        let counter = self.class_info(slot).counter;
        self.slots.links_mut(slot).name = self.claim_name(outer, naming, counter);
        let is_sibling =
            self.slots.resolve(next).is_some() && self.slots.links(next.slot()).outer == outer;
        self.attach_before(slot, outer, if is_sibling { next.slot() } else { Slot::NONE });
        self.forget_plans(slot);
    }
}
