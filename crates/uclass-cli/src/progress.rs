//! A line on the terminal that shows that long work is going on.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::shown::shown;

/// Work that takes less shows nothing.
const INTERVAL: Duration = Duration::from_millis(300);
/// A line that wraps could not be drawn over.
const MOST_CHARS: usize = 48;

/// How many columns of the terminal's last line show progress.
static DRAWN: Mutex<usize> = Mutex::new(0);

pub(crate) fn during<R>(label: impl Display, work: impl FnOnce() -> R) -> R {
    counting(label, 0, |_| work())
}

/// `work` counts up to `total`.
pub(crate) fn counting<R>(
    label: impl Display,
    total: u64,
    work: impl FnOnce(&AtomicU64) -> R,
) -> R {
    let done = &AtomicU64::new(0);
    if !io::stderr().is_terminal()
        || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb")
    {
        return work(done);
    }
    let label: String = shown(label).to_string().chars().take(MOST_CHARS).collect();
    let start = Instant::now();
    thread::scope(|scope| {
        // Dropped when the work returns or panics, which ends the thread.
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            while finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let count = match total {
                    0 => String::new(),
                    _ => format!("{} of {total}, ", done.load(Ordering::Relaxed)),
                };
                draw(&format!("{label} ({count}{:.1} s)", start.elapsed().as_secs_f32()), || ());
            }
            draw("", || ());
        });
        work(done)
    })
}

/// Runs `print` with the line cleared.
pub(crate) fn interrupt<R>(print: impl FnOnce() -> R) -> R {
    draw("", print)
}

fn draw<R>(line: &str, then: impl FnOnce() -> R) -> R {
    let mut drawn = DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
    if *drawn > 0 || !line.is_empty() {
        _ = io::stderr().write_all(format!("\r{:1$}\r{line}", "", *drawn).as_bytes());
    }
    *drawn = line.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum();
    then()
}
