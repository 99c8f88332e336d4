//! How much streaming one frame may do.

use std::time::{Duration, Instant};

/// How much streaming a world does when a frame ends. Any budget makes progress.
///
/// The default is 4,096 units of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamBudget(Limit);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Limit {
    Time(Duration),
    Work(usize),
}

impl StreamBudget {
    /// Streaming stops when its next step would take it past this much time, and never waits for a file.
    /// The web has no clock, and does one unit of [work](Self::work) for each microsecond.
    pub const fn time(duration: Duration) -> StreamBudget {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return StreamBudget::work((duration.as_secs_f64() * 1e6) as usize);
        }
        StreamBudget(Limit::Time(duration))
    }

    /// Streaming stops after about this many units of work, so a level arrives in the same frame on
    /// every run. A unit is one step for one object, such as making it or calling a hook of it.
    pub const fn work(units: usize) -> StreamBudget {
        StreamBudget(Limit::Work(units))
    }

    pub(super) fn is_timed(self) -> bool {
        matches!(self.0, Limit::Time(_))
    }
}

impl Default for StreamBudget {
    fn default() -> Self {
        StreamBudget::work(4096)
    }
}

/// The work after which the collector gets its share. What the last lap of a frame owes it fits
/// into its default slice.
const UNITS_PER_LAP: usize = 512;

/// What is left of a frame's budget.
pub(super) struct Meter {
    units: usize,
    clock: Option<Clock>,
    /// What is left until a job has to pause, even if the frame goes on.
    lap: usize,
    /// The units so far.
    pub(super) spent: u64,
}

impl Meter {
    pub(super) fn new(budget: StreamBudget) -> Meter {
        match budget.0 {
            Limit::Work(units) => Meter { units: units.max(1), ..Meter::unlimited() },
            Limit::Time(time) => Meter { clock: Some(Clock::start(time)), ..Meter::unlimited() },
        }
    }

    pub(super) fn unlimited() -> Meter {
        Meter { units: usize::MAX, clock: None, lap: usize::MAX, spent: 0 }
    }

    /// New objects oblige a running collection to work. A budget of time has to cover that, so its
    /// jobs go in laps. A budget of work cannot, since the collector's phase is in no save.
    pub(super) fn start_lap(&mut self, is_collecting: bool) {
        let has_laps = is_collecting && self.clock.is_some();
        self.lap = if has_laps { UNITS_PER_LAP } else { usize::MAX };
    }

    pub(super) fn is_lap_over(&self) -> bool {
        self.lap == 0
    }

    /// Counts work that has been done, and tells whether to stop.
    pub(super) fn spend(&mut self, units: usize) -> bool {
        let is_late = self.clock.as_mut().is_some_and(Clock::is_late);
        self.units = if is_late { 0 } else { self.units.saturating_sub(units) };
        self.lap = self.lap.saturating_sub(units);
        self.spent += units as u64;
        self.is_spent() || self.is_lap_over()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.units == 0
    }
}

/// Times the steps of one frame.
struct Clock {
    left: Duration,
    last_look: Instant,
    longest_step: Duration,
}

impl Clock {
    fn start(budget: Duration) -> Clock {
        Clock { left: budget, last_look: Instant::now(), longest_step: Duration::ZERO }
    }

    /// Whether another step like the longest so far would not fit.
    fn is_late(&mut self) -> bool {
        let now = Instant::now();
        let step = now - std::mem::replace(&mut self.last_look, now);
        (self.left, self.longest_step) =
            (self.left.saturating_sub(step), self.longest_step.max(step));
        self.left <= self.longest_step
    }
}
