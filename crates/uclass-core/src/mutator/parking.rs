//! Taking a tree out of the store so that it can be put back.
//!
//! A *parked* tree's handles are stale, but its objects keep their slots and its root keeps its name
//! reserved. That is how an undo brings destroyed objects back under their old handles.

use super::Mutator;
use crate::ObjectChange;
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::slots::Status;

/// A place among siblings. Null stands for the top level, and for the end.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) outer: RawHandle,
    pub(crate) next: RawHandle,
}

impl Position {
    pub(crate) fn of(heap: &Heap, slot: Slot) -> Position {
        let links = heap.slots.links(slot);
        let next = heap.slots.siblings_from(links.next).find(|&next| heap.slots.is_live(next));
        Position { outer: heap.handle(links.outer), next: heap.handle(next.unwrap_or(Slot::NONE)) }
    }
}

impl Mutator<'_> {
    /// Puts an object that is in no list at `position`, whose outer must be there. If its name has
    /// been taken since it gets a number, and if its neighbour has gone it goes to the end.
    pub(crate) fn put_at(&mut self, slot: Slot, position: Position) {
        let outer = position.outer.slot();
        let next = self.heap.locate(position.next).filter(|&next| self.heap.outer(next) == outer);
        self.insert(slot, outer, next.unwrap_or(Slot::NONE));
        self.plans.forget_around(self.heap, slot);
    }

    /// Parks a tree if it is live, and tells where it was.
    pub(crate) fn park(&mut self, root: RawHandle) -> Option<Position> {
        let root = self.heap.locate(root)?;
        let position = Position::of(self.heap, root);
        self.plans.forget_around(self.heap, root);
        if self.reserve_name(root, position, 1) {
            self.detach(root);
        }
        for slot in self.heap.live_tree(root).collect::<Vec<_>>() {
            self.gc.forget_cluster(&mut self.heap.slots, slot);
            self.plans.forget(slot);
            self.changes.report(&mut self.heap.slots, slot, ObjectChange::Destroyed);
            self.heap.slots.set_status(slot, Status::Parked);
        }
        Some(position)
    }

    /// Brings a tree back if it is parked, unless its outer is gone.
    pub(crate) fn unpark(&mut self, root: RawHandle, position: Position) {
        if !self.heap.is_parked(root) || self.heap.is_stale(position.outer) {
            return;
        }
        let (tree, live) = (self.heap.parked_tree(root), self.heap.slots.reached());
        tree.iter().for_each(|object| self.heap.slots.set_status(object.slot(), live));
        self.note_appearances(&tree);
        if self.reserve_name(root.slot(), position, -1) {
            self.put_at(root.slot(), position);
        }
    }

    /// Destroys a tree for good, if it is parked.
    pub(crate) fn kill_parked(&mut self, root: RawHandle, position: Position) {
        if self.heap.is_parked(root) {
            self.reserve_name(root.slot(), position, -1);
            for object in self.heap.parked_tree(root) {
                self.kill(object.slot(), Status::Dead);
            }
        }
    }

    /// Changes the reservations of the root's name, and tells whether it has siblings to keep that
    /// from. A CDO is in no list.
    fn reserve_name(&mut self, root: Slot, position: Position, change: isize) -> bool {
        let links = self.heap.slots.links(root);
        let is_listed = links.previous != Slot::NONE;
        if is_listed {
            self.heap.names.reserve(position.outer, links.name, change);
        }
        is_listed
    }
}
