//! When the editor next takes stock. That reads all levels, which in a large project is a hitch.
//!
//! Times are seconds on the clock of the frames, which the host provides. No other clock has a say, so
//! the same input always gives the same frames.

/// It waits for a pause in the edits that is this many times as long as taking stock was.
const REST_FACTOR: f64 = 10.0;
/// How much of that pause small projects are spared.
const UNNOTICED: f64 = 1.0;
/// No edit waits longer, since a crash until then would lose it.
const LONGEST_WAIT: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Pace {
    /// When the last frame began, if it is being timed.
    began: Option<f64>,
    /// How long the last timed frame was.
    cost: f64,
    /// The first and the last edit since stock was taken.
    edits: Option<(f64, f64)>,
}

impl Pace {
    pub(crate) fn note_frame(&mut self, now: f64) {
        self.cost = self.began.take().map_or(self.cost, |began| now - began);
    }

    pub(crate) fn note_edit(&mut self, now: f64) {
        self.edits.get_or_insert((now, now)).1 = now;
    }

    pub(crate) fn note_stock_taken(&mut self) {
        self.edits = None;
    }

    /// Whether this frame is to take stock. If so, it is timed until the next one.
    pub(crate) fn begin_if_due(&mut self, now: f64) -> bool {
        let is_due = self.edits.is_none_or(|(first, last)| {
            now - last >= self.cost * REST_FACTOR - UNNOTICED || now - first >= LONGEST_WAIT
        });
        self.began = is_due.then_some(now);
        is_due
    }
}
