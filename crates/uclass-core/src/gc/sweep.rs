//! Tearing down what is destroyed or unreachable.
//!
//! Each object moves to its next stage before the hook of that stage runs. So after a panic the next
//! slice goes on where this one stopped, and no hook runs twice.

use super::budget::Meter;
use super::{Collector, Phase};
use crate::handle::Slot;
use crate::slots::{Flags, Status};
use crate::{Object, ObjectHooks, Objects, This};

/// Skipping headers is much cheaper than a unit of other work.
const SKIPPED_PER_UNIT: usize = 16;

impl Collector {
    pub(super) fn has_waiting(&self) -> bool {
        self.asked.is_some() || !self.waiting.is_empty()
    }
}

impl Objects {
    /// Visits the slots whose status passes `test`, keeping its place in the phase that `phase` makes.
    /// Tells whether it got to the end.
    #[inline]
    fn sweep(
        &mut self,
        (mut cursor, phase): (Slot, fn(Slot) -> Phase),
        meter: &mut Meter,
        test: impl Fn(Status) -> bool,
        mut visit: impl FnMut(&mut Objects, Slot, &mut Meter),
    ) -> bool {
        while !meter.is_spent() {
            if cursor.0 >= self.store.gc.sweep_end {
                return true;
            }
            let (found, next) = match self.store.slots.seek(cursor, &test) {
                Ok(slot) => (Some(slot), Slot(slot.0 + 1)),
                Err(Slot::NONE) => return true,
                Err(next) => (None, next),
            };
            meter.spend(1 + (next.0 - cursor.0) as usize / SKIPPED_PER_UNIT);
            if let Some(slot) = found {
                visit(self, slot, meter);
            }
            cursor = next;
            self.store.gc.phase = phase(cursor);
        }
        false
    }

    /// Unlinks the unreached objects, and calls `begin_destroy` on them and on the destroyed ones.
    pub(super) fn condemn(&mut self, start: Slot, meter: &mut Meter) -> bool {
        let unreached = self.store.slots.unreached();
        let is_doomed = |status| status == unreached || status == Status::Dead;
        self.sweep((start, Phase::Condemning), meter, is_doomed, |objects, slot, meter| {
            let store = &mut objects.store;
            if store.slots.status(slot) == unreached {
                // An owned object goes only with its outer, whose list nobody will read.
                if !store.slots.flags(slot).contains(Flags::OWNED) {
                    let outer = store.slots.links(slot).outer;
                    let is_parked = store.slots.status(outer) == Status::Parked;
                    if outer == Slot::NONE || store.slots.is_live(outer) || is_parked {
                        store.detach(slot);
                    }
                }
                meter.spend(store.cluster_size(slot));
                store.kill_one(slot);
                store.gc.report.unreachable += 1;
            }
            if !store.slots.pins().contains(&slot) {
                objects.begin_teardown(slot, meter);
            }
        })
    }

    #[inline]
    pub(super) fn begin_teardown(&mut self, slot: Slot, meter: &mut Meter) {
        self.store.slots.set_status(slot, Status::Begun);
        let class = self.store.slots.class(slot);
        if class.has_teardown_hooks {
            self.teardown_hook(slot, class.hooks.get::<dyn ObjectHooks>().begin_destroy, meter);
        }
    }

    /// Calls `finish_destroy` on the objects that are ready for it, and drops them.
    pub(super) fn finish(&mut self, start: Slot, meter: &mut Meter) -> bool {
        let has_begun = |status| matches!(status, Status::Begun | Status::Finished);
        self.sweep((start, Phase::Finishing), meter, has_begun, |objects, slot, meter| {
            let slots = &objects.store.slots;
            if slots.class(slot).has_teardown_hooks && slots.status(slot) == Status::Begun {
                objects.finish_if_ready(slot, meter);
            } else {
                objects.finish_teardown(slot, meter);
            }
        })
    }

    /// Asks the waiting objects again, each at most once.
    pub(super) fn poll_waiting(&mut self, meter: &mut Meter) {
        // A panic counts as ready. Asked again, the object could stop every later collection.
        if let Some(slot) = self.store.gc.asked.take() {
            self.finish_teardown(slot, meter);
        }
        for _ in 0..self.store.gc.waiting.len() {
            let slot = self.store.gc.waiting.pop_front().expect("each turn removes one at most");
            self.finish_if_ready(slot, meter);
            if meter.is_spent() {
                return;
            }
        }
    }

    fn finish_if_ready(&mut self, slot: Slot, meter: &mut Meter) {
        self.store.slots.set_status(slot, Status::Waiting);
        self.store.gc.asked = Some(slot);
        let hooks = self.store.slots.class(slot).hooks.get::<dyn ObjectHooks>();
        let answer = self.teardown_hook(slot, hooks.is_ready_for_finish_destroy, meter);
        self.store.gc.asked = None;
        if answer == Some(false) {
            self.store.gc.waiting.push_back(slot);
        } else {
            self.finish_teardown(slot, meter);
        }
    }

    #[inline]
    pub(super) fn finish_teardown(&mut self, slot: Slot, meter: &mut Meter) {
        let class = self.store.slots.class(slot);
        if class.has_teardown_hooks && self.store.slots.status(slot) != Status::Finished {
            self.store.slots.set_status(slot, Status::Finished);
            self.teardown_hook(slot, class.hooks.get::<dyn ObjectHooks>().finish_destroy, meter);
        }
        if class.needs_drop() {
            meter.spend_on_drop();
        }
        self.store.gc.report.dropped += 1;
        self.store.slots.free(slot);
    }

    fn teardown_hook<R>(
        &mut self,
        slot: Slot,
        hook: Option<fn(&mut This<Object>) -> R>,
        meter: &mut Meter,
    ) -> Option<R> {
        // A template got no start-up hook, so it gets none at its end.
        let hook = hook.filter(|_| !self.store.is_template(slot))?;
        let handle = self.store.slots.handle(slot);
        meter.spend_on_call();
        This::enter(self, handle, hook)
    }
}
