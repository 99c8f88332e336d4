//! The pace of a process, and the limit on its life.

use std::thread;
use std::time::{Duration, Instant};

use crate::Result;

/// A game takes about ten seconds. No process outlives this, whatever happens to the others.
const TIME_LIMIT: Duration = Duration::from_secs(180);
const FRAME: Duration = Duration::from_millis(20);
/// On a busy machine the game slows down rather than leaps.
const LONGEST_DELTA: Duration = Duration::from_millis(100);

/// The seconds of silence that end a connection. A busy machine can hold a process up for several.
pub const TIMEOUT: f32 = 30.0;

pub struct Frames {
    start: Instant,
    last: Instant,
}

impl Frames {
    pub fn start() -> Frames {
        Frames { start: Instant::now(), last: Instant::now() }
    }

    /// Waits for the next frame, and gives its delta in seconds.
    pub fn wait(&mut self) -> Result<f32> {
        if self.start.elapsed() > TIME_LIMIT {
            return Err(format!("the game is not over after {TIME_LIMIT:?}").into());
        }
        thread::sleep(FRAME.saturating_sub(self.last.elapsed()));
        let delta = self.last.elapsed();
        self.last += delta;
        Ok(delta.min(LONGEST_DELTA).as_secs_f32())
    }
}
