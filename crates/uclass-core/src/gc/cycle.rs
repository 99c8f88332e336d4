//! Running a collection, whole or in slices.

use super::budget::Meter;
use super::{Collector, GcBudget, Phase};
use crate::Objects;
use crate::handle::Slot;
use crate::slots::Watchers;

/// Releasing a block takes system calls.
const UNITS_PER_RELEASE: usize = 2048;

/// What one collection did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GcReport {
    /// Objects that it found unreachable.
    pub unreachable: usize,
    /// Objects that it dropped: unreachable ones, and those destroyed earlier.
    pub dropped: usize,
    /// Objects that were not yet ready for `finish_destroy` when it ended.
    pub waiting: usize,
}

impl Objects {
    /// Collects all garbage now: whatever cannot be reached from a [`Root`](crate::Root), a CDO, the
    /// undo history, or an object whose hook is running.
    ///
    /// A handle in a variable keeps nothing alive. Inside a teardown hook this does nothing.
    ///
    /// # Panics
    /// If a teardown hook or a `Drop` does. The next collection then finishes the work.
    ///
    /// # Examples
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// let mut objects = Objects::new();
    /// let kept = objects.create::<Object>().root(&mut objects);
    /// let lost = objects.create::<Object>();
    /// assert_eq!(objects.collect_garbage().unreachable, 1);
    /// assert!(kept.handle().is_valid(&objects) && !lost.is_valid(&objects));
    /// ```
    #[doc(alias = "CollectGarbage")]
    pub fn collect_garbage(&mut self) -> GcReport {
        // A cycle in progress keeps what was reachable when it looked, so a fresh one follows it.
        let cycles = if self.is_collecting() { 2 } else { 1 };
        let reports = (0..cycles).filter_map(|_| self.slice(Meter::unlimited()));
        reports.fold(GcReport::default(), |earlier, report| GcReport {
            unreachable: earlier.unreachable + report.unreachable,
            dropped: earlier.dropped + report.dropped,
            waiting: report.waiting,
        })
    }

    /// Does one slice of a collection, starting one if none is in progress. Returns the report when
    /// the collection ends, or at the next call if the policy has ended it meanwhile.
    ///
    /// Anything may happen between slices. What becomes garbage during one collection is gone by
    /// the end of the next. Inside a teardown hook this does nothing.
    ///
    /// ```
    /// # use uclass_core::{GcBudget, Object, Objects};
    /// let mut objects = Objects::new();
    /// let lost = objects.create::<Object>();
    /// while objects.collect_step(GcBudget::work(100)).is_none() {
    ///     // The rest of the frame goes here.
    /// }
    /// assert!(!lost.is_valid(&objects));
    /// ```
    pub fn collect_step(&mut self, budget: GcBudget) -> Option<GcReport> {
        if let Some(report) = self.store.gc.unclaimed.take() {
            return Some(report);
        }
        let report = self.slice(Meter::new(budget, 0));
        self.store.gc.is_awaited = self.is_collecting();
        report
    }

    /// Whether a collection has started and not yet ended.
    pub fn is_collecting(&self) -> bool {
        self.store.gc.phase != Phase::Idle
    }

    /// Hands all empty memory back to the system now. A collection does that only for blocks
    /// that the one before it left empty too, so that waves of objects reuse their memory.
    pub fn shrink_to_fit(&mut self) {
        self.store.heap.slots.release_blocks(0, false, || false);
    }

    pub(super) fn slice(&mut self, mut meter: Meter) -> Option<GcReport> {
        let _span = tracing::trace_span!(target: "uclass::profile", "collect").entered();
        self.exclusively(|objects| {
            if objects.store.gc.has_waiting() {
                meter.share(|meter| objects.poll_waiting(meter));
            }
            loop {
                let next = objects.advance(&mut meter)?;
                objects.store.gc.phase = next;
                objects.store.heap.slots.set_watching(Watchers::MARKING, next == Phase::Marking);
                if next == Phase::Idle {
                    let report = objects.store.gc.end_cycle();
                    objects.tell_resources_of_collection(|callbacks| callbacks.after);
                    return Some(report);
                }
            }
        })?
    }

    /// Runs `work` unless the collector is running already.
    pub(super) fn exclusively<R>(&mut self, work: impl FnOnce(&mut Objects) -> R) -> Option<R> {
        if std::mem::replace(&mut self.store.gc.running, true) {
            return None;
        }
        Some(work(&mut scopeguard::guard(self, |objects| objects.store.gc.running = false)))
    }

    /// Works on the present phase, and gives the next one if it is complete.
    fn advance(&mut self, meter: &mut Meter) -> Option<Phase> {
        const START: Slot = Slot(0);
        match self.store.gc.phase {
            Phase::Idle => {
                self.tell_resources_of_collection(|callbacks| callbacks.before);
                let store = &mut self.store;
                let cdos = store.templates.default_objects(&store.heap).collect();
                store.gc.pacing.start_cycle();
                store.gc.start_marking(&mut store.heap.slots, cdos);
                Some(Phase::Marking)
            }
            Phase::Marking => self.mark(meter).then(|| {
                self.store.heap.slots.hide_unreached();
                self.store.plans.empty_cache();
                self.store.gc.sweep_end = self.store.heap.slots.end();
                self.store.gc.marking.clear();
                Phase::Condemning(START)
            }),
            Phase::Condemning(at) => self.condemn(at, meter).then_some(Phase::Finishing(START)),
            Phase::Finishing(at) => self.finish(at, meter).then_some(Phase::Releasing(0)),
            Phase::Releasing(at) => {
                let stopped = self.store.heap.slots.release_blocks(at, true, || {
                    meter.spend(UNITS_PER_RELEASE);
                    meter.is_spent()
                });
                stopped.inspect(|&at| self.store.gc.phase = Phase::Releasing(at));
                stopped.is_none().then_some(Phase::Idle)
            }
        }
    }
}

impl Collector {
    fn end_cycle(&mut self) -> GcReport {
        self.is_awaited = false;
        self.pacing.end_cycle(&self.report);
        self.marking.gray.shrink_to(2 * self.pacing.survivors);
        self.roots.trim();
        self.waiting.shrink_to(2 * self.waiting.len());
        GcReport { waiting: self.waiting.len(), ..std::mem::take(&mut self.report) }
    }
}
