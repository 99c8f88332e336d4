//! The usual creation: no hook to run, no name to check and only the readers of changes to tell.

use super::new_object::Request;
use crate::handle::{RawHandle, Slot};
use crate::mutator::Mutator;
use crate::naming::Naming;
use crate::slots::{Flags, Watchers};
use crate::{Obj, ObjectChange};

/// Has the compiler lay out the usual case as one straight line.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unusual<T>() -> Option<T> {
    std::hint::cold_path();
    None
}

impl Request {
    /// Adds `count` instances to an outer that is not empty, and gives each root to `made`, if this
    /// is the usual case. After a panic, the earlier ones stay.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn append(
        &self,
        mutator: Mutator<'_>,
        count: usize,
        mut made: impl FnMut(RawHandle),
    ) -> Option<()> {
        let Mutator { heap, gc, changes, templates, plans } = mutator;
        let slots = &mut heap.slots;
        let (first, linked) = match self.outer {
            Some((outer, _)) => {
                let special = Flags::TEMPLATE | Flags::NUMBERED_CHILDREN;
                slots
                    .resolve(outer)
                    .filter(|outer| !outer.flags.intersects(special))
                    .or_else(unusual)?;
                (slots.first_child(outer.slot()), Flags::LINKED)
            }
            None if heap.names.has_numbered_child(slots, Slot::NONE) => return unusual(),
            None => (slots.first_child(Slot::NONE), Flags::empty()),
        };
        if !matches!(self.naming, Naming::Generated)
            || slots.is_watched_by(Watchers::COLLECTOR | Watchers::HISTORY)
            || first == Slot::NONE
        {
            return unusual();
        }
        let (_, plan) = plans.fitting(slots, &heap.classes, self).or_else(unusual)?;
        if !plan.is_only_copied {
            return unusual();
        }
        let (stem, next) = heap.names.counters.unused(plan.counter, count).or_else(unusual)?;
        let (size, number) = (plan.copier.len(), *next);
        let mut log = changes.room_for(slots, count * size);
        let mut tally = scopeguard::guard(0, |count| {
            *next = number + count;
            heap.arrivals += u64::from(count);
            gc.count_births(count as usize * size);
        });
        plan.copier.copy_siblings(
            slots,
            (first, self.flags | linked, count),
            |source, copy| templates.instances.add(source, copy),
            |root, tree| {
                if let Some(log) = &mut log {
                    log.extend(tree.iter().map(|&copy| ObjectChange::Created(Obj::from_raw(copy))));
                }
                let name = stem.numbered(number + *tally);
                *tally += 1;
                made(root);
                name
            },
        );
        Some(())
    }
}
