//! The futures that a task awaits.
//!
//! A wait is listed when it is first polled, and is never over in that poll. Only the world ends one.

use std::any::Any;
use std::future::poll_fn;
use std::panic::Location;
use std::task::Poll;
use std::time::Duration;

use futures_lite::future::{or, zip};
use uclass_core::extend::{View, WeakValue};
use uclass_core::{Event, Obj, Objects, Property, This, UClass};

use super::job::{Cause, Payload, Shared, Status};
use super::{Task, TaskHandle};
use crate::handles::erase;

/// Which of the two futures of a [race](Task::race) was over first, with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner<A, B> {
    /// The first argument.
    First(A),
    /// The second argument.
    Second(B),
}

/// A length of time that a task can wait for: seconds as an `f32`, or a [`Duration`].
#[diagnostic::on_unimplemented(
    note = "a wait takes seconds as an `f32`, such as `2.0`, or a `Duration`"
)]
pub trait IntoSeconds {
    /// The length in seconds.
    fn into_seconds(self) -> f32;
}

impl IntoSeconds for f32 {
    fn into_seconds(self) -> f32 {
        self
    }
}

impl IntoSeconds for Duration {
    fn into_seconds(self) -> f32 {
        // `as_secs_f32` rounds more than once, so it can differ from the same time as a literal.
        self.as_secs_f64() as f32
    }
}

/// The waits. Each begins when it is awaited, and stops when its future is dropped.
impl<T: UClass> Task<T> {
    /// Waits for that much of the world's time, in seconds or as a [`Duration`], and ends among the
    /// timers. Less than zero counts as zero.
    ///
    /// # Panics
    /// If `time` is not a number.
    #[doc(alias("delay", "sleep"))]
    #[track_caller]
    pub fn wait(&self, time: impl IntoSeconds) -> impl Future<Output = ()> {
        let seconds = time.into_seconds();
        assert!(!seconds.is_nan(), "a task cannot wait for NaN seconds");
        let cause = Cause::Time { seconds: seconds.clamp(0.0, f32::MAX), deadline: None };
        self.wait_on(cause, |_, _| Some(()))
    }

    /// Waits for the next frame that is not paused, and gives its delta.
    #[track_caller]
    pub fn next_frame(&self) -> impl Future<Output = f32> {
        self.wait_on(Cause::NextFrame { begun_in: None }, |_, delta| unpack(delta))
    }

    /// Waits until `condition` holds. It is checked in each frame, after the timers.
    #[track_caller]
    pub fn until(&self, mut condition: impl FnMut(&This<T>) -> bool) -> impl Future<Output = ()> {
        self.wait_on(Cause::Condition, move |this, _| condition(this).then_some(()))
    }

    /// As [`until`](Self::until), but after the first check it costs nothing until
    /// [`notify_tasks`](crate::WorldTaskExt::notify_tasks) is called with `topic`.
    ///
    /// An engine makes a wait for its own work from this, as streaming does.
    #[track_caller]
    pub fn until_notified(
        &self,
        topic: &'static str,
        mut condition: impl FnMut(&This<T>) -> bool,
    ) -> impl Future<Output = ()> {
        self.wait_on(Cause::Notice(topic), move |this, _| condition(this).then_some(()))
    }

    /// Waits for the next broadcast of the event that `select` picks from `source`, and gives its
    /// arguments. The task goes on inside that broadcast, before the bound functions.
    ///
    /// A source that is gone broadcasts nothing, so [limit](Self::within) the wait if that can happen.
    #[track_caller]
    pub fn event<S: UClass, A: Property>(
        &self,
        source: Obj<S>,
        select: impl Fn(&S) -> &Event<A> + Send + 'static,
    ) -> impl Future<Output = A> {
        let ear = move |objects: &Objects, source: Obj, event: *const (), arguments: &dyn Any| {
            let own = select(objects.get(source.cast::<S>(objects)?)?);
            let arguments = arguments.downcast_ref::<A>();
            let heard = arguments.filter(|_| std::ptr::addr_eq(own, event))?;
            Some(Box::new(heard.clone()) as Payload)
        };
        let cause = Cause::Broadcast { source: erase(source).downgrade(), ear: Box::new(ear) };
        self.wait_on(cause, |_, arguments| unpack(arguments))
    }

