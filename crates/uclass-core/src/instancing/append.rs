//! The usual creation: no hook to run, no name to check and nobody to tell.

use super::new_object::Request;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::{Naming, Store};

impl Store {
    /// Apart from the general way, it has no error to return, and so returns in a register.
    pub(super) fn append_one(&mut self, request: &Request) -> Option<RawHandle> {
        let mut root = None;
        self.append(request, 1, |made| root = Some(made))?;
        root
    }

    /// Adds `count` instances to an outer that is not empty, and gives each root to `made`, if this
    /// is the usual case. After a panic, the earlier ones stay.
    #[inline(always)]
    pub(super) fn append(
        &mut self,
        request: &Request,
        count: usize,
        mut made: impl FnMut(RawHandle),
    ) -> Option<()> {
        let id = self.compiled_plan(request)?;
        let outer = match request.outer {
            Some((outer, _)) => {
                self.slots.resolve(outer).filter(|it| !it.flags.contains(Flags::TEMPLATE))?;
                outer.slot()
            }
            None => Slot::NONE,
        };
        let first = self.first_child(outer);
        let is_usual = matches!(request.naming, Naming::Generated)
            && !self.watching
            && self.observers.is_empty()
            && first != Slot::NONE
            && !self.has_numbered_child(outer);
        let plan = self.plans.get_mut(id);
        if !is_usual || !plan.is_only_moulded {
            return None;
        }
        let mut names = self.names.unused(plan.counter, count)?;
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
        Some(())
    }
}
