//! The usual creation: no hook to run, no name to check and nobody to tell.

use super::new_object::Request;
use super::plans::PlanId;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::{Naming, Store};

impl Store {
    /// Adds `count` instances to an outer that is not empty, and gives each root to `made`, if this
    /// is the usual case. Tells whether it was. After a panic, the earlier ones stay.
    #[inline(always)]
    pub(super) fn append(
        &mut self,
        (id, outer, request): (PlanId, Slot, &Request),
        count: usize,
        mut made: impl FnMut(RawHandle),
    ) -> bool {
        let (plan, first) = (self.plans.get(id), self.first_child(outer));
        let is_usual = matches!(request.naming, Naming::Generated)
            && plan.is_moulded()
            && !self.has_hooks(id)
            && !self.watching
            && first != Slot::NONE
            && self.next_names_are_free(outer, plan.counter, count);
        if !is_usual {
            return false;
        }
        let linked = if outer == Slot::NONE { Flags::empty() } else { Flags::LINKED };
        let plan = self.plans.get_mut(id);
        let (mut names, size) = (self.names.upcoming(plan.counter), plan.mould.len());
        let mut tally = scopeguard::guard(0, |count| {
            self.arrivals += count as u64;
            self.gc.count_births(count * size);
        });
        plan.mould.cast_siblings(
            &mut self.slots,
            (first, request.flags | linked, count),
            |source, copy| self.templates.instances.add(source, copy),
            |root| {
                *tally += 1;
                made(root);
                names()
            },
        );
        true
    }
}
