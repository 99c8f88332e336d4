//! Collecting without being asked.

use std::time::Duration;

use super::budget::Meter;
use super::{Collector, GcBudget, GcReport};
use crate::Objects;
use crate::heap::Heap;

/// When to start a collection and how much of it to do each frame: see
/// [`Objects::run_gc_policy`].
///
/// ```
/// # use uclass_core::{GcBudget, GcPolicy, Objects};
/// use std::time::Duration;
///
/// let mut objects = Objects::new();
/// let policy = GcPolicy::default().slice(GcBudget::time(Duration::from_micros(500)));
/// objects.set_gc_policy(Some(policy));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct GcPolicy {
    slice: GcBudget,
    growth: f32,
    interval: Duration,
}

/// Slices of 16,384 units of work, a growth of 0.5 and an interval of 10 s.
impl Default for GcPolicy {
    fn default() -> Self {
        let slice = GcBudget::work(16_384);
        GcPolicy { slice, growth: 0.5, interval: Duration::from_secs(10) }
    }
}

impl GcPolicy {
    /// The budget of each frame. Frames that keep creating more objects than a slice can collect
    /// get longer ones, since memory would otherwise grow without bound.
    pub fn slice(self, slice: GcBudget) -> Self {
        GcPolicy { slice, ..self }
    }

    /// Starts a collection once the objects created or destroyed since the last one began are this
    /// fraction of those it left, and at least 1,024.
    pub fn growth(self, growth: f32) -> Self {
        GcPolicy { growth, ..self }
    }

    /// Starts a collection at the latest when the deltas of the frames add up to this.
    pub fn interval(self, interval: Duration) -> Self {
        GcPolicy { interval, ..self }
    }
}

const LEAST_CHURN: usize = 1024;
/// How many intervals the automatic policy waits while no object comes or goes. A dropped reference
/// or `Root` is not counted, so it cannot wait for ever.
const INTERVALS_AT_REST: f64 = 6.0;
/// With fewer destroyed objects, a store that runs no frames leaves them.
const LEAST_DESTROYED: usize = 64;
/// The work that each new object pays for: its own teardown, and a share of marking the others.
const UNITS_PER_BIRTH: usize = 16;

/// Who decides when to collect.
#[derive(Clone, Copy, Default)]
enum Mode {
    /// The program has not said, and no frame has run yet.
    #[default]
    SettingUp,
    /// The program has not said. The default policy applies, but spares the objects of the set-up
    /// and slows down while no object comes or goes.
    Automatic,
    Chosen(Option<GcPolicy>),
}

#[derive(Default)]
pub(super) struct Pacing {
    mode: Mode,
    /// Objects made and objects gone, since the store was made.
    pub(super) births: usize,
    pub(super) deaths: usize,
    /// The two when the last cycle started. Its own finds are added to the second.
    at_last_start: (usize, usize),
    births_at_last_run: usize,
    /// The most births in one frame of this cycle.
    largest_burst: usize,
    pub(super) survivors: usize,
    idle_seconds: f64,
    /// The last cycle dropped objects, so the next may have blocks to release.
    has_dropped: bool,
}

impl Pacing {
    pub(super) fn start_cycle(&mut self) {
        self.at_last_start = (self.births, self.deaths);
        self.largest_burst = 0;
    }

    /// The work that a frame's births oblige it to do. Over a cycle, all frames pay but the largest,
    /// so that loading a large file causes no long slice.
    fn work_owed(&mut self, born: usize) -> usize {
        let paying = born.min(self.largest_burst);
        self.largest_burst = born.max(self.largest_burst);
        paying.saturating_mul(UNITS_PER_BIRTH)
    }

    pub(super) fn end_cycle(&mut self, report: &GcReport) {
        self.at_last_start.1 += report.unreachable;
        self.has_dropped = report.dropped > 0;
        self.survivors = self.at_last_start.0.saturating_sub(self.at_last_start.1);
        self.idle_seconds = 0.0;
    }

    fn is_due(&self, policy: &GcPolicy) -> bool {
        let churn = (self.births - self.at_last_start.0).max(self.deaths - self.at_last_start.1);
        let is_resting = matches!(self.mode, Mode::Automatic) && churn == 0 && !self.has_dropped;
        let intervals = if is_resting { INTERVALS_AT_REST } else { 1.0 };
        churn >= LEAST_CHURN.max((self.survivors as f32 * policy.growth) as usize)
            || self.idle_seconds >= intervals * policy.interval.as_secs_f64()
    }
}

