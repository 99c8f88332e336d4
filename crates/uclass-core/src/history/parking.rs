//! Objects that are gone, but that the history can bring back.

use super::change::{Change, Position};
use crate::Name;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::slots::{Flags, Status};
use crate::store::Store;

impl Store {
    /// Makes a live tree stale without ending it, and tells where it was.
    pub(super) fn park(&mut self, root: RawHandle) -> Option<Position> {
        self.slots.resolve(root)?;
        let (slot, position) = (root.slot(), self.position(root.slot()));
        self.forget_plans(slot);
        if self.is_listed(slot) {
            self.detach(slot);
            self.history.reserve((position.outer, self.slots.links(slot).name), 1);
        }
        for slot in self.live_tree(slot).collect::<Vec<_>>() {
            self.forget_cluster(slot);
            self.plans.forget(slot);
            self.changes.report(&mut self.slots, slot, crate::ObjectChange::Destroyed);
            self.slots.set_status(slot, Status::Parked);
        }
        Some(position)
    }

    /// Brings a parked tree back, unless its outer is gone.
    pub(super) fn unpark(&mut self, root: RawHandle, position: Position) {
        let Some(outer) = self.outer_at(position).filter(|_| self.is_parked(root)) else { return };
        let tree = self.parked_tree(root.slot());
        let reached = self.slots.reached();
        tree.iter().for_each(|object| self.slots.set_status(object.slot(), reached));
        self.note_appearances(&tree);
        if self.is_listed(root.slot()) {
            self.history.reserve((position.outer, self.slots.links(root.slot()).name), -1);
            self.settle_at(root.slot(), outer, position.next);
        }
    }

    /// Brings a parked subobject back, past the journal, and returns the name that it had.
    pub(crate) fn unpark_briefly(&mut self, root: RawHandle) -> Option<Name> {
        let links = *self.is_parked(root).then(|| self.slots.links(root.slot()))?;
        self.unpark(
            root,
            Position { outer: self.slots.handle(links.outer), next: RawHandle::NULL },
        );
        self.slots.resolve(root).map(|_| links.name)
    }

    /// Ends `unpark_briefly` for the trees that have not been destroyed meanwhile.
    ///
    /// What was written to them from the entry `mark` on is taken back first. An undo would come to
    /// those entries while the trees are still parked, and pass over them.
    pub(crate) fn park_again(&mut self, roots: &[(RawHandle, Name)], mark: usize) {
        if roots.is_empty() {
            return;
        }
        let live = roots.iter().filter(|(root, _)| self.slots.resolve(*root).is_some());
        let trees = live.flat_map(|(root, _)| self.live_tree(root.slot()));
        let inside: HashSet<_> = trees.map(|slot| self.slots.handle(slot)).collect();
        let is_write = |change: &Change| match change {
            Change::Value { object, .. } | Change::Pin { object, .. } => inside.contains(object),
            _ => false,
        };
        let (mut writes, others): (Vec<_>, _) =
            self.take_changes(mark).into_iter().partition(is_write);
        self.exchange_all(&mut writes);
        others.into_iter().for_each(|change| self.record(change));
        for &(root, name) in roots {
            if let Some(position) = self.park(root) {
                let links = self.slots.links_mut(root.slot());
                let borrowed = std::mem::replace(&mut links.name, name);
                self.history.reserve((position.outer, borrowed), -1);
                self.history.reserve((position.outer, name), 1);
            }
        }
    }

    pub(crate) fn is_parked(&self, object: RawHandle) -> bool {
        self.slots.handle(object.slot()) == object
            && self.slots.status(object.slot()) == Status::Parked
    }

    pub(super) fn parked_tree(&self, root: Slot) -> Vec<RawHandle> {
        let parked = self.tree(root).filter(|&slot| self.slots.status(slot) == Status::Parked);
        parked.map(|slot| self.slots.handle(slot)).collect()
    }

    /// CDOs are in no list of siblings.
    fn is_listed(&self, slot: Slot) -> bool {
        self.slots.links(slot).previous != Slot::NONE
    }

    /// Whether a parked object would want that name back. Inside a transaction it is free, since
    /// whatever takes it there is undone first.
    #[inline]
    pub(crate) fn is_reserved(&self, outer: Slot, name: Name) -> bool {
        !self.is_recording() && self.history.has_reserved(|| (self.slots.handle(outer), name))
    }

    /// Drops entries for good. What only they could have brought back is now destroyed.
    pub(crate) fn release(&mut self, changes: Vec<Change>) {
        changes.iter().for_each(|change| self.end_parked(change));
    }

    /// Destroys the parked objects whose replacements have been destroyed outside the history, so that
    /// a replay does not bring them back.
    pub(super) fn end_replaced(&mut self, changes: &[Change]) {
        let is_gone = |it| self.slots.resolve(it).is_none() && !self.is_parked(it);
        let mut doomed = HashSet::default();
        // In a chain of replacements, the entry for the one that was last live comes last.
        for change in changes.iter().rev() {
            if let &Change::Replaced { object, by } = change
                && [object, by].iter().any(|&it| is_gone(it) || doomed.contains(&it))
            {
                doomed.extend([object, by]);
            }
        }
        let is_doomed = |change: &&Change| change.object().is_some_and(|it| doomed.contains(&it));
        changes.iter().filter(is_doomed).for_each(|change| self.end_parked(change));
    }

    /// Destroys the tree that exchanging the entry would bring back, if there is one.
    fn end_parked(&mut self, change: &Change) {
        if let &Change::Presence { object, present: true, position } = change
            && self.is_parked(object)
        {
            if self.is_listed(object.slot()) {
                self.history.reserve((position.outer, self.slots.links(object.slot()).name), -1);
            }
            self.parked_tree(object.slot()).into_iter().for_each(|it| self.kill_one(it.slot()));
        }
    }

    /// Parks a tree, as part of what is being recorded.
    pub(crate) fn remove(&mut self, root: Slot) {
        let (object, position) = (self.slots.handle(root), self.position(root));
        self.change(Change::Presence { object, present: false, position });
    }

    /// Records that a tree, which is in its place, is new.
    #[inline(always)]
    pub(crate) fn record_creation(&mut self, root: Slot) {
        if self.is_recording() {
            self.record_presence(root);
        }
    }

    #[inline(never)]
    fn record_presence(&mut self, root: Slot) {
        let (object, position) = (self.slots.handle(root), self.position(root));
        self.forget_plans(root);
        self.record(Change::Presence { object, present: false, position });
    }

    /// The live objects of the tree whose engine state wants to hear when they come and go.
    pub(crate) fn with_engine_state(&self, root: Slot) -> Vec<RawHandle> {
        let has_state = |&slot: &Slot| {
            self.slots.class(slot).supervisor.is_some()
                && !self.slots.flags(slot).contains(Flags::TEMPLATE)
        };
        self.live_tree(root).filter(has_state).map(|slot| self.slots.handle(slot)).collect()
    }
}
