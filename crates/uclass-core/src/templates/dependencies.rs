//! Which whole templates are made from which. That relation must stay free of cycles.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::Error;
use crate::handle::Slot;
use crate::hash::HashMap;
use crate::store::Store;

impl Store {
    /// The other whole templates that parts of this one were made from.
    fn dependencies(&self, top: Slot) -> BTreeSet<Slot> {
        let archetypes =
            self.live_tree(top).filter_map(|part| self.slots.links(part).archetype.some());
        archetypes.map(|archetype| self.top(archetype)).filter(|&other| other != top).collect()
    }

    /// Fails, naming the chain, if `top` may not be made from `source` because that is made from it.
    pub(super) fn check_no_cycle(&self, top: Slot, source: Slot) -> Result<(), Error> {
        let start = self.top(source);
        let mut found: HashMap<Slot, Slot> = [(start, Slot::NONE)].into_iter().collect();
        let mut queue = VecDeque::from([start]);
        while let Some(from) = queue.pop_front().filter(|_| !found.contains_key(&top)) {
            for dependency in self.dependencies(from) {
                if let Entry::Vacant(entry) = found.entry(dependency) {
                    entry.insert(from);
                    queue.push_back(dependency);
                }
            }
        }
        if !found.contains_key(&top) {
            return Ok(());
        }
        let backwards = std::iter::successors(Some(top), |step| found[step].some()).chain([top]);
        let mut chain: Vec<_> = backwards.map(|step| self.template_label(step)).collect();
        chain.reverse();
        Err(Error::TemplateCycle { chain })
    }

    fn template_label(&self, top: Slot) -> String {
        if self.is_cdo(top) { self.class_info(top).name().into() } else { self.path(top) }
    }

    /// The templates with each after those that it is made from.
    pub(super) fn archetypes_first(&self, tops: &BTreeSet<Slot>) -> Vec<Slot> {
        let mut waiting = BTreeMap::new();
        let mut dependants = BTreeMap::<Slot, Vec<Slot>>::new();
        for &top in tops {
            let needed: Vec<_> = self.dependencies(top).intersection(tops).copied().collect();
            needed.iter().for_each(|&it| dependants.entry(it).or_default().push(top));
            waiting.insert(top, needed.len());
        }
        let mut order: Vec<_> = tops.iter().copied().filter(|top| waiting[top] == 0).collect();
        let mut next = 0;
        while let Some(&done) = order.get(next) {
            next += 1;
            for dependant in dependants.remove(&done).unwrap_or_default() {
                waiting.entry(dependant).and_modify(|count| *count -= 1);
                order.extend((waiting[&dependant] == 0).then_some(dependant));
            }
        }
        order
    }
}
