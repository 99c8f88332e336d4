//! Tearing down what is destroyed or unreachable.
//!
//! Each object moves to its next stage before the hook of that stage runs. So after a panic the next
//! slice goes on where this one stopped, and no hook runs twice.

use super::budget::{Meter, UNITS_PER_SEEK};
use super::{Collector, Phase};
use crate::handle::Slot;
use crate::slots::{Flags, SlotSet, Slots, Status, Watchers};
use crate::store::Store;
use crate::{Object, ObjectChange, ObjectHooks, Objects, This};

/// A `Drop` mostly frees an allocation or two, but may do more.
const DROPS_PER_CLOCK_READ: usize = 16;

/// Whether anyone will read the list of this outer's children again.
#[inline(always)]
fn keeps_its_list(slots: &Slots, outer: Slot) -> bool {
    outer == Slot::NONE || slots.is_live(outer) || slots.status(outer) == Status::Parked
}

impl Store {
    #[inline(always)]
    fn kill_unreached(&mut self, slot: Slot, status: Status, meter: &mut Meter) {
        let slots = &self.heap.slots;
        let entry = slots.entry(slot);
        let flags = entry.header.flags;
        // An owned object goes only with its outer, whose list nobody will read.
        if !flags.contains(Flags::OWNED) && keeps_its_list(slots, entry.links.outer) {
            self.mutator().detach(slot);
        }
        if flags.contains(Flags::CLUSTERED) {
            meter.spend(self.gc.clusters.size_of(slot));
        }
        self.mutator().kill(slot, status);
        self.gc.report.unreachable += 1;
    }

    /// Condemns some objects that have no teardown hook to call, and no hook running.
    #[inline(never)]
    fn condemn_quietly(&mut self, found: &mut SlotSet, meter: &mut Meter) {
        meter.spend(self.heap.slots.move_on(found, Status::Dead, Status::Begun));
        self.heap.slots.prefetch_all_links(found.clone());
        if self.heap.names.indices.is_empty()
            && !self.heap.slots.is_watched_by(Watchers::COLLECTOR)
            && !self.heap.slots.flags_of_any(found.clone()).intersects(Flags::KNOWN_ELSEWHERE)
        {
            let batch = found.split_off_first(meter.batch(usize::MAX));
            meter.spend(batch.len());
            return self.condemn_in_runs(batch);
        }
        for slot in found {
            meter.spend(1);
            self.kill_unreached(slot, Status::Begun, meter);
            if meter.is_spent() {
                return;
            }
        }
    }

    /// Objects that were made together mostly lie side by side, and leave their list in one step.
    #[inline]
    fn condemn_in_runs(&mut self, mut unreached: SlotSet) {
        self.gc.count_deaths(unreached.len());
        self.gc.report.unreachable += unreached.len();
        let slots = &mut self.heap.slots;
        if self.changes.has_readers() {
            let report = |slot| self.changes.report(slots, slot, ObjectChange::Destroyed);
            unreached.clone().for_each(report);
        }
        while unreached.first().is_some() {
            if let Some((start, links)) = slots.take_run(&mut unreached, Status::Begun)
                && keeps_its_list(slots, links.outer)
            {
                slots.unlink_run(start, links);
            }
        }
    }
}

impl Collector {
    pub(super) fn has_waiting(&self) -> bool {
        self.asked.is_some() || !self.waiting.is_empty()
    }
}

impl Objects {
    /// Visits the slots at those stages, keeping its place in the phase that `phase` makes.
    /// `visit` takes at least one slot out of its set. Tells whether it got to the end.
    #[inline]
    fn sweep(
        &mut self,
        (mut cursor, phase): (Slot, fn(Slot) -> Phase),
        meter: &mut Meter,
        stages: [Status; 2],
        visit: impl Fn(&mut Objects, &mut SlotSet, &mut Meter),
    ) -> bool {
        while cursor.0 < self.store.gc.sweep_end {
            // After a panic this run is searched again, and what has moved on no longer passes.
            self.store.gc.phase = phase(cursor);
            if meter.is_spent() {
                return false;
            }
            let (mut found, next) = self.store.heap.slots.seek(cursor, stages);
            while found.first().is_some() {
                visit(self, &mut found, meter);
                if meter.is_spent() {
                    break;
                }
            }
            meter.spend(UNITS_PER_SEEK);
            cursor = found.first().unwrap_or(next);
        }
        true
    }

