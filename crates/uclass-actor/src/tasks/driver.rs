//! Starting tasks, and polling them when a wait may be over.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{self, Poll, Waker};

use uclass_core::{Obj, Object, Objects, This, UClass};

use super::agenda::{self, Topic, agenda_mut, has_ended};
use super::job::{BoxedFuture, Cause, Due, Job, State, Wait};
use crate::lifecycle::HookRunner;
use crate::privileged::hooks::{as_class, check_depth};
use crate::tick::{Site, TaskTimer, TimerKey, set_task_timer, to_values};
use crate::world::world_state;
use crate::{TimerHandle, World, WorldError};

// A future outlives every borrow of the store, so each poll lends it the object in this way.
scoped_tls_hkt::scoped_thread_local!(static mut THIS: This<Object>);

/// Calls `code` with the object of the task that is being polled, unless that is borrowed already.
pub(super) fn with_this<T: UClass, R>(code: impl FnOnce(&mut This<T>) -> R) -> Option<R> {
    THIS.is_set().then(|| THIS.with(|this| code(as_class(this))))
}

/// Whether it is a restored task whose stand-in is being called, and has yet to start it.
pub(super) fn is_vacant(objects: &Objects, timer: TimerHandle) -> bool {
    let state = timer.world.upgrade(objects).and_then(|world| world_state(objects, world));
    state.is_some_and(|state| state.timers.agenda.vacancy == Some(timer.key()))
}

/// Gives a new task its timer, or the place of the restored task that it stands for.
pub(super) fn admit(
    objects: &mut Objects,
    world: Obj<World>,
    object: Obj,
    site: Site,
) -> Result<(TimerHandle, Arc<Job>), WorldError> {
    check_depth()?;
    let vacancy = agenda_mut(objects, world)
        .and_then(|agenda| agenda.vacancy.take_if(|key| key.0 == object.downgrade()));
    if let Some(timer) = vacancy.map(|key| TimerHandle::new(world, key))
        && let Some(task) = timer.task(objects)
    {
        return Ok((timer, task.job));
    }
    let job = Job::new(State::new(site));
    let timer = set_task_timer(objects, world, object, Arc::clone(&job))?;
    agenda::enrol(objects, world, object);
    Ok((timer, job))
}

/// Runs a task up to its first wait.
pub(super) fn launch(objects: &mut Objects, timer: TimerHandle, job: &Job, future: BoxedFuture) {
    *job.future.lock() = Some(future);
    job.shared.state().due.push_front(Due::Poll);
    // A returning level's hook starts nothing twice on an object that has stayed in the world.
    if timer.task(objects).is_some_and(|task| std::ptr::eq(&*task.job, job)) {
        HookRunner::run(objects, |runner| runner.drive(timer));
    }
}

impl Job {
    /// Makes its waits for this event due, and tells whether it has any.
    pub(super) fn hear(
        &self,
        objects: &Objects,
        source: Obj,
        event: *const (),
        arguments: &dyn Any,
    ) -> bool {
        self.make_due(|wait| match &wait.cause {
            Cause::Broadcast { source: own, ear } if *own == source.downgrade() => {
                Some(Due::Wait(wait.id, ear(objects, source, event, arguments)?))
            }
            _ => None,
        })
    }

    fn make_due(&self, due: impl Fn(&Wait) -> Option<Due>) -> bool {
        let mut state = self.shared.state();
        let mut queue = std::mem::take(&mut state.due);
        queue.extend(state.waiting().filter_map(due));
        state.due = queue;
        !state.due.is_empty()
    }
}

