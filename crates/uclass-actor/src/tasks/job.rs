//! A task's future, and the waits that it has in progress.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};

use parking_lot::{Mutex, MutexGuard};
use uclass_core::extend::WeakValue;
use uclass_core::{Obj, Objects, Property, Weak};

use super::agenda::{Mailbox, Topic};
use super::journal::{Journal, Replay};
use crate::TimerHandle;
use crate::tick::{Site, TimerKey};

pub(super) type BoxedFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A task, as its timer holds it.
pub(crate) struct Job {
    /// Locked while it runs. A restored task has none until its stand-in has been called.
    pub(super) future: Mutex<Option<BoxedFuture>>,
    pub(super) shared: Arc<Shared>,
}

impl Job {
    pub(super) fn new(state: State) -> Arc<Job> {
        let shared = Shared { state: Mutex::new(state), is_woken: AtomicBool::new(false) };
        Arc::new(Job { future: Mutex::new(None), shared: Arc::new(shared) })
    }
}

/// What the world and the future both reach. It does not hold the future, which would be a cycle.
pub(super) struct Shared {
    state: Mutex<State>,
    /// Some other library's future wants to be polled.
    pub(super) is_woken: AtomicBool,
}

impl Shared {
    /// The guard must be gone before the future is polled or dropped.
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl Wake for Shared {
    fn wake(self: Arc<Self>) {
        if !self.is_woken.swap(true, Ordering::AcqRel) {
            self.state().post();
        }
    }
}

#[derive(Default)]
pub(super) struct State {
    /// Where the task was started.
    pub(super) site: Site,
    /// The line of a script that its waits are at, in place of their own in Rust.
    pub(super) script_site: Option<Site>,
    /// Where its first wait was. A patch may move that line, and it is the first all the same.
    pub(super) first_wait: Option<Site>,
    pub(super) is_expendable: bool,
    pub(super) is_polled: bool,
    /// In the order in which they began.
    pub(super) waits: Vec<Wait>,
    pub(super) next_id: u64,
    /// The id of the first wait that the agenda has not seen.
    pub(super) first_unlisted: u64,
    pub(super) next_ordinal: u32,
    /// The reasons to poll. They are taken one at a time, so that a replay can repeat their order.
    pub(super) due: VecDeque<Due>,
    /// The deadline that its timer was last given. If that has moved since, its level has been out,
    /// and the waits move as far.
    pub(super) anchor: Option<f64>,
    /// What the agenda lists it under, and with which turn.
    pub(super) listed: (Vec<Topic>, u64),
    /// Where a waker leaves word.
    pub(super) address: Option<(Mailbox, TimerKey)>,
    pub(super) journal: Option<Journal>,
    pub(super) replay: Option<Replay>,
}

pub(super) struct Wait {
    pub(super) id: u64,
    /// Counts from the naming of the stand-in, and so is the same in a task that catches up.
    pub(super) ordinal: u32,
    pub(super) site: Site,
    pub(super) cause: Cause,
    pub(super) status: Status,
    pub(super) waker: Waker,
}

pub(super) type Payload = Box<dyn Any + Send>;

/// Given the source and one of its events with the arguments, it clones those if that is its event.
pub(super) type Ear = Box<dyn Fn(&Objects, Obj, *const (), &dyn Any) -> Option<Payload> + Send>;

/// What can end a wait. The agenda fills in `deadline` and `begun_in`.
pub(super) enum Cause {
    Time { seconds: f32, deadline: Option<f64> },
    NextFrame { begun_in: Option<u64> },
    Condition,
    Notice(&'static str),
    Broadcast { source: Weak, ear: Ear },
    End(TimerHandle),
}

/// A [`Cause`] in a save game, which has the names of the variants.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Time,
    NextFrame,
    Condition,
    Notice,
    Broadcast,
    End,
}

impl Cause {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Cause::Time { .. } => Kind::Time,
            Cause::NextFrame { .. } => Kind::NextFrame,
            Cause::Condition => Kind::Condition,
            Cause::Notice(_) => Kind::Notice,
            Cause::Broadcast { .. } => Kind::Broadcast,
            Cause::End(_) => Kind::End,
        }
    }

    pub(super) fn deadline(&self) -> Option<f64> {
        if let Cause::Time { deadline, .. } = self { *deadline } else { None }
    }
}

#[derive(Default)]
pub(super) enum Status {
    #[default]
    Waiting,
    /// It may be over. The payload is an event's arguments, or the frame's delta.
    Due(Payload),
    /// It was over before the save, with this result.
    Replayed(WeakValue),
}

pub(super) enum Due {
    /// The task starts, or its waker was used.
    Poll,
    Wait(u64, Payload),
}

impl State {
    pub(super) fn new(site: Site) -> State {
        State { site, ..State::default() }
    }

    /// Lists a wait, and gives its id.
    pub(super) fn begin_wait(&mut self, cause: Cause, site: &'static Location<'static>) -> u64 {
        let (id, ordinal, waker) = (self.next_id, self.next_ordinal, Waker::noop().clone());
        (self.next_id, self.next_ordinal) = (id + 1, ordinal.wrapping_add(1));
        let site = self.script_site.unwrap_or_else(|| site.into());
        self.first_wait.get_or_insert(site);
        self.waits.push(Wait { id, ordinal, site, cause, status: Status::Waiting, waker });
        id
    }

    pub(super) fn position(&self, id: u64) -> Option<usize> {
        self.waits.binary_search_by_key(&id, |wait| wait.id).ok()
    }

    /// The waits that the future has not been told of.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Wait> {
        self.waits.iter().filter(|wait| matches!(wait.status, Status::Waiting))
    }

    /// The wait for time that ends first, with its deadline.
    pub(super) fn earliest(&self) -> Option<(u64, f64)> {
        let timed = self.waiting().filter_map(|wait| Some((wait.id, wait.cause.deadline()?)));
        timed.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Takes the next reason to poll, and gives the waker of the wait that it concerns.
    pub(super) fn release_next(&mut self) -> Option<Waker> {
        while let Some(due) = self.due.pop_front() {
            let Due::Wait(id, payload) = due else { return Some(Waker::noop().clone()) };
            if let Some(wait) = self.position(id).map(|at| &mut self.waits[at]) {
                wait.status = Status::Due(payload);
                return Some(wait.waker.clone());
            }
        }
        self.replay_next_wait()
    }

    /// Asks the world to look at the task in its next frame.
    pub(super) fn post(&self) {
        if let Some((mailbox, key)) = &self.address {
            mailbox.lock().push(*key);
        }
    }
}
