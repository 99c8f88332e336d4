//! A world's requests for streaming.

use std::collections::VecDeque;

use uclass_actor::World;
use uclass_asset::{FileError, FileExt};
use uclass_core::extend::Column;
use uclass_core::{Error, Obj, Objects, Property, UClass};

use super::Streamed;
use super::budget::StreamBudget;
use super::driver::cancel_all;
use super::job::{Effort, Job};
use super::request::{Request, Subject};
use crate::level_memory;

/// It lies beside its world.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) budget: StreamBudget,
    /// The request that is being carried out.
    pub(super) current: Option<Current>,
    /// The first few have a job already, which reads their files.
    pub(super) waiting: VecDeque<(Request, Option<Job>)>,
    /// At most one for each subject.
    pub(super) failures: Vec<(Request, FileError)>,
}

pub(super) struct Current {
    pub(super) request: Request,
    /// `None` during a slice, whose hooks can use the queue.
    pub(super) job: Option<Job>,
    pub(super) progress: f32,
    pub(super) fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Wanted,
    /// What it has done is to be taken back.
    Cancelled,
    /// A travel or a restore is replacing the world's levels, so it is to end at once.
    Abandoned,
}

impl Column for Queue {}

impl Queue {
    /// Makes it if the world has none.
    pub(super) fn of(objects: &mut Objects, world: Obj<World>) -> Result<&mut Queue, Error> {
        if objects.column::<Queue>(world).is_none() {
            objects.insert_column(world, Queue::default())?;
            level_memory::install(objects);
        }
        Ok(objects.column_mut(world).expect("the world has been given one"))
    }

    pub(super) fn is_idle(&self) -> bool {
        self.current.is_none() && self.waiting.is_empty()
    }

    /// The requests that still count, in their order.
    fn requests(&self) -> impl DoubleEndedIterator<Item = &Request> {
        let wanted = self.current.iter().filter(|current| current.fate == Fate::Wanted);
        let waiting = self.waiting.iter().map(|(request, _)| request);
        wanted.map(|current| &current.request).chain(waiting)
    }

    pub(super) fn last_about(&self, subject: Subject) -> Option<&Request> {
        self.requests().rfind(|request| request.subject() == subject)
    }

    pub(super) fn is_working_on(&self, subject: Subject) -> bool {
        self.current.as_ref().is_some_and(|current| current.request.subject() == subject)
    }

    pub(super) fn push(&mut self, request: Request) {
        self.failures.retain(|(failed, _)| failed.subject() != request.subject());
        self.waiting.push_back((request, None));
    }

    /// Takes back all requests about it, except for a level that has begun to leave.
    pub(super) fn withdraw(&mut self, subject: Subject) {
        self.failures.retain(|(failed, _)| failed.subject() != subject);
        self.waiting.retain(|(request, _)| request.subject() != subject);
        if let Some(Current { request, fate: fate @ Fate::Wanted, .. }) = &mut self.current
            && request.subject() == subject
            && !matches!(request, Request::Out(_))
        {
            *fate = Fate::Cancelled;
        }
    }

    pub(super) fn fail(&mut self, request: Request, error: FileError) {
        tracing::warn!(target: "uclass::files", "streaming has failed: {error}");
        self.failures.retain(|(failed, _)| failed.subject() != request.subject());
        self.failures.push((request, error));
    }

    pub(super) fn failure(&self, subject: Subject) -> Option<&FileError> {
        let mut failures = self.failures.iter();
        failures.find(|(failed, _)| failed.subject() == subject).map(|(_, error)| error)
    }

    /// `None` unless something is still to be done about it.
    pub(super) fn status<T: UClass>(&self, subject: Subject) -> Option<Streamed<T>> {
        let waiting = self.waiting.iter().rfind(|(request, _)| request.subject() == subject);
        let current = self.current.as_ref().filter(|_| self.is_working_on(subject));
        Some(match (waiting, current) {
            (Some((Request::Out(_), _)), _) => Streamed::Going(0.0),
            (Some(_), _) => Streamed::Coming(0.0),
            (None, Some(Current { request, fate, progress, .. })) => match (request, fate) {
                (Request::In(_) | Request::Soft(_), Fate::Wanted) => Streamed::Coming(*progress),
                _ => Streamed::Going(*progress),
            },
            (None, None) => return None,
        })
    }
}

/// No save has more, and each starts a thread.
const MOST_EFFORTS: usize = 16;

/// The requests that a save holds. The names of these fields are in saves.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Waiting {
    requests: Vec<Request>,
    /// Those of the first few, which have a job.
    efforts: Vec<Effort>,
}

/// It fails while a level is partly in play.
pub(crate) fn waiting(objects: &Objects, world: Obj<World>) -> Result<Waiting, String> {
    let Some(queue) = objects.column::<Queue>(world) else { return Ok(Waiting::default()) };
    if let Some(Current { request, job: Some(job), .. }) = &queue.current
        && let Subject::Level(name) = request.subject()
        && job.is_half_way()
    {
        return Err(format!(
            "the level `{name}` is half way into or out of the world; `request_save` completes that first"
        ));
    }
    let wanted = queue.current.iter().filter(|current| current.fate == Fate::Wanted);
    let jobs = wanted.map(|current| &current.job).chain(queue.waiting.iter().map(|(_, job)| job));
    let efforts = jobs.map_while(|job| Some(job.as_ref()?.effort)).collect();
    Ok(Waiting { requests: queue.requests().cloned().collect(), efforts })
}

/// Puts a save's requests in place of those that the hooks of its restore have made. Each catches up
/// with the saved one, so that its level arrives in the same frame.
pub(crate) fn set_waiting(objects: &mut Objects, world: Obj<World>, saved: Waiting) {
    cancel_all(objects, world);
    let (source, mut efforts) =
        (objects.file_source(), saved.efforts.into_iter().take(MOST_EFFORTS));
    for request in saved.requests {
        let (checked, mut has_begun) = (request.check_saved(&*source), false);
        let job = efforts.next().filter(|_| checked.is_ok()).map(|effort| {
            let mut job = Job::new(objects, world, request.clone());
            has_begun = job.catch_up(objects, effort);
            job
        });
        let Ok(queue) = Queue::of(objects, world) else { return };
        if let Err(error) = checked {
            queue.fail(request, error);
        } else if has_begun && queue.current.is_none() {
            let progress = job.as_ref().map_or(0.0, Job::progress);
            queue.current = Some(Current { request, job, progress, fate: Fate::Wanted });
        } else {
            queue.waiting.push_back((request, job));
        }
    }
}