impl Collector {
    /// Ends the set-up. Its objects count as survivors, so that they alone start no cycle.
    #[cold]
    fn become_automatic(&mut self, heap: &Heap) {
        self.roots.note_set_up(heap);
        let pacing = &mut self.pacing;
        pacing.mode = Mode::Automatic;
        (pacing.at_last_start.0, pacing.births_at_last_run) = (pacing.births, pacing.births);
        pacing.survivors = pacing.births.saturating_sub(pacing.deaths);
    }
}

impl Objects {
    /// Sets the policy that [`Objects::run_gc_policy`] follows. `None` turns it off.
    ///
    /// Until this is called, a store follows [`GcPolicy::default`] with two differences. It spares
    /// the objects that only the program's variables held at the end of the first frame, and it waits
    /// six intervals while no object is created or destroyed.
    pub fn set_gc_policy(&mut self, policy: Option<GcPolicy>) {
        let pacing = &mut self.store.gc.pacing;
        (pacing.mode, pacing.births_at_last_run) = (Mode::Chosen(policy), pacing.births);
    }

    /// Does this frame's share of collection, `delta` seconds after the last call, and returns the
    /// report if a collection ends. With the policy turned off it does nothing.
    ///
    /// Whatever drives the frames calls this once in each.
    pub fn run_gc_policy(&mut self, delta: f32) -> Option<GcReport> {
        let is_collecting = self.is_collecting();
        if let Mode::SettingUp = self.store.gc.pacing.mode {
            self.store.gc.become_automatic(&self.store.heap);
        }
        let pacing = &mut self.store.gc.pacing;
        let policy = match pacing.mode {
            Mode::Chosen(policy) => policy?,
            Mode::SettingUp | Mode::Automatic => GcPolicy::default(),
        };
        pacing.idle_seconds += f64::from(delta.max(0.0));
        let born = pacing.births - std::mem::replace(&mut pacing.births_at_last_run, pacing.births);
        if is_collecting {
            let owed = pacing.work_owed(born);
            self.go_on_collecting(Meter::new(policy.slice, owed))
        } else if pacing.is_due(&policy) {
            if matches!(pacing.mode, Mode::Automatic) {
                self.store.gc.roots.spare_set_up();
            }
            self.slice(Meter::new(policy.slice, 0))
        } else {
            if self.store.gc.has_waiting() {
                let mut meter = Meter::new(policy.slice, 0);
                self.exclusively(|objects| objects.poll_waiting(&mut meter));
            }
            None
        }
    }

    /// Frees the destroyed objects of a store that runs no frames, once they are a third of all. It
    /// keeps every live object, reachable or not.
    ///
    /// A tool without a frame loop can call this after each command. It does nothing after the first
    /// [`Objects::run_gc_policy`] or [`Objects::set_gc_policy`], or inside a transaction.
    ///
    /// # Panics
    /// As [`Objects::collect_garbage`].
    pub fn free_destroyed(&mut self) {
        let Pacing { mode, births, deaths, at_last_start, .. } = self.store.gc.pacing;
        let least = LEAST_DESTROYED.max(births.saturating_sub(deaths) / 2);
        let is_busy = self.is_collecting() || self.store.gc.running || self.is_recording();
        if matches!(mode, Mode::SettingUp) && deaths - at_last_start.1 >= least && !is_busy {
            self.store.gc.roots.note_unowned(&self.store.heap.slots);
            self.store.gc.roots.spare_set_up();
            self.slice(Meter::unlimited());
        }
    }

    /// Does now the work by which the objects made in this frame would lengthen the policy's slice.
    ///
    /// A loader with a budget of time calls this every few hundred objects, so that its budget covers
    /// the collector too. It does nothing between collections, or with the policy turned off.
    pub fn collect_owed(&mut self) {
        let is_collecting = self.is_collecting();
        let pacing = &mut self.store.gc.pacing;
        let born = pacing.births - std::mem::replace(&mut pacing.births_at_last_run, pacing.births);
        if is_collecting && born > 0 && !matches!(pacing.mode, Mode::Chosen(None)) {
            let owed = GcBudget::work(born.saturating_mul(UNITS_PER_BIRTH));
            self.go_on_collecting(Meter::new(owed, 0));
        }
    }

    /// If that ends a collection which `collect_step` has started, its next call gets the report too.
    fn go_on_collecting(&mut self, meter: Meter) -> Option<GcReport> {
        let is_awaited = self.store.gc.is_awaited;
        let report = self.slice(meter);
        self.store.gc.unclaimed = report.filter(|_| is_awaited).or(self.store.gc.unclaimed);
        report
    }
}
