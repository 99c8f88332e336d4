//! Sharing a job among threads, so that its result shows nothing of how it was shared.

use std::sync::Arc;

use parking_lot::Mutex;

use super::pool::{DEFAULT, ThreadPool};
use crate::Objects;
use crate::hooks::Depth;
use crate::panics::FirstPanic;

/// Enough that threads finish together although objects differ in cost.
const PIECES_FOR_EACH_THREAD: usize = 32;
/// Few enough items that what a piece collects is a small allocation, which stays in the cache.
const LARGEST_PIECE: usize = 1024;

/// A store's threads, apart from the store, which the job may borrow mutably.
pub(super) struct Threads {
    pool: Option<Arc<dyn ThreadPool>>,
    count: usize,
}

impl Threads {
    pub(super) fn of(objects: &Objects) -> Threads {
        Threads { pool: objects.chosen_pool().cloned(), count: objects.thread_count() }
    }

    /// How many of a job's `items` to put in one piece.
    pub(super) fn piece_size(&self, items: usize) -> usize {
        match self.count {
            1 => LARGEST_PIECE,
            count => (items / count / PIECES_FOR_EACH_THREAD).clamp(1, LARGEST_PIECE),
        }
    }

    /// Calls `visit` on each item of each piece, with an output that `start` has made for the most
    /// items that the piece may have. A panic costs only its item.
    ///
    /// It returns the outputs in the order of the pieces, and the first panic in that order.
    pub(super) fn run<P: Iterator + Send, O: Send>(
        &self,
        pieces: impl Iterator<Item = P>,
        start: impl Fn(usize) -> O + Sync,
        visit: impl Fn(&mut O, P::Item) + Sync,
    ) -> (Vec<O>, FirstPanic) {
        let mut jobs = Vec::from_iter(pieces.map(|piece| (Some(piece), None)));
        let (count, waiting) = (jobs.len(), Mutex::new(jobs.iter_mut()));
        self.repeat(count, &|| {
            let Some((piece, result)) = waiting.lock().next() else { return false };
            // On this thread's stack, since neighbours in the list would share a cache line.
            let mut piece = piece.take().expect("a piece is handed out once");
            let mut output = start(piece.size_hint().1.unwrap_or_default());
            let mut panic = FirstPanic::default();
            // After a panic, the same iterator goes on with the next item.
            while panic.catch(|| piece.by_ref().for_each(|item| visit(&mut output, item))).is_none()
            {
            }
            *result = Some((output, panic));
            true
        });
        let (mut outputs, mut first) = (Vec::with_capacity(count), FirstPanic::default());
        for (output, panic) in jobs.into_iter().filter_map(|(_, result)| result) {
            outputs.push(output);
            first.add(panic);
        }
        (outputs, first)
    }

    /// Calls `next_piece` on up to `most` threads, on each until it returns false.
    fn repeat(&self, most: usize, next_piece: &(dyn Fn() -> bool + Sync)) {
        let depth = Depth::current();
        let work = || {
            // So that a call is too deep on every thread or on none.
            let _depth = depth.enter();
            while next_piece() {}
        };
        let count = self.count.min(most);
        if count > 1 {
            self.pool.as_deref().unwrap_or(DEFAULT).run(count, &work);
        }
        work();
    }
}
