//! The changes that can be recorded, each as a method that makes its entry.

use std::ops::Range;

use super::{Change, Journal};
use crate::handle::{RawHandle, Slot};
use crate::mutator::Position;
use crate::reflect::OwnedValue;
use crate::slots::Flags;
use crate::templates::Inheritance;
use crate::{Error, Name};

impl Journal<'_> {
    /// Sets a property.
    pub(crate) fn assign(&mut self, slot: Slot, property: usize, value: OwnedValue) {
        let (object, class) = (self.heap().handle(slot), self.heap().class_id(slot));
        self.change(Change::Value { object, class, property, value, is_inherited: false });
    }

    /// As `assign`, for a value that comes from the object's archetype.
    pub(crate) fn inherit(&mut self, slot: Slot, property: usize, value: OwnedValue) {
        let (object, class) = (self.heap().handle(slot), self.heap().class_id(slot));
        self.change(Change::Value { object, class, property, value, is_inherited: true });
    }

    /// Gives those leaves of a property the archetype's values, and unpins them. Tells whether a
    /// value changed.
    pub(crate) fn revert(&mut self, slot: Slot, property: usize, leaves: Range<usize>) -> bool {
        let object = Inheritance::of(self.heap(), slot);
        let merged =
            object.merged(property, object.inherited(property).view(), |at| leaves.contains(&at));
        let has_changed = merged.map(|merged| self.assign(slot, property, merged)).is_some();
        self.set_pins(slot, leaves, false);
        has_changed
    }

    /// Pins or unpins leaves.
    pub(crate) fn set_pins(
        &mut self,
        slot: Slot,
        leaves: impl IntoIterator<Item = usize>,
        pinned: bool,
    ) {
        for leaf in leaves {
            if self.mutator.templates.has_pin(slot, leaf) != pinned {
                let (object, class) = (self.heap().handle(slot), self.heap().class_id(slot));
                self.change(Change::Pin { object, class, leaf, pinned });
            }
        }
    }

    pub(crate) fn unpin_all(&mut self, slot: Slot) {
        if let Some(pins) = self.mutator.templates.pins(slot).cloned() {
            self.set_pins(slot, pins.iter(), false);
        }
    }

    /// Makes the references from the rest of its template into the tree of `subobject` null, and
    /// parks that.
    pub(crate) fn remove_from_template(&mut self, subobject: Slot) {
        let heap = self.heap();
        let tree = heap.live_tree(heap.outermost(subobject));
        let holders = tree.filter(|&holder| !heap.is_within(holder, subobject));
        let clear = |target| heap.leads_into(target, subobject).then_some(RawHandle::NULL);
        for (holder, property, value) in heap.redirected_properties(holders, clear) {
            self.assign(holder, property, value);
        }
        self.remove(subobject);
    }

    /// Parks a tree.
    pub(crate) fn remove(&mut self, root: Slot) {
        self.change(self.absence(root));
    }

    /// Records that a tree, which is in its place, is new.
    pub(crate) fn record_creation(&mut self, root: Slot) {
        if self.history.is_recording() {
            self.mutator.plans.forget_around(self.mutator.heap, root);
            self.record(self.absence(root));
        }
    }

    fn absence(&self, root: Slot) -> Change {
        let (object, position) = (self.heap().handle(root), Position::of(self.heap(), root));
        Change::Presence { object, present: false, position }
    }

    /// Moves an object into `outer`, before the sibling `next` or with `NONE` to the end. It gets a
    /// new number if its name is taken there.
    pub(crate) fn move_to(&mut self, slot: Slot, outer: Slot, next: Slot) {
        self.move_as(slot, outer, next, self.heap().has(slot, Flags::OWNED));
    }

    /// As `move_to`, and sets whether `outer` owns the object.
    pub(crate) fn move_as(&mut self, slot: Slot, outer: Slot, next: Slot, owned: bool) {
        let [object, outer, next] = [slot, outer, next].map(|slot| self.heap().handle(slot));
        self.change(Change::Position { object, position: Position { outer, next }, owned });
    }

    /// Fails if the name is invalid or taken.
    pub(crate) fn rename(&mut self, slot: Slot, name: Name) -> Result<(), Error> {
        if self.heap().name(slot) != name {
            self.heap().check_name_is_free(self.heap().outer(slot), name)?;
            self.change(Change::Name { object: self.heap().handle(slot), name });
        }
        Ok(())
    }

    /// Gives the object a new number, so that another can have its name.
    pub(crate) fn rename_aside(&mut self, slot: Slot) {
        let name = self.mutator.heap.unique_name(slot, self.heap().outer(slot));
        self.change(Change::Name { object: self.heap().handle(slot), name });
    }

    pub(crate) fn add_former_name(&mut self, template: Slot, name: Name) {
        let mut names = self.mutator.templates.former_names(template).to_vec();
        names.retain(|&former| former != name && former != self.heap().name(template));
        names.push(name);
        self.mutator.heap.names.leases.hold(name.stem());
        self.change(Change::FormerNames { object: self.heap().handle(template), names });
    }

    pub(crate) fn change_archetype(&mut self, slot: Slot, archetype: Slot) {
        if self.heap().archetype(slot) != archetype {
            let (object, archetype) = (self.heap().handle(slot), self.heap().handle(archetype));
            self.change(Change::Archetype { object, archetype });
        }
    }
}