    /// As [`event`](Self::event), for the event at a property path such as `door.opened`. It gives the
    /// argument, or the tuple of them, in neutral form. If the path leads to no event, nothing is heard.
    #[track_caller]
    pub fn event_at<S: UClass>(
        &self,
        source: Obj<S>,
        path: impl Into<String>,
    ) -> impl Future<Output = WeakValue> {
        let path: String = path.into();
        let ear = move |objects: &Objects, source: Obj, event: *const (), arguments: &dyn Any| {
            let heard = objects.view(source, &path).ok()?.broadcast_arguments(event, arguments)?;
            Some(Box::new(WeakValue::new(&heard.to_value())) as Payload)
        };
        let cause = Cause::Broadcast { source: erase(source).downgrade(), ear: Box::new(ear) };
        self.wait_on(cause, |_, arguments| unpack(arguments))
    }

    /// Waits until another task has ended, in whatever way.
    #[track_caller]
    pub fn wait_for(&self, other: TaskHandle) -> impl Future<Output = ()> {
        self.wait_on(Cause::End(other.timer), |_, _| Some(()))
    }

    /// Runs two futures until one is over, and drops the other. Of two waits that are due together,
    /// the one that began first wins.
    pub async fn race<A, B>(
        &self,
        first: impl Future<Output = A>,
        second: impl Future<Output = B>,
    ) -> Winner<A, B> {
        or(async { Winner::First(first.await) }, async { Winner::Second(second.await) }).await
    }

    /// Runs two futures until both are over, and gives their results.
    pub async fn join<A, B>(
        &self,
        first: impl Future<Output = A>,
        second: impl Future<Output = B>,
    ) -> (A, B) {
        zip(first, second).await
    }

    /// Runs `future` for at most `time`, and gives its result if it is over by then.
    ///
    /// # Panics
    /// If `time` is not a number.
    #[doc(alias = "timeout")]
    #[track_caller]
    pub fn within<R>(
        &self,
        time: impl IntoSeconds,
        future: impl Future<Output = R>,
    ) -> impl Future<Output = Option<R>> {
        let limit = self.wait(time.into_seconds());
        or(async { Some(future.await) }, async {
            limit.await;
            None
        })
    }

    /// Waits until `outcome` gives a result. That is asked whenever `cause` may have ended the wait.
    #[track_caller]
    fn wait_on<R: Property>(
        &self,
        cause: Cause,
        mut outcome: impl FnMut(&mut This<T>, Payload) -> Option<R>,
    ) -> impl Future<Output = R> {
        let site = Location::caller();
        async move {
            let id = self.enter(|_| self.shared.state().begin_wait(cause, site));
            let listed = Listed { shared: &self.shared, id };
            poll_fn(|context| {
                let result = match listed.take_status(context.waker()) {
                    Status::Waiting => None,
                    Status::Due(payload) => self
                        .enter(|this| outcome(this, payload))
                        .inspect(|result| self.shared.state().record_wait(id, View::of(result))),
                    Status::Replayed(result) => {
                        self.enter(|this| self.shared.state().accept(this.objects(), &result))
                    }
                };
                result.map_or(Poll::Pending, Poll::Ready)
            })
            .await
        }
    }
}

fn unpack<R: 'static>(payload: Payload) -> Option<R> {
    payload.downcast().ok().map(|value| *value)
}

/// Keeps a wait on its task's list.
struct Listed<'a> {
    shared: &'a Shared,
    id: u64,
}

impl Listed<'_> {
    fn take_status(&self, waker: &std::task::Waker) -> Status {
        let mut state = self.shared.state();
        let Some(at) = state.position(self.id) else { return Status::Waiting };
        state.waits[at].waker.clone_from(waker);
        std::mem::take(&mut state.waits[at].status)
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        let mut state = self.shared.state();
        if let Some(at) = state.position(self.id) {
            state.waits.remove(at);
        }
    }
}
