//! The usual creation: no hook to run, no name to check and nobody to tell.

use super::new_object::Request;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::store::{Naming, Store};

/// Has the compiler lay out the usual case as one straight line.
#[cfg_attr(not(debug_assertions), inline(always))]
fn unusual<T>() -> Option<T> {
    std::hint::cold_path();
    None
}

impl Store {
    /// Apart from the general way, it has no error to return, and so returns in a register.
    pub(super) fn append_one(&mut self, request: &Request) -> Option<RawHandle> {
        let mut root = None;
        self.append(request, 1, |made| root = Some(made))?;
        root
    }

    /// Adds `count` instances to an outer that is not empty, and gives each root to `made`, if this
    /// is the usual case. After a panic, the earlier ones stay.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn append(
        &mut self,
        request: &Request,
        count: usize,
        mut made: impl FnMut(RawHandle),
    ) -> Option<()> {
        let (first, linked) = match request.outer {
            Some((outer, _)) => {
                let special = Flags::TEMPLATE | Flags::NUMBERED_CHILDREN;
                self.slots
                    .resolve(outer)
                    .filter(|it| !it.flags.intersects(special))
                    .or_else(unusual)?;
                (self.first_child(outer.slot()), Flags::LINKED)
            }
            None if self.has_numbered_child(Slot::NONE) => return unusual(),
            None => (self.first_child(Slot::NONE), Flags::empty()),
        };
        let is_usual = matches!(request.naming, Naming::Generated)
            && !self.watching
            && self.observers.is_empty()
            && first != Slot::NONE;
        if !is_usual {
            return unusual();
        }
        let (_, plan) = self.plans.fitting(&self.slots, &self.classes, request).or_else(unusual)?;
        if !plan.is_only_moulded {
            return unusual();
        }
        let (stem, next) = self.names.unused(plan.counter, count).or_else(unusual)?;
        let (size, number) = (plan.mould.len(), *next);
        let mut tally = scopeguard::guard(0, |count| {
            *next = number + count;
            self.arrivals += u64::from(count);
            self.gc.count_births(count as usize * size);
        });
        plan.mould.cast_siblings(
            &mut self.slots,
            (first, request.flags | linked, count),
            |source, copy| self.templates.instances.add(source, copy),
            |root| {
                let name = stem.numbered(number + *tally);
                *tally += 1;
                made(root);
                name
            },
        );
        Some(())
    }
}
