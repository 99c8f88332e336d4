//! The inner loop of a batch.

use super::plans::PlanId;
use crate::handle::RawHandle;
use crate::store::{Naming, Store};

impl Store {
    /// Adds instances like the last of `roots`, which was just made by the plan, until there are
    /// `count`. It does nothing if a name has to be checked or someone has to hear of each.
    pub(super) fn repeat(
        &mut self,
        id: PlanId,
        naming: Naming,
        roots: &mut Vec<RawHandle>,
        count: usize,
    ) {
        let Some(&model) = roots.last() else { return };
        let model = self.slots.entry(model.slot());
        let (flags, outer, counter) =
            (model.header.flags, model.links.outer, self.plans.get(id).counter);
        let wanted = count - roots.len();
        if self.watching || !self.needs_no_check(outer, naming, counter, wanted) {
            return;
        }

        // Only the first sibling knows the last, and nothing reads that before the end.
        let (first, before) = (self.first_child(outer), roots.len());
        let mut guard = scopeguard::guard((self, roots), |(store, roots)| {
            let made = roots.len() - before;
            store.slots.links_mut(first).previous = roots[roots.len() - 1].slot();
            store.arrivals += made as u64;
            store.gc.count_births(made * store.plans.get(id).mould.len());
            store.names.skip(counter, made);
        });
        let (store, roots) = &mut *guard;
        let (plan, slots) = (store.plans.get_mut(id), &mut store.slots);
        let mut last = roots[before - 1].slot();
        for name in store.names.upcoming(counter, wanted) {
            let root = plan.run(slots, &mut store.templates.instances);
            let entry = slots.entry_mut(root.slot());
            *entry.flags = flags;
            (entry.links.name, entry.links.outer, entry.links.previous) = (name, outer, last);
            slots.links_mut(last).next = root.slot();
            last = root.slot();
            roots.push(root);
        }
    }
}
