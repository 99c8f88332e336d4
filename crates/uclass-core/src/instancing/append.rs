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
        let first = self.first_child(outer);
        let is_usual = matches!(request.naming, Naming::Generated)
            && !self.watching
            && self.observers.is_empty()
            && first != Slot::NONE
            && !self.has_numbered_child(outer);
        let plan = self.plans.get_mut(id);
        if !is_usual || !plan.is_only_moulded {
            return false;
        }
        let Some(mut names) = self.names.unused(plan.counter, count) else { return false };
        let linked = if outer == Slot::NONE { Flags::empty() } else { Flags::LINKED };
        let size = plan.mould.len();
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
