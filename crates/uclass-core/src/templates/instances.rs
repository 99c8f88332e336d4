//! From a template to the objects made from it.
//!
//! A list of instances would cost each spawn a write and each object some bytes. Instead a template
//! knows the groups of adjacent slots that its instances have used, which a spawn rarely adds to.

use crate::handle::Slot;
use crate::hash::HashMap;
use crate::slots::{Flags, GroupSet, Status};
use crate::store::Store;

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
        let found = self.0.binary_search_by_key(&new.position, |it| it.position);
        let at = found.inspect_err(|&at| self.0.insert(at, new)).unwrap_or_else(|at| at);
        self.0[at].add(new);
        self.0[at]
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.0.iter().flat_map(|groups| groups.slots())
    }
}

impl Instances {
    /// Gives some of the groups that the archetype now knows of.
    #[cold]
    pub(crate) fn add(&mut self, archetype: Slot, instance: Slot) -> GroupSet {
        let insert = |archetype| self.groups.entry(archetype).or_default().insert(instance);
        archetype.some().map(insert).unwrap_or_default()
    }

    pub(super) fn forget(&mut self, template: Slot) {
        self.groups.remove(&template);
    }
}

impl Store {
    pub(crate) fn set_archetype(&mut self, slot: Slot, archetype: Slot) {
        self.slots.links_mut(slot).archetype = archetype;
        self.slots.flags_mut(slot).insert(Flags::LINKED);
        self.templates.instances.add(archetype, slot);
        self.note_new_edges(slot);
    }

    /// The live and parked objects whose archetype is `template`, in the order of their slots.
    fn made_from(&self, template: Slot) -> impl Iterator<Item = Slot> {
        let groups = self.templates.instances.groups.get(&template);
        groups.into_iter().flat_map(Groups::slots).filter(move |&slot| {
            (self.slots.is_live(slot) || self.slots.status(slot) == Status::Parked)
                && self.slots.links(slot).archetype == template
        })
    }

    fn live_or_parked_instances(&self, template: Slot) -> Vec<Slot> {
        let mut made = Vec::new();
        // Not `collect`, which would leave the nested loops for each slot that it finds.
        self.made_from(template).for_each(|slot| made.push(slot));
        made
    }

    /// The live objects and templates whose archetype is `template`, in the order of their slots.
    pub(crate) fn instances_of(&self, template: Slot) -> Vec<Slot> {
        let mut made = self.live_or_parked_instances(template);
        made.retain(|&slot| self.slots.is_live(slot));
        made
    }

    /// As `instances_of`, and forgets the groups that hold none, so that only one edit pays for them.
    pub(super) fn review_instances(&mut self, template: Slot) -> Vec<Slot> {
        let mut made = self.live_or_parked_instances(template);
        let mut groups = Groups::default();
        made.iter().for_each(|&slot| _ = groups.insert(slot));
        self.templates.instances.groups.insert(template, groups);
        // A plan remembers the groups that it has added.
        self.forget_plans(template);
        made.retain(|&slot| self.slots.is_live(slot));
        made
    }

    /// An object outside the template, live or parked, that was made from something in it.
    pub(crate) fn user_of(&self, template: Slot) -> Option<Slot> {
        self.live_tree(template).find_map(|part| {
            let users = self.made_from(part);
            // Undoing in order brings the template back before anything parked that needs it.
            users.filter(|&user| self.slots.is_live(user) || !self.is_recording()).min()
        })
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