impl HookRunner<'_> {
    /// Polls a task for each reason that it has, and then lists what it waits for.
    pub(super) fn drive(&mut self, timer: TimerHandle) -> Option<()> {
        let TaskTimer { job, world, turn, .. } = timer.task(self.objects)?;
        // One that is running further up the stack finds its new reasons itself.
        let mut future = job.future.try_lock()?;
        let future = future.as_mut()?;
        if check_depth().is_err() {
            agenda_mut(self.objects, world)?.to_check.insert((turn, timer.key()));
            return None;
        }
        loop {
            let task = timer.task(self.objects).filter(|task| Arc::ptr_eq(&task.job, &job))?;
            let next = job.shared.state().release_next();
            let is_pending = match next {
                _ if !task.is_alive => false,
                Some(waker) => self.poll(&task, future, waker) == Some(Poll::Pending),
                None => return agenda::list(self.objects, timer, false),
            };
            if !is_pending {
                agenda::end(self.objects, timer);
                return Some(());
            }
        }
    }

    /// `None` if the task panics.
    fn poll(&mut self, task: &TaskTimer, future: &mut BoxedFuture, due: Waker) -> Option<Poll<()>> {
        let shared = &task.job.shared;
        // A combinator may poll only what has been woken. The flag keeps this out of the mailbox.
        shared.is_woken.store(true, Ordering::Release);
        due.wake();
        shared.is_woken.store(false, Ordering::Release);

        self.trace_step(task.object, "task");
        let waker = Waker::from(Arc::clone(shared));
        let mut poll = || future.as_mut().poll(&mut task::Context::from_waker(&waker));
        shared.state().is_polled = true;
        let outcome =
            self.call(|objects| objects.with_this(task.object, |this| THIS.set(this, &mut poll)));
        shared.state().is_polled = false;
        outcome.flatten()
    }

    /// Ends the earliest wait for time of a task whose timer is due.
    pub(crate) fn fire_task(&mut self, timer: TimerHandle) -> Option<()> {
        let job = timer.task(self.objects)?.job;
        let earliest = job.shared.state().earliest();
        job.shared.state().due.extend(earliest.map(|(id, _)| Due::Wait(id, Box::new(()))));
        self.drive(timer)
    }

    /// Gives their turn to the tasks whose waits for other things than time may be over.
    pub(crate) fn check_tasks(&mut self, world: Obj<World>, delta: f32) -> Option<()> {
        let agenda = agenda_mut(self.objects, world)?;
        agenda.notify(Topic::Frame);
        let woken = std::mem::take(&mut *agenda.mailbox.lock());
        for key in woken {
            if let Some(task) = TimerHandle::new(world, key).task(self.objects) {
                agenda_mut(self.objects, world)?.to_check.insert((task.turn, key));
            }
        }
        while let Some((_, key)) = agenda_mut(self.objects, world)?.to_check.pop_first() {
            self.check_task(TimerHandle::new(world, key), delta);
            // Tasks that are nested too deep to run put themselves back.
            check_depth().ok()?;
        }
        Some(())
    }

    fn check_task(&mut self, timer: TimerHandle, delta: f32) -> Option<()> {
        let task = timer.task(self.objects).filter(TaskTimer::is_settled)?;
        let frames = world_state(self.objects, task.world)?.clock.frames;
        let mut ended = Vec::new();
        for wait in task.job.shared.state().waiting() {
            if let Cause::End(other) = wait.cause {
                ended.push(other);
            }
        }
        ended.retain(|&other| has_ended(self.objects, other));
        task.job.make_due(|wait| match wait.cause {
            Cause::NextFrame { begun_in: Some(frame) } if frame < frames => {
                Some(Due::Wait(wait.id, Box::new(delta)))
            }
            Cause::End(other) if !ended.contains(&other) => None,
            Cause::End(_) | Cause::Condition | Cause::Notice(_) => {
                Some(Due::Wait(wait.id, Box::new(())))
            }
            _ => None,
        });
        if task.job.shared.is_woken.load(Ordering::Acquire) {
            let mut state = task.job.shared.state();
            state.due.push_back(Due::Poll);
            if let Some(journal) = &mut state.journal {
                journal.spoil("it has waited for another library's future");
            }
        }
        self.drive(timer)
    }

    /// Lists the tasks that a restore or a level's return has put back, and calls their stand-ins.
    pub(crate) fn resume_tasks(&mut self, world: Obj<World>) -> Option<()> {
        let agenda = agenda_mut(self.objects, world).filter(|agenda| !agenda.is_resuming)?;
        agenda.is_resuming = true;
        while let Some(key) = agenda_mut(self.objects, world)?.resumed.pop_front() {
            self.resume_task(world, key);
        }
        agenda_mut(self.objects, world)?.is_resuming = false;
        Some(())
    }

    fn resume_task(&mut self, world: Obj<World>, key: TimerKey) -> Option<()> {
        let timer = TimerHandle::new(world, key);
        let task = timer.task(self.objects).filter(|task| task.is_alive)?;
        agenda::enrol(self.objects, world, task.object);
        agenda_mut(self.objects, world)?.away.remove(&key);
        if task.job.future.try_lock().is_some_and(|future| future.is_none()) {
            let state = task.job.shared.state();
            let journal = state.journal.as_ref()?;
            let function = journal.function.to_string();
            let arguments = to_values(self.objects, &journal.arguments);
            let class = self.objects.find_class(&journal.class).unwrap_or_default();
            drop(state);
            agenda_mut(self.objects, world)?.vacancy = Some(key);
            self.trace_step(task.object, "stand-in");
            let called = self.call(|objects| {
                objects.call_function_as(class, task.object, &function, &arguments)
            });
            if let Some(Err(error)) = called {
                HookRunner::warn("a task's stand-in", &error);
            }
            if agenda_mut(self.objects, world)?.vacancy.take().is_some() {
                agenda::end(self.objects, timer);
            }
        }
        agenda::list(self.objects, timer, true)
    }
}
