//! The loads of a store that have made some of their objects, and wait for their next slice.
//!
//! Until such a job has recorded its files, another load would take them for missing and make second
//! copies. So that one finishes the job first.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use uclass_core::extend::Resource;
use uclass_core::{Obj, Objects};

use super::job::Job;
use super::slice::{Halt, Slice, Step};

#[derive(Default)]
pub(crate) struct Underway {
    /// Oldest first.
    jobs: Vec<SharedJob>,
    /// The roots that paused jobs have made.
    hidden: Vec<Obj>,
}

/// A job that its `Loading` and its store both hold.
#[derive(Clone)]
pub(super) struct SharedJob(Arc<Mutex<Job>>);

impl Resource for Underway {}

impl Underway {
    pub(super) fn add(objects: &mut Objects, job: Job) -> SharedJob {
        let job = SharedJob(Arc::new(Mutex::new(job)));
        objects.resource_mut::<Underway>().jobs.push(job.clone());
        job
    }

    fn jobs(objects: &Objects) -> &[SharedJob] {
        objects.resource::<Underway>().map_or(&[], |underway| &underway.jobs)
    }

    pub(super) fn has_jobs(objects: &Objects) -> bool {
        !Underway::jobs(objects).is_empty()
    }

    /// Finishes the jobs that are in the way, and those whose `Loading` has been dropped.
    pub(super) fn finish(
        objects: &mut Objects,
        is_in_the_way: &dyn Fn(&Job) -> bool,
        slice: &mut Slice,
    ) -> Step {
        let is_due = |shared: &&SharedJob| {
            let is_orphan = Arc::strong_count(&shared.0) == 1;
            shared.idle().is_some_and(|job| is_orphan || is_in_the_way(&job))
        };
        while let Some(job) = Underway::jobs(objects).iter().find(is_due).cloned() {
            job.step(objects, slice)?;
        }
        Ok(())
    }

    /// Whether `root` is that of a file which the store has recorded, but whose load is not over. The
    /// hooks of that load do see it.
    pub(crate) fn hides(objects: &Objects, root: Obj) -> bool {
        objects.resource::<Underway>().is_some_and(|underway| underway.hidden.contains(&root))
    }
}

impl SharedJob {
    /// `None` inside one of its own hooks. A job stays fit for use when one of those panics.
    pub(super) fn idle(&self) -> Option<MutexGuard<'_, Job>> {
        match self.0.try_lock() {
            Ok(job) => Some(job),
            Err(TryLockError::Poisoned(job)) => Some(job.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    pub(super) fn step(&self, objects: &mut Objects, slice: &mut Slice) -> Step {
        let mut job = self.idle().ok_or(Halt::Paused)?;
        let own = Vec::from_iter(job.new_roots());
        objects.resource_mut::<Underway>().hidden.retain(|root| !own.contains(root));
        let is_over = job.step(objects, slice);
        let underway = objects.resource_mut::<Underway>();
        if !is_over {
            underway.hidden.extend(job.new_roots());
            return Err(Halt::Paused);
        }
        underway.jobs.retain(|other| !Arc::ptr_eq(&other.0, &self.0));
        Ok(())
    }
}
