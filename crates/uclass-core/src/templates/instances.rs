//! From a template to the objects made from it.
//!
//! A list of instances would cost each spawn a write and each object some bytes. Instead a template
//! knows the groups of adjacent slots that its instances have used, which a spawn rarely adds to.

use crate::handle::Slot;
use crate::hash::HashMap;
use crate::slots::{Flags, SlotSet, Status};
use crate::store::Store;

#[derive(Default)]
pub(crate) struct Instances {
    groups: HashMap<Slot, Groups>,
}

/// A set of groups as a sparse bitmap, which stays in the cache where a hash set would not.
#[derive(Default)]
struct Groups {
    /// The words that are not zero, each after its position, in order.
    words: Vec<(u32, u64)>,
}

impl Groups {
    fn insert(&mut self, group: u32) {
        let (position, bit) = (group / u64::BITS, 1 << (group % u64::BITS));
        match self.words.binary_search_by_key(&position, |word| word.0) {
            Ok(at) => self.words[at].1 |= bit,
            Err(at) => self.words.insert(at, (position, bit)),
        }
    }

    /// In ascending order.
    fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().flat_map(|&(position, bits)| {
            let left =
                std::iter::successors(Some(bits), |it| Some(it & (it - 1)).filter(|&it| it != 0));
            left.map(move |bits| position * u64::BITS + bits.trailing_zeros())
        })
    }
}

impl Instances {
    #[cold]
    pub(crate) fn add(&mut self, archetype: Slot, instance: Slot) {
        if archetype != Slot::NONE {
            self.groups.entry(archetype).or_default().insert(SlotSet::group_of(instance));
        }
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

    /// The live and parked objects of one group whose archetype is `template`.
    fn made_from(&self, template: Slot, group: u32) -> impl Iterator<Item = Slot> {
        (group * SlotSet::GROUP..(group + 1) * SlotSet::GROUP).map(Slot).filter(move |&slot| {
            (self.slots.is_live(slot) || self.slots.status(slot) == Status::Parked)
                && self.slots.links(slot).archetype == template
        })
    }

    fn live_or_parked_instances(&self, template: Slot) -> Vec<Slot> {
        let groups =
            self.templates.instances.groups.get(&template).into_iter().flat_map(Groups::iter);
        groups.flat_map(|group| self.made_from(template, group)).collect()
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
        made.iter().for_each(|&slot| groups.insert(SlotSet::group_of(slot)));
        self.templates.instances.groups.insert(template, groups);
        // A plan remembers the last group that it added.
        self.forget_plans(template);
        made.retain(|&slot| self.slots.is_live(slot));
        made
    }

    /// An object outside the template, live or parked, that was made from something in it.
    pub(crate) fn user_of(&self, template: Slot) -> Option<Slot> {
        self.live_tree(template).find_map(|part| {
            let groups = self.templates.instances.groups.get(&part)?;
            let users = groups.iter().flat_map(|group| self.made_from(part, group));
            // Undoing in order brings the template back before anything parked that needs it.
            users.filter(|&user| self.slots.is_live(user) || !self.is_recording()).min()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Groups;

    #[test]
    fn groups_come_out_once_each_and_in_order() {
        let mut groups = Groups::default();
        [700, 63, 0, 64, 700, 1 << 25, 5, 63].into_iter().for_each(|it| groups.insert(it));
        assert_eq!(groups.iter().collect::<Vec<_>>(), [0, 5, 63, 64, 700, 1 << 25]);
    }
}
