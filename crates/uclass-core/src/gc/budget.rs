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
    /// A slice ends soon after this much time.
    pub const fn time(duration: Duration) -> GcBudget {
        GcBudget(Limit::Time(duration))
    }

    /// A slice ends after about this many units of work, the same on every run. A unit is one
    /// object or reference looked at. Even a budget of zero makes progress.
    pub const fn work(units: usize) -> GcBudget {
        GcBudget(Limit::Work(units))
    }
}

/// Reading the clock costs about as much as a few units.
const UNITS_PER_CLOCK_READ: usize = 512;

/// Counts the work of a running slice.
pub(super) struct Meter {
    /// What may be done before the next look at the deadline.
    allowance: usize,
    deadline: Option<Instant>,
}

impl Meter {
    /// The slice does `at_least` units whatever its budget.
    pub(super) fn new(budget: GcBudget, at_least: usize) -> Meter {
        match budget.0 {
            Limit::Work(units) => Meter { allowance: units.max(at_least).max(1), deadline: None },
            Limit::Time(time) => match Instant::now().checked_add(time) {
                None => Meter::unlimited(),
                deadline => Meter { allowance: at_least.max(UNITS_PER_CLOCK_READ), deadline },
            },
        }
    }

    pub(super) fn unlimited() -> Meter {
        Meter { allowance: usize::MAX, deadline: None }
    }

    /// A meter for a side job, with the same deadline and an allowance of its own.
    pub(super) fn share(&self) -> Meter {
        Meter { ..*self }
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

    #[inline]
    pub(super) fn is_spent(&mut self) -> bool {
        if self.allowance == 0 && self.deadline.is_some_and(|deadline| Instant::now() < deadline) {
            self.allowance = UNITS_PER_CLOCK_READ;
        }
        self.allowance == 0
    }
}
