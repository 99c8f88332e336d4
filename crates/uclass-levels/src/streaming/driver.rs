//! Running a world's jobs, one after the other.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::task::Poll;

use uclass_actor::World;
use uclass_actor::persist::LevelEntry;
use uclass_core::{Obj, Objects};

use super::budget::Meter;
use super::job::Job;
use super::queue::{Current, Fate, Queue};
use super::waits;

/// For how many waiting requests files are read at once, each on a thread.
const MOST_READ_AHEAD: usize = 4;

/// Does a frame's share of the work.
pub(crate) fn run(objects: &mut Objects, world: Obj<World>) {
    let Some(queue) = objects.column::<Queue>(world).filter(|queue| !queue.is_idle()) else {
        return;
    };
    let (budget, meter) = (queue.budget, &mut Meter::new(queue.budget));
    read_ahead(objects, world, budget.is_timed());
    meter.start_lap(objects.is_collecting());
    while take_next(objects, world, Job::is_ready) {
        let is_over = step(objects, world, meter);
        if meter.is_lap_over() && !meter.is_spent() {
            objects.collect_owed();
            meter.start_lap(objects.is_collecting());
        } else if !is_over {
            return;
        }
        meter.spend(0);
        if meter.is_spent() {
            return;
        }
    }
}

/// Completes the job that is under way, so that the world can be saved.
pub(crate) fn finish(objects: &mut Objects, world: Obj<World>) {
    finish_current(objects, world);
    // A restored game has to read their files again, and this one is to take as long.
    if let Some(queue) = objects.column_mut::<Queue>(world) {
        queue.waiting.iter_mut().for_each(|(_, job)| *job = None);
    }
}

/// Carries out the requests that the world has now, and tells whether none is left.
pub(super) fn finish_all(objects: &mut Objects, world: Obj<World>) -> bool {
    // Counted, since hooks may go on asking for ever.
    for _ in 0..MOST_ROUNDS {
        let requests = objects.column::<Queue>(world).map_or(0, |queue| queue.waiting.len());
        let is_stuck = !finish_current(objects, world)
            || (0..requests).any(|_| {
                read_ahead(objects, world, true);
                take_next(objects, world, |_| true) && !finish_current(objects, world)
            });
        if is_stuck || objects.column::<Queue>(world).is_none_or(Queue::is_idle) {
            return !is_stuck;
        }
    }
    false
}

/// How often `finish_all` turns to the requests that hooks have made meanwhile.
const MOST_ROUNDS: usize = 64;

/// Drops all requests, for a travel or a restore.
pub(crate) fn cancel_all(objects: &mut Objects, world: Obj<World>) {
    waits::notify(objects, world);
    let Some(queue) = objects.column_mut::<Queue>(world) else { return };
    queue.waiting.clear();
    queue.failures.clear();
    let Some(current) = &mut queue.current else { return };
    current.fate = Fate::Abandoned;
    // Inside the job's own slice, that is left to `step`.
    if let Some(job) = current.job.take() {
        queue.current = None;
        job.abandon(objects);
    }
}

/// Starts the jobs of the next few requests, and looks after their files.
fn read_ahead(objects: &mut Objects, world: Obj<World>, is_timed: bool) {
    for at in 0..MOST_READ_AHEAD {
        let waiting =
            objects.column_mut::<Queue>(world).and_then(|queue| queue.waiting.get_mut(at));
        let Some((request, job)) = waiting else { return };
        let (request, job) = (request.clone(), job.take());
        let mut job = job.unwrap_or_else(|| Job::new(objects, world, request));
        job.look_at_files(is_timed);
        if let Some(queue) = objects.column_mut::<Queue>(world) {
            queue.waiting[at].1 = Some(job);
        }
    }
}

/// Makes the first request the current one if there is none, and tells whether there is one now.
fn take_next(objects: &mut Objects, world: Obj<World>, is_ready: fn(&Job) -> bool) -> bool {
    let Some(queue) = objects.column_mut::<Queue>(world) else { return false };
    if queue.current.is_none() {
        let next = queue.waiting.pop_front_if(|(_, job)| job.as_ref().is_some_and(is_ready));
        queue.current =
            next.map(|(request, job)| Current { request, job, progress: 0.0, fate: Fate::Wanted });
    }
    queue.current.is_some()
}

/// Tells whether no job is under way any more.
fn finish_current(objects: &mut Objects, world: Obj<World>) -> bool {
    // Without a limit, a step falls short only if it cannot run here, or has to read a file again.
    objects.column::<Queue>(world).is_none_or(|queue| queue.current.is_none())
        || (0..3).any(|_| step(objects, world, &mut Meter::unlimited()))
}

/// Does a slice of the current job, and tells whether that is over.
fn step(objects: &mut Objects, world: Obj<World>, meter: &mut Meter) -> bool {
    if !LevelEntry::is_possible(objects, world) {
        return false;
    }
    let current = objects.column_mut::<Queue>(world).and_then(|queue| queue.current.as_mut());
    let Some(mut job) = current.and_then(|current| current.job.take()) else { return false };
    let is_wanted = |objects: &Objects| {
        let current = objects.column::<Queue>(world).and_then(|queue| queue.current.as_ref());
        current.is_some_and(|current| current.fate == Fate::Wanted)
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| job.step(objects, meter, &is_wanted)));
    let queue = objects.column_mut::<Queue>(world);
    let current = queue.and_then(|queue| Some((queue.current.take()?, queue)));
    match (current.filter(|(current, _)| current.fate != Fate::Abandoned), &outcome) {
        (None, _) => job.abandon(objects),
        (Some((current, queue)), Ok(Poll::Ready(Err(error)))) if current.fate == Fate::Wanted => {
            queue.fail(current.request, error.clone());
        }
        (Some(_), Ok(Poll::Ready(_))) => {}
        (Some((current, queue)), _) => {
            queue.current = Some(Current { progress: job.progress(), job: Some(job), ..current });
            outcome.map_or_else(|panic| resume_unwind(panic), drop);
            return false;
        }
    }
    waits::notify(objects, world);
    outcome.map_or_else(|panic| resume_unwind(panic), |_| true)
}