    /// Unlinks the unreached objects, and calls `begin_destroy` on them and on the destroyed ones.
    pub(super) fn condemn(&mut self, start: Slot, meter: &mut Meter) -> bool {
        let unreached = self.store.heap.slots.unreached();
        let doomed = [unreached, Status::Dead];
        self.sweep((start, Phase::Condemning), meter, doomed, |objects, found, meter| {
            let slots = &objects.store.heap.slots;
            let Some(first) = found.first() else { return };
            if !slots.class(first).has_teardown_hooks && slots.held().is_empty() {
                return objects.store.condemn_quietly(found, meter);
            }
            slots.prefetch_all_links(found.clone());
            for slot in found {
                meter.spend(1);
                if objects.store.heap.slots.status(slot) == unreached {
                    objects.store.kill_unreached(slot, Status::Dead, meter);
                }
                if !objects.store.heap.slots.is_held(slot) {
                    objects.begin_teardown(slot, meter);
                }
                if meter.is_spent() {
                    return;
                }
            }
        })
    }

    #[inline]
    pub(super) fn begin_teardown(&mut self, slot: Slot, meter: &mut Meter) {
        self.store.heap.slots.set_status(slot, Status::Begun);
        let class = self.store.heap.slots.class(slot);
        if class.has_teardown_hooks {
            self.teardown_hook(slot, class.hooks.get::<dyn ObjectHooks>().begin_destroy, meter);
        }
    }

    /// Calls `finish_destroy` on the objects that are ready for it, and drops them.
    pub(super) fn finish(&mut self, start: Slot, meter: &mut Meter) -> bool {
        let begun = [Status::Begun, Status::Finished];
        self.sweep((start, Phase::Finishing), meter, begun, |objects, found, meter| {
            let store = &mut objects.store;
            let Some(slot) = found.first() else { return };
            let class = store.heap.slots.class(slot);
            if !class.has_teardown_hooks {
                let most = if class.needs_drop() { DROPS_PER_CLOCK_READ } else { usize::MAX };
                let batch = found.split_off_first(meter.batch(most));
                meter.spend(batch.len());
                store.heap.slots.free_all(batch, &mut store.gc.report.dropped);
                if class.needs_drop() {
                    meter.look_at_clock();
                }
                return;
            }
            found.next();
            meter.spend(1);
            if store.heap.slots.status(slot) == Status::Begun {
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
        self.store.heap.slots.set_status(slot, Status::Waiting);
        self.store.gc.asked = Some(slot);
        let hooks = self.store.heap.slots.class(slot).hooks.get::<dyn ObjectHooks>();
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
        let class = self.store.heap.slots.class(slot);
        if class.has_teardown_hooks && self.store.heap.slots.status(slot) != Status::Finished {
            self.store.heap.slots.set_status(slot, Status::Finished);
            self.teardown_hook(slot, class.hooks.get::<dyn ObjectHooks>().finish_destroy, meter);
        }
        meter.look_at_clock();
        self.store.gc.report.dropped += 1;
        self.store.heap.slots.free(slot);
    }

    fn teardown_hook<R>(
        &mut self,
        slot: Slot,
        hook: Option<fn(&mut This<Object>) -> R>,
        meter: &mut Meter,
    ) -> Option<R> {
        // A template got no start-up hook, so it gets none at its end.
        let hook = hook.filter(|_| !self.store.heap.is_template(slot))?;
        let handle = self.store.heap.handle(slot);
        meter.spend(1);
        meter.look_at_clock();
        This::enter(self, handle, hook)
    }
}
