//! From a template to the objects made from it.
//!
//! A list of instances would cost each creation a write and each object some bytes. Instead a template
//! knows the groups of adjacent slots that its instances have used, which a new one rarely adds to.

use crate::handle::Slot;
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::slots::{GroupSet, Status};

/// For each template, where to look for the objects that were made from it.
#[derive(Default)]
pub(crate) struct Instances {
    groups: HashMap<Slot, Groups>,
}

/// A sparse bitmap of groups, in order. It stays in the cache where a hash set would not.
#[derive(Default)]
struct Groups(Vec<GroupSet>);

impl Groups {
    /// Adds the slot's group, and gives that with its neighbours.
    fn insert(&mut self, slot: Slot) -> GroupSet {
        let new = GroupSet::of(slot);
        let found = self.0.binary_search_by_key(&new.position, |known| known.position);
        let at = found.inspect_err(|&at| self.0.insert(at, new)).unwrap_or_else(|at| at);
        self.0[at].add(new);
        self.0[at]
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.0.iter().flat_map(|groups| groups.slots())
    }
}

impl Instances {
    /// Notes where an instance of `archetype` is. Returns the known groups around that one, which
    /// need not be noted again.
    #[cold]
    pub(crate) fn add(&mut self, archetype: Slot, instance: Slot) -> GroupSet {
        let insert = |archetype| self.groups.entry(archetype).or_default().insert(instance);
        archetype.some().map(insert).unwrap_or_default()
    }

    pub(super) fn forget(&mut self, template: Slot) {
        self.groups.remove(&template);
    }

    /// The live and parked objects whose archetype is `template`, in the order of their slots.
    fn live_or_parked(&self, heap: &Heap, template: Slot) -> Vec<Slot> {
        let mut made = Vec::new();
        // Not `collect`, which would leave the nested loops for each slot that it finds.
        self.groups.get(&template).into_iter().flat_map(Groups::slots).for_each(|slot| {
            let is_there = heap.slots.is_live(slot) || heap.slots.status(slot) == Status::Parked;
            if is_there && heap.archetype(slot) == template {
                made.push(slot);
            }
        });
        made
    }

    /// The live objects and templates whose archetype is `template`, in the order of their slots.
    pub(crate) fn of(&self, heap: &Heap, template: Slot) -> Vec<Slot> {
        let mut made = self.live_or_parked(heap, template);
        made.retain(|&slot| heap.slots.is_live(slot));
        made
    }

    /// As `of`, and forgets the groups that hold none, so that only one edit pays for them. A plan
    /// remembers the groups that it has added, so the template's must be dropped.
    pub(crate) fn prune(&mut self, heap: &Heap, template: Slot) -> Vec<Slot> {
        let (mut made, mut groups) = (self.live_or_parked(heap, template), Groups::default());
        made.iter().for_each(|&slot| _ = groups.insert(slot));
        self.groups.insert(template, groups);
        made.retain(|&slot| heap.slots.is_live(slot));
        made
    }

    /// An object that was made from something in the tree of `template`, and is live `or_parked`.
    pub(crate) fn first_user(&self, heap: &Heap, template: Slot, or_parked: bool) -> Option<Slot> {
        let mut users = heap.live_tree(template).flat_map(|part| self.live_or_parked(heap, part));
        users.find(|&user| or_parked || heap.slots.is_live(user))
    }
}

#[cfg(test)]
mod tests {
    use super::{Groups, Slot};

    #[test]
    fn groups_come_out_once_each_and_in_order() {
        let mut groups = Groups::default();
        for slot in [70_000, 4095, 0, 4096, 70_001, 1 << 31, 63] {
            groups.insert(Slot(slot));
        }
        let expected = [0, 4032, 4096, 69_952, 1 << 31].map(|first| first..first + 64);
        assert!(groups.slots().eq(expected.into_iter().flatten().map(Slot)));
    }
}
