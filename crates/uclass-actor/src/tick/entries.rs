//! The objects of one list, and which of them are due in a frame.
//!
//! A frame shares the list while hooks change its entries, so those are atomics. Only one thread uses
//! an entry at a time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use uclass_core::extend::retype;
use uclass_core::{Obj, UClass};

use super::frame::slack;
use crate::privileged::hooks::TickFields;

/// How many entries ahead of the one that ticks are fetched into the cache.
const LOOKAHEAD: usize = 48;

/// It has an interval, or time left over from one.
const COUNTING: usize = 1;
const REMOVED: usize = 2;
const MODE: usize = COUNTING | REMOVED;

/// Each entry is a head and a timing. Most objects tick in every frame, which reads only their heads.
#[derive(Default)]
pub(super) struct Entries {
    heads: Vec<Head>,
    timings: Vec<Timing>,
}

struct Head {
    ticker: Obj,
    /// Its [`TickFields`], with its [`MODE`] in the low bits, which stay within the cache line.
    word: AtomicUsize,
}

struct Timing {
    /// The bits of the `f64` seconds since its last tick, if it is counting.
    waited: AtomicU64,
    interval: f32,
    while_paused: bool,
}

impl Entries {
    /// With the removed ones.
    pub(super) fn len(&self) -> usize {
        self.heads.len()
    }

    pub(super) fn get(&self, index: usize) -> Entry<'_> {
        Entry { head: &self.heads[index], timing: &self.timings[index] }
    }

    /// Those that are not removed.
    pub(super) fn tickers(&self) -> impl Iterator<Item = Obj> {
        self.heads.iter().filter(|head| !head.has(REMOVED)).map(|head| head.ticker)
    }

    pub(super) fn push(
        &mut self,
        ticker: Obj,
        fields: TickFields,
        (interval, while_paused): (f32, bool),
        waited: f64,
    ) {
        let mode = if interval > 0.0 || waited != 0.0 { COUNTING } else { 0 };
        self.heads.push(Head { ticker, word: (fields.0 & !MODE | mode).into() });
        self.timings.push(Timing { waited: waited.to_bits().into(), interval, while_paused });
    }

    /// Drops the removed entries.
    pub(super) fn close_gaps(&mut self) {
        let mut heads = self.heads.iter();
        self.timings.retain(|_| heads.next().is_some_and(|head| !head.has(REMOVED)));
        self.heads.retain(|head| !head.has(REMOVED));
    }

    /// Counts a frame for the entry, and gives its object and the delta to tick with if it is due.
    #[inline]
    pub(super) fn ticker_if_due<T: UClass>(
        &self,
        index: usize,
        delta: f32,
        is_paused: bool,
    ) -> Option<(Obj<T>, f32)> {
        self.visit(&self.heads, index, delta, is_paused)
    }

    /// As `ticker_if_due` for each entry from `next` up to `end`. When it is dropped, even by a panic, `next` is
    /// the entry that it has not come to.
    #[inline]
    pub(super) fn due<T: UClass>(
        &self,
        next: &mut usize,
        end: usize,
        delta: f32,
        is_paused: bool,
    ) -> impl Iterator<Item = (Obj<T>, f32)> {
        let (heads, mut cursor) = (&self.heads[..], Cursor { next: *next, home: next });
        let end = end.min(heads.len());
        std::iter::from_fn(move || {
            while let Some(index) = cursor.advance(end) {
                if let Some(due) = self.visit(heads, index, delta, is_paused) {
                    return Some(due);
                }
            }
            None
        })
    }

    /// `heads` are its own, which a loop keeps at hand.
    #[inline]
    fn visit<T: UClass>(
        &self,
        heads: &[Head],
        index: usize,
        delta: f32,
        is_paused: bool,
    ) -> Option<(Obj<T>, f32)> {
        if let Some(later) = heads.get(index + LOOKAHEAD) {
            TickFields(later.word.load(Relaxed)).prefetch();
        }
        let head = &heads[index];
        if is_paused || head.has(MODE) {
            std::hint::cold_path();
            return Some((retype(head.ticker), self.count(index, delta, is_paused)?));
        }
        Some((retype(head.ticker), delta))
    }

    #[inline(never)]
    fn count(&self, index: usize, delta: f32, is_paused: bool) -> Option<f32> {
        let entry @ Entry { head, timing } = self.get(index);
        let waited = entry.waited_after(delta, is_paused)?;
        if timing.interval == 0.0 {
            head.set_mode(0);
        }
        let is_due = entry.is_due(waited, delta);
        timing.waited.store(if is_due { 0 } else { waited.to_bits() }, Relaxed);
        is_due.then_some(waited as f32)
    }
}

impl Head {
    #[inline]
    fn has(&self, modes: usize) -> bool {
        self.word.load(Relaxed) & modes != 0
    }

    fn set_mode(&self, mode: usize) {
        self.word.store(self.word.load(Relaxed) & !MODE | mode, Relaxed);
    }
}

/// One object in a list.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    head: &'a Head,
    timing: &'a Timing,
}

impl Entry<'_> {
    pub(super) fn ticker(self) -> Obj {
        self.head.ticker
    }

    /// Its interval, and whether it ticks during a pause.
    pub(super) fn pace(self) -> (f32, bool) {
        (self.timing.interval, self.timing.while_paused)
    }

    pub(super) fn remove(self) {
        self.head.set_mode(REMOVED);
    }

    /// The seconds since its last tick, if it counts them.
    pub(super) fn waited(self) -> f64 {
        f64::from_bits(self.timing.waited.load(Relaxed))
    }

    pub(super) fn set_waited(self, waited: f64) {
        self.timing.waited.store(waited.to_bits(), Relaxed);
        self.head.set_mode(COUNTING);
    }

    /// The delta that it would tick with in this frame, which is not counted.
    pub(super) fn peek(self, delta: f32, is_paused: bool) -> Option<f32> {
        let waited = self.waited_after(delta, is_paused)?;
        self.is_due(waited, delta).then_some(waited as f32)
    }

    /// As `waited` with this frame's seconds, unless it sits this frame out.
    fn waited_after(self, delta: f32, is_paused: bool) -> Option<f64> {
        let is_running = !self.head.has(REMOVED) && (!is_paused || self.timing.while_paused);
        is_running.then(|| self.waited() + f64::from(delta))
    }

    fn is_due(self, waited: f64, delta: f32) -> bool {
        waited + slack(delta) >= f64::from(self.timing.interval)
    }
}

/// A position in a list. It can stay in a register, and is written back when the loop ends or unwinds.
struct Cursor<'a> {
    next: usize,
    home: &'a mut usize,
}

impl Cursor<'_> {
    #[inline]
    fn advance(&mut self, end: usize) -> Option<usize> {
        let index = Some(self.next).filter(|&next| next < end)?;
        self.next += 1;
        Some(index)
    }
}

impl Drop for Cursor<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.home = self.next;
    }
}
