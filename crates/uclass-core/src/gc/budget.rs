//! How much one slice may do.

use std::time::{Duration, Instant};

/// The size of one slice of collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GcBudget(Limit);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Limit {
    Time(Duration),
    Work(usize),
}

impl GcBudget {
    /// A slice ends soon after this much time. The web has no clock, and does 16 units of
    /// [work](Self::work) for each microsecond.
    pub const fn time(duration: Duration) -> GcBudget {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return GcBudget::work((duration.as_secs_f64() * 16e6) as usize);
        }
        GcBudget(Limit::Time(duration))
    }

    /// A slice ends after about this many units of work, the same on every run. A unit is one
    /// object or reference looked at. Even a budget of zero makes progress.
    pub const fn work(units: usize) -> GcBudget {
        GcBudget(Limit::Work(units))
    }
}

/// Skipping 64 headers is much cheaper than as many units of other work.
pub(super) const UNITS_PER_SEEK: usize = 4;
/// Reading the clock costs about as much as a few units.
const UNITS_PER_CLOCK_READ: usize = 512;

/// Counts the work of a running slice.
pub(super) struct Meter {
    /// What may be done before the next look at the deadline.
    allowance: usize,
    deadline: Option<Instant>,
    /// The work that is due whatever the time has been done.
    is_on_the_clock: bool,
}

impl Meter {
    /// The slice does `at_least` units whatever its budget.
    pub(super) fn new(budget: GcBudget, at_least: usize) -> Meter {
        let (units, deadline) = match budget.0 {
            Limit::Work(units) => (units, None),
            Limit::Time(time) => match Instant::now().checked_add(time) {
                None => (usize::MAX, None),
                deadline => (0, deadline),
            },
        };
        Meter { allowance: units.max(at_least).max(1), deadline, is_on_the_clock: false }
    }

    pub(super) fn unlimited() -> Meter {
        Meter::new(GcBudget::work(usize::MAX), 0)
    }

    /// Gives a side job up to half of a new slice, and leaves enough for the rest to make progress.
    pub(super) fn share(&mut self, job: impl FnOnce(&mut Meter)) {
        let halfway = |deadline: Instant| {
            let now = Instant::now();
            now + deadline.saturating_duration_since(now) / 2
        };
        let allowance = self.allowance.div_ceil(2);
        let mut half = Meter { allowance, deadline: self.deadline.map(halfway), ..*self };
        job(&mut half);
        self.allowance = (self.allowance - allowance + half.allowance.min(allowance)).max(1);
    }

    /// How many units to do before asking `is_spent` again, up to `most`.
    #[inline]
    pub(super) fn batch(&self, most: usize) -> usize {
        self.allowance.clamp(1, most)
    }

    #[inline]
    pub(super) fn spend(&mut self, units: usize) {
        self.allowance = self.allowance.saturating_sub(units);
    }

    /// For after something that may have taken any time, such as a hook.
    #[inline]
    pub(super) fn look_at_clock(&mut self) {
        if self.is_on_the_clock {
            self.allowance = 0;
        }
    }

    #[inline]
    pub(super) fn is_spent(&mut self) -> bool {
        if self.allowance == 0 && self.deadline.is_some_and(|deadline| Instant::now() < deadline) {
            (self.allowance, self.is_on_the_clock) = (UNITS_PER_CLOCK_READ, true);
        }
        self.allowance == 0
    }
}
